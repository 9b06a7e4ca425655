"""Process-wide settings. Commands make them; importing the package as a library never does."""

import contextlib
import ctypes
import gc
import logging
import os
import platform
import sys
import warnings
from collections.abc import Iterator
from pathlib import Path

from auie_jax import resources

_M_TRIM_THRESHOLD, _M_MMAP_MAX, _M_ARENA_MAX = -1, -4, -8
_COMPILED_BYTES = 512 << 20
traces_folder: Path | None = None  # See `traces`.


def keep_freed_memory() -> None:
    """Has glibc reuse large buffers, and not fault them in again for every step or photo."""
    if sys.platform == "linux" and platform.libc_ver()[0] == "glibc":
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(_M_MMAP_MAX, 0)
        mallopt(_M_ARENA_MAX, 1)
        mallopt(_M_TRIM_THRESHOLD, 2**31 - 1)


@contextlib.contextmanager
def importing() -> Iterator[None]:
    """Spares Python's collector from going through JAX's objects, as they are made and later."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


def prepare(*, training: bool = False) -> None:
    """Quietens the libraries and keeps compiled code between runs. Call it before importing JAX.

    Whatever the user has set in the environment stands.
    """
    import platformdirs

    global traces_folder
    settings = {"NPROC": str(resources.cores())}  # XLA's threads, which know of no CPU quota.
    settings["OPENCV_FOR_THREADS_NUM"] = "1"  # Commands have their own, and OpenCV's spin.
    settings |= {"TF_CPP_MIN_LOG_LEVEL": "3", "TF_ENABLE_ONEDNN_OPTS": "0"}
    settings["TF_FORCE_GPU_ALLOW_GROWTH"] = "true"  # TensorFlow only reads data.
    if not training:  # Training is faster in one block of most of a GPU's memory, as JAX takes it.
        settings["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"
    with contextlib.suppress(OSError):  # A read-only home only makes start-up slower.
        folder = platformdirs.user_cache_path("auie-jax", ensure_exists=True)
        traces_folder = None if training else folder / "traced"
        settings |= {
            "JAX_COMPILATION_CACHE_DIR": str(folder / "compiled"),
            "JAX_COMPILATION_CACHE_MAX_SIZE": str(_COMPILED_BYTES),
            "JAX_PERSISTENT_CACHE_MIN_COMPILE_TIME_SECS": "0",
        }
    for name, value in settings.items():
        os.environ.setdefault(name, value)
    logging.getLogger("absl").setLevel(logging.ERROR)
    logging.getLogger("tifffile").setLevel(logging.CRITICAL)
    # Decoders remark on odd tags, and JAX on a cache that a full disk has cut short.
    warnings.filterwarnings("ignore", module=r"PIL\.")
    warnings.filterwarnings("ignore", message="Error (reading|writing) persistent compilation")
