"""The tfds builder, which decodes and resizes a set once and stores it for random access."""

import contextlib
import functools
import hashlib
import io
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import filelock
import numpy as np
import tensorflow_datasets as tfds
import tqdm

from auie_jax import errors, parallel
from auie_jax.data.sources import Example
from auie_jax.errors import UserError

_SHARD_BYTES = 32 << 20  # tfds holds one shard in memory as it writes.
_RECORD_HEADER, _RECORD_FOOTER = 12, 4  # TFRecord's length and checksums, in bytes.


def _digest(examples: Sequence[Example]) -> str:
    """tfds never looks at its sources twice, so any change to them must change the set's name."""
    digest = hashlib.sha256()
    for example in examples:
        stamps = [(f.resolve(), (s := f.stat()).st_size, s.st_mtime_ns) for f in example.files]
        digest.update(repr((example.name, example.made_with, stamps)).encode())
    return digest.hexdigest()[:16]


class UnderwaterPairs(tfds.core.ShardBasedBuilder):
    """Degraded images and their references, in the order of `examples`."""

    VERSION = tfds.core.Version("2.0.0")  # Raise it when loading or synthesis changes.

    def __init__(self, name: str, examples: Sequence[Example], size: int, data_dir: Path) -> None:
        self._name, self._examples, self._size = name, examples, size
        config = tfds.core.BuilderConfig(name=f"{name}_{size}_{_digest(examples)}")
        super().__init__(data_dir=data_dir, config=config, file_format="tfrecord")

    def _info(self) -> tfds.core.DatasetInfo:
        shape = (2, self._size, self._size, 3)
        pair = tfds.features.Tensor(shape=shape, dtype=np.uint8, encoding="bytes")
        features = tfds.features.FeaturesDict({"pair": pair})
        return tfds.core.DatasetInfo(builder=self, features=features, disable_shuffling=True)

    def _shard_iterators_per_split(self, dl_manager: Any) -> dict[str, list[Any]]:
        count, problems = len(self._examples), []
        per_shard = max(_SHARD_BYTES // (6 * self._size**2), 1)
        progress = tqdm.tqdm(
            total=count, desc=f"Reading {self._name}", unit="pair", leave=False, disable=None
        )

        def shard(start: int) -> Iterator[tuple[int, dict[str, np.ndarray]]]:
            indices = range(count)[start : start + per_shard]
            for index, pair in parallel.in_order(
                lambda i: self._examples[i].load(self._size), indices
            ):
                progress.update()
                try:
                    yield index, {"pair": pair.result()}
                except UserError as error:
                    problems.append(str(error))
            if indices.stop == count:
                progress.close()
                if problems:
                    raise errors.itemised(f"bad files in {self._name}", sorted(set(problems)))

        return {"pairs": [functools.partial(shard, start) for start in range(0, count, per_shard)]}


class _Record(NamedTuple):
    """A shard's records are all of one length, so any of them can be read without an index.

    tfds's own format for random access, ArrayRecord, doesn't exist for Windows.
    """

    shard: Path
    place: int
    among: int

    def read(self) -> bytes:
        length = self.shard.stat().st_size // self.among
        with self.shard.open("rb") as file:
            file.seek(self.place * length)
            return file.read(length)[_RECORD_HEADER:-_RECORD_FOOTER]


def prepare(
    name: str, examples: Sequence[Example], size: int, data_dir: Path
) -> Callable[[int], np.ndarray]:
    """Builds the set unless it is up to date, and returns its index -> pair function."""
    offline = tfds.download.DownloadConfig(try_download_gcs=False)
    data_dir.mkdir(parents=True, exist_ok=True)
    # Hosts and runs may share the folder. tfds prints that it is downloading.
    with filelock.FileLock(data_dir / f"{name}.lock"), contextlib.redirect_stdout(io.StringIO()):
        builder = UnderwaterPairs(name, examples, size, data_dir)
        builder.download_and_prepare(download_config=offline)
    split = builder.info.splits["pairs"]
    shards = zip(map(Path, split.filepaths), split.shard_lengths, strict=True)
    records = [_Record(path, place, count) for path, count in shards for place in range(count)]
    features = builder.info.features
    return lambda index: features.deserialize_example_np(records[index].read())["pair"]
