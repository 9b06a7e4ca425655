"""Contrast-limited adaptive histogram equalisation of Lab lightness, on 8 x 8 tiles."""

import cv2
import numpy as np


def from_lab(lab: np.ndarray) -> np.ndarray:
    """The result, in RGB, for an image that is in Lab already."""
    lightness: np.ndarray = cv2.extractChannel(lab, 0)
    levels = cv2.convertScaleAbs(lightness * 2.55)
    equalised = cv2.createCLAHE(clipLimit=2.0, tileGridSize=(8, 8)).apply(levels)
    # Adding the change, not replacing the channel, keeps the precision of 16-bit input.
    lightness += cv2.subtract(equalised, levels, dtype=cv2.CV_32F) / 2.55
    rgb = cv2.cvtColor(cv2.insertChannel(lightness, lab.copy(), 0), cv2.COLOR_Lab2RGB)
    return rgb.clip(0, 1, out=rgb)


def enhance(image: np.ndarray) -> np.ndarray:
    return from_lab(cv2.cvtColor(image, cv2.COLOR_RGB2Lab))
