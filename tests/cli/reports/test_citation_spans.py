"""A span labelled `citation` is counted apart, in no hallucination metric."""

import pytest

S = "s.assay"
SOURCE = ["Oaks grow here.", "Ashes do too."]


def span(start, end, label):
    return {"start": start, "end": end, "label": label, "evidence": [[0, 4]]}


def row(name, gold, mine):
    verdicts = [
        {"rater": rater, "task": "spans", "spans": spans} for rater, spans in [("gold", gold), ("mine", mine)]
    ]
    return {"id": name, "source": SOURCE, "output": f"Elms and oaks [2] {name}.", "verdicts": verdicts}


ELMS, MARKER = span(0, 4, "baseless"), span(14, 17, "citation")


@pytest.fixture
def cited(assay):
    assay.study([row("mine", [], [MARKER]), row("gold", [MARKER], []), row("both", [ELMS], [ELMS, MARKER])])
    return assay


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("spans", {"precision": 1, "recall": 1, "example_f1": 1, "iou": 1}),
        ("rate", {"flagged": 1, "faulty": pytest.approx(1 / 3)}),
        ("evidence", {"n": 1, "hit_at_1": 1}),
    ],
)
def test_reports_count_it_in_a_note_only(cited, name, expected):
    report = cited.report(S, name, "--rater=mine")
    (figures,) = report["rows"]
    assert {key: figures[key] for key in expected} == expected
    assert any("mine: left out 2 spans labelled citation" in note for note in report["notes"])
    assert any("gold: left out 1 span labelled citation" in note for note in report["notes"])


def test_raters_who_differ_only_there_agree(cited):
    report = cited.report(S, "agreement", "--rater=gold", "--rater=mine")
    assert {figures["observed"] for figures in report["rows"] if figures["n"]} == {1}
    assert any("labelled citation" in note for note in report["notes"])


def test_only_the_label_filter_finds_it(cited):
    queries = ["spans:mine=0", "spans:mine=1", "missed:mine", "spurious:mine", "label:mine=citation"]
    assert [cited.count(S, query) for query in queries] == [2, 1, 0, 0, 2]
    assert "1 span, 1 citation" in cited.run("show", S, "both").stdout


def test_it_does_not_cover_a_hallucination_in_the_same_place(assay):
    assay.study([row("o1", [span(14, 17, "baseless")], [MARKER])])
    assert assay.count(S, "missed:mine") == 1


@pytest.mark.parametrize(
    "flags", [["--format=ragtruth", "--rater=mine"], ["--format=lettucedetect", "--ref=mine"]]
)
def test_layouts_of_hallucinations_leave_it_out_and_say_so(cited, flags):
    result = cited.run("export", S, *flags)
    assert "citation" not in result.stdout
    assert result.stdout.count('"start"') == 1
    assert "a citation span is not written" in result.stderr


def test_the_native_format_keeps_it(cited):
    assert [len(verdict["spans"]) for verdict in cited.verdicts(S, "mine")] == [1, 0, 2]
