"""What became of each file, and the last lines of a run, which say so."""

import dataclasses
from collections import Counter
from pathlib import Path

_MOST_REPEATED = 20  # Failures that are listed again at the end.


@dataclasses.dataclass
class Tally:
    """`untouched` files needed no correction. `skipped` ones were done by an earlier run."""

    passed_over: Counter[str]
    corrected: int = 0
    untouched: int = 0
    skipped: int = 0
    sidecars: int = 0
    failures: list[tuple[Path, str]] = dataclasses.field(default_factory=list)
    notes: list[tuple[Path, str]] = dataclasses.field(default_factory=list)

    def lines(self) -> list[str]:
        lines = [f"Note: {path}: {note}." for path, note in self.notes]
        if self.passed_over:
            reasons = (f"{count} {cause}" for cause, count in self.passed_over.most_common())
            lines.append(f"Passed over: {', '.join(reasons)}.")
        causes = Counter(cause.partition(" (")[0] for _, cause in self.failures)
        if len(self.failures) <= _MOST_REPEATED:
            lines += [f"Failed: {path}: {cause}" for path, cause in self.failures]
        else:
            lines += [
                f"Failed: {n} files: {cause}" for cause, n in causes.most_common(_MOST_REPEATED)
            ]
        done = (
            f"{self.corrected} corrected, {self.untouched} left as they were (no correction needed)"
        )
        totals = (
            f"{self.corrected + self.untouched} done, "
            f"{self.skipped} skipped{' (already done)' * bool(self.skipped)}, "
            f"{len(self.failures)} failed, {self.passed_over.total()} passed over."
        )
        copied = f", with {self.sidecars} sidecars" * bool(self.sidecars)
        return [*lines, f"{done}{copied}.", totals]
