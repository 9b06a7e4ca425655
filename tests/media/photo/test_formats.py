"""Each kind of photo, through the command."""

import struct
import zlib

import imagecodecs
import numpy as np
import pillow_heif
import pytest
import tifffile
from PIL import Image, ImageCms, ImageOps, PngImagePlugin

import auie_jax
from auie_jax import gamut
from auie_jax.media.photo import profiles, reading
from tests import helpers

SCENE = helpers.scene()
XMP = b'<x:xmpmeta xmlns:x="adobe:ns:meta/"><title>reef</title></x:xmpmeta>'


def camera_exif(orientation=1):
    exif = Image.Exif()
    exif.update({271: "Maker", 274: orientation})
    exif[34665] = {37386: 24.5, 36867: "2026:05:01 10:00:00"}
    exif[34853] = {1: "S", 2: (16.0, 30.0, 5.5)}
    return exif


def assert_camera_exif(exif):
    assert exif[271] == "Maker" and exif.get_ifd(34665)[37386] == 24.5
    assert exif.get_ifd(34853)[2] == (16.0, 30.0, 5.5)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("a.JPG", {}),
        ("progressive.jpg", {"progressive": True}),
        (
            "stereo.jpg",
            {"format": "MPO", "save_all": True, "append_images": [Image.new("RGB", (8, 8))]},
        ),
        ("really-a-jpeg.png", {"format": "JPEG"}),
        ("a.png", {}),
        ("a.tif", {}),
        ("a.webp", {"lossless": True}),
    ],
)
def test_format_metadata_and_time_are_kept(enhanced, expected, tmp_path, name, options):
    exif, text = camera_exif(), PngImagePlugin.PngInfo()
    text.add_itxt("XML:com.adobe.xmp", XMP.decode())
    if name == "a.tif":
        exif[700] = XMP
    elif name.lower().endswith("jpg") or "jpeg" in name:
        options = options | {"quality": 100, "subsampling": 0}
    source = helpers.save(
        tmp_path / name, SCENE, exif=exif.tobytes(), xmp=XMP, pnginfo=text, **options
    )
    target = enhanced(source)
    with Image.open(source) as before, Image.open(target) as after:
        assert target.name == name and after.format == before.format
        assert_camera_exif(after.getexif())
        assert after.info["xmp"] == XMP
        assert helpers.difference(after, expected) < (
            3 if after.format in ("JPEG", "MPO") else 0.01
        )
    assert target.stat().st_mtime_ns == source.stat().st_mtime_ns


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("suffix", [".png", ".tif"])
def test_a_turned_photo_displays_as_the_upright_one_does(
    enhanced, expected, tmp_path, orientation, suffix
):
    undo = Image.fromarray(SCENE)
    undo.getexif()[274] = {6: 8, 8: 6}.get(orientation, orientation)
    stored = np.asarray(ImageOps.exif_transpose(undo))
    source = helpers.save(tmp_path / f"a{suffix}", stored, exif=camera_exif(orientation).tobytes())
    with enhanced(source).open("rb") as file:
        assert helpers.difference(ImageOps.exif_transpose(Image.open(file)), expected) < 1


@pytest.mark.parametrize("kind", ["png", "tif", "planar.tif"])
@pytest.mark.parametrize("bands", [[1], [0, 1, 2], [0, 1, 2, 0]])
def test_16_bits_and_alpha_are_kept(enhanced, expected, tmp_path, kind, bands):
    fine = np.random.default_rng(0).integers(1, 200, SCENE.shape, np.uint16)
    deep, source = (
        (SCENE * np.uint16(256) + fine)[..., bands].squeeze().copy(),
        tmp_path / f"a.{kind}",
    )
    if kind == "png":
        source.write_bytes(imagecodecs.png_encode(deep))
    else:
        planar = kind != "tif" and deep.ndim == 3
        data = np.moveaxis(deep, 2, 0) if planar else deep
        tifffile.imwrite(
            source,
            data,
            photometric="rgb" if deep.ndim == 3 else None,
            compression="lzw",
            byteorder=">",
        )
    result = imagecodecs.imread(enhanced(source))
    result = np.moveaxis(result, 0, 2) if kind != "png" and planar else result
    assert (
        result.dtype == np.uint16 and result.shape == deep.shape and len(np.unique(result)) > 1000
    )
    if len(bands) > 1:
        assert helpers.difference(result[..., :3] / 257, expected) < 2
        np.testing.assert_array_equal(result[..., 3:], deep[..., 3:])


@pytest.mark.parametrize(
    ("mode", "name", "kept"),
    [
        ("L", "a.jpg", "L"),
        ("LA", "a.png", "LA"),
        ("1", "a.tif", "1"),
        ("P", "a.png", "RGB"),
        ("CMYK", "a.jpg", "RGB"),
        ("CMYK", "a.tif", "RGB"),
        ("RGBA", "a.webp", "RGBA"),
        ("RGB", "a.bmp", "RGB"),
    ],
)
def test_other_colour_modes(enhanced, tmp_path, mode, name, kept):
    image = Image.fromarray(SCENE).convert(mode)
    if "A" in mode:
        image.putalpha(Image.linear_gradient("L").resize(image.size).point(lambda a: a | 1))
    image.save(tmp_path / name, lossless=True)
    with Image.open(tmp_path / name) as before, Image.open(enhanced(tmp_path / name)) as after:
        assert after.mode == kept
        assert (
            helpers.difference(
                after.convert("RGB"), auie_jax.load()(np.asarray(before.convert("RGB")))
            )
            < 4
        )
        if "A" in mode:
            assert after.getchannel("A") == before.getchannel("A")


def test_display_p3_is_the_standard_one():
    red = profiles.convert(
        np.uint8([[[255, 0, 0]]]), profiles.srgb(), profiles.named(gamut.DISPLAY_P3)
    )
    assert red.ravel().tolist() == pytest.approx([234, 51, 35], abs=1)


@pytest.mark.parametrize("space", ["p3", "adobe", "adobe-by-exif"])
def test_wide_gamut_photos_come_out_in_the_same_colours(enhanced, expected, tmp_path, space):
    profile = (
        profiles.named(gamut.DISPLAY_P3) if space == "p3" else imagecodecs.cms_profile("adobergb")
    )
    (tmp_path / "space.icc").write_bytes(profile)
    srgb, wide = ImageCms.createProfile("sRGB"), str(tmp_path / "space.icc")
    exif = Image.Exif()
    exif[34665] = {40961: 0xFFFF, 40965: {1: "R03"}}
    marking = {"exif": exif} if space == "adobe-by-exif" else {"icc_profile": profile}
    image = ImageCms.profileToProfile(Image.fromarray(SCENE), srgb, wide)
    with Image.open(
        enhanced(helpers.save(tmp_path / "a.png", np.asarray(image), **marking))
    ) as after:
        assert after.info["icc_profile"][128:] == profile[128:]
        assert helpers.difference(ImageCms.profileToProfile(after, wide, srgb), expected) < 4


def test_heic(enhanced, expected, tmp_path):
    file = pillow_heif.from_bytes("RGB;16", (64, 96), (np.rot90(SCENE) * np.uint16(257)).tobytes())
    file.save(tmp_path / "a.HEIC", quality=100, chroma=444, exif=camera_exif(6).tobytes(), xmp=XMP)
    target = enhanced(tmp_path / "a.HEIC")
    after = pillow_heif.open_heif(target)
    assert after.info["bit_depth"] == 10 and after.info["xmp"] == XMP
    assert helpers.difference(after, expected) < 5
    assert_camera_exif(reading.read_photo(target).tags)


def test_raw_becomes_a_16_bit_tiff(enhanced, tmp_path):
    mosaic = SCENE[..., 1] * np.uint16(100)
    tags = [(50706, "B", 4, (1, 4, 0, 0)), (33421, "H", 2, (2, 2)), (33422, "B", 4, (0, 1, 1, 2))]
    tags += [(271, "s", 0, "Maker"), (274, "H", 1, 6)]
    tifffile.imwrite(tmp_path / "a.DNG", mosaic, photometric="cfa", extratags=tags)
    with tifffile.TiffFile(enhanced(tmp_path / "a.DNG")) as file:
        page = file.pages.first
        assert (file.filename, page.dtype, page.shape) == ("a.tif", np.uint16, (96, 64, 3))
        assert (page.tags.valueof(271), page.tags.valueof(274)) == ("Maker", 1)


def test_raw_files_of_one_survey_are_developed_alike(tmp_path):
    tags = [(50706, "B", 4, (1, 4, 0, 0)), (33421, "H", 2, (2, 2)), (33422, "B", 4, (0, 1, 1, 2))]
    mosaic, developed = SCENE[..., 1] * np.uint16(100), []
    for lamp in (0, 60000):
        mosaic[:20] = lamp
        tifffile.imwrite(tmp_path / "a.dng", mosaic, photometric="cfa", extratags=tags)
        developed.append(reading.read_photo(tmp_path / "a.dng").colour[32:])
    np.testing.assert_array_equal(*developed)


def test_gopro_raw_is_named_with_the_way_out(auie, tmp_path):
    tifffile.imwrite(tmp_path / "a.GPR", SCENE[:8, :8, 0])
    status, output = auie("enhance", tmp_path / "a.GPR", "-o", tmp_path / "out")
    assert status == 1 and "GoPro raw" in output and "DNG" in output and "damaged" not in output


def test_a_panorama_past_pillows_own_limit_is_read(tmp_path, monkeypatch):
    source = helpers.save(tmp_path / "a.png", SCENE)
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 100)
    np.testing.assert_array_equal(reading.read_photo(source).rgb, SCENE)


def test_too_large_is_refused_from_the_header(auie, tmp_path):
    data = bytearray(helpers.save(tmp_path / "in/huge.png", SCENE).read_bytes())
    data[16:24] = struct.pack(">II", 20000, 20000)
    data[29:33] = struct.pack(">I", zlib.crc32(data[12:29]))
    (tmp_path / "in/huge.png").write_bytes(data)
    status, output = auie("enhance", tmp_path / "in", "-o", tmp_path / "out")
    assert status == 1 and "300 megapixels" in output


def test_broken_exif_does_not_stop_a_photo(enhanced, expected, tmp_path):
    source = helpers.save(tmp_path / "a.png", SCENE, exif=b"Exif\0\0garbage!")
    assert helpers.difference(imagecodecs.imread(enhanced(source)), expected) == 0


def test_compare_and_conversion(auie, expected, tmp_path):
    source = helpers.save(tmp_path / "a.png", np.rot90(SCENE), exif=camera_exif(6))
    assert auie("enhance", source, "-o", tmp_path / "b.webp", "--compare", "--quality", 100)[0] == 0
    with Image.open(tmp_path / "b.webp") as after:
        assert after.format == "WEBP"
        assert helpers.difference(ImageOps.exif_transpose(after), np.hstack([SCENE, expected])) < 4


def test_consistent_gives_overlapping_photos_the_same_colours(auie, tmp_path):
    wide = helpers.scene(0, (160, 64))
    helpers.save(tmp_path / "in/left.png", wide[:, :100])
    helpers.save(tmp_path / "in/right.png", wide[:, 60:])
    assert auie("enhance", tmp_path / "in", "-o", tmp_path / "out", "--consistent")[0] == 0
    left, right = (imagecodecs.imread(tmp_path / f"out/{name}.png") for name in ("left", "right"))
    assert (
        helpers.difference(left[:, 60:], right[:, :40])
        < 0.01
        < 5
        < helpers.difference(left, wide[:, :100])
    )
