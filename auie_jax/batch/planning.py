"""Deciding which files to enhance, and where each one goes."""

import contextlib
import dataclasses
import functools
import os
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from auie_jax.batch import edits, naming
from auie_jax.batch.ledger import Ledger
from auie_jax.batch.sidecars import Sidecars, is_sidecar
from auie_jax.enhance.look_file import Look
from auie_jax.errors import UserError
from auie_jax.media import folders, formats

_PREVIEWS = (".lrf", ".lrv", ".thm")  # Action cameras' own small copies of their clips.


class Shard(NamedTuple):
    """One of `among` equal parts of a plan, numbered from 1."""

    number: int = 1
    among: int = 1


WHOLE = Shard()


class Job(NamedTuple):
    """`format` is the output's, and `is_conversion` says that the source's is another."""

    source: Path
    target: Path
    format: str
    is_conversion: bool = False


@dataclasses.dataclass
class Plan:
    """`passed_over` counts files by the reason. `originals` are known by `identity`.

    `all_jobs` has the other shards' too, which `--consistent` looks at. `looks` are for the sources
    that have one of their own.
    """

    all_jobs: list[Job] = dataclasses.field(default_factory=list)
    jobs: list[Job] = dataclasses.field(default_factory=list)
    sidecars: dict[Path, dict[Path, Path]] = dataclasses.field(default_factory=dict)
    looks: dict[Path, Look] = dataclasses.field(default_factory=dict)
    problems: list[tuple[Path, str]] = dataclasses.field(default_factory=list)
    passed_over: Counter[str] = dataclasses.field(default_factory=Counter)
    originals: set[tuple[int, int]] = dataclasses.field(default_factory=set)


def identity(path: Path) -> tuple[int, int]:
    """The same for every name of a file: links, and other cases where case doesn't count."""
    status = path.stat()
    return status.st_dev, status.st_ino


def _prefixes(sources: list[Path]) -> list[Path]:
    """Where each source goes under the output folder."""
    if len(sources) == 1 and sources[0].is_dir():
        return [Path()]
    absolute = [Path(os.path.abspath(source)) for source in sources]  # noqa: PTH100
    names = [Path(path.name) for path in absolute]
    if len(set(map(naming.key, names))) == len(names):
        return names
    if len({path.drive for path in absolute}) > 1:  # Two cards on Windows share no folder.
        return [Path(re.sub(r"\W+", "", path.drive), *path.parts[1:]) for path in absolute]
    parent = os.path.commonpath([path.parent for path in absolute])
    return [path.relative_to(parent) for path in absolute]


def _as_named(job: Job, out: Path) -> Job:
    """The one job of `auie enhance FILE -o FILE`. Another extension asks for another format."""
    suffix = out.suffix.lower()
    if suffix == job.source.suffix.lower() and job.is_conversion:
        raise UserError(f"{job.source} can't be written as {suffix}. Use {job.target.suffix}")
    wanted = job.format if suffix == job.source.suffix.lower() else formats.SUFFIXES[suffix]
    if formats.is_video(wanted) != formats.is_video(job.format):
        raise UserError(f"{job.source} can't be written as {suffix}")
    return Job(job.source, out, wanted, job.is_conversion or wanted != job.format)


def _job(plan: Plan, path: Path, target: Path, asked_for: bool) -> Job | None:
    """The job for a file, or None, with a note in `plan` of why not."""
    kind, suffix = None, path.suffix.lower()
    cause = f"not media ({suffix or 'no extension'})"
    if suffix in _PREVIEWS and not asked_for:
        cause = f"cameras' previews ({suffix})"
    elif path.is_file():
        try:
            kind = formats.identify(path)
        except formats.NoPictureError:
            cause = f"with no picture ({suffix})"
        else:
            if kind is None and (asked_for or formats.looks_like_media(path)):
                cause, asked_for = formats.UNREADABLE, True
    if kind:
        named = target.with_suffix(kind.suffix) if kind.suffix else target
        return Job(path, named, kind.format, bool(kind.suffix))
    if asked_for:
        plan.problems.append((path, cause))
    else:
        plan.passed_over[cause] += 1
    return None


def _note(plan: Plan, error: OSError) -> None:
    plan.problems.append((Path(error.filename), str(error.strerror)))


def _add_source(plan: Plan, source: Path, out: Path, prefix: Path, ledger: Ledger) -> list[Path]:
    """Returns the files that may be sidecars."""
    inner = source.is_dir() and out.resolve().is_relative_to(source.resolve())
    fresh: list[Job] = []
    earlier: list[Job] = []
    sidecars = []
    paths = folders.walk(source, functools.partial(_note, plan)) if source.is_dir() else [source]
    for path in paths:
        try:
            ours = bool(ledger.recipes(path))
            if inner and path.parent.resolve().is_relative_to(out.resolve()):
                plan.originals.update([] if ours else [identity(path)])
            elif is_sidecar(path):
                sidecars.append(path)
            elif job := _job(plan, path, out / prefix / path.relative_to(source), path == source):
                (earlier if ours else fresh).append(job)
                plan.originals.add(identity(path))
        except OSError as error:
            _note(plan, error)
    # Outputs of earlier runs are inputs only where the source holds nothing else.
    plan.jobs += fresh or earlier
    plan.passed_over += Counter({"earlier outputs": len(earlier) if fresh else 0})
    return sidecars


def _add_sidecars(plan: Plan, found: list[Path], sources: list[Path]) -> None:
    """A single file's sidecars come too, though they weren't named."""
    homes = {source.parent for source in sources if source.is_file()}
    beside = [path for home in homes for path in home.iterdir() if is_sidecar(path)]
    paths = {path for path in (*found, *beside) if path.is_file()}
    index = Sidecars(paths)
    plan.sidecars = {job.source: index.of(job.source, job.target) for job in plan.jobs}
    used = {path for names in plan.sidecars.values() for path in names}
    plan.originals.update(map(identity, used | (paths & set(found))))
    plan.passed_over += Counter({"sidecars without a file": len(set(found) - used)})


def _check_present(sources: Sequence[Path]) -> None:
    if missing := [source for source in sources if not source.exists()]:
        raise UserError(f"{missing[0]}: no such file or folder")


def _share(wanted: list[Job], shard: Shard) -> set[Path]:
    """The shard's sources. Those that compete for a name stay together."""
    names = sorted({naming.key(job.target) for job in wanted})
    ours = set(names[shard.number - 1 :: shard.among])
    return {job.source for job in wanted if naming.key(job.target) in ours}


def make_plan(given: Sequence[Path], out: Path, ledger: Ledger, shard: Shard = WHOLE) -> Plan:
    _check_present(given)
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
    sidecars = []
    for source, prefix in zip(sources, _prefixes(sources), strict=True):
        sidecars += _add_source(plan, source, out, prefix, ledger)
    if not (plan.jobs or plan.problems):
        raise UserError(f"no photos or videos in {', '.join(map(str, sources))}")
    ours = _share(plan.jobs, shard)
    if named:
        plan.jobs = [_as_named(job, out) for job in plan.jobs]
    else:
        jobs = {job.source: job for job in plan.jobs}
        names = naming.distinct({source: job.target for source, job in jobs.items()}, ledger)
        plan.jobs = sorted(job._replace(target=names[source]) for source, job in jobs.items())
    _add_sidecars(plan, sidecars, sources)
    plan.all_jobs, plan.jobs = plan.jobs, [job for job in plan.jobs if job.source in ours]
    if shard.number > 1:  # So that the shards' counts add up.
        plan.problems, plan.passed_over = [], Counter()
    return plan


def follow(plan: Plan, folder: Path, wanted: edits.Edits) -> None:
    """Gives the folder's files their own looks, and drops those that are left out."""
    found = {}
    for path in [*(job.source for job in plan.jobs), *(path for path, _ in plan.problems)]:
        with contextlib.suppress(KeyError, OSError):
            found[path] = wanted[edits.key_of(folder, path)]
    left = {path for path, edit in found.items() if edit.left_out}
    plan.looks = {path: edit.look for path, edit in found.items()}
    plan.jobs = [job for job in plan.jobs if job.source not in left]
    plan.problems = [problem for problem in plan.problems if problem[0] not in left]
    plan.passed_over += Counter({"left out": len(left)})


def listing(folder: Path, *, most: int) -> list[Path]:
    """The files that a plan for `folder` would take or fail on. It opens as few as it can."""
    plan, ledger, found = Plan(), Ledger(), {False: list[Path](), True: list[Path]()}
    for path in folders.walk(folder, functools.partial(_note, plan), most=most):
        with contextlib.suppress(OSError):
            is_named = formats.looks_like_media(path) and path.is_file()
            if is_named or (not is_sidecar(path) and _job(plan, path, path, False)):
                found[bool(ledger.recipes(path))].append(path)
    return found[False] or found[True]


def media_in(sources: Sequence[Path]) -> list[Job]:
    """The photos and clips among these files and folders, for a caller that only reads them."""
    _check_present(sources)
    plan = Plan()
    for source in sources:
        for path in folders.walk(source) if source.is_dir() else [source]:
            job = None if is_sidecar(path) else _job(plan, path, path, path == source)
            plan.jobs += [job] if job else []
    if not plan.jobs:
        nothing = f"no photos or videos in {', '.join(map(str, sources))}"
        raise UserError("{}: {}".format(*plan.problems[0]) if plan.problems else nothing)
    return plan.jobs
