"""--fail-if, which makes a report a gate for CI."""

import json

import pytest

S = "s.assay"


@pytest.fixture
def gate(assay):
    """Gold finds 1 of 4 outputs faulty, in "food and drink"; `strict` finds 3."""

    def verdict(rater, is_faulty):
        return {"rater": rater, "task": "spans", "spans": [{"start": 0, "end": 4}] if is_faulty else []}

    assay.study(
        {
            "source": f"Source {i}.",
            "output": f"Text {i}.",
            "meta": {"topic": "food and drink" if i < 2 else "law"},
            "verdicts": [verdict("gold", i == 0), verdict("strict", i < 3)],
        }
        for i in range(4)
    )

    def run(status, condition, *flags, report="rate"):
        return assay.run("report", S, report, "--fail-if", condition, *flags, status=status)

    return run


def failures(result):
    return [line.split(": ", 2)[2] for line in result.stderr.splitlines() if line.startswith("failed: ")]


@pytest.mark.parametrize(
    ("sign", "statuses"),
    [(">", "300"), (">=", "330"), ("<", "003"), ("<=", "033"), ("=", "030"), ("!=", "303")],
)
def test_each_comparison(gate, sign, statuses):
    for limit, status in zip([0.2, 0.25, 0.3], statuses, strict=True):
        gate(int(status), f"faulty {sign}{limit}", "--rater=gold")


def test_the_report_is_whole_and_each_offending_row_is_named(gate):
    result = gate(3, "faulty>0.6", "--by=topic", "--format=json", "--fail-if=n>9")
    assert len(json.loads(result.stdout)["rows"]) == 6
    assert failures(result) == [
        "rater=strict, group=all: faulty is 0.75",
        "rater=strict, group=food and drink: faulty is 1",
    ]
    assert "passed: n>9" in result.stderr


def test_a_page_is_written_and_gated(gate, assay):
    gate(3, "faulty_high>0.6", "-o", "page.html")
    assert "</html>" in (assay.folder / "page.html").read_text()


def test_further_terms_narrow_the_rows(gate):
    result = gate(3, "faulty>0.3 and group=food and drink and rater!=strict", "--by=topic")
    assert failures(result) == ["rater=gold, group=food and drink: faulty is 0.5"]
    gate(0, "faulty>0.8 and n>=3", "--by=topic")


def test_a_difference_is_tested_only_where_it_is_meant(gate):
    both = ["--rater=gold", "--rater=strict"]
    assert (
        "not tested unless the condition names them: rater=gold - strict"
        in gate(0, "faulty<0.2", *both).stderr
    )
    for condition in ["faulty<0", "faulty<-0.1", "faulty<0.2 and minuend=gold"]:
        assert failures(gate(3, condition, *both)) == ["rater=gold - strict, group=all: faulty is -0.5"]


@pytest.mark.parametrize(
    ("status", "condition", "words"),
    [
        (2, "fualty>0.1", 'did you mean "faulty"'),
        (2, "faulty", "Put it in quotes"),
        (2, "faulty=>0.1", "one of > >="),
        (2, "faulty>10%", "as a fraction"),
        (2, "faulty>nan", "no number"),
        (2, "rater>1", "only = and !="),
        (2, "rater=gold", "add a metric"),
        (1, "faulty>0.1 and rater=glod", "chooses none of the rows"),
    ],
)
def test_a_wrong_condition_never_passes(gate, status, condition, words):
    assert words in gate(status, condition).stderr


def test_a_want_of_data_never_passes(gate):
    assert "undefined in every row" in gate(1, "auroc<0.7", report="judge").stderr
    assert "undefined in every row" in gate(1, "flagged>0", "--where=id:none").stderr
    assert "no rows" in gate(1, "factscore<0.5", report="claims").stderr
    assert "undefined in every row" in gate(3, "auroc<0.7", "--fail-if=fp>1", report="judge").stderr
