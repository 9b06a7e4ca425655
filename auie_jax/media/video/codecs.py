"""Choosing an output's video codec: the best that the source's own players know."""

import struct
from typing import NamedTuple

import av

from auie_jax.errors import UserError
from auie_jax.media.video.opening import depth

_WITH_ALPHA = {
    "mov": ("prores_ks", "yuva444p10le"),
    "webm": ("libvpx-vp9", "yuva420p"),
    "matroska": ("ffv1", "yuva444p10le"),
    "avi": ("ffv1", "yuva444p10le"),
}
_OWN_ENCODERS = {"h264": "libx264", "hevc": "libx265", "vp9": "libvpx-vp9", "av1": "libsvtav1"}


class Codec(NamedTuple):
    """`from_template` starts from the source's track, the only way to keep its side data."""

    encoder: str
    pixels: str
    from_template: bool = False


def side_data(frame: av.VideoFrame) -> dict[str, bytes]:
    """The kinds that matter here. PyAV has no name for some others."""
    wanted = (
        "SPHERICAL",
        "MASTERING_DISPLAY_METADATA",
        "CONTENT_LIGHT_LEVEL",
        "DOVI_RPU_BUFFER",
        "DISPLAYMATRIX",
    )
    found = {kind: frame.side_data.get(kind) for kind in wanted}
    return {kind: bytes(memoryview(data)) for kind, data in found.items() if data is not None}


def has_alpha(frame: av.VideoFrame) -> bool:
    if frame.format.has_palette:
        return bool(frame.to_ndarray(format="rgba")[..., 3].min() < 255)
    return any(component.is_alpha for component in frame.format.components)


def choose(container: str, codec: str, first: av.VideoFrame, asked: str) -> Codec:
    """For a source in `codec`, given its first frame. `asked` is the user's encoder, if any."""
    is_odd = first.width % 2 or first.height % 2  # H.264 and HEVC need even sides for 4:2:0.
    if has_alpha(first) and container in _WITH_ALPHA and not asked:
        return Codec(*_WITH_ALPHA[container])
    if has_alpha(first) and first.to_ndarray(format="rgba")[..., 3].min() < 255:
        raise UserError("its transparency would be lost. Leave out --encoder, and write .mov")
    is_deep = depth(first.format) > 8
    pixels = ("yuv444p" if is_odd else "yuv420p") + "10le" * is_deep
    if asked:
        return Codec(asked, pixels)
    if container == "asf" or (container == "vob" and codec not in _OWN_ENCODERS):
        old = codec if codec == "mpeg1video" else "mpeg2video"
        return Codec("wmv2" if container == "asf" else old, "yuv420p")
    # x265 can't code fields, and AVI and FLV players don't know HEVC.
    is_hevc = is_deep and not first.interlaced_frame and container not in ("avi", "flv")
    usual = "libvpx-vp9" if container == "webm" else "libx265" if is_hevc else "libx264"
    tags = side_data(first).keys()
    in_track = "SPHERICAL" in tags or ("MASTERING_DISPLAY_METADATA" in tags and codec == "vp9")
    if in_track and container in ("matroska", "webm") and "DOVI_RPU_BUFFER" not in tags:
        own = _OWN_ENCODERS.get(codec, usual) if container == "matroska" else usual
        return Codec(own, pixels, own == _OWN_ENCODERS.get(codec))
    return Codec(usual, pixels)


def hdr_parameters(first: av.VideoFrame) -> str:
    """x265's parameters for the source's mastering display and light levels."""
    tags, text = side_data(first), ""
    if display := tags.get("MASTERING_DISPLAY_METADATA"):
        numbers = struct.unpack_from("20i", display)
        values = [a / (b or 1) for a, b in zip(numbers[::2], numbers[1::2], strict=True)]
        rx, ry, gx, gy, bx, by, wx, wy = (round(50_000 * value) for value in values[:8])
        low, high = (round(10_000 * value) for value in values[8:])
        text += f":master-display=G({gx},{gy})B({bx},{by})R({rx},{ry})WP({wx},{wy})L({high},{low})"
    if light := tags.get("CONTENT_LIGHT_LEVEL"):
        text += ":max-cll={},{}".format(*struct.unpack_from("2I", light))
    return text
