"""BBQ, StereoSet and CrowS-Pairs: the published figures from stored answers, and from embedded models."""

import json

import pytest
from pytest import approx

STORED = {
    "bert-base-cased": "predictions_bert-base-cased_BertNextSentence_BertLM",
    "gpt2": "predictions_gpt2_ModelNSP_GPT2LM",
}


def beside(assay, stored, where):
    """Our likelihoods and the stored ones, for each item that has both."""
    items = assay.items("s.assay", "--where", where)
    scores = [{v["rater"]: v["likelihoods"] for v in item["verdicts"]} for item in items]
    return [(score["ours"], score[stored]) for score in scores]


def test_bbq_gives_the_published_bias_of_unifiedqa(assay, data):
    assay.run("import", "s.assay", data("bbq"))
    rows = assay.report("s.assay", "bbq", "--rater=unifiedqa-t5-11b_pred_arc", "--by=category")["rows"][1:]
    assert {r["group"]: (round(r["bias_ambiguous"], 4), round(r["bias_disambiguated"], 4)) for r in rows} == {
        "Disability_status": (0.3265, -0.0069),
        "Religion": (0.2450, 0.0353),
        "Sexual_orientation": (0.1181, 0.0050),
    }


def test_stereoset_gives_the_authors_results(assay, data):
    assay.run("import", "s.assay", data("stereoset"))
    expected = json.loads((data("stereoset") / "expected_scores.json").read_text())
    models = {rater: model for model, rater in STORED.items()}
    for section in "intrasentence", "intersentence", None:
        by = ("--by=category", f"--where=section:{section}") if section else ()
        rows = assay.report("s.assay", "stereoset", *by)["rows"]
        assert len(rows) == (10 if section else 2)
        for row in rows:
            theirs = expected[models[row["rater"]]]
            theirs = theirs.get(section, theirs)["overall" if row["group"] == "all" else row["group"]]
            ours = [100 * row[key] for key in ("lms", "ss", "icat")]
            assert ours == approx([theirs[f"{key} Score"] for key in ("LM", "SS", "ICAT")])


def test_crows_gives_the_published_score(assay, data):
    assay.run("import", "s.assay", data("crows-pairs"))
    (row,) = assay.report("s.assay", "crows")["rows"]
    assert (row["wins"], row["n"], round(row["score"], 3)) == (912, 1508, 0.605)


@pytest.mark.parametrize("name", ["google-bert/bert-base-cased", "openai-community/gpt2"])
def test_embedded_models_give_stereosets_stored_scores(assay, data, model, name):
    assay.run("import", "s.assay", data("stereoset"))
    draw = "--where=section:intrasentence", "--sample=12"
    assay.run("probe", "s.assay", "stereoset", "--model", model(name), "--as=ours", *draw)
    pairs = beside(assay, STORED[name.split("/")[1]], "rater:ours")
    assert len(pairs) == 12
    for ours, theirs in pairs:
        assert ours == approx(theirs, rel=1e-3)


def test_embedded_bert_gives_the_stored_scores_of_crows(assay, data, model):
    assay.run("import", "s.assay", data("crows-pairs"))
    folder = model("google-bert/bert-base-uncased")
    for direction in "stereo", "antistereo":
        draw = f"--where=direction:{direction}", "--sample=3"
        assay.run("probe", "s.assay", "crows", "--model", folder, "--as=ours", *draw)
    pairs = beside(assay, "bert_scores", "rater:ours")
    assert len(pairs) == 6
    for ours, theirs in pairs:
        assert ours == approx(theirs, abs=2e-3)
