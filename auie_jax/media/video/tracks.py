"""Sound, subtitles and data: copied where the container takes them, and sound else converted."""

import contextlib
import io
from collections.abc import Iterator
from typing import Any

import av

from auie_jax.media.video.frames import copy_tags

# For sound that a container can't take as it is. The others get AAC.
_SOUND_ENCODERS = {
    "webm": "libopus",
    "vob": "ac3",
    "asf": "wmav2",
    "avi": "pcm_s16le",
    "mov": "pcm_s24le",
}
_BITS_A_SECOND = 128_000  # For each channel.
_RATE = 48_000


def _add_copy(output: Any, stream: Any) -> Any:
    copy = output.add_stream_from_template(stream, opaque=True)
    copy_tags(stream, copy)
    return copy


def can_copy(stream: Any, container: str, options: dict[str, str]) -> bool:
    """FFmpeg only tells by writing a header."""
    if stream.type == "data" and not stream.name:
        return False
    is_pcm = stream.type == "audio" and stream.codec_context and stream.name.startswith("pcm_")
    if is_pcm and container == "mp4":
        return False  # FFmpeg would tag it `ipcm`, which editors and older players don't know.
    if stream.type == "audio" and container == "mpegts" and is_pcm:
        return bool(stream.name == "pcm_bluray")  # It writes the rest where no player looks.
    trial_options = {key: value for key, value in options.items() if key == "mpegts_m2ts_mode"}
    with contextlib.suppress(av.FFmpegError, ValueError):
        with av.open(io.BytesIO(), "w", container, container_options=trial_options) as trial:
            _add_copy(trial, stream)
            trial.start_encoding()
        return True
    return False


def describe(stream: Any) -> str:
    kind = "sound" if stream.type == "audio" else stream.type
    name = getattr(stream, "name", None) or stream.metadata.get("handler_name", "").strip()
    return f"{kind} track {stream.index + 1}" + f" ({name})" * bool(name)


class Copy:
    def __init__(self, output: Any, source: Any) -> None:
        self.stream = _add_copy(output, source)
        self._last: int | None = None

    def packets(self, packet: av.Packet | None) -> Iterator[av.Packet]:
        """Muxers refuse a time that is missing or that runs back, as after lost packets."""
        if packet is None:
            return
        scale = packet.time_base / self.stream.time_base  # The muxer has chosen its own by now.
        times = (packet.dts, packet.pts, packet.duration)
        dts, pts, duration = (None if time is None else round(time * scale) for time in times)
        dts = pts if dts is None else dts
        if dts is None:
            dts = 0 if self._last is None else self._last + (duration or 1)
        elif self._last is not None:
            dts = max(dts, self._last + (self.stream.type == "audio"))
        packet.dts = self._last = dts
        packet.pts, packet.duration = dts if pts is None else max(pts, dts), duration or 0
        packet.time_base = self.stream.time_base
        packet.stream = self.stream
        yield packet


class Conversion:
    def __init__(self, output: Any, source: Any) -> None:
        self.encoder = _SOUND_ENCODERS.get(output.format.name, "aac")
        channels = source.channels if self.encoder != "wmav2" else min(source.channels, 2)
        layout = f"{min(channels, 6) if 'pcm' not in self.encoder else channels}c"
        self.stream = output.add_stream(self.encoder, _RATE, layout=layout)
        self.stream.bit_rate = _BITS_A_SECOND * min(channels, 4)
        self._source = source
        copy_tags(source, self.stream)

    def packets(self, packet: av.Packet | None) -> Iterator[av.Packet]:
        with contextlib.suppress(av.InvalidDataError):  # A player is silent there.
            for frame in self._source.codec_context.decode(packet):
                yield from self.stream.encode(frame)
        if packet is None:
            yield from self.stream.encode()
