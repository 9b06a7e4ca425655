"""The photo to try the app on: a drawn reef with a colour chart, under simulated water."""

import cv2
import imagecodecs
import numpy as np
import skimage.data

from auie_jax.data import water
from auie_jax.metrics.charts import COLOURS

_WIDTH, _HEIGHT, _HORIZON = 2400, 1600, 520
_SEA = water.Water((0.3, 0.1, 0.085), (0.07, 0.47, 0.62), 1.0)
_CORALS = ((225, 105, 70), (205, 80, 130), (232, 186, 80), (150, 100, 185), (120, 160, 85))


def _metres(row: float | np.ndarray) -> np.ndarray:
    """How far away the floor is at this row."""
    return np.asarray(1500 / np.maximum(row - _HORIZON, 12))


class _Canvas:
    def __init__(self, rng: np.random.Generator) -> None:
        rows, columns = np.mgrid[:_HEIGHT, :_WIDTH].astype(np.float32)
        self.rng, self.distance = rng, _metres(rows)
        across = (columns - _WIDTH / 2) * self.distance / 2.4
        gravel = cv2.remap(
            skimage.data.gravel(), across, 1100 * self.distance, 1, borderMode=cv2.BORDER_REFLECT
        )
        self.colours = ((0.5 + gravel[..., None] / 330) * (205, 185, 150)).clip(0, 255).astype("u1")

    def ball(self, x: float, y: float, radius: float, colour: np.ndarray, metres: float) -> None:
        """Lit from above."""
        cv2.circle(self.distance, (int(x), int(y)), int(radius), metres, -1)
        for shrink in (0.0, 0.2, 0.4, 0.65):
            centre = int(x - 0.2 * shrink * radius), int(y - 0.7 * shrink * radius)
            lit = (colour * (0.55 + 0.8 * shrink)).clip(0, 255).tolist()
            cv2.circle(self.colours, centre, int(radius * (1 - shrink)), lit, -1, cv2.LINE_AA)

    def coral(self, x: float, y: float) -> None:
        """Branches that fork as they grow, each a string of polyps."""
        rng, metres = self.rng, float(_metres(y))
        colour, scale = np.array(_CORALS[rng.integers(len(_CORALS))]), rng.uniform(1, 2) / metres
        tips = [(x, y, angle) for angle in rng.normal(0, 0.7, 4)]
        for age in range(34):
            grown = []
            for x, y, angle in tips:
                shade = colour * (0.5 + age / 50) * rng.uniform(0.9, 1.1)
                self.ball(x, y, scale * (22 - age / 2.6), shade, metres)
                turns = (-0.45, 0.45) if rng.random() < 0.075 else (rng.normal(0, 0.13),)
                place = x + 11 * scale * np.sin(angle), y - 11 * scale * np.cos(angle)
                grown += [(*place, 0.96 * angle + turn) for turn in turns]
            tips = grown

    def chart(self, left: int, top: int, step: int) -> None:
        window = np.s_[top : top + 4 * step + 14, left : left + 6 * step + 14]
        self.colours[window], self.distance[window] = 35, _metres(top + 4 * step)
        for index, colour in enumerate(COLOURS):
            row, column = top + 14 + index // 6 * step, left + 14 + index % 6 * step
            self.colours[row : row + step - 14, column : column + step - 14] = colour


def jpeg() -> bytes:
    rng = np.random.default_rng(4)
    canvas = _Canvas(rng)
    for y in np.sort(_HORIZON + 130 + 900 * rng.random(46) ** 1.8):
        canvas.coral(rng.uniform(0, _WIDTH), y)
    canvas.chart(1420, 1180, 84)
    distance = cv2.GaussianBlur(1 / canvas.distance, (0, 0), 1)[..., None] ** -1
    seen = water.submerge(cv2.GaussianBlur(canvas.colours, (0, 0), 1), _SEA, rng, 1.2 + distance)
    daylight = np.linspace(1.2, 0.85, _HEIGHT)[:, None, None]
    return bytes(imagecodecs.jpeg8_encode((seen * daylight).clip(0, 255).astype(np.uint8), 95))
