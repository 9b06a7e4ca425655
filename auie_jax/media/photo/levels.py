"""Pixels whose full scale isn't their type's, such as a 12-bit sensor's in 16 bits."""

import numpy as np

from auie_jax.media.photo.record import Photo

_USUAL_TOPS = (255, 1023, 4095, 16383, 65535)
_STRIDE = 4  # Enough pixels for a quantile.
_COUNTS = 32  # Floats that reach this are a sensor's counts, and not highlights.


def _next_top(largest: float, tops: tuple[int, ...] = _USUAL_TOPS) -> float:
    return next((top for top in tops if largest <= top), largest)


def white_of(photo: Photo) -> float | None:
    """The value of full scale, or None if that is the type's own."""
    colour = photo.colour
    if photo.white or colour.dtype == np.uint8:
        return None if colour.dtype == np.uint16 and photo.white == 65535 else photo.white
    # A file that has been through colour management uses its whole range.
    if colour.dtype == np.uint16 and (photo.profile or photo.curve):
        return None
    shown = True if photo.hidden is None else ~photo.hidden[..., None]
    largest = float(colour.max(where=shown, initial=0))
    if colour.dtype == np.uint16:
        top = _next_top(largest, _USUAL_TOPS[1:])
        widened = not (colour[:: -(-len(colour) // 64)] % 257).any()  # A dark 8-bit picture.
        return None if top == 65535 or widened else top
    if colour.dtype.kind != "f":
        return _next_top(largest)
    sample = colour[::_STRIDE, ::_STRIDE].max(-1)
    sample = sample if photo.hidden is None else sample[~photo.hidden[::_STRIDE, ::_STRIDE]]
    most, nearly_all = np.quantile(sample, (0.75, 0.99)) if sample.size else (0, 0)
    if most <= 1:
        return None  # Anything above 1 is then a highlight, and stays as it is.
    return _next_top(largest) if largest >= _COUNTS else float(nearly_all)


def scaled(photo: Photo, white: float | None) -> np.ndarray:
    """RGB as uint8, uint16 or floats whose full scale is their type's."""
    if white is None and photo.colour.dtype.kind != "f":
        return photo.rgb
    unit = photo.rgb.astype(np.float32)
    unit /= white or 1
    if photo.hidden is not None:
        unit[photo.hidden] = 0
    return unit


def restored(result: np.ndarray, photo: Photo, white: float | None) -> np.ndarray:
    """The inverse of `scaled`. Hidden pixels keep their values, and no other becomes hidden."""
    if white:
        result = result * np.float32(white)
        result = result if photo.colour.dtype.kind == "f" else np.rint(result, out=result)
    result = result.astype(photo.colour.dtype, copy=False)
    if photo.nodata is not None:  # Map software tests each band on its own.
        np.copyto(result, photo.colour, where=result == photo.nodata)
    if photo.hidden is not None:
        np.copyto(result, photo.colour, where=photo.hidden[..., None])
    return result
