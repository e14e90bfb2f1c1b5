"""A later round of a task, which verifies, is checked against and is reported against an earlier one."""

import json

import pytest
from support.packs import output, pack, question, work

GOLD, OTHER = {"ranks": [3, 1, 2]}, {"ranks": [1, 3, 2]}


def row_of(report, rater, **keys):
    (row,) = [r for r in report["rows"] if r["rater"] == rater and keys.items() <= r.items()]
    return row


def do(assay, study, packed, task, *steps):
    name = pack(assay, study) if packed else study
    work(assay, name, "a1", task, *steps)
    if packed:
        assert assay.run("merge", study, name).stderr == ""


@pytest.mark.parametrize("packed", [False, True])
def test_a_later_round_verifies_an_earlier_one(assay, packed):
    study = assay.study([question(n) for n in range(4)])
    assay.run("plan", study, "round2", "--option", "type=rank", "--of", "gold", "--annotators", "a1")
    do(assay, study, packed, "round2", GOLD, GOLD, GOLD, OTHER)
    assert {(v["task"], v["of_rater"]) for v in assay.verdicts(study, "a1")} == {("round2", "gold")}
    row = row_of(assay.report(study, "rank", "--task", "round2"), "a1")
    assert (row["n"], row["acceptance"]) == (4, 0.75)


@pytest.mark.parametrize("packed", [False, True])
def test_a_later_round_is_checked_and_reported_against_an_earlier_one(assay, packed):
    study = assay.study([question(n) for n in range(5)])
    options = ["--option=type=rank", "--option=practice=1", "--option=checks=2"]
    assay.run("plan", study, "round2", "--annotators", "a1", *options)
    do(assay, study, packed, "round2", OTHER, *[GOLD] * 4)
    row = row_of(assay.report(study, "progress"), "a1")
    assert [row[key] for key in ("gold_n", "gold_accuracy", "practice_n", "practice_accuracy")] == [
        2,
        1,
        1,
        0,
    ]
    report = assay.report(study, "rank", "--task", "round2")
    assert (row_of(report, "a1")["n"], row_of(report, "a1")["tau"]) == (4, 1)
    assert "its answers to rank are used" in " ".join(report["notes"])
    agreement = assay.report(study, "agreement", "--task", "round2", "--rater", "a1", "--rater", "gold")
    assert agreement["rows"][0]["observed"] == 1


def test_a_later_round_of_spans_is_reported_against_gold(assay):
    study = assay.study([output(n) for n in range(2)])
    assay.run("plan", study, "again", "--option", "type=spans")
    work(assay, study, "a1", "again", {"spans": [{"start": 16, "end": 20}]}, {"spans": []})
    rows = assay.report(study, "spans", "--task", "again")["rows"]
    assert {(row["rater"], row["recall"]) for row in rows} == {("a1", 0.5)}


def test_a_label_task_follows_another_only_when_told(assay):
    gold = {"rater": "gold", "task": "fluent", "type": "label"}
    study = assay.study(
        [output(n) | {"verdicts": [gold | {"label": x}]} for n, x in enumerate(["yes", "no"])]
    )
    refusal = assay.run("plan", study, "toxic", "--option=labels=yes,no", "--option=checks=1", status=1)
    assert "after=TASK" in refusal.stderr
    assay.run(
        "plan", study, "again", "--option=after=fluent", "--option=checks=2", "--annotators=a1", status=1
    )
    assay.run("plan", study, "again", "--option=after=fluent", "--annotators=a1")
    work(assay, study, "a1", "again", {"label": "yes"}, {"label": "yes"})
    assert row_of(assay.report(study, "progress"), "a1")["gold_accuracy"] == 0.5


def test_a_verified_ranking_replaces_the_blind_one_in_exports_and_as_a_reference(assay):
    study = assay.study([question(1)])
    work(assay, study, "a1", "rank", OTHER)
    assay.run("plan", study, "rank", "--of", "gold")
    work(assay, study, "a1", "rank", GOLD)
    exported = assay.run("export", study, "--ref", "a1", "--format", "gradedveribench").stdout
    assert json.loads(exported)["verify_result"] == [2, 3, 1]
    assert row_of(assay.report(study, "rank", "--ref", "a1"), "gold")["tau"] == 1
    assert "ranks 1, 3, 2" not in assay.run("export", study, "--rater", "a1", "--format", "csv").stdout
