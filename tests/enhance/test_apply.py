"""The apply step against float64, and its guarantees over random corrections."""

import cv2
import jax
import numpy as np
import pytest
from scipy import ndimage

import auie_jax
from auie_jax import grids, guards, metrics, thumbnails, transform
from auie_jax.enhance.apply import Place, apply
from auie_jax.transform import Correction
from experiments import damage
from tests import helpers

SEEDS = range(12)


def wild(seed, cells=4):
    """A correction from weights that are anything from mild to absurd."""
    rng = np.random.default_rng(seed)
    grid = rng.normal(0, [0.1, 1, 10][seed % 3], (cells, cells, 3, grids.TERMS))
    return Correction(grid.astype("f"), rng.random((8, 8, 3), "f"))


def noise(seed, shape=(90, 120)):
    return np.random.default_rng(seed).integers(0, 256, (*shape, 3), np.uint8)


@pytest.mark.parametrize("shape", [(1, 1), (3, 700), (380, 5), (370, 661)])
def test_apply_matches_float64(shape):
    """With changes that are too small to meet any limit."""
    rng = np.random.default_rng(0)
    grid, thumbnail = rng.normal(0, 0.02, (4, 4, 3, 6)).astype("f"), rng.random((8, 8, 3), "f")
    image = rng.uniform(0.3, 0.7, (*shape, 3)).astype("f")

    def zoomed(cells, size):
        zoom = (*np.divide(size, len(cells)), *[1] * (cells.ndim - 2))
        return ndimage.zoom(cells.astype(float), zoom, order=1, mode="nearest", grid_mode=True)

    w, x = zoomed(grid.reshape(4, 4, -1), shape).reshape(*shape, 3, 6), image.astype(float)
    fine = (12, 12)
    offsets = zoomed(grid[..., 3], fine) - zoomed(grid[..., 5], fine) * zoomed(thumbnail, fine)
    expected = x + np.einsum("yxcj,yxj->yxc", w[..., :3], x) + w[..., 4] * x**2
    expected += w[..., 5] * x + zoomed(offsets, shape)
    np.testing.assert_allclose(apply(image, Correction(grid, thumbnail)), expected, atol=1e-5)


@pytest.mark.parametrize("seed", range(3))
def test_blocks_match_the_whole_image_form_that_trains(seed):
    margins = np.float32([[0, 0.1, 0], [0.3, 0, 0], [0, 0.05, 0]])
    correction, image = wild(seed)._replace(margins=margins), noise(seed, (370, 661))
    whole = jax.jit(transform.apply)(correction, image / np.float32(255))
    assert np.abs(apply(image, correction._replace(dither=0.0)) - 255 * whole).max() < 0.52
    part = apply(image[101:, 33:500], correction, Place(101, 33, 370, 661))
    assert np.abs(part.astype(int) - apply(image, correction)[101:, 33:500]).max() <= 1


@pytest.mark.parametrize("seed", range(3))
def test_the_grid_does_not_show_in_flat_water(seed):
    """Cells of any gain, which all leave this colour as it is."""
    gains = np.random.default_rng(seed).uniform(0, 3, (16, 16, 3, 1)).astype("f")
    grid, water = gains * np.float32([0, 1, 0, -0.5, 0, 0]), np.full((400, 400, 3), 0.5, "f")
    np.testing.assert_allclose(apply(water, Correction(grid, water[:64, :64])), 0.5, atol=1e-4)


def test_fit_recovers_a_colour_transform():
    image = 0.1 + 0.8 * helpers.pair(0, (64, 64))[1] / np.float32(255)
    target = image @ np.float32([[0.7, 0, 0.1], [0.2, 0.8, 0], [0, 0.1, 0.6]]) + np.float32(0.05)
    grid = grids.fit(image[None], target[None], 4)
    assert helpers.difference(apply(image, Correction(grid, image)), target) < 1e-3


@pytest.mark.parametrize("seed", SEEDS)
def test_nothing_is_clipped_and_black_and_white_stay(seed):
    image = noise(seed)
    image[:8], image[8:16] = noise(seed)[:8] % 5, 255 - noise(seed)[:8] % 6
    result = apply(image, wild(seed))
    assert helpers.difference(result, image) > 3
    assert not (np.isin(result, (0, 255)) & (result != image)).any()
    assert (result[:8] <= image[:8]).all() and (result[8:16] >= image[8:16]).all()


@pytest.mark.parametrize("seed", SEEDS)
def test_tones_keep_their_order_at_every_place_and_from_any_colour(seed):
    start = noise(seed, (12, 12)) // 3 * (seed % 2)
    lifts = range(0, 256 - int(start.max()), 3)
    results = np.array([apply(start + np.uint8(lift), wild(seed)) for lift in lifts], int)
    assert (np.maximum.accumulate(results) - results).max() <= 1


@pytest.mark.parametrize("seed", range(3))
def test_a_grid_within_the_limits_is_left_exactly(seed):
    grid, thumbnail = 0.2 * wild(0).grid, wild(seed).thumbnail
    for limit in (guards.in_order, guards.calmed):
        assert not np.any(jax.jit(limit)(0 * grid, thumbnail))
    np.testing.assert_allclose(jax.jit(guards.in_order)(grid, thumbnail), grid, atol=1e-6)


def test_a_stretched_gradient_has_no_bands():
    ramp = np.linspace(100, 120, 600).round().astype(np.uint8)[None, :, None].repeat(64, 0)
    grid = np.zeros((1, 1, 3, grids.TERMS), "f")
    grid[0, 0, :, :3], grid[..., grids.CONSTANT] = 3 * np.eye(3), -3 * 110 / 255
    correction = Correction(grid, np.full((1, 1, 3), 0.43, "f"))
    plain, dithered = (apply(ramp.repeat(3, 2), correction._replace(dither=d)) for d in (0, 1))
    assert np.diff(np.unique(plain)).min() == 4 and np.diff(np.unique(dithered)).mean() < 1.4
    assert abs(dithered.mean() - plain.mean()) < 0.05


def test_gain_is_limited_in_flat_water_and_its_colour_is_kept():
    grid = np.zeros((4, 4, 3, grids.TERMS), "f")
    grid[..., :3], grid[..., grids.CONSTANT] = 5 * np.eye(3), -5 * 0.4 + 0.1
    flat = np.full((64, 64, 3), 0.4, "f")
    rough = flat + np.random.default_rng(0).normal(0, 0.02, flat.shape).astype("f")
    calm = jax.jit(guards.calmed)
    np.testing.assert_allclose(calm(grid, rough), grid, atol=1e-5)
    result = apply(np.float32([[[0.4] * 3, [0.41] * 3]]), Correction(calm(grid, flat), flat))
    np.testing.assert_allclose(result[0, :, 0], [0.5, 0.52], atol=1e-4)


@pytest.mark.parametrize("model", ["natural", "uieb"])
@pytest.mark.parametrize("level", [0, 255])
def test_margins_take_no_part(model, level):
    decibels, moved = damage.framed(auie_jax.load(model), helpers.scene(1, (400, 300)), level)
    assert decibels > 35 and moved == 0


def test_a_fisheyes_surround_takes_no_part():
    outside = np.hypot(*np.mgrid[-127.5:128, -127.5:128]) > 128
    enhance, decibels = auie_jax.load(), []
    for image in (helpers.scene(seed, (256, 256)) for seed in range(8)):
        round_one = np.where(outside[..., None], np.uint8(0), image)
        view = thumbnails.view(round_one / np.float32(255), 64)
        assert image.min() / 255 - 1e-4 <= view.thumbnail.min() and not view.margins.any()
        result = enhance(round_one)
        assert not result[outside].any()
        decibels.append(metrics.psnr(result[~outside][None], enhance(image)[~outside][None]))
    assert np.median(decibels) > 35  # The model can't see the corners, which sway a few scenes.


@pytest.mark.parametrize("seed", range(8))
def test_every_type_and_layout_samples_the_same_pixels(seed):
    rng = np.random.default_rng(seed)
    height, width = rng.integers(1, (700, 9000))
    image = rng.integers(0, 256, (height, width, 3), np.uint8)
    rows, columns = ((np.arange(512) * 2 + 1) * side // 1024 for side in (height, width))
    expected = image[rows][:, columns]
    for given in (image, image.astype("f"), image[::-1, ::-1, ::-1].copy()[::-1, ::-1, ::-1]):
        assert np.array_equal(thumbnails.sample(given), expected)


@pytest.mark.parametrize("seed", range(4))
def test_a_thumbnail_is_the_mean_by_area_inside_the_margins(seed):
    rng = np.random.default_rng(seed)
    picture = rng.uniform(0.1, 0.9, (*rng.integers(100, 257, 2), 3)).astype("f")
    spare = 256 - np.array(picture.shape[:2])
    image = np.pad(picture, [(spare[0] // 3, spare[0] - spare[0] // 3), (0, spare[1]), (0, 0)])
    expected = cv2.resize(picture, (64, 64), interpolation=cv2.INTER_AREA)
    np.testing.assert_allclose(thumbnails.view(image, 64).thumbnail, expected, atol=1e-3)
