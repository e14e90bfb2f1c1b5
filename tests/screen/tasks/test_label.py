"""Labelling, and the practice rounds and guidelines that all task screens share."""

import re

import pytest

META = {"topic": "harbours", "model": "albatross"}


def units(count, *verdicts):
    return [
        {"id": f"u{n}", "kind": "unit", "text": f"Sentence {n}.", "meta": META, "verdicts": list(verdicts)}
        for n in range(count)
    ]


def plan(assay, study, task, *options):
    assay.run("plan", study, task, *(f"--option={option}" for option in options))


@pytest.fixture
def start(launch):
    def open_task(study, task="tone"):
        screen = launch("open", study, "--as", "a1", "--task", task)
        screen.wait_for("a1 · saved")
        return screen

    return open_task


@pytest.mark.parametrize(
    ("labels", "keys", "expected"),
    [
        ("warm,flat,cold", ["3"], "cold"),
        ("3,2,1,0", ["1"], "1"),
        ("1,2,10", ["3"], "10"),
        ("a,b,c,d,e,f,g,h,i,j,kelp", ["0"], "j"),
        ("a,b,c,d,e,f,g,h,i,j,kelp", ["Enter", *"kelp", "Enter"], "kelp"),
    ],
)
def test_a_key_saves_its_label(assay, start, labels, keys, expected):
    study = assay.study(units(1))
    plan(assay, study, "tone", f"labels={labels}")
    screen = start(study)
    screen.press(*keys)
    screen.wait_for("All done")
    assert [v["label"] for v in assay.verdicts(study, "a1")] == [expected]


def test_shows_only_the_planned_metadata_and_refuses_a_free_key(assay, start):
    study = assay.study(units(1))
    plan(assay, study, "tone", "labels=warm,cold", "show=topic")
    screen = start(study)
    assert "harbours" in screen.text
    assert "albatross" not in screen.text
    screen.press("3")
    screen.wait_for("No label is on the key 3")
    assert assay.verdicts(study, "a1") == []


def test_a_task_without_labels_names_the_remedy(assay, launch):
    screen = launch("open", assay.study(units(1)), "--task", "label")
    assert screen.wait_exit() == 1
    assert b"--option labels=" in screen.output


def test_the_list_offers_planned_and_named_tasks(assay, launch):
    study = assay.study(units(1, {"rater": "gold", "task": "mood", "type": "label", "label": "serene"}))
    plan(assay, study, "tone", "labels=warm,cold")
    screen = launch("open", study)
    screen.wait_for("Sentence 0")
    screen.press("t")
    screen.wait_for("Work as tester")
    assert "tone" in screen.text
    screen.press(*"mood", "Enter")
    screen.wait_for("1 serene")


def test_the_guideline_is_the_leads_latest(assay, start):
    study = assay.study(units(1))
    plan(assay, study, "tone", "labels=warm,cold")
    for text in "Warm means kind.", "Warm means friendly.":
        (assay.folder / "tone.md").write_text(text)
        assay.run("guideline", study, "tone", "tone.md")
    screen = start(study)
    screen.press("i")
    screen.wait_for("Warm means friendly.")
    assert "version 2" in screen.text


def test_practice_gives_feedback_and_checks_and_repeats_do_not(assay, start):
    study = assay.study(units(9, {"rater": "gold", "task": "tone", "type": "label", "label": "cold"}))
    plan(assay, study, "tone", "labels=warm,cold", "practice=2", "checks=1", "repeats=0.3")
    screen = start(study)
    total = int(re.search(r"item 1 of (\d+)", screen.text)[1])
    assert total > 9
    assert "This one does not count" in screen.text
    screen.press("1")
    screen.wait_for("✗ Not right")
    row, _ = screen.find("The right answer")
    assert screen.lines[row + 1].replace("│", " ").split() == ["cold", "warm"]
    screen.press("2", "Enter")
    screen.wait_for("item 2 of")
    screen.press("2")
    screen.wait_for("✓ Right")
    screen.press("Enter")
    screen.wait_for("Practice is over")
    for number in range(3, total + 1):
        screen.wait_for(f"item {number} of")
        assert not re.search("right answer|not count|✓|check|repeat", screen.text)
        screen.press("1")
    screen.wait_for("All done")
    labels = [v["label"] for v in assay.verdicts(study, "a1")]
    assert (labels.count("warm"), labels.count("cold")) == (total - 1, 1)


def test_practice_highlights_the_right_spans(assay, start):
    gold = {"rater": "gold", "task": "spans", "spans": [{"start": 9, "end": 13, "label": "conflict"}]}
    rows = [
        {"source": f"Ferry {n} sails at nine.", "output": "Sails at noon.", "verdicts": [gold]} for n in "AB"
    ]
    study = assay.study(rows)
    plan(assay, study, "spans", "practice=1")
    screen = start(study, "spans")
    assert screen.runs(underline=True) == []
    screen.press("0")
    screen.wait_for("✗ Not right")
    assert screen.runs(underline=True) == ["noon"]
