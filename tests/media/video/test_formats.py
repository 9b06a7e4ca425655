"""Each kind of video, through the command."""

from fractions import Fraction

import av
import numpy as np
import pytest

import auie_jax
from tests import helpers
from tests.media.video.clips import SCENE, frames, make_clip, packets, rgb, times

TELEMETRY = [b"DEVC" + bytes(range(n, n + 28)) for n in range(2)]


@pytest.mark.parametrize(
    ("name", "options", "codec", "pixels"),
    [
        ("a.MP4", {}, "h264", "yuv420p"),
        ("variable.mp4", {"stamps": [0, 700, 3000, 3500, 9000, 9100]}, "h264", "yuv420p"),
        ("full.mov", {"color_range": 2, "colorspace": 6}, "h264", "yuvj420p"),
        ("hevc.mkv", {"encoder": "libx265"}, "h264", "yuv420p"),
        ("deep.mov", {"encoder": "libx265", "pixels": "yuv420p10le"}, "hevc", "yuv420p10le"),
        ("422.mp4", {"pixels": "yuv422p10le"}, "hevc", "yuv420p10le"),
        ("odd.mkv", {"pixels": "yuv444p", "scene": SCENE[1:, 1:]}, "h264", "yuv444p"),
        ("a.avi", {}, "h264", "yuv420p"),
        (
            "old.avi",
            {"encoder": "mjpeg", "pixels": "yuvj422p", "color_range": 2, "colorspace": 5},
            "h264",
            "yuvj420p",
        ),
        ("portrait.mp4", {"rotation": 90, "scene": np.rot90(SCENE, -1)}, "h264", "yuv420p"),
    ],
)
def test_frames_times_sound_and_tags_are_kept(auie, tmp_path, name, options, codec, pixels):
    source, target = make_clip(tmp_path / name, **options), tmp_path / "out" / name
    status, output = auie("enhance", source, "-o", target.parent, "--crf", 8)
    assert status == 0, output
    before, after = frames(source), frames(target)
    assert len(after) == len(before)
    assert times(target) == times(source)
    assert packets(target, audio=0) == packets(source, audio=0)
    for tag in ("width", "height", "rotation", "colorspace", "color_range"):
        assert getattr(after[0], tag) == getattr(before[0], tag)
    with av.open(str(source)) as old, av.open(str(target)) as new:
        stream = new.streams.video[0]
        assert (stream.codec.canonical_name, after[0].format.name) == (codec, pixels)
        assert new.metadata.get("creation_time") == old.metadata.get("creation_time")
        assert codec != "hevc" or stream.codec_tag == "hvc1"
    shown, result = (np.rot90(rgb(f[0]), f[0].rotation // 90) for f in (before, after))
    assert helpers.difference(result, auie_jax.load()(shown)) < 4


def test_strength_zero_keeps_the_colours(auie, tmp_path):
    source = make_clip(tmp_path / "a.mp4")
    assert auie("enhance", source, "-o", tmp_path / "b.mkv", "--strength", 0, "--crf", 0)[0] == 0
    assert (
        helpers.difference(*(frames(p)[0].to_ndarray() for p in (source, tmp_path / "b.mkv")))
        < 0.02
    )


def test_telemetry_is_copied(auie, tmp_path):
    source = tmp_path / "gopro.mp4"
    with (
        av.open(str(make_clip(tmp_path / "plain.mp4"))) as plain,
        av.open(str(source), "w") as file,
    ):
        video = file.add_stream_from_template(plain.streams.video[0], opaque=True)
        data = file.add_data_stream("bin_data")
        data.time_base = Fraction(1, 1000)
        for index, payload in enumerate(TELEMETRY):
            packet = av.Packet(payload)
            packet.stream, packet.time_base, packet.duration = data, Fraction(1, 1000), 200
            packet.pts = packet.dts = 200 * index
            file.mux(packet)
        for packet in plain.demux(video=0):
            if packet.size:
                packet.stream = video
                file.mux(packet)
    assert auie("enhance", source, "-o", tmp_path / "out.mp4")[0] == 0
    assert packets(tmp_path / "out.mp4", data=0) == TELEMETRY


@pytest.mark.parametrize("name", ["a.mp4", "faststart.mp4", "a.mkv", "a.avi"])
def test_a_cut_off_video_fails_and_leaves_nothing(auie, tmp_path, name):
    options = {"movflags": "faststart"} if "fast" in name else {}
    source = make_clip(tmp_path / name, stamps=[1001 * n for n in range(90)], options=options)
    source.write_bytes(source.read_bytes()[: source.stat().st_size * 2 // 3])
    status, output = auie("enhance", source, "-o", tmp_path / "out", "--preset", "ultrafast")
    assert status == 1 and "cut off" in output and not list(tmp_path.glob("out/*"))
