"""An evaluator's day on RAGTruth, from the folder to the report."""

import json

from support.assay import BINARY
from support.screen import Screen


def launch(assay, *arguments):
    return Screen([BINARY, *arguments], cwd=assay.folder, env=assay.env)


def test_grades_outlive_a_kill_and_the_whole_history_outlives_an_export(assay, data):
    with launch(assay, data("ragtruth")) as screen:
        screen.wait_for("2,103 outputs")
    study = "ragtruth.assay"
    assert sum(len(verdict["spans"]) for verdict in assay.verdicts(study, "gold")) == 1195

    assay.run(
        "plan", study, "align", "--sample", 2, "--words", 2, "--of", "lexical", "--option", "repeats=0.5"
    )
    with launch(assay, "open", study, "--as", "a1", "--task", "align") as screen:
        screen.wait_for("0/6 done")
        screen.type("330")
        screen.wait_for("3/6 done")
        screen.kill()
    with launch(assay, "open", study, "--as", "a1", "--task", "align") as screen:
        screen.wait_for("3/6 done")
        screen.type("u1222")
        screen.wait_for("6/6 done")
    grades = assay.verdicts(study, "a1")
    assert sorted(verdict["grade"] for verdict in grades) == [1, 2, 2, 2, 3, 3]
    assert sum(verdict.get("repeat", 0) for verdict in grades) == 2

    item = next(item for item in assay.items(study) if any(v["rater"] == "a1" for v in item["verdicts"]))
    graded = next(v for v in item["verdicts"] if v["rater"] == "a1" and not v.get("repeat"))
    rival = {key: graded[key] for key in ("rater", "task", "of", "part", "type")} | {"grade": 0}
    assay.run("import", study, assay.write("rival.jsonl", [{"id": item["id"], "verdicts": [rival]}]))
    assert assay.count(study, "is:conflict") == 1
    assay.run("score", study, "lexical", "--where", "rater:lexical", "--option", "threshold=0.9")

    assay.run("export", study, "-o", "first.jsonl")
    assay.run("import", "copy.assay", "first.jsonl")
    first = (assay.folder / "first.jsonl").read_text()
    assert assay.run("export", "copy.assay").stdout == first
    history = [v for line in first.split("\n") if line for v in json.loads(line).get("history", [])]
    assert any("undoes" in v for v in history) and any(v["rater"] == "lexical" for v in history)
    assert assay.report("copy.assay", "align") == assay.report(study, "align")
