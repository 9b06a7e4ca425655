"""A generator's settings, apart from its code, so that reading weights doesn't load Flax."""

import dataclasses

ADDITIONS = ("stretch", "standardised_input", "colour_statistics", "half_norm")


@dataclasses.dataclass(frozen=True)
class Architecture:
    """Everything that a weights file needs to rebuild its generator. See docs/config.md."""

    head: str
    size: int
    widths: tuple[int, ...]
    stride: int
    units: int
    global_width: int
    cells: int
    wsams: int
    trainable_weight: bool
    sarm: bool
    skip_attention: bool
    global_vector: bool
    # Ours. A weights file names only those that are off, and its digest counts only those.
    stretch: bool = dataclasses.field(default=True, repr=False)
    standardised_input: bool = dataclasses.field(default=True, repr=False)
    colour_statistics: bool = dataclasses.field(default=True, repr=False)
    half_norm: bool = dataclasses.field(default=True, repr=False)

    @property
    def left_out(self) -> list[str]:
        return [name for name in ADDITIONS if not getattr(self, name)]
