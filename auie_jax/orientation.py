"""Between stored and displayed pixels, by EXIF's eight orientations."""

import numpy as np

# Orientation -> whether to swap the axes, and then the steps along rows and columns.
_MOVES = {
    1: (False, 1, 1),
    2: (False, 1, -1),
    3: (False, -1, -1),
    4: (False, -1, 1),
    5: (True, 1, 1),
    6: (True, 1, -1),
    7: (True, -1, -1),
    8: (True, -1, 1),
}


def displayed(stored: np.ndarray, orientation: int) -> np.ndarray:
    """A view of an array whose first two axes are rows and columns."""
    swap, down, across = _MOVES[orientation]
    return (stored.swapaxes(0, 1) if swap else stored)[::down, ::across]


def swaps(orientation: int) -> bool:
    """Whether rows are stored as columns."""
    return _MOVES[orientation][0]


def stored(shown: np.ndarray, orientation: int) -> np.ndarray:
    """The inverse of `displayed`."""
    return displayed(shown, {6: 8, 8: 6}.get(orientation, orientation))
