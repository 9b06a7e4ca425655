"""Orbax checkpoints: the latest, to resume from, and the best, to export."""

import operator
from pathlib import Path
from typing import Any

import jax
import orbax.checkpoint as ocp
from orbax.checkpoint.checkpoint_managers import AnyPreservationPolicy, BestN, LatestN

from auie_jax.errors import Failure, UserError
from auie_jax.training.state import State


class Checkpoints:
    """States go in and come out as NumPy, so they fit any number of devices and hosts."""

    def __init__(self, folder: Path) -> None:
        score = operator.itemgetter("psnr")
        best = BestN(get_metric_fn=score, n=1, keep_checkpoints_without_metrics=False)
        options = ocp.CheckpointManagerOptions(
            best_fn=score,
            preservation_policy=AnyPreservationPolicy([LatestN(1), best]),
            enable_async_checkpointing=False,
            cleanup_tmp_directories=True,
        )
        self._manager = ocp.CheckpointManager(folder.resolve(), options=options)

    def latest_step(self) -> int | None:
        return self._manager.latest_step()

    def best_step(self) -> int | None:
        """The step with the best validation PSNR, or the latest where none was validated."""
        return self._manager.best_step() or self.latest_step()

    def save(self, state: State, psnr: float | None) -> None:
        """Returns once the checkpoint is whole on disk."""
        try:
            self._manager.save(
                int(state.step),
                args=ocp.args.StandardSave(jax.device_get(state)),
                metrics=None if psnr is None else {"psnr": float(psnr)},
                force=True,
            )
        except ValueError as error:  # How TensorStore reports a write that failed.
            cause = str(error).partition(" [")[0]
            raise Failure(
                f"step {state.step} couldn't be saved. Earlier checkpoints are kept. {cause}"
            ) from error

    def restore(self, step: int | None, like: Any) -> State:
        """`like` is a state of NumPy arrays. Orbax doesn't check shapes: `workdir` does."""
        try:
            return self._manager.restore(step, args=ocp.args.StandardRestore(like))
        except Exception as error:  # Orbax and TensorStore raise plain `Exception` among others.
            folder = self._manager.directory / str(step)
            raise UserError(
                f"the checkpoint {folder} can't be read ({error}). "
                "Move it away to resume from an earlier one."
            ) from error
