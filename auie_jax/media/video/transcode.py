"""Rewriting a video file: new pictures, and a copy of everything else."""

import dataclasses
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import av

from auie_jax.errors import UserError
from auie_jax.media.video import decoding, mp4_extras, tracks
from auie_jax.media.video.encoding import Encoding
from auie_jax.media.video.frames import Change, Encoder
from auie_jax.media.video.opening import open_source, picture_streams

_CAMCORDER_SUFFIXES = (".mts", ".m2ts")
_TS_SYNC = b"G"  # The first byte of a plain transport stream. AVCHD puts a time before it.


class Target(NamedTuple):
    """`container` is FFmpeg's name for it, and `suffix` that of the file's final name."""

    path: Path
    container: str
    suffix: str
    encoding: Encoding


class _Pictures(NamedTuple):
    decoder: decoding.Decoder
    encoder: Encoder


@dataclasses.dataclass
class _Routes:
    """Where each of the source's tracks goes, by its index."""

    pictures: dict[int, _Pictures] = dataclasses.field(default_factory=dict)
    others: dict[int, tracks.Copy | tracks.Conversion] = dataclasses.field(default_factory=dict)
    left: list[Any] = dataclasses.field(default_factory=list)


def _options(
    source: Any, path: Path, target: Target, movie: mp4_extras.Movie | None
) -> dict[str, str]:
    if movie:
        options = movie.muxer_options(sum(len(stream.index_entries) for stream in source.streams))
        brand = source.metadata.get("major_brand", "qt")
        return options | ({} if "qt" in brand or target.container == "mov" else {"brand": brand})
    if target.container in ("mp4", "mov"):
        apple = any(key.startswith("com.") for key in source.metadata)
        return {"movflags": "+faststart" + "+use_metadata_tags" * apple}
    if target.container == "mpegts":
        with path.open("rb") as file:
            was_plain = source.format.name == "mpegts" and file.read(1) == _TS_SYNC
        is_camcorder = target.suffix.lower() in _CAMCORDER_SUFFIXES and not was_plain
        return {"mpegts_m2ts_mode": str(int(is_camcorder))}
    return {}


def _add_other(
    routes: _Routes, output: Any, stream: Any, options: dict[str, str], grafts: bool
) -> None:
    """With `grafts`, what FFmpeg doesn't copy exactly is left for `mp4_extras`."""
    is_sound = stream.type == "audio" and stream.codec_context is not None
    if (is_sound or not grafts) and tracks.can_copy(stream, output.format.name, options):
        routes.others[stream.index] = tracks.Copy(output, stream)
    elif is_sound and not grafts and stream.channels:
        routes.others[stream.index] = tracks.Conversion(output, stream)
    else:
        routes.left.append(stream)


def _pass_on(routes: _Routes, output: Any, index: int, packet: av.Packet | None) -> int:
    """Returns how many frames that made."""
    if index in routes.others:
        output.mux(list(routes.others[index].packets(packet)))
    if index not in routes.pictures:
        return 0
    decoder, encoder = routes.pictures[index]
    frames = decoder.decode(packet)
    for frame in [*frames, *[None] * (packet is None)]:
        output.mux(list(encoder.encode(frame)))
    return len(frames)


def _notes(routes: _Routes, source: Any, grafted: set[int]) -> list[str]:
    # FFmpeg makes timecode and chapter tracks anew, and cover art is part of the metadata.
    lost = [s for s in routes.left if s.id not in grafted and not _is_rebuilt(s, bool(grafted))]
    notes = [f"its {tracks.describe(stream)} couldn't be copied" for stream in lost]
    for index, route in routes.others.items():
        if isinstance(route, tracks.Conversion):
            notes.append(f"its {tracks.describe(source.streams[index])} is now {route.encoder}")
    if concealed := sum(pictures.decoder.concealed for pictures in routes.pictures.values()):
        were = "frame was" if concealed == 1 else "frames were"
        notes.append(f"{concealed} damaged {were} concealed, as a player would")
    if any(pictures.encoder.drops_dolby_vision for pictures in routes.pictures.values()):
        notes.append("it is still HDR, without the Dolby Vision data, which fitted the old colours")
    return notes


def _is_rebuilt(stream: Any, grafts: bool) -> bool:
    is_cover = stream.disposition & av.stream.Disposition.attached_pic
    return bool(is_cover if grafts else stream.type == "data" and "timecode" in stream.metadata)


def transcode(
    path: Path,
    target: Target,
    new_change: Callable[[], Change],
    on_frames: Callable[[int, int], None] = lambda count, total: None,
) -> list[str]:
    """Writes `path` to `target`, with a `new_change()` for each video track. Returns notes."""
    with open_source(path) as probe:
        firsts = decoding.first_frames(probe, picture_streams(probe))
    if not firsts:
        raise UserError("it is damaged or cut off, or in a codec that FFmpeg can't decode")
    with open_source(path) as source:
        is_mp4 = source.format.name.startswith("mov") and target.container in ("mp4", "mov")
        movie = mp4_extras.read(path) if is_mp4 else None
        options, routes = _options(source, path, target, movie), _Routes()
        name = f"file:{target.path}"
        with av.open(name, "w", target.container, container_options=options) as output:
            output.metadata.update(source.metadata)
            if not movie:
                output.set_chapters(source.chapters())
            for stream in source.streams:
                if first := firsts.get(stream.index):
                    encoder = Encoder(output, stream, first, target.encoding, new_change())
                    decoder = decoding.Decoder(stream, keeps_hidden=movie is not None)
                    routes.pictures[stream.index] = _Pictures(decoder, encoder)
                else:
                    _add_other(routes, output, stream, options, movie is not None)
                if movie and stream not in routes.left:
                    output.streams[-1].id = stream.id
            output.start_encoding()
            main = source.streams[min(firsts)]
            seconds = (source.duration or 0) / av.time_base
            total = main.frames or round(seconds * (main.guessed_rate or 0))
            for packet in decoding.packets(source, main, keep_start=movie is not None):
                on_frames(_pass_on(routes, output, packet.stream.index, packet), total)
            for stream in source.streams:
                _pass_on(routes, output, stream.index, None)
        grafted = mp4_extras.graft(movie, path, target.path) if movie else set()
        return _notes(routes, source, grafted)
