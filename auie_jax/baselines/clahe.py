"""Contrast-limited adaptive histogram equalisation of Lab lightness, on 8 x 8 tiles."""

import cv2
import numpy as np


def levels_of(lab: np.ndarray) -> np.ndarray:
    """The lightness in 8 bits."""
    return cv2.convertScaleAbs(cv2.extractChannel(lab, 0) * np.float32(2.55))


def change_of(levels: np.ndarray) -> np.ndarray:
    """Adding a change, and not replacing the channel, keeps the precision of 16-bit input."""
    equalised = cv2.createCLAHE(clipLimit=2.0, tileGridSize=(8, 8)).apply(levels)
    return cv2.subtract(equalised, levels, dtype=cv2.CV_16S)


def changed(lab: np.ndarray, change: np.ndarray) -> np.ndarray:
    """In RGB."""
    lightness = cv2.extractChannel(lab, 0) + change / np.float32(2.55)
    rgb = cv2.cvtColor(cv2.insertChannel(lightness, lab.copy(), 0), cv2.COLOR_Lab2RGB)
    return rgb.clip(0, 1, out=rgb)


def enhance(image: np.ndarray) -> np.ndarray:
    lab = cv2.cvtColor(image, cv2.COLOR_RGB2Lab)
    return changed(lab, change_of(levels_of(lab)))
