"""Colour profiles. Models work in sRGB, so other spaces are converted there and back."""

import functools

import imagecodecs
import numpy as np

from auie_jax.media.photo.record import EXIF_IFD, INTEROP_IFD, Photo

_COLOUR_SPACE, _UNCALIBRATED = 40961, 0xFFFF
_RELATIVE_COLORIMETRIC = 1


@functools.cache
def srgb() -> bytes:
    return imagecodecs.cms_profile("srgb")


@functools.cache
def display_p3() -> bytes:
    levels = np.linspace(0, 1, 1024)
    curve = np.where(levels <= 0.04045, levels / 12.92, ((levels + 0.055) / 1.055) ** 2.4)
    return imagecodecs.cms_profile(
        "rgb",
        whitepoint=(0.3127, 0.3290, 1.0),
        primaries=(0.680, 0.320, 1.0, 0.265, 0.690, 1.0, 0.150, 0.060, 1.0),
        transferfunction=curve.astype(np.float32),
    )


def convert(image: np.ndarray, source: bytes, target: bytes, *, space: str = "rgb") -> np.ndarray:
    """To RGB, from RGB or CMYK."""
    return imagecodecs.cms_transform(
        np.ascontiguousarray(image),
        source,
        target,
        colorspace=space,
        outcolorspace="rgb",
        planar=False,
        intent=_RELATIVE_COLORIMETRIC,
    )


@functools.lru_cache(maxsize=8)
def _acts_as_srgb(profile: bytes) -> bool:
    """There are dozens of sRGB profiles, so this goes by effect and not by name."""
    probe = np.mgrid[:256:51, :256:51, :256:51].reshape(3, 36, 6).T.astype(np.uint8)
    return bool(np.abs(convert(probe, profile, srgb()).astype(int) - probe).max() <= 3)


def working_profile(photo: Photo) -> bytes | None:
    """The profile of `photo.rgb`, unless that is sRGB."""
    if photo.colour.shape[2] == 1:
        return None
    if photo.profile[16:20] == b"RGB ":
        return None if _acts_as_srgb(photo.profile) else photo.profile
    # Cameras that are set to Adobe RGB embed no profile. They mark the EXIF instead.
    exif = photo.tags.get_ifd(EXIF_IFD)
    uncalibrated = exif.get(_COLOUR_SPACE) == _UNCALIBRATED and INTEROP_IFD in exif
    if uncalibrated and photo.tags.get_ifd(INTEROP_IFD).get(1) == "R03":
        return imagecodecs.cms_profile("adobergb")
    return None
