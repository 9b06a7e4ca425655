"""Other tools' scores, pictures for those tools, and tables of several sets."""

import csv
import json

import numpy as np
import pytest
from PIL import Image

import auie_jax
from tests import helpers

LPIPS = {"raw": [0.5, 0.25, 0.75], "fusion": [0.125, 0.25, 0.0]}


@pytest.fixture
def evaluate(auie, tmp_path):
    degraded, reference = helpers.write_pairs(tmp_path, 3)
    words = ["evaluate", degraded, "--reference", reference, "--model=fusion", "--model=clahe"]
    return lambda *more: auie(*words, "--metrics=psnr", "-o", tmp_path / "out", *more)


def table(separator=",", point=".", start=""):
    rows = [
        (m, f"{i}.png", str(v).replace(".", point)) for m in LPIPS for i, v in enumerate(LPIPS[m])
    ]
    return start + "\n".join(map(separator.join, [("Method", "File", "LPIPS"), *rows]))


@pytest.mark.parametrize(
    "content",
    [
        table().encode(),
        f"{table()}\nMean,,0.3".encode(),
        table(";", ",", "Scores of 3 May;;\n\n").replace("\n", "\r\n").encode("utf-8-sig"),
        table("\t", ",").replace("fusion\t", "Fusion\tout/fusion/").encode("utf-16"),
        "\n".join(
            f"{i or ''},{row},{'seen' * (i < 2)}" for i, row in enumerate(table().split())
        ).encode(),
    ],
)
def test_scores_join_the_tables_however_they_were_saved(evaluate, tmp_path, content):
    (tmp_path / "s.csv").write_bytes(content)
    status, output = evaluate("--scores", tmp_path / "s.csv")
    assert status == 0, output
    summary = json.loads((tmp_path / "out/summary.json").read_text())
    assert summary["methods"]["raw"]["lpips"]["mean"] == 0.5
    assert list(summary["methods"]["clahe"]) == ["psnr"]
    paired = summary["differences"][0]["scores"]["lpips"]
    assert paired["low"] < paired["mean"] == -0.375 < paired["high"]
    assert "lpips <small>lower is better" in (tmp_path / "out/report.html").read_text()
    rows = csv.DictReader((tmp_path / "out/scores.csv").read_text().splitlines())
    assert [row["lpips"] for row in rows][3:] == ["0.125", "0.25", "0", "", "", ""]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("raw,1.png,0.25\n", "", "1.png: not found"),
        ("raw,1.png,0.25", "raw,1.png,#N/A", "lpips of raw for 1.png is '#N/A'"),
        ("raw,1.png", "raw,0.png", "two values"),
        ("0.125", '"0,125"', "both commas and points"),
        ("fusion", "fusoin", "has the method 'fusoin'"),
        ("LPIPS", "LPIPS,lpips", "more than one 'lpips'"),
    ],
)
def test_unclear_scores_are_refused(evaluate, tmp_path, old, new, message):
    (tmp_path / "s.csv").write_text(table().replace(old, new))
    status, output = evaluate("--scores", tmp_path / "s.csv")
    assert status == 2 and message in output and not (tmp_path / "out").exists()


def test_saved_outputs_are_the_pictures_that_were_scored(evaluate, tmp_path):
    assert evaluate("--size=32", "--save-outputs", tmp_path / "saved")[0] == 0
    folders = sorted(path.name for path in (tmp_path / "saved").iterdir())
    assert folders == ["clahe", "fusion", "raw", "reference"]
    raw, fused = (np.asarray(Image.open(tmp_path / f"saved/{m}/1.png")) for m in ("raw", "fusion"))
    assert raw.shape == (32, 32, 3) and np.array_equal(fused, auie_jax.load("fusion")(raw))
    assert "new or empty" in evaluate("--save-outputs", tmp_path / "degraded")[1]


def test_sets_merge_with_the_best_two_marked(auie, tmp_path):
    def summary(name, **methods):
        scores = {m: {k: {"mean": v} for k, v in values.items()} for m, values in methods.items()}
        protocol = {"size": 8, "metrics": dict.fromkeys(methods["raw"], "")}
        content = {"format_version": 1, "protocol": protocol, "images": 2, "methods": scores}
        (tmp_path / name).write_text(json.dumps(content | {"left_out": 0, "seen_in_training": {}}))
        return f"{name}={tmp_path / name}"

    first = summary(
        "A&B", raw={"psnr": 9}, a_b={"psnr": 20.001}, c={"psnr": 20.004}, d={"psnr": 12}
    )
    second = summary("C", raw={"niqe": 3}, d={"niqe": 2})
    status, output = auie("table", first, second)
    assert status == 0 and r"\multicolumn{1}{c}{A\&B}" in output
    assert output.splitlines()[9:13] == [
        r"raw & 9.00 & \underline{3.0000} \\",
        r"a\_b & \textbf{20.00} & - \\",
        r"c & \textbf{20.00} & - \\",
        r"d & \underline{12.00} & \textbf{2.0000} \\",
    ]
    assert auie("table", first, "-o", tmp_path / "C")[0] == 2
