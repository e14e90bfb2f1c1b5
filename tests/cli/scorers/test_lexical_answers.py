"""The lexical scorer on answers that cite, format, compute and refuse, as today's models do."""

import json
from pathlib import Path

import pytest

CASES = Path(__file__).parents[2] / "fixtures/answers"
PLANS = "| Plan | SSO |\n|---|---|\n| Basic | No |\n| Team | Yes |"


def read(name):
    return [json.loads(line) for line in (CASES / name).read_text().splitlines()]


def judge(assay, rows):
    lines = "".join(json.dumps(row) + "\n" for row in rows)
    return [json.loads(line) for line in assay.run("worker", "lexical", stdin=lines).stdout.splitlines()]


def flagged(output, verdict):
    return [output[span["start"] : span["end"]] for span in verdict["spans"]]


def test_short_answers_are_flagged_just_where_they_are_wrong(assay):
    cases = read("answers-short.jsonl")
    for case in cases:
        if isinstance(case["source"], list):
            case["source"] = "\n\n".join(case["source"])
    wrong = []
    for case, verdict in zip(cases, judge(assay, cases), strict=True):
        found = flagged(case["output"], verdict)
        wanted = [] if case["should_flag"] == "nothing" else case["should_flag"].split(", ")
        if bool(found) != bool(wanted) or not all(any(part in text for text in found) for part in wanted):
            wrong.append((case["id"], found))
    assert not wrong


def test_long_answers_are_flagged_for_plain_errors_and_not_for_their_style(assay):
    cases = read("answers-long.jsonl")
    rows = [{**case, "source": "\n\n".join(case["contexts"]), "output": case["answer"]} for case in cases]
    found = set()
    for case, verdict in zip(cases, judge(assay, rows), strict=True):
        # No word list knows that HbA1c measures blood sugar.
        assert case["spans"] or set(flagged(case["answer"], verdict)) <= {"sugar"}
        if any(
            s["start"] < end and start < s["end"] for s in verdict["spans"] for start, end in case["spans"]
        ):
            found.add(case["id"])
    assert found >= {"bad-num", "bad-table", "bad-neg", "bad-invent", "bad-dir"}


@pytest.mark.parametrize(
    ("source", "question", "output", "reason"),
    [
        (
            "The hall has 90 seats, and 75 seats are sold.",
            None,
            "The hall has 15 seats left.",
            "90 − 75 = 15",
        ),
        ("Tickets cost $12.", "What do 3 tickets cost?", "The tickets cost $36.", "$12 × 3 = $36"),
        ("The coat costs $80. Members save 25%.", None, "Members save $20 on the coat.", "$80 × 25% = $20"),
        (
            "The ferry leaves at 9:15 and docks at 10:00.",
            None,
            "The ferry takes 45 minutes.",
            "10:00 − 9:15 = 45 minutes",
        ),
    ],
)
def test_arithmetic_is_accepted_and_shown(assay, source, question, output, reason):
    slip = output.replace(reason.split(" = ")[1].split()[0], "$47" if "$" in reason else "47")
    right, wrong = judge(
        assay, [{"source": source, "question": question, "output": o} for o in (output, slip)]
    )
    assert right["spans"] == []
    assert [word["reason"] for word in right["words"] if "reason" in word] == [reason]
    assert any("47" in text for text in flagged(slip, wrong))


def test_a_tables_yes_and_no_are_read_by_row(assay):
    outputs = ["Basic has SSO.", "Team has SSO.", "Basic has no SSO."]
    verdicts = judge(assay, [{"source": PLANS, "output": output} for output in outputs])
    assert list(map(flagged, outputs, verdicts)) == [["SSO"], [], []]


def test_the_numbers_in_a_line_of_csv_are_read_apart(assay):
    (verdict,) = judge(assay, [{"source": "drink,kcal,fat\nOat,46,1.5", "output": "Oat has 46 kcal."}])
    assert verdict["spans"] == []
