"""Files that are dropped on the page. A browser doesn't say where they are, so they are copied."""

import errno
import itertools
import os
import shutil
import time
from collections.abc import AsyncIterator
from pathlib import Path, PurePosixPath, PureWindowsPath

from auie_jax import files
from auie_jax.app import library
from auie_jax.errors import UserError

MAX_BYTES = 32 * 10**9


class TooLargeError(UserError):
    pass


def is_copy(folder: Path) -> bool:
    return folder.parent == (library.home() / "dropped").resolve()


def new_folder() -> Path:
    parent, name = library.home() / "dropped", time.strftime("Dropped %Y-%m-%d %H.%M")
    parent.mkdir(parents=True, exist_ok=True)
    folder = _unused(parent, name, "")
    folder.mkdir()
    return folder


def _unused(folder: Path, stem: str, suffix: str) -> Path:
    stems = itertools.chain([stem], (f"{stem}-{number}" for number in itertools.count(2)))
    return next(path for stem in stems if not (path := folder / (stem + suffix)).exists())


def _place(folder: Path, name: str) -> Path:
    """`name` may have folders in it, but none that lead elsewhere on any system."""
    parts = PurePosixPath(name).parts
    if not parts or any(part == ".." or PureWindowsPath(part).name != part for part in parts):
        raise library.OutsideError
    wanted = folder.joinpath(*parts)
    return _unused(wanted.parent, wanted.stem, wanted.suffix)


async def receive(
    folder: Path, name: str, size: int, modified: float, chunks: AsyncIterator[bytes]
) -> None:
    """The server holds a request to the `size` that it states."""
    if not is_copy(folder):
        raise library.OutsideError
    if size > MAX_BYTES:
        raise TooLargeError(f"it is over {MAX_BYTES // 10**9} GB. Open its folder instead")
    if size > shutil.disk_usage(folder).free:
        raise OSError(errno.ENOSPC, "the disk has no room for a copy. Open its folder instead")
    with files.replacing(_place(folder, name)) as partial:
        with partial.open("wb") as file:
            async for chunk in chunks:
                file.write(chunk)
        os.utime(partial, (modified, modified))
