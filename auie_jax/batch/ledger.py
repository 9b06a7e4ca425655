"""Which files in a folder are our outputs, and what made each of them.

Every output folder has a hidden file of JSON lines. A line is added just before its output gets
its final name, and counts only while a file of that name has that content. So a kill at any point
leaves nothing that passes for done.
"""

import contextlib
import json
import re
import threading
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

import filelock

from auie_jax.media.formats import RAW_SUFFIXES

FORMAT_VERSION = 1
NAME = ".auie-outputs.jsonl"
_CHUNK = 1 << 16
_UNCOMPRESSED = re.compile(
    rb"II[*+]\0|MM\0[*+]|BM....\0\0\0\0|P[1-7]\s", re.DOTALL
)  # TIFF, BMP, PPM.


def stamp(path: Path) -> str:
    """A file's size and checksum, which survive copying as its time might not.

    An edit changes a compressed file's size, so its ends and its middle are enough to read.
    """
    size, checksum = path.stat().st_size, 0
    with path.open("rb") as file:
        whole = _UNCOMPRESSED.match(file.read(16)) and path.suffix.lower() not in RAW_SUFFIXES
        starts = range(0, size, _CHUNK) if whole else (0, size // 2, max(size - _CHUNK, 0))
        for start in starts:
            file.seek(start)
            checksum = zlib.crc32(file.read(_CHUNK), checksum)
    return f"{size}-{checksum:08x}"


@contextlib.contextmanager
def _locked(folder: Path, mode: str) -> Iterator[IO[Any]]:
    """A folder's ledger, to one process at a time: on NFS, two appends can land in one place."""
    with (folder / NAME).open(mode) as file:
        with contextlib.suppress(OSError):  # File systems without locks append atomically.
            filelock.lock_descriptor(file.fileno())
        yield file


def _lines(folder: Path) -> list[bytes]:
    if not (folder / NAME).is_file():
        return []
    with _locked(folder, "rb") as file:
        return list(file)


class Ledger:
    """Reads each folder's file once."""

    def __init__(self) -> None:
        self._folders: dict[Path, dict[str, list[tuple[str, str]]]] = {}
        self._lock = threading.Lock()

    def _entries(self, folder: Path) -> dict[str, list[tuple[str, str]]]:
        if folder not in self._folders:
            entries: dict[str, list[tuple[str, str]]] = {}
            for line in _lines(folder):
                try:
                    entry = json.loads(line)
                    entries.setdefault(entry["name"], []).append((entry["stamp"], entry["recipe"]))
                except (ValueError, KeyError, TypeError):
                    continue  # A line that a kill cut short.
            self._folders[folder] = entries
        return self._folders[folder]

    def recipes(self, path: Path) -> list[str]:
        """What is known to make the file that is now at `path`. Empty if it isn't our output."""
        entries = self._entries(path.parent).get(path.name)
        content = stamp(path) if entries else None
        return [recipe for made, recipe in entries or () if made == content]

    def sources(self, path: Path) -> set[str]:
        """The stamps of the files that are known to make the one at `path`."""
        if path.name not in self._entries(path.parent) or not path.is_file():
            return set()
        return {recipe.partition(" ")[0] for recipe in self.recipes(path)}

    def record(self, path: Path, partial: Path, recipe: str) -> None:
        """Notes that `recipe`, which starts with its source's stamp, made what will be `path`."""
        entry = {
            "version": FORMAT_VERSION,
            "name": path.name,
            "stamp": stamp(partial),
            "recipe": recipe,
        }
        with self._lock, _locked(path.parent, "ab") as file:
            file.write(b"\n" + json.dumps(entry).encode())
