"""Lists of file names and CSV tables, as editors, Excel and Windows save them."""

import csv
import io
from collections.abc import Iterator, Sequence
from pathlib import Path

import charset_normalizer

from auie_jax.errors import UserError

MAX_BYTES = 64 << 20
_DELIMITERS = ",;\t|"
_FORMULA_STARTS = ("=", "+", "-", "@")
_LIST_HEADINGS = frozenset({"file", "files", "filename", "file name", "name", "image", "images"})


def _text(path: Path) -> str:
    if not path.is_file():
        raise UserError(f"{path}: no such file")
    if path.stat().st_size > MAX_BYTES:
        raise UserError(f"{path} is over {MAX_BYTES >> 20} MB, the limit for a list or a table")
    encodings = ["utf_8", "utf_16", "cp1252"]
    text = charset_normalizer.from_path(path, cp_isolation=encodings, threshold=1.0).best()
    if text is None:
        raise UserError(f"{path} isn't a text file. Save it as CSV or plain text, in UTF-8.")
    return str(text)


def _rows(path: Path, text: str, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    """The rows that aren't empty or comments, with their line numbers."""
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=delimiter, skipinitialspace=True)
    try:
        for row in reader:
            cells = [cell.strip() for cell in row]
            if any(cells) and not cells[0].startswith("# "):
                yield reader.line_num, cells
    except csv.Error as error:
        raise UserError(f"{path}, line {reader.line_num}: {error}") from error


def read_list(path: Path) -> list[str]:
    """One name a line, or the first column of a spreadsheet, with or without a heading."""
    text = _text(path)
    # Commas and semicolons may be part of a name, except in a file that says it is a CSV.
    delimiter = max(_DELIMITERS, key=text.count) if path.suffix.lower() == ".csv" else "\t"
    names = [next(filter(None, cells)) for _, cells in _rows(path, text, delimiter)]
    if names and names[0].lower() in _LIST_HEADINGS:
        del names[0]
    if not names:
        raise UserError(f"{path} lists no files")
    return names


def inert(text: str) -> str:
    """A spreadsheet would run a cell that starts like a formula."""
    return f"'{text}" if text.lstrip().startswith(_FORMULA_STARTS) else text


def plain(cell: str) -> str:
    """The inverse of `inert`."""
    return cell[1:] if cell[1:] and inert(cell[1:]) == cell else cell


def read_table(
    path: Path, columns: Sequence[str], *, measures: bool = False
) -> list[dict[str, str]]:
    """The rows below the first line that names all of `columns`, keyed by lower-case heading.

    In a table of `measures` every column counts, and a row that leaves one of `columns` empty,
    such as one of units or of means, is passed over.
    """
    text = _text(path)
    for delimiter in _DELIMITERS:
        rows = _rows(path, text, delimiter)
        for _, cells in rows:
            headings = [cell.lower() for cell in cells]
            if set(columns) <= set(headings):
                used = filter(None, headings if measures else columns)
                if repeated := [column for column in used if headings.count(column) > 1]:
                    raise UserError(f"{path} has more than one {repeated[0]!r} column")
                if measures:
                    keys = [headings.index(column) for column in columns]
                    rows = (row for row in rows if all(any(row[1][k : k + 1]) for k in keys))
                return _records(path, rows, headings, columns)
    raise UserError(f"{path} needs a header line with the columns {', '.join(columns)}")


def _records(
    path: Path, rows: Iterator[tuple[int, list[str]]], headings: list[str], columns: Sequence[str]
) -> list[dict[str, str]]:
    records = []
    for line, cells in rows:
        if any(cells[len(headings) :]):
            raise UserError(f"{path}, line {line}: more cells than headings. Is a quote missing?")
        record = dict(zip(headings, [*cells, *[""] * len(headings)], strict=False))
        if empty := [column for column in columns if not record.get(column)]:
            raise UserError(f"{path}, line {line}: the {empty[0]!r} cell is empty")
        records.append(record)
    return records
