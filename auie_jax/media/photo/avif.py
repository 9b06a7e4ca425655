"""AVIF files. Pillow reads their metadata and animations, and libavif their full depth."""

import contextlib
import dataclasses
import io

import imagecodecs
import numpy as np

from auie_jax import gamut
from auie_jax.media.photo import heif_items, opening, pillow, profiles, record
from auie_jax.media.photo.record import Photo

_BT601_MATRIX, _BT2020_MATRIX = 6, 9
_SPEED = 9  # Of 10. At 8, a photo takes over three times as long, to be 3% smaller.


def _container(photo: Photo) -> heif_items.Container | None:
    if photo.original and not photo.others:
        with contextlib.suppress(KeyError):  # A sequence of one frame has no items.
            container = heif_items.parse(photo.original)
            return container if container.is_plain_still(photo.alpha is not None) else None
    return None


def read(data: bytes) -> Photo:
    photo = pillow.read(opening.open_image(io.BytesIO(data)), "AVIF")
    photo = dataclasses.replace(photo, original=data)
    if not (container := _container(photo)):
        has_sound = b"hdlr" + bytes(8) + b"soun" in data
        return dataclasses.replace(photo, unkept=("sound",) * has_sound)
    primaries, curve = container.colour_space
    bits = (container.main_property(b"pixi") or b"\x08")[-1]
    if bits > 8:
        deep = record.from_channels(imagecodecs.avif_decode(data) << (16 - bits), "AVIF")
        photo = dataclasses.replace(photo, colour=deep.colour, alpha=deep.alpha, white=65535)
    return dataclasses.replace(
        photo,
        profile=photo.profile or profiles.named(primaries),
        options={"bits": bits},
        curve=curve if curve in gamut.HDR_CURVES else 0,
        primaries=primaries,
    )


def encode(photo: Photo, quality: int) -> bytes:
    if not (container := _container(photo)):
        return pillow.encode(photo, quality, speed=_SPEED)
    (primaries, curve), bits = container.colour_space, photo.options["bits"]
    colour = photo.colour
    if bits > 8:
        colour = np.minimum(np.rint(colour / np.float32(1 << 16 - bits)), 2**bits - 1).astype("u2")
    encoded = imagecodecs.avif_encode(
        pillow.plain(colour),
        min(quality, 99),  # 100 would change to a lossless coding that few decoders have.
        speed=_SPEED,
        bitspersample=bits,
        pixelformat="yuv420" if not (np.array(colour.shape[:2]) % 2).any() else "yuv444",
        primaries=primaries,
        transfer=curve,
        matrix=_BT2020_MATRIX if photo.curve else _BT601_MATRIX,
    )
    container.refresh_previews(photo.colour)
    return heif_items.replace_main(container, bytes(encoded), cropped=False)
