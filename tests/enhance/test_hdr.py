import jax
import numpy as np
import pytest

from auie_jax.enhance import hdr

PQ, HLG = hdr.Signal(16), hdr.Signal(18)
to_nits = jax.jit(hdr.to_nits, static_argnums=0)


@pytest.mark.parametrize(
    ("signal", "level", "nits"),
    [(PQ, 0.5807, 203), (PQ, 0.7518, 1000), (HLG, 0.75, 203), (HLG, 0.38, 26), (HLG, 1, 1000)],
)
def test_the_standards_reference_levels(signal, level, nits):
    assert np.array(to_nits(signal, np.full(3, level, "f"))) == pytest.approx([nits] * 3, rel=0.01)


@pytest.mark.parametrize("signal", [PQ, HLG])
def test_uncorrected_pixels_come_back_with_their_highlights_and_their_gamut(signal):
    coded = np.random.default_rng(0).uniform(0.2, 0.9, (3, 500)).astype("f")

    @jax.jit
    def round_trip(planes):
        nits = hdr.to_nits(signal, planes)
        sdr = hdr.tone_mapped(nits, 203)
        return sdr, hdr.from_nits(signal, hdr.restored(nits, sdr, sdr, 203))

    sdr, back = map(np.array, round_trip(coded))
    assert sdr.min() >= 0 and sdr.max() <= 1
    assert np.quantile(np.abs(back - coded), 0.99) < 2e-3
