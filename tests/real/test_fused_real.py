"""The fused scorer on seeded samples of real data. `make bench ONLY=scorers` makes the full figures."""

import json
import random
from pathlib import Path

SHIPPED = json.loads((Path(__file__).parents[2] / "assets/weights/fused.json").read_text())


def sample(assay, count, *selection):
    ids = sorted(item["id"] for item in assay.items("s.assay", "--rater", "gold", *selection))
    return ["--where", " OR ".join(f'id:"{name}"' for name in random.Random(0).sample(ids, count))]


def test_a_detector_with_spans_alone_as_an_input(assay, data):
    assay.run("import", "s.assay", data("ragtruth"))
    assay.run("import", "s.assay", data("ragtruth-predictions") / "modernbert-large.jsonl")
    some = sample(assay, 600, "--where", "rater:modernbert-large")
    assay.run("train", "s.assay", "fused", "--option", "inputs=modernbert-large", "--folds", 3, *some)
    raters = ["--rater", "fused.oof", "--rater", "modernbert-large"]
    rows = {row["rater"]: row for row in assay.report("s.assay", "spans", *raters, *some)["rows"]}
    fused, detector = rows["fused.oof"], rows["modernbert-large"]
    assert fused["n"] == 600
    assert fused["f1"] > detector["f1"] - 0.03
    assert fused["conflict_recall"] > detector["conflict_recall"]


def test_the_shipped_weights_run_their_input(assay, data, model):
    fitted_with = SHIPPED["inputs"]["nli"]
    assay.env["HF_HUB_CACHE"] = str(model(fitted_with["model"]).parents[2])
    assay.run("import", "s.assay", data("faithbench"))
    some = sample(assay, 30)
    assay.run("score", "s.assay", "fused", *some)
    (row,) = assay.report("s.assay", "evidence", "--ref", "pooled", "--rater", "fused", *some)["rows"]
    assert row["n"] >= 20 and row["hit_at_1"] >= 0.65

    request = {"source": "The bridge opened in 1932.", "output": "The bridge opened in 1923."}
    (span,) = json.loads(assay.run("worker", "fused", stdin=json.dumps(request) + "\n").stdout)["spans"]
    assert span["label"] == "conflict" and 17 < span["start"] <= 21 and "1932" in span["reason"]


def test_the_shipped_weights_were_fitted_with_todays_input(assay, model):
    fitted_with = SHIPPED["inputs"]["nli"]
    assay.env["HF_HUB_CACHE"] = str(model(fitted_with["model"]).parents[2])
    assay.run("score", assay.study([{"source": "It is red.", "output": "It is blue."}]), "fused")
    (run,) = (line for line in assay.export("s.assay") if line.get("name") == "nli")
    stale = "the shipped weights are stale; docs/development.md has the command that makes them"
    assert all(run[key] == fitted_with[key] for key in ("scorer_version", "options")), stale
