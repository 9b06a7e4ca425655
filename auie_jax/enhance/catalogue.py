"""The names that models go by. It imports nothing heavy, so a wrong name is refused at once."""

from pathlib import Path
from typing import NamedTuple

from auie_jax import baselines, errors
from auie_jax.enhance import look_file
from auie_jax.errors import UserError

DEFAULT_MODEL = "natural"
WORKDIR_WEIGHTS = "weights.safetensors"
SHIPPED = {
    path.stem: path for path in sorted(Path(__file__).parents[1].glob("weights/*.safetensors"))
}


class Card(NamedTuple):
    """A shipped model in plain words."""

    title: str
    summary: str
    terms: str


CARDS = {
    "natural": Card("Natural", "True colours, and water that looks like water", "Non-commercial"),
    "open": Card("Open", "Much like Natural, for a business", "Any use, with credit"),
    "uieb": Card("Vivid", "Bright and contrasty, with greyer water", "Non-commercial"),
    "lsui": Card("Gentle", "A softer correction", "Research only"),
}
HELP = f"{', '.join([*SHIPPED, *baselines.METHODS])}, a training workdir, a weights file or a look"


def weights_path(model: str) -> Path:
    """The file of a shipped model, a workdir or a weights file."""
    if model in SHIPPED:
        return SHIPPED[model]
    if model in baselines.METHODS:
        raise UserError(f"{model} is a classical method, and has no weights")
    path = Path(model).expanduser()
    if path.is_dir() and not (path / WORKDIR_WEIGHTS).is_file():
        raise UserError(f"{path} has no {WORKDIR_WEIGHTS}. Training writes it at a checkpoint.")
    if not path.exists():
        raise errors.unknown("model or path", model, [*SHIPPED, *baselines.METHODS])
    return path / WORKDIR_WEIGHTS if path.is_dir() else path


def look_of(model: str) -> look_file.Look:
    """What a name stands for. It raises what loading would, without loading anything."""
    path = Path(model).expanduser()
    look = look_file.Look(model=model)
    if path.suffix.lower() == look_file.SUFFIX and path.is_file():
        look = look_file.read(path)
        if look.cell is None and look.model not in (*SHIPPED, *baselines.METHODS):
            look = look._replace(model=str(path.parent / look.model))
    if path.suffix.lower() == ".cube":
        raise UserError(f"{path} is a LUT for other programs. Give the look's .json")
    if look.cell is None and look.model not in baselines.METHODS:
        weights_path(look.model)
    return look
