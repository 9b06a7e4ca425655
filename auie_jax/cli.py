"""The `auie` command."""

import argparse
import gc
import io
import sys
from collections.abc import Sequence
from typing import NoReturn

from auie_jax import runtime
from auie_jax.commands import app, enhance, evaluate, export, look, table, train
from auie_jax.errors import Failure, UserError
from auie_jax.version import __version__

COMMANDS = {
    "app": app,
    "enhance": enhance,
    "look": look,
    "evaluate": evaluate,
    "table": table,
    "train": train,
    "export": export,
}


def main(argv: Sequence[str] | None = None) -> int:
    """Runs one command. Returns 0 on success, 1 if some work failed and 2 for a wrong call."""
    parser = argparse.ArgumentParser(
        prog="auie", description="Underwater image enhancement with AUIE-GAN."
    )
    parser.add_argument("--version", action="version", version=f"auie-jax {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, module in COMMANDS.items():
        summary = (module.__doc__ or "").partition("\n")[0]
        module.add_arguments(commands.add_parser(name, help=summary, description=summary))
    args, rest = parser.parse_known_args(argv)
    if rest and not (args.command == "train" and rest[0].startswith(train.OVERRIDE)):
        commands.choices[args.command].error(f"unrecognized arguments: {' '.join(rest)}")
    args.overrides = rest
    if isinstance(sys.stdout, io.TextIOWrapper):  # A name may not fit the terminal's encoding.
        sys.stdout.reconfigure(errors="backslashreplace")
    runtime.keep_freed_memory()
    try:
        return COMMANDS[args.command].run(args)
    except (UserError, Failure, OSError) as error:
        print(f"auie {args.command}: {error}", file=sys.stderr)
        return 2 if isinstance(error, UserError) else 1
    except KeyboardInterrupt:
        print(f"auie {args.command}: interrupted", file=sys.stderr)
        return 130


def program() -> NoReturn:
    """`main`, as a whole process, which has no need to collect its garbage as it ends."""
    status = main()
    gc.freeze()
    sys.exit(status)
