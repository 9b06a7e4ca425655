"""Section 4.2 as published: 256², 400 epochs, Adam at 1e-4, UIEB and SUID. For a GPU.

    python -m auie_jax.main --config=configs/paper.py \\
        --config.data.uieb.path=data/uieb --config.data.suid.path=data/suid

As in the paper, all of UIEB is trained on, so this model has no fair UIEB score unless you give
--config.data.uieb.test_list. SUID's scenes are split, and it comes first in `data.sets` because
the first set's validation picks the checkpoint.
"""

from ml_collections import ConfigDict

from auie_jax.models.architecture import ADDITIONS
from auie_jax.training.config import base


def get_config() -> ConfigDict:
    config = base()
    config.data.sets = "suid,uieb"
    config.data.uieb.test_fraction = config.data.uieb.validation_fraction = 0.0
    config.train.epochs = 400
    config.generator.update(dict.fromkeys(ADDITIONS, False))
    return config
