"""Replacing the main picture in a HEIC or AVIF file (ISO/IEC 23008-12), and keeping the rest.

The rest is what no encoder here can write: gain maps, depth, mattes and a motion photo's clip.
"""

import dataclasses
import io
import struct
from typing import NamedTuple

import numpy as np

from auie_jax.media import boxes
from auie_jax.media.boxes import Box
from auie_jax.media.photo import previews

_OF_CODING = (b"hvcC", b"av1C", b"ispe", b"pixi", b"a1op", b"a1lx", b"lsel", b"auxC")
_REBUILT = (b"iinf", b"iloc", b"iref", b"iprp", b"idat")
_ESSENTIAL = 0x8000


class Property(NamedTuple):
    box: Box
    essential: bool

    @property
    def is_nclx(self) -> bool:
        return self.box.kind == b"colr" and self.box.head.startswith(b"nclx")


class Reference(NamedTuple):
    kind: bytes
    source: int
    targets: list[int]


@dataclasses.dataclass
class Item:
    """`entry` is its `infe` box. `inline` data lies in `meta` itself."""

    entry: Box
    data: bytes = b""
    inline: bool = False
    properties: list[Property] = dataclasses.field(default_factory=list)

    @property
    def type_place(self) -> slice:
        return slice(8, 12) if self.entry.head[0] == 2 else slice(10, 14)


@dataclasses.dataclass
class Container:
    top: list[Box]
    primary: int
    items: dict[int, Item]
    references: list[Reference]

    @property
    def main(self) -> Item:
        return self.items[self.primary]

    def main_property(self, kind: bytes) -> bytes | None:
        return next((p.box.head for p in self.main.properties if p.box.kind == kind), None)

    @property
    def colour_space(self) -> tuple[int, int]:
        """The primaries and the curve, by ITU-T H.273's numbers, in which 2 is unspecified."""
        found = (
            struct.unpack_from(">HH", p.box.head, 4) for p in self.main.properties if p.is_nclx
        )
        return next(found, (2, 2))

    def is_plain_still(self, has_alpha: bool) -> bool:
        """Whether `replace_main` serves: there is no sequence, and any alpha covers the whole."""
        links = {r.kind for r in self.references if self.primary in (r.source, *r.targets)}
        is_still = all(box.kind != b"moov" for box in self.top)
        return is_still and b"prem" not in links and (b"auxl" in links or not has_alpha)

    def refresh_previews(self, colour: np.ndarray) -> None:
        for item in self.items.values():
            if item.entry.head[item.type_place] == b"Exif":
                start = 4 + int.from_bytes(item.data[:4])
                item.data = item.data[:start] + previews.in_exif(item.data[start:], colour)


class _Reader(io.BytesIO):
    def number(self, size: int) -> int:
        if len(data := self.read(size)) < size:
            raise ValueError("a box ends early")
        return int.from_bytes(data)


def _locate(items: dict[int, Item], meta: Box, data: bytes) -> None:
    reader = _Reader(meta.find(b"iloc").head)
    version, sizes = reader.number(4) >> 24, reader.number(2)
    offset_size, length_size, base_size, index_size = (sizes >> s & 15 for s in (12, 8, 4, 0))
    for _ in range(reader.number(2 if version < 2 else 4)):
        item = items[reader.number(2 if version < 2 else 4)]
        item.inline = bool(version) and reader.number(2) & 15 == 1
        store, parts = meta.find(b"idat").head if item.inline else data, []
        reader.number(2)
        base = reader.number(base_size)
        for _ in range(reader.number(2)):
            reader.number(index_size if version else 0)
            start, length = base + reader.number(offset_size), reader.number(length_size)
            parts.append(store[start : start + length if length else None])
        item.data = b"".join(parts)


def _associate(items: dict[int, Item], meta: Box) -> None:
    properties = meta.find(b"iprp", b"ipco").open().children
    for table in meta.find(b"iprp").all(b"ipma"):
        reader = _Reader(table.head)
        flags = reader.number(4)
        size = 1 + (flags & 1)
        for _ in range(reader.number(4)):
            item = items[reader.number(4 if flags >> 24 else 2)]
            for _ in range(reader.number(1)):
                essential, index = divmod(reader.number(size), 1 << (8 * size - 1))
                item.properties += [Property(properties[index - 1], bool(essential))] * bool(index)


def parse(data: bytes) -> Container:
    top = boxes.parse(data)
    meta = Box(b"", b"", top).find(b"meta").open(4)
    entries = meta.find(b"iinf").open(8 if meta.find(b"iinf").head[0] else 6).children
    items = {int.from_bytes(e.head[4 : 6 if e.head[0] == 2 else 8]): Item(e) for e in entries}
    _locate(items, meta, data)
    _associate(items, meta)
    references = []
    for table in meta.all(b"iref"):
        size = 4 if table.head[0] else 2
        for box in table.open(4).children:
            reader = _Reader(box.head)
            source, count = reader.number(size), reader.number(2)
            references.append(
                Reference(box.kind, source, [reader.number(size) for _ in range(count)])
            )
    return Container(top, int.from_bytes(meta.find(b"pitm").head[4:]), items, references)


def _ids(*numbers: int) -> bytes:
    return struct.pack(f">{len(numbers)}H", *numbers)


def _tables(container: Container, start: int) -> list[Box]:
    """The boxes of `_REBUILT`, for items whose data follows from `start` on."""
    items, places = container.items, {False: start, True: 0}
    locations, associations = [], []
    numbers: dict[bytes, int] = {}
    for number, item in sorted(items.items()):
        extent = struct.pack(">II", places[item.inline], len(item.data))
        locations.append(_ids(number, item.inline, 0, 1) + extent)
        places[item.inline] += len(item.data)
        indices = [
            numbers.setdefault(bytes(box), len(numbers) + 1) | essential * _ESSENTIAL
            for box, essential in item.properties
        ]
        associations += [_ids(number) + bytes([len(indices)]) + _ids(*indices)] * bool(indices)
    links = [Box(k, _ids(source, len(to), *to)) for k, source, to in container.references]
    table = struct.pack(">II", 1, len(associations)) + b"".join(associations)
    inline = b"".join(item.data for _, item in sorted(items.items()) if item.inline)
    return [
        Box(b"iinf", _ids(0, 0, len(items)), [item.entry for item in items.values()]),
        *[Box(b"iref", bytes(4), links)] * bool(links),
        Box(b"iprp", b"", [Box(b"ipco", b"".join(numbers)), Box(b"ipma", table)]),
        *[Box(b"idat", inline)] * bool(inline),
        Box(b"iloc", _ids(0x100, 0, 0x4400, len(items)) + b"".join(locations)),
    ]


def _serialised(container: Container) -> bytes:
    root = Box(b"", b"", container.top)
    ftyp, meta = root.find(b"ftyp"), root.find(b"meta")
    kept = [box for box in meta.children if box.kind not in _REBUILT]
    start = len(boxes.join([ftyp, Box(b"meta", meta.head, kept + _tables(container, 0))])) + 8
    data = b"".join(item.data for _, item in sorted(container.items.items()) if not item.inline)
    rest = [box for box in container.top if box.kind not in (b"ftyp", b"meta", b"mdat", b"free")]
    meta = Box(b"meta", meta.head, kept + _tables(container, start))
    return boxes.join([ftyp, meta, Box(b"mdat", data), *rest])


def _drop_old_pixels(container: Container) -> None:
    """Removes the main picture's tiles, and its previews, with whatever only describes those."""
    primary, links = container.primary, container.references
    tiles = [r for r in links if r.kind == b"dimg" and r.source == primary]
    links = [r for r in links if r not in tiles]
    gone = {target for r in tiles for target in r.targets}
    gone -= {target for r in links if r.kind == b"dimg" for target in r.targets}
    gone |= {r.source for r in links if r.kind == b"thmb" and primary in r.targets}
    left = (r._replace(targets=[t for t in r.targets if t not in gone]) for r in links)
    container.references = [r for r in left if r.targets and r.source not in gone]
    gone |= {r.source for r in links} - {r.source for r in container.references} - {primary}
    container.items = {n: item for n, item in container.items.items() if n not in gone}


def replace_main(container: Container, encoded: bytes, *, cropped: bool) -> bytes:
    """The file, with the picture of the plain file `encoded` for its main one.

    That picture is neither turned nor mirrored. If it is already `cropped`, the old crop goes.
    """
    _drop_old_pixels(container)
    old, new = container.main, parse(encoded).main
    entry = bytearray(old.entry.head)
    entry[old.type_place] = new.entry.head[new.type_place]
    replaced = _OF_CODING + (b"clap",) * cropped
    kept = [p for p in old.properties if p.box.kind not in replaced and not p.is_nclx]
    # Descriptions must come before the crop, and the crop before the turns.
    order = {b"clap": 1, b"irot": 2, b"imir": 2}
    properties = sorted(new.properties + kept, key=lambda p: order.get(p.box.kind, 0))
    container.items[container.primary] = Item(
        Box(b"infe", bytes(entry)), new.data, False, properties
    )
    return _serialised(container)
