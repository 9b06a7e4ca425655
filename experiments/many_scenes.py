"""The ablations' budget, on LSUI and on SUID-like water over a folder of land photos.

One model learns both sets, as the paper's learns a real one and a simulated one. The VGG term is
off: no ablation tests it, and it would take three quarters of the time.
"""

from pathlib import Path

from ml_collections import ConfigDict

from auie_jax.training.config import load


def get_config() -> ConfigDict:
    config = load(str(Path(__file__).with_name("reduced.py")))
    config.data.sets = "lsui,synthetic"
    config.data.synthetic.update(pairs=3900, test_fraction=0.1, validation_fraction=0.1)
    config.loss.weights.vgg = 0.0
    config.loss.period = 2
    config.optimizer.cosine = True
    config.train.steps = 2400
    config.train.log_every = 100
    config.train.checkpoint_every = 1200
    return config
