"""A task type that is only a row in tests/drivers/more_tasks.c goes through a whole study."""

import json
import re

import pytest
from support.assay import BUILD
from support.packs import leaks, output, pack, text, work

PROGRAM = BUILD / "tests/drivers/more_tasks"
PEOPLE = {"ann": [1, 1, 2, 2, 3, 3], "bob": [1, 1, 2, 3, 3, 1]}


def item(number):
    row = output(number) | {"output": f"Ferry leaves at noon from pier {number}."}
    row["meta"]["audience"] = "children"
    return row


@pytest.mark.parametrize(("task", "key"), [("severity", "harm"), ("politeness", "label")])
def test_a_new_row_is_planned_packed_merged_adjudicated_and_reported_on(assay, launch, task, key):
    study = assay.study([item(number) for number in range(6)])
    plan = ["plan", study, task, "--annotators", "ann,bob", "--overlap", 2]
    assert task in assay.run(*plan, status=2).stderr
    assay.program = PROGRAM
    assay.run(*plan)

    for person, answers in PEOPLE.items():
        own = pack(assay, study, person)
        assert "children" in text(assay, own)
        assert leaks(text(assay, own)) == []
        record = next(line for line in assay.export(own) if line.get("record") == "plan")
        order = [int(number) for number in re.findall(r'"o(\d)"', json.dumps(record))]
        work(assay, own, person, task, *({key: answers[number]} for number in order))
        assay.run("merge", study, own)
        done = {row["rater"]: row["share_done"] for row in assay.report(study, "progress")["rows"]}
        assert (done["ann"], done["bob"]) == (1, person == "bob")
    for person, answers in PEOPLE.items():
        assert [verdict[key] for verdict in assay.verdicts(study, person)] == answers

    # They agree on four of six, and would by chance on (2·3 + 2·1 + 2·2) / 36 = 1/3.
    agreement = assay.report(study, "agreement", "--task", task)["rows"][0]
    assert (agreement["n"], agreement["observed"], agreement["cohen"]) == pytest.approx(
        (6, 2 / 3, 0.5), abs=1e-6
    )

    final = list(PEOPLE["ann"])
    screen = launch("open", study, "--as", "lead", "--adjudicate", program=PROGRAM)
    for turn in (1, 2):
        screen.wait_for(f"item {turn} of 2")
        assert "4 agreed" in screen.text
        number = int(re.search(r"pier (\d)", screen.text)[1])
        cards = [int(value) for value in re.findall(r"│ (\d) ", screen.text)]
        assert sorted(cards) == sorted(answers[number] for answers in PEOPLE.values())
        final[number] = cards[1]
        screen.press("2")
    screen.wait_for("All done")
    screen.press("q")
    assert screen.wait_exit() == 0
    assert [verdict[key] for verdict in assay.verdicts(study, "adjudicated")] == final

    again = assay.study(assay.export(study), "again.assay")
    assert assay.report(again, "agreement", "--task", task)["rows"][0] == agreement


def test_a_new_row_checks_its_answers(assay):
    assay.program = PROGRAM
    rows = assay.write(
        "rows.jsonl", [item(0) | {"verdicts": [{"rater": "ann", "task": "severity", "harm": 4}]}]
    )
    assert '"harm" must be 1, 2 or 3' in assay.run("import", "s.assay", rows, status=1).stderr
