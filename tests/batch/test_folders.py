"""Whole folders: nothing lost, nothing overwritten, nothing passed off as done."""

import errno
import json
import os
import subprocess
import sys
import zlib

import numpy as np
import pillow_heif
import pytest
import tifffile

from auie_jax.media.photo import writing
from tests import helpers
from tests.media.video.clips import make_clip


def contents(folder):
    paths = (path for path in folder.rglob("[!.]*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


@pytest.fixture
def card(tmp_path):
    helpers.save(tmp_path / "card/DCIM/récif 海.JPG", helpers.scene(0))
    helpers.save(tmp_path / "card/b.png", helpers.scene(1))
    return tmp_path / "card"


def test_the_tree_is_mirrored_and_bad_files_do_not_stop_it(auie, card, tmp_path):
    whole = (card / "DCIM/récif 海.JPG").read_bytes()
    extra = {
        "cut.jpg": whole[:-300],
        "empty.png": b"",
        "._b.png": b"x",
        "notes.txt": b"BM",
        "x.THM": whole,
    }
    for name, content in (extra | {"no-extension": whole}).items():
        (card / name).write_bytes(content)
    status, output = auie("enhance", card, "-o", tmp_path / "out")
    assert status == 1 and "3 done, 0 skipped, 2 failed" in output
    assert (
        "cut.jpg: it is damaged" in output and "2 passed over" in output and "empty.png" in output
    )
    assert set(contents(tmp_path / "out")) == {"DCIM/récif 海.JPG", "b.png", "no-extension"}


def test_a_rerun_skips_only_what_is_really_done(auie, card, tmp_path):
    command = ["enhance", card, "-o", tmp_path / "out"]
    auie(*command)
    first = contents(tmp_path / "out")
    assert "0 done, 2 skipped" in auie(*command)[1]
    for change in (["--strength", 0.5], ["--model", "clahe"]):
        status, output = auie(*command, *change)
        assert status == 1 and "0 skipped, 2 failed" in output and "--overwrite" in output
    assert contents(tmp_path / "out") == first

    assert "2 done" in auie(*command, "--strength", 0.5, "--overwrite")[1]
    assert "2 failed" in auie(*command)[1]
    helpers.save(card / "b.png", helpers.scene(2))
    assert "1 skipped (already done), 1 failed" in auie(*command, "--strength", 0.5)[1]


def test_originals_are_never_overwritten(auie, card, tmp_path):
    helpers.save(card / "DCIM/b.png", helpers.scene(2))
    (tmp_path / "link").symlink_to(card)
    os.link(card / "b.png", tmp_path / "same.png")
    originals = contents(card)
    for source, out in [
        (card, card),
        (card, tmp_path / "link"),
        (card, card / "DCIM"),
        (card / "b.png", card),
        (card / "b.png", tmp_path / "same.png"),
    ]:
        assert auie("enhance", source, "-o", out, "--overwrite")[0] != 0
        assert contents(card) == originals


def test_outputs_inside_the_input_are_not_read_again(auie, card):
    for out in ("out", "out", "second"):
        assert auie("enhance", card, "-o", card / out, "--overwrite")[0] == 0
        assert set(contents(card / out)) == {"DCIM/récif 海.JPG", "b.png"}
    assert "2 done" in auie("enhance", card / "out", "-o", card.parent / "twice")[1]


def test_two_inputs_never_share_an_output(auie, tmp_path):
    names = ["one/DCIM/a.png", "two/DCIM/a.png", "two/DCIM/A.PNG"]
    for seed, name in enumerate(names):
        helpers.save(tmp_path / name, helpers.scene(seed))
    assert (
        auie("enhance", tmp_path / "one/DCIM", tmp_path / "two/DCIM", "-o", tmp_path / "out")[0]
        == 0
    )
    made = contents(tmp_path / "out")
    assert len({name.lower() for name in made}) == len(list(tmp_path.glob("[ot][nw]*/DCIM/*")))
    assert "one/DCIM/a.png" in made


def test_a_full_disk_or_a_kill_leaves_no_half_file(auie, card, tmp_path, monkeypatch):
    def fill_the_disk(photo, path, quality):
        path.write_bytes(b"half")
        raise OSError(errno.ENOSPC, "No space left on device")

    out = tmp_path / "out"
    out.mkdir()
    (out / ".auie-99999999-0.partial").write_bytes(b"from a process that was killed")
    with monkeypatch.context() as patch:
        patch.setattr(writing, "write_photo", fill_the_disk)
        status, output = auie("enhance", card, "-o", out)
    assert status == 1 and output.count("\n") == 1 and "the disk is full" in output
    assert not [path for path in out.rglob("*") if path.is_file()]
    assert "2 done" in auie("enhance", card, "-o", out)[1]


@pytest.mark.skipif(sys.platform == "win32", reason="It has no limit on a file's size")
def test_every_format_is_whole_or_absent_when_writes_fall_short(auie, tmp_path):
    rng, card, out = np.random.default_rng(0), tmp_path / "card", tmp_path / "out"
    image = helpers.scene(0, (320, 240)) + rng.integers(0, 20, (240, 320, 3), np.uint8)
    for suffix in ("jpg", "png", "tif", "webp", "bmp", "avif", "gif"):
        helpers.save(card / f"a.{suffix}", image, quality=40)
    pillow_heif.from_bytes("RGB", (320, 240), image.tobytes()).save(card / "a.heic", quality=90)
    for suffix in ("mp4", "mkv", "avi", "ts"):
        make_clip(card / f"a.{suffix}", scene=image)
    script = f"""
import resource, sys
from auie_jax import cli
resource.setrlimit(resource.RLIMIT_FSIZE, (12_000, 12_000))
print(cli.main(["export", "-o", {str(out / "a.onnx")!r}]))
sys.exit(cli.main(["enhance", {str(card)!r}, "-o", {str(out)!r}]))"""
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert result.returncode == 1 and "Traceback" not in result.stderr, result.stderr
    assert "0 done, 0 skipped, 12 failed" in result.stdout and not list(out.iterdir())
    assert result.stdout.count("File too large") == 12
    assert "12 done" in auie("enhance", card, "-o", out)[1]


def test_sidecars_go_with_their_file_under_its_new_name(auie, card, tmp_path):
    deep = (helpers.scene() * np.uint16(257)).astype(">u2")
    (card / "c.ppm").write_bytes(b"P6 96 64 65535\n" + deep.tobytes())
    names = ["b.xmp", "b.png.aux.xml", "b.en.srt", "b.pgw", "B.prj", "c.ppm.xmp", "c.wld", "z.srt"]
    for name in names:
        (card / name).write_text(name)
    status, output = auie("enhance", card, "-o", tmp_path / "out")
    made = contents(tmp_path / "out")
    assert status == 0 and "1 sidecars without a file" in output
    new = ["b.xmp", "b.png.aux.xml", "b.en.srt", "b.pgw", "b.prj", "c.tif.xmp", "c.tfw"]
    assert [made[name].decode() for name in new] == names[:-1]
    assert auie("enhance", card / "b.png", "-o", tmp_path / "one/d.jpg")[0] == 0
    assert {"d.xmp", "d.jgw", "d.en.srt"} < set(contents(tmp_path / "one"))

    (tmp_path / "out/b.xmp").write_text("the user's edits")
    assert "another b.xmp is there" in auie("enhance", card, "-o", tmp_path / "out")[1]
    assert (tmp_path / "out/b.xmp").read_text() == "the user's edits"


@pytest.mark.parametrize("options", [[], ["--overwrite"]])
def test_an_output_keeps_its_name_when_files_come_and_go(auie, tmp_path, options):
    card, out = tmp_path / "card", tmp_path / "out"
    card.mkdir()
    deep = (helpers.scene(0) * np.uint16(257)).astype(">u2")
    (card / "a.ppm").write_bytes(b"P6 96 64 65535\n" + deep.tobytes())
    auie("enhance", card, "-o", out)
    first = contents(out)["a.tif"]
    tifffile.imwrite(card / "a.tif", helpers.scene(1))
    assert auie("enhance", card, "-o", out, *options)[0] == 0
    both = contents(out)
    assert set(both) == {"a.tif", "a-2.tif"} and both["a.tif"] == first
    (card / "a.ppm").unlink()
    assert auie("enhance", card, "-o", out, *options)[0] == 0 and contents(out) == both


def test_a_version_1_ledger_still_says_what_is_done(auie, tmp_path):
    def stamp(path):
        data = path.read_bytes()
        return f"{len(data)}-{zlib.crc32(data + data[len(data) // 2 :] + data):08x}"

    source = helpers.save(tmp_path / "card/a.jpg", helpers.scene(0))
    made = helpers.save(tmp_path / "out/a.jpg", helpers.scene(1))
    recipe = f"{stamp(source)} fusion-0.1.0 x1.0 (95, False)"
    line = {"version": 1, "name": "a.jpg", "stamp": stamp(made), "recipe": recipe}
    (tmp_path / "out/.auie-outputs.jsonl").write_text("\n" + json.dumps(line))
    status, output = auie("enhance", source.parent, "-o", made.parent, "--model", "fusion")
    assert status == 0 and "1 skipped" in output
