"""Each measure finds the damage that it is for, and none where there is none."""

import numpy as np
import pytest

from auie_jax.metrics import charts
from experiments import chart_fits, damage, quality
from tests import helpers

SCENE = helpers.scene(0, (120, 90))
SEA = np.full((60, 60, 3), (20, 120, 150), np.uint8)
CENTRES = np.array([((x + 0.5) / 6, (y + 0.5) / 4) for y in range(4) for x in range(6)])
CHART = charts.COLOURS.reshape(4, 6, 3).repeat(20, 0).repeat(20, 1)


def test_each_measure_by_hand():
    assert damage.is_clipped(SEA, SEA * 0) and not damage.is_clipped(SEA * 0, SEA * 0)
    assert damage.reversal(np.copy, SCENE) == 0
    assert damage.reversal(lambda x: np.minimum(x, 255 - x), SCENE) == 125
    assert damage.tints_white(lambda x: x // 2, SCENE) and not damage.tints_white(np.copy, SCENE)
    spoilt = [
        damage.spoils_water(SEA, SEA[..., order]) for order in ([0, 1, 2], [1] * 3, [2, 1, 2])
    ]
    assert spoilt == [False, True, True]
    assert damage.framed(lambda x: np.maximum(x, 9), SEA, 0) == (100, 9)
    flash = damage.overshoot(lambda x: x if x.max() == 150 else x * 0 + 160, SEA)
    assert flash == pytest.approx(140)


def test_the_table(tmp_path, capsys):
    for folder in (*quality.HARD, *quality.MURKY, "good-photos"):
        helpers.save(tmp_path / folder / "a.png", SCENE)
    helpers.save(tmp_path / "color-check7/1.png", CHART)
    rows = [f"1.png,{n + 1},{x},{y}" for n, (x, y) in enumerate(CENTRES)]
    (tmp_path / "patches.csv").write_text("\n".join(["file,patch,x,y", *rows]))
    flags = ["--data", str(tmp_path), "--patches", str(tmp_path / "patches.csv")]
    assert quality.main(["none", "gray-world", *flags]) == 0
    table = capsys.readouterr().out
    assert "| chart | 0.0 |" in table and "| changed | 0 of 1 | 1 of 1 |" in table


def test_held_out_patches_come_out_near_their_true_colours(tmp_path, capsys):
    helpers.save(tmp_path / "a.png", helpers.with_chart()[0])
    assert chart_fits.main([str(tmp_path)]) == 0
    assert 0 < float(capsys.readouterr().out.split()[-1]) < 7
