"""The app as a diver uses it, in a real browser."""

import base64
import contextlib
import io
import json
import re
import shlex
import subprocess
import sys

import cv2
import numpy as np
from PIL import Image
from playwright.sync_api import expect

import auie_jax
from auie_jax.metrics import psnr
from tests import helpers
from tests.app.conftest import Server
from tests.batch.test_folders import contents
from tests.media.video import clips

_WATCH = """() => {
    window.drawn = null;
    stage.addEventListener("drawn", ({detail}) => { window.drawn = detail });
}"""


def open_card(page, server, card):
    page.goto(server.link)
    page.evaluate(_WATCH)
    page.get_by_role("button", name="Open a folder").click()
    page.get_by_label("Folder", exact=True).fill(str(card.parent))
    page.keyboard.press("Enter")
    page.get_by_role("button", name=card.name, exact=True).click()
    expect(page.locator("#picker-path")).to_have_value(str(card))
    page.get_by_role("button", name="Open this folder").click()
    expect(page.get_by_role("option").first).to_be_visible()


def on_screen(page, condition="true", canvas="after"):
    """The canvas, once it shows a picture that was asked for with values `d` that pass."""
    page.wait_for_function(f"() => {{ const d = window.drawn; return d && ({condition}) }}")
    data = page.evaluate("id => document.getElementById(id).toDataURL()", canvas)
    return read(io.BytesIO(base64.b64decode(data.partition(",")[2])))


def read(file):
    return np.asarray(Image.open(file).convert("RGB"))


def like(image, other):
    return cv2.resize(image, other.shape[1::-1], interpolation=cv2.INTER_AREA)


def export(page, out, ending="Finished"):
    page.locator("#export").click()
    page.get_by_label("To", exact=True).fill(str(out))
    expect(page.locator("#command")).to_contain_text(str(out))
    page.locator("#start").click()
    expect(page.locator("#cancel")).to_be_visible()
    expect(page.locator("#export-state")).to_contain_text(ending)


def download(page, name):
    with page.expect_download(timeout=60_000) as started:
        page.get_by_role("button", name=name, exact=True).click()
    return started.value


def test_a_card_from_opening_to_export(page, server, card, tmp_path):
    originals = contents(card)
    open_card(page, server, card)
    expect(page.locator(".cell img[src]")).to_have_count(4)
    expect(page.get_by_role("option").nth(1)).to_contain_text("b <img src=x> '$1.png")
    expect(page.get_by_role("option").nth(3)).to_contain_text("part of the picture is missing")

    page.keyboard.press("Enter")
    page.get_by_role("button", name="Vivid").click()
    page.get_by_label("Warmth", exact=True).fill("0.4")
    preview = on_screen(page, "d.edit.controls.warmth === 0.4")
    before = on_screen(page, canvas="before")
    assert psnr(before, like(read(card / "a.jpg"), before)) > 40
    page.locator("#zoom").click()
    crop, (top, left) = on_screen(page, "d.corner"), page.evaluate("drawn.corner")
    whole = auie_jax.load("uieb", warmth=0.4)(read(card / "a.jpg"))
    assert psnr(crop, whole[top : top + crop.shape[0], left : left + crop.shape[1]]) > 38
    page.keyboard.press("z")
    single = download(page, "This file")

    page.keyboard.press("ArrowRight")
    page.keyboard.press("x")
    export(page, tmp_path / "out")
    expect(page.locator("#remarks")).to_contain_text("damaged.jpg: it is damaged")
    made = contents(tmp_path / "out")
    assert set(made) == {"a.jpg", "chart.png", "dive/e.mp4"} and contents(card) == originals
    assert psnr(preview, like(read(tmp_path / "out/a.jpg"), preview)) > 35
    assert (single.suggested_filename, single.path().read_bytes()) == ("a.jpg", made["a.jpg"])
    words = shlex.split(page.locator("#command").inner_text().replace("/out ", "/again "))
    subprocess.run([sys.executable, "-m", "auie_jax", *words[1:]], env=server.environment)
    assert contents(tmp_path / "again") == made

    page.keyboard.press("Escape")
    page.get_by_role("option").first.click()
    page.get_by_label("Reset warmth").click()
    export(page, tmp_path / "out", "1 corrected, 2 already done")
    assert contents(tmp_path / "out")["a.jpg"] != made["a.jpg"]


def test_edits_spread_undo_and_survive_a_restart(page, card, tmp_path):
    with contextlib.closing(Server(tmp_path / "home", card)) as first:
        page.goto(first.link)
        page.get_by_label("Exposure", exact=True).fill("0.5")
        page.get_by_role("button", name="Apply to all").click()
        expect(page.locator(".marks", has_text="Edited")).to_have_count(5)
        page.keyboard.press("Control+z")
        expect(page.locator(".marks", has_text="Edited")).to_have_count(1)
        page.get_by_role("button", name="Redo").click()
        page.locator("#export").click()
        expect(page.locator("#command")).to_contain_text("--exposure=0.5")
        page.keyboard.press("Escape")
        page.locator(".tick").nth(2).click()
        page.get_by_role("button", name="Reset all").click()
        with page.expect_response(
            lambda r: '"chart.png"' in (r.request.post_data or "")[-400:] and r.url.endswith("save")
        ):
            page.get_by_role("button", name="To 1 selected").click()
        page.reload()
        expect(page.locator(".marks", has_text="Edited")).to_have_count(3)
        assert not page.errors
    expect(page.get_by_role("alert")).to_contain_text("The app has stopped")
    with contextlib.closing(Server(tmp_path / "home")) as second:
        page.goto(second.link)
        page.errors[:] = [error for error in page.errors if "net::ERR_" not in error]
        page.get_by_role("button", name=re.compile("^card")).click()
        page.get_by_role("option").nth(1).click()
        expect(page.get_by_label("Exposure", exact=True)).to_have_value("0.5")
        expect(page.locator(".marks", has_text="Edited")).to_have_count(3)
        assert not page.errors
        page.goto("about:blank")
    assert sorted(path.name for path in card.rglob(".*")) == []


def test_grey_chart_match_and_looks(page, server, card):
    open_card(page, server, card)
    page.keyboard.press("Enter")
    page.get_by_role("button", name="Find a chart").click()
    expect(page.locator(".notice.trouble")).to_contain_text("no 24-patch ColorChecker")
    page.get_by_role("button", name="Dismiss").click()
    page.get_by_role("button", name="Click something grey").click()
    for key in ["ArrowDown"] * 5 + ["Enter"]:
        page.keyboard.press(key)
    image = on_screen(page, "d.edit.adds")
    row, column = int(0.6 * image.shape[0]), image.shape[1] // 2
    assert np.ptp(image[row - 4 : row + 5, column - 4 : column + 5].mean((0, 1))) < 4

    page.get_by_role("option").nth(2).click()
    automatic = on_screen(page, "d.name === 'chart.png'")
    page.get_by_role("button", name="Find a chart").click()
    fitted = on_screen(page, "d.edit.adds")
    errors = [auie_jax.metrics.chart(x, helpers.CHART_CENTRES) for x in (fitted, automatic)]
    assert errors[0] < 0.7 * errors[1]
    look = json.loads(download(page, "Its look").path().read_text())
    assert "LUT_3D_SIZE 33" in download(page, "A .cube LUT").path().read_text()
    page.locator(".tick").nth(1).click()
    page.get_by_role("button", name="Match").click()
    expect(page.locator("#notices")).to_contain_text("2 files now share one look")
    page.keyboard.press("ArrowLeft")
    assert json.loads(download(page, "Its look").path().read_text())["adds"].keys() == {
        *look["adds"]
    }
    on_screen(page, "d.name.startsWith('b')")
    used = page.evaluate("drawn.edit.adds.red")
    assert np.allclose([*used.values()], [*look["adds"]["red"].values()], atol=0.01)


def test_a_clip_scrubs_and_plays(page, server, card, auie, tmp_path):
    open_card(page, server, card)
    page.keyboard.press("End")
    page.keyboard.press("Enter")
    expect(page.locator("#clock")).to_have_text("0:00.0 / 0:02.0")
    page.get_by_label("Time in the clip").focus()
    page.keyboard.press("End")
    preview = on_screen(page, "d.settled && d.seconds > 1.9")
    auie("enhance", card / "dive/e.mp4", "-o", tmp_path / "e.mp4", "--crf", 5)
    half = preview[::2, ::2]  # As fine as a clip's colour is.
    exported = clips.rgb(clips.frames(tmp_path / "e.mp4")[-1])
    assert psnr(like(preview, half), like(exported, half)) > 35
    page.get_by_role("button", name="Play").click()
    expect(page.locator("#clock")).to_contain_text(re.compile(r"^0:00\.\d"))
    expect(page.get_by_role("button", name="Play")).to_be_visible()
    expect(page.locator("#clock")).to_contain_text(re.compile(r"^0:0(1\.[5-9]|2)"))


def test_the_original_shows_while_a_key_is_held_and_errors_show(page, server, card, tmp_path):
    open_card(page, server, card)
    page.keyboard.press("Enter")
    on_screen(page)
    page.keyboard.press("c")
    expect(page.locator("#before")).to_be_hidden()
    page.keyboard.down("o")
    expect(page.locator("#before")).to_have_css("clip-path", "none")
    page.keyboard.up("o")
    expect(page.locator("#before")).to_be_hidden()
    page.get_by_role("option").nth(3).click()
    expect(page.locator("#stage-problem")).to_contain_text("It is damaged")
    page.locator("#export").click()
    page.get_by_label("To", exact=True).fill(str(card))
    page.locator("#start").click()
    expect(page.locator("#export-state")).to_contain_text("never replaced")
    page.get_by_label("To", exact=True).fill(str(card / "a.jpg"))
    page.locator("#start").click()
    expect(page.locator("#export-state")).to_contain_text("names a file")


def test_an_export_is_cancelled_and_carried_on(page, server, card, tmp_path):
    open_card(page, server, card)
    export(page, tmp_path / "out", re.compile("Starting|done"))
    page.locator("#cancel").click()
    expect(page.locator("#export-state")).to_contain_text("Cancelled")
    page.get_by_role("button", name="Carry on").click()
    expect(page.locator("#export-state")).to_contain_text("Finished")
    page.reload()
    expect(page.locator("#out")).to_have_value(str(tmp_path / "out"))
    assert len(contents(tmp_path / "out")) == 4 and not [*tmp_path.rglob("*.partial")]


def test_the_sample_and_dropped_files(page, server, card):
    page.goto(server.link)
    page.evaluate(_WATCH)
    page.get_by_role("button", name="Try a sample").click()
    assert helpers.difference(on_screen(page), on_screen(page, canvas="before")) > 10
    page.evaluate(
        """(bytes) => {
            const dataTransfer = new DataTransfer();
            const file = new File([new Uint8Array(bytes)], "é.png");
            for (const _ of "ab") dataTransfer.items.add(file);
            dispatchEvent(new DragEvent("drop", {dataTransfer}));
        }""",
        list((card / "chart.png").read_bytes()),
    )
    expect(page.locator(".cell .label")).to_have_text(["é-2.png", "é.png"])
    page.get_by_role("button", name="Remove these copies").click()
    page.get_by_role("button", name="Remove", exact=True).click()
    expect(page.get_by_role("button", name="Try a sample")).to_be_visible()
    assert not [*server.home.rglob("é*")]


def test_every_control_has_a_name_and_fits_a_laptop_and_a_tablet(page, server, card):
    open_card(page, server, card)
    page.keyboard.press("Enter")
    on_screen(page)
    assert not re.findall(r"- (?:button|slider|checkbox|option)(?! \").*", page.aria_snapshot())
    for width, height in ((1280, 720), (820, 1180)):
        page.set_viewport_size({"width": width, "height": height})
        for control in page.locator("button:visible, input:visible").all():
            expect(control).to_be_in_viewport(ratio=0.99, timeout=5000)
