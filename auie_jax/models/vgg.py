"""The pretrained VGG16, as far as conv4_3."""

from pathlib import Path

import jax
import jax.numpy as jnp
import numpy as np
from jax.typing import DTypeLike

from auie_jax.errors import UserError

REPOSITORY, FILE = "timm/vgg16.tv_in1k", "model.safetensors"
BLOCKS = ((0, 2), (5, 7), (10, 12, 14), (17, 19, 21))  # Indices in torchvision's `features`.
MEAN, STD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)

Params = dict[int, tuple[np.ndarray, np.ndarray]]


def _download() -> str:
    import huggingface_hub

    cached = huggingface_hub.try_to_load_from_cache(REPOSITORY, FILE)
    if isinstance(cached, str):
        return cached
    try:
        return huggingface_hub.hf_hub_download(REPOSITORY, FILE)
    except Exception as error:  # The hub raises its HTTP library's errors as well as its own.
        raise UserError(
            f"the perceptual loss needs VGG16, which couldn't be downloaded ({error}).\n"
            f"Get {FILE} from https://huggingface.co/{REPOSITORY} and pass "
            "--config.loss.vgg_path=FILE, or turn the term off with --config.loss.weights.vgg=0."
        ) from error


def load(path: str = "") -> Params:
    """Reads torchvision-named safetensors from `path`, or from Hugging Face's cache."""
    import safetensors

    source = Path(path or _download()).expanduser()
    try:
        with safetensors.safe_open(source, "numpy") as file:
            return {
                index: (
                    file.get_tensor(f"features.{index}.weight").transpose(2, 3, 1, 0).copy(),
                    file.get_tensor(f"features.{index}.bias"),
                )
                for block in BLOCKS
                for index in block
            }
    except (OSError, safetensors.SafetensorError) as error:
        raise UserError(f"{source} isn't VGG16's {FILE} from {REPOSITORY} ({error})") from error


def _max_pool(x: jax.Array) -> jax.Array:
    """2x2 max pooling. A choice's gradient is several times faster than a reduction's."""
    for axis in (1, 2):
        first, second = jnp.unstack(
            x.reshape(*x.shape[:axis], -1, 2, *x.shape[axis + 1 :]), axis=axis + 1
        )
        x = jnp.where(first >= second, first, second)
    return x


def features(params: Params, images: jax.Array, dtype: DTypeLike = jnp.float32) -> jax.Array:
    """conv4_3 after its ReLU, for NHWC images in [0, 1] whose sides are multiples of 8."""
    x = ((images - jnp.array(MEAN)) / jnp.array(STD)).astype(dtype)
    for depth, block in enumerate(BLOCKS):
        if depth:
            x = _max_pool(x)
        for index in block:
            kernel, bias = (jnp.asarray(array, dtype) for array in params[index])
            layout = ("NHWC", "HWIO", "NHWC")
            x = jax.lax.conv_general_dilated(x, kernel, (1, 1), "SAME", dimension_numbers=layout)
            x = jax.nn.relu(x + bias)
    return x.astype(jnp.float32)
