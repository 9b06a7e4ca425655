"""Clocks, and the rows that benchmarks print."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping
from typing import NamedTuple

PYTHON = sys.executable
AUIE = (PYTHON, "-m", "auie_jax")
# A child's peak memory starts from its parent's, so a small parent goes in between.
_WATCHER = """
import resource, subprocess, sys, time
start = time.perf_counter()
status = subprocess.call(sys.argv[1:], stdout=sys.stderr)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
sys.exit(status)"""


class Usage(NamedTuple):
    seconds: float
    megabytes: float


def seconds(call: Callable[[], object], *, budget: float = 1.5) -> float:
    """The median of as many calls as fit in `budget` seconds, after one to warm up."""
    call()
    times: list[float] = []
    while sum(times) < budget:
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def interleaved(*calls: Callable[[], object], rounds: int = 5) -> list[float]:
    """Each call's time, from turns, so that a slow spell of the machine falls on all alike."""
    turns = [[seconds(call, budget=0.3) for call in calls] for _ in range(rounds)]
    return [statistics.median(times) for times in zip(*turns, strict=True)]


def process(*command: object, cold: bool = False, status: int = 0) -> Usage:
    """A whole process's time and peak memory. `cold` gives it an empty compilation cache."""
    with tempfile.TemporaryDirectory() as empty:
        environment: Mapping[str, str] = os.environ | (
            {"JAX_COMPILATION_CACHE_DIR": empty} if cold else {}
        )
        arguments = [PYTHON, "-c", _WATCHER, *map(str, command)]
        result = subprocess.run(arguments, env=environment, capture_output=True, text=True)
    if result.returncode != status:
        raise RuntimeError(f"{command} exited with {result.returncode}:\n{result.stderr[-2000:]}")
    elapsed, peak = map(float, result.stdout.split())
    return Usage(elapsed, peak / (1e6 if sys.platform == "darwin" else 1e6 / 1024))


def _duration(value: float) -> str:
    return f"{1e3 * value:.3g} ms" if value < 0.9995 else f"{value:.3g} s"


def row(case: str, ours: float, baseline: str = "", theirs: float = 0.0, note: str = "") -> None:
    """Prints a line of the Markdown table. The ratio is our time over the baseline's."""
    against = f"{baseline}: {_duration(theirs)} | {ours / theirs:.3g}" if baseline else " | "
    print(f"| {case} | {_duration(ours)} | {against} | {note} |", flush=True)


def peak(usage: Usage) -> str:
    return f"peak {usage.megabytes:.0f} MB"
