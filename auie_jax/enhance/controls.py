"""What a user may set about a correction. Each control here is a flag and a keyword."""

import dataclasses
import numbers
from collections.abc import Mapping
from typing import Any, NamedTuple

from auie_jax import errors
from auie_jax.errors import UserError


class Control(NamedTuple):
    low: float
    high: float
    neutral: float
    more: str  # What a higher value means.


def _control(low: float, high: float, neutral: float, more: str) -> Any:
    return dataclasses.field(
        default=neutral, metadata={"control": Control(low, high, neutral, more)}
    )


@dataclasses.dataclass(frozen=True)
class Controls:
    """A value for each control. Their order is that of the ONNX input."""

    strength: float = _control(0, 10, 1.0, "more of the model's correction")
    warmth: float = _control(-1, 1, 0.0, "yellower")
    tint: float = _control(-1, 1, 0.0, "more magenta")
    exposure: float = _control(-3, 3, 0.0, "brighter, in stops")
    contrast: float = _control(-1, 1, 0.0, "more contrast")
    saturation: float = _control(-1, 1, 0.0, "more colour")
    water: float = _control(-1, 1, 0.0, "open water keeps more of its own colour")

    def changed(self, values: Mapping[str, Any]) -> "Controls":
        """With these values, other than None. Raises `UserError` for a wrong name or value."""
        given = {name: value for name, value in values.items() if value is not None}
        for name, value in given.items():
            if name not in CONTROLS:
                raise errors.unknown("control", name, CONTROLS)
            low, high, *_ = CONTROLS[name]
            if not (isinstance(value, numbers.Real) and low <= float(value) <= high):
                raise UserError(f"{name} must be from {low} to {high}, not {value!r}")
        return dataclasses.replace(self, **{name: float(value) for name, value in given.items()})

    def moved(self) -> dict[str, float]:
        """Those that aren't neutral."""
        values = dataclasses.asdict(self)
        return {name: value for name, value in values.items() if value != CONTROLS[name].neutral}

    @property
    def only_strength(self) -> bool:
        return self.moved().keys() <= {"strength"}

    def __str__(self) -> str:
        """As a ledger records them."""
        others = (f" {name}={value}" for name, value in self.moved().items() if name != "strength")
        return f"x{self.strength}{''.join(others)}"


CONTROLS: dict[str, Control] = {f.name: f.metadata["control"] for f in dataclasses.fields(Controls)}
