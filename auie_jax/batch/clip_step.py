"""What a batch does to one video file."""

import dataclasses
import functools
import shutil
from pathlib import Path

import cv2
import numpy as np
import tqdm

from auie_jax import orientation, thumbnails
from auie_jax.batch.planning import Job
from auie_jax.batch.settings import Result, Settings
from auie_jax.enhance import hdr
from auie_jax.enhance.apply import apply_coded
from auie_jax.enhance.enhancer import Enhancer
from auie_jax.enhance.stream import Stream
from auie_jax.media.video.frames import Picture
from auie_jax.media.video.transcode import Target, transcode


@dataclasses.dataclass
class _Track:
    """Corrects one video track's pictures in place."""

    stream: Stream
    viewer: hdr.Viewer | None = None
    is_untouched: bool = True

    def _sample(self, picture: Picture, count: int) -> np.ndarray:
        """An upright SDR copy with just the pixels that a model looks at."""
        coded = cv2.merge([thumbnails.sample(plane, count) for plane in picture.planes])
        rgb = cv2.transform(coded.astype(np.float32), np.linalg.inv(picture.coding)[:3]).clip(0, 1)
        if picture.alpha is not None:
            rgb[thumbnails.sample(picture.alpha, count) == 0] = 0
        self.viewer = self.viewer or hdr.viewer_for(picture.curve, picture.primaries)
        if self.viewer:
            rgb = self.viewer(rgb)
        return orientation.displayed(rgb, picture.orientation)

    def __call__(self, picture: Picture) -> None:
        upright = self.stream.correction(functools.partial(self._sample, picture), picture.seconds)
        if not upright.grid.any():
            return
        self.is_untouched, correction = False, upright.stored(picture.orientation)
        count = 2 if picture.is_interlaced else 1
        for field in ([plane[n::count] for plane in picture.planes] for n in range(count)):
            apply_coded(
                field, correction, coding=picture.coding, bits=picture.bits, viewer=self.viewer
            )


def _new_track(enhancer: Enhancer, tracks: list[_Track]) -> _Track:
    tracks.append(_Track(enhancer.stream()))
    return tracks[-1]


@dataclasses.dataclass
class _Progress:
    bar: tqdm.tqdm
    settings: Settings
    job: Job
    done: int = 0

    def __call__(self, count: int, total: int) -> None:
        self.bar.total, self.done = total or None, self.done + count
        self.bar.update(count)
        if count:
            self.settings.report({"source": str(self.job.source), "frames": self.done, "of": total})


def write(enhancer: Enhancer, settings: Settings, job: Job, partial: Path) -> Result:
    target = Target(partial, job.format, job.target.suffix, settings.encoding)
    tracks: list[_Track] = []
    new_track = functools.partial(_new_track, enhancer, tracks)
    with tqdm.tqdm(desc=job.source.name, unit="frame", leave=False, disable=None) as bar:
        notes = transcode(job.source, target, new_track, _Progress(bar, settings, job))
    is_same_kind = not (job.is_conversion or settings.encoding.encoder)
    if is_same_kind and all(track.is_untouched for track in tracks):
        shutil.copyfile(job.source, partial)
        return Result(is_untouched=True)
    return Result(notes=notes)
