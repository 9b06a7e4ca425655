"""The boxes that MP4, MOV, HEIC and AVIF files are made of (ISO/IEC 14496-12)."""

import dataclasses
import io
import struct
from collections.abc import Iterable, Iterator
from typing import BinaryIO, NamedTuple


class Span(NamedTuple):
    """Where a box lies in a file. `body` is the start of what follows its header."""

    kind: bytes
    start: int
    body: int
    end: int


def spans(file: BinaryIO) -> Iterator[Span]:
    """A file's top-level boxes, up to anything that isn't one."""
    start, length = 0, file.seek(0, io.SEEK_END)
    while start + 8 <= length:
        file.seek(start)
        size, kind = struct.unpack(">I4s", file.read(8))
        size = int.from_bytes(file.read(8)) if size == 1 else size or length - start
        if not file.tell() <= start + size <= length or not any(kind):
            return
        yield Span(kind, start, file.tell(), start + size)
        start += size


@dataclasses.dataclass
class Box:
    """`head` is the content before `children`: all of it, until the box is opened."""

    kind: bytes
    head: bytes
    children: list["Box"] = dataclasses.field(default_factory=list)

    def open(self, skip: int = 0) -> "Box":
        """Reads the content after the first `skip` bytes as boxes."""
        if len(self.head) > skip:
            self.head, self.children = self.head[:skip], parse(self.head[skip:])
        return self

    def all(self, *kinds: bytes) -> list["Box"]:
        return [child for child in self.children if child.kind in kinds]

    def find(self, *path: bytes) -> "Box":
        """The first box down a path of plain containers, below this open one. Raises KeyError."""
        if not (found := self.all(path[0])):
            raise KeyError(f"no {path[0].decode()} box")
        return found[0].open().find(*path[1:]) if path[1:] else found[0]

    def __bytes__(self) -> bytes:
        content = self.head + join(self.children)
        return struct.pack(">I4s", len(content) + 8, self.kind) + content


def read(file: BinaryIO, span: Span) -> Box:
    file.seek(span.body)
    return Box(span.kind, file.read(span.end - span.body))


def parse(data: bytes) -> list[Box]:
    file = io.BytesIO(data)
    return [read(file, span) for span in list(spans(file))]


def join(boxes: Iterable[Box]) -> bytes:
    return b"".join(map(bytes, boxes))
