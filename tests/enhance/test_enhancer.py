"""The Python function, the apply step behind it, and the shipped models' behaviour."""

import jax
import numpy as np
import pytest
import skimage.data
from scipy import ndimage

import auie_jax
from auie_jax import metrics, transform
from auie_jax.enhance import catalogue
from auie_jax.enhance.apply import Correction, apply
from auie_jax.errors import UserError
from tests import helpers


@pytest.fixture(scope="module", params=["uieb", "lsui"])
def shipped(request):
    return auie_jax.load(request.param)


@pytest.fixture(scope="module")
def enhance():
    return auie_jax.load()


@pytest.mark.parametrize("shape", [(1, 1), (3, 700), (280, 5), (300, 661)])
def test_apply_matches_float64(shape):
    rng = np.random.default_rng(0)
    grid, thumbnail = rng.normal(0, 0.1, (4, 4, 3, 6)).astype("f"), rng.random((8, 8, 3), "f")
    image = rng.random((*shape, 3), "f")

    def full(cells):
        zoom = (*np.divide(shape, len(cells)), *[1] * (cells.ndim - 2))
        return ndimage.zoom(cells.astype(float), zoom, order=1, mode="nearest", grid_mode=True)

    w, x = full(grid.reshape(4, 4, -1)).reshape(*shape, 3, 6), image.astype(float)
    expected = x + np.einsum("yxcj,yxj->yxc", w[..., :3], x) + w[..., 3] + w[..., 4] * x**2
    expected += w[..., 5] * (x - full(thumbnail))
    blockwise = apply(image, Correction(grid, thumbnail))
    np.testing.assert_allclose(blockwise, expected.clip(0, 1), atol=1e-5)
    np.testing.assert_allclose(
        jax.jit(transform.apply)(grid, thumbnail, image), expected, atol=1e-5
    )


def test_fit_recovers_a_colour_transform():
    image = helpers.pair(0, (64, 64))[1] / np.float32(255)
    target = image @ np.float32([[0.7, 0, 0.1], [0.2, 0.8, 0], [0, 0.1, 0.6]]) + np.float32(0.05)
    grid = transform.fit(image[None], target[None], 4)
    assert helpers.difference(apply(image, Correction(grid, image)), target) < 1e-3


@pytest.mark.parametrize("model", ["uieb", "fusion"])
def test_every_type_comes_back_as_it_went_in(model):
    enhance, image = auie_jax.load(model), helpers.scene()
    expected = enhance(image) / 255
    for scale, dtype in [(65535, np.uint16), (1, np.float32), (1, np.float64)]:
        given = (image / 255 * scale).round(8).astype(dtype)
        result = enhance(given)
        assert result.dtype == dtype and helpers.difference(result / scale, expected) < 0.003
        np.testing.assert_array_equal(enhance(given, strength=0), given)
    half = enhance(image, strength=0.5) / 255
    assert helpers.difference(half, (expected + image / 255) / 2) < 0.005


def test_views_give_the_same_result_and_inputs_are_not_changed(enhance):
    bgr = np.ascontiguousarray(helpers.scene()[..., ::-1])
    bgr.setflags(write=False)
    for view in (bgr[..., ::-1], bgr[::2, 5:], bgr.swapaxes(0, 1), np.asfortranarray(bgr)):
        np.testing.assert_array_equal(enhance(view), enhance(view.copy()))


def test_new_sizes_compile_nothing(enhance, caplog):
    enhance(helpers.scene())
    with jax.log_compiles():
        for size in [(1, 1), (333, 517), (700, 2)]:
            assert enhance(helpers.scene(size=size)).shape == (*size[::-1], 3)
    assert not caplog.records


@pytest.mark.parametrize(
    "image",
    [
        np.zeros((4, 4)),
        np.zeros((0, 4, 3)),
        np.zeros((4, 4, 3), int),
        np.full((4, 4, 3), 200.0),
        np.full((4, 4, 3), np.nan),
    ],
)
def test_wrong_arrays_are_refused(enhance, image):
    with pytest.raises(UserError):
        enhance(image)


def test_shipped_models_are_small_and_remove_water(shipped):
    assert all(path.stat().st_size < 3e6 for path in catalogue.SHIPPED.values())
    pairs = [
        helpers.pair(seed, (128, 128), style) for seed in range(3) for style in ("blue", "green")
    ]
    assert np.mean([metrics.psnr(shipped(a), b) - metrics.psnr(a, b) for a, b in pairs]) > 3


def test_shipped_models_leave_flat_grey_and_good_pictures_alone(shipped):
    rng = np.random.default_rng(0)
    for level in (2, 128, 253):
        frame = (level + rng.integers(-2, 3, (90, 120, 3))).astype(np.uint8)
        assert np.abs(shipped(frame).astype(int) - frame).max() <= 1
    assert not np.ptp(shipped(helpers.scene()[..., [1, 1, 1]]), axis=2).any()
    unseen = skimage.data.stereo_motorcycle()[0]
    assert metrics.psnr(shipped(unseen), unseen) > 28


def test_a_stream_is_steadier_than_single_frames_and_right_after_a_cut(enhance):
    rng, wide = np.random.default_rng(0), helpers.scene(0, (200, 128))
    frames = [(wide[:, i : i + 128] + rng.integers(0, 3, 3)).astype(np.uint8) for i in range(40)]
    stream = enhance.stream(fps=30)

    def jitter(results):
        return np.abs(np.diff([result.mean((0, 1)) for result in results], axis=0)).mean()

    assert jitter(map(stream, frames)) < jitter(map(enhance, frames)) / 2
    other = helpers.scene(1, (128, 128), "green")
    assert helpers.difference(stream(other), enhance(other)) < 0.01


def test_onnx_export_matches_at_a_size_it_did_not_check(auie, enhance, tmp_path):
    runtime = pytest.importorskip("onnxruntime")
    assert auie("export", "-o", tmp_path / "uieb.onnx")[0] == 0
    image = helpers.scene(2, (411, 237))
    (result,) = runtime.InferenceSession(tmp_path / "uieb.onnx").run(None, {"image": image})
    assert np.abs(result.astype(int) - enhance(image)).max() <= 1
