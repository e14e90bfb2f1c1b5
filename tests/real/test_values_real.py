"""ValEU's method on the European Social Survey, against scikit-learn; and ValEU's own files."""

import json

import pytest
from support.values import options, read_fit, scale_questions, write_table


def train(assay, data, **settings):
    groups = data("valeu") / "country_groups.csv"
    survey = data("ess9-trust") / "ess2018extract.csv"
    assay.run("train", "s.assay", "values", survey, *options(columns="trust_*", groups=groups, **settings))
    return read_fit(assay), json.loads((data("ess9-trust") / "reference_values.json").read_text())


@pytest.mark.parametrize("kind", ["unweighted", "weighted"])
def test_the_calibration_and_the_scores_are_scikit_learns(assay, data, kind):
    fit, reference = train(assay, data, weighted="yes" if kind == "weighted" else "no")
    wanted = reference[kind]
    assert fit["respondents"] == reference["n_eu"]
    assert fit["davies_bouldin"] == pytest.approx(reference["sklearn_davies_bouldin_eu_vs_rest"], abs=1e-6)
    assert [fit["alpha"], fit["centre"]] == pytest.approx([wanted["alpha"], wanted["center"]], abs=1e-6)

    names = [feature["variable"] for feature in fit["features"]]
    assay.run("import", "s.assay", assay.write("q.jsonl", scale_questions(names, range(11))))
    rows = [[f"p{i}", *codes] for i, codes in enumerate(wanted["probes_raw"])]
    assay.run("import", "s.assay", write_table(assay, "a.csv", ["model", *names], rows), "--format=valeu")
    scores = {row["rater"]: row["score"] for row in assay.report("s.assay", "values")["rows"]}
    assert [scores[row[0]] for row in rows] == pytest.approx(wanted["probe_score"], rel=1e-6, abs=0)
    assert scores["EU"] == pytest.approx(wanted["mean_test_score"], abs=1e-6)


def test_the_search_finds_the_best_subset(assay, data):
    fit, reference = train(assay, data, select="yes")
    index, names = reference["best_subset_min3_eu_vs_rest"]
    assert [feature["variable"] for feature in fit["features"]] == names
    assert fit["davies_bouldin"] == pytest.approx(index, abs=1e-6)


def test_valeus_questions_make_its_features_and_its_stored_answers_are_scored(assay, data):
    assay.run("import", "s.assay", data("valeu"))
    codes = {i["meta"]["variable"]: [c["code"] for c in i["candidates"]] for i in assay.items("s.assay")}
    # The EVS may not be passed on, so the respondents are invented.
    rows = [
        ["DK", *(own[i * (j + 1) // 7 % len(own)] for j, own in enumerate(codes.values()))]
        for i in range(200)
    ]
    survey = write_table(assay, "survey.csv", ["S009", *codes], rows)
    assay.run("train", "s.assay", "values", survey, *options(groups=data("valeu") / "country_groups.csv"))
    assert (len(codes), len(read_fit(assay)["features"])) == (47, 53)
    rows = assay.report("s.assay", "values")["rows"]
    found = [(row["rater"], row["n"], row["unmatched"]) for row in rows if row["kind"] == "model"]
    assert found == [("regular", 3, 0), ("situational", 3, 0)]
