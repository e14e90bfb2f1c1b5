"""A hallucination that is quoted but is not in the text still flags its output."""

import csv
import io

import pytest

S = "s.assay"


@pytest.fixture
def quoted(assay):
    rows = [
        {"id": "lost", "source": "Birds.", "output": "Robin, wren, crow.", "spans": [[0, 5]]},
        {"id": "found", "source": "Trees.", "output": "Oak, ash.", "spans": [[0, 3]]},
        {"id": "clean", "source": "Fish.", "output": "Cod, eel.", "spans": []},
    ]
    quotes = {"lost": ["Incomplete answer"], "found": ["Oak"], "clean": []}
    assay.study(rows)
    assay.run(
        "import", S, assay.write("judge.jsonl", [{"id": k, "pred_spans": v} for k, v in quotes.items()])
    )
    return assay


def test_it_is_a_flagged_output_and_its_tokens_do_not_dilute_the_rate(quoted):
    report = quoted.report(S, "rate", "--rater=judge")
    (row,) = report["rows"]
    assert (row["n"], row["tokens"], row["rate"], row["faulty"]) == (3, 4, 0.25, pytest.approx(2 / 3))
    assert any("1 item" in note and "quote is not in the output" in note for note in report["notes"])


@pytest.mark.parametrize("flags", [[], ["--ref=judge"]])
def test_it_is_left_out_of_the_figures_over_characters(quoted, flags):
    (row,) = quoted.report(S, "spans", *flags)["rows"]
    assert [row[key] for key in ("n", "precision", "recall", "iou", "example_f1")] == [3, 1, 1, 1, 1]


def test_agreement_leaves_it_out(quoted):
    report = quoted.report(S, "agreement", "--rater=gold", "--rater=judge")
    assert {row["observed"] for row in report["rows"] if row["n"]} == {1}
    assert any("quote that is not in the text" in note for note in report["notes"])


def test_filters_do_not_call_it_clean(quoted):
    assert [quoted.count(S, q) for q in ("spans:judge>0", "spans:judge=0", "missed:judge")] == [2, 1, 0]
    assert "1 quote not in the text" in quoted.run("show", S, "lost").stdout


def test_no_export_calls_it_clean(quoted):
    table = csv.DictReader(io.StringIO(quoted.run("export", S, "--format=flat", "--rater=judge").stdout))
    assert {row["id"]: row["spans"] for row in table} == {"lost": "1", "found": "1", "clean": "0"}
    rows = quoted.export(S, "--format=ragtruth", "--rater=judge")
    assert {row["id"] for row in rows if "labels" in row} == {"found", "clean"}
    assert "Robin" not in quoted.run("export", S, "--format=lettucedetect", "--ref=judge").stdout


def test_an_empty_quote_flags_nothing(quoted):
    quoted.run("import", S, quoted.write("other.jsonl", [{"id": "clean", "pred_spans": ["", " "]}]))
    assert quoted.count(S, "spans:other=0") == 1
