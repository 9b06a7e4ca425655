import flax.linen as nn
import jax
import numpy as np
import pytest

from auie_jax.models.convolution import Conv


@pytest.mark.parametrize("side, stride, shape", [(3, 1, (7, 5)), (4, 2, (8, 8)), (4, 2, (5, 1))])
def test_results_and_gradients_are_those_of_flax(side, stride, shape):
    x = np.random.default_rng(0).normal(size=(2, *shape, 3)).astype(np.float32)
    ours, theirs = (layer(4, (side, side), stride) for layer in (Conv, nn.Conv))
    params = theirs.init(jax.random.key(0), x)

    def both(layer):
        result, pull_back = jax.vjp(layer.apply, params, x)
        return jax.tree.leaves([result, pull_back(jax.numpy.sin(3 * result))])

    for found, wanted in zip(both(ours), both(theirs), strict=True):
        np.testing.assert_allclose(found, wanted, atol=1e-4)
