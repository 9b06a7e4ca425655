"""The other processes of a multi-host run: joining them, and agreeing with them."""

import contextlib
import ctypes
import os
import re
import signal
import sys
from collections.abc import Iterator
from typing import NoReturn

import jax
import numpy as np
from jax.experimental import multihost_utils

from auie_jax.errors import Failure, UserError

_LOST_TOUCH = re.compile("gloo|nccl|coordination service|barrier", re.IGNORECASE)


def _leave(_: int = 0) -> NoReturn:
    """Skips Python's own ending, where JAX would wait for the host that is gone."""
    print(
        "auie train: lost touch with another host. Checkpoints are kept, and the same command on "
        "every host resumes from the last.",
        file=sys.stderr,
        flush=True,
    )
    os._exit(1)


# JAX aborts, from a thread of its own, when a host is lost. A Python handler would never be run.
_ON_ABORT = ctypes.CFUNCTYPE(None, ctypes.c_int)(_leave)


@contextlib.contextmanager
def joined(coordinator: str | None, hosts: int | None, host_id: int | None) -> Iterator[None]:
    """Starts `jax.distributed` from the flags, or in an `srun` step of several tasks."""
    given = [value is not None for value in (coordinator, hosts, host_id)]
    in_slurm = "SLURM_STEP_NODELIST" in os.environ and os.environ.get("SLURM_NTASKS", "1") != "1"
    if not (any(given) or in_slurm):
        yield
        return
    if not (all(given) or in_slurm):
        raise UserError("several hosts need all of --coordinator, --hosts and --host-id")
    if hosts is not None and host_id is not None and not 0 <= host_id < hosts:
        raise UserError(f"--host-id must be from 0 to {hosts - 1}")
    if sys.platform != "win32":
        ctypes.CDLL(None).signal(signal.SIGABRT, _ON_ABORT)
    jax.distributed.initialize(coordinator, hosts, host_id)
    try:
        yield
    except (jax.errors.JaxRuntimeError, ValueError, Failure) as error:
        if _LOST_TOUCH.search(str(error)):
            _leave()
        raise


def on_any(condition: bool) -> bool:
    """Whether it holds on any host. Every host must ask at the same point."""
    if jax.process_count() == 1:
        return condition
    return bool(multihost_utils.process_allgather(np.asarray(condition)).any())
