"""The folders that the user has opened, the files in them, and their edits."""

import contextlib
import functools
import hashlib
import os
from collections.abc import Mapping
from pathlib import Path

import filelock
import platformdirs

from auie_jax import files
from auie_jax.batch import edits, planning
from auie_jax.batch.edits import Edit
from auie_jax.errors import UserError

MOST_FILES = 100_000
_RECENT = 6


class OutsideError(Exception):
    """A request named something that the user hasn't opened."""


def home() -> Path:
    """Where the app keeps what it must remember."""
    return platformdirs.user_data_path("auie-jax", appauthor=False)


class Folder:
    """Nothing is ever written in it, and only the files that it lists are read."""

    def __init__(self, path: Path) -> None:
        self.path = path.expanduser().resolve()
        if not self.path.is_dir():
            raise UserError(f"{path} isn't a folder")
        self.id = hashlib.sha256(os.fsencode(self.path)).hexdigest()[:16]
        self.edits_file = home() / "edits" / f"{self.id}.json"
        keys = (edits.key_of(self.path, p) for p in planning.listing(self.path, most=MOST_FILES))
        self.keys = {key.name: key for key in keys}

    def links_out(self) -> list[str]:
        """The names that lead outside the folder."""
        real = functools.cache(Path.resolve)
        paths = {name: self.path / name for name in self.keys}
        return [
            name
            for name, path in paths.items()
            if not real(path if path.is_symlink() else path.parent).is_relative_to(self.path)
        ]

    def file(self, name: str) -> Path:
        if name not in self.keys:
            raise OutsideError
        if not (self.path / name).resolve().is_relative_to(self.path):
            raise UserError("it is a link to somewhere outside this folder")
        return self.path / name

    def stored(self) -> edits.Stored:
        is_new = not self.edits_file.exists()
        return edits.Stored(self.path, {}) if is_new else edits.read(self.edits_file)

    def edits(self) -> dict[str, Edit]:
        """Of the files that have any."""
        stored = self.stored().edits
        return {name: stored[key] for name, key in self.keys.items() if key in stored}

    def save(self, changes: Mapping[str, Edit], exported_to: str = "") -> None:
        """Another window may have saved others since, so the file is read again."""
        if not changes.keys() <= self.keys.keys():
            raise OutsideError
        self.edits_file.parent.mkdir(parents=True, exist_ok=True)
        with filelock.FileLock(self.edits_file.with_name("lock")):
            old = self.stored()
            merged = old.edits | {self.keys[name]: edit for name, edit in changes.items()}
            kept = {key: edit for key, edit in merged.items() if edit != Edit()}
            new = edits.Stored(self.path, kept, exported_to or old.exported_to)
            files.write(self.edits_file, edits.encode(new))


def recent() -> list[Path]:
    """The folders that were opened last, and are still there."""
    found = []
    for path in sorted(home().glob("edits/*.json"), key=os.path.getmtime)[: -_RECENT - 1 : -1]:
        with contextlib.suppress(UserError, OSError):
            found.append(edits.read(path).folder)
    return [folder for folder in found if folder.is_dir()]
