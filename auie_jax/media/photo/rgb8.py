"""Images as 8-bit RGB arrays, for training and scoring."""

from pathlib import Path

import numpy as np
from PIL import Image

from auie_jax import orientation, pixels
from auie_jax.errors import UserError
from auie_jax.media import folders, formats
from auie_jax.media.photo import levels, reading

SUFFIXES = frozenset(formats.PHOTO_SUFFIXES)


def find_images(folder: Path) -> list[Path]:
    if not folder.is_dir():
        raise UserError(f"{folder} isn't a folder")
    return [path for path in folders.walk(folder) if path.suffix.lower() in SUFFIXES]


def read_rgb(path: Path) -> np.ndarray:
    """Upright H x W x 3 uint8. Like the field's other tools, it ignores alpha and RGB profiles."""
    try:
        photo = reading.read_photo(path)
    except UserError as error:
        raise UserError(f"{path}: {error}") from error
    upright = orientation.displayed(levels.scaled(photo, levels.white_of(photo)), photo.orientation)
    return np.ascontiguousarray(pixels.converted(upright, np.uint8))


def resize(image: np.ndarray, size: int) -> np.ndarray:
    """A uint8 image at size x size, by Pillow's bicubic filter, as the field's protocols do."""
    return np.asarray(Image.fromarray(image).resize((size, size), Image.Resampling.BICUBIC))
