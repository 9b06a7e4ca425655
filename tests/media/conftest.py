import pytest

import auie_jax
from tests import helpers


@pytest.fixture(scope="module")
def expected():
    return auie_jax.load()(helpers.scene())


@pytest.fixture
def enhanced(auie):
    def run(source, *options):
        status, output = auie("enhance", source, "-o", source.parent / "out", *options)
        assert status == 0, output
        run.output, same = output, source.parent / "out" / source.name
        return same if same.exists() else next((source.parent / "out").glob(f"{source.stem}.*"))

    return run
