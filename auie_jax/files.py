"""Writing a file so that its final name never holds half of it."""

import os
import platform
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path


def _tag(name: str) -> str:
    return f"{zlib.crc32(os.fsencode(name)):x}"


_HOST = _tag(platform.node())  # Machines may share a folder, and each has its own process numbers.


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yields a hidden sibling of `path` to write to, and renames it to `path` on success."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".auie-{os.getpid()}-{_HOST}-{_tag(path.name)}.partial")
    try:
        yield partial
        with partial.open("rb+") as file:
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def write(path: Path, content: bytes) -> None:
    with replacing(path) as partial:
        partial.write_bytes(content)


def remove_abandoned(folder: Path, names: Iterable[str]) -> None:
    """Deletes what `replacing` was writing in `folder` when its process was killed.

    Another machine's process can't be seen. Its file goes only if it is for one of `names`, which
    the caller is about to write.
    """
    import psutil

    ours = set(map(_tag, names))
    for partial in folder.glob(".auie-*-*.partial"):
        _, owner, *host, name = partial.stem.split("-")
        is_local = host in ([], [_HOST])
        if owner.isdigit() and (not psutil.pid_exists(int(owner)) if is_local else name in ours):
            partial.unlink(missing_ok=True)
