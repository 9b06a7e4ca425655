import math

import numpy as np
import pytest
from scipy import ndimage
from skimage import color
from skimage.metrics import peak_signal_noise_ratio, structural_similarity

from auie_jax import baselines, metrics
from auie_jax.errors import UserError
from auie_jax.metrics import charts
from experiments.benchmarks import plain_metrics
from tests import helpers

NO_REFERENCE = [name for name in metrics.__all__ if name.startswith("u")]
SIZES = [(60, 45), (53, 41), (300, 330)]


@pytest.mark.parametrize("size", SIZES)
def test_reference_metrics_match_scikit_image(size):
    image, reference = helpers.pair(1, size)
    assert metrics.psnr(image, reference) == pytest.approx(
        peak_signal_noise_ratio(reference, image), abs=1e-6
    )
    expected = structural_similarity(
        image, reference, channel_axis=-1, gaussian_weights=True, use_sample_covariance=False
    )
    assert metrics.ssim(image, reference) == pytest.approx(expected, abs=1e-5)
    expected = color.deltaE_ciede2000(color.rgb2lab(reference), color.rgb2lab(image)).mean()
    assert metrics.ciede2000(image, reference) == pytest.approx(expected)
    assert metrics.signed_error(image, reference) == pytest.approx(
        (1.0 * image - reference).mean((0, 1))
    )


@pytest.mark.parametrize("size", SIZES[:2])
@pytest.mark.parametrize("which", [0, 1])
def test_uiqm_matches_a_plain_loop(size, which):
    image = helpers.pair(3, size)[which]
    assert metrics.uiqm(image) == pytest.approx(plain_metrics.uiqm(image), abs=1e-6)
    assert metrics.uiqm_matlab(image) == pytest.approx(
        plain_metrics.uiqm(image, matlab=True), abs=1e-6
    )


def test_uiqm_funie_matches_its_definition():
    image = helpers.pair(3, (53, 41))[1]
    x, count = image.astype(float), 53 * 41
    below, above = math.ceil(count / 10), count // 10
    opponents = x[..., 0] - x[..., 1], (x[..., 0] + x[..., 1]) / 2 - x[..., 2]
    means = [
        np.sort(o, None)[below + 1 : count - above].sum() / (count - below - above)
        for o in opponents
    ]
    variance = sum(((o - mean) ** 2).mean() for o, mean in zip(opponents, means, strict=True))
    blocks = [np.s_[i : i + 10, j : j + 10] for i in range(0, 40, 10) for j in range(0, 50, 10)]
    sharpness = 0
    for plane, share in zip(np.moveaxis(x, 2, 0), (0.299, 0.587, 0.144), strict=True):
        edges = np.hypot(ndimage.sobel(plane, 0), ndimage.sobel(plane, 1)) * plane
        logs = [np.log(edges[b].max() / edges[b].min()) if edges[b].min() else 0 for b in blocks]
        sharpness += share * 2 * np.mean(logs)
    m = np.array([np.ptp(x[b]) / (x[b].max() + x[b].min()) for b in blocks])
    colour = -0.0268 * math.hypot(*means) + 0.1586 * variance**0.5
    expected = 0.0282 * colour + 0.2953 * sharpness - 3.5753 * np.mean(m * np.log(m))
    assert metrics.uiqm_funie(image) == pytest.approx(expected, abs=1e-5)


def test_uciqe_matches_its_definition():
    image = helpers.scene(2, (50, 40))
    lightness, a, b = color.rgb2lab(image).reshape(-1, 3).T / 100
    chroma, ordered = np.hypot(a, b), np.sort(lightness)
    tails = ordered[-20:].mean() - ordered[:20].mean()
    expected = 0.4680 * chroma.std() + 0.2745 * tails + 0.2576 * (chroma / lightness).mean()
    assert metrics.uciqe(image) == pytest.approx(expected, abs=1e-4)


def test_the_other_uciqes_by_hand():
    image = np.zeros((20, 20, 3), np.uint8)
    image[:10], image[10:] = (255, 0, 0), (0, 0, 51)  # Hues 0 and 120 of 180; values 1 and 0.2.
    assert metrics.uciqe_hsv(image) == pytest.approx(0.4680 / 3 + 0.2745 * 0.8 + 0.2576, abs=1e-6)
    image[:10], image[10:] = 0, 255  # Grey has a = b = 128, so one chroma, and L is 0 or 1.
    chroma = math.hypot(128, 128) / 255
    saturation = (1 + chroma / math.hypot(chroma, 1)) / 2
    assert metrics.uciqe_matlab(image) == pytest.approx(0.2745 + 0.2576 * saturation, abs=1e-3)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", sorted({*metrics.__all__} - {"chart", "matches"}))
@pytest.mark.parametrize("side", [1, 3, 32])
def test_black_white_and_tiny_images_score_or_say_why_not(name, side):
    for level in (0, 255):
        images = [np.full((side, side, 3), level, np.uint8)] * (1 if name in NO_REFERENCE else 2)
        if side < 10 and name in ("ssim", "uiqm_funie"):
            with pytest.raises(UserError, match="at least"):
                getattr(metrics, name)(*images)
        else:
            assert np.isfinite(getattr(metrics, name)(*images)).all()


def test_wrong_arrays_are_refused():
    image = helpers.scene()
    with pytest.raises(UserError, match="uint8"):
        metrics.uiqm(image / 255)
    with pytest.raises(UserError, match="one size"):
        metrics.psnr(image, image[1:])


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", baselines.METHODS)
def test_baselines_stay_in_range_on_any_image(name):
    rng = np.random.default_rng(0)
    for shape in [(1, 1, 3), (2, 37, 3), (33, 20, 3)]:
        for image in (np.zeros(shape, "f"), np.ones(shape, "f"), rng.random(shape, "f")):
            result = baselines.method(name)(image)
            assert result.shape == shape and result.dtype == np.float32
            assert result.min() >= 0 and result.max() <= 1


def test_baselines_do_what_they_are_for():
    degraded, reference = (image / np.float32(255) for image in helpers.pair(0, (128, 128), "haze"))
    results = {name: baselines.method(name)(degraded) for name in baselines.METHODS}
    assert np.ptp(results.pop("gray-world").mean((0, 1))) < 1e-3
    for name in ("fusion", "rcp"):
        assert (
            helpers.difference(results[name], reference)
            < helpers.difference(degraded, reference) / 1.5
        )
    for result in results.values():
        assert result.std((0, 1)).mean() > 1.2 * degraded.std((0, 1)).mean()


def test_chart_is_the_mean_ciede2000_of_the_patches_but_white():
    degraded, clean = helpers.with_chart()
    assert metrics.chart(clean) == 0
    dim = color.rgb2lab(charts.COLOURS // 2 / 255)
    errors = color.deltaE_ciede2000(color.rgb2lab(charts.COLOURS / 255), dim)
    assert metrics.chart(clean // 2) == pytest.approx(np.delete(errors, 18).mean())
    assert np.abs(charts.find([degraded]) - helpers.CHART_CENTRES).max() < 0.01
    with pytest.raises(UserError, match="no 24-patch"):
        metrics.chart(helpers.scene())


def test_matches_counts_only_what_one_geometry_explains():
    wide, other = helpers.finished(), helpers.pair(0, (300, 250))[1]
    left, right = wide[:, :300].copy(), wide[:, 40:340].copy()
    assert metrics.matches(left, right) > 2 * metrics.matches(left // 4, right // 4)
    assert metrics.matches(left, right) > 200
    assert metrics.matches(left, other) == 0 == metrics.matches(left * 0, right)
