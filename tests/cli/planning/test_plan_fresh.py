"""Planning anew keeps every setting that is not given again."""

from collections import Counter

import pytest
from support.packs import question

FRESH = "--option=fresh=true"


@pytest.fixture
def study(assay):
    return assay.study([question(n) for n in range(60)])


def plan(assay, study, *flags):
    assay.run("plan", study, "rank", *flags)
    return [line for line in assay.export(study) if line.get("record") == "plan"][-1]


def shape(drawn):
    """How many entries there are of each kind, with how many people."""
    return Counter((e.get("repeat", 0), "check" in e, len(e.get("for", []))) for e in drawn["entries"])


def shares(drawn, person):
    return [entry["id"] for entry in drawn["entries"] if person in entry["for"]]


@pytest.fixture
def first(assay, study):
    options = [f"--option={option}" for option in ("checks=2", "practice=1", "repeats=0.25", "show=origin")]
    flags = ["--sample=18", "--where=-id:q0", "--stratify=origin", "--seed=7", "--overlap=2"]
    return plan(assay, study, "--annotators=alise,bo,cy", *flags, *options)


def test_correcting_a_name_changes_nothing_else(assay, study, first):
    second = plan(assay, study, "--annotators=alice,bo,cy", FRESH)
    for old, new in ("alise", "alice"), ("bo", "bo"), ("cy", "cy"):
        assert shares(second, new) == shares(first, old)
    assert "alise" not in str(second)


@pytest.mark.parametrize("flag", ["--seed=8", "--annotators=bo,cy,alise", "--where=-id:q1", "--stratify=id"])
def test_one_setting_is_replaced_and_the_rest_are_kept(assay, study, first, flag):
    second = plan(assay, study, flag, FRESH)
    assert shape(second) == shape(first)
    assert {key for key in first if second.get(key) != first[key]} - {"entries", "version", "teams"} == {
        flag[2:].split("=")[0]
    }


def test_settings_can_be_lowered_and_dropped(assay, study, first):
    flags = [
        "--sample=4",
        "--option=checks=0",
        "--option=repeats=0",
        "--where=",
        "--stratify=none",
        "--annotators=none",
    ]
    second = plan(assay, study, *flags, FRESH)
    assert shape(second) == {(0, False, 0): 4, (1000, False, 0): 1}
    assert not {"where", "stratify", "annotators"} & set(second)


def test_a_plan_of_all_items_stays_one(assay, study):
    plan(assay, study, "--where=origin:zmeta0")
    assert shape(plan(assay, study, "--where=", "--option=checks=3", FRESH)) == {
        (0, False, 0): 57,
        (0, True, 0): 3,
    }


def test_each_team_keeps_its_own_draw(assay, study):
    plan(assay, study, "--where=origin:zmeta0", "--annotators=a1", "--sample=3", "--option=practice=1")
    first = plan(
        assay, study, "--where=origin:zmeta1", "--annotators=bb", "--sample=5", "--option=practice=2"
    )
    second = plan(assay, study, "--where=origin:zmeta1", "--annotators=b1", FRESH)
    assert (shares(second, "a1"), shares(second, "b1")) == (shares(first, "a1"), shares(first, "bb"))
    third = plan(assay, study, "--seed=2", FRESH)
    assert [Counter(int(i[1:]) % 2 for i in shares(third, p)) for p in ("a1", "b1")] == [{0: 4}, {1: 7}]
    assert shares(third, "b1") != shares(second, "b1")
