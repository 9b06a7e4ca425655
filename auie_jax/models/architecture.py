"""A generator's settings, apart from its code, so that reading weights doesn't load Flax."""

import dataclasses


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
