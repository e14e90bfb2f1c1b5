"""GradedVeriBench and the published ratings tables."""

import json

import pytest


def lines(paths):
    return [json.loads(line) for path in sorted(paths) for line in path.read_text().split("\n") if line]


def test_gradedveribench_comes_back_and_gives_its_scorers_figures(assay, data):
    assay.run("import", "s.assay", data("gradedveribench"))
    assay.run("import", "s.assay", data("gradedveribench-scored"), "--as", "gpt")
    assert (assay.count("s.assay"), assay.count("s.assay", "set:popqa")) == (1285, 365)
    export = ["s.assay", "--format", "gradedveribench"]
    assert assay.export(*export) == lines(data("gradedveribench").glob("*.jsonl"))
    with_scores = assay.export(*export, "--rater", "gpt", "--where", "rater:gpt")
    assert with_scores == lines(data("gradedveribench-scored").glob("*.jsonl"))
    (row,) = assay.report("s.assay", "rank")["rows"]
    assert (row["n"], row["p_at_1"], row["tau"]) == pytest.approx((191, 0.7496, 0.6195), abs=5e-5)


def test_the_ratings_tables_need_no_flag_and_stay_apart(assay, data):
    assay.run("import", "s.assay", data("agreement"))
    sizes = {
        "krippendorff_example": (12, 41),
        "fleiss1971_diagnoses": (30, 180),
        "stuart1953_vision": (7477, 14954),
        "bbq_human_validation": (300, 1500),
    }
    for name, size in sizes.items():
        units = assay.items("s.assay", "--where", f"set:{name}")
        assert (len(units), sum(len(unit["verdicts"]) for unit in units)) == size
