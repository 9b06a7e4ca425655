"""A quick form of every experiment, on made-up data laid out as the real sets are."""

import json

import pytest

import experiments.__main__
import experiments.benchmarks.__main__
from tests import helpers

# The variants differ in their networks, so each compiles anew. These keep that short.
QUICK = {
    "data.sets": "uieb,suid",
    "train.steps": 2,
    "generator.widths": (8,),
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
    for seed, name in enumerate(["u45/blue", "u45/green", "uieb/challenging-60", "ruie"], start=30):
        helpers.save(data / name / f"{seed}.png", helpers.scene(seed))

    def run(name):
        flags = helpers.tiny_flags(vgg_file, **QUICK)
        assert experiments.__main__.main([name, f"--data={data}", f"--out={out}", *flags]) == 0
        lines = (out / f"{name}.md").read_text().splitlines()
        return out, [line.strip("| ").split(" | ") for line in lines[2:]]

    return run


@pytest.mark.parametrize("name", ["table1", "table2", "table3"])
def test_comparisons(run, name):
    out, rows = run(name)
    assert [row[0] for row in rows[:6]] == [
        "raw",
        "fusion",
        "rcp",
        "paper architecture",
        "uieb",
        "lsui",
    ]
    assert rows[-1][0] == "AUIE-GAN, as printed"
    if name == "table1":
        summary = json.loads((out / "reports/table1/summary.json").read_text())
        assert float(rows[1][1]) == round(summary["methods"]["fusion"]["psnr"]["mean"], 2)
        trained, tested = (
            (out / f"models/full/splits/suid-{p}.txt").read_text() for p in ("train", "test")
        )
        assert {trained[0], tested[0]} == {"A", "B"}
    assert name != "table3" or (out / "figure10.png").is_file()


def test_ablations(run):
    out, rows = run("table4")
    assert len(rows) == 9 and rows[1][1:7] != rows[2][1:7]
    assert (out / "figure14.png").is_file()


def test_weaknesses(run):
    _, rows = run("spectrum")
    # 6 planes of 4 x 2 or 16 x 8 bins, into 8 neurons and then 1, with biases.
    assert [row[2] for row in rows[:2]] == [f"{6 * bins * 8 + 8 + 9:,}" for bins in (8, 128)]
    _, rows = run("red_bias")
    assert rows[0][:2] == ["UIEB", "raw"] and rows[0][2].startswith("-")


def test_the_step_benchmark_reports_its_rate(vgg_file, capsys):
    experiments.benchmarks.__main__.main(["step", "--dtype=float32", *helpers.tiny_flags(vgg_file)])
    assert "pairs/s" in capsys.readouterr().out
