"""What the experiments share: the data, the trained variants, and where results go."""

import copy
import dataclasses
import runpy
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ml_collections import ConfigDict

from auie_jax import files
from auie_jax.data.sources import SOURCES
from auie_jax.errors import UserError
from auie_jax.evaluation import protocol, results, study, tables
from auie_jax.media import spreadsheets
from auie_jax.training.config import find
from auie_jax.training.run import train_and_evaluate

ABLATIONS: dict[str, dict[str, Any]] = runpy.run_path(find("ablations"))["VARIANTS"]
POOLED_BINS = 16
PAPER_MODEL = "paper architecture"
FOLDERS = {"U45": "u45", "Challenge60": "uieb/challenging-60", "RUIE": "ruie"}
Summary = dict[str, Any]


@dataclasses.dataclass(frozen=True)
class Lab:
    config: ConfigDict
    data: Path
    out: Path

    def variants(self) -> dict[str, dict[str, Any]]:
        """The changes that make each model. `other_spectrum` is full if the config's is pooled."""
        bins = 0 if self.config.discriminator.spectrum_bins else POOLED_BINS
        return ABLATIONS | {
            "second_seed": {"seed": self.config.seed + 1},
            "other_spectrum": {"discriminator.spectrum_bins": bins},
        }

    def variant_config(self, name: str) -> ConfigDict:
        config = copy.deepcopy(self.config)
        config.update_from_flattened_dict(self.variants()[name])
        return config

    def trained(self, name: str) -> str:
        """A variant's workdir, after whatever training it still needs."""
        folder = self.out / "models" / name
        train_and_evaluate(self.variant_config(name), folder)
        return str(folder)

    def compared_methods(self) -> dict[str, str]:
        classical = {"fusion": "fusion", "rcp": "rcp"}
        return classical | {PAPER_MODEL: self.trained("full"), "uieb": "uieb", "lsui": "lsui"}

    def cases(self, name: str) -> list[study.Case]:
        """A set without references, or the held-out pairs of "UIEB" or "SUID"."""
        if name in FOLDERS:
            return study.plan(self.data / FOLDERS[name], protocol.Protocol(None, ())).cases
        held_out = self.out / "models/full/splits" / f"{name.lower()}-test.txt"
        if not held_out.exists():
            raise UserError(f"the config holds out no {name} images")
        names = set(spreadsheets.read_list(held_out))
        examples = SOURCES[name.lower()](self.config.data[name.lower()])
        pairs = {example.name: example.files for example in examples if example.name in names}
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

    def write(self, name: str, *parts: tables.Table) -> None:
        text = "\n\n".join(map(tables.markdown, parts)) + "\n"
        files.write(self.out / f"{name}.md", text.encode())
        print(f"\n{self.out / name}.md\n\n{text}")


def mean(summary: Summary, method: str, metric: str) -> float:
    return summary["methods"][method][metric]["mean"]


def cell(metric: str, value: float) -> str:
    return f"{value:.2f}" if metric == "psnr" else f"{value:.3f}"
