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

    made = json.loads((assay.folder / "graded.json").read_text())["fitted"]["plain"]
    for name in ("graded.json", "graded/calibration.json"):
        shipped = json.loads((ROOT / "assets/weights" / name).read_text())["fitted"]["plain"]
        assert made == pytest.approx(shipped, abs=0.02), "stale weights; docs/development.md has the command"


def test_the_tuned_head_is_the_default_with_its_model_and_reads_what_words_miss(assay, model):
    assay.env["HF_HUB_CACHE"] = str(model("MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli").parents[2])
    cases = [
        (
            "Who directed the film Cold Lantern?",
            "The film Cold Lantern stars Pia Lund. Its director was Aron Teague.",
            ["Aron Teague", "Pia Lund"],
        ),
        (
            "Is the Marl Tower taller than the Brede Tower?",
            "The Marl Tower is 310 metres tall. The Brede Tower is 120 metres tall.",
            ["Yes.", "No."],
        ),
        (
            "Where was the painter Ilse Korn born?",
            "The painter Ilse Korn died in Lyon. She was a native of Graz.",
            ["Graz", "Lyon"],
        ),
    ]
    assay.study(
        [
            {
                "kind": "question",
                "question": text,
                "source": source,
                "candidates": [{"text": a} for a in both],
            }
            for text, source, both in cases
        ]
    )

    def count_right(rater, *options):
        assay.run("score", "s.assay", "graded", "--as", rater, *options)
        return sum(v["scores"][0] > v["scores"][1] for v in assay.verdicts("s.assay", rater))

    assert count_right("words", "--option=nli=off") < count_right("usual") == len(cases)
    trail = assay.verdicts("s.assay", "usual")[0]["trails"][0]
    assert "The tuned model read the first statement" in trail["reasoning"]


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
