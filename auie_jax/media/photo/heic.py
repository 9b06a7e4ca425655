"""HEIC, as phones and cameras save it."""

import dataclasses
import io

import numpy as np
import pillow_heif

from auie_jax import gamut
from auie_jax.media import boxes
from auie_jax.media.photo import heif_items, previews, profiles, record
from auie_jax.media.photo.record import Photo

_UNSPECIFIED, _BT601_MATRIX, _BT2020_MATRIX = 2, 6, 9
_PRESET = "ultrafast"  # The default is many times slower, for a slightly smaller file.


def _picture(image: pillow_heif.HeifImage) -> Photo:
    info, coding = image.info, image.info.get("nclx_profile", {})
    pillow_heif.set_orientation(info)  # The decoder has already turned the pixels upright.
    primaries, curve = (
        coding.get(key, 0) for key in ("color_primaries", "transfer_characteristics")
    )
    channels = np.asarray(image)
    return record.from_channels(
        channels,
        "HEIC",
        exif=info.get("exif") or b"",
        xmp=info.get("xmp") or b"",
        profile=info.get("icc_profile") or profiles.named(primaries),
        options={"bit_depth": info["bit_depth"], "nclx_profile": coding},
        white=65535 if channels.dtype == np.uint16 else None,
        curve=curve if curve in gamut.HDR_CURVES else 0,
        primaries=primaries,
    )


def read(data: bytes) -> Photo:
    file = pillow_heif.open_heif(io.BytesIO(data), convert_hdr_to_8bit=False)
    record.check_size(file.size[0], file.size[1], len(file))
    photos = [_picture(image) for image in file]
    first = photos.pop(file.primary_index)
    has_sequence = any(span.kind == b"moov" for span in boxes.spans(io.BytesIO(data)))
    has_maps = any(image.info.get(key) for image in file for key in ("aux", "depth_images"))
    unkept = ["image sequence"] * has_sequence + ["depth or gain map"] * bool(has_maps and photos)
    return dataclasses.replace(first, others=tuple(photos), unkept=tuple(unkept), original=data)


def _encoded(photos: list[Photo], quality: int) -> bytes:
    file = pillow_heif.HeifFile()
    for photo in photos:
        channels = np.ascontiguousarray(photo.channels)
        height, width, count = channels.shape
        mode = ("L", "LA", "RGB", "RGBA")[count - 1] + ";16" * (channels.dtype == np.uint16)
        info = file.add_frombytes(mode, (width, height), channels.tobytes()).info
        exif = previews.in_exif(photo.exif, photo.colour)
        metadata = {"exif": exif, "xmp": photo.xmp, "icc_profile": photo.profile} | photo.options
        info.update({key: value for key, value in metadata.items() if value})
        space = info.get("nclx_profile", {})
        info["nclx_profile"] = {
            "color_primaries": space.get("color_primaries", _UNSPECIFIED),
            "transfer_characteristics": space.get("transfer_characteristics", _UNSPECIFIED),
            "matrix_coefficients": _BT2020_MATRIX if photo.curve else _BT601_MATRIX,
            "full_range_flag": 1,
        }
    file.save(out := io.BytesIO(), quality=quality, tile_size=0, enc_params={"preset": _PRESET})
    return out.getvalue()


def _as_coded(colour: np.ndarray, container: heif_items.Container) -> np.ndarray:
    """Undoes the turns that the decoder made. The file keeps them, as its gain map shares them."""
    for box, _ in reversed(container.main.properties):
        if box.kind == b"irot":
            colour = np.rot90(colour, -(box.head[0] & 3))
        elif box.kind == b"imir":
            colour = np.flip(colour, box.head[0] & 1)
    return colour


def encode(photo: Photo, quality: int) -> bytes:
    container = None if photo.others or not photo.original else heif_items.parse(photo.original)
    if not (container and container.is_plain_still(photo.alpha is not None)):
        return _encoded([photo, *photo.others], quality)
    bare = Photo(
        _as_coded(photo.colour, container), "HEIC", options=photo.options, curve=photo.curve
    )
    container.refresh_previews(bare.colour)
    return heif_items.replace_main(container, _encoded([bare], quality), cropped=True)
