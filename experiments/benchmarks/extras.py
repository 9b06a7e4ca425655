"""Each format, looks, charts and HDR through the command, small and large, beside a plain JPEG."""

import argparse
from pathlib import Path

import av
import cv2
import imagecodecs
import numpy as np
import pillow_heif
import tifffile
from PIL import Image

from auie_jax.app import sample
from auie_jax.media.photo import profiles
from experiments.benchmarks import inputs
from experiments.benchmarks.measure import AUIE, peak, process, row

SIZES = {"1 MP": (1237, 811), "12 MP": (4032, 3024)}


def _photos(folder: Path, image: np.ndarray) -> dict[str, Path]:
    picture = Image.fromarray(image)
    for suffix in ("jpg", "webp", "avif"):
        picture.save(folder / f"a.{suffix}", quality=90, speed=10, method=0)
    picture.save(folder / "a.png", compress_level=1)
    picture.save(folder / "p3.jpg", quality=90, icc_profile=profiles.named(12))
    pillow_heif.from_pillow(picture).save(folder / "a.heic", enc_params={"preset": "ultrafast"})
    tifffile.imwrite(folder / "a.tif", image * np.uint16(257), compression="zlib")
    names = {"JPEG": "a.jpg", "Display P3 JPEG": "p3.jpg", "PNG": "a.png", "16-bit TIFF": "a.tif"}
    names |= {"WebP": "a.webp", "AVIF": "a.avif", "HEIC": "a.heic"}
    return {title: folder / name for title, name in names.items()}


def _ten_bit_clip(path: Path, curve: int, frames: int) -> Path:
    wide = inputs.picture(1920 + 3 * frames, 1080)
    with av.open(str(path), "w") as output:
        options = {"preset": "ultrafast", "x265-params": "log-level=none"}
        stream = output.add_stream("libx265", 30, options)
        assert isinstance(stream, av.VideoStream)
        stream.width, stream.height, stream.pix_fmt = 1920, 1080, "yuv420p10le"
        stream.codec_context.color_trc = curve
        for index in range(frames):
            view = np.ascontiguousarray(wide[:, 3 * index :][:, :1920])
            output.mux(stream.encode(av.VideoFrame.from_ndarray(view, "rgb24")))
        output.mux(stream.encode())
    return path


def features(args: argparse.Namespace, scratch: Path) -> None:
    """The first size also compiles what a case needs, so each of its cases runs twice."""
    out, look = scratch / "out", scratch / "look.json"
    for repeats, (name, size) in zip((2, 1), SIZES.items(), strict=True):
        photos = _photos(scratch, inputs.picture(*size))
        chart = cv2.resize(imagecodecs.jpeg8_decode(sample.jpeg()), size)
        Image.fromarray(chart).save(scratch / "chart.jpg", quality=90)
        cases = {title: ["enhance", path, "-o", out] for title, path in photos.items()} | {
            "JPEG, with controls": ["enhance", photos["JPEG"], "-o", out, "--water=0.4"],
            "`auie look`": ["look", photos["JPEG"], "-o", look],
            "JPEG, with a look": ["enhance", photos["JPEG"], "-o", out, "--model", look],
            "`auie look --chart`": ["look", scratch / "chart.jpg", "--chart", "-o", look],
        }
        plain = 0.0
        for title, words in cases.items():
            *_, usage = (process(*AUIE, *words, "--overwrite") for _ in range(repeats))
            plain = plain or usage.seconds
            row(f"{title}, {name}", usage.seconds, "a plain JPEG", plain, peak(usage))
    frames, times = 3 * args.count // 10, []
    for curve in (1, 18):
        clip = _ten_bit_clip(scratch / "clip.mp4", curve, frames)
        *_, usage = (process(*AUIE, "enhance", clip, "-o", out, "--overwrite") for _ in range(2))
        times.append(usage.seconds)
    row(f"HLG video, 1080p, {frames} frames", times[1], "10-bit SDR", times[0], peak(usage))
