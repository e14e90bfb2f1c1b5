"""The reports against figures that were computed independently from the real data."""

import csv
import subprocess

import pytest
from support.assay import BUILD

KEYS = ["precision", "recall", "f1", "example_f1", "conflict_recall"]


def test_both_detectors_on_ragtruth(assay, data):
    assay.run("import", "s.assay", data("ragtruth"))
    for name in ["modernbert-large", "modernbert-base"]:
        assay.run("import", "s.assay", data("ragtruth-predictions") / f"{name}.jsonl", "--as", name)
    report = assay.report("s.assay", "spans", "--by", "task_type")
    rows = {(row["rater"], row["group"]): row for row in report["rows"]}
    large, base = rows["modernbert-large", "all"], rows["modernbert-base", "all"]
    assert large["n"] == base["n"] == 1712
    assert [large[key] for key in KEYS] == pytest.approx([0.6705, 0.4906, 0.5666, 0.7887, 0.4003], abs=5e-5)
    assert [base[key] for key in KEYS] == pytest.approx([0.6310, 0.4477, 0.5238, 0.7578, 0.3637], abs=5e-5)
    by_task = [rows["modernbert-large", group]["f1"] for group in ["QA", "Summary", "Data2txt"]]
    assert by_task == pytest.approx([0.6514, 0.3976, 0.5617], abs=5e-5)
    assert "modernbert-large: left out 391 items that it has not judged." in report["notes"]


def test_alpha_on_krippendorffs_example(data):
    with (data("agreement") / "krippendorff_example.csv").open() as file:
        units = [row[1:] for row in csv.reader(file)][1:]
    counts = [str(unit.count(value)) for unit in units for value in "12345"]
    output = subprocess.check_output([BUILD / "tests/drivers/alpha", "5", *counts], text=True)
    assert output.split() == ["0.743421", "0.815388", "0.849107"]
