"""Finding the files in a folder."""

import math
import os
from collections.abc import Callable
from pathlib import Path

from auie_jax.errors import UserError

_SYSTEM_FOLDERS = ("__MACOSX", "$RECYCLE.BIN", "System Volume Information", "lost+found")


def _raise(error: OSError) -> None:
    raise error


def walk(
    folder: Path, on_error: Callable[[OSError], None] = _raise, *, most: float = math.inf
) -> list[Path]:
    """Every file under `folder`, sorted, but none that is hidden. Follows links, but not loops."""
    found = []
    for parent, folders, names in os.walk(folder, onerror=on_error, followlinks=True):
        here = Path(parent)
        above = {place.resolve() for place in (here, *here.parents) if place.is_relative_to(folder)}
        folders[:] = [
            name
            for name in folders
            if not (
                name.startswith(".") or name in _SYSTEM_FOLDERS or (here / name).resolve() in above
            )
        ]
        found += [here / name for name in names if not name.startswith(".")]
        if len(found) > most:
            raise UserError(f"{folder} holds over {most:,} files. Pick a folder inside it")
    return sorted(found)
