"""Folders' names, for the page's folder picker."""

import contextlib
import datetime
import os
from pathlib import Path
from typing import Any

import platformdirs
import psutil

from auie_jax.errors import UserError
from auie_jax.media import formats

_CARD_HOMES = ("/media/", "/run/media/", "/mnt/", "/Volumes/")


def _shortcuts() -> list[Path]:
    """Home, pictures, and cards and drives."""
    mounts = (partition.mountpoint for partition in psutil.disk_partitions())
    drives = (Path(mount) for mount in mounts if mount.startswith(_CARD_HOMES) or mount[1:2] == ":")
    own = platformdirs.user_pictures_path(), platformdirs.user_desktop_path()
    return [path for path in (*own, *drives) if os.path.isdir(path)]  # noqa: PTH112


def describe(text: str) -> dict[str, Any]:
    """The folder at `text`, or the user's home."""
    folder = Path(text or Path.home()).expanduser().resolve()
    if not folder.is_dir():
        raise UserError(f"there is no folder at {folder}")
    inner, count = [], 0
    for path in folder.iterdir():
        with contextlib.suppress(OSError):
            if not path.name.startswith("."):
                count += formats.looks_like_media(path)
                inner += [path] if path.is_dir() else []

    def named(path: Path) -> dict[str, str]:
        return {"name": path.name or str(path), "path": str(path)}

    return {
        "path": str(folder),
        "parent": str(folder.parent) if folder.parent != folder else None,
        "folders": [named(path) for path in sorted(inner, key=lambda path: path.name.casefold())],
        "shortcuts": [{"name": "Home", "path": str(Path.home())}, *map(named, _shortcuts())],
        "media": count,
    }


def suggested_output(name: str, first: Path) -> Path:
    """Among the user's pictures, and with a file's date: a card may be full, and all are DCIM."""
    day = datetime.date.fromtimestamp(max(first.stat().st_mtime, 0))
    return platformdirs.user_pictures_path() / f"{day} {name} corrected"
