"""Shards, mosaics, each file's own look, and sharing a machine."""

import json
import os
import subprocess
import sys
import threading

import numpy as np
import pytest
import tifffile

from auie_jax import files, parallel, resources
from auie_jax.batch import ledger
from auie_jax.media.photo import tiff, tiff_pieces
from tests import helpers
from tests.batch.test_folders import contents

AUIE = (sys.executable, "-m", "auie_jax")


@pytest.fixture
def survey(tmp_path):
    for index in range(18):
        helpers.save(tmp_path / f"in/{index % 2}/{index}.png", helpers.scene(index))
    helpers.save(tmp_path / "in/0/0.PNG", helpers.scene(40))
    (tmp_path / "in/0/2.pgw").write_text("1")
    return tmp_path / "in"


def test_shards_at_once_with_one_killed_equal_one_run(auie, survey, tmp_path):
    assert auie("enhance", survey, "-o", tmp_path / "one", "--consistent")[0] == 0
    words = ["enhance", survey, "-o", tmp_path / "three", "--consistent", "--json", "--shard"]
    shards = [
        subprocess.Popen([*AUIE, *words, f"{k}/3"], stdout=subprocess.PIPE) for k in (1, 2, 3)
    ]
    plans = [json.loads(shard.stdout.readline())["plan"] for shard in shards]
    shards[1].stdout.readline()
    shards[1].kill()
    assert sorted(map(len, plans)) == [6, 6, 7]
    assert [shard.communicate() and shard.returncode for shard in shards][::2] == [0, 0]
    assert auie(*words, "2/3")[0] == 0
    assert contents(tmp_path / "three") == contents(tmp_path / "one")
    assert "0 done, 19 skipped" in auie(*words[:5])[1]
    assert not [*tmp_path.rglob("*.partial")]
    assert auie(*words, "0/3")[0] == auie(*words, "4/3")[0] == 2


def test_another_machine_keeps_the_file_that_it_is_writing(tmp_path, monkeypatch):
    with monkeypatch.context() as there:
        there.setattr(files, "_HOST", "f00")
        there.setattr(os, "getpid", lambda: 2**22 + 1)
        writing = files.replacing(tmp_path / "a.jpg")
        writing.__enter__().touch()
    files.remove_abandoned(tmp_path, ["b.jpg"])
    assert len([*tmp_path.iterdir()]) == 1
    files.remove_abandoned(tmp_path, ["a.jpg"])
    assert not [*tmp_path.iterdir()]


def test_update_replaces_only_a_files_own_unchanged_output(auie, survey, tmp_path):
    words = ["enhance", survey / "1", "-o", tmp_path / "out"]
    auie(*words)
    helpers.save(tmp_path / "out/1.png", helpers.scene(50))
    before = contents(tmp_path / "out")
    status, output = auie(*words, "--update", "--tint=0.3")
    after = contents(tmp_path / "out")
    assert status == 1 and "8 done, 0 skipped, 1 failed" in output
    assert [name for name in after if after[name] == before[name]] == ["1.png"]
    assert "8 skipped" in auie(*words, "--update", "--tint=0.3")[1]
    assert (tmp_path / "out" / ledger.NAME).exists()


def test_a_version_1_edits_file_gives_each_file_its_look(auie, survey, tmp_path):
    def entry(name, **rest):
        return {"name": name, "size": (survey / name).stat().st_size, "model": "natural"} | rest

    listed = [
        entry("1/1.png", model="open", controls={"tint": 0.5}),
        entry("1/3.png", left_out=True),
    ]
    (tmp_path / "e.json").write_text(json.dumps({"auie_edits": 1, "folder": "", "files": listed}))
    status, output = auie("enhance", survey, "-o", tmp_path / "out", "--edits", tmp_path / "e.json")
    assert status == 0 and "1 left out" in output and not (tmp_path / "out/1/3.png").exists()
    auie("enhance", survey / "1/1.png", "-o", tmp_path / "1.png", "--model=open", "--tint=0.5")
    assert (tmp_path / "out/1/1.png").read_bytes() == (tmp_path / "1.png").read_bytes()


def write_mosaic(path, layout):
    image, layout = helpers.scene(0, (333, 250)).clip(1, 254), dict(layout)
    image[:60, :100] = 0
    more = layout.pop("more", "")
    image = {"deep": image * np.uint16(16), "float": image / np.float32(255)}.get(more, image)
    if more == "alpha":
        image = np.dstack([image, 255 * image[..., :1].astype(bool).astype(np.uint8)])
    stored = np.moveaxis(image, 2, 0) if layout.get("planarconfig") else image
    options = {"photometric": "rgb", "metadata": None} | layout
    with tifffile.TiffWriter(path, byteorder=options.pop("byteorder", None)) as file:
        file.write(stored, extratags=[(33550, "d", 3, (0.01, 0.01, 0))], **options)
        if more == "overview":
            file.write(image[..., 0] > 0, photometric="mask", subfiletype=4, tile=(48, 48))
            file.write(image[::2, ::2], subfiletype=1, **options)


@pytest.mark.parametrize(
    "layout",
    [
        {},
        {"more": "deep", "byteorder": ">", "planarconfig": "separate"},
        {"more": "float", "rowsperstrip": 7, "compression": "zlib"},
        {"more": "alpha", "tile": (32, 48), "compression": "lzw", "predictor": True},
        {"more": "overview", "tile": (32, 32), "compression": "zstd"},
        {"tile": (16, 64), "planarconfig": "separate"},
        {"tile": (32, 32), "compression": "jpeg"},
    ],
)
def test_a_mosaic_in_pieces_equals_the_whole(auie, tmp_path, monkeypatch, layout):
    write_mosaic(tmp_path / "a.tif", layout)
    assert auie("enhance", tmp_path / "a.tif", "-o", tmp_path / "whole.tif")[0] == 0
    monkeypatch.setattr(tiff, "_MOSAIC_PIXELS", 1000)
    monkeypatch.setattr(tiff_pieces, "_PIECE_BYTES", 30_000)
    monkeypatch.setattr(tiff_pieces, "_PIECE_COLUMNS", 128)
    monkeypatch.delattr(tiff, "read")
    status, output = auie("enhance", tmp_path / "a.tif", "-o", tmp_path / "pieces.tif")
    assert status == 0 and "1 corrected" in output
    assert auie("look", tmp_path / "a.tif", "-o", tmp_path / "look.json")[0] == 0
    with (
        tifffile.TiffFile(tmp_path / "whole.tif") as whole,
        tifffile.TiffFile(tmp_path / "pieces.tif") as pieces,
    ):
        for expected, page in zip(whole.pages, pieces.pages, strict=True):
            np.testing.assert_allclose(page.asarray(), expected.asarray(), atol=1e-6)
            assert [tag.code for tag in page.tags] == [tag.code for tag in expected.tags]
            assert (page.chunks, page.compression) == (expected.chunks, expected.compression)


def test_a_cut_off_mosaic_is_named_as_damaged(auie, tmp_path, monkeypatch):
    write_mosaic(tmp_path / "a.tif", {"tile": (32, 32), "compression": "zlib"})
    (tmp_path / "a.tif").write_bytes((tmp_path / "a.tif").read_bytes()[:-9000])
    monkeypatch.setattr(tiff, "_MOSAIC_PIXELS", 1000)
    status, output = auie("enhance", tmp_path / "a.tif", "-o", tmp_path / "b.tif")
    assert status == 1 and "damaged" in output and not (tmp_path / "b.tif").exists()


@pytest.mark.parametrize(
    "tree",
    [
        {
            "proc/self/cgroup": "0::/job/step",
            "sys/fs/cgroup/job/step/cpu.max": "max 100000",
            "sys/fs/cgroup/job/step/memory.max": "max",
            "sys/fs/cgroup/job/cpu.max": "50000 100000",
            "sys/fs/cgroup/job/memory.max": "1000000",
        },
        {
            "proc/self/cgroup": "4:memory:/docker/a\n3:cpu,cpuacct:/docker/a",
            "sys/fs/cgroup/cpu/cpu.cfs_quota_us": "100000",
            "sys/fs/cgroup/cpu/cpu.cfs_period_us": "100000",
            "sys/fs/cgroup/memory/memory.limit_in_bytes": "1000000",
        },
    ],
)
def test_a_containers_limits_are_followed(tmp_path, monkeypatch, tree):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(64), raising=False)
    assert resources.cores(tmp_path / "none") == 64
    for name, text in tree.items():
        files.write(tmp_path / name, f"{text}\n".encode())
    assert (resources.cores(tmp_path), resources.memory(tmp_path)) == (1, 10**6)


def test_work_waits_for_memory_and_large_work_runs_alone():
    budget, started = parallel.Budget(10), threading.Event()

    def large():
        with budget.holding(99):
            started.set()

    with budget.holding(4), budget.holding(6):
        threading.Thread(target=large).start()
        assert not started.wait(0.1)
    assert started.wait(30)


def test_a_second_command_needs_no_flax_and_a_damaged_trace_is_made_again(survey, tmp_path):
    program = "import sys; from auie_jax import cli; cli.main(); print('flax' in sys.modules)"
    environment = os.environ | {"XDG_CACHE_HOME": str(tmp_path / "cache")}

    def loads_flax(out):
        command = [sys.executable, "-c", program, "enhance", survey / "1/1.png", "-o", out]
        return subprocess.check_output(command, env=environment, text=True).endswith("True\n")

    assert loads_flax(tmp_path / "a") and not loads_flax(tmp_path / "b")
    for trace in (tmp_path / "cache").rglob("traced/*"):
        trace.write_bytes(trace.read_bytes()[:-9])
    assert loads_flax(tmp_path / "c")
    assert contents(tmp_path / "a") == contents(tmp_path / "b") == contents(tmp_path / "c")
