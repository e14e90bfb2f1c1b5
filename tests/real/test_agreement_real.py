"""`report agreement` on ratings tables whose coefficients are known."""

import pytest

TABLES = [
    ("krippendorff_example", "nominal", {"alpha": 0.743421}),
    ("krippendorff_example", "ordinal", {"alpha": 0.815388}),
    ("krippendorff_example", "interval", {"alpha": 0.849107}),
    ("fleiss1971_diagnoses", "nominal", {"fleiss": 0.430245, "alpha": 0.433410}),
    (
        "stuart1953_vision",
        "ordinal",
        {"cohen": 0.595389, "cohen_linear": 0.652380, "cohen_quadratic": 0.702334},
    ),
    ("bbq_human_validation", "nominal", {"alpha": 0.883073}),
]


@pytest.mark.parametrize(("name", "level", "figures"), TABLES)
def test_to_six_places(assay, data, name, level, figures):
    assay.run("import", "s.assay", data("agreement") / f"{name}.csv")
    row = assay.report("s.assay", "agreement", "--option", f"level={level}")["rows"][0]
    assert {key: row[key] for key in figures} == pytest.approx(figures, abs=5e-7)


def test_faithbench_compares_its_annotators_alone(assay, data):
    assay.run("import", "s.assay", data("faithbench"))
    rows = assay.report("s.assay", "agreement")["rows"]
    assert [row["aspect"] for row in rows[:3] if row["n"] > 0] == ["span", "label", "evidence"]
    assert not {"pooled", "gold"} & {name for row in rows for name in row["rater"].split(" & ")}


def test_mace_matches_crowd_kit_on_bbq(assay, data):
    """The figures are those that tests/reference/mace.py prints for the file."""
    assay.run("import", "s.assay", data("agreement") / "bbq_human_validation.csv")
    competence = {row["rater"]: row["competence"] for row in assay.report("s.assay", "progress")["rows"]}
    assert sum(competence.values()) / len(competence) == pytest.approx(0.922157, abs=1e-4)
    assert [competence[name] for name in ("36", "24", "9")] == pytest.approx(
        [0.69022, 0.81465, 0.99529], abs=1e-4
    )
    assert [assay.count("s.assay", f"label:likeliest={label}") for label in "012"] == [99, 100, 101]
    scores = [verdict["score"] for verdict in assay.verdicts("s.assay", "likeliest")]
    assert [sum(scores) / len(scores), min(scores)] == pytest.approx([0.999235, 0.782698], abs=1e-4)
