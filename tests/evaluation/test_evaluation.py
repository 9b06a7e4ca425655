import csv
import dataclasses
import json
import os
import re
import shutil
import subprocess

import numpy as np
import pytest
from skimage.metrics import peak_signal_noise_ratio

from auie_jax import fingerprint, metrics
from auie_jax.enhance import catalogue
from auie_jax.evaluation import summary, tables
from auie_jax.models import weights
from experiments.benchmarks.browser import ADVICE, find_browser
from tests import helpers


@pytest.fixture
def evaluate(auie, tmp_path):
    """Scores six pairs. Returns the status, the output, and the summary if there is one."""
    degraded, reference = helpers.write_pairs(tmp_path, 6)

    def run(*arguments):
        status, output = auie(
            "evaluate", degraded, "--reference", reference, "-o", tmp_path / "out", *arguments
        )
        record = tmp_path / "out/summary.json"
        return status, output, json.loads(record.read_text()) if record.exists() else None

    return run


def rows(tmp_path):
    return list(csv.DictReader((tmp_path / "out/scores.csv").read_text().splitlines()))


def test_scores_means_and_differences(evaluate, tmp_path):
    status, output, result = evaluate(
        "--model", "fusion", "--outputs", f"ideal={tmp_path / 'reference'}"
    )
    assert status == 0 and "6 images at their own size" in output
    scores = rows(tmp_path)
    assert list(scores[0]) == ["method", "file", "psnr", "ssim", "uiqm", "uciqe"]
    assert [row["method"] for row in scores] == ["raw"] * 6 + ["fusion"] * 6 + ["ideal"] * 6
    expected = [peak_signal_noise_ratio(*helpers.pair(i, (48, 40))) for i in range(6)]
    assert [float(row["psnr"]) for row in scores[:6]] == pytest.approx(expected)
    raw = result["methods"]["raw"]["psnr"]
    assert (
        raw["low"] < raw["mean"] == pytest.approx(np.mean(expected)) and raw["mean"] < raw["high"]
    )
    gain = result["differences"][1]
    assert (gain["method"], gain["minus"]) == ("ideal", "raw")
    assert gain["scores"]["psnr"]["low"] == pytest.approx(100 - raw["high"])


def test_paper_protocol_with_a_list_and_styles(evaluate, tmp_path):
    (tmp_path / "list.txt").write_text("0.jpg\r\n1\r\n2.png\r\n", encoding="utf-16")
    (tmp_path / "styles.csv").write_text("file;style\n0.png;blue\n1.png;Blue\n2.png;haze\n9.png;x")
    *_, result = evaluate(
        "--protocol", "paper", "--list", tmp_path / "list.txt", "--styles", tmp_path / "styles.csv"
    )
    assert result["protocol"]["size"] == 256
    assert list(result["methods"]["raw"]) == ["psnr", "ssim", "uiqm_matlab", "uciqe_hsv"]
    assert {style: group["images"] for style, group in result["styles"].items()} == {
        "blue": 2,
        "haze": 1,
    }


def test_subfolders_are_styles_and_runs_do_not_overwrite_each_other(auie, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for index, style in enumerate(["blue", "green"]):
        helpers.save(tmp_path / "set" / style / f"{index}.png", helpers.scene(index))
    assert "green (1)" in auie("evaluate", "set")[1]
    assert auie("evaluate", "set", "--metrics", "uciqe_hsv")[0] == 0
    assert (tmp_path / "evaluation/scores.csv").read_text().startswith("method,file,uiqm,uciqe\n")
    assert (tmp_path / "evaluation-2/scores.csv").is_file()


def test_missing_and_wrongly_sized_outputs_are_errors(evaluate, tmp_path):
    other = shutil.copytree(tmp_path / "reference", tmp_path / "other")
    helpers.save(other / "2.png", helpers.scene(size=(32, 32)))
    status, output, result = evaluate("--outputs", f"x={other}")
    assert (status, result) == (2, None) and "2.png is 32x32" in output
    (other / "4.png").unlink()
    status, output, result = evaluate("--outputs", f"x={other}", "--size", 32)
    assert (status, result) == (2, None) and "4.png: not found" in output


def test_training_images_are_left_out_for_every_method(evaluate, tmp_path):
    seen = fingerprint.stack(fingerprint.of(helpers.scene(i, (96, 80))) for i in (1, 4))
    model = tmp_path / "model.safetensors"
    dataclasses.replace(weights.load(catalogue.SHIPPED["uieb"]), fingerprints=seen).save(model)
    _, output, result = evaluate("--model", model, "--model", "clahe")
    assert (result["images"], result["left_out"]) == (4, 2) and "2 more" in output
    assert {row["file"] for row in rows(tmp_path)} == {"0.png", "2.png", "3.png", "5.png"}
    *_, result = evaluate("--model", model, "--keep-seen")
    assert (result["images"], result["left_out"], len(result["seen_in_training"])) == (6, 0, 2)


def test_bootstrap_has_the_standard_error():
    values = np.random.default_rng(0).normal(5, 2, (400, 1))
    assert summary.bootstrap_means(values).std() == pytest.approx(values.std() / 20, rel=0.06)


def test_names_stay_text(evaluate, tmp_path):
    for folder in ("degraded", "reference"):
        (tmp_path / folder / "0.png").rename(tmp_path / folder / "=1+1 <img onerror=x>.png")
    evaluate("--outputs", f"a_b&<i>|{{x}}={tmp_path / 'reference'}")
    assert "'=1+1 <img onerror=x>.png" in {row["file"] for row in rows(tmp_path)}
    page = (tmp_path / "out/report.html").read_text()
    assert "&lt;img onerror=x&gt;" in page and "<img onerror" not in page and "<i>" not in page
    assert (
        r"a\_b\&\textless{}i\textgreater{}\textbar{}\{x\}"
        in (tmp_path / "out/table.tex").read_text()
    )
    assert tables.markdown(tables.Table([["a|b_c", "*x_"]])).startswith(r"| a\|b_c | \*x\_ |")


@pytest.mark.skipif(not find_browser(), reason=ADVICE)
def test_the_report_works_in_a_browser(evaluate, tmp_path):
    evaluate("--model", "fusion", "--model", "rcp")
    page = tmp_path / "out/report.html"
    assert not re.search(r'(src|href)="(?!data:)', page.read_text())
    probe = """<script>onload = () => {
        const fire = (input, value) => { input.value = value; input.dispatchEvent(new Event("input", {bubbles: true})) };
        fire(document.querySelector("#method"), "rcp");
        fire(document.querySelector("#samples input"), 20);
        const shown = document.querySelector("#samples .after:not([hidden])");
        document.title = [shown.alt, getComputedStyle(shown).clipPath, [...document.images].every(i => i.naturalWidth)];
    }</script>"""  # noqa: E501
    page.write_text(page.read_text() + probe)
    options = ["--headless", "--disable-gpu", "--disable-background-networking", "--no-first-run"]
    options += [
        "--disable-component-update",
        "--disable-sync",
        f"--user-data-dir={tmp_path / 'profile'}",
    ]
    options += ["--no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0)
    dom = subprocess.run(
        [find_browser(), *options, "--dump-dom", page.as_uri()],
        capture_output=True,
        text=True,
        timeout=120,
    ).stdout
    assert "<title>rcp,inset(0px 0px 0px 20%),true</title>" in dom


def test_chart_and_matches_need_no_reference(auie, tmp_path):
    degraded, _ = helpers.with_chart()
    images = [degraded, np.roll(degraded, 9, axis=1), helpers.scene(2, (480, 360))]
    for index, image in enumerate(images):
        helpers.save(tmp_path / f"in/{index}.png", image)
    options = ["--metrics", "chart,matches", "--model", "fusion", "-o", tmp_path / "out"]
    status, output = auie("evaluate", tmp_path / "in", *options)
    assert status == 0 and "1 more show no chart" in output
    with (tmp_path / "out/scores.csv").open() as file:
        first, second, fused, _ = csv.DictReader(file)
    assert float(first["matches"]) == metrics.matches(*images[:2]) > float(second["matches"])
    assert float(fused["chart"]) < float(first["chart"]) == pytest.approx(metrics.chart(degraded))
