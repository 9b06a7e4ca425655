"""Running a plan: every file is done, skipped or named as failed, and the rest go on."""

import contextlib
import dataclasses
import errno
import filecmp
import functools
import os
import shutil
import sys
from collections import defaultdict
from collections.abc import Callable, Generator
from pathlib import Path
from typing import NamedTuple, TypeVar

import tqdm

from auie_jax import files, parallel
from auie_jax.batch import freezing, photo_step
from auie_jax.batch.ledger import Ledger, stamp
from auie_jax.batch.planning import Job, Plan, identity
from auie_jax.batch.settings import Result, Settings
from auie_jax.batch.tally import Tally
from auie_jax.enhance import loading
from auie_jax.enhance.enhancer import Enhancer
from auie_jax.errors import Failure, UserError
from auie_jax.media import formats

Made = TypeVar("Made")
_DISK_FULL = (errno.ENOSPC, errno.EDQUOT)


class Batch(NamedTuple):
    plan: Plan
    settings: Settings
    ledger: Ledger


class Step(NamedTuple):
    """How one kind of file is made. `details` are the settings that change its result."""

    write: Callable[[Enhancer, Settings, Job, Path], Result]
    enhancer: Enhancer
    details: object


def _is_done(batch: Batch, target: Path, recipe: str) -> bool:
    """Raises if a file that must not be replaced is in the way."""
    if not target.exists():
        return False
    if identity(target) in batch.plan.originals:
        raise UserError(f"{target} is an original, and is never overwritten")
    if batch.settings.overwrite:
        return False
    if recipe in batch.ledger.recipes(target):
        return True
    if batch.settings.update and recipe.partition(" ")[0] in batch.ledger.sources(target):
        return False
    cause = "wasn't made from this file with these settings"
    raise UserError(f"{target} exists, and {cause}. --overwrite replaces it")


def _make(
    batch: Batch, source: Path, target: Path, recipe: str, write: Callable[[Path], Made]
) -> Made | None:
    """What `write` returns, or None if an earlier run made the file."""
    if _is_done(batch, target, recipe):
        return None
    with files.replacing(target) as partial:
        made = write(partial)
        times = source.stat()
        os.utime(partial, ns=(times.st_atime_ns, times.st_mtime_ns))
        batch.ledger.record(target, partial, recipe)
    return made


def _work(batch: Batch, step: Step, job: Job) -> Result | None:
    look = batch.plan.looks.get(job.source)
    enhancer = loading.enhancer_of(look) if look else step.enhancer
    recipe = f"{stamp(job.source)} {enhancer.model.digest} {enhancer.controls} {step.details}"
    write = functools.partial(step.write, enhancer, batch.settings, job)
    return _make(batch, job.source, job.target, recipe, write)


def _copy_sidecars(batch: Batch, job: Job, tally: Tally) -> None:
    """One that is in the way stays, with a note: an editor may have saved work in it."""
    for source, target in batch.plan.sidecars[job.source].items():
        if target.is_file() and filecmp.cmp(source, target, shallow=False):
            continue
        if target.exists() and not (batch.settings.overwrite or batch.ledger.recipes(target)):
            tally.notes.append(
                (source, f"it wasn't copied, because another {target.name} is there")
            )
            continue
        replacing = batch._replace(settings=dataclasses.replace(batch.settings, overwrite=True))
        _make(
            replacing,
            source,
            target,
            f"{stamp(source)} copy",
            functools.partial(shutil.copyfile, source),
        )
        tally.sidecars += 1


def _outcomes(
    batch: Batch, enhancer: Enhancer
) -> Generator[tuple[Job, Callable[[], Result | None]]]:
    """Each job, with a call that waits for its outcome or raises its error."""
    settings, jobs = batch.settings, batch.plan.jobs
    if stills := [job for job in jobs if not formats.is_video(job.format)]:
        sources = [job.source for job in batch.plan.all_jobs if not formats.is_video(job.format)]
        shared = freezing.consistent(enhancer, sources) if settings.consistent else enhancer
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
    place = getattr(error, "filename", None)
    return f"{cause} ({place})" if place and not str(place).endswith(".partial") else cause


def _count(batch: Batch, job: Job, result: Result | None, tally: Tally) -> None:
    _copy_sidecars(batch, job, tally)
    outcome = "skipped" if result is None else "untouched" if result.is_untouched else "corrected"
    notes = result.notes if result else []
    setattr(tally, outcome, getattr(tally, outcome) + 1)
    tally.notes += [(job.source, note) for note in notes]
    batch.settings.report({"source": str(job.source), "outcome": outcome, "notes": notes})


def _fail(batch: Batch, source: Path, cause: str, tally: Tally) -> None:
    tally.failures.append((source, cause))
    tqdm.tqdm.write(f"{source}: {cause}", file=sys.stderr)
    batch.settings.report({"source": str(source), "outcome": "failed", "notes": [cause]})


def _announce(batch: Batch) -> None:
    jobs = [
        {"source": str(source), "target": str(target), "clip": formats.is_video(format)}
        for source, target, format, _ in batch.plan.jobs
    ]
    batch.settings.report({"plan": jobs})


def run(batch: Batch, enhancer: Enhancer) -> Tally:
    """Raises `Failure` if the disk fills up, since every later file would fail too."""
    plan = batch.plan
    names = defaultdict(list)
    for job in plan.jobs:
        for target in (job.target, *plan.sidecars[job.source].values()):
            names[target.parent].append(target.name)
    for folder, inside in names.items():
        files.remove_abandoned(folder, inside)
    tally = Tally(plan.passed_over)
    _announce(batch)
    for path, cause in plan.problems:
        _fail(batch, path, cause, tally)
    with (
        contextlib.closing(_outcomes(batch, enhancer)) as outcomes,
        tqdm.tqdm(
            outcomes, "Enhancing", len(plan.jobs), leave=False, unit="file", disable=None
        ) as progress,
    ):
        for job, outcome in progress:
            try:
                _count(batch, job, outcome(), tally)
            except Exception as error:  # Whatever one file does to a codec, the card goes on.
                if getattr(error, "errno", None) in _DISK_FULL:
                    advice = "Free some space, and run the same command to go on"
                    raise Failure(
                        f"the disk is full, so {job.target} wasn't written. {advice}"
                    ) from error
                _fail(batch, job.source, _describe(error), tally)
    return tally
