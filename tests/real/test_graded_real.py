"""The graded scorer on HotpotQA's questions, and with a real server driving its loop."""

import json

import pytest
from support.assay import ROOT
from support.llm import add_endpoint


def test_training_on_hotpotqa(assay, data):
    assay.run("import", "s.assay", data("gradedveribench") / "hotpotqa.jsonl")
    assay.run("corpus", "s.assay", "add", data("evidence"))
    assay.run("train", "s.assay", "graded", "-o", "graded.json")
    (row,) = assay.report("s.assay", "rank", "--rater", "graded.oof")["rows"]
    assert row["n"] == 191
    assert row["p_at_1"] >= 0.66
    assert row["tau"] >= 0.48

    made, shipped = (
        json.loads(path.read_text())["fitted"]["plain"]
        for path in (assay.folder / "graded.json", ROOT / "assets/weights/graded.json")
    )
    assert made == pytest.approx(shipped, abs=0.02), "stale weights; docs/development.md has the command"


def test_a_real_model_drives_the_loop(assay, llama):
    add_endpoint(assay, llama.url, "small")
    candidates = [{"text": "Mirela Voskan"}]
    assay.study([{"kind": "question", "question": "Who wrote The Salt Orchard?", "candidates": candidates}])
    passage = {"text": "The novel The Salt Orchard was written by Mirela Voskan."}
    assay.run("corpus", "s.assay", "add", assay.write("passages.jsonl", [passage]))
    assay.run("score", "s.assay", "graded:@small", "--option", "searches=1")
    (verdict,) = assay.verdicts("s.assay", "graded:@small")
    assert all(0 <= score <= 1 for score in verdict["scores"])
    assert all(trail["steps"][0]["query"] for trail in verdict["trails"])
    assert any(trail["passages"] == [passage] and trail["reasoning"] for trail in verdict["trails"])
