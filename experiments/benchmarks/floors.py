"""Decoding and encoding with nothing in between: `floors.py photos|video|mosaic SOURCE TARGET`."""

import sys
from pathlib import Path

from auie_jax.media.video.encoding import Encoding


def photos(source: Path, target: Path) -> None:
    from PIL import Image

    target.mkdir(exist_ok=True)
    for path in source.iterdir():
        with Image.open(path) as image:
            image.save(target / path.name, quality=95)


def video(source: Path, target: Path) -> None:
    import av

    with av.open(str(source)) as old, av.open(str(target), "w") as new:
        pictures = old.streams.video[0]
        stream = new.add_stream("libx264", pictures.guessed_rate, Encoding().options("libx264"))
        stream.width, stream.height, stream.pix_fmt = pictures.width, pictures.height, "yuv420p"
        stream.thread_type = pictures.thread_type = "AUTO"
        for frame in old.decode(pictures):
            frame.pict_type = av.video.frame.PictureType.NONE  # Or the source's types are forced.
            new.mux(stream.encode(frame))
        new.mux(stream.encode())


def mosaic(source: Path, target: Path) -> None:
    import tifffile

    with tifffile.TiffFile(source) as file:
        page = file.pages.first
        tiles = (tile[0] for tile, *_ in page.segments(maxworkers=1) if tile is not None)
        kept = {key: getattr(page, key) for key in ("shape", "dtype", "tile", "compression")}
        tifffile.imwrite(target, tiles, bigtiff=True, predictor=True, maxworkers=1, **kept)


if __name__ == "__main__":
    {"photos": photos, "video": video, "mosaic": mosaic}[sys.argv[1]](
        Path(sys.argv[2]), Path(sys.argv[3])
    )
