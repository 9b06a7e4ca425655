"""Writing a file so that its final name never holds half of it."""

import os
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import psutil


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yields a hidden sibling of `path` to write to, and renames it to `path` on success."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".auie-{os.getpid()}-{zlib.crc32(os.fsencode(path.name)):x}.partial")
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


def remove_abandoned(folder: Path) -> None:
    """Deletes what `replacing` was writing in `folder` when its process was killed."""
    for partial in folder.glob(".auie-*-*.partial"):
        owner = partial.name.split("-")[1]
        if owner.isdigit() and not psutil.pid_exists(int(owner)):
            partial.unlink(missing_ok=True)
