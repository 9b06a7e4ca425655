"""The other processes of a multi-host run: joining them, and agreeing with them."""

import os

import jax
import numpy as np
from jax.experimental import multihost_utils

from auie_jax.errors import UserError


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
