"""What the page can ask for. Each action takes the request's JSON as keyword arguments."""

import contextlib
import mimetypes
import secrets
import shutil
import tempfile
import threading
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from auie_jax import errors, files, grids
from auie_jax.app import drawing, exporting, library, places, sources, uploads
from auie_jax.app.library import Folder, OutsideError
from auie_jax.batch import edits, freezing, planning
from auie_jax.enhance import catalogue, loading, look_file, looks
from auie_jax.enhance.controls import CONTROLS
from auie_jax.enhance.look_file import Look
from auie_jax.errors import UserError
from auie_jax.media import formats
from auie_jax.version import __version__

Json = dict[str, Any]
_MOST_SIDE = 8192  # Of a picture on screen.
OFFERED: dict[str, Callable[..., Any]] = {}


class Picture(NamedTuple):
    jpeg: bytes
    details: Json


def _offered(action: Callable[..., Any]) -> Callable[..., Any]:
    OFFERED[action.__name__] = action
    return action


def _look(edit: Json) -> Look:
    with errors.reading_json("the request", "an edit"):
        return edits.parsed(edit).look


def _seconds(value: float) -> float:
    if not 0 <= value < 10**7:
        raise UserError(f"{value} isn't a time in a clip")
    return float(value)


def _is_clip(name: str) -> bool:
    """By its name, until it has been opened."""
    kind = mimetypes.types_map.get(suffix := Path(name).suffix.lower(), "")
    return suffix in formats.VIDEO_SUFFIXES or kind.startswith("video/")


class Actions:
    """A `folder` is one that `open` has named, and a `name` one that it has listed."""

    def __init__(self, first: Path | None) -> None:
        self._first = first and str(first.resolve())
        self._folders: dict[str, Folder] = {}
        self._export: exporting.Export | None = None
        self._single: exporting.Export | None = None
        self._starting, self._scratch = threading.Lock(), tempfile.TemporaryDirectory("-auie")
        self.downloads: dict[str, Path] = {}

    def close(self) -> None:
        for export in filter(None, (self._export, self._single)):
            export.cancel()
        self._scratch.cleanup()

    def folder(self, folder: str) -> Folder:
        if folder not in self._folders:
            raise OutsideError
        return self._folders[folder]

    @_offered
    def start(self) -> Json:
        return {
            "version": __version__,
            "first": self._first,
            "recent": [{"name": path.name, "path": str(path)} for path in library.recent()],
            "models": {name: card._asdict() for name, card in catalogue.CARDS.items()},
            "controls": {name: control._asdict() for name, control in CONTROLS.items()},
            "plain": edits.content_of(edits.Edit()),
            "upload_limit": uploads.MAX_BYTES,
        }

    @_offered
    def places(self, path: str) -> Json:
        return places.describe(path)

    @_offered
    def open(self, path: str) -> Json:
        folder = Folder(Path(path))
        found, is_copy = folder.edits(), uploads.is_copy(folder.path)
        self._folders[folder.id], first = folder, folder.path / next(iter(folder.keys), "")
        suggested = places.suggested_output("dive" if is_copy else folder.path.name, first)
        if folder.keys:
            with contextlib.suppress(OSError):  # Then the first edit says so.
                folder.save({})
        return {
            "id": folder.id,
            "path": str(folder.path),
            "name": folder.path.name or str(folder.path),
            "is_copy": is_copy,
            "out": folder.stored().exported_to or str(suggested),
            "files": [{"name": name, "clip": _is_clip(name)} for name in folder.keys],
            "edits": {name: edits.content_of(edit) for name, edit in found.items()},
        }

    @_offered
    def new_drop(self) -> Json:
        return self.open(str(uploads.new_folder()))

    @_offered
    def remove_copies(self, folder: str) -> Json:
        dropped = self.folder(folder)
        if not uploads.is_copy(dropped.path):
            raise OutsideError
        for path in map(dropped.file, dropped.keys):  # An export may have been put among them.
            path.unlink(missing_ok=True)
        if not planning.listing(dropped.path, most=library.MOST_FILES):
            shutil.rmtree(dropped.path)
        dropped.edits_file.unlink(missing_ok=True)
        return {}

    @_offered
    def sample(self) -> Json:
        from auie_jax.app import sample

        path = library.home() / "Sample" / "simulated-reef.jpg"
        if not path.exists():
            files.write(path, sample.jpeg())
        return self.open(str(path.parent))

    @_offered
    def save(self, folder: str, changes: dict[str, Json]) -> Json:
        with errors.reading_json("the request", "an edit"):
            parsed = {name: edits.parsed(edit) for name, edit in changes.items()}
        self.folder(folder).save(parsed)
        return {}

    @_offered
    def thumbnail(self, folder: str, name: str, edit: Json) -> Picture:
        source = sources.small(self.folder(folder).file(name))
        frame = drawing.Frame(sources.SMALL_SIDE, sources.SMALL_SIDE)
        return Picture(drawing.picture(source, frame, _look(edit)).jpeg, source.details)

    @_offered
    def picture(
        self,
        folder: str,
        name: str,
        size: tuple[int, int],
        edit: Json | None = None,
        corner: tuple[int, int] | None = None,
        seconds: float = 0.0,
        settled: bool = False,
    ) -> Picture:
        """`size` and `corner` give rows, and then columns."""
        source = sources.large(self.folder(folder).file(name), _seconds(seconds), bool(settled))
        height, width = (min(max(int(side), 1), _MOST_SIDE) for side in size)
        frame = drawing.Frame(height, width, corner and (int(corner[0]), int(corner[1])))
        drawn = drawing.picture(source, frame, _look(edit) if edit else None)
        more = {"size": source.size, "untouched": drawn.is_untouched}
        return Picture(drawn.jpeg, source.details | more)

    @_offered
    def play(self, folder: str, name: str, edit: Json, seconds: float) -> Iterator[bytes]:
        path = self.folder(folder).file(name)
        if not sources.small(path).details["clip"]:
            raise UserError("it isn't a clip")
        return drawing.playing(path, _seconds(seconds), _look(edit))

    def _frozen(self, folder: str, name: str, edit: Json, request: freezing.Request) -> Any:
        path, enhancer = self.folder(folder).file(name), loading.enhancer_of(_look(edit))
        return freezing.freeze(enhancer, [path], request)[0]

    @_offered
    def freeze(
        self,
        folder: str,
        name: str,
        edit: Json,
        seconds: float,
        chart: bool = False,
        grey: tuple[int, int] | None = None,
    ) -> Json:
        """The edit as one fixed map. `grey` is a column and a row."""
        spot = grey and (int(grey[0]), int(grey[1]))
        cell = self._frozen(folder, name, edit, freezing.Request(_seconds(seconds), chart, spot))
        return look_file.content_of(Look(cell[:, : grids.DETAIL].tolist()))

    @_offered
    def look(self, edit: Json) -> Json:
        return {"text": look_file.encode(_look(edit)).decode()}

    @_offered
    def cube(self, folder: str, name: str, edit: Json) -> Json:
        return {"text": looks.cube(self._frozen(folder, name, edit, freezing.Request())).decode()}

    @_offered
    def result(self, folder: str, name: str, edit: Json) -> Json:
        """Makes one file to download, in the place of the one before."""
        path, look, key = self.folder(folder).file(name), _look(edit), secrets.token_hex(8)
        with self._starting:
            if self._single:
                self._single.cancel()
                shutil.rmtree(self._single.out.parent, ignore_errors=True)
            place = Path(self._scratch.name, key)
            files.write(place / "look.json", look_file.encode(look))
            words = ["enhance", path, "-o", place / "out", "--model", place / "look.json"]
            self._single = single = exporting.Export(list(map(str, words)), path, place / "out")
        single.wait()
        status = single.status()
        if status["state"] != "done" or status["failures"]:
            causes = [status["problem"], *(failure["text"] for failure in status["failures"])]
            raise UserError(next(filter(None, causes), "it was cancelled"))
        self.downloads = {key: single.targets[0]}
        return {"key": key, "notes": status["notes"]}

    def _arguments(self, folder: str, out: str) -> tuple[list[str], Path]:
        place = Path(out).expanduser()
        if not place.is_absolute():
            raise UserError("choose a folder, or type its whole path")
        return exporting.arguments(self.folder(folder), place), place

    @_offered
    def command(self, folder: str, out: str) -> Json:
        return {"command": exporting.command(self._arguments(folder, out)[0])}

    @_offered
    def export(self, folder: str, out: str) -> Json:
        words, place = self._arguments(folder, out)
        if place.resolve() == self.folder(folder).path:
            raise UserError("that folder holds the originals, which are never replaced")
        with self._starting:
            if self._export and self._export.is_running:
                raise UserError("another export is still running")
            self.folder(folder).save({}, str(place))
            self._export = exporting.Export(words, self.folder(folder).path, place)
        return self.status()

    @_offered
    def cancel(self, single: bool = False) -> Json:
        if export := self._single if single else self._export:
            export.cancel()
        return self.status()

    @_offered
    def status(self) -> Json:
        running = self._single if self._single and self._single.is_running else None
        return {
            "export": self._export and self._export.status() | {"source": str(self._export.source)},
            "single": running and running.status(),
        }
