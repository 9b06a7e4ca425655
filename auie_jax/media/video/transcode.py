"""Rewriting a video file: new pictures, and a copy of everything else."""

from collections import deque
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import av

from auie_jax.errors import UserError
from auie_jax.media.photo.record import check_size
from auie_jax.media.video.encoding import Encoding
from auie_jax.media.video.frames import Change, Encoder

_MISSING_SECONDS = 0.5  # Containers round their durations. More than this is a cut-off file.


def _main_stream(source: Any) -> Any:
    cover = av.stream.Disposition.attached_pic
    streams = [stream for stream in source.streams.video if not stream.disposition & cover]
    if len(streams) != 1:
        raise UserError(f"it has {len(streams)} video tracks, and must have one")
    check_size(streams[0].width, streams[0].height)
    streams[0].thread_type = "AUTO"
    return streams[0]


def _copied_streams(source: Any, output: Any) -> dict[int, Any]:
    """Sound, subtitles and telemetry. FFmpeg rebuilds a timecode track from the metadata."""
    copies = {}
    for stream in source.streams:
        if stream.type in ("audio", "subtitle") or (stream.type == "data" and stream.name):
            try:
                copies[stream.index] = output.add_stream_from_template(stream, opaque=True)
            except ValueError as error:
                raise UserError(f"its {stream.type} track can't be copied ({error})") from error
            copies[stream.index].metadata.update(stream.metadata)
    return copies


def _packets(source: Any, video: Any) -> Iterator[av.Packet]:
    """Every packet, and then an error if there were fewer than the file's header promised."""
    count, end, last = 0, 0.0, 0
    for packet in source.demux():
        if packet.is_corrupt:
            raise UserError("it is damaged or cut off")
        if packet.size and (stamp := packet.dts if packet.pts is None else packet.pts) is not None:
            end = max(end, float((stamp + (packet.duration or 0)) * packet.time_base))
            if packet.stream is video:
                count, last = count + 1, max(last, stamp + 1)
        yield packet
    # AVI's count includes the gaps where frames were dropped.
    short = (last if source.format.name == "avi" else count) < video.frames
    early = end < (source.duration or 0) / av.time_base - _MISSING_SECONDS
    if short if source.format.name == "avi" else early and (short or not video.frames):
        raise UserError(f"it is cut off after {end:.1f} s")


def _decoder(source: Any) -> Callable[[av.Packet], list[Any]]:
    """AVI stores only the slots that frames fill. FFmpeg's guesses at their times are shifted."""
    slots: deque[int | None] = deque()

    def decode(packet: av.Packet) -> list[Any]:
        frames: list[Any] = packet.decode()
        if source.format.name == "avi":
            slots.extend([packet.dts] if packet.size else [])
            for frame in frames:
                frame.pts = slots.popleft() if slots else None
        return frames

    return decode


def transcode(
    path: Path,
    target: Path,
    container: str,
    encoding: Encoding,
    change: Change,
    on_frame: Callable[[int], None] = lambda total: None,
) -> None:
    """Writes `path` to `target`, with `change(picture, out_planes)` making each new picture."""
    # A bare name with a colon in it would be taken for a URL.
    source_name, target_name = str(path.absolute()), str(target.absolute())
    try:
        with av.open(source_name, metadata_errors="replace") as probe:
            first = next(probe.decode(_main_stream(probe)), None)
        if first is None:
            raise UserError("it has no frames")
        with av.open(source_name, metadata_errors="replace") as source:
            apple = any(key.startswith("com.") for key in source.metadata)
            flags = {"movflags": "+faststart" + "+use_metadata_tags" * apple}
            options = flags if container in ("mp4", "mov") else {}
            with av.open(target_name, "w", container, container_options=options) as output:
                output.metadata.update(source.metadata)
                output.set_chapters(source.chapters())
                video = _main_stream(source)
                pictures = Encoder(output, video, first, encoding)
                copies = _copied_streams(source, output)
                decode = _decoder(source)
                for packet in _packets(source, video):
                    if packet.stream is video:
                        for frame in decode(packet):
                            output.mux(list(pictures.encode(frame, change)))
                            on_frame(video.frames)
                    elif packet.stream.index in copies and packet.size:
                        packet.stream = copies[packet.stream.index]
                        output.mux(packet)
                output.mux(list(pictures.encode(None, change)))
    except (av.InvalidDataError, av.EOFError) as error:
        raise UserError(f"it is damaged or cut off ({error.strerror})") from error
