"""Judging atomic facts: labels, mending, undo, blindness, packs and adjudication."""

import pytest
from support.claims import FACTS, LABELS, add_corpus, biography, judged, labelled

EXPECTED = list(zip(FACTS, LABELS, strict=True))
GOLD = judged("gold", ["irrelevant", "unsupported"], ["Ann Lee paints.", "Ann Lee has bees."])


@pytest.fixture
def start(launch):
    def open_task(study, *more):
        screen = launch("open", study, "--as", "a1", "--task", "claims", *more)
        screen.wait_for("a1 · saved")
        return screen

    return open_task


def test_one_key_labels_each_fact_and_a_draft_outlives_a_kill(assay, start):
    study = assay.study([biography()])
    screen = start(study)
    screen.press("1")
    screen.wait_for("Fact 2 of 4")
    assert screen.cell_of("born in 1962").reverse
    screen.press("Enter")
    screen.wait_for("3 facts still to label")
    screen.kill()
    assert assay.count(study, "rater:a1") == 0
    screen = start(study)
    screen.wait_for("Fact 2 of 4")
    screen.press("2", "1", "4")
    screen.wait_for("All done")
    screen.press("u")
    screen.wait_for("3 of 4 labelled")
    screen.press("3")
    screen.wait_for("All done")
    assert labelled(assay.verdicts(study, "a1")[0]) == EXPECTED


def test_facts_are_split_reworded_added_and_dropped_without_a_letter_key(assay, start):
    study = assay.study([biography("o1", GOLD)])
    screen = start(study)
    screen.press("F6")
    screen.type(" | Ann Lee won a prize.")
    screen.press("Enter")
    screen.wait_for("Fact 1 of 3")
    screen.press("F4")
    screen.type("..")
    screen.press("Enter", "1", "+")
    screen.type("Ann Lee was born in 1962.")
    screen.press("Enter", "2", "Delete")
    screen.wait_for("2 of 3 labelled")
    screen.press("Up", "3")
    screen.wait_for("All done")
    assert labelled(assay.verdicts(study, "a1")[0]) == [
        ("Ann Lee paints...", "supported"),
        ("Ann Lee won a prize.", "extrinsic"),
        ("Ann Lee was born in 1962.", "intrinsic"),
    ]


def test_splitting_a_finished_output_opens_it_again(assay, start):
    study = assay.study([biography("o1", judged("a1", LABELS))])
    screen = start(study)
    screen.press("Enter", "|")
    screen.type("|Ann Lee is alive.")
    screen.press("Enter")
    screen.wait_for("3 of 5 labelled")
    assert assay.count(study, "rater:a1") == 0


@pytest.mark.parametrize(("of", "first"), [([], "Ann Lee paints."), (["--of", "rules"], FACTS[0])])
def test_a_pack_has_the_facts_without_their_labels(assay, start, of, first):
    study = assay.study([biography("o1", GOLD)])
    assay.run("plan", study, "claims", "--annotators", "a1", *of)
    assay.run("pack", study, "--for", "a1", "-o", "p.assay")
    packed = assay.run("export", "p.assay").stdout
    assert "irrelevant" not in packed and "unsupported" not in packed and "gold" not in packed
    screen = start("p.assay")
    screen.wait_for(first)
    screen.press(*["1"] * (4 if of else 2))
    screen.wait_for("All done")
    screen.press("q")
    screen.wait_exit()
    assay.run("merge", study, "p.assay")
    (verdict,) = assay.verdicts(study, "a1")
    assert (labelled(verdict)[0], verdict["visible"]) == ((first, "supported"), [])
    assert {verdict["rater"] for verdict in assay.items(study)[0]["verdicts"]} == {"gold", "a1"}


def test_without_a_source_the_corpus_gives_the_evidence(assay, start):
    study = assay.study([biography(source=None)])
    add_corpus(assay, study)
    screen = start(study)
    screen.wait_for("found by search")
    screen.wait_for("Leeds")


def test_adjudication_shows_only_the_disputed_facts_and_amends_an_answer(assay, start):
    other = judged("b2", ["supported", "extrinsic", "supported", "extrinsic"])
    study = assay.study([biography("o1", judged("b1", LABELS), other)])
    screen = start(study, "--adjudicate")
    screen.wait_for("✗ intrinsic")
    assert screen.text.count(FACTS[1]) == 2 and FACTS[3] not in screen.text
    screen.press("a")
    screen.wait_for("Enter finishes")
    screen.press("Home", "Down", "4", "Enter")
    screen.wait_for("All done")
    assert [label for _, label in labelled(assay.verdicts(study, "adjudicated")[0])] == [
        "supported",
        "irrelevant",
        "supported",
        "extrinsic",
    ]


def test_the_scorer_marks_unsupported_facts_live(assay, launch):
    screen = launch("open", assay.study([biography()]), "--scorer", "claims")
    screen.wait_for("o1")
    screen.press("Enter")
    screen.wait_until(lambda s: s.find("Input") and s.cell_of("1962").underline, "the span")
    assert not screen.cell_of("painter").underline
