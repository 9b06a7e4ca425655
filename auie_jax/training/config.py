"""Finding, loading and building on configs."""

import inspect
import re
import runpy
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ml_collections import ConfigDict

from auie_jax import errors
from auie_jax.training import settings


def base() -> ConfigDict:
    """The config that the files in configs/ edit. It is locked, so a mistyped field is an error."""
    return ConfigDict(settings.defaults()).lock()


def find(name: str) -> str:
    """The file for `--config`: a path or a packaged config's name, either with `:VARIANT`."""
    if any(Path(f).suffix == ".py" and Path(f).is_file() for f in (name, name.rpartition(":")[0])):
        return name
    package = Path(__file__).parents[1]
    folder = package / "configs" if (package / "configs").is_dir() else package.parent / "configs"
    packaged = {path.stem: path for path in sorted(folder.glob("[!_]*.py"))}
    stem, colon, variant = name.partition(":")
    if stem not in packaged:
        raise errors.unknown("config file or name", stem, packaged)
    return f"{packaged[stem]}{colon}{variant}"


def load(name: str) -> ConfigDict:
    """The config that `find` finds, for another to build on."""
    file, variant = re.split(r"(?<=\.py)(?::|$)", find(name), maxsplit=1)
    get_config = runpy.run_path(file).get("get_config")
    if get_config is None or (variant and not inspect.signature(get_config).parameters):
        raise errors.UserError(f"{file} has no get_config({'variant' if variant else ''})")
    return get_config(*filter(None, [variant]))


def staged(
    config: ConfigDict, name: str, stages: Sequence[tuple[str, Mapping[str, Any]]], wanted: str
) -> ConfigDict:
    """A recipe's config at one of its named stages, with the changes of all stages up to that."""
    for stage, changes in stages:
        config.update_from_flattened_dict(changes)
        if stage == wanted:
            return config
        config.init_from = f"runs/{name}-{stage}" if stage else f"runs/{name}"
    raise errors.unknown("stage", wanted, (stage for stage, _ in stages if stage))


def flatten(config: ConfigDict | dict[str, Any], prefix: str = "") -> dict[str, Any]:
    """{"a.b": value} for every setting."""
    flat: dict[str, Any] = {}
    for key, value in config.items():
        nested = isinstance(value, ConfigDict | dict)
        flat |= flatten(value, f"{prefix}{key}.") if nested else {prefix + key: value}
    return flat
