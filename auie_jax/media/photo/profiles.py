"""Colour profiles. Models work in sRGB, so other spaces are converted there and back."""

import contextlib
import functools

import cv2
import imagecodecs
import numpy as np

from auie_jax import gamut, pixels
from auie_jax.media.photo.record import EXIF_IFD, INTEROP_IFD, Photo
from auie_jax.srgb import to_linear

_COLOUR_SPACE, _UNCALIBRATED = 40961, 0xFFFF
_RELATIVE_COLORIMETRIC = 1
_STRIP_PIXELS = 1 << 20  # Each strip sets up a transform, which takes milliseconds.


@functools.cache
def srgb() -> bytes:
    return imagecodecs.cms_profile("srgb")


@functools.cache
def named(primaries: int) -> bytes:
    """A profile for ITU-T H.273's numbered primaries. Empty for sRGB's, and for unknown ones."""
    if primaries not in gamut.PRIMARIES or primaries == gamut.BT709:
        return b""
    return imagecodecs.cms_profile(
        "rgb",
        whitepoint=(*gamut.WHITE, 1.0),
        primaries=[value for x, y in gamut.PRIMARIES[primaries] for value in (x, y, 1.0)],
        transferfunction=to_linear(np.linspace(0, 1, 1024, dtype=np.float32)),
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
    try:
        return bool(np.abs(convert(probe, profile, srgb()).astype(int) - probe).max() <= 3)
    except imagecodecs.CmsError:
        return True  # As viewers take a broken profile.


def working_profile(photo: Photo) -> bytes | None:
    """The profile of `photo.rgb`, unless that is sRGB."""
    if photo.colour.shape[2] == 1:
        return None
    if photo.profile[16:20] == b"RGB ":
        return None if _acts_as_srgb(photo.profile) else photo.profile
    # Cameras that are set to Adobe RGB embed no profile. They mark the EXIF instead.
    with contextlib.suppress(KeyError, TypeError, ValueError, OSError):  # Broken EXIF has no mark.
        uncalibrated = photo.tags.get_ifd(EXIF_IFD).get(_COLOUR_SPACE) == _UNCALIBRATED
        if uncalibrated and photo.tags.get_ifd(INTEROP_IFD).get(1) == "R03":
            return imagecodecs.cms_profile("adobergb")
    return None


def from_cmyk(inks: np.ndarray, profile: bytes) -> np.ndarray:
    """sRGB, by the profile if there is one."""
    if profile[16:20] == b"CMYK":
        return convert(inks, profile, srgb(), space="cmyk")
    paper = 1 - pixels.to_unit(inks)
    return pixels.from_unit(paper[..., :3] * paper[..., 3:], inks.dtype)


def returned(
    after: np.ndarray, before: np.ndarray, original: np.ndarray, profile: bytes
) -> np.ndarray:
    """`after` in the profile's space, where `before` is `original` as sRGB held it.

    A colour outside sRGB gets back what was clipped from it, as far as it is still as saturated.
    """
    result = convert(after, srgb(), profile)
    top = 1.0 if before.dtype.kind == "f" else np.iinfo(before.dtype).max
    least = 1e-6 if before.dtype.kind == "f" else 1.0
    inside = cv2.inRange(before, (least,) * 3, (top - least,) * 3)
    rows = max(_STRIP_PIXELS // before.shape[1], 1)
    for part in (slice(row, row + rows) for row in range(0, len(before), rows)):
        if (places := np.flatnonzero(inside[part] == 0)).size:
            old, new, source, plain = (
                image[part].reshape(-1, 3).take(places, axis=0)
                for image in (before, after, original, result)
            )
            lost = source.astype(np.float32) - convert(old[None], srgb(), profile)[0]
            wide = plain + lost * gamut.kept_share(old.T.astype("f"), new.T.astype("f"))[:, None]
            wide = wide if before.dtype.kind == "f" else np.rint(wide.clip(0, top))
            result[part].reshape(-1, 3)[places] = wide
    return result
