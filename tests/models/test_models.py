import dataclasses
import json

import jax
import numpy as np
import pytest
import safetensors.numpy
from flax import traverse_util
from scipy.special import softmax

from auie_jax.commands.train import resolve_config
from auie_jax.enhance import catalogue
from auie_jax.errors import UserError
from auie_jax.models import spectral_norm, weights
from auie_jax.models.architecture import ADDITIONS, Architecture
from auie_jax.models.attention import WSAM
from auie_jax.models.discriminator import Discriminator, log_spectrum
from auie_jax.training import checks
from auie_jax.training.config import load
from auie_jax.training.state import blank_state, make_setup

KEY = jax.random.key(0)
RNG = np.random.default_rng(0)


def test_wsam_starts_as_the_identity_and_adds_weighted_attention():
    x = RNG.normal(size=(1, 16, 16, 8)).astype("f")
    params = jax.jit(WSAM().init)(KEY, x)["params"]
    np.testing.assert_array_equal(jax.jit(WSAM().apply)({"params": params}, x), x)

    q, k, v = (np.asarray(params[name]["kernel"], float) for name in ("query", "key", "value"))
    tokens = x.reshape(8, 2, 8, 2, 8).mean((1, 3)).reshape(64, 8)
    attention = softmax(x @ q @ (tokens @ k).T / 2, axis=-1) @ tokens @ v
    result = jax.jit(WSAM().apply)({"params": params | {"weight": np.float32(0.3)}}, x)
    np.testing.assert_allclose(result, x + 0.3 * attention, atol=1e-5)


def test_spectral_norm_converges_to_the_largest_singular_value():
    kernel = RNG.normal(size=(3, 3, 4, 6)).astype("f")
    params = {"layer": {"kernel": kernel, "bias": np.ones(6, "f")}}
    vectors, normalise = spectral_norm.init(params, KEY), jax.jit(spectral_norm.normalise)
    for _ in range(300):
        normalised, vectors = normalise(params, vectors)
    largest = np.linalg.svd(kernel.reshape(-1, 6).astype(float), compute_uv=False)[0]
    np.testing.assert_allclose(normalised["layer"]["kernel"], kernel / largest, rtol=1e-4)
    np.testing.assert_array_equal(normalised["layer"]["bias"], 1)


def test_discriminator_mixes_its_paths_by_eq_1():
    images = RNG.random((2, 2, 16, 16, 3), "f")
    verdict, _ = jax.jit(Discriminator((4,), (4,), 0, 0.8).init_with_output)(KEY, *images)
    assert verdict.patch.shape == (2, 8, 8, 1) and verdict.frequency.shape == (2, 1, 1, 1)
    assert np.abs(verdict.patch).max() < 1
    np.testing.assert_allclose(
        verdict.mixed, 0.8 * verdict.patch + 0.2 * verdict.frequency, atol=1e-6
    )


def test_pooled_spectrum_is_the_mean_of_the_full_one():
    images = RNG.random((1, 16, 16, 3), "f")
    full, pooled = (jax.jit(log_spectrum, static_argnums=1)(images, bins) for bins in (0, 4))
    expected = np.asarray(full).reshape(3, 4, 4, 2, 4).mean((2, 4))
    np.testing.assert_allclose(pooled[0], expected.ravel(), atol=1e-5)


def shapes(variant):
    config = resolve_config(f"ablations:{variant}", [])
    checks.check(config)
    state = blank_state(make_setup(config, 1))
    flat = traverse_util.flatten_dict({"g": state.generator, "d": state.discriminator}, sep="/")
    return {name: array.size for name, array in flat.items()}


def test_each_ablation_removes_what_it_names():
    def backbone_wsams(model):
        return sum("coder" in name and "query" in name for name in model)

    full = shapes("full")
    assert backbone_wsams(full) == 7
    for count in (1, 2):
        pruned = shapes(f"wsam_{count}")
        assert backbone_wsams(pruned) == count
        assert sum(full.values()) - sum(pruned.values()) == 7 - count  # Just the scalar weights.
    assert not any(name.endswith("/weight") for name in shapes("no_trainable_weight"))
    assert backbone_wsams(shapes("no_sarm")) == 0
    assert not any("skip" in n or "global" in n for n in shapes("no_skip_attention_or_global"))
    assert not any(name.startswith("d/Dense") for name in shapes("no_frequency"))


@pytest.mark.parametrize(
    "name",
    [
        "default",
        "paper",
        "uieb:pretrain",
        "uieb:teacher",
        "open:pretrain",
        "open:logos",
        "lsui:finish",
        "natural:pretrain",
        "natural:final",
        "open:final",
        "uieb:distil",
        "paper_plus",
        "finetune",
        *catalogue.SHIPPED,
    ],
)
def test_packaged_configs_pass_the_checks(name):
    config = resolve_config(name, [])
    checks.check(config)
    if config.generator.head == "transform":
        shipped = weights.load(catalogue.SHIPPED.get(name, catalogue.SHIPPED["uieb"]))
        assert dataclasses.asdict(shipped.architecture) == config.generator.to_dict()


def test_weights_file_round_trips_and_refuses_what_it_cannot_read(tmp_path):
    model, path = weights.load(catalogue.SHIPPED["uieb"]), tmp_path / "copy.safetensors"
    model.save(path)
    assert weights.load(path).digest() == model.digest()

    path.write_bytes(path.read_bytes()[:5000])
    with pytest.raises(UserError, match="damaged"):
        weights.load(path)
    future = {"auie_jax": json.dumps({"format_version": 99})}
    for metadata, message in [(None, "isn't an auie-jax"), (future, "version 99")]:
        safetensors.numpy.save_file({"x": np.zeros(1)}, path, metadata)
        with pytest.raises(UserError, match=message):
            weights.load(path)


@pytest.mark.parametrize("value", [np.nan, np.inf])
def test_weights_that_are_not_finite_are_refused(tmp_path, value):
    model = weights.load(catalogue.SHIPPED["uieb"])
    model.params["gate"]["bias"] = np.float32([value])
    model.save(tmp_path / "a.safetensors")
    with pytest.raises(UserError, match="gate/bias holds NaN"):
        weights.load(tmp_path / "a.safetensors")


def test_the_paper_has_none_of_our_additions_and_a_weights_file_remembers_which(tmp_path):
    assert Architecture(**load("paper").generator).left_out == list(ADDITIONS)
    assert Architecture(**load("paper_plus").generator).left_out == [
        "standardised_input",
        "half_norm",
    ]
    digests = set()
    for off in ("", *ADDITIONS):
        architecture = Architecture(
            **{**load("default").generator, **({off: False} if off else {})}
        )
        saved = weights.Weights(architecture, {"w": np.ones(2)}, np.zeros((0, 32), np.uint8))
        saved.save(tmp_path / "w")
        assert weights.load(tmp_path / "w").architecture == architecture
        assert (b'version\\": 1' in (tmp_path / "w").read_bytes()) == (not off)
        digests.add(saved.digest())
    assert len(digests) == 5
