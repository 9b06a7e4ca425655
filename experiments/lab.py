"""What the experiments share: the data, the trained variants, and where results go."""

import contextlib
import copy
import dataclasses
import itertools
import runpy
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import cv2
import filelock
import jax
import numpy as np
from ml_collections import ConfigDict

from auie_jax import files
from auie_jax.data.sources import SOURCES, Example
from auie_jax.errors import UserError
from auie_jax.evaluation import protocol, results, scoring, study, tables
from auie_jax.media import spreadsheets
from auie_jax.models.architecture import ADDITIONS
from auie_jax.training.config import find, load
from auie_jax.training.run import train_and_evaluate

ABLATIONS: dict[str, dict[str, Any]] = runpy.run_path(find("ablations"))["VARIANTS"]
POOLED_BINS = 16
PAPER_SIZE = 256
FOLDERS = {"U45": "u45", "Challenge60": "uieb/challenging-60", "RUIE": "ruie"}
PAIRED, NO_REFERENCE = ("psnr", "ssim"), ("uiqm_matlab", "uciqe_hsv")
Summary = dict[str, Any]


def having(*additions: str) -> str:
    """The name of the variant that is the full model with these additions of ours."""
    names = [name for name in ADDITIONS if name in additions]
    if len(names) == len(ADDITIONS):
        return "with_all"
    return "with_" + "+".join(names) if names else "full"


ADDED = {
    having(*names): {f"generator.{name}": True for name in names}
    for count in range(len(ADDITIONS))
    for names in itertools.combinations(ADDITIONS, count + 1)
}
PAPER_PLUS = having(*(name for name in ADDITIONS if load("paper_plus").generator[name]))


@dataclasses.dataclass(frozen=True)
class Lab:
    config: ConfigDict
    data: Path
    out: Path
    seeds: int

    def variant_config(self, name: str, seed: int = 0) -> ConfigDict:
        """`other_spectrum` has the full spectrum if the config's is pooled, and the reverse."""
        bins = 0 if self.config.discriminator.spectrum_bins else POOLED_BINS
        variants = ABLATIONS | ADDED
        variants["other_spectrum"] = {"discriminator.spectrum_bins": bins}
        config = copy.deepcopy(self.config)
        config.update_from_flattened_dict(variants[name] | {"seed": config.seed + seed})
        return config

    def workdir(self, name: str, seed: int = 0) -> Path:
        return self.out / "models" / (f"{name}-{seed}" if seed else name)

    def _finish(self, name: str, seed: int, *, wait: bool) -> None:
        folder, config = self.workdir(name, seed), self.variant_config(name, seed)
        finished, settings = folder / "finished.json", config.to_json().encode()
        lock = filelock.FileLock(f"{folder}.lock", blocking=wait)
        with contextlib.suppress(filelock.Timeout), lock:
            if not (finished.exists() and finished.read_bytes() == settings):
                train_and_evaluate(config, folder)
                files.write(finished, settings)
                jax.clear_caches()

    def train(self, names: Iterable[str], seeds: int) -> None:
        """Finishes these variants. Processes that are given the same ones share the work."""
        for wait, seed, name in itertools.product((False, True), range(seeds), names):
            self._finish(name, seed, wait=wait)

    def compared_methods(self) -> dict[str, str]:
        own = {"paper": "full", "paper_plus": PAPER_PLUS}
        self.train(own.values(), 1)
        trained = {row: str(self.workdir(name)) for row, name in own.items()}
        return {"fusion": "fusion", "rcp": "rcp", **trained, "uieb": "uieb", "lsui": "lsui"}

    def _listed(self, name: str, part: str) -> Path:
        return self.workdir("full") / "splits" / f"{name}-{part}.txt"

    def paired_sets(self, part: str = "test") -> list[str]:
        """Those of the config's sets that hold some pairs out for this."""
        sets = [
            name for name in self.config.data.sets.split(",") if self._listed(name, part).exists()
        ]
        if not sets:
            raise UserError(f"the config holds out no {part} pairs")
        return sets

    def _files(self, example: Example, folder: Path) -> Sequence[Path]:
        """A pair's two files. A simulated pair is written out, so that it is scored like any."""
        if len(example.files) == 2:
            return example.files
        paths = [folder / side / f"{example.name}.png" for side in ("degraded", "reference")]
        for path, image in zip(paths, example.load(PAPER_SIZE), strict=True):
            files.write(path, cv2.imencode(".png", image[..., ::-1])[1].tobytes())
        return paths

    def cases(self, name: str, part: str = "test") -> list[study.Case]:
        """One of FOLDERS, which have no references, or a paired set's held-out part."""
        if name in FOLDERS:
            return study.plan(self.data / FOLDERS[name], protocol.Protocol(None, ())).cases
        names = set(spreadsheets.read_list(self._listed(name, part)))
        examples = (e for e in SOURCES[name](self.config.data[name]) if e.name in names)
        pairs = {e.name: self._files(e, self.out / "pairs" / name) for e in examples}
        return [study.Case(n, "", path, reference, {}) for n, (path, reference) in pairs.items()]

    def score(
        self,
        title: str,
        cases: list[study.Case],
        models: Mapping[str, str],
        metrics: Sequence[str] = (),
    ) -> Summary:
        """Scores under the paper's protocol, and leaves the full report in the folder `title`."""
        paired = cases[0].reference is not None
        rules = protocol.resolve_protocol("paper", metrics=metrics, has_references=paired)
        sources: dict[str, object] = {
            "images": title,
            "reference": paired and "its own",
            "list": None,
            "outputs": {},
        }
        planned = study.Study(rules, cases, study.load_models(models), sources)
        return results.evaluate(planned, self.out / "reports" / title)

    def score_seeds(
        self, cases: list[study.Case], names: Sequence[str], metrics: Sequence[str]
    ) -> np.ndarray:
        """(variants, seeds, images, columns), at the training size, which needs no grid."""
        runs = [str(self.workdir(name, seed)) for name in names for seed in range(self.seeds)]
        rules = protocol.Protocol(self.config.generator.size, tuple(metrics))
        models = study.load_models({run: run for run in runs})
        values = scoring.score(study.Study(rules, cases, models, {})).values[:, 1:]
        return values.swapaxes(0, 1).reshape(len(names), self.seeds, len(values), -1)

    def write(self, name: str, *parts: tables.Table) -> None:
        text = "\n\n".join(map(tables.markdown, parts)) + "\n"
        files.write(self.out / f"{name}.md", text.encode())
        print(f"\n{self.out / name}.md\n\n{text}")


def mean(summary: Summary, method: str, metric: str) -> float:
    return summary["methods"][method][metric]["mean"]


def cell(metric: str, value: float) -> str:
    return f"{value:.2f}" if metric == "psnr" else f"{value:.3f}"
