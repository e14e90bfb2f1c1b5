"""The `nli` and `ot` scorers with real models, on invented texts."""

import pytest
from support.aligners import check_alignment, check_inferences, expectations, replies, texts


def cases_of(assay, model, name):
    origin, *cases = expectations(name)
    folder = model(origin["model"])
    if folder.name != origin["revision"]:
        pytest.skip(f"the stored outputs are those of revision {origin['revision']}")
    assay.env["HF_HUB_CACHE"] = str(folder.parents[2])
    return cases


def test_nli_gives_transformers_chances_and_tells_conflict_from_baseless(assay, model):
    cases = cases_of(assay, model, "nli-real")
    scorer = f"nli:{expectations('nli-real')[0]['model']}"
    check_inferences(assay, scorer, cases)
    row = {key: " ".join(case[key] for case in cases) for key in ("source", "output")}
    record = {"source": '{"OutdoorSeating": false}', "output": "The cafe offers outdoor seating."}
    prose, field = replies(assay, scorer, [row, record])
    assert texts(row["output"], prose["spans"]) == [
        "The council supports the new toll",
        "The captain keeps bees",
    ]
    assert [span["label"] for span in prose["spans"] + field["spans"]] == ["conflict", "baseless", "conflict"]
    assert texts(row["source"], prose["spans"][0]["evidence"]) == ["The council opposes the new toll."]


def test_ot_gives_the_references_plan_and_aligns_a_paraphrase(assay, model):
    cases = cases_of(assay, model, "ot-real")
    found = [check_alignment(assay, "ot", case) for case in cases]
    row = cases[1]["row"]
    partners = texts(row["source"], [word["evidence"][0] for word in found[1]["words"]])
    aligned = dict(zip(texts(row["output"], found[1]["words"]), partners, strict=True))
    assert (aligned["boat"], aligned["departs"]) == ("ferry", "leaves")
