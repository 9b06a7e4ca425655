"""Matching images to each other, and to names in lists, by stem."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from auie_jax import errors
from auie_jax.errors import UserError
from auie_jax.media import spreadsheets
from auie_jax.media.photo import rgb8


class Pair(NamedTuple):
    """Pairs of one `scene` share a reference, so they must stay on one side of a split."""

    name: str
    scene: str
    degraded: Path
    reference: Path


def stem_parts(name: str) -> tuple[str, ...]:
    """A relative name's folders and stem, however Windows or macOS spelled it."""
    path = PurePosixPath(unicodedata.normalize("NFC", name).replace("\\", "/"))
    return (path.with_suffix("") if path.suffix.lower() in rgb8.SUFFIXES else path).parts


class Index:
    """Looks up relative file names by stem.

    Either name may leave out folders at its start, but the folders that both give must agree.
    """

    def __init__(self, names: Iterable[str], where: object) -> None:
        self._where = where
        self._by_tail: dict[tuple[str, ...], list[str]] = defaultdict(list)
        self._by_whole: dict[tuple[str, ...], list[str]] = defaultdict(list)
        for name in names:
            parts = stem_parts(name)
            self._by_whole[parts].append(name)
            for start in range(len(parts)):
                self._by_tail[parts[start:]].append(name)

    def _candidates(self, name: str) -> list[str]:
        parts = stem_parts(name)
        shorter = (self._by_whole.get(parts[start:]) for start in range(1, len(parts)))
        exact, longer = self._by_whole.get(parts), self._by_tail.get(parts)
        return exact or longer or next(filter(None, shorter), [])

    def find_all(self, names: Iterable[str], *, distinct: bool = False) -> list[str]:
        """The match of each name. With `distinct`, no two names may have the same match."""
        found, problems = [], []
        taken: dict[str, str] = {}
        for name in names:
            matches = self._candidates(name)
            if not matches:
                alike = self._by_tail.get(stem_parts(name)[-1:])
                hint = f" ({alike[0]} is in another folder)" if alike else ""
                problems.append(f"{name}: not found{hint}")
            elif len(matches) > 1:
                problems.append(f"{name}: could be {' or '.join(matches[:4])}")
            elif taken.setdefault(matches[0], name) != name and distinct:
                problems.append(f"{name}: {matches[0]} is also the match of {taken[matches[0]]}")
            else:
                found += matches
        if problems:
            raise errors.itemised(f"images without one match in {self._where}", problems)
        return found


def image_names(folder: Path) -> list[str]:
    """The images under `folder`, relative to it. There must be some."""
    names = [path.relative_to(folder).as_posix() for path in rgb8.find_images(folder)]
    if not names:
        raise UserError(f"{folder} holds no images ({', '.join(sorted(rgb8.SUFFIXES))})")
    return names


def counterparts(names: Iterable[str], folder: Path) -> list[Path]:
    """Each name's own image in `folder`."""
    index = Index(image_names(folder), folder)
    return [folder / name for name in index.find_all(names, distinct=True)]


def from_folders(degraded: Path, reference: Path) -> list[Pair]:
    """Pairs two folders, where every image must have its partner."""
    names = image_names(degraded)
    references = counterparts(names, reference)
    counterparts(image_names(reference), degraded)
    return [
        Pair(name, "/".join(stem_parts(name)), degraded / name, partner)
        for name, partner in zip(names, references, strict=True)
    ]


def from_scenes(root: Path) -> list[Pair]:
    """A folder per scene, in which the one image named GT*, ref* or clean* is the reference."""
    scenes = defaultdict(list)
    for name in image_names(root):
        scenes[PurePosixPath(name).parent.as_posix()].append(name)
    pairs, problems = [], []
    for scene, names in scenes.items():
        clean = [n for n in names if stem_parts(n)[-1].lower().startswith(("gt", "ref", "clean"))]
        if len(clean) != 1 or len(names) == 1:
            problems.append(f"{root / scene}: {len(clean)} references among {len(names)} images")
            continue
        pairs += [Pair(n, scene, root / n, root / clean[0]) for n in names if n != clean[0]]
    if problems:
        rule = "each scene needs one reference, named GT*, ref* or clean*, and its degraded images"
        raise errors.itemised(rule, problems)
    return pairs


def from_csv(path: Path) -> list[Pair]:
    """Columns `degraded` and `reference`, relative to the CSV. One reference is one scene."""
    pairs = []
    for row in spreadsheets.read_table(path, ["degraded", "reference"]):
        degraded, reference = (row[key].replace("\\", "/") for key in ("degraded", "reference"))
        scene = "/".join(stem_parts(reference))
        pairs.append(Pair(degraded, scene, path.parent / degraded, path.parent / reference))
    if not pairs:
        raise UserError(f"{path} lists no pairs")
    files = {file for pair in pairs for file in (pair.degraded, pair.reference)}
    if missing := sorted(str(file) for file in files if not file.is_file()):
        raise errors.itemised(f"{path} names files that don't exist", missing)
    return list(dict.fromkeys(pairs))
