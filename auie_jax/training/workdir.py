"""A run's record of itself, which decides whether a later command may resume it."""

import contextlib
import importlib.metadata
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import filelock
from ml_collections import ConfigDict

from auie_jax import errors, files
from auie_jax.errors import UserError
from auie_jax.training.config import base, flatten
from auie_jax.training.settings import PLACES
from auie_jax.version import __version__

FORMAT_VERSION = 1
RECORD = "config.json"
_LIBRARIES = ("jax", "flax", "optax", "orbax-checkpoint")
# These don't change the result. Data may move, because its digest is compared instead.
_FREE = ("log_every", "checkpoint_every", "cache_dir", "cache_mb", "vgg_path", "held_out")
_ADVICE = "Go back to its settings, or start a new run with another --workdir"


def _read(folder: Path) -> dict[str, Any] | None:
    """The record, or None if there is nothing to resume."""
    if re.match(r"\w{2,}:$", folder.parts[0] if folder.parts else ""):
        advice = "Mount it as a folder, or copy the run there afterwards"
        raise UserError(f"a workdir can't be at a {folder.parts[0]}// address. {advice}")
    if folder.exists() and not folder.is_dir():
        raise UserError(f"the workdir {folder} is a file")
    try:
        record = json.loads((folder / RECORD).read_bytes())
        version = record["format_version"]
    except FileNotFoundError:
        ours = ("checkpoints", "splits", "weights.safetensors", "before-after.png")
        if taken := [name for name in ours if (folder / name).exists()]:
            raise UserError(
                f"{folder} has {taken[0]} but no {RECORD}. Use another --workdir"
            ) from None
        return None
    except (ValueError, KeyError, TypeError) as error:
        raise UserError(f"{folder / RECORD} isn't a run's record. Use another --workdir") from error
    if version > FORMAT_VERSION:
        raise UserError(f"{folder} has format version {version}. Upgrade auie-jax to open it")
    return record if any(folder.glob("checkpoints/*[0-9]")) else None


@contextlib.contextmanager
def claimed(folder: Path) -> Iterator[bool]:
    """Holds the folder, and says False if another run does. A run that is killed lets go."""
    folder.mkdir(parents=True, exist_ok=True)
    with contextlib.ExitStack() as stack:
        try:
            stack.enter_context(filelock.FileLock(folder / ".lock", blocking=False))
            is_ours = True
        except filelock.Timeout:
            is_ours = False
        yield is_ours


def check_config(folder: Path, config: ConfigDict) -> None:
    """Refuses to resume with settings that would make it a different run."""
    if not (record := _read(folder)):
        return
    # A run can be made longer, unless a schedule is stretched over its length.
    scheduled = config.optimizer.cosine or config.loss.cheap_fraction
    free = (*_FREE, *PLACES, *(() if scheduled else ("steps", "epochs")))
    # A setting that is newer than the record had its base value then.
    saved = flatten(json.loads(base().to_json())) | flatten(record["config"])
    changes = [
        f"{field} was {saved.get(field)!r}, and is now {value!r}"
        for field, value in flatten(json.loads(config.to_json())).items()
        if field.rpartition(".")[2] not in free and saved.get(field) != value
    ]
    if changes:
        raise errors.itemised(f"{folder} holds a different run. {_ADVICE}", changes)


def write_record(
    folder: Path, config: ConfigDict, data_digest: str, names: dict[str, dict[str, list[str]]]
) -> None:
    """Writes the resolved config, and each split as a list that `auie evaluate --list` takes."""
    record = {
        "format_version": FORMAT_VERSION,
        "versions": {"auie-jax": __version__}
        | {library: importlib.metadata.version(library) for library in _LIBRARIES},
        "data_digest": data_digest,
        "config": config.to_dict(),
    }
    texts = {RECORD: json.dumps(record, indent=2)}
    for name, parts in names.items():
        texts |= {f"splits/{name}-{part}.txt": "\n".join(f) for part, f in parts.items() if f}
    for name, text in texts.items():
        files.write(folder / name, f"{text}\n".encode(errors="replace"))


def check_data(folder: Path, data_digest: str) -> None:
    """Refuses to resume on other images, or on another split of them."""
    if (record := _read(folder)) and record["data_digest"] != data_digest:
        raise UserError(
            f"{folder} was trained on other images, or another split, than the paths and test "
            f"lists under `data` now give (see {folder / 'splits'}). {_ADVICE}"
        )
