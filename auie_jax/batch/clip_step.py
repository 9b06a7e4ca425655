"""What a batch does to one video file."""

import functools
from pathlib import Path

import cv2
import numpy as np
import tqdm

from auie_jax import orientation, transform
from auie_jax.batch.planning import Job
from auie_jax.batch.settings import Settings
from auie_jax.enhance.apply import apply_coded
from auie_jax.enhance.enhancer import Enhancer
from auie_jax.enhance.stream import Stream
from auie_jax.media.video.frames import Picture
from auie_jax.media.video.transcode import transcode


def _rgb_sample(picture: Picture) -> np.ndarray:
    """An upright RGB copy with just the pixels that a model looks at."""
    coded = cv2.merge([transform.sample(plane) for plane in picture.planes]).astype(np.float32)
    rgb = cv2.transform(coded, np.linalg.inv(picture.coding)[:3])
    return orientation.displayed(rgb.clip(0, 1, out=rgb), picture.orientation)


def _change(stream: Stream, picture: Picture, out: list[np.ndarray]) -> None:
    correction = stream.correction(_rgb_sample(picture), picture.seconds)
    stored = correction.stored(picture.orientation)
    apply_coded(picture.planes, out, stored, coding=picture.coding, bits=picture.bits)


def _advance(progress: tqdm.tqdm, total: int) -> None:
    progress.total = total or None
    progress.update()


def write(enhancer: Enhancer, settings: Settings, job: Job, partial: Path) -> None:
    change = functools.partial(_change, enhancer.stream())
    with tqdm.tqdm(desc=job.source.name, unit="frame", leave=False, disable=None) as progress:
        on_frame = functools.partial(_advance, progress)
        transcode(job.source, partial, job.format, settings.encoding, change, on_frame)
