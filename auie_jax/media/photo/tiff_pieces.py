"""Reading parts of a TIFF page, by decoding only the strips or tiles that they touch."""

import itertools
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from auie_jax import parallel

_PIECE_BYTES, _PIECE_COLUMNS = 8 << 20, 2560


class Piece(NamedTuple):
    """Whole strips or tiles, or rows of a page that `is_raw`."""

    rows: range
    columns: range


def is_raw(page: Any) -> bool:
    """Whether rows lie in the file as they do in memory. Such a page is often a single strip."""
    return bool(page.is_final and not page.is_tiled)


def _segment(page: Any) -> tuple[int, int]:
    """The height and width of what decodes as one."""
    if page.is_tiled:
        return page.tilelength, page.tilewidth
    return 1 if is_raw(page) else page.rowsperstrip, page.imagewidth


def whole(page: Any) -> Piece:
    return Piece(range(page.imagelength), range(page.imagewidth))


def pieces_of(page: Any) -> list[Piece]:
    (tall, wide), (rows, columns) = _segment(page), whole(page)
    width = wide * max(_PIECE_COLUMNS // wide, 1)
    height = tall * max(
        _PIECE_BYTES // (tall * width * page.nbytes // len(rows) // len(columns)), 1
    )
    corners = itertools.product(rows[::height], columns[::width])
    return [Piece(rows[top : top + height], columns[left : left + width]) for top, left in corners]


def _number(page: Any, plane: int, down: int, across: int) -> int:
    tall, wide = _segment(page)
    return (plane * -(-page.imagelength // tall) + down) * -(-page.imagewidth // wide) + across


def numbers_of(page: Any, piece: Piece) -> list[int]:
    """Of the piece's segments, in the order in which a file of that piece alone has them."""
    sides = zip(piece, _segment(page), strict=True)
    spans = (range(side.start // step, -(-side.stop // step)) for side, step in sides)
    return [_number(page, *place) for place in itertools.product(range(page.shaped[0]), *spans)]


def row_bytes(page: Any) -> int:
    return int(page.imagewidth * page.shaped[-1] * page.dtype.itemsize)


def _decoded(file: Any, page: Any, number: int) -> np.ndarray | None:
    """(rows, columns, samples). None for a segment that a sparse file leaves out."""
    if is_raw(page):
        file.seek(page.dataoffsets[0] + number * row_bytes(page))
        dtype = page.dtype.newbyteorder(page.parent.byteorder)
        return np.frombuffer(file.read(row_bytes(page)), dtype).reshape(1, page.imagewidth, -1)
    if not page.databytecounts[number]:
        return None
    file.seek(page.dataoffsets[number])
    data = file.read(page.databytecounts[number])
    return page.decode(data, number, jpegtables=page.jpegtables, jpegheader=page.jpegheader)[0][0]


def _runs(places: Any, step: int) -> list[tuple[int, slice, Any]]:
    """For each segment that the rising `places` touch: its number, which of them, and where."""
    numbers, inner = np.divmod(places, step)
    edges = [0, *(np.flatnonzero(np.diff(numbers)) + 1).tolist(), len(numbers)]
    is_dense = isinstance(places, range)
    return [
        (
            int(numbers[a]),
            slice(a, b),
            slice(inner[a], inner[b - 1] + 1) if is_dense else inner[a:b],
        )
        for a, b in itertools.pairwise(edges)
    ]


def read(path: Path, page: Any, rows: Any, columns: Any, *, workers: int = 1) -> np.ndarray:
    """The samples at these rows and columns, which are ranges or rising arrays."""
    planes, (tall, wide) = page.shaped[0], _segment(page)
    out = np.full((len(rows), len(columns), planes, page.shaped[-1]), page.nodata, page.dtype)
    runs = list(itertools.product(range(planes), _runs(rows, tall), _runs(columns, wide)))

    def fill(first: int) -> None:
        with path.open("rb") as file:
            for plane, (down, to_rows, at_rows), (across, to, at) in runs[first::workers]:
                segment = _decoded(file, page, _number(page, plane, down, across))
                if segment is not None:
                    out[to_rows, to, plane] = segment[at_rows][:, at]

    for _, future in parallel.in_order(fill, range(workers), workers=workers):
        future.result()
    return out.reshape(len(rows), len(columns), -1)
