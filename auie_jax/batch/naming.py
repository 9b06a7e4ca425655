"""Giving every source an output name of its own, and the same one on every run."""

import itertools
import unicodedata
from collections.abc import Iterator
from pathlib import Path

from auie_jax.batch.ledger import Ledger, stamp

_MOST_GAP = 8  # How many numbers in a row may be unused before an earlier run's name.


def key(path: Path) -> str:
    """Names that a memory card or a Mac would take for the same."""
    return unicodedata.normalize("NFC", str(path)).casefold()


def _numbered(target: Path) -> Iterator[Path]:
    return (target.with_stem(f"{target.stem}-{n}") for n in itertools.count(2))


def _earlier_name(source: Path, target: Path, ledger: Ledger) -> Path | None:
    """The name that this source's output already has, if it has one."""
    mark, gap = None, 0
    for name in itertools.chain([target], _numbered(target)):
        if makers := ledger.sources(name):
            mark, gap = mark or stamp(source), 0
            if mark in makers:
                return name
        elif (gap := gap + 1) > _MOST_GAP:
            break
    return None


def distinct(wanted: dict[Path, Path], ledger: Ledger) -> dict[Path, Path]:
    """Source to target, with the targets numbered that would collide.

    A name goes first to the source whose output has it, and then to one that is so named.
    """
    demand = set(map(key, wanted.values()))
    order = sorted(wanted, key=lambda source: (source.name != wanted[source].name, source))
    earlier = {source: _earlier_name(source, wanted[source], ledger) for source in order}
    given: dict[Path, Path] = {}
    taken: set[str] = set()
    # A source with its plain name goes first, so that a copy of it can't take that name.
    for source in sorted(order, key=lambda source: earlier[source] != wanted[source]):
        if (name := earlier[source]) and key(name) not in taken:
            given[source] = name
            taken.add(key(name))
    for source in (source for source in order if source not in given):
        name = wanted[source]
        if key(name) in taken:
            free = (n for n in _numbered(name) if key(n) not in demand and key(n) not in taken)
            name = next(n for n in free if not ledger.sources(n))
        given[source] = name
        taken.add(key(name))
    return given
