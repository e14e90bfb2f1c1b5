"""The `ot` scorer on a tiny random checkpoint, against what transformers and POT give for it."""

import random
from statistics import mean

import pytest
from support.aligners import PLAIN_OT, check_alignment, copy_model, expectations, replies, texts

OT = "ot:three-way"
CASES = expectations("ot")


@pytest.fixture(autouse=True)
def _model(assay):
    copy_model(assay, "three-way")


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["row"]["id"])
def test_supports_and_evidence_are_the_references(assay, case):
    check_alignment(assay, OT, case)


def test_a_span_is_a_run_of_flagged_words_in_a_sentence_with_a_content_word(assay):
    row = {"source": "The mill opened in 1901.", "output": "Swans nest there. It is. Tea is served."}
    [reply] = replies(assay, OT, [row], *PLAIN_OT, "threshold=1")
    # The word that sends most has a support of 1, which no threshold flags.
    assert texts(row["output"], [word for word in reply["words"] if word["support"] == 1]) == ["served"]
    assert texts(row["output"], reply["spans"]) == ["Swans nest there", "Tea is"]
    assert reply["spans"][0]["score"] == pytest.approx(1 - min(w["support"] for w in reply["words"][:3]))
    assert reply["score"] == pytest.approx(1 - mean(w["support"] for w in reply["words"]), abs=1e-4)
    assert replies(assay, OT, [row], "threshold=0")[0]["spans"] == []


def test_supports_are_averaged_with_their_neighbours_in_the_sentence(assay):
    row = {"source": "The mill opened in 1901.", "output": "Swans nest down there. Tea is served."}
    own, smoothed = (
        [word["support"] for word in replies(assay, OT, [row], f"smooth={reach}")[0]["words"]]
        for reach in (0, 1)
    )
    stretches = [(0, 2), (0, 3), (1, 4), (2, 4), (4, 6), (4, 7), (5, 7)]
    assert smoothed == pytest.approx([mean(own[start:end]) for start, end in stretches], abs=1e-4)
    assert smoothed != own


def test_texts_of_any_length_give_verdicts_that_a_study_takes(assay):
    draw = random.Random(3)
    pieces = ["mill ", "橋", "🚀", "é ", ". ", "\n", "extraordinarily" * 3, "- ", "[SEP]"]
    rows = [
        {
            key: "a " + "".join(draw.choices(pieces, k=draw.randrange(25)))
            for key in ("question", "source", "output")
        }
        for _ in range(30)
    ]
    study = assay.study([*rows, {"source": "a", "output": "a"}, {"source": "a", "output": "…"}])
    assay.run("score", study, OT, "--as", "ot", "--option", "window=16", "--option", "epsilon=0.01")
    verdicts = assay.verdicts(study, "ot")
    assert len(verdicts) == 32
    assert all(0 <= w["support"] <= 1 and w["evidence"] for v in verdicts for w in v.get("words", []))


def test_a_question_is_no_source(assay):
    assert replies(assay, OT, [{"question": "Why?", "output": "It rains."}])[0]["skip"] == "no source"


@pytest.mark.parametrize("option", ["layer=5", "window=129", "tau=0", "precision=half"])
def test_an_option_out_of_range_is_refused(assay, option):
    result = assay.run("score", assay.study([CASES[0]["row"]]), OT, "--option", option, status=2)
    assert option.split("=")[0] in result.stderr
