"""FActScore's published figures, and the claims and support scorers with a real model."""

import pytest
from support.claims import FACTS, LABELS, SOURCE, biography, labelled


def test_the_report_gives_factscores_figures(assay, data):
    assay.run("import", "s.assay", data("factscore"))
    rows = {row["group"]: row for row in assay.report("s.assay", "claims", "--by", "model")["rows"]}
    for name, count, figure in (("ChatGPT", 157, 0.5830), ("InstructGPT", 181, 0.4281)):
        row = rows[name]
        assert (row["rater"], row["n"], row["factscore"]) == ("gold", count, pytest.approx(figure, abs=5e-5))
        assert row["factscore_low"] < figure < row["factscore_high"]


def test_a_real_model_tells_the_true_facts_from_the_false(assay, model):
    folder = model("cross-encoder/nli-MiniLM2-L6-H768")
    study = assay.study([biography(), biography("o2", output=SOURCE)])
    assay.run("score", study, f"claims:{folder}", "--as", "facts")
    assert labelled(assay.verdicts(study, "facts")[0]) == list(zip(FACTS, LABELS, strict=True))
    assay.run("score", study, f"support:{folder}", "--as", "whole")
    wrong, right = assay.verdicts(study, "whole")
    assert wrong["support"] < 0.5 < right["support"]
