"""The simulator does what water and cameras do."""

import numpy as np
import pytest
import skimage.data

from auie_jax import srgb
from auie_jax.data.simulation import camera, light, pairs


@pytest.fixture(scope="module")
def shots():
    photo = skimage.data.chelsea()
    return np.array([pairs.simulated(photo, 32, np.random.default_rng(n)) for n in range(150)])


def test_srgb_matches_scikit_image():
    greys = np.linspace(0, 1, 50)[None, :, None].repeat(3, 2)
    np.testing.assert_allclose(
        srgb.to_linear(greys)[..., 1], skimage.color.rgb2xyz(greys)[..., 1], atol=1e-6
    )
    np.testing.assert_allclose(srgb.from_linear(srgb.to_linear(greys)), greys, atol=1e-7)


@pytest.mark.parametrize("seed", range(10))
def test_distance_takes_light_and_adds_a_veil(seed):
    distance = np.geomspace(1, 500, 16, dtype="f")[None, :, None].repeat(16, 0)
    lit = light.light(distance, np.random.default_rng(seed))
    assert (np.diff(lit.transmission, axis=1) <= 0).all()
    assert (lit.transmission[:, 0, 0] < lit.transmission[:, 0, 1]).all()
    assert (lit.backscatter <= lit.veil).all()
    np.testing.assert_allclose(lit.backscatter[:, -1], lit.veil[:, -1], rtol=0.02)


def test_the_colour_matrix_keeps_grey_and_clips_weak_red():
    for seed in range(10):
        taking = camera.Camera(np.ones(3), camera.sensor_matrix(np.random.default_rng(seed)), 0, 0)
        grey, water = taking.render(np.array([[0.2, 0.2, 0.2], [0.002, 0.3, 0.3]]))
        assert np.ptp(grey) < 1e-5 and water[0] == 0


def test_shots_cover_the_waters_that_users_bring(shots):
    red, green, blue = shots[:, 0].mean((1, 2)).T
    kinds = [blue > green + 20, green > blue + 20, red > blue + 15, green < 60]
    kinds.append((shots[:, 0, ..., 0] == 0).mean((1, 2)) > 0.3)
    assert all(kind.sum() >= 3 for kind in kinds), [kind.sum() for kind in kinds]


def test_references_have_less_cast_and_more_contrast(shots):
    cast, contrast = np.ptp(shots.mean((2, 3)), axis=-1), shots.std((2, 3)).mean(-1)
    assert cast[:, 1].mean() < cast[:, 0].mean() / 2
    assert (contrast[:, 1] > contrast[:, 0]).mean() > 0.9


@pytest.mark.parametrize("make", [pairs.finished, pairs.close_up, pairs.styled, pairs.posed])
def test_a_finished_photo_is_its_own_reference(make):
    for seed in range(20):
        shot, reference = make(skimage.data.chelsea(), 32, np.random.default_rng(seed))
        assert shot.dtype == np.uint8 and shot.std() > 2 and np.array_equal(shot, reference)


def test_harsh_water_is_often_yellow_and_its_reference_less_so():
    photo = skimage.data.chelsea()
    made = np.array([pairs.harsh(photo, 32, np.random.default_rng(n)) for n in range(60)])
    means = made.mean((2, 3))
    yellowness = means[..., :2].min(-1) - means[..., 2]
    yellow = yellowness[yellowness[:, 0] > 30]
    assert 10 < len(yellow) < 35 and yellow[:, 1].mean() < 0.6 * yellow[:, 0].mean()
