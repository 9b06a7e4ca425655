"""A run's data: its sets, split and mixed."""

import dataclasses
import functools
import hashlib
import json
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import platformdirs
from ml_collections import ConfigDict

from auie_jax import fingerprint, parallel
from auie_jax.data import builder, pairing, sources, splits
from auie_jax.errors import UserError
from auie_jax.media import spreadsheets
from auie_jax.media.photo import rgb8


class Item(NamedTuple):
    """A pair: the name of its set, and its index there."""

    source: str
    number: int


@dataclasses.dataclass(frozen=True)
class Corpus:
    """`read(item)` gives a degraded image and its reference, as (2, size, size, 3) uint8."""

    read: Callable[[Item], np.ndarray]
    epoch: list[Item]  # The training pairs, each as often as its set repeats.
    validation: list[list[Item]]  # For each set that has any, in the order of `data.sets`.
    names: dict[str, dict[str, list[str]]]  # Set -> part of the split -> file names.
    fingerprints: np.ndarray  # Of the training pairs' degraded images.
    digest: str  # Of names, file sizes and splits: not of paths, nor of any decoder's rounding.


def _split(name: str, examples: Sequence[sources.Example], settings: ConfigDict) -> splits.Split:
    scenes = {example.name: example.scene for example in examples}
    listed = [example.name for example in examples if example.is_test]
    if settings.test_list:
        wanted = spreadsheets.read_list(Path(settings.test_list).expanduser())
        listed = pairing.Index(scenes, f"the {name} set, from its test list").find_all(wanted)
    return splits.split(
        [example.scene for example in examples],
        test_fraction=settings.test_fraction,
        validation_fraction=settings.validation_fraction,
        test_scenes={scenes[name] for name in listed},
    )


def _held_out(folders: str) -> list[np.ndarray]:
    """The fingerprints of the images in these folders, which are joined by commas."""
    roots = (Path(folder).expanduser() for folder in folders.split(",") if folder)
    paths = [root / name for root in roots for name in pairing.image_names(root)]
    prints = parallel.in_order(lambda path: fingerprint.of(rgb8.read_rgb(path)), paths)
    return [future.result() for _, future in prints]


def _without(
    tested: np.ndarray,
    examples: Sequence[sources.Example],
    numbers: list[int],
    read: Callable[[int], np.ndarray],
) -> tuple[list[int], list[np.ndarray]]:
    """Those of `numbers` that show no copy of a tested picture, and their fingerprints."""
    prints = {i: fingerprint.of(read(i)[0]) for i in numbers if examples[i].recognisable}
    copies = {examples[i].files for i, mark in prints.items() if fingerprint.is_among(mark, tested)}
    kept = [i for i in numbers if examples[i].files not in copies]
    return kept, [prints[i] for i in kept if i in prints]


def load_corpus(data: ConfigDict, load_teacher: sources.LoadTeacher) -> Corpus:
    """Finds, checks and splits the sets in `data.sets`."""
    sets = data.sets.split(",")
    examples = {name: sources.examples_of(name, data[name], load_teacher) for name in sets}
    parts = {name: _split(name, found, data[name]) for name, found in examples.items()}
    cache = Path(data.cache_dir or platformdirs.user_cache_path("auie-jax") / "data").expanduser()
    readers = {name: builder.prepare(name, examples[name], data.size, cache) for name in examples}

    @functools.lru_cache(maxsize=(data.cache_mb << 20) // (6 * data.size**2))
    def read(item: Item) -> np.ndarray:
        return readers[item.source](item.number)

    # Public sets hold some pictures twice, under different names. No copy of a test image trains.
    tests = ((n, i) for n in sets for i in parts[n].test if examples[n][i].recognisable)
    tested = fingerprint.stack(
        [*(fingerprint.of(readers[n](i)[0]) for n, i in tests), *_held_out(data.held_out)]
    )
    trained, validation = [], []
    for name in sets:
        part, found = parts[name], examples[name]
        part.train[:], prints = _without(tested, found, part.train, readers[name])
        if not part.train:
            raise UserError(f"the {name} set has no training pairs outside its test images")
        trained += prints
        # Nor does one pick the checkpoint. It stays in the lists, which a workdir's digest covers.
        if kept := _without(tested, found, part.validation, readers[name])[0]:
            validation.append([Item(name, number) for number in kept])

    names = {
        name: {key: [examples[name][i].name for i in ids] for key, ids in part._asdict().items()}
        for name, part in parts.items()
    }
    sizes = [f.stat().st_size for found in examples.values() for e in found for f in e.files]
    return Corpus(
        read=read,
        epoch=[Item(n, i) for n, part in parts.items() for i in part.train * data[n].repeats],
        validation=validation,
        names=names,
        fingerprints=fingerprint.stack(trained),
        digest=hashlib.sha256(json.dumps([names, sizes]).encode()).hexdigest()[:16],
    )
