"""Looks and LUTs, through the commands."""

import json
import shutil

import imagecodecs
import numpy as np
import pytest
from scipy.interpolate import RegularGridInterpolator

import auie_jax
from auie_jax import metrics
from auie_jax.enhance import catalogue
from auie_jax.metrics import charts
from tests import helpers
from tests.media.video.clips import frames, make_clip, rgb

SCENE = helpers.scene(0, (160, 120))
VERSION_1 = """{"auie_look": 1, "adds": {
  "red": {"red": 0.5, "green": 0.1, "blue": 0, "constant": 0.02, "square": -0.1},
  "green": {"red": 0, "green": 0, "blue": 0, "constant": 0, "square": 0},
  "blue": {"red": 0, "green": 0, "blue": -0.2, "constant": 0, "square": 0}}}"""


@pytest.fixture
def look(auie, tmp_path):
    def run(*arguments, name="dive.json"):
        status, output = auie("look", *arguments, "-o", tmp_path / name, "--overwrite")
        assert status == 0, output
        return tmp_path / name

    return run


@pytest.fixture
def photo(tmp_path):
    return helpers.save(tmp_path / "card/a.png", SCENE)


def test_a_look_is_one_map_near_the_models_result(look, photo):
    path = look(photo, "--warmth", 0.3)
    enhance = auie_jax.load(path)
    assert path.stat().st_size < 1000
    assert metrics.psnr(enhance(SCENE), auie_jax.load(warmth=0.3)(SCENE)) > 26
    assert helpers.difference(enhance(SCENE[40:, ::-1]), enhance(SCENE)[40:, ::-1]) < 0.01
    stream = enhance.stream()
    for frame in (SCENE, SCENE // 3, SCENE[::-1]):
        assert helpers.difference(stream(frame), enhance(frame)) < 0.01


def test_a_version_1_look_means_what_it_says(tmp_path):
    (tmp_path / "a.json").write_text(VERSION_1, encoding="utf-8-sig")
    result = auie_jax.load(tmp_path / "a.json")(np.float32([[[0.2, 0.4, 0.5]]]))
    assert result.ravel() == pytest.approx([0.356, 0.4, 0.4], abs=1e-5)


def test_consistent_is_the_look_of_the_same_photos(auie, look, photo, tmp_path):
    helpers.save(photo.with_name("b.png"), helpers.scene(1, style="green"))
    auie("enhance", photo.parent, "-o", tmp_path / "one", "--consistent", "--tint", 0.2)
    auie(
        "enhance",
        photo.parent,
        "-o",
        tmp_path / "two",
        "--model",
        look(photo.parent, "--tint", 0.2),
    )
    assert (
        helpers.difference(*(imagecodecs.imread(tmp_path / f / "b.png") for f in ("one", "two")))
        < 0.01
    )


def test_the_lut_matches_the_look(look, photo):
    saved = look(photo, "--contrast", 0.3)
    lines = look("--model", saved, name="dive.cube").read_text("ascii").splitlines()
    assert lines[:2] == ['TITLE "auie-jax look"', "LUT_3D_SIZE 33"]
    table = np.loadtxt(lines[2:]).reshape(33, 33, 33, 3)  # Blue, green, red: red changes fastest.
    lut = RegularGridInterpolator([np.linspace(0, 1, 33)] * 3, table)
    result = np.rint(255 * lut(SCENE[..., ::-1] / 255)).astype(np.uint8)
    assert metrics.psnr(result, auie_jax.load(saved)(SCENE)) > 42


def test_controls_alone_stay_adaptive_and_reach_the_ledger(auie, look, photo, tmp_path):
    shutil.copy(catalogue.SHIPPED["uieb"], tmp_path / "mine.safetensors")
    path = look("--model", tmp_path / "mine.safetensors", "--exposure", -1, "--strength", 0.8)
    assert json.loads(path.read_text())["model"] == "./mine.safetensors"
    wanted = auie_jax.load("uieb", exposure=-1, strength=0.8, tint=0.5)(SCENE)
    np.testing.assert_array_equal(auie_jax.load(path, tint=0.5)(SCENE), wanted)
    command = ["enhance", photo, "-o", tmp_path / "out", "--model", path]
    assert auie(*command, "--tint", 0.5)[0] == 0 and auie(*command)[0] == 1
    np.testing.assert_array_equal(imagecodecs.imread(tmp_path / "out/a.png"), wanted)


def test_a_look_from_a_clip_and_on_a_clip(auie, look, tmp_path):
    clip = make_clip(tmp_path / "a.mp4", scene=SCENE)
    shown = rgb(frames(clip)[0])
    wanted = auie_jax.load(look(helpers.save(tmp_path / "a.png", shown)))(shown)
    for options in ([], ["--at", 0.2]):
        assert helpers.difference(auie_jax.load(look(clip, *options))(shown), wanted) < 2
    auie("enhance", clip, "-o", tmp_path / "b.mp4", "--model", tmp_path / "dive.json", "--crf", 4)
    assert helpers.difference(rgb(frames(tmp_path / "b.mp4")[5]), wanted) < 4
    status, output = auie("look", clip, "--at", 9, "-o", tmp_path / "late.json")
    assert status == 2 and "ends before 9 s" in output


def test_a_look_exports(auie, look, photo, tmp_path):
    runtime, path = pytest.importorskip("onnxruntime"), look(photo)
    assert auie("export", "--model", path, "-o", tmp_path / "a.onnx")[0] == 0
    (result,) = runtime.InferenceSession(tmp_path / "a.onnx").run(None, {"image": SCENE})
    assert np.abs(result.astype(int) - auie_jax.load(path)(SCENE)).max() <= 1


@pytest.mark.parametrize("slate", [(60, 150, 170), (0, 120, 110), (140, 130, 90)])
def test_a_grey_spot_comes_out_neutral(look, tmp_path, slate):
    image = SCENE.copy()
    image[10:30, 100:130] = slate
    result = auie_jax.load(look(helpers.save(tmp_path / "a.png", image), "--grey", "115,20"))(image)
    assert np.ptp(result[20, 115]) <= 1


@pytest.mark.parametrize("style", ["blue", "green"])
def test_a_chart_gives_true_colours_for_the_rest_too(look, tmp_path, style):
    degraded, clean = helpers.with_chart(style=style)
    result = auie_jax.load(look(helpers.save(tmp_path / "a.png", degraded), "--chart"))(degraded)
    assert metrics.chart(result) < 6 < metrics.chart(degraded, helpers.CHART_CENTRES)
    assert metrics.psnr(result[:90], clean[:90]) > metrics.psnr(degraded[:90], clean[:90]) + 5


def test_a_misplaced_or_missing_chart_is_refused(auie, photo, tmp_path, monkeypatch):
    shifted = helpers.CHART_CENTRES + np.array([40 / 480, 0])
    degraded = helpers.save(tmp_path / "b.png", helpers.with_chart()[0])
    for source, centres in [
        (photo, None),
        (degraded, shifted),
        (degraded, helpers.CHART_CENTRES[::-1]),
    ]:
        monkeypatch.setattr(charts, "_detected", lambda *_, centres=centres: centres)
        status, output = auie("look", source, "--chart", "-o", tmp_path / "a.json")
        assert status == 2 and "ColorChecker" in output and not (tmp_path / "a.json").exists()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (VERSION_1[:-9], "is damaged"),
        (VERSION_1.replace("0.5", "NaN"), "out of range"),
        (VERSION_1.replace(": 1,", ": 2,"), "format version 2"),
        ('{"auie_look": 1, "model": "uieb", "controls": {"tint": 4}}', "tint must be from"),
        ('{"auie_look": 1}', "lacks 'model'"),
        ("[]", "isn't a look"),
    ],
)
def test_a_bad_look_gets_one_line(auie, photo, tmp_path, content, message):
    (tmp_path / "a.json").write_text(content)
    status, output = auie("enhance", photo, "-o", tmp_path / "out", "--model", tmp_path / "a.json")
    assert status == 2 and message in output and "a.json" in output and output.count("\n") == 1
