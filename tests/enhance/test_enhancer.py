"""The Python function, the apply step behind it, and the shipped models' behaviour."""

import jax
import numpy as np
import pytest
import skimage.data

import auie_jax
from auie_jax import metrics
from auie_jax.enhance import catalogue
from auie_jax.errors import UserError
from tests import helpers


@pytest.fixture(scope="module", params=["natural", "open", "uieb", "lsui"])
def shipped(request):
    return auie_jax.load(request.param)


@pytest.fixture(scope="module")
def enhance():
    return auie_jax.load()


@pytest.mark.parametrize("model", ["natural", "fusion"])
def test_every_type_comes_back_as_it_went_in(model):
    enhance, image = auie_jax.load(model), helpers.scene()
    expected = enhance(image) / 255
    for scale, dtype in [(65535, np.uint16), (1, np.float32), (1, np.float64)]:
        given = (image / 255 * scale).round(8).astype(dtype)
        result = enhance(given)
        assert result.dtype == dtype and helpers.difference(result / scale, expected) < 0.003
        np.testing.assert_array_equal(enhance(given, strength=0), given)
    half = enhance(image, strength=0.5) / 255
    assert helpers.difference(half, (expected + image / 255) / 2) < 0.01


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


def test_onnx_export_matches_at_a_size_it_did_not_check(auie, enhance, tmp_path):
    runtime = pytest.importorskip("onnxruntime")
    assert auie("export", "-o", tmp_path / "a.onnx")[0] == 0
    image, session = helpers.scene(2, (411, 237)), runtime.InferenceSession(tmp_path / "a.onnx")
    for given in (image, np.pad(image, ((40, 0), (7, 90), (0, 0)))):
        (result,) = session.run(None, {"image": given})
        assert np.abs(result.astype(int) - enhance(given)).max() <= 1
