"""Keeping traced functions between commands.

JAX keeps compiled code, but finds it by tracing the function again. For a network, that means
importing Flax and running it, which takes longer than correcting a photo does.
"""

import contextlib
import functools
import hashlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, TypeVar

import jax

from auie_jax import files, runtime

Record = TypeVar("Record", bound=type)
Function = Callable[..., Any]
_TRACED_FOLDERS = (".", "enhance", "models")


def record(kind: Record) -> Record:
    """Lets a kept function take and give this named tuple."""
    jax.export.register_namedtuple_serialization(kind, serialized_name=kind.__name__)
    return kind


@functools.cache
def _edition() -> str:
    """Changes with any code that a trace could hold. Flax's layers don't change their results."""
    package = Path(__file__).parent
    sources = sorted(path for name in _TRACED_FOLDERS for path in (package / name).glob("*.py"))
    digest = hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()
    return f"{digest} {jax.__version__} {jax.default_backend()} {jax.config.jax_enable_x64}"  # type: ignore[attr-defined]


def _exported(function: Function, description: str, arrays: list[Any], folder: Path) -> Any:
    types = jax.tree.map(jax.typeof, arrays)
    path = folder / hashlib.sha256(f"{_edition()} {description} {types}".encode()).hexdigest()[:32]
    with contextlib.suppress(OSError):
        content = path.read_bytes()
        if hashlib.sha256(content[32:]).digest() == content[:32]:
            return jax.export.deserialize(bytearray(content[32:]))
    exported = jax.export.export(jax.jit(function))(*arrays)
    with contextlib.suppress(OSError):  # A full disk only makes the next start slower.
        content = bytes(exported.serialize())
        files.write(path, hashlib.sha256(content).digest() + content)
    # As read back, so that the next run finds the code that is compiled now.
    return jax.export.deserialize(bytearray(content))


def jit(static: tuple[int, ...] = ()) -> Callable[[Function], Function]:
    """`jax.jit` for positional arguments, whose trace is kept if the process has a folder for it.

    The `static` arguments are numbers, or dataclasses of those.
    """

    def decorate(function: Function) -> Function:
        @functools.wraps(function)
        def traced(*arguments: Any) -> Any:
            if not runtime.traces_folder:
                return function(*arguments)
            fixed = {place: arguments[place] for place in static}

            def of_arrays(*arrays: Any) -> Any:
                rest = iter(arrays)
                places = range(len(arguments))
                return function(*(fixed[i] if i in fixed else next(rest) for i in places))

            arrays = [value for place, value in enumerate(arguments) if place not in fixed]
            shown = [getattr(value, "__dict__", value) for value in fixed.values()]
            name = f"{function.__module__}.{function.__name__} {shown}"
            return _exported(of_arrays, name, arrays, runtime.traces_folder).call(*arrays)

        return jax.jit(traced, static_argnums=static)

    return decorate


@contextlib.contextmanager
def bypassed() -> Iterator[None]:
    """For a caller that must see inside the functions, as the converter to ONNX does."""
    folder, runtime.traces_folder = runtime.traces_folder, None
    jax.clear_caches()
    try:
        yield
    finally:
        runtime.traces_folder = folder
