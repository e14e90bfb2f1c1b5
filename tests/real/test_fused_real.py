"""The fused scorer on a seeded sample of real data."""

import random


def test_it_is_no_worse_than_a_fine_tuned_detector(assay, data):
    assay.run("import", "s.assay", data("ragtruth"))
    assay.run("import", "s.assay", data("ragtruth-predictions") / "modernbert-large.jsonl")
    ids = sorted(item["id"] for item in assay.items("s.assay", "--where", "rater:modernbert-large"))
    some = ["--where", " OR ".join(f'id:"{name}"' for name in random.Random(0).sample(ids, 300))]
    options = ["--option", "inputs=modernbert-large", "--folds", 2, "-o", "w.json"]
    assay.run("train", "s.assay", "fused", *options, *some)
    assay.run("score", "s.assay", "fused", "--weights", "w.json", "--option", "conflict_weight=4", *some)
    raters = ["--rater", "fused.oof", "--rater", "fused", "--rater", "modernbert-large"]
    rows = {row["rater"]: row for row in assay.report("s.assay", "spans", *raters, *some)["rows"]}
    held_out, detector = rows["fused.oof"], rows["modernbert-large"]
    assert held_out["n"] == 300
    assert held_out["f1"] >= detector["f1"]
    assert rows["fused"]["conflict_recall"] > detector["conflict_recall"]
