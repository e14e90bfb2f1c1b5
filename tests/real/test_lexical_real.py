"""The lexical scorer on real data: held-out spans, calibration, evidence, and where its weights come from."""

from pathlib import Path

SHIPPED = Path(__file__).parents[2] / "assets/weights/lexical.json"


def calibration_bins(items):
    """For each tenth of the range of support: its words, how many they say are marked, and how many are."""
    bins = [[0, 0.0, 0] for _ in range(10)]
    for item in items:
        verdicts = {verdict["rater"]: verdict for verdict in item["verdicts"]}
        spans = verdicts["gold"]["spans"]
        for word in verdicts["lexical.oof"].get("words", []):
            counts = bins[min(int(10 * word["support"]), 9)]
            counts[0] += 1
            counts[1] += 1 - word["support"]
            counts[2] += any(s["start"] < word["end"] and word["start"] < s["end"] for s in spans)
    return bins


def test_training_on_ragtruth(assay, data):
    assay.run("import", "s.assay", data("ragtruth"))
    assay.run("train", "s.assay", "lexical", "--folds", "5", "-o", "lexical.json")
    report = assay.report("s.assay", "spans", "--rater", "lexical.oof", "--by", "task_type")
    rows = {row["group"]: row for row in report["rows"]}
    assert rows["all"]["n"] == 2103
    assert rows["all"]["f1"] >= 0.42
    assert rows["all"]["conflict_recall"] >= 0.38
    assert min(rows["QA"]["f1"], rows["Data2txt"]["f1"]) >= 0.45
    assert rows["Summary"]["f1"] >= 0.18

    bins = calibration_bins(assay.items("s.assay"))
    words = sum(count for count, _, _ in bins)
    assert sum(abs(said - marked) for _, said, marked in bins) / words < 0.01
    assert all(abs(said - marked) / count < 0.12 for count, said, marked in bins if count >= 2000)

    is_shipped = (assay.folder / "lexical.json").read_bytes() == SHIPPED.read_bytes()
    assert is_shipped, "the shipped weights are stale; docs/development.md has the command that makes them"


def test_evidence_on_faithbench(assay, data):
    assay.run("import", "s.assay", data("faithbench"))
    assay.run("score", "s.assay", "lexical")
    (row,) = assay.report("s.assay", "evidence", "--ref", "pooled", "--rater", "lexical")["rows"]
    assert row["n"] == 730
    assert row["hit_at_1"] >= 0.72
