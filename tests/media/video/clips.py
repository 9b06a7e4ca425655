"""Making small clips, and reading them back."""

from fractions import Fraction

import av
import numpy as np

from tests import helpers

SCENE = helpers.scene(0, (128, 96))
STEADY = [1001 * n for n in range(12)]


def make_clip(
    path,
    encoder="libx264",
    pixels="yuv420p",
    *,
    stamps=STEADY,
    scene=SCENE,
    rotation=0,
    options=None,
    container=None,
    sound="aac",
    coding=None,
    chapters=(),
    **tags,
):
    tags = {"colorspace": 1, "color_range": 1} | tags
    with av.open(str(path), "w", container, container_options=options or {}) as file:
        file.metadata["creation_time"] = "2026-05-01T10:00:00.000000Z"
        file.set_chapters(list(chapters))
        settings = (
            {"crf": "8", "x265-params": "log-level=none"} if "lib" in encoder else {"b": "9M"}
        )
        video = file.add_stream(encoder, Fraction(30000, 1001), settings | (coding or {}))
        video.height, video.width, video.pix_fmt = *scene.shape[:2], pixels
        if path.suffix not in (".avi", ".mpg"):
            video.time_base = video.codec_context.time_base = Fraction(1, 30000)
        for name, value in tags.items():
            setattr(video.codec_context, name, value)
        if rotation:
            video.set_display_rotation(rotation)
        audio = file.add_stream(
            sound if path.suffix != ".avi" else "pcm_s16le", 48000, layout="mono"
        )
        audio.bit_rate, audio.metadata["language"] = 64_000, "fra"
        matrix = {1: "ITU709", 9: None}.get(tags["colorspace"], "ITU601")
        for stamp in stamps:
            layout = "rgba" if scene.shape[2] == 4 else "rgb24"
            if scene.dtype == np.uint16:  # Y, Cb and Cr already.
                frame = av.VideoFrame(*scene.shape[1::-1], pixels)
                for index, plane in enumerate(frame.planes):
                    plane.update(scene[..., index].tobytes())
                frame.color_range = tags["color_range"]
            else:
                frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(scene), layout)
            frame = frame.reformat(
                format=pixels, dst_colorspace=matrix, dst_color_range=tags["color_range"]
            )
            frame.pts, frame.time_base = stamp, Fraction(1, 30000)
            file.mux(video.encode(frame))
        tone = np.sin(np.arange(stamps[-1] * 48 // 30, dtype="f") / 9)[None]
        samples = av.AudioFrame.from_ndarray(tone, "fltp", "mono")
        samples.sample_rate, samples.pts = 48000, 0
        file.mux([*video.encode(), *audio.encode(samples), *audio.encode()])
    return path


def frames(path):
    with av.open(str(path)) as file:
        return list(file.decode(video=0))


def packets(path, **stream):
    with av.open(str(path)) as file:
        return [bytes(packet) for packet in file.demux(**stream) if packet.size]


def times(path):
    with av.open(str(path)) as file:
        key = "dts" if path.suffix == ".avi" else "pts"  # AVI stores no other.
        return sorted(getattr(p, key) * p.time_base for p in file.demux(video=0) if p.size)


def rgb(frame, layout="rgb24"):
    flags = av.video.reformatter.Interpolation
    accurate = flags.BILINEAR | flags.ACCURATE_RND | flags.FULL_CHR_H_INT
    return frame.to_ndarray(format=layout, interpolation=accurate)
