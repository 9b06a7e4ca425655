"""Clips as cameras, consoles and editors save them."""

import struct
from fractions import Fraction

import av
import cv2
import numpy as np
import pytest

import auie_jax
from auie_jax.media import boxes
from auie_jax.media.boxes import Box
from auie_jax.media.video import yuv
from auie_jax.media.video.opening import open_source
from tests import helpers
from tests.media.video.clips import SCENE, STEADY, frames, make_clip, packets, rgb, times

LONG = [1001 * n for n in range(30)]


def assert_corrected(source, target, tolerance=5):
    before, after = frames(source), frames(target)
    assert len(after) == len(before)
    assert helpers.difference(rgb(after[0]), auie_jax.load()(rgb(before[0]))) < tolerance


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("a.MTS", {"container": "mpegts", "sound": "ac3", "options": {"mpegts_m2ts_mode": "1"}}),
        ("a.ts", {}),
        ("a.webm", {"encoder": "libvpx", "sound": "libopus", "options": {"live": "1"}}),
        ("a.mpg", {"encoder": "mpeg2video", "sound": "mp2"}),
        ("a.wmv", {"encoder": "wmv2", "sound": "wmav2", "colorspace": 2}),
        ("a.flv", {}),
        ("sony.mp4", {"container": "mov", "sound": "pcm_s16be", "options": {"brand": "XAVC"}}),
        ("fragments.mp4", {"options": {"movflags": "frag_keyframe+empty_moov"}}),
    ],
)
def test_each_container_stays_itself_with_its_sound(enhanced, tmp_path, name, options):
    source = make_clip(tmp_path / name, **options)
    target = enhanced(source, "--crf", 8)
    assert_corrected(source, target)
    assert b"".join(packets(target, audio=0)) == b"".join(packets(source, audio=0))
    with av.open(str(source)) as old, av.open(str(target)) as new:
        assert (target.name, new.format.name) == (name, old.format.name)
        for tag in ("codec_tag", "language", "disposition"):
            assert getattr(new.streams.audio[0], tag) == getattr(old.streams.audio[0], tag)
    assert name != "a.MTS" or target.read_bytes()[4::192].strip(b"G") == b""


def test_a_container_that_holds_little_becomes_matroska(enhanced, tmp_path):
    source = tmp_path / "a.h264"
    source.write_bytes(b"".join(packets(make_clip(tmp_path / "b.ts"), video=0)))
    target = enhanced(source, "--crf", 8)
    assert target.suffix == ".mkv" and len(set(times(target))) == len(STEADY)
    assert_corrected(source, target)


def test_sound_that_a_container_cannot_take_is_converted(auie, tmp_path):
    status, output = auie("enhance", make_clip(tmp_path / "a.mp4"), "-o", tmp_path / "b.webm")
    assert status == 0 and "is now libopus" in output and packets(tmp_path / "b.webm", audio=0)


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv"])
def test_chapters_and_pixel_aspect(enhanced, tmp_path, name):
    chapters = [
        {
            "id": n,
            "start": 200 * n,
            "end": 200 * n + 200,
            "time_base": Fraction(1, 1000),
            "metadata": {"title": title},
        }
        for n, title in enumerate(["Descent", "Reef"])
    ]
    source = make_clip(tmp_path / name, chapters=chapters, sample_aspect_ratio=Fraction(4, 3))
    with av.open(str(enhanced(source))) as after:
        assert [chapter["metadata"]["title"] for chapter in after.chapters()] == ["Descent", "Reef"]
        assert after.streams.video[0].sample_aspect_ratio == Fraction(4, 3)


@pytest.mark.parametrize("order", ["tff", "bff"])
def test_field_order(enhanced, tmp_path, order):
    source = make_clip(tmp_path / "a.ts", coding={"x264-params": f"{order}=1", "flags": "+ildct"})
    target = enhanced(source, "--crf", 8)
    assert_corrected(source, target)
    with av.open(str(source)) as old, av.open(str(target)) as new:
        orders = [file.streams.video[0].codec_context.field_order for file in (old, new)]
        assert orders[0] == orders[1] > 1 and next(new.decode(video=0)).interlaced_frame


@pytest.mark.parametrize(
    ("name", "encoder", "pixels"),
    [("a.mov", "prores_ks", "yuva444p10le"), ("a.mkv", "ffv1", "bgra"), ("a.mov", "qtrle", "argb")],
)
def test_alpha(enhanced, tmp_path, name, encoder, pixels):
    alpha = np.broadcast_to(np.arange(128, dtype="u1") + 100, (96, 128))
    source = make_clip(
        tmp_path / name,
        encoder,
        pixels,
        scene=np.dstack([SCENE, alpha]),
        color_range=1 + (encoder != "prores_ks"),
    )
    target = enhanced(source)
    assert_corrected(source, target)
    assert helpers.difference(rgb(frames(target)[0], "rgba")[..., 3], alpha) <= 1


def test_hlg_stays_hlg_and_looks_like_the_correction_of_its_sdr_version(enhanced, tmp_path):
    coding = yuv.from_rgb(9, bits=10, full_range=False)[:3]
    coded = np.rint(cv2.transform(helpers.to_hlg(SCENE), coding)).astype("u2")
    tags = {"colorspace": 9, "color_primaries": 9, "color_trc": 18}
    source = make_clip(tmp_path / "a.mov", "libx265", "yuv444p10le", scene=coded, **tags)
    after = frames(enhanced(source, "--crf", 8))[0]
    assert {tag: getattr(after, tag) for tag in tags} == tags and "p10" in after.format.name
    planes = [np.frombuffer(p, "u2").reshape(p.height, -1)[:, : p.width] for p in after.planes]
    coded = np.dstack([cv2.resize(plane, (128, 96)) for plane in planes]) - coding[:, 3]
    shown = helpers.from_hlg(coded @ np.linalg.inv(coding[:, :3]).T)
    assert helpers.difference(shown, auie_jax.load()(SCENE)) < 6.5


def test_pq_keeps_its_mastering_data(enhanced, tmp_path):
    display = "G(13250,34500)B(7500,3000)R(34000,16000)WP(15635,16450)L(10000000,50)"
    coding = {"x265-params": f"log-level=none:master-display={display}:max-cll=900,300"}
    tags = {"colorspace": 9, "color_primaries": 9, "color_trc": 16, "scene": SCENE // 2 + 40}
    source = make_clip(tmp_path / "a.mkv", "libx265", "yuv420p10le", coding=coding, **tags)
    before, after = (frames(path)[0] for path in (source, enhanced(source)))
    assert after.color_trc == 16 and helpers.difference(rgb(after), rgb(before)) > 3
    for kind in ("MASTERING_DISPLAY_METADATA", "CONTENT_LIGHT_LEVEL"):
        assert bytes(after.side_data[kind]) == bytes(before.side_data[kind])


def test_a_late_clock_starts_at_zero(enhanced, tmp_path):
    source = make_clip(tmp_path / "a.mkv", options={"output_ts_offset": "3600"})
    with av.open(str(enhanced(source))) as after:
        assert after.duration / av.time_base == pytest.approx(0.4, abs=0.1)


def test_a_size_and_a_clock_that_change(enhanced, tmp_path):
    parts = []
    for scene in (SCENE, SCENE[::2, ::2]):
        parts.append(
            make_clip(tmp_path / "a.ts", stamps=[2 * n for n in LONG], scene=scene).read_bytes()
        )
    (tmp_path / "a.ts").write_bytes(b"".join(parts))
    target = enhanced(tmp_path / "a.ts")
    assert [frame.width for frame in frames(target)] == [128] * 60
    assert times(target)[-1] - times(target)[0] == pytest.approx(3.95, abs=0.2)


def test_lost_packets_are_concealed_and_counted(enhanced, tmp_path):
    coding = {"x264-params": "slices=3:keyint=10"}
    data = b"".join(packets(make_clip(tmp_path / "b.ts", stamps=LONG, coding=coding), video=0))
    units = data.split(b"\0\0\1")
    del units[[n for n, unit in enumerate(units) if unit[:1] == b"\x65"][4]]
    (tmp_path / "a.h264").write_bytes(b"\0\0\1".join(units))
    assert len(frames(enhanced(tmp_path / "a.h264"))) == 30
    assert "1 damaged frame was concealed" in enhanced.output


def edited(path, change):
    """Changes the index of a file that has it at its end."""
    top = boxes.parse(path.read_bytes())
    change(top[-1].open())
    path.write_bytes(boxes.join(top))
    return path


def test_360_tags_and_the_cameras_own_notes(auie, enhanced, tmp_path):
    projection = Box(b"proj", b"", [Box(b"prhd", bytes(16)), Box(b"equi", bytes(20))])
    place = Box(b"\xa9xyz", struct.pack(">HH", 18, 0) + b"-16.5000+145.7000/")
    notes = Box(b"udta", b"", [place, Box(b"HMMT", bytes(4) + b"highlights")])

    def change(moov):
        stsd = moov.find(b"trak", b"mdia", b"minf", b"stbl", b"stsd").open(8)
        stsd.children[0].head += bytes(Box(b"sv3d", b"", [Box(b"svhd", bytes(5)), projection]))
        moov.children = [box for box in moov.children if box.kind != b"udta"] + [notes]

    source = edited(make_clip(tmp_path / "a.mp4"), change)
    target = enhanced(source)
    assert bytes(notes) in target.read_bytes()
    assert [box.kind for box in boxes.parse(target.read_bytes())][:2] == [b"ftyp", b"moov"]
    assert auie("enhance", source, "-o", tmp_path / "b.mkv")[0] == 0
    for path in (target, tmp_path / "b.mkv"):
        assert frames(path)[0].side_data.get("SPHERICAL") is not None


@pytest.mark.parametrize(("handler", "tag"), [(b"soun", b"zzzz"), (b"meta", b"djmd")])
def test_a_track_that_ffmpeg_cannot_name_is_copied_or_named(auie, enhanced, tmp_path, handler, tag):
    def change(moov):
        media = moov.all(b"trak")[1].open().find(b"mdia").open()
        media.find(b"hdlr").head = media.find(b"hdlr").head.replace(b"soun", handler)
        entry = media.find(b"minf", b"stbl", b"stsd").open(8).children[0]
        entry.kind, entry.head = tag, entry.head[:28]

    source = edited(make_clip(tmp_path / "a.mp4"), change)
    with av.open(str(source)) as old, av.open(str(enhanced(source))) as new:
        before, after = ([(bytes(p), p.pts) for p in file.demux(1)] for file in (old, new))
    assert after == before and len(after) > 10
    status, output = auie("enhance", source, "-o", tmp_path / "b.mkv")
    assert status == 0 and "track 2" in output and "couldn't be copied" in output


def test_a_playlist_opens_no_other_file(auie, tmp_path):
    clip = make_clip(tmp_path / "private.ts")
    playlist = f"#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{clip}\n#EXT-X-ENDLIST\n"
    (tmp_path / "a.m3u8").write_text(playlist)
    (tmp_path / "a.mp4").write_text("ffconcat version 1.0\nfile private.ts\n")
    for name in ("a.m3u8", "a.mp4"):
        with av.open(str(tmp_path / name)) as plain:
            assert next(plain.decode(video=0)).width == 128
        with pytest.raises(av.FFmpegError), open_source(tmp_path / name) as guarded:
            next(guarded.decode(video=0))
        assert auie("enhance", tmp_path / name, "-o", tmp_path / "out")[0] == 1


def test_a_clip_that_needs_nothing_is_copied(enhanced, tmp_path):
    source = make_clip(tmp_path / "a.mp4", scene=helpers.finished()[:240, :360])
    assert enhanced(source).read_bytes() == source.read_bytes()
