"""The table of one's own answers, changing one, and going through what was skipped."""

import re

import pytest


def outputs(count):
    return [{"id": f"o{n}", "output": f"Parcel {n:02} arrived.", "source": "A note."} for n in range(count)]


def parcel(screen):
    return re.search(r"Parcel \d+", screen.text)[0]


def rows(screen):
    screen.wait_for("Your answers")
    return re.findall(r"(\d+)  (Parcel \d+) arrived\. +(\w+)", screen.text)


@pytest.fixture
def labelling(assay, launch):
    def start(count, *options, packed=False):
        study = assay.study(outputs(count))
        flags = [word for option in ("labels=good,poor", *options) for word in ("--option", option)]
        assay.run("plan", study, "tone", "--annotators", "a1", *flags)
        if packed:
            assay.run("pack", study, "--for", "a1", "-o", "a1.assay")
            study = "a1.assay"
        screen = launch("open", study, "--as", "a1", "--task", "tone", rows=40)
        screen.wait_for("item 1 of")
        return study, screen

    return start


def test_the_table_narrows_and_changes_an_answer_in_a_pack(assay, labelling):
    study, screen = labelling(5, packed=True)
    first = parcel(screen)
    screen.press("1", "s", "!", "2", "%")
    assert [(row[0], row[2]) for row in rows(screen)] == [("1", "good"), ("2", "skipped"), ("3", "poor")]
    screen.press("Tab", "Tab")
    screen.wait_for("[Flagged 1]")
    assert [row[0] for row in rows(screen)] == ["3"]
    screen.press("Tab", "Tab", "Home", "Enter")
    screen.wait_for("Changing an answer")
    assert parcel(screen) == first
    screen.press("2")
    screen.wait_for("back where you were")
    assert "item 4 of 5" in screen.text
    assert sorted(verdict.get("label", "") for verdict in assay.verdicts(study, "a1")) == ["", "poor", "poor"]


def test_the_last_screen_names_the_skipped_and_goes_through_them(assay, labelling):
    study, screen = labelling(3)
    first = parcel(screen)
    screen.press("s", "!", "1", "s")
    screen.wait_for("You skipped 2 and flagged 1")
    assert parcel(screen) == first
    screen.press("Tab", "2")
    screen.wait_for("2 of 3  Answer it")
    screen.press("n", "2")
    screen.wait_for("You flagged 1.")
    assert sorted(verdict["label"] for verdict in assay.verdicts(study, "a1")) == ["good", "poor", "poor"]


def test_every_turn_is_listed_and_a_corrected_repeat_corrects_what_counts(assay, labelling):
    study, screen = labelling(2, "repeats=1")

    def labels(repeat):
        return sorted(v["label"] for v in assay.verdicts(study, "a1") if v.get("repeat", 0) == repeat)

    screen.press("1", "1", "1", "1", "u", "2")
    screen.wait_for("All done")
    assert (labels(0), labels(1)) == (["good", "good"], ["good", "poor"])
    screen.press("%")
    assert [row[0] for row in rows(screen)] == [*"1234"]
    screen.press("Up", "Enter")
    screen.wait_for("item 3 of 4")
    screen.press("2")
    screen.wait_for("back where you were")
    assert (labels(0), labels(1)) == (["good", "poor"], ["poor", "poor"])
    # Consistency is that of the first answers: one pair alike, and one not.
    report = assay.run("report", study, "progress", "--format", "json").stdout
    assert re.search(r'"repeat_identical":\s*(\{\s*"value":\s*)?0\.5\b', report)
    screen.press("u")
    screen.wait_for("item 3 of 4")
    assert (labels(0), labels(1)) == (["good", "good"], ["good", "poor"])


def test_practice_stays_as_it_was_given(assay, launch):
    gold = {"verdicts": [{"rater": "gold", "task": "spans", "spans": []}]}
    study = assay.study([output | gold for output in outputs(4)])
    assay.run("plan", study, "spans", "--annotators", "a1", "--option", "practice=1")
    screen = launch("open", study, "--as", "a1")
    screen.wait_for("Practice")
    screen.press("0", "Enter", "%", "Enter")
    screen.wait_for("stays as you gave it")
    assert "Your answers" in screen.text


def questions(*rankings):
    return [
        {
            "kind": "question",
            "question": f"Which pier for boat {n}?",
            "candidates": [{"text": side} for side in ("North", "South", "East")],
            "verdicts": [{"rater": f"p{i}", "task": "rank", "ranks": r} for i, r in enumerate(rankings)],
        }
        for n in range(3)
    ]


def test_a_half_made_ranking_outlives_a_change(assay, launch):
    screen = launch("open", assay.study(questions()), "--as", "a1", "--task", "rank")
    screen.wait_for("boat 0")
    shown = re.findall("North|South|East", screen.text)
    screen.press("1", "2", "Enter", "3", "%")
    screen.wait_for(" > ".join(shown))
    screen.press("Enter", "3", "2", "Enter")
    screen.wait_for("back where you were")
    assert "boat 1" in screen.text
    assert "Best first: 3 > …" in screen.text
    screen.press("%")
    screen.wait_for(" > ".join(reversed(shown)))
    screen.press("Enter")
    screen.wait_for("Changing an answer")
    screen.press("Esc")
    screen.wait_for("Best first: 3 > …")


def test_an_adjudicator_writes_a_new_answer_and_returns(assay, launch):
    study = assay.study(questions([1, 2, 3], [3, 2, 1]))
    screen = launch("open", study, "--as", "lead", "--adjudicate")
    screen.wait_for("item 1 of 3")
    screen.press("1", "%", "Enter", "e", "1", "=", "2", "Enter")
    screen.wait_for("back where you were")
    assert "item 2 of 3" in screen.text
    assert [sorted(verdict["ranks"]) for verdict in assay.verdicts(study, "adjudicated")] == [[1, 1, 3]]


def test_imported_skips_are_named_without_a_plan(assay, launch):
    skip = {"verdicts": [{"rater": "a1", "task": "rank", "status": "skipped"}]}
    screen = launch(
        "open", assay.study([item | skip for item in questions()]), "--as", "a1", "--task", "rank"
    )
    screen.wait_for("You skipped 3.")
