"""Each control does what it names, with every kind of model, and within the guarantees."""

import dataclasses

import jax
import numpy as np
import pytest
from skimage import color

import auie_jax
from auie_jax import cli
from auie_jax.enhance.controls import CONTROLS, Controls
from auie_jax.errors import UserError
from experiments import damage
from tests import helpers

# Open water above a reef.
IMAGE = np.tile(helpers.scene(0, (64, 48)), (4, 4, 1))
IMAGE[:90] = np.linspace((20, 130, 190), (15, 100, 150), 90)[:, None]
SEA, REEF = np.s_[:80], np.s_[115:]
MEASURES = {
    "strength": lambda lab: np.abs(lab - color.rgb2lab(IMAGE)).mean(),
    "warmth": lambda lab: lab[..., 2].mean(),
    "tint": lambda lab: lab[..., 1].mean(),
    "exposure": lambda lab: lab[..., 0].mean(),
    "contrast": lambda lab: lab[..., 0].std(),
    "saturation": lambda lab: np.hypot(lab[..., 1], lab[..., 2]).mean(),
    "water": lambda lab: np.hypot(lab[SEA][..., 1], lab[SEA][..., 2]).mean(),
}


@pytest.fixture(scope="module", params=["natural", "clahe", "look"])
def enhance(request, tmp_path_factory):
    if request.param != "look":
        return auie_jax.load(request.param)
    folder = tmp_path_factory.mktemp("look")
    source = helpers.save(folder / "a.png", IMAGE)
    assert cli.main(["look", str(source), "-o", str(folder / "a.json")]) == 0
    return auie_jax.load(folder / "a.json")


@pytest.mark.parametrize("name", CONTROLS)
def test_each_control_moves_its_own_measure_in_order(enhance, name):
    values = np.linspace(CONTROLS[name].low, min(CONTROLS[name].high, 3), 7)
    measured = [MEASURES[name](color.rgb2lab(enhance(IMAGE, **{name: v}))) for v in values]
    assert (np.diff(measured) > 0).all(), measured


def test_water_leaves_subjects_alone(enhance):
    for amount in (-1, 1):
        change = np.abs(enhance(IMAGE, water=amount).astype(int) - enhance(IMAGE))
        assert change[REEF].mean() < 1 and change[SEA].mean() > 5


def test_neutral_values_change_nothing_and_new_ones_compile_nothing(enhance, caplog):
    np.testing.assert_array_equal(enhance(IMAGE, **dataclasses.asdict(Controls())), enhance(IMAGE))
    enhance(IMAGE, warmth=0.1)
    with jax.log_compiles():
        enhance(IMAGE, tint=1, exposure=-0.3, water=np.float32(0.2), strength=2)
    assert not caplog.records


@pytest.mark.parametrize("seed", range(12))
def test_the_guarantees_hold_at_the_ends_of_every_range(seed):
    rng = np.random.default_rng(seed)
    enhance = auie_jax.load(**{name: rng.choice(c[:3]) for name, c in CONTROLS.items()})
    assert not damage.is_clipped(IMAGE, enhance(IMAGE)) and not damage.tints_white(enhance, IMAGE)
    assert damage.reversal(enhance, IMAGE, 0.25) <= 3
    assert damage.framed(enhance, IMAGE, 255 * (seed % 2))[1] == 0


def test_load_the_call_and_the_stream_take_the_same_keywords():
    plain, wanted = auie_jax.load(), auie_jax.load(warmth=0.5, exposure=-1)(IMAGE)
    np.testing.assert_array_equal(plain(IMAGE, warmth=0.5, exposure=-1), wanted)
    stream = plain.stream(warmth=0.5)
    stream(IMAGE)
    assert np.abs(stream(IMAGE, exposure=-1).astype(int) - wanted).max() <= 1
    assert damage.overshoot(plain.stream(exposure=1, contrast=-1), IMAGE[::2, ::2]) <= 8


@pytest.mark.parametrize(
    ("controls", "message"),
    [
        ({"warmth": 1.5}, "warmth must be from -1 to 1"),
        ({"exposure": float("nan")}, "exposure must be"),
        ({"tint": "0.2"}, "tint must be"),
        ({"warmht": 0}, "Did you mean 'warmth'"),
    ],
)
def test_a_wrong_control_is_named(controls, message):
    with pytest.raises(UserError, match=message):
        auie_jax.load("clahe", **controls)
