"""The lexical scorer on real data: held-out spans, calibration, evidence, and where its weights come from."""

import json
import shutil
from pathlib import Path

ASSETS = Path(__file__).parents[2] / "assets"
SHIPPED = ASSETS / "weights/lexical.json"


def calibration_bins(items):
    """For each tenth of the range of support: its words, how many they say are marked, and how many are."""
    bins = [[0, 0.0, 0] for _ in range(10)]
    for item in items:
        verdicts = {verdict["rater"]: verdict for verdict in item["verdicts"]}
        spans = [span for span in verdicts["gold"]["spans"] if span["label"] != "citation"]
        for word in verdicts["lexical.oof"].get("words", []):
            counts = bins[min(int(10 * word["support"]), 9)]
            counts[0] += 1
            counts[1] += 1 - word["support"]
            counts[2] += any(s["start"] < word["end"] and word["start"] < s["end"] for s in spans)
    return bins


def without_held_out(ragtruth, folder):
    folder.mkdir()
    shutil.copy(ragtruth / "source_info.jsonl", folder)
    with open(ragtruth / "response.jsonl") as lines:
        (folder / "response.jsonl").write_text(
            "".join(x for x in lines if int(json.loads(x)["source_id"]) % 5)
        )
    return folder


def found_and_false_alarms(items):
    """The shares of the errors that a span touches, and of the faithful answers that have a span."""
    found, alarms = [], []
    for item in items:
        spans = {verdict["rater"]: verdict["spans"] for verdict in item["verdicts"]}
        errors, ours = [s for s in spans["gold"] if s["label"] != "citation"], spans["lexical.oof"]
        found += [any(s["start"] < e["end"] and e["start"] < s["end"] for s in ours) for e in errors]
        alarms += [] if errors else [bool(ours)]
    return sum(found) / len(found), sum(alarms) / len(alarms)


def test_training_on_ragtruth_and_todays_answers(assay, data):
    ragtruth = without_held_out(data("ragtruth"), assay.folder / "ragtruth")
    for path in (ragtruth, ASSETS / "training/answers-train.jsonl", data("ragtruth-train")):
        assay.run("import", "s.assay", path)
    training = ["--folds", "3", "--option", "threshold=0.78", "-o", "lexical.json"]
    assert assay.start("train", "s.assay", "lexical", *training).wait() == 0
    found, alarms = found_and_false_alarms(assay.items("s.assay", "--where", "set:answers-train"))
    assert found >= 0.25 and alarms <= 0.40

    chosen = ["--rater", "lexical.oof", "--where", "set:ragtruth"]
    report = assay.report("s.assay", "spans", *chosen, "--by", "task_type")
    rows = {row["group"]: row for row in report["rows"]}
    assert rows["all"]["n"] == 1624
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
