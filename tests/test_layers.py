"""The shape of the code. Imports inside functions count like any others."""

import ast
import graphlib
from pathlib import Path

import auie_jax

PACKAGE = Path(auie_jax.__file__).parent
# From the top down. A module imports only from its own folder, or from a later layer.
LAYERS = [
    ["main", "__main__"],
    ["cli"],
    ["commands"],
    ["app"],
    ["training", "evaluation", "batch"],
    ["__init__"],
    ["enhance", "losses", "data"],
    ["models", "metrics", "baselines"],
    ["media"],
]
SHARED = len(LAYERS)  # The layer of every other top-level file.
TENSORFLOW = {"data.builder", "data.pipeline", "training.writer"}
CUSTOMARY = {"np", "jnp", "nn", "tf", "tfds", "ocp", "plt"}
TREES = {
    ".".join(path.relative_to(PACKAGE).with_suffix("").parts): ast.parse(path.read_bytes())
    for path in PACKAGE.rglob("*.py")
}


def imported(module):
    for node in ast.walk(TREES[module]):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, f"{module} has a relative import"
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def ours(module):
    """The package's files that `module` imports."""
    for name in imported(module):
        top, *parts = name.split(".")
        if top == "auie_jax":
            files = [parts, [*parts, "__init__"], parts[:-1], [*parts[:-1], "__init__"]]
            yield next(file for file in map(".".join, files) if file in TREES)


def room(module):
    return module.partition(".")[0]


def depth(module):
    return next((i for i, names in enumerate(LAYERS) if room(module) in names), SHARED)


def test_every_folder_has_a_layer():
    assert all(depth(module) < SHARED for module in TREES if "." in module)


def test_imports_point_neither_up_nor_sideways():
    for module in TREES:
        for other in ours(module):
            beside = room(other) == room(module) or depth(other) == SHARED
            assert beside or depth(other) > depth(module), f"{module} imports {other}"


def test_there_is_no_cycle():
    graphlib.TopologicalSorter({module: set(ours(module)) for module in TREES}).prepare()


def test_enhance_knows_no_media():
    for module in (module for module in TREES if room(module) == "enhance"):
        assert "media" not in map(room, ours(module)), module


def test_tensorflow_stays_in_its_corner():
    for module in set(TREES) - TENSORFLOW:
        assert not any(name.startswith(("tensorflow", "clu")) for name in imported(module)), module


def test_no_import_needs_an_alias():
    for module, tree in TREES.items():
        aliases = {node.asname for node in ast.walk(tree) if isinstance(node, ast.alias)}
        assert aliases - {None} <= CUSTOMARY, module
