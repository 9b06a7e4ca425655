"""Pictures and clips for the benchmarks, made on the spot so that none is needed."""

import itertools
from collections.abc import Iterator
from fractions import Fraction
from pathlib import Path

import av
import cv2
import numpy as np
import skimage.data
import tifffile

from auie_jax.data import water
from auie_jax.media.photo import rgb8

REAL: list[Path] = []


def use_photos(folder: Path) -> None:
    """From now on, pictures are the 16 largest photos in this folder."""
    REAL[:] = sorted(rgb8.find_images(folder), key=lambda path: -path.stat().st_size)[:16]


def picture(width: int, height: int, seed: int = 0) -> np.ndarray:
    """An underwater-looking photo with a sensor's grain, which is what makes a codec work.

    A real photo is mirrored out to the size, so that its detail stays as fine as it is.
    """
    if REAL:
        photo = rgb8.read_rgb(REAL[seed % len(REAL)])[:height, :width]
        below, beside = height - photo.shape[0], width - photo.shape[1]
        return cv2.copyMakeBorder(photo, 0, below, 0, beside, cv2.BORDER_REFLECT)
    rng = np.random.default_rng(seed)
    style = list(water.STYLES.values())[seed % 3]
    small = water.submerge(water.view(skimage.data.coffee(), 400, rng), style, rng)
    grain = rng.integers(0, 6, (509, 503, 1), np.uint8).repeat(3, axis=2)
    tiled = cv2.copyMakeBorder(grain, 0, height, 0, width, cv2.BORDER_WRAP)[:height, :width]
    return cv2.add(cv2.resize(small, (width, height), interpolation=cv2.INTER_CUBIC), tiled)


def mosaic(path: Path, side: int) -> Path:
    """A tiled, compressed BigTIFF: one picture enlarged, with a finer one for its texture."""
    whole, fine, tile = picture(1024, 1024), picture(512, 512, 1) // 8, 512

    def tiles() -> Iterator[np.ndarray]:
        for top, left in itertools.product(range(0, side, tile), repeat=2):
            enlarging = np.array([[side / 1024, 0, -left], [0, side / 1024, -top]])
            part = cv2.warpAffine(whole, enlarging, (tile, tile), borderMode=cv2.BORDER_REPLICATE)
            yield cv2.add(part, fine)

    layout = {"shape": (side, side, 3), "dtype": np.uint8, "tile": (tile, tile), "bigtiff": True}
    tifffile.imwrite(path, tiles(), compression="zstd", predictor=True, **layout)  # type: ignore[arg-type]
    return path


def clip(path: Path, width: int, height: int, frames: int, footage: Path | None) -> Path:
    """H.264 at 30 frames a second: `footage` scaled and looped, or else a pan over a picture."""
    if footage:
        with av.open(str(footage)) as file:
            pictures = [f for _, f in zip(range(frames), file.decode(video=0), strict=False)]
    else:
        wide = picture(width + 3 * frames, height)
    with av.open(str(path), "w") as output:
        stream = output.add_stream("libx264", 30, {"preset": "veryfast", "crf": "18"})
        stream.width, stream.height, stream.pix_fmt = width, height, "yuv420p"
        stream.thread_type = "AUTO"
        for index in range(frames):
            if footage:
                frame = pictures[index % len(pictures)].reformat(width, height, "yuv420p")
            else:
                view = np.ascontiguousarray(wide[:, 3 * index :][:, :width])
                frame = av.VideoFrame.from_ndarray(view, "rgb24")
            frame.pts, frame.time_base = index, Fraction(1, 30)
            output.mux(stream.encode(frame))
        output.mux(stream.encode())
    return path
