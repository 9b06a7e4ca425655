"""An export is `auie enhance` in a process of its own, which gives way to the page."""

import contextlib
import json
import re
import shlex
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import psutil

from auie_jax import files
from auie_jax.app.library import Folder
from auie_jax.batch.edits import Edit
from auie_jax.enhance import catalogue

_CLIP_COST = 30  # A byte of a clip takes about this many times as long as a byte of a photo.
_MOST_LISTED = 500
_IN_THE_WAY = "Move it away, or export to another folder"
_NICENESS = 5  # Any more, and another busy program would all but stop it.
# The working folder may hold a module of any name, so it stays off the path.
_AUIE = (sys.executable, "-P", "-m", "auie_jax")


def arguments(folder: Folder, out: Path) -> list[str]:
    """With plain flags if every file has the same edit, and flags can say it."""
    if outside := folder.links_out():
        folder.save(dict.fromkeys(outside, Edit(left_out=True)))
    words = ["enhance", str(folder.path), "-o", str(out), "--update"]
    edits = folder.edits()
    first, *rest = (edits.get(name, Edit()) for name in folder.keys or [""])
    if first.left_out or first.look.cell or any(edit != first for edit in rest):
        return [*words, "--edits", str(folder.edits_file)]
    model = ["--model", first.look.model] * (first.look.model != catalogue.DEFAULT_MODEL)
    return [*words, *model, *(f"--{k}={v}" for k, v in first.look.controls.moved().items())]


def command(words: Sequence[str]) -> str:
    """To paste into a shell, or into PowerShell."""
    if sys.platform == "win32":
        quoted = ("'" + re.sub("(['\u2018-\u201b])", r"\1\1", word) + "'" for word in words)
        return " ".join(["auie", *quoted])
    return shlex.join(["auie", *words])


class Export:
    """A running or finished command, and what it has reported."""

    def __init__(self, words: Sequence[str], source: Path, out: Path) -> None:
        self.source, self.out = source, out
        self.targets: list[Path] = []
        self._costs: dict[str, float] = {}  # Of the files still to do.
        self._total = self._done = self._partly = self._skipped = 0.0
        self._outcomes: Counter[str] = Counter()
        self._remarks: dict[str, list[dict[str, str]]] = {"failures": [], "notes": []}
        self._began, self._state, self._problem = time.monotonic(), "running", ""
        self._is_cancelled, self._errors = False, tempfile.TemporaryFile()  # noqa: SIM115
        self._process = subprocess.Popen(
            [*_AUIE, *words, "--json"],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=self._errors,
        )
        with contextlib.suppress(psutil.Error):
            lower = getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", _NICENESS)
            psutil.Process(self._process.pid).nice(lower)
        self._reader = threading.Thread(target=self._follow, daemon=True)
        self._reader.start()

    @property
    def is_running(self) -> bool:
        return self._state == "running"

    def _plan(self, jobs: list[dict[str, Any]]) -> None:
        self.targets, self._began = [Path(job["target"]) for job in jobs], time.monotonic()
        for job in jobs:
            with contextlib.suppress(OSError):
                size = Path(job["source"]).stat().st_size
                self._costs[job["source"]] = size * (_CLIP_COST if job["clip"] else 1)
        self._total = sum(self._costs.values())

    def _finish(self, source: str, outcome: str, notes: list[str]) -> None:
        cost, self._partly = self._costs.pop(source, 0), 0
        self._done += cost
        self._skipped += cost * (outcome in ("skipped", "failed"))
        self._outcomes[outcome] += 1
        remarks = self._remarks["failures" if outcome == "failed" else "notes"]
        name = source.removeprefix(str(self.source)).lstrip("/\\") or self.source.name
        texts = (note.replace("--overwrite replaces it", _IN_THE_WAY) for note in notes)
        remarks += [{"name": name, "text": text} for text in texts if len(remarks) < _MOST_LISTED]

    def _follow(self) -> None:
        with self._process, self._errors:
            for line in self._process.stdout or ():
                with contextlib.suppress(ValueError):  # A line that a kill cut short.
                    event = json.loads(line)
                    if "plan" in event:
                        self._plan(event["plan"])
                    elif "outcome" in event:
                        self._finish(**event)
                    elif event["of"]:
                        share = min(event["frames"] / event["of"], 1)
                        self._partly = share * self._costs.get(event["source"], 0)
            status = self._process.wait()
            self._errors.seek(0)
            last = self._errors.read().decode(errors="replace").strip().rpartition("\n")[2]
        for folder in {target.parent for target in self.targets}:
            files.remove_abandoned(folder, ())
        is_whole = status in (0, 1) and not self._costs and not last.startswith("auie ")
        if not (is_whole or self._is_cancelled):
            own = last.partition("auie enhance: ")[2]
            self._problem = own or f"it ended early, with status {status}. Memory may have run out"
        self._state = "done" if is_whole else "cancelled" if self._is_cancelled else "failed"

    def wait(self) -> None:
        self._reader.join()

    def cancel(self) -> None:
        """What is finished stays, and the same export goes on from there."""
        self._is_cancelled = True
        self._process.kill()
        self.wait()

    def status(self) -> dict[str, Any]:
        done, elapsed = self._done + self._partly, time.monotonic() - self._began
        worked = done - self._skipped
        return {
            "state": self._state,
            "out": str(self.out),
            "problem": self._problem,
            "files": self._outcomes.total() + len(self._costs),
            "outcomes": dict(self._outcomes),
            "share": done / self._total if self._total else 0,
            "seconds_left": elapsed * (self._total - done) / worked if worked > 0 else None,
            **self._remarks,
        }
