"""Which images and methods are compared. Every file is located before any is scored."""

import dataclasses
from collections.abc import Mapping, Sequence
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

import auie_jax
from auie_jax.data import pairing
from auie_jax.errors import UserError
from auie_jax.evaluation import outside
from auie_jax.evaluation.protocol import Metric, Protocol
from auie_jax.media import spreadsheets
from auie_jax.media.photo import rgb8

if TYPE_CHECKING:  # Scoring alone needs no JAX.
    from auie_jax.enhance.enhancer import Enhancer

RAW = "raw"


class Case(NamedTuple):
    """One image, with its reference and other methods' results for it."""

    name: str
    style: str
    path: Path
    reference: Path | None
    outputs: dict[str, Path]


@dataclasses.dataclass(frozen=True)
class Study:
    protocol: Protocol
    cases: list[Case]
    models: dict[str, "Enhancer"]
    sources: Mapping[str, object]  # Where everything came from, for the record.
    joined: Mapping[str, outside.Column] = dataclasses.field(default_factory=dict)

    @property
    def columns(self) -> dict[str, Metric]:
        return self.protocol.columns | {name: column.metric for name, column in self.joined.items()}

    @property
    def methods(self) -> list[str]:
        return [RAW, *self.models, *self.cases[0].outputs]

    def load(
        self, case: Case, original: np.ndarray
    ) -> tuple[dict[str, np.ndarray], np.ndarray | None]:
        """Every method's image and the reference, at the protocol's size."""
        size = self.protocol.size

        def sized(image: np.ndarray) -> np.ndarray:
            return rgb8.resize(image, size) if size else image

        def read_beside(path: Path) -> np.ndarray:
            image = rgb8.read_rgb(path)
            if image.shape not in (original.shape, (size, size, 3)):
                found, wanted = (f"{a.shape[1]}x{a.shape[0]}" for a in (image, original))
                advice = f"or {size}x{size}" if size else "(use --size N for results made at NxN)"
                raise UserError(f"{path} is {found}, not {wanted} like {case.name} {advice}")
            return sized(image)

        raw = sized(original)
        results = {RAW: raw} | {name: model(raw) for name, model in self.models.items()}
        results |= {name: read_beside(path) for name, path in case.outputs.items()}
        return results, read_beside(case.reference) if case.reference else None


def _styles(names: list[str], table: Path | None) -> list[str]:
    """From a CSV of file and style, or else from the first level of subfolders."""
    if table is None:
        folders = [PurePosixPath(name).parts[0] if "/" in name else "" for name in names]
        return (
            [folder or "(top level)" for folder in folders]
            if len(set(folders)) > 1
            else [""] * len(names)
        )
    styles: dict[str, str] = {}
    spellings: dict[str, str] = {}
    for row in spreadsheets.read_table(table, ["file", "style"]):
        style = spellings.setdefault(row["style"].casefold(), row["style"])
        if styles.setdefault(row["file"], style) != style:
            raise UserError(f"{table} gives {row['file']} two styles")
    return [styles[file] for file in pairing.Index(styles, table).find_all(names)]


def load_models(models: Mapping[str, str]) -> dict[str, "Enhancer"]:
    return {name: auie_jax.load(model) for name, model in models.items()}


def plan(
    folder: Path,
    protocol: Protocol,
    *,
    reference: Path | None = None,
    only: Path | None = None,
    styles: Path | None = None,
    models: Mapping[str, str] | None = None,
    outputs: Mapping[str, Path] | None = None,
    scores: Sequence[Path] = (),
) -> Study:
    """`models` and `outputs` map a row's name to a model, or to a folder of results."""
    models, outputs = models or {}, outputs or {}
    names = pairing.image_names(folder)
    if only:
        names = sorted(set(pairing.Index(names, folder).find_all(spreadsheets.read_list(only))))
    references: Sequence[Path | None] = (
        pairing.counterparts(names, reference) if reference else [None] * len(names)
    )
    results = {method: pairing.counterparts(names, path) for method, path in outputs.items()}
    cases = [
        Case(
            name, style, folder / name, references[i], {m: found[i] for m, found in results.items()}
        )
        for i, (name, style) in enumerate(zip(names, _styles(names, styles), strict=True))
    ]
    sources = {
        "images": str(folder),
        "reference": reference and str(reference),
        "list": only and str(only),
        "outputs": {name: str(path) for name, path in outputs.items()},
    }
    joined: dict[str, outside.Column] = {}
    for column in (c for path in scores for c in outside.read(path, [RAW, *models, *outputs])):
        name = column.heading
        if name in protocol.columns or (
            name in joined and column.cells.keys() & joined[name].cells
        ):
            name = f"{name} ({column.source.stem})"
        earlier = joined[name].cells if name in joined else {}
        if column.cells.keys() & earlier:
            raise UserError(f"{column.source} repeats scores that another file gives")
        joined[name] = dataclasses.replace(column, cells=earlier | column.cells)
    return Study(protocol, cases, load_models(models), sources, joined)
