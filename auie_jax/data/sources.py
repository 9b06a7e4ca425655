"""The data sets that training knows, each as a list of examples that load on demand."""

import functools
import hashlib
import importlib.resources
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from ml_collections import ConfigDict

from auie_jax import pixels
from auie_jax.data import pairing, water
from auie_jax.data.simulation import pairs
from auie_jax.errors import UserError
from auie_jax.media import spreadsheets
from auie_jax.media.photo import rgb8

# Photos in scikit-image's wheel that are CC0 or in the public domain.
BUILT_IN_PHOTOS = (
    "astronaut.png",
    "brick.png",
    "camera.png",
    "chelsea.png",
    "coffee.png",
    "grass.png",
    "gravel.png",
    "ihc.png",
    "rocket.jpg",
)

_DOWNLOADS = {
    "uieb": "Download UIEB from https://li-chongyi.github.io/proj_benchmark.html and unpack it "
    "as DIR/raw-890 and DIR/reference-890",
    "lsui": "Download LSUI from https://github.com/LintaoPeng/"
    "U-shape_Transformer_for_Underwater_Image_Enhancement and unpack it as DIR/input and DIR/GT",
    "euvp": "Download EUVP from https://irvlab.cs.umn.edu/resources/euvp-dataset and unpack it as "
    "DIR/Paired and DIR/test_samples",
    "ufo120": "Download UFO-120 from https://irvlab.cs.umn.edu/resources/ufo-120-dataset and "
    "unpack it as DIR/train_val and DIR/TEST",
    "suid": "Download SUID from https://doi.org/10.21227/agdr-y109 and put each scene in "
    "DIR/SCENE, with its reference named GT*, or list the pairs in a CSV with the columns "
    "degraded and reference",
}


class Example(NamedTuple):
    """`load(size)` gives the degraded image and its reference, as (2, size, size, 3) uint8.

    Attributes:
        made_with: Whatever else than its name and its files the pair depends on.
        recognisable: Whether it shows a picture that someone might test on, and no example before.
        is_test: Whether the set's authors keep it for testing.
    """

    name: str
    scene: str
    files: tuple[Path, ...]
    load: Callable[[int], np.ndarray]
    made_with: str = ""
    recognisable: bool = True
    is_test: bool = False


Teacher = Callable[[np.ndarray], np.ndarray]
LoadTeacher = Callable[[str], tuple[str, Teacher]]  # A model's name to its digest and function.


def _load_pair(pair: pairing.Pair, size: int, *, scale: int = 1) -> np.ndarray:
    both = rgb8.read_rgb(pair.degraded), rgb8.read_rgb(pair.reference)
    sizes = [f"{image.shape[1]}x{image.shape[0]}" for image in both]
    if both[1].shape[:2] not in (both[0].shape[:2], tuple(scale * n for n in both[0].shape[:2])):
        raise UserError(f"{pair.degraded} is {sizes[0]}, but {pair.reference} is {sizes[1]}")
    return np.stack([rgb8.resize(image, size) for image in both])


def _examples(found: list[pairing.Pair]) -> list[Example]:
    return [
        Example(p.name, p.scene, (p.degraded, p.reference), functools.partial(_load_pair, p))
        for p in found
    ]


def _root(name: str, path: str, *inside: str) -> Path:
    root = Path(path).expanduser()
    absent = [
        place for place in (root, *(root / folder for folder in inside)) if not place.exists()
    ]
    if not path or absent:
        cause = f"{absent[0]} doesn't exist" if path else f"data.{name}.path isn't set"
        raise UserError(f"{cause}. {_DOWNLOADS[name]}. Then pass --config.data.{name}.path=DIR.")
    return root


def _two_folders(name: str, degraded: str, reference: str, settings: ConfigDict) -> list[Example]:
    root = _root(name, settings.path, degraded, reference)
    return _examples(pairing.from_folders(root / degraded, root / reference))


def _published(root: Path, parts: list[tuple[str, str]], *, scale: int = 1) -> list[Example]:
    """Pairs of folders, the last being the test split. A reference may be `scale` times larger."""
    examples = []
    for part in parts:
        for pair in pairing.from_folders(*(root / folder for folder in part)):
            name, load = f"{part[0]}/{pair.name}", functools.partial(_load_pair, pair, scale=scale)
            files = pair.degraded, pair.reference
            examples.append(Example(name, name, files, load, is_test=part == parts[-1]))
    return examples


def _euvp(settings: ConfigDict) -> list[Example]:
    root = _root("euvp", settings.path, "Paired", "test_samples/Inp", "test_samples/GTr")
    subsets = sorted(f"Paired/{path.parent.name}" for path in root.glob("Paired/*/trainA"))
    parts = [(f"{subset}/trainA", f"{subset}/trainB") for subset in subsets]
    return _published(root, [*parts, ("test_samples/Inp", "test_samples/GTr")])


def _ufo120(settings: ConfigDict) -> list[Example]:
    parts = [(f"{split}/lrd", f"{split}/hr") for split in ("train_val", "TEST")]
    return _published(_root("ufo120", settings.path, *parts[0], *parts[1]), parts, scale=2)


def _suid(settings: ConfigDict) -> list[Example]:
    root = _root("suid", settings.path)
    return _examples(pairing.from_csv(root) if root.is_file() else pairing.from_scenes(root))


def _folders(settings: ConfigDict) -> list[Example]:
    if not (settings.degraded and settings.reference):
        raise UserError(
            "the `folders` set needs --config.data.folders.degraded=DIR and "
            "--config.data.folders.reference=DIR, with the same stems in both"
        )
    folders = (Path(path).expanduser() for path in (settings.degraded, settings.reference))
    return _examples(pairing.from_folders(*folders))


_whole = functools.lru_cache(maxsize=4)(rgb8.read_rgb)


@functools.lru_cache(maxsize=4)
def _photo(path: Path, size: int) -> np.ndarray:
    """A photo with no more pixels than its smallest view needs."""
    photo = rgb8.read_rgb(path)
    scale = min(2.5 * size / min(photo.shape[:2]), 1)
    return cv2.resize(photo, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)


def _generator(name: str) -> np.random.Generator:
    return np.random.default_rng(list(hashlib.sha256(name.encode()).digest()))


def _load_view(path: Path, name: str, style: str | None, size: int) -> np.ndarray:
    rng = _generator(name)
    clean = water.view(_photo(path, size), size, rng)
    return np.stack([water.submerge(clean, water.STYLES[style], rng) if style else clean, clean])


def _clean_photos(settings: ConfigDict) -> tuple[Path, list[str]]:
    if not settings.path:
        return Path(str(importlib.resources.files("skimage"))) / "data", list(BUILT_IN_PHOTOS)
    root = Path(settings.path).expanduser()
    return root, pairing.image_names(root)


def _views(styles: list[str | None], settings: ConfigDict) -> list[Example]:
    """About `settings.pairs` views of clean photos, each under the next of `styles`."""
    root, photos = _clean_photos(settings)
    examples: list[Example] = []
    for photo in photos:
        for number in range(-(-settings.pairs // len(photos))):
            style = styles[len(examples) % len(styles)]
            name = f"{photo}/{number}-{style or 'clean'}"
            load = functools.partial(_load_view, root / photo, name, style)
            examples.append(Example(name, photo, (root / photo,), load))
    return examples


def _load_made(make: Callable[..., np.ndarray], path: Path, name: str, size: int) -> np.ndarray:
    return make(_photo(path, size), size, _generator(name))


def _made(make: Callable[..., np.ndarray], settings: ConfigDict) -> list[Example]:
    """About `settings.pairs` pairs that one of the simulator's functions makes of clean photos."""
    root, photos = _clean_photos(settings)
    count = -(-settings.pairs // len(photos))
    names = ((photo, f"{photo}/{n}-{make.__name__}") for photo in photos for n in range(count))
    return [
        Example(
            name,
            photo,
            (root / photo,),
            functools.partial(_load_made, make, root / photo, name),
            recognisable=False,
        )
        for photo, name in names
    ]


def _load_fused(
    teachers: Mapping[str, Teacher], votes: list[str], path: Path, name: str, size: int
) -> np.ndarray:
    degraded = water.recast(rgb8.resize(_whole(path), size), _generator(name))
    unit = pixels.to_unit(degraded)
    results = {model: teacher(unit) for model, teacher in teachers.items()}
    if np.array_equal(results[votes[0]], unit):
        return np.stack([degraded, degraded])
    mean = np.mean([results[model] for model in votes], axis=0)
    return np.stack([degraded, pixels.from_unit(mean, np.uint8)])


def _fused(load_teacher: LoadTeacher, settings: ConfigDict) -> list[Example]:
    """Underwater photos that have no references, with the mean of some models' results for those.

    A photo that the first model leaves untouched is its own reference.
    """
    if not settings.path:
        raise UserError("the `fused` set needs --config.data.fused.path=DIR, of underwater photos")
    root, names = Path(settings.path).expanduser(), settings.teachers.split(",")
    loaded = {name: load_teacher(name) for name in set(names)}
    teachers = {name: teacher for name, (_, teacher) in loaded.items()}
    return [
        Example(
            name,
            photo,
            (root / photo,),
            functools.partial(_load_fused, teachers, names, root / photo, name),
            made_with=" ".join(loaded[model][0] for model in names),
            recognisable=name == photo,
        )
        for photo in pairing.image_names(root)
        for name in (photo, *(f"{photo}/{n}" for n in range(1, settings.casts)))
    ]


SOURCES: dict[str, Callable[[ConfigDict], list[Example]]] = {
    "synthetic": functools.partial(_views, list(water.STYLES)),
    "uieb": functools.partial(_two_folders, "uieb", "raw-890", "reference-890"),
    "suid": _suid,
    "lsui": functools.partial(_two_folders, "lsui", "input", "GT"),
    "euvp": _euvp,
    "ufo120": _ufo120,
    "folders": _folders,
    "clean": functools.partial(_views, [None]),
    "simulated": functools.partial(_made, pairs.simulated),
    "harsh": functools.partial(_made, pairs.harsh),
    "close_ups": functools.partial(_made, pairs.close_up),
    "posed": functools.partial(_made, pairs.posed),
    "styled": functools.partial(_made, pairs.styled),
    "finished": functools.partial(_made, pairs.finished),
}


def examples_of(name: str, settings: ConfigDict, load_teacher: LoadTeacher) -> list[Example]:
    return _fused(load_teacher, settings) if name == "fused" else SOURCES[name](settings)


def check_present(data: ConfigDict) -> None:
    """Raises what listing the sets would. It loads no model, and no TensorFlow."""
    for name in data.sets.split(","):
        examples_of(name, data[name], lambda _: ("", np.asarray))
        if data[name].test_list:
            spreadsheets.read_list(Path(data[name].test_list).expanduser())
