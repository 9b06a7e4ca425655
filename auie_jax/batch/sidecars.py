"""The small files that travel with a photo or a clip: notes, subtitles and its place on a map."""

import re
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from auie_jax.batch.naming import key

_WORLD_FILES = {".tif": ".tfw", ".tiff": ".tfw", ".jpg": ".jgw", ".jpeg": ".jgw", ".png": ".pgw"}
_WORLD = r"wld|(tf|jg|pg|bp|gf|j2|tiff?|jpe?g|png|bmp)w"
# Subtitles may carry a language, as in dive.en.srt.
_ENDING = re.compile(
    rf"(\.(xmp|prj|aux\.xml|{_WORLD})|(\.[a-z]{{2,3}}([-_][a-z]+)?)??\.(srt|ass|ssa|vtt))$",
    re.IGNORECASE,
)
_SUBTITLES = (".srt", ".ass", ".ssa", ".vtt")


def is_sidecar(path: Path) -> bool:
    return bool(_ENDING.search(path.name))


class Sidecars:
    """Finds a file's sidecars: those named as it is, with or without its extension."""

    def __init__(self, paths: Iterable[Path]) -> None:
        self._by_owner: dict[str, list[tuple[Path, str]]] = defaultdict(list)
        for path in paths:
            if found := _ENDING.search(path.name):
                for ending in {
                    found[0],
                    path.suffix if path.suffix.lower() in _SUBTITLES else found[0],
                }:
                    self._by_owner[key(path)[: -len(ending)]].append((path, ending))

    def of(self, source: Path, target: Path) -> dict[Path, Path]:
        """Each sidecar of `source`, with its name beside `target`."""
        names = {}
        for owner, new in ((source.with_suffix(""), target.stem), (source, target.name)):
            for path, ending in self._by_owner.get(key(owner), ()):
                is_converted = source.suffix.lower() != target.suffix.lower()
                if is_converted and re.fullmatch(_WORLD, ending[1:].lower()):
                    ending = _WORLD_FILES.get(target.suffix.lower(), ".wld")
                names[path] = target.with_name(new + ending)
        return names
