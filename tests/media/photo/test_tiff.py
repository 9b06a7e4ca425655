"""Mosaics, and what instruments save."""

import imagecodecs
import numpy as np
import pytest
import tifffile

import auie_jax
from tests import helpers

SCENE = helpers.scene()
TAGS = [
    (33550, "d", 3, (0.01, 0.01, 0)),
    (34735, "H", 8, (1, 1, 0, 1, 3072, 0, 1, 32633)),
    (33723, "B", 9, b"\x1c\x02\x78\0\x04reef"),
    (65001, "s", 0, "a maker's own"),
]


def save(path, image, **options):
    tifffile.imwrite(path, image, **{"photometric": "rgb"} | options)
    return path


def tags(path):
    with tifffile.TiffFile(path) as file:
        kept = (t for t in file.pages.first.tags if not t.name.endswith(("Offsets", "ByteCounts")))
        return file.is_bigtiff, file.byteorder, {tag.code: str(tag.value) for tag in kept}


@pytest.mark.parametrize(
    "layout",
    [
        {},
        {"bigtiff": True, "tile": (32, 32), "compression": "zstd"},
        {"byteorder": ">", "rowsperstrip": 7, "compression": "lzw", "predictor": True},
        {"tile": (32, 48), "compression": "jpeg", "compressionargs": {"level": 98}},
        {"photometric": "minisblack", "planarconfig": "contig", "compression": "zlib"},
    ],
)
def test_every_tag_and_the_layout_are_kept(enhanced, expected, tmp_path, layout):
    source = save(tmp_path / "a.tif", SCENE, extratags=TAGS, **layout)
    target = enhanced(source)
    assert tags(target) == tags(source)
    assert helpers.difference(tifffile.imread(target), expected) < (
        6 if "compressionargs" in layout else 0.01
    )


@pytest.mark.parametrize("model", ["natural", "fusion"])
@pytest.mark.parametrize("empty", ["0", "255", "77", "-9999", "nan", "alpha", "mask"])
def test_empty_areas_stay_and_take_no_part(enhanced, tmp_path, model, empty):
    mosaic = np.pad(SCENE.clip(1, 254), ((0, 0), (64, 0), (0, 0)), constant_values=99)
    shown, scale, source = np.arange(160) >= 64, 1, tmp_path / "a.tif"
    if empty == "alpha":
        save(source, np.dstack([mosaic, np.broadcast_to(shown * np.uint8(255), (64, 160))]))
    elif empty == "mask":
        save(source, mosaic, metadata=None)
        mask = np.broadcast_to(shown, (64, 160))
        save(source, mask, photometric="mask", subfiletype=4, append=True, metadata=None)
    else:
        if empty in ("-9999", "nan"):
            mosaic, scale = mosaic / np.float32(255), 255
        mosaic[:, ~shown] = float(empty)
        save(source, mosaic, extratags=[(42113, "s", 0, empty)])
    result = tifffile.imread(enhanced(source, "--model", model), key=0)[..., :3]
    np.testing.assert_array_equal(result[:, ~shown], mosaic[:, ~shown])
    assert not ((result == mosaic[0, 0]) & (result != mosaic)).any() or empty in ("alpha", "mask")
    alone = auie_jax.load(model)(SCENE.clip(1, 254))
    assert helpers.difference(scale * result[:, shown], alone) < (2 if model == "natural" else 8)


@pytest.mark.parametrize(
    ("top", "dtype", "options"),
    [
        (1023, "u2", {}),
        (16383, "u2", {}),
        (4095, "u2", {"extratags": [(281, "H", 3, (4095,) * 3)]}),
        (4095, "u2", {"bitspersample": 12}),
        (4095, "i2", {}),
        (255, "f4", {}),
        (1, "f8", {}),
    ],
)
def test_pixels_are_read_and_written_at_their_real_range(
    enhanced, expected, tmp_path, top, dtype, options
):
    source = save(tmp_path / "a.tif", (SCENE / 255 * top).astype(dtype), **options)
    result = tifffile.imread(enhanced(source))
    assert result.dtype == dtype and result.max() <= top
    assert helpers.difference(result / top * 255, expected) < 1.5


def test_twelve_bits_in_a_png(enhanced, expected, tmp_path):
    (tmp_path / "a.png").write_bytes(imagecodecs.png_encode(SCENE * np.uint16(16)))
    assert helpers.difference(imagecodecs.imread(enhanced(tmp_path / "a.png")) / 16, expected) < 2


def test_floats_above_one_stay_white(enhanced, expected, tmp_path):
    bright = SCENE / np.float32(255)
    bright[4:12, 4:12] = 1.4
    result = tifffile.imread(enhanced(save(tmp_path / "a.tif", bright)))
    assert (result[4:12, 4:12] == bright[4, 4]).all()
    assert helpers.difference(result[16:] * 255, expected[16:]) < 2


def test_pages_overviews_and_further_bands(enhanced, expected, tmp_path):
    other, infrared = helpers.scene(1, style="green"), SCENE[..., :1]
    with tifffile.TiffWriter(tmp_path / "a.tif") as file:
        options = {"photometric": "rgb", "compression": "zlib", "metadata": None}
        file.write(np.dstack([SCENE, infrared]), subifds=1, extrasamples=[0], **options)
        file.write(SCENE[::2, ::2], subfiletype=1, **options)
        file.write(other, **options)
    with tifffile.TiffFile(enhanced(tmp_path / "a.tif")) as file:
        first, second = (page.asarray() for page in file.pages)
        overview = file.pages.first.pages[0].asarray()
    np.testing.assert_array_equal(first, np.dstack([expected, infrared]))
    np.testing.assert_array_equal(second, auie_jax.load()(other))
    assert helpers.difference(overview, expected[::2, ::2]) < 2


def test_a_conversion_never_drops_pages(auie, tmp_path):
    source = save(tmp_path / "a.tif", np.stack([SCENE, SCENE]))
    status, output = auie("enhance", source, "-o", tmp_path / "b.jpg")
    assert status == 1 and "2 pictures" in output


def test_a_compression_that_cannot_be_written_becomes_deflate(
    enhanced, expected, tmp_path, monkeypatch
):
    source = save(tmp_path / "a.tif", SCENE, extratags=TAGS, tile=(32, 32), compression="lzw")
    codecs = {8: imagecodecs.deflate_encode, 1: None}
    monkeypatch.setitem(vars(tifffile.TIFF), "COMPRESSORS", codecs)
    target = enhanced(source)
    before, after = tags(source)[2], tags(target)[2]
    assert {code for code in before if before[code] != after[code]} == {259}
    np.testing.assert_array_equal(tifffile.imread(target), expected)
