"""A real server in a process of its own, and a real browser."""

import contextlib
import os
import shutil
import subprocess
import sys
from urllib.parse import parse_qs, urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

from experiments.benchmarks.browser import ADVICE, find_browser
from tests import helpers
from tests.media.video import clips

expect.set_options(timeout=60_000)


class Server:
    def __init__(self, home, *arguments):
        command = [sys.executable, "-m", "auie_jax", "app", "--no-browser", *map(str, arguments)]
        environment = os.environ | {"XDG_DATA_HOME": str(home), "HOME": str(home)}
        environment.pop("JAX_DISABLE_MOST_OPTIMIZATIONS")
        self.home, self.environment = home, environment
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        self.process = subprocess.Popen(command, env=environment, **pipes)
        self.link = self.process.stdout.readline().split()[-1]
        parts = urlsplit(self.link)
        self.port, self.token = parts.port, parse_qs(parts.query)["token"][0]

    def close(self):
        if self.process.returncode is None:
            self.process.terminate()
            assert "Traceback" not in self.process.communicate(timeout=60)[1]


@pytest.fixture(scope="package")
def server(tmp_path_factory):
    with contextlib.closing(Server(tmp_path_factory.mktemp("home"))) as running:
        yield running


@pytest.fixture(scope="package")
def browser():
    if not (program := find_browser()):
        (pytest.fail if os.environ.get("CI") else pytest.skip)(ADVICE)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def page(browser):
    """It fails a test if it logs an error, or asks anything of another address."""
    with browser.new_context(viewport={"width": 1280, "height": 720}) as context:
        page = context.new_page()
        page.errors = []
        page.on("console", lambda line: line.type == "error" and page.errors.append(line.text))
        page.on("pageerror", lambda error: page.errors.append(str(error)))
        page.on("request", lambda r: "//127.0.0.1:" in r.url or page.errors.append(r.url))
        yield page
        assert not page.errors


@pytest.fixture(scope="package")
def _card(tmp_path_factory):
    folder = tmp_path_factory.mktemp("made") / "card"
    helpers.save(folder / "a.jpg", helpers.scene(0, (1500, 1000)), quality=95)
    helpers.save(folder / "b <img src=x> '$1.png", helpers.scene(1, (300, 400), "green"))
    helpers.save(folder / "chart.png", helpers.with_chart()[0])
    (folder / "damaged.jpg").write_bytes((folder / "a.jpg").read_bytes()[:9000])
    (folder / "dive").mkdir()
    clips.make_clip(folder / "dive/e.mp4", stamps=[1001 * n for n in range(60)])
    return folder


@pytest.fixture
def card(_card, tmp_path):
    return shutil.copytree(_card, tmp_path / "card")
