"""Train a model, or resume its training."""

from __future__ import annotations

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from auie_jax import errors, runtime
from auie_jax.errors import UserError

if TYPE_CHECKING:
    from ml_collections import ConfigDict

OVERRIDE = "--config."


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = (
        "Change any setting with --config.FIELD=VALUE, such as --config.train.steps=500."
    )
    parser.add_argument(
        "--config",
        required=True,
        help="a file, or a packaged name such as default, paper, finetune or ablations:NAME",
    )
    parser.add_argument("--workdir", type=Path, help="where the run lives (default: runs/CONFIG)")
    hosts = parser.add_argument_group("several hosts (under Slurm, these are found for you)")
    hosts.add_argument("--coordinator", metavar="HOST:PORT", help="the address of host 0")
    hosts.add_argument("--hosts", type=int, metavar="N", help="how many processes take part")
    hosts.add_argument("--host-id", type=int, metavar="I", help="this process, from 0 to N - 1")


def resolve_config(name: str, overrides: list[str]) -> ConfigDict:
    """A config file with ml_collections' command-line overrides applied."""
    from absl import flags
    from ml_collections import config_flags

    from auie_jax.training.config import find, flatten, load

    fields = flatten(load(name))
    for override in overrides:
        field = override.removeprefix(OVERRIDE).partition("=")[0]
        if override.startswith(OVERRIDE) and field not in fields:
            raise errors.unknown("setting", field, fields, listed=False)
    argv = ["auie", f"--config={find(name)}", *overrides]
    values = flags.FlagValues()
    holder = config_flags.DEFINE_config_file("config", flag_values=values, sys_argv=argv)
    try:
        if stray := values(argv)[1:]:
            raise UserError(f"unexpected argument {stray[0]!r}")
        return holder.value.lock()
    except (flags.Error, AttributeError, KeyError, TypeError, SyntaxError) as error:
        raise UserError(f"{name}: {error}") from error


def run(args: argparse.Namespace) -> int:
    from auie_jax.training import checks, workdir

    config = resolve_config(args.config, args.overrides)
    checks.check(config)
    name = Path(args.config).name.replace(".py", "").replace(":", "-")

    folder = (args.workdir or Path("runs", name)).expanduser()
    workdir.check_config(folder, config)
    runtime.prepare(training=True)
    from auie_jax.data import sources

    sources.check_present(config.data)
    from auie_jax.training import hosts

    with hosts.joined(args.coordinator, args.hosts, args.host_id):
        from auie_jax.training.run import train_and_evaluate

        train_and_evaluate(config, folder)
    return 0
