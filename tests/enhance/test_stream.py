"""Sequences of frames."""

import numpy as np
import pytest

import auie_jax
from auie_jax import grids, pixels
from auie_jax.enhance.enhancer import Enhancer
from auie_jax.enhance.model import Model
from auie_jax.transform import Correction
from experiments import damage
from tests import helpers


@pytest.fixture(scope="module")
def enhance():
    return auie_jax.load()


def levelling(seed):
    """A model that brings any frame to one brightness, with a random correction on top."""
    extra = np.random.default_rng(seed).normal(0, 0.05, (4, 4, 3, grids.TERMS)).astype("f")

    def estimate(sample):
        sample = pixels.to_unit(sample)
        grid, gain = extra.copy(), 0.5 / max(sample.mean(), 0.01)
        grid[..., :3] += (gain - 1) * np.eye(3, dtype="f")
        grid[..., grids.SQUARE] = 0
        return Correction(grid, sample[2::4, 2::4])

    return Enhancer(Model("levelling", None, estimate))


def test_a_stream_is_steadier_than_single_frames_and_right_after_a_cut(enhance):
    rng, wide = np.random.default_rng(0), helpers.scene(0, (200, 128))
    frames = [(wide[:, i : i + 128] + rng.integers(0, 3, 3)).astype(np.uint8) for i in range(40)]
    stream = enhance.stream(fps=30)

    def jitter(results):
        return np.abs(np.diff([result.mean((0, 1)) for result in results], axis=0)).mean()

    assert jitter(map(stream, frames)) < jitter(map(enhance, frames)) * 0.7
    other = helpers.scene(1, (128, 128), "green")
    assert helpers.difference(stream(other), enhance(other)) < 0.01


@pytest.mark.parametrize("seed", range(4))
def test_a_fade_from_black_does_not_flash(seed):
    image = helpers.scene(seed, style=("blue", "low-light")[seed % 2])
    assert damage.overshoot(levelling(seed).stream(), image) <= 8


@pytest.mark.parametrize("model", ["natural", "uieb"])
def test_fades_stay_fades(model):
    stream, image = auie_jax.load(model).stream(), helpers.scene()
    assert damage.overshoot(stream, image) <= 8
    means = [stream((image * share).astype(np.uint8)).mean() for share in np.linspace(1, 0, 31)]
    assert means[-1] == 0 and means[15] < 0.75 * means[0] and np.diff(means).max() < 1


def test_a_lamp_that_comes_on_does_not_flash():
    stream, image = levelling(0).stream(), helpers.scene()
    for _ in range(60):
        stream(image // 4)
    means = np.array([stream(image).mean((0, 1)) for _ in range(90)])
    assert (means - means[-1]).max() <= 8


def test_bars_that_change_do_not_move_the_correction(enhance):
    image, stream = helpers.scene(0, (256, 256)), enhance.stream()
    before = [stream(image) for _ in range(10)][-1]
    barred = image.copy()
    barred[:8] = 0
    assert helpers.difference(stream(barred)[16:], before[16:]) < 2


def test_a_steady_stream_runs_its_model_a_few_times_a_second(enhance):
    calls, frame = [], helpers.scene()

    def counted(sample):
        calls.append(1)
        return enhance.model.predict(sample)

    stream = Enhancer(Model("counted", None, counted)).stream(fps=60)
    results = [stream(frame) for _ in range(60)]
    assert 4 <= len(calls) <= 6 and np.abs(results[-1].astype(int) - enhance(frame)).max() <= 1
