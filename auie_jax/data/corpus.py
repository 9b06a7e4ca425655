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

from auie_jax import fingerprint
from auie_jax.data import builder, pairing, sources, splits
from auie_jax.errors import UserError
from auie_jax.media import spreadsheets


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
    listed = []
    if settings.test_list:
        wanted = spreadsheets.read_list(Path(settings.test_list).expanduser())
        listed = pairing.Index(scenes, f"the {name} set, from its test list").find_all(wanted)
    return splits.split(
        [example.scene for example in examples],
        test_fraction=settings.test_fraction,
        validation_fraction=settings.validation_fraction,
        test_scenes={scenes[name] for name in listed},
    )


def load_corpus(data: ConfigDict) -> Corpus:
    """Finds, checks and splits the sets in `data.sets`."""
    sets = data.sets.split(",")
    examples = {name: sources.SOURCES[name](data[name]) for name in sets}
    parts = {name: _split(name, found, data[name]) for name, found in examples.items()}
    cache = Path(data.cache_dir or platformdirs.user_cache_path("auie-jax") / "data").expanduser()
    readers = {name: builder.prepare(name, examples[name], data.size, cache) for name in examples}

    @functools.lru_cache(maxsize=(data.cache_mb << 20) // (6 * data.size**2))
    def read(item: Item) -> np.ndarray:
        return readers[item.source](item.number)

    def fingerprint_of(name: str, number: int) -> np.ndarray:
        return fingerprint.of(read(Item(name, number))[0])

    # Public sets hold some pictures twice, under different names. No copy of a test image trains.
    tested = fingerprint.stack(fingerprint_of(n, i) for n in parts for i in parts[n].test)
    trained = []
    for name, part in parts.items():
        prints = {number: fingerprint_of(name, number) for number in part.train}
        part.train[:] = [i for i in part.train if not fingerprint.is_among(prints[i], tested)]
        if not part.train:
            raise UserError(f"the {name} set has no training pairs outside its test images")
        trained += [prints[number] for number in part.train]

    names = {
        name: {key: [examples[name][i].name for i in ids] for key, ids in part._asdict().items()}
        for name, part in parts.items()
    }
    sizes = [f.stat().st_size for found in examples.values() for e in found for f in e.files]
    return Corpus(
        read=read,
        epoch=[Item(n, i) for n, part in parts.items() for i in part.train * data[n].repeats],
        validation=[[Item(n, i) for i in parts[n].validation] for n in sets if parts[n].validation],
        names=names,
        fingerprints=fingerprint.stack(trained),
        digest=hashlib.sha256(json.dumps([names, sizes]).encode()).hexdigest()[:16],
    )
