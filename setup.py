"""Package metadata. Ranges are here; the versions that CI tests are in requirements.txt."""

import re
from pathlib import Path

from setuptools import find_packages, setup

HERE = Path(__file__).parent
VERSION = re.findall(r'__version__ = "(.+)"', (HERE / "auie_jax/version.py").read_text())[0]

setup(
    name="auie-jax",
    version=VERSION,
    description="Underwater image enhancement with AUIE-GAN, in JAX",
    long_description=(HERE / "README.md").read_text(encoding="utf-8"),
    long_description_content_type="text/markdown",
    python_requires=">=3.11",
    packages=[*find_packages(include=["auie_jax*"]), "auie_jax.configs"],
    package_dir={"auie_jax.configs": "configs"},
    package_data={
        "auie_jax": ["weights/*"],
        "auie_jax.app": ["static/*"],
        "auie_jax.evaluation": ["*.html"],
    },
    entry_points={"console_scripts": ["auie = auie_jax.cli:program"]},
    install_requires=[
        "av>=18,<19",  # 19 drops the option that reads metadata which isn't UTF-8.
        "charset-normalizer>=3.4",
        "clu>=0.0.12",
        "filelock>=3.30",
        "flatbuffers>=24",  # For JAX to store a trace.
        "flax>=0.12",
        "huggingface-hub>=1",
        "imagecodecs>=2025.8",
        "importlib-resources>=6",  # tensorflow-datasets needs it and doesn't say so.
        "jax>=0.10,<0.13",
        "jinja2>=3.1",
        "ml-collections>=1.1",
        "ml-dtypes!=0.7.0",  # That release adds 0.7 s to every start.
        "numpy>=2.1,<2.6",  # TensorFlow 2.22 fails to import beside 2.6.
        "opencv-python-headless>=5",  # Its first release that finds colour charts.
        "optax>=0.2.6",
        "orbax-checkpoint>=0.11.36",
        "pillow>=12",
        "pillow-heif>=1.6",  # Earlier releases have a use-after-free.
        "platformdirs>=4",
        "psutil>=6",
        "rawpy>=0.25",
        "safetensors>=0.6",
        "scikit-image>=0.25",
        "scipy>=1.14",
        "starlette>=0.47",
        "tensorboard>=2.20",
        # The CPU build can't take the GPU's memory from JAX, but exists only for x86-64.
        'tensorflow-cpu>=2.20; platform_machine in "x86_64 AMD64"',
        'tensorflow>=2.20; platform_machine not in "x86_64 AMD64"',
        "tensorflow-datasets>=4.9.9",
        "tifffile>=2025.6",
        "tqdm>=4.66",
        "uvicorn>=0.35",
    ],
    extras_require={
        "heic": [],  # These two are part of the base install.
        "raw": [],
        "onnx": ["jax2onnx>=0.20", "onnxruntime>=1.22"],
        "dev": ["matplotlib>=3.9", "mypy", "playwright", "pytest", "ruff", "uv"],
    },
)
