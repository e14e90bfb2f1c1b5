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
