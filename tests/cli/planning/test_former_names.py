"""Work under a name that the plan no longer has."""

import pytest
from support.packs import pack, question, work

UP, DOWN = {"ranks": [1, 2, 3]}, {"ranks": [3, 2, 1]}


def replan(assay, study, names):
    return assay.run("plan", study, "rank", "--annotators", names, "--option", "fresh=true").stderr


def questions_by_pair(assay, study, *flags):
    return {row["rater"]: row["questions"] for row in assay.report(study, "agreement", *flags)["rows"]}


@pytest.fixture
def study(assay):
    return assay.study([question(1), question(2)])


def test_a_corrected_name_is_one_rater_and_loses_no_work(assay, study):
    assay.run("plan", study, "rank", "--annotators", "alice,bbo", "--overlap", 2)
    work(assay, pack(assay, study, "bbo"), "bbo", "rank", DOWN, DOWN)
    assert "bbo, who may have work in a pack, is no longer in the plan" in replan(assay, study, "alice,bob")
    merged = assay.run("merge", study, "bbo.assay").stderr
    assert (
        "bbo, who has work in the study, is no longer in the plan for rank, and is taken to be bob" in merged
    )
    work(assay, study, "alice", "rank", UP, UP)
    work(assay, study, "bob", "rank", UP)
    assert questions_by_pair(assay, study) == {"all": 2, "alice & bbo": 1, "alice & bob": 1}
    assert "is taken to be bob" in " ".join(assay.report(study, "agreement")["notes"])
    assert questions_by_pair(assay, study, "--rater", "bbo", "--rater", "bob")["all"] == 1
    work(assay, study, "bob", "rank", UP)
    for _ in range(2):
        assert "2 agreed" in assay.run("open", study, "--adjudicate").stdout
        assert [v["agreed"] for v in assay.verdicts(study, "adjudicated")] == [2, 2]
    assert len(assay.verdicts(study, "bbo")) == 2


@pytest.mark.parametrize(
    ("before", "after", "is_one_person"),
    [
        ("Jose", "josé", True),
        ("bob", "Bob Smith", True),
        ("alise", "alice", True),
        ("carl", "dora", False),
        ("rater1", "rater2", False),
        ("rater1", "rater12", False),
        ("rater_a", "rater_b", False),
        ("ann,anna", "anna", False),
    ],
)
def test_someone_who_merely_left_still_counts(assay, study, before, after, is_one_person):
    leaver = before.split(",")[0]
    assay.run("plan", study, "rank", "--annotators", before, "--overlap", before.count(",") + 1)
    work(assay, study, leaver, "rank", UP, UP)
    warning = replan(assay, study, after)
    assert f"{leaver}, who has work in the study, is no longer in the plan" in warning
    assert ("is taken to be" in warning) == is_one_person
    work(assay, study, after, "rank", UP, UP)
    assert questions_by_pair(assay, study).get("all", 0) == (0 if is_one_person else 2)
