"""What users stored under each released format version still opens, and means the same."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import auie_jax
from auie_jax.training.config import flatten

STORED = Path(__file__).parent / "stored/workdir-1"


def test_version_1_weights_give_the_colours_they_gave():
    ramp = (np.mgrid[:16, :16].T @ [[2, 6, 1], [1, 3, 7]] + [10, 60, 90]).astype(np.uint8)
    enhance = auie_jax.load(STORED / "weights.safetensors")
    released = [13, 28, 52, 94, 152, 72, 54, 90, 193, 134, 214, 213]
    assert enhance(ramp)[::15, ::15].ravel().tolist() == pytest.approx(released, abs=1)
    assert enhance.model.fingerprints.shape[1] == 32


def test_a_version_1_workdir_resumes(auie, tmp_path):
    folder = shutil.copytree(STORED, tmp_path / "run")
    settings = flatten(json.loads((folder / "config.json").read_text())["config"])
    settings["train.steps"] += 1
    flags = [f"--config.{k}={tuple(v) if isinstance(v, list) else v}" for k, v in settings.items()]
    status, output = auie("train", "--config=default", *flags, "--workdir", folder)
    assert status == 0 and "Resuming from step 4" in output, output
