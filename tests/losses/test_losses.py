"""Each loss against a float64 version that shares no code with it."""

import functools

import jax
import numpy as np
import pytest
import safetensors.numpy
from scipy import ndimage, signal
from skimage.metrics import structural_similarity

from auie_jax.errors import UserError
from auie_jax.losses import adversarial, frequency, perceptual, spatial, total, water
from auie_jax.models import vgg
from auie_jax.training.config import base
from tests import helpers

close = functools.partial(pytest.approx, rel=2e-4)


@pytest.fixture(params=[(32, 24), (25, 31)])
def images(request):
    pairs = np.array([helpers.pair(seed, request.param) for seed in range(2)]) / 255
    return pairs[:, 0], pairs[:, 1]


def test_hinge_by_hand():
    real, fake = np.array([0.5, 2.0]), np.array([-0.25, -3.0])
    assert adversarial.discriminator_hinge(real, fake) == close(0.25 + 0.375)
    assert adversarial.generator_hinge(fake) == close(1.625)


def test_alternation_follows_eq_5_without_recompiling(images):
    error, traces = images[0] - images[1], []

    @jax.jit
    def loss(epoch, period):
        traces.append(1)
        return spatial.alternating(*images, epoch=epoch, period=period)

    for epoch, period, power in [
        (0, 200, 1),
        (99, 200, 1),
        (100, 200, 2),
        (200, 200, 1),
        (3, 4, 2),
    ]:
        assert loss(epoch, period) == close(np.mean(np.abs(error) ** power))
    assert len(traces) == 1


def test_ssim(images):
    options = {"gaussian_weights": True, "use_sample_covariance": False, "channel_axis": -1}
    scores = [
        structural_similarity(*two, data_range=1, **options) for two in zip(*images, strict=True)
    ]
    assert jax.jit(spatial.ssim)(*images) == close(1 - np.mean(scores))


def test_colour(images):
    a, b = (ndimage.gaussian_filter(x, (0, 3, 3, 0)) for x in images)
    assert jax.jit(spatial.colour)(*images) == close(np.mean((a - b) ** 2))


def test_log_error(images):
    errors = [np.mean((a - b) ** 2) for a, b in zip(*images, strict=True)]
    assert jax.jit(spatial.log_error)(*images) == close(np.log(1 + np.divide(errors, 1e-4)).mean())


def test_frequency(images):
    z, x = (np.fft.fft2(image, axes=(1, 2), norm="ortho") for image in images)
    amplitude = np.sqrt(np.abs(z - x) ** 4 + 1e-6).mean()
    phase = np.sqrt((x.real * z.imag - z.real * x.imag) ** 2 + 1e-6).mean()
    assert np.array(jax.jit(frequency.amplitude_and_phase)(*images)) == close([amplitude, phase])
    assert jax.jit(frequency.frequency)(*images) == close((amplitude + phase) / 2)


def test_perceptual(vgg_file):
    tensors = safetensors.numpy.load_file(vgg_file)

    def conv4_3(image):
        x = ((image - [0.485, 0.456, 0.406]) / [0.229, 0.224, 0.225]).transpose(2, 0, 1)
        for layer in range(22):
            if layer in (4, 9, 16):
                x = np.max([x[:, i::2, j::2] for i in (0, 1) for j in (0, 1)], axis=0)
            elif (kernels := tensors.get(f"features.{layer}.weight")) is not None:
                padded = np.pad(x, ((0, 0), (1, 1), (1, 1)))
                x = np.concatenate([signal.correlate(padded, k, "valid") for k in kernels])
                x = np.maximum(x + tensors[f"features.{layer}.bias"][:, None, None], 0)
        return x

    a, b = np.array(helpers.pair(0, (32, 24))) / 255
    loss = jax.jit(perceptual.perceptual)(a[None], b[None], params=vgg.load(str(vgg_file)))
    assert loss == close(np.mean((conv4_3(a) - conv4_3(b)) ** 2))


def test_vgg_is_never_made_up(tmp_path, monkeypatch):
    def offline(*_):
        raise ConnectionError("no network")

    monkeypatch.setattr("huggingface_hub.try_to_load_from_cache", lambda *_: None)
    monkeypatch.setattr("huggingface_hub.hf_hub_download", offline)
    with pytest.raises(UserError, match="vgg_path"):
        vgg.load()
    with pytest.raises(UserError, match=r"absent\.safetensors"):
        vgg.load(str(tmp_path / "absent.safetensors"))


def objective(weights, vgg_params, judge=lambda x: x.mean()):
    options = {"weights": weights, "judge": judge, "vgg_params": vgg_params}
    return functools.partial(total.generator_loss, epoch=0, period=2, **options)


def test_gradients_are_finite_on_flat_and_identical_images(vgg_file):
    weights = dict.fromkeys(base().loss.weights.keys(), 1.0)
    gradient = jax.jit(jax.grad(objective(weights, vgg.load(str(vgg_file))), has_aux=True))
    photo = helpers.scene(size=(16, 16))[None] / np.float32(255)
    black, white = 0 * photo, 0 * photo + 1
    for enhanced, reference in [(photo, photo), (black, black), (white, white), (black, white)]:
        assert np.isfinite(gradient(enhanced, reference)[0]).all()


def test_the_sum_is_weighted_and_skips_terms_of_weight_zero(images):
    weights = {"adversarial": 0.0, "vgg": 0.0, "pixel": 2.0, "colour": 20.0}
    loss, terms = jax.jit(objective(weights, vgg_params=None, judge=None))(*images)
    assert set(terms) == {"pixel", "colour"}
    assert loss == close(float(2 * terms["pixel"] + 20 * terms["colour"]))


@pytest.mark.parametrize(
    ("result", "expected"),
    [((40, 120, 170), 0), ((110, 120, 120), 30), ((150, 120, 200), 36), ((30, 70, 75), 0)],
)
def test_water_may_change_but_not_to_grey_or_pink(result, expected):
    sea, rng = np.full((1, 64, 64, 3), (20, 120, 150), "f") / 255, np.random.default_rng(0)
    enhanced, spoilt = np.full_like(sea, np.divide(result, 255)), jax.jit(water.spoilt)
    assert 255 * spoilt(enhanced, sea) == pytest.approx(expected, abs=0.01)
    assert spoilt(enhanced, sea + rng.normal(0, 0.1, (1, 64, 64, 1))) == 0  # A reef isn't water.


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ((40, 120, 240), (40, 120, 240), 0),
        ((40, 120, 240), (150, 170, 240), (44 - 20) + (130 - 90)),
        ((40, 160, 120), (150, 170, 160), 0),  # Green water may lose its colour.
    ],
)
def test_blue_water_that_fades(before, after, expected):
    sea, enhanced = (np.full((1, 64, 64, 3), np.divide(c, 255), "f") for c in (before, after))
    assert 255 * jax.jit(water.faded)(enhanced, sea) == pytest.approx(expected, abs=0.01)
