"""Deciding which files to enhance, and where each one goes."""

import dataclasses
import itertools
import os
import unicodedata
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from auie_jax.batch.ledger import Ledger
from auie_jax.errors import UserError
from auie_jax.media import folders, formats


class Job(NamedTuple):
    """`format` is the output's: a value of `formats.SUFFIXES`."""

    source: Path
    target: Path
    format: str


@dataclasses.dataclass
class Plan:
    jobs: list[Job] = dataclasses.field(default_factory=list)
    problems: list[tuple[Path, str]] = dataclasses.field(default_factory=list)
    passed_over: int = 0
    originals: set[tuple[int, int]] = dataclasses.field(default_factory=set)  # By `identity`.


def identity(path: Path) -> tuple[int, int]:
    """The same for every name of a file: links, and other cases where case doesn't count."""
    status = path.stat()
    return status.st_dev, status.st_ino


def _key(path: Path) -> str:
    """Names that a memory card or a Mac would take for the same."""
    return unicodedata.normalize("NFC", str(path)).casefold()


def _prefixes(sources: list[Path]) -> list[Path]:
    """Where each source goes under the output folder."""
    if len(sources) == 1 and sources[0].is_dir():
        return [Path()]
    absolute = [Path(os.path.abspath(source)) for source in sources]  # noqa: PTH100
    names = [Path(path.name) for path in absolute]
    if len(set(map(_key, names))) == len(names):
        return names
    parent = os.path.commonpath([path.parent for path in absolute])
    return [path.relative_to(parent) for path in absolute]


def _distinct(jobs: list[Job]) -> Iterator[Job]:
    """Numbers the targets that would collide. A file that keeps its own name has first claim."""
    wanted, taken = {_key(job.target) for job in jobs}, set()
    for job in sorted(jobs, key=lambda job: job.source.name != job.target.name):
        target = job.target
        if _key(target) in taken:
            numbered = (target.with_stem(f"{target.stem}-{n}") for n in itertools.count(2))
            target = next(t for t in numbered if _key(t) not in wanted and _key(t) not in taken)
        taken.add(_key(target))
        yield job._replace(target=target)


def _as_named(job: Job, out: Path) -> Job:
    """The one job of `auie enhance FILE -o FILE`. Another extension asks for another format."""
    suffix = out.suffix.lower()
    wanted = job.format if suffix == job.source.suffix.lower() else formats.SUFFIXES[suffix]
    if formats.is_video(wanted) != formats.is_video(job.format):
        raise UserError(f"{job.source} can't be written as {suffix}")
    return Job(job.source, out, wanted)


def _job(plan: Plan, path: Path, target: Path, asked_for: bool) -> Job | None:
    """The job for a file, or None, with a note in `plan` of why not."""
    kind = formats.identify(path) if path.is_file() else None
    if kind == formats.UNSUPPORTED or (kind is None and asked_for):
        plan.problems.append((path, "it isn't a photo or a video in a supported format"))
    elif kind is None:
        plan.passed_over += 1
    elif kind == formats.RAW:
        return Job(path, target.with_suffix(".tif"), "TIFF")
    else:
        return Job(path, target, kind)
    return None


def _add_source(plan: Plan, source: Path, out: Path, prefix: Path, ledger: Ledger) -> None:
    def note(error: OSError) -> None:
        plan.problems.append((Path(error.filename), str(error.strerror)))

    inner = source.is_dir() and out.resolve().is_relative_to(source.resolve())
    fresh: list[Job] = []
    earlier: list[Job] = []
    for path in folders.walk(source, note) if source.is_dir() else [source]:
        try:
            ours = bool(ledger.recipes(path))
            if inner and path.parent.resolve().is_relative_to(out.resolve()):
                plan.originals.update([] if ours else [identity(path)])
            elif job := _job(plan, path, out / prefix / path.relative_to(source), path == source):
                (earlier if ours else fresh).append(job)
                plan.originals.add(identity(path))
        except OSError as error:
            note(error)
    # Outputs of earlier runs are inputs only where the source holds nothing else.
    plan.jobs += fresh or earlier
    plan.passed_over += len(earlier) if fresh else 0


def make_plan(given: Sequence[Path], out: Path, ledger: Ledger) -> Plan:
    if missing := [source for source in given if not source.exists()]:
        raise UserError(f"{missing[0]}: no such file or folder")
    sources = list({source.resolve(): source for source in given}.values())
    if out.exists() and any(out.samefile(source) for source in sources):
        raise UserError(f"-o {out} is also the input, and originals are never overwritten")
    one_file = len(sources) == 1 and sources[0].is_file() and not out.is_dir()
    named = one_file and out.suffix.lower() in (
        *formats.SUFFIXES,
        sources[0].suffix.lower() or None,
    )
    if not named and (
        out.is_file() or (out.suffix.lower() in formats.SUFFIXES and not out.is_dir())
    ):
        raise UserError(f"-o {out} names a file, but this call needs a folder")

    plan = Plan()
    for source, prefix in zip(sources, _prefixes(sources), strict=True):
        _add_source(plan, source, out, prefix, ledger)
    if not (plan.jobs or plan.problems):
        raise UserError(f"no photos or videos in {', '.join(map(str, sources))}")
    plan.jobs = (
        [_as_named(job, out) for job in plan.jobs] if named else sorted(_distinct(plan.jobs))
    )
    return plan
