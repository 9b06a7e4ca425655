"""Whole runs, through the command."""

import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import time

import jax
import numpy as np
import pytest
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import auie_jax
from auie_jax import cli
from auie_jax.data import pipeline
from auie_jax.models import weights
from auie_jax.training import loop, workdir
from tests import helpers


@pytest.fixture(scope="module")
def flags(vgg_file):
    return helpers.tiny_flags(vgg_file)


@pytest.fixture(scope="module")
def finished(tmp_path_factory, flags):
    """Twelve steps on two devices, without a break."""
    folder = tmp_path_factory.mktemp("finished")
    assert cli.main(["train", *flags, f"--workdir={folder}"]) == 0
    return folder


def assert_same_model(a, b, tolerance=0.0):
    ours, theirs = (weights.load(folder / "weights.safetensors").params for folder in (a, b))
    jax.tree.map(
        lambda x, y: np.testing.assert_allclose(x, y, rtol=0, atol=tolerance), ours, theirs
    )


def launch(*arguments, devices=2):
    command = [sys.executable, "-m", "auie_jax.main", *map(str, arguments)]
    environment = os.environ | {"JAX_NUM_CPU_DEVICES": str(devices)}
    return subprocess.Popen(
        command, env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    )


def wait_for_checkpoint(folder, *processes):
    while not (folder / "checkpoints/4").exists():
        assert all(p.poll() is None for p in processes), [p.communicate()[0] for p in processes]
        time.sleep(0.002)


def kill_at_checkpoint(folder, *processes):
    wait_for_checkpoint(folder, *processes)
    for process in processes:
        process.kill()
    return "".join(process.communicate()[0] for process in processes)


def test_a_run_leaves_a_model_a_record_and_logs(finished):
    degraded = helpers.scene()
    assert helpers.difference(auie_jax.load(finished)(degraded), degraded) > 5
    assert json.loads((finished / "config.json").read_text())["config"]["train"]["steps"] == 12
    assert (finished / "before-after.png").is_file()
    assert (finished / "checkpoints/12").is_dir() and len(list(finished.glob("checkpoints/*"))) <= 2
    tags = set(EventAccumulator(str(finished)).Reload().Tags()["tensors"])
    assert tags >= {
        "loss/vgg",
        "loss/discriminator",
        "discriminator/frequency_fake",
        "discriminator/patch_real",
        "wsam/encoder_0",
        "validation/synthetic/ssim",
        "degraded_enhanced_reference",
        "speed/pairs_per_second",
    }


def test_ctrl_c_saves_and_resuming_is_exact(auie, flags, finished, tmp_path, monkeypatch):
    batches = pipeline.batches

    def interrupting(*arguments, **options):
        for index, batch in enumerate(batches(*arguments, **options)):
            if index == 6:
                signal.raise_signal(signal.SIGINT)
            yield batch

    monkeypatch.setattr(pipeline, "batches", interrupting)
    assert auie("train", *flags, "--workdir", tmp_path)[0] == 130
    status, output = auie("train", *flags, "--workdir", tmp_path)
    assert status == 0 and "Resuming from step 7" in output
    assert_same_model(tmp_path, finished)


def test_resuming_after_kill_9_is_exact_and_the_console_is_quiet(auie, flags, finished, tmp_path):
    printed = kill_at_checkpoint(tmp_path, launch(*flags, "--workdir", tmp_path))
    assert not any(noise in printed.lower() for noise in ("tensorflow", "absl", "warning", "cuda"))
    status, output = auie("train", *flags, "--workdir", tmp_path)
    assert status == 0 and "Resuming from step" in output
    assert_same_model(tmp_path, finished)


def hosts(flags, folder):
    """Host 1, and then host 0."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        address = f"127.0.0.1:{probe.getsockname()[1]}"
    common = [*flags, "--workdir", folder, "--coordinator", address, "--hosts", 2]
    return [launch(*common, "--host-id", index, devices=1) for index in (1, 0)]


def test_a_workdir_in_use_or_in_a_bucket_is_refused(auie, flags, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    status, output = auie("train", *flags, "--workdir=gs://bucket/run")
    assert status == 2 and "gs://" in output and not [*tmp_path.iterdir()]
    with workdir.claimed(tmp_path):
        assert "another run is using" in auie("train", *flags, "--workdir", tmp_path)[1]


def test_missing_data_is_named_before_tensorflow_loads(tmp_path):
    program = "import sys; from auie_jax import cli; cli.main(); print('tensorflow' in sys.modules)"
    command = [
        sys.executable,
        "-c",
        program,
        "train",
        "--config=paper",
        "--config.data.suid.path=x",
    ]
    result = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path)
    assert result.stdout == "False\n" and "x doesn't exist" in result.stderr


@pytest.mark.parametrize("killed", [0, 1])
def test_a_host_that_is_killed_ends_the_other_and_both_resume(flags, finished, tmp_path, killed):
    wait_for_checkpoint(tmp_path, *(processes := hosts(flags, tmp_path)))
    kill_at_checkpoint(tmp_path, processes.pop(1 - killed))
    printed = processes[0].communicate(timeout=200)[0]
    assert processes[0].returncode == 1 and "Traceback" not in printed, printed
    assert "lost touch with another host" in printed.splitlines()[-1]
    processes = hosts(flags, tmp_path)
    printed = [process.communicate(timeout=400)[0] for process in processes]
    assert [process.returncode for process in processes] == [0, 0], printed
    assert_same_model(tmp_path, finished, 1e-4)


def test_two_hosts_match_two_devices_and_resume_together_or_alone(flags, finished, tmp_path):
    together, alone = tmp_path / "together", tmp_path / "alone"
    wait_for_checkpoint(together, *(warned := hosts(flags, together)))
    warned[0].terminate()
    printed = [process.communicate(timeout=400)[0] for process in warned]
    assert [process.returncode for process in warned] == [130, 130], printed
    assert "Saved step" in printed[1]
    shutil.copytree(together, alone)
    processes = [*hosts(flags, together), launch(*flags, "--workdir", alone, devices=1)]
    printed = [process.communicate(timeout=400)[0] for process in processes]
    assert [process.returncode for process in processes] == [0, 0, 0], printed
    assert ["Resuming from step" in text for text in printed] == [False, True, True]
    assert_same_model(together, finished, 1e-4)
    assert_same_model(alone, finished, 1e-4)


def test_a_non_finite_loss_stops_the_run_and_keeps_the_checkpoint(
    auie, flags, tmp_path, monkeypatch
):
    make_step = loop.make_step

    def poisoned(*arguments):
        step = make_step(*arguments)

        def run(state, *rest):
            if state.step == 6:
                state = state.replace(generator=jax.tree.map(lambda x: x * np.nan, state.generator))
            return step(state, *rest)

        return run

    monkeypatch.setattr(loop, "make_step", poisoned)
    status, output = auie("train", *flags, "--workdir", tmp_path)
    assert status == 1 and "step 7" in output and "non-finite" in output
    assert [path.name for path in tmp_path.glob("checkpoints/*")] == ["4"]
    assert np.isfinite(auie_jax.load(tmp_path)(helpers.scene() / 255)).all()


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("--config.generator.widths=(8,16)", "generator.widths was [8, 8]"),
        ("--config.loss.weights.ssim=0.5", "loss.weights.ssim was 15.0"),
        ("--config.train.stesp=3", "Did you mean 'train.steps'"),
        ("--config.train.steps=many", "train.steps"),
        ("--config.train.batch_size=0", "train.batch_size must be above 0"),
        ("--config.data.sets=uiebb", "Did you mean 'uieb'"),
        ("--config.data.uieb.path=here", "uieb isn't in data.sets"),
        ("--config.generator.size=15", "generator.size must be a multiple"),
    ],
)
def test_a_config_that_does_not_fit_is_refused_by_field(auie, flags, finished, override, message):
    status, output = auie("train", *flags, override, "--workdir", finished)
    assert status == 2 and message in output


def test_other_images_are_refused_on_resume(auie, flags, finished, tmp_path):
    photos, _ = helpers.write_pairs(tmp_path, 3)
    status, output = auie(
        "train", *flags, f"--config.data.synthetic.path={photos}", "--workdir", finished
    )
    assert status == 2 and "other images" in output


def test_fine_tuning_starts_from_the_model_and_remembers_its_images(
    auie, flags, finished, tmp_path
):
    degraded, reference = helpers.write_pairs(tmp_path, 6)
    data = ["--config.data.sets=folders", f"--config.data.folders.degraded={degraded}"]
    data += [f"--config.data.folders.reference={reference}", "--workdir", tmp_path / "run"]
    status, output = auie("train", *flags, *data, "--config.init_from=uieb")
    assert status == 2 and "generator.head is 'image' here" in output
    assert (
        auie("train", *flags, *data, f"--config.init_from={finished}", "--config.train.steps=1")[0]
        == 0
    )
    assert_same_model(tmp_path / "run", finished, 2e-4)
    before, after = (
        auie_jax.load(folder).model.fingerprints for folder in (finished, tmp_path / "run")
    )
    assert set(map(bytes, before)) < set(map(bytes, after))
