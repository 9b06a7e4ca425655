"""Carrying over, box by box, what FFmpeg drops from an MP4 or MOV file.

That is makers' telemetry and spatial sound, timecode, chapters, 360° tags, GPS and the camera's
own notes. Tracks keep their numbers, so their references to each other stay true.
"""

import contextlib
import dataclasses
import struct
from collections.abc import Collection
from pathlib import Path
from typing import BinaryIO

import numpy as np

from auie_jax.media import boxes
from auie_jax.media.boxes import Box

_REWRITTEN = (b"ftyp", b"moov", b"mdat", b"free", b"skip", b"wide")
_OF_TRACK = (b"uuid", b"udta", b"meta", b"tref", b"tapt")
_OF_SAMPLES = (b"sv3d", b"st3d", b"mdcv", b"clli", b"amve", b"SA3D", b"gama")
_ENTRY_BYTES = {b"vide": (78, 78, 78), b"soun": (28, 44, 64)}  # Before its boxes, by version.
_TABLE_BYTES_A_SAMPLE = 48  # The most that a sample adds to all of a track's tables.
_SPARE_BYTES, _COPY_BYTES = 1 << 13, 1 << 20


def _after_times(header: Box) -> int:
    """The field that follows a header's two dates: a track's number, or the movie's time scale."""
    return int.from_bytes(header.head[20:24] if header.head[0] else header.head[12:16])


def _table(track: Box) -> Box:
    return track.find(b"mdia", b"minf", b"stbl").open()


@dataclasses.dataclass
class Movie:
    """A file's `moov` box, and the spans of the file that hold neither it nor samples."""

    moov: Box
    others: list[tuple[int, int]]

    @property
    def tracks(self) -> dict[int, Box]:
        return {_after_times(track.open().find(b"tkhd")): track for track in self.moov.all(b"trak")}

    def muxer_options(self, samples: int) -> dict[str, str]:
        """For FFmpeg to write this many samples, and leave room at the front for the full index."""
        room = len(bytes(self.moov)) * 2 + samples * _TABLE_BYTES_A_SAMPLE + _SPARE_BYTES
        return {
            "moov_size": str(room),
            "movie_timescale": str(_after_times(self.moov.find(b"mvhd"))),
            "use_stream_ids_as_track_ids": "1",
            "write_tmcd": "0",
        }


def read(path: Path) -> Movie | None:
    """None if the file has no single index, as a recording in fragments hasn't."""
    with path.open("rb") as file:
        top = list(boxes.spans(file))
        found = [span for span in top if span.kind == b"moov"]
        if len(found) != 1:
            return None
        moov = boxes.read(file, found[0]).open()
    if moov.all(b"mvex") or not (moov.all(b"mvhd") and moov.all(b"trak")):
        return None
    others = [(span.start, span.end) for span in top if span.kind not in _REWRITTEN]
    # Insta360 appends its motion data. Anything before the last samples is a cut-off box.
    if any(span.kind == b"mdat" for span in top):
        others.append((top[-1].end, path.stat().st_size))
    return Movie(moov, others)


def _copy(source: BinaryIO, start: int, end: int, out: BinaryIO) -> None:
    source.seek(start)
    for place in range(start, end, _COPY_BYTES):
        out.write(source.read(min(end - place, _COPY_BYTES)))


def _bytes_a_sample(track: Box, stated: int) -> float:
    """QuickTime's old sound tracks state 1, and give the true size in their description."""
    if stated != 1 or track.find(b"mdia", b"hdlr").head[8:12] != b"soun":
        return stated
    entry = _table(track).find(b"stsd").head[16:]
    version, channels, bits = struct.unpack_from(">H6xHH", entry, 8)
    if version == 1:
        samples, size = struct.unpack_from(">I4xI", entry, 28)
        return size / (samples or 1)
    return channels * bits / 8


def _move_samples(track: Box, source: BinaryIO, out: BinaryIO) -> None:
    """Appends a track's chunks to `out`, and points its table there."""
    table = _table(track)
    (old,) = table.all(b"stco", b"co64")
    count = int.from_bytes(old.head[4:8])
    starts = np.frombuffer(old.head, ">u4" if old.kind == b"stco" else ">u8", count, 8).tolist()
    runs = table.find(b"stsc").head
    firsts, lengths, _ = (
        np.frombuffer(runs, ">u4", 3 * int.from_bytes(runs[4:8]), 8).reshape(-1, 3).T
    )
    samples = lengths[np.searchsorted(firsts, np.arange(count) + 1, "right") - 1].astype(int)
    sizes = table.find(b"stsz").head
    stated, total = struct.unpack_from(">II", sizes, 4)
    if stated:
        chunks = np.ceil(samples * _bytes_a_sample(track, stated)).astype(int)
    else:
        ends = np.append(0, np.frombuffer(sizes, ">u4", total, 12).cumsum(dtype=int))
        chunks = np.diff(ends[np.append(0, samples.cumsum()).clip(0, total)])
    if chunks.sum() > source.seek(0, 2):
        raise ValueError("the track is larger than its file")
    places = []
    for start, size in zip(starts, chunks.tolist(), strict=True):
        places.append(out.tell())
        _copy(source, start, start + size, out)
    old.kind, old.head = b"co64", old.head[:8] + np.array(places, ">u8").tobytes()


def _entry(track: Box) -> Box | None:
    """The track's first sample description, open."""
    sizes = _ENTRY_BYTES.get(track.find(b"mdia", b"hdlr").head[8:12])
    entries = _table(track).find(b"stsd").open(8).children
    if not (sizes and entries):
        return None
    return entries[0].open(sizes[min(int.from_bytes(entries[0].head[8:10]), 2)])


def _take(new: Box, old: Box, kinds: Collection[bytes]) -> None:
    """Gives `new` the children of these kinds that `old` has, in the place of its own."""
    taken = old.all(*kinds)
    replaced = {box.kind for box in taken}
    new.children = [box for box in new.children if box.kind not in replaced] + taken


def _extend(moov: Box, old: Box) -> None:
    """Makes the movie as long as its source's, with its next free track number."""
    new, header = moov.find(b"mvhd"), old.find(b"mvhd").head
    length = slice(24, 32) if new.head[0] else slice(16, 20)
    longest = int.from_bytes(header[24:32] if header[0] else header[16:20])
    if int.from_bytes(new.head[length]) < longest < 2**32 - 1:
        size = length.stop - length.start
        new.head = new.head[: length.start] + longest.to_bytes(size) + new.head[length.stop :]
    new.head = new.head[:-4] + max(new.head[-4:], header[-4:])


def graft(movie: Movie, path: Path, target: Path) -> set[int]:
    """Adds to `target`, written with `muxer_options`, what it lacks. Returns its track numbers."""
    with path.open("rb") as source, target.open("rb+") as out:
        top = list(boxes.spans(out))
        room = next(span for span in top if span.kind == b"moov")
        end = next(span.end for span in top if span.start == room.end)
        new = Movie(boxes.read(out, room).open(), [])
        tracks, start = new.tracks, out.seek(0, 2)
        out.write(bytes(16))
        for number, track in movie.tracks.items():
            with contextlib.suppress(KeyError, ValueError, IndexError, struct.error):
                if number in tracks:
                    _take(tracks[number], track, _OF_TRACK)
                    if (ours := _entry(tracks[number])) and (theirs := _entry(track)):
                        _take(ours, theirs, _OF_SAMPLES)
                else:
                    _move_samples(track, source, out)
                    tracks[number] = track
        size = out.tell() - start
        out.seek(start)
        out.write(struct.pack(">I4sQ", 1, b"mdat", size))
        out.seek(out.truncate(start + size if size > 16 else start))
        for span in movie.others:
            _copy(source, *span, out)

        _extend(new.moov, movie.moov)
        ordered = [tracks[number] for number in movie.tracks if number in tracks]
        rest = [box for box in new.moov.children if box.kind not in (b"mvhd", b"trak")]
        new.moov.children = [new.moov.find(b"mvhd"), *ordered, *rest]
        _take(new.moov, movie.moov, (b"udta", b"meta", b"uuid"))
        index = bytes(new.moov)
        out.seek(room.start)
        out.write(index + bytes(Box(b"free", bytes(end - room.start - len(index) - 8))))
    return set(tracks)
