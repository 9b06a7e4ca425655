"""A quick form of every experiment, on made-up data laid out as the real sets are."""

import functools
import json

import numpy as np
import pytest

import auie_jax
import experiments.__main__
import experiments.benchmarks.__main__
from auie_jax import metrics
from auie_jax.media.photo import rgb8
from auie_jax.models.architecture import ADDITIONS
from experiments import ablations, intervals, lab, selection
from tests import helpers

load = functools.cache(auie_jax.load)

# The variants differ in their networks, so each compiles anew. These keep that short.
QUICK = {
    "data.sets": "uieb,suid,synthetic",
    "data.synthetic.test_fraction": 0.2,
    "data.uieb.test_fraction": 0.3,
    "data.uieb.validation_fraction": 0.0,
    "train.steps": 2,
    "generator.widths": (8,),
    **{f"generator.{name}": False for name in ADDITIONS},
    "loss.weights.vgg": 0,
}


@pytest.fixture(scope="module")
def run(tmp_path_factory, vgg_file):
    data, out = tmp_path_factory.mktemp("data"), tmp_path_factory.mktemp("out")
    helpers.write_pairs(data / "uieb", 8, ("raw-890", "reference-890"))
    for seed, scene in enumerate("AB", start=20):
        degraded, reference = helpers.pair(seed)
        helpers.save(data / "suid" / scene / "GT.png", reference)
        helpers.save(data / "suid" / scene / "1.png", degraded)
        helpers.save(data / "suid" / scene / "2.png", degraded // 2)
    for seed, name in enumerate(["u45/blue", "u45/green", "uieb/challenging-60", "ruie"], start=30):
        helpers.save(data / name / f"{seed}.png", helpers.scene(seed))
    helpers.save(data / "uieb/challenging-60/more.png", helpers.scene(40))

    def run(name):
        flags = helpers.tiny_flags(vgg_file, **QUICK)
        assert (
            experiments.__main__.main([name, f"--data={data}", f"--out={out}", "--seeds=2", *flags])
            == 0
        )
        lines = (out / f"{name}.md").read_text().splitlines()
        return out, [line.strip("| ").split(" | ") for line in lines[2:]]

    return run


@pytest.mark.parametrize("name", ["table1", "table2", "table3"])
def test_comparisons(run, name):
    out, rows = run(name)
    assert [row[0] for row in rows[:7]] == [
        "raw",
        "fusion",
        "rcp",
        "paper",
        "paper_plus",
        "uieb",
        "lsui",
    ]
    assert rows[-1][0] == "AUIE-GAN, as printed"
    if name == "table1":
        summary = json.loads((out / "reports/table1-uieb/summary.json").read_text())
        assert float(rows[1][1]) == round(summary["methods"]["fusion"]["psnr"]["mean"], 2)
        trained, tested = (
            (out / f"models/full/splits/suid-{p}.txt").read_text() for p in ("train", "test")
        )
        assert {trained[0], tested[0]} == {"A", "B"}
    assert name != "table3" or (out / "figure10.png").is_file()


def test_ablations(run, monkeypatch):
    monkeypatch.setattr(ablations, "ABLATIONS", ["full", "no_frequency"])
    for module in (ablations, selection):
        monkeypatch.setattr(module, "ADDITIONS", ["stretch"])
    out, rows = run("table4")
    assert [row[0] for row in rows] == ["full", "no_frequency", "with_stretch", lab.PAPER_PLUS]
    assert (out / "figure14.png").is_file()
    # The row of an addition, from each of its runs' own scores.
    pairs, gains = out / "pairs/synthetic", []
    for name in (out / "models/full/splits/synthetic-test.txt").read_text().split():
        files = (pairs / side / f"{name}.png" for side in ("degraded", "reference"))
        degraded, reference = (rgb8.resize(rgb8.read_rgb(file), 16) for file in files)
        for run_name, sign in [
            ("with_stretch", 1),
            ("with_stretch-1", 1),
            ("full", -1),
            ("full-1", -1),
        ]:
            gains.append(sign * metrics.psnr(load(out / "models" / run_name)(degraded), reference))
    row = next(row for row in rows if row[0] == "with_stretch")
    assert abs(np.mean(gains)) > 0.1
    assert float(row[5].split()[0]) == pytest.approx(2 * np.mean(gains), abs=0.006)
    assert {row[0] for row in run("additions")[1]} == {"full", "with_stretch"}


@pytest.mark.parametrize(
    "gains, kept",
    [
        ({}, []),
        ({"half_norm": 1, "stretch": -0.5}, ["half_norm"]),
        ({"half_norm": 1, "stretch half_norm": 0.5}, ["half_norm", "stretch"]),
        (dict(zip(ADDITIONS, [4, 3, 2, 1], strict=True)), list(ADDITIONS)),
    ],
)
def test_an_addition_is_kept_if_it_helps_alone_or_beside_another(gains, kept):
    rng = np.random.default_rng(0)

    def psnr(variant):
        has = {field.removeprefix("generator.") for field in lab.ADDED.get(variant, ())}
        gain = sum(value for needs, value in gains.items() if set(needs.split()) <= has)
        return {"set (50) psnr": 20 + gain + rng.normal(0, 0.3, (3, 50))}

    assert selection.choose(lambda names: {name: psnr(name) for name in names})[0] == kept


@pytest.mark.parametrize("seed_noise, image_noise", [(1, 0), (0, 5), (0.3, 2)])
def test_intervals_hold_the_truth_19_times_in_20(seed_noise, image_noise):
    rng, trials = np.random.default_rng(0), 2000
    scores = np.arange(4.0)[:, None, None, None] + rng.normal(0, 9, (1, 3, 30, trials))
    scores += seed_noise * rng.normal(size=(4, 3, 1, trials))
    scores += image_noise * rng.normal(size=(4, 1, 30, trials))
    _, low, high = intervals.differences(scores)
    truth = np.arange(1, 4)[:, None]
    assert 0.935 < ((low < truth) & (truth < high)).mean() < 0.965


def test_weaknesses(run):
    _, rows = run("spectrum")
    # 6 planes of 4 x 2 or 16 x 8 bins, into 8 neurons and then 1, with biases.
    assert [row[2] for row in rows[:2]] == [f"{6 * bins * 8 + 8 + 9:,}" for bins in (8, 128)]
    _, rows = run("red_bias")
    assert rows[0][:2] == ["uieb", "full"] and "±" in rows[0][2]


def test_the_step_benchmark_reports_its_rate(vgg_file, capsys):
    experiments.benchmarks.__main__.main(["step", "--dtype=float32", *helpers.tiny_flags(vgg_file)])
    assert "pairs/s" in capsys.readouterr().out
