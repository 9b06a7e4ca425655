"""Other tools' scores for each image, from tables that people have saved."""

import dataclasses
import math
import re
from collections import defaultdict
from pathlib import Path

import numpy as np

from auie_jax.data import pairing
from auie_jax.errors import UserError
from auie_jax.evaluation.protocol import Metric
from auie_jax.media import spreadsheets

_KEYS = ("method", "file")
_LOWER = ("lpips", "niqe", "brisque", "dists", "fid", "piqe", "mse", "rmse", "mae", "ciede")
_HIGHER = ("uranker", "musiq", "psnr", "ssim", "uiqm", "uciqe", "pcqi", "ccf")
_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?", re.IGNORECASE)


def direction(column: str) -> str:
    """Which way is better, for the metrics that are known here."""
    word = re.split(r"[^a-z]", column.lower())[0]
    if "↓" in column or word in _LOWER:
        return "lower"
    return "higher" if "↑" in column or word in _HIGHER else "unknown"


def folder_name(method: str) -> str:
    """Of a method's pictures, under `--save-outputs`. A table may call the method by it too."""
    return re.sub(r"[^\w.+-]+", "_", method).strip("._") or "_"


@dataclasses.dataclass(frozen=True)
class Column:
    """`cells` go by method, and then by file, as the table spells them."""

    source: Path
    heading: str
    cells: dict[str, dict[str, str]]

    @property
    def metric(self) -> Metric:
        return Metric(f"from {self.source.name}", better=direction(self.heading))

    def _number(self, method: str, file: str) -> float:
        text = self.cells[method][file].replace("−", "-")
        value = float(text.replace(",", ".")) if _NUMBER.fullmatch(text) else math.nan
        if not math.isfinite(value):
            place = f"{self.heading} of {method} for {file}"
            raise UserError(f"{self.source}: the {place} is {text!r}, and not a plain number")
        return value

    def values(self, names: list[str], methods: list[str]) -> np.ndarray:
        """(images, methods). A method has a score for every image, or else NaN for all."""
        table = np.full((len(names), len(methods)), np.nan)
        for index, method in enumerate(methods):
            if any(self.cells.get(method, {}).values()):
                where = f"the rows of {method} in {self.source}"
                files = pairing.Index(self.cells[method], where).find_all(names, distinct=True)
                table[:, index] = [self._number(method, file) for file in files]
        return table


def _method(path: Path, name: str, methods: list[str]) -> str:
    alike = [m for m in methods if folder_name(m).casefold() == folder_name(name).casefold()]
    if name not in methods and len(alike) != 1:
        scored = ", ".join(methods)
        raise UserError(f"{path} has the method {name!r}, and those being scored are {scored}")
    return name if name in methods else alike[0]


def read(path: Path, methods: list[str]) -> list[Column]:
    """A column with no heading or no number, such as row numbers or remarks, is passed over."""
    found: dict[str, dict[str, dict[str, str]]] = defaultdict(lambda: defaultdict(dict))
    for row in spreadsheets.read_table(path, _KEYS, measures=True):
        name, file = (spreadsheets.plain(row[key]) for key in _KEYS)
        if name.casefold() == "reference":
            continue
        method = _method(path, name, methods)
        for heading in (heading for heading in row if heading not in ("", *_KEYS)):
            if found[heading][method].setdefault(file, row[heading]) != row[heading]:
                raise UserError(f"{path} gives {name} two values of {heading} for {file}")
    columns = []
    for heading, cells in found.items():
        numbers = [t for own in cells.values() for t in own.values() if _NUMBER.search(t[:3])]
        if any("," in text for text in numbers) and any("." in text for text in numbers):
            raise UserError(f"{path}: {heading} has both commas and points, so either is unclear")
        columns += [Column(path, heading, dict(cells))] if numbers else []
    if not columns:
        raise UserError(f"{path} has no column of numbers beside method and file")
    return columns
