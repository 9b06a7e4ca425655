"""The cores and the memory that this process may use, in a container or a Slurm job too."""

import contextlib
import functools
import math
import os
from collections.abc import Iterator
from pathlib import Path

ROOT = Path("/")


def _limits(root: Path, controller: str, *names: str) -> Iterator[list[int]]:
    """The numbers in these files, for each control group above this process that has them."""
    with contextlib.suppress(OSError):
        for line in (root / "proc/self/cgroup").read_text().splitlines():
            _, controllers, group = line.split(":", 2)
            if controller not in controllers.split(","):
                continue
            inner = Path(group.lstrip("/"))
            for place in (inner, *inner.parents):
                folder = root / "sys/fs/cgroup" / controller / place
                with contextlib.suppress(OSError, ValueError):  # "max" means no limit.
                    yield [int(n) for name in names for n in (folder / name).read_text().split()]


def _visible_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@functools.cache
def cores(root: Path = ROOT) -> int:
    quotas = [
        *_limits(root, "", "cpu.max"),
        *_limits(root, "cpu", "cpu.cfs_quota_us", "cpu.cfs_period_us"),
    ]
    return min(
        [_visible_cores(), *(math.ceil(time / period) for time, period in quotas if time > 0)]
    )


def codec_threads() -> int:
    """0 leaves it to FFmpeg, which knows of no quota, and holds frames for each of its threads."""
    return cores() + 1 if cores() < _visible_cores() else 0


def memory(root: Path = ROOT) -> int:
    """In bytes."""
    import psutil

    limits = [*_limits(root, "", "memory.max"), *_limits(root, "memory", "memory.limit_in_bytes")]
    return min([int(psutil.virtual_memory().available), *(limit for (limit,) in limits)])
