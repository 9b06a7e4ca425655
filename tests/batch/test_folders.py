"""Whole folders: nothing lost, nothing overwritten, nothing passed off as done."""

import errno
import os

import pytest

from auie_jax.media.photo import writing
from tests import helpers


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
    assert "cut.jpg: it is damaged" in output and "empty.png" in output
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
    assert status == 1 and "No space left" in output
    assert not [path for path in out.rglob("*") if path.is_file()]
    assert "2 done" in auie("enhance", card, "-o", out)[1]
