"""An edits file: the look that each file in a folder is to get, or that it is left out."""

import json
from pathlib import Path
from typing import Any, NamedTuple

from auie_jax import errors
from auie_jax.enhance import catalogue, look_file
from auie_jax.enhance.look_file import Look

FORMAT_VERSION = 1
_KEY = "auie_edits"


class Edit(NamedTuple):
    look: Look = Look(model=catalogue.DEFAULT_MODEL)
    left_out: bool = False


class Key(NamedTuple):
    """A file's way from the folder, and its size: the next card reuses the folder and the names."""

    name: str
    size: int


Edits = dict[Key, Edit]


class Stored(NamedTuple):
    """The folder that the edits were made in, and where the app last exported it to."""

    folder: Path
    edits: Edits
    exported_to: str = ""


def key_of(folder: Path, path: Path) -> Key:
    return Key(path.relative_to(folder).as_posix(), path.stat().st_size)


def content_of(edit: Edit) -> dict[str, Any]:
    return look_file.content_of(edit.look) | {"left_out": edit.left_out}


def parsed(content: dict[str, Any]) -> Edit:
    """Only a shipped model is taken, so an edit can't name a file to read."""
    look = look_file.parsed(content)
    if look.cell is None and look.model not in catalogue.SHIPPED:
        raise errors.unknown("model", look.model, catalogue.SHIPPED)
    return Edit(look, bool(content.get("left_out")))


def encode(stored: Stored) -> bytes:
    files = [key._asdict() | content_of(edit) for key, edit in sorted(stored.edits.items())]
    places = {"folder": str(stored.folder), "exported_to": stored.exported_to}
    return json.dumps({_KEY: FORMAT_VERSION, **places, "files": files}).encode()


def read(path: Path) -> Stored:
    with errors.reading_json(path, "an edits file"):
        content = json.loads(path.read_bytes())
        errors.check_version(content[_KEY], FORMAT_VERSION)
        entries = content["files"]
        edits = {Key(str(entry["name"]), int(entry["size"])): parsed(entry) for entry in entries}
        return Stored(Path(content["folder"]), edits, str(content.get("exported_to", "")))
