"""The scorers whose default is `verifier`, on its real model."""

import json

import pytest
from support.aligners import VERIFIER_MODEL, replies
from support.assay import ROOT
from support.claims import FACTS, LABELS, SOURCE, add_corpus, biography, labelled

GERMAN = {
    "lang": "de",
    "source": "Die Brücke wurde 1932 eröffnet.",
    "output": "Die Brücke wurde 1923 eröffnet.",
}


@pytest.fixture(autouse=True)
def _model(assay, model):
    assay.env["HF_HUB_CACHE"] = str(model(VERIFIER_MODEL).parents[2])


def test_support_and_fused_give_verifiers_verdicts_and_lexicals_in_other_languages(assay):
    expected = replies(assay, "verifier", [biography()]) + replies(assay, "lexical", [GERMAN])
    assert all(verdict["spans"] for verdict in expected)
    assert replies(assay, "fused", [biography(), GERMAN]) == expected
    for reply, verdict in zip(replies(assay, "support", [biography(), GERMAN]), expected, strict=True):
        assert reply == verdict | {"support": pytest.approx(1 - verdict["score"])}


def test_claims_and_support_check_against_the_source_or_the_corpus(assay):
    answers = [{"text": text} for text in ("In 1950.", "In 1962.", "I do not know.")]
    question = {"id": "q", "kind": "question", "question": "When was Ann Lee born?", "candidates": answers}
    study = assay.study(
        [biography(), biography("o2", source=None), biography("o3", source=None, output=SOURCE), question]
    )
    add_corpus(assay, study)
    assay.run("score", study, "claims")
    own, searched, right, ranking = assay.verdicts(study, "claims")
    assert labelled(own) == labelled(searched) == list(zip(FACTS, LABELS, strict=True))
    assert right["score"] == 1 and ranking["scores"][0] > ranking["scores"][1]

    assay.run("score", study, "support", "--option", "unit=sentence")
    own, searched, right, ranking = assay.verdicts(study, "support")
    assert max(own["support"], searched["support"]) < 0.5 < right["support"]
    assert searched["spans"] and not right["spans"]
    assert ranking["scores"][0] > max(ranking["scores"][1:])


def test_training_fused_leaves_out_what_its_default_input_has_learnt(assay):
    with (ROOT / "assets/training/answers-train.jsonl").open() as lines:
        study = assay.study([json.loads(next(lines))])
    said = assay.run("train", study, "fused", status=1).stderr
    assert "leaving out 1 item whose sources verifier was fitted on" in said
