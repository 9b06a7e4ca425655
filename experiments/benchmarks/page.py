"""The app, in a real browser at 1280x720, from the user's action to the next painted frame."""

import argparse
import contextlib
import os
import statistics
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import psutil
from PIL import Image
from playwright.sync_api import sync_playwright

from auie_jax.errors import UserError
from experiments.benchmarks import inputs
from experiments.benchmarks.browser import ADVICE, find_browser
from experiments.benchmarks.measure import AUIE, row

PHOTO = (6000, 4000)
_UNTIL_DRAWN = """async ([kind, value]) => {
    const drawn = new Promise((done) => stage.addEventListener("drawn", done, {once: true}));
    const start = performance.now();
    const key = new KeyboardEvent("keydown", {key: value, bubbles: true});
    if (kind === "key") grid.dispatchEvent(key);
    else Object.assign(warmth, {value}).dispatchEvent(new Event("input"));
    await drawn;
    await new Promise(requestAnimationFrame);
    return (performance.now() - start) / 1000;
}"""
_UNTIL_THUMBNAILS = """async () => {
    const start = performance.now(), times = [];
    document.getElementById("picker-choose").click();
    const shown = () => [...grid.children].slice(0, 40)
        .filter((cell) => cell.getBoundingClientRect().top < innerHeight)
        .map((cell) => cell.firstChild.naturalWidth > 0);
    for (const done of [() => shown().some(Boolean), () => shown().every(Boolean)]) {
        while (!done()) await new Promise((later) => setTimeout(later, 20));
        times.push((performance.now() - start) / 1000);
    }
    return [...times, shown().length];
}"""


def _card(folder: Path, count: int) -> Path:
    """Eight photos, under many names."""
    folder.mkdir()
    for index in range(count):
        if index < 8:
            Image.fromarray(inputs.picture(*PHOTO, index)).save(
                folder / f"{index:04}.jpg", quality=92
            )
        else:
            (folder / f"{index:04}.jpg").hardlink_to(folder / f"{index % 8:04}.jpg")
    return folder


@contextlib.contextmanager
def _running(scratch: Path) -> Iterator[tuple[Any, psutil.Process]]:
    if not (program := find_browser()):
        raise UserError(ADVICE)
    environment = os.environ | {"XDG_DATA_HOME": str(scratch)}
    command = [*AUIE, "app", "--no-browser"]
    server = subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment)
    with server, contextlib.ExitStack() as stack:
        stack.callback(server.terminate)
        browser = stack.enter_context(sync_playwright()).chromium.launch(executable_path=program)
        page = browser.new_page(viewport={"width": 1280, "height": 720})
        page.goto(next(iter(server.stdout or ())).split()[-1])
        yield page, psutil.Process(server.pid)


def _actions(page: Any, case: str) -> None:
    def median(steps: list[tuple[str, Any]], pause: int) -> tuple[float, str]:
        times = [page.wait_for_timeout(pause) or page.evaluate(_UNTIL_DRAWN, s) for s in steps]
        return statistics.median(times), f"slowest {1e3 * max(times):.0f} ms"

    for title, steps, pause in (
        ("a slider", [("slider", step / 25) for step in range(1, 21)], 30),
        ("the next photo, after a second's look", [("key", "ArrowRight")] * 7, 1000),
        ("the next photo, at once", [("key", "ArrowRight")] * 7, 0),
    ):
        page.wait_for_timeout(1500)
        seconds, note = median(steps, pause)
        row(f"App: {title}{case}", seconds, note=note)


def app(args: argparse.Namespace, scratch: Path) -> None:
    count = 20 * args.count
    card = _card(scratch / "card", count)
    with _running(scratch) as (page, server):
        page.click("#open-first")
        page.fill("#picker-path", str(card))
        page.wait_for_timeout(5000)  # As long as picking a folder takes.
        first, whole, cells = page.evaluate(_UNTIL_THUMBNAILS)
        row(f"App: the first thumbnail of {count:,} photos", first)
        row(f"App: all {cells} thumbnails on the first screen", whole)
        page.evaluate(_UNTIL_DRAWN, ("key", "Enter"))
        _actions(page, "")
        page.click("#export")
        page.fill("#out", str(scratch / "out"))
        page.click("#start")
        page.get_by_text("left.").wait_for()
        page.keyboard.press("Escape")
        _actions(page, ", during an export")
        page.click("#export")
        page.click("#cancel")
        page.keyboard.press("Escape")
        page.click("#back")
        memory = []
        for _ in range(2):
            for _ in range(args.count // 10):
                page.locator("#grid").evaluate("(grid) => grid.scrollBy(0, grid.clientHeight)")
                page.wait_for_timeout(300)
                page.locator("[aria-busy=true]").first.wait_for(state="detached", timeout=60_000)
            memory.append(f"{server.memory_info().rss / 1e6:.0f} MB")
        case = f"the server after {args.count // 10} screens, and as many again"
        print(f"| App: {case} | | | | {', '.join(memory)} |")
