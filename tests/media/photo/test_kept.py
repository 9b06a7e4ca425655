"""What a photo's file holds besides its pixels."""

import io
import struct

import imagecodecs
import numpy as np
import pillow_heif
import pytest
from PIL import Image, ImageSequence, PngImagePlugin

import auie_jax
from auie_jax import gamut
from auie_jax.media import boxes
from auie_jax.media.photo import heif_items, profiles
from tests import helpers

SCENE = helpers.scene()
MURKY = helpers.scene(2)  # Plainly under water, so that small changes don't sway the model.
CLIP = b"\0\0\0\x10ftypisom" + bytes(range(256)) * 4
MOTION = b'<x:xmpmeta><rdf:Description GCamera:MicroVideo="1" dc:title="reef"/></x:xmpmeta>'


def jpeg(image, **options):
    Image.fromarray(image).save(out := io.BytesIO(), options.pop("format", "JPEG"), **options)
    return out.getvalue()


def written(path, data):
    path.write_bytes(data)
    return path


def test_a_motion_photo_keeps_its_clip_and_a_copy_does_not_point_at_one(auie, enhanced, tmp_path):
    source = written(tmp_path / "a.jpg", jpeg(SCENE, xmp=MOTION, comment="dive 4") + CLIP)
    result = enhanced(source).read_bytes()
    assert result.endswith(b"\xff\xd9" + CLIP) and MOTION in result and b"dive 4" in result
    status, output = auie("enhance", source, "-o", tmp_path / "b.webp")
    xmp = Image.open(tmp_path / "b.webp").info["xmp"]
    assert status == 0 and "clip" in output and b"reef" in xmp and b"MicroVideo" not in xmp


@pytest.mark.parametrize(("kind", "is_view"), [(0, False), (0x020002, True), (0x010001, True)])
def test_a_gain_map_is_kept_and_a_second_view_is_corrected(
    enhanced, expected, tmp_path, kind, is_view
):
    more = {"save_all": True, "append_images": [Image.fromarray(SCENE)], "quality": 98}
    data = bytearray(jpeg(SCENE, format="MPO", subsampling=0, **more))
    entries = data.index(struct.pack("<I", 0x030000), data.index(b"MPF\0") + 50)
    struct.pack_into("<I", data, entries + 16, kind)
    target = enhanced(written(tmp_path / "a.jpg", bytes(data) + CLIP))
    with Image.open(target) as after:
        after.seek(1)
        assert helpers.difference(after, expected if is_view else SCENE) < 4
    assert target.read_bytes().endswith(CLIP)


def with_preview(preview):
    first = struct.pack("<HHHII", 1, 274, 3, 1, 1) + struct.pack("<I", 26)
    second = struct.pack("<HHHIIHHIII", 2, 513, 4, 1, 56, 514, 4, 1, len(preview), 0)
    return b"Exif\0\0II*\0\x08\0\0\0" + first + second + preview


@pytest.mark.parametrize("name", ["a.jpg", "a.png", "a.webp"])
def test_the_exif_preview_shows_the_result_or_is_dropped(enhanced, tmp_path, name):
    source = helpers.save(tmp_path / name, SCENE, exif=with_preview(jpeg(SCENE, quality=95)))
    result = Image.open(enhanced(source))
    preview = Image.open(io.BytesIO(result.info["exif"].removeprefix(b"Exif\0\0")[56:]))
    assert helpers.difference(preview, result) < 8 < helpers.difference(preview, SCENE)
    source = helpers.save(tmp_path / f"b{name}", SCENE, exif=with_preview(b"not a JPEG"))
    assert Image.open(enhanced(source)).info["exif"].removeprefix(b"Exif\0\0")[22:26] == bytes(4)


@pytest.mark.parametrize("progressive", [False, True])
def test_only_missing_pixels_make_a_jpeg_damaged(auie, enhanced, tmp_path, progressive):
    data = jpeg(SCENE, progressive=progressive)
    whole, unmarked = (enhanced(written(tmp_path / f"{n}.jpg", data[:n])) for n in (None, -2))
    assert whole.read_bytes() == unmarked.read_bytes()
    for cut in [data[:-200], *[data[:-200] + b"\xff\xd9"] * (not progressive)]:
        status, output = auie("enhance", written(tmp_path / "cut.jpg", cut), "-o", tmp_path / "b")
        assert status == 1 and "damaged" in output


def test_png_text_and_private_chunks_are_kept(enhanced, tmp_path):
    info = PngImagePlugin.PngInfo()
    info.add_text("Comment", "transect 4")
    info.add_itxt("Title", "récif", zip=True)
    info.add(b"prVt", b"depth")
    with Image.open(enhanced(helpers.save(tmp_path / "a.png", SCENE, pnginfo=info))) as after:
        assert after.text == {"Comment": "transect 4", "Title": "récif"}
        assert after.private_chunks == [(b"prVt", b"depth")]


@pytest.mark.parametrize("suffix", [".gif", ".png", ".webp", ".avif"])
def test_an_animation_keeps_its_frames_and_their_times(enhanced, expected, tmp_path, suffix):
    more = [Image.fromarray(np.roll(SCENE, n, axis=1)) for n in (1, 2)]
    options = {"save_all": True, "append_images": more, "duration": [40, 80, 120], "quality": 95}
    with Image.open(enhanced(helpers.save(tmp_path / f"a{suffix}", SCENE, **options))) as after:
        frames = [(f.convert("RGB"), f.info["duration"]) for f in ImageSequence.Iterator(after)]
    assert [duration for _, duration in frames] == [40, 80, 120]
    assert helpers.difference(frames[2][0], np.roll(expected, 2, axis=1)) < 8


@pytest.mark.parametrize("suffix", [".avif", ".ppm", ".tga", ".jp2", ".gif"])
def test_whatever_pillow_decodes_comes_back_in_its_format(enhanced, expected, tmp_path, suffix):
    source = helpers.save(tmp_path / f"a{suffix}", SCENE, quality=95)
    with Image.open(source) as before, Image.open(enhanced(source)) as after:
        assert after.format == before.format
        assert helpers.difference(after.convert("RGB"), expected) < 6


def test_what_only_ffmpeg_decodes_in_full_becomes_a_tiff(enhanced, expected, tmp_path):
    deep = (SCENE * np.uint16(257)).astype(">u2")
    target = enhanced(written(tmp_path / "a.ppm", b"P6 96 64 65535\n" + deep.tobytes()))
    assert target.suffix == ".tif"
    assert helpers.difference(imagecodecs.imread(target) / 257, expected) < 1


@pytest.mark.parametrize("orientation", range(1, 9))
def test_heic_keeps_its_other_items_and_its_clip(enhanced, tmp_path, orientation):
    exif = Image.Exif()
    exif[274] = orientation
    file = pillow_heif.from_bytes("RGBA", (96, 64), np.dstack([SCENE, SCENE[..., 1]]).tobytes())
    file.save(data := io.BytesIO(), quality=95, exif=exif.tobytes(), thumbnails=[32])
    clip = bytes(boxes.Box(b"mpvd", CLIP))
    source = written(tmp_path / "a.heic", data.getvalue() + clip)
    target = enhanced(source)
    before, after = (pillow_heif.open_heif(path) for path in (source, target))
    wanted = auie_jax.load()(np.asarray(before)[..., :3])
    assert helpers.difference(np.asarray(after)[..., :3], wanted) < 4
    np.testing.assert_array_equal(np.asarray(after)[..., 3], np.asarray(before)[..., 3])
    assert target.read_bytes().endswith(clip) and not after.info["thumbnails"]


def test_a_tiled_heic_loses_only_its_tiles(enhanced, tmp_path):
    image = helpers.scene(0, (200, 150))
    pillow_heif.from_bytes("RGB", (200, 150), image.tobytes()).save(
        tmp_path / "a.heic", quality=95, tile_size=64
    )
    target = enhanced(tmp_path / "a.heic")
    assert len(heif_items.parse(target.read_bytes()).items) == 1
    assert helpers.difference(pillow_heif.open_heif(target), auie_jax.load()(image)) < 4


@pytest.mark.parametrize("suffix", [".heic", ".avif"])
def test_an_hdr_photo_stays_hdr(enhanced, tmp_path, suffix):
    expected = auie_jax.load()(MURKY)
    coded, source = np.rint(helpers.to_hlg(MURKY) * 1023).astype("u2"), tmp_path / f"a{suffix}"
    if suffix == ".avif":
        space = {"primaries": 9, "transfer": 18, "matrix": 9}
        source.write_bytes(imagecodecs.avif_encode(coded, 99, bitspersample=10, **space))
        result = imagecodecs.avif_decode(enhanced(source).read_bytes()) / 1023
    else:
        space = {"color_primaries": 9, "transfer_characteristics": 18, "matrix_coefficients": 9}
        file = pillow_heif.from_bytes("RGB;16", (96, 64), (coded << 6).tobytes())
        file.save(source, quality=100, chroma=444, **space)
        after = pillow_heif.open_heif(enhanced(source), convert_hdr_to_8bit=False)
        assert after.info["bit_depth"] == 10
        result = np.asarray(after) / 65535
    container = heif_items.parse((tmp_path / "out" / source.name).read_bytes())
    assert container.colour_space == (9, 18)
    assert helpers.difference(helpers.from_hlg(result), expected) < 6


def test_vivid_colours_are_not_clipped_to_srgb(enhanced, tmp_path):
    p3 = profiles.named(gamut.DISPLAY_P3)
    image = profiles.convert(MURKY, profiles.srgb(), p3)
    image[:6, :6] = (250, 10, 5)
    result = imagecodecs.imread(enhanced(helpers.save(tmp_path / "a.png", image, icc_profile=p3)))
    assert helpers.difference(result, image) > 10
    assert profiles.convert(result / np.float32(255), p3, profiles.srgb())[:6, :6].min() < -0.02


@pytest.mark.parametrize("options", [[], ["--model", "fusion", "--strength", 0]])
def test_a_photo_that_needs_nothing_is_copied(enhanced, tmp_path, options):
    source = helpers.save(tmp_path / "a.jpg", SCENE if options else helpers.finished())
    assert enhanced(source, *options).read_bytes() == source.read_bytes()
    assert "0 corrected, 1 left as they were" in enhanced.output
