"""Which of our additions earn their place in `paper_plus`, judged on validation pairs alone."""

from collections.abc import Callable, Sequence

from auie_jax.models.architecture import ADDITIONS
from experiments.ablations import Scores, compare, held_out, measure
from experiments.lab import Lab, having


def choose(score: Callable[[Sequence[str]], Scores]) -> tuple[list[str], Scores]:
    """The additions to keep, and the scores of every variant that was tried.

    While all of them together beat those kept, by PSNR on some set and beyond its interval, the one
    that adds most is kept too. So one that only helps beside another still gets its turn.
    """
    kept: list[str] = []
    everything = having(*ADDITIONS)
    tried = score([having(), *map(having, ADDITIONS), everything])
    columns = [heading for heading in tried[everything] if heading.endswith("psnr")]
    while (base := having(*kept)) != everything:
        gains = compare({base: tried[base]} | tried).differences
        if all(gains[column][everything][1] <= 0 for column in columns):
            break
        steps = {having(*kept, name): name for name in ADDITIONS if name not in kept}
        tried |= score([variant for variant in steps if variant not in tried])
        kept.append(steps[max(steps, key=lambda v: sum(tried[v][c].mean() for c in columns))])
    return kept, tried


def additions(lab: Lab) -> None:
    """Every variant that the choice tried, against the one that it chose."""

    def score(names: Sequence[str]) -> Scores:
        lab.train(names, lab.seeds)
        return measure(lab, names, held_out(lab, "validation")) if names else {}

    kept, tried = choose(score)
    chosen = having(*kept)
    lab.write("additions", compare({chosen: tried[chosen]} | tried).table)
