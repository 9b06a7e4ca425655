"""The errors that reach users as a message, without a traceback."""

import contextlib
import difflib
import importlib
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

_DAMAGE = (ValueError, KeyError, TypeError, AttributeError, RecursionError, OverflowError)


class UserError(ValueError):
    """A wrong call or a bad input. The message names the cause and, where it can, the fix."""


class Failure(RuntimeError):
    """Work that was rightly asked for, and couldn't be finished."""


def unknown(kind: str, name: str, known: Iterable[str], *, listed: bool = True) -> UserError:
    """The error for a mistyped name, with the nearest valid one."""
    choices = list(known)
    nearest = difflib.get_close_matches(name.lower(), choices, n=1)
    hint = f" Did you mean {nearest[0]!r}?" if nearest else ""
    listing = f" Choose from: {', '.join(choices)}." if listed else ""
    return UserError(f"unknown {kind} {name!r}.{hint}{listing}")


def itemised(heading: str, items: Sequence[str], *, most: int = 20) -> UserError:
    """One error for many bad files, so that they can all be fixed in one go."""
    lines = [f"  {item}" for item in items[:most]]
    if len(items) > most:
        lines.append(f"  ... and {len(items) - most} more")
    return UserError("\n".join([f"{heading}:", *lines]))


def import_extra(module: str, *, extra: str, purpose: str) -> Any:
    """Imports an optional dependency, or says which extra brings it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        advice = f'In the auie-jax folder, run: pip install ".[{extra}]"'
        raise UserError(f"{purpose} needs the `{extra}` extra. {advice}") from error


def check_version(found: int, known: int) -> None:
    if found > known:
        raise UserError(
            f"it has format version {found}, and this release reads up to {known}. Upgrade auie-jax"
        )


@contextlib.contextmanager
def reading_json(name: object, kind: str) -> Iterator[None]:
    """Turns whatever goes wrong in reading JSON as `kind` into one line."""
    try:
        yield
    except UserError as error:
        raise UserError(f"{name}: {error}") from error
    except _DAMAGE as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise UserError(f"{name} is damaged, or isn't {kind} ({cause})") from error
