"""The command for a bare GPU host, on two CPU devices."""

import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import auie_jax
from auie_jax.training.config import flatten, load
from experiments.gpu import agreement, bundle, pack, stepping, unpack
from experiments.gpu.__main__ import main
from tests import helpers

# Everything that the package imports beyond JAX, Flax, Optax, NumPy and what those require.
ABSENT = """tensorflow tensorflow_datasets clu ml_collections cv2 PIL skimage safetensors tqdm av
platformdirs filelock psutil huggingface_hub tifffile imagecodecs matplotlib flatbuffers"""
BARE = f"""import runpy, sys
sys.modules.update(dict.fromkeys({ABSENT.split()}))
runpy.run_module("experiments.gpu", run_name="__main__")"""


def test_it_times_checks_and_trains_without_the_other_libraries(vgg_file, tmp_path):
    job, trained, model = (tmp_path / name for name in ("job.npz", "trained.npz", "m.safetensors"))
    flags = helpers.tiny_flags(vgg_file, **{"train.steps": 60, "generator.widths": (8,)})
    assert pack.main(["-o", str(job), *flags]) == 0
    command, root = [sys.executable, "-c", BARE, job, "-o", trained], Path(__file__).parents[2]
    environment = os.environ | {"JAX_COMPILATION_CACHE_MAX_SIZE": "-1"}  # A limit needs filelock.
    result = subprocess.run(command, capture_output=True, text=True, cwd=root, env=environment)
    assert result.returncode == 0, result.stdout + result.stderr
    assert result.stdout.count("agrees with the CPU") == result.stdout.count("GFLOP/s") == 2
    raw, _, after = map(float, re.findall(r"([\d.]+) dB", result.stdout))
    unpack.main([str(trained), "-o", str(model)])
    enhance = auie_jax.load(model)
    scores = [auie_jax.metrics.psnr(enhance(a), b) for a, b in bundle.load(job).validation]
    assert np.mean(scores) == pytest.approx(after, abs=0.1) and after > raw + 1
    assert len(enhance.model.fingerprints) == 32


def test_the_default_job_is_the_papers():
    ours, theirs = flatten(bundle.paper_settings()), flatten(load("paper"))
    assert {key.partition(".")[0] for key in theirs if ours[key] != theirs[key]} == {"data"}
    made = bundle.made()
    assert made.train.shape[1:] == (2, 256, 256, 3)
    assert sum(array.size for layer in made.vgg.values() for array in layer) == 7_635_264


def test_a_length_in_epochs_reaches_the_schedule(monkeypatch):
    def make_setup(settings, steps):
        raise SystemExit(steps)

    monkeypatch.setattr(stepping, "make_setup", make_setup)
    with pytest.raises(SystemExit, match=r"^3000$"):  # 400 epochs of 60 pairs, in eights.
        main([])


def test_a_wrong_gradient_or_loss_is_found():
    wanted = agreement.Outcome({"a": 2.0, "b": 1.0}, {"g": np.array([3.0, 4.0])})
    found = agreement.Outcome({"a": 2.0, "b": 1.1}, {"g": np.array([-3.0, 4.0])})
    assert agreement.errors(found, wanted) == pytest.approx((0.1, 1.2))
    assert np.isnan(agreement.errors(found._replace(losses={"a": 2, "b": np.nan}), wanted)[0])


def test_bad_files_are_named_and_none_is_replaced(tmp_path, capsys):
    (path := tmp_path / "job.npz").write_text("not arrays")
    assert main([str(path)]) == main(["-o", str(path)]) == 2
    assert re.search("is damaged.*exists already", capsys.readouterr().err, re.DOTALL)
