"""The manners of the command and of the library."""

import os
import subprocess
import sys

import pytest

from auie_jax import runtime
from tests import helpers


def loaded_by(*calls):
    script = f"""
import contextlib, sys
from auie_jax import cli
for call in {calls!r}:
    with contextlib.suppress(SystemExit):
        print("status", cli.main(call))
print(*sys.modules)"""
    return subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    ).stdout


def test_help_and_wrong_calls_load_nothing_heavy():
    modules = loaded_by(["--help"], ["enhance", "x", "-o", "y"], ["train", "--config=papr"]).split()
    assert not {"jax", "numpy", "tensorflow"} & set(modules)


def test_enhancing_and_scoring_load_no_tensorflow(tmp_path):
    folder = str(helpers.save(tmp_path / "in/a.png", helpers.scene()).parent)
    output = loaded_by(
        ["enhance", folder, "-o", str(tmp_path / "a")],
        ["evaluate", folder, "--model", "uieb", "-o", str(tmp_path / "b")],
    )
    assert output.count("status 0") == 2 and not {"tensorflow", "orbax"} & set(output.split())


def test_the_library_leaves_the_process_as_it_was():
    script = """
import importlib, logging, os, pkgutil, warnings
import clu.metric_writers, cv2, jax, numpy, orbax.checkpoint, tensorflow, tensorflow_datasets
import flax, optax, av, rawpy, pillow_heif
from PIL import Image, ImageFile

def state():
    pillow = Image.MAX_IMAGE_PIXELS, ImageFile.LOAD_TRUNCATED_IMAGES
    logs = logging.root.level, logging.getLogger("absl").level, av.logging.get_level()
    return pillow, logs, dict(os.environ), dict(jax.config.values), numpy.geterr()

before = state()
import auie_jax
for module in pkgutil.walk_packages(auie_jax.__path__, "auie_jax."):
    importlib.import_module(module.name)
auie_jax.load()(numpy.zeros((8, 8, 3), "u1"))
assert state() == before"""
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.parametrize(("training", "value"), [(False, "false"), (True, None)])
def test_only_training_takes_a_gpus_memory_at_start(monkeypatch, training, value):
    monkeypatch.setattr(os, "environ", {})
    runtime.prepare(training=training)
    assert os.environ.get("XLA_PYTHON_CLIENT_PREALLOCATE") == value


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ("enhance nowhere -o out", "nowhere: no such file"),
        ("enhance . -o out --model uibe", "Did you mean 'uieb'"),
        ("enhance . -o out --strength -1", "strength must be"),
        ("enhance . -o out --encoder h265x", "unknown video encoder"),
        ("enhance . -o out --overwite", "unrecognized arguments"),
        ("enhance . -o out", "no photos or videos"),
        ("enhance . -o out --water 2", "water must be from -1 to 1"),
        ("look -o a.cube", "a LUT can't adapt"),
        ("look -o a.json --chart", "need a photo"),
        ("look -o a.txt", ".json or .cube"),
        ("look . -o a.json", "no photos or videos"),
        ("evaluate . --metrics psnr", "psnr needs --reference"),
        ("evaluate . --metrics uiqmm", "Did you mean 'uiqm'"),
        ("evaluate . --outputs raw=x", "'raw' is taken"),
        ("evaluate .", "holds no images"),
        ("export --model fusion -o a.onnx", "classical"),
        ("train --config=papr", "Did you mean 'paper'"),
        ("train --config=ablations:nosarm", "Did you mean 'no_sarm'"),
        ("train --config=default --hosts 2", "need all of"),
    ],
)
def test_a_wrong_call_says_what_is_wrong(auie, tmp_path, monkeypatch, call, message):
    monkeypatch.chdir(tmp_path)
    status, output = auie(*call.split())
    assert status == 2 and message in output and "Traceback" not in output
    assert not list(tmp_path.iterdir())
