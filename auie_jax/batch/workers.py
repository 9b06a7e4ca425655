"""Running a plan: every file is done, skipped or named as failed, and the rest go on."""

import dataclasses
import functools
import os
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import tqdm

from auie_jax import files, parallel
from auie_jax.batch import consistency, photo_step
from auie_jax.batch.ledger import Ledger, stamp
from auie_jax.batch.planning import Job, Plan, identity
from auie_jax.batch.settings import Settings
from auie_jax.enhance.enhancer import Enhancer
from auie_jax.errors import UserError
from auie_jax.media import formats


class Batch(NamedTuple):
    plan: Plan
    settings: Settings
    ledger: Ledger


class Step(NamedTuple):
    """How one kind of file is made. `details` are the settings that change its result."""

    write: Callable[[Enhancer, Settings, Job, Path], None]
    enhancer: Enhancer
    details: object

    def recipe(self, source: Path) -> str:
        model, strength = self.enhancer.model, self.enhancer.strength
        return f"{stamp(source)} {model.digest} x{strength} {self.details}"


def _is_done(batch: Batch, job: Job, recipe: str) -> bool:
    """Raises if a file that must not be replaced is in the way."""
    if not job.target.exists():
        return False
    if identity(job.target) in batch.plan.originals:
        raise UserError(f"{job.target} is an original, and is never overwritten")
    if batch.settings.overwrite:
        return False
    if recipe in batch.ledger.recipes(job.target):
        return True
    cause = "wasn't made from this file with these settings"
    raise UserError(f"{job.target} exists, and {cause}. --overwrite replaces it")


def _work(batch: Batch, step: Step, job: Job) -> str:
    recipe = step.recipe(job.source)
    if _is_done(batch, job, recipe):
        return "skipped"
    with files.replacing(job.target) as partial:
        step.write(step.enhancer, batch.settings, job, partial)
        times = job.source.stat()
        os.utime(partial, ns=(times.st_atime_ns, times.st_mtime_ns))
        batch.ledger.record(job.target, partial, recipe)
    return "done"


def _outcomes(batch: Batch, enhancer: Enhancer) -> Iterator[tuple[Job, Callable[[], str]]]:
    """Each job, with a call that waits for its outcome or raises its error."""
    settings, jobs = batch.settings, batch.plan.jobs
    if stills := [job for job in jobs if not formats.is_video(job.format)]:
        sources = [job.source for job in stills]
        shared = consistency.consistent(enhancer, sources) if settings.consistent else enhancer
        step = Step(photo_step.write, shared, (settings.quality, settings.compare))
        for job, future in parallel.in_order(functools.partial(_work, batch, step), stills):
            yield job, future.result
    if videos := [job for job in jobs if formats.is_video(job.format)]:
        from auie_jax.batch import clip_step  # A card of photos needn't wait for FFmpeg to load.

        step = Step(clip_step.write, enhancer, dataclasses.astuple(settings.encoding))
        # A video's encoder has threads of its own, and in this thread Ctrl-C stops it at once.
        for job in videos:
            yield job, functools.partial(_work, batch, step, job)


def _describe(error: Exception) -> str:
    cause = getattr(error, "strerror", None) or str(error) or type(error).__name__
    return f"{cause} ({place})" if (place := getattr(error, "filename", None)) else cause


def run(batch: Batch, enhancer: Enhancer) -> Counter[str]:
    """Returns the counts of "done", "skipped" and "failed"."""
    plan = batch.plan
    for folder in {job.target.parent for job in plan.jobs}:
        files.remove_abandoned(folder)
    for path, cause in plan.problems:
        print(f"{path}: {cause}", file=sys.stderr)
    counts = Counter(failed=len(plan.problems))
    outcomes = _outcomes(batch, enhancer)
    for job, outcome in tqdm.tqdm(outcomes, "Enhancing", len(plan.jobs), leave=False, unit="file"):
        try:
            counts[outcome()] += 1
        except Exception as error:  # Whatever one file does to a codec, the card goes on.
            counts["failed"] += 1
            tqdm.tqdm.write(f"{job.source}: {_describe(error)}", file=sys.stderr)
    return counts
