"""Tables 1 to 3 and Figure 10: the methods side by side."""

from collections.abc import Iterable, Mapping, Sequence

from auie_jax.evaluation.study import Case
from auie_jax.evaluation.tables import Table
from auie_jax.media.photo import rgb8
from experiments import plots, printed
from experiments.lab import FOLDERS, NO_REFERENCE, PAIRED, Lab, Summary, cell, mean

STYLES = ("blue", "green", "haze", "low-light")


def _by_group(
    table: Mapping[str, Sequence[float]], groups: Iterable[str]
) -> dict[str, dict[str, Sequence[float]]]:
    """A printed table, which has two metrics for each group."""
    return {
        method: {name: values[2 * i : 2 * i + 2] for i, name in enumerate(groups)}
        for method, values in table.items()
    }


def _table(
    groups: Mapping[str, Summary | None],
    metrics: Sequence[str],
    paper: Mapping[str, Mapping[str, Sequence[float]]],
) -> Table:
    """A column for each group and metric. A group without images is None."""
    columns = [(name, group, metric) for name, group in groups.items() for metric in metrics]
    rows = [["method", *(f"{n} ({g['images'] if g else 0}) {m}" for n, g, m in columns)]]
    for method in next(filter(None, groups.values()))["methods"]:
        rows.append([method, *(cell(m, mean(g, method, m)) if g else "" for _, g, m in columns)])
    for method, values in paper.items():
        given = {name: dict(zip(metrics, found, strict=True)) for name, found in values.items()}
        if given.keys() & groups:
            cells = (cell(m, given[name][m]) if name in given else "" for name, _, m in columns)
            rows.append([f"{method}, as printed", *cells])
    return Table(rows)


def table1(lab: Lab) -> None:
    """The held-out pairs. SUID's get the paper's figures beside them."""
    methods = lab.compared_methods()
    groups = {s: lab.score(f"table1-{s}", lab.cases(s), methods, PAIRED) for s in lab.paired_sets()}
    lab.write("table1", _table(groups, PAIRED, _by_group(printed.TABLE_1, ["suid"])))


def table2(lab: Lab) -> None:
    """U45, Challenge60 and RUIE."""
    methods = lab.compared_methods()
    groups = {name: lab.score(f"table2-{name}", lab.cases(name), methods) for name in FOLDERS}
    lab.write("table2", _table(groups, NO_REFERENCE, _by_group(printed.TABLE_2, FOLDERS)))


def _style(case: Case) -> str:
    """The paper's labels weren't published. U45 has its own; the rest go by their mean colour."""
    if case.style in STYLES:
        return case.style
    red, green, blue = colour = rgb8.read_rgb(case.path).mean((0, 1)) / 255
    if colour.mean() < 0.25:
        return "low-light"
    if red > 0.65 * colour.max():
        return "haze"
    return "blue" if blue > green else "green"


def table3(lab: Lab) -> None:
    """U45 and Challenge60 by style, with Figure 10."""
    cases = [
        case._replace(style=_style(case)) for case in lab.cases("U45") + lab.cases("Challenge60")
    ]
    styles = lab.score("table3", cases, lab.compared_methods())["styles"]
    paper = _by_group(printed.TABLE_3, STYLES)
    lab.write("table3", _table({s: styles.get(s) for s in STYLES}, NO_REFERENCE, paper))
    plots.by_style(styles, NO_REFERENCE, lab.out / "figure10.png")
