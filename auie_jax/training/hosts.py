"""The other processes of a multi-host run: joining them, agreeing with them, and losing one."""

import contextlib
import os
import sys
from collections.abc import Iterator

import jax
import numpy as np
from jax.experimental import multihost_utils

from auie_jax.errors import UserError

_LINK_WORDS = ("gloo", "nccl", "coordination", "barrier")  # In the errors of a broken link.


def join(coordinator: str | None, hosts: int | None, host_id: int | None) -> None:
    """Starts `jax.distributed` from the flags, or in an `srun` step of several tasks."""
    given = [value is not None for value in (coordinator, hosts, host_id)]
    in_slurm = "SLURM_STEP_NODELIST" in os.environ and os.environ.get("SLURM_NTASKS", "1") != "1"
    if not (any(given) or in_slurm):
        return
    if not (all(given) or in_slurm):
        raise UserError("several hosts need all of --coordinator, --hosts and --host-id")
    if hosts is not None and host_id is not None and not 0 <= host_id < hosts:
        raise UserError(f"--host-id must be from 0 to {hosts - 1}")
    jax.distributed.initialize(coordinator, hosts, host_id)


def on_any(condition: bool) -> bool:
    """Whether it holds on any host. Every host must ask at the same point."""
    if jax.process_count() == 1:
        return condition
    return bool(multihost_utils.process_allgather(np.asarray(condition)).any())


@contextlib.contextmanager
def watched() -> Iterator[None]:
    """Ends this process with one line if it loses the others. JAX would wait minutes for them."""
    try:
        yield
    except (jax.errors.JaxRuntimeError, ValueError) as error:
        cause = str(error).partition("\n")[0]
        if jax.process_count() == 1 or not any(word in cause.lower() for word in _LINK_WORDS):
            raise
        advice = "Start them all again to resume from the last checkpoint"
        print(f"\nauie train: another host has stopped. {advice}", file=sys.stderr, flush=True)
        os._exit(1)
