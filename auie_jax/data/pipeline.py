"""The tf.data input pipeline. A batch depends only on the seed and the step, so resume is exact."""

import functools
from collections.abc import Iterator

import numpy as np
import tensorflow as tf

from auie_jax.data.corpus import Corpus


def batches(
    corpus: Corpus, steps: range, *, batch_size: int, seed: int, host: int = 0, hosts: int = 1
) -> Iterator[np.ndarray]:
    """This host's share of each step's batch, as (batch_size / hosts, 2, size, size, 3) uint8.

    Every epoch is a fresh permutation, and a batch may span two of them.
    """
    count, share = len(corpus.epoch), batch_size // hosts

    @functools.lru_cache(maxsize=2)
    def order(epoch: int) -> np.ndarray:
        return np.random.default_rng([seed, epoch]).permutation(count)

    def read(step: np.int64) -> np.ndarray:
        first = int(step) * batch_size + host * share
        places = (divmod(position, count) for position in range(first, first + share))
        return np.stack([corpus.read(corpus.epoch[order(epoch)[i]]) for epoch, i in places])

    dataset = tf.data.Dataset.range(steps.start, steps.stop)
    dataset = dataset.map(lambda step: tf.numpy_function(read, [step], tf.uint8))
    return dataset.prefetch(4).as_numpy_iterator()
