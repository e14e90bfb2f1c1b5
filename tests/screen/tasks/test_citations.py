"""A citation marker leads to its passage."""

import pytest

FILLER = "Gulls circle the pier.\n" * 30
SOURCE = [FILLER + "The end.", "Cars cost ten crowns.", FILLER, "Dogs ride free."]
OUTPUT = "Cars pay [2, 4], cats too [7]."
ITEM = {"id": "one", "lang": "en", "source": SOURCE, "output": OUTPUT}
CARS = {"start": 0, "end": 4, "label": "conflict"}


def test_the_cursor_follows_each_number_and_tab_lands_there(assay, launch):
    screen = launch("open", assay.study([ITEM]))
    screen.wait_for("Cars pay")
    screen.press("Enter", "Home", "Right", "Right")
    screen.wait_for("▌Cars cost")
    assert screen.find("cites passages 2, 4") and not screen.find("▌Gulls")
    screen.press("Right", "Tab")
    screen.wait_runs(["Dogs"], reverse=True)
    screen.press("@")
    screen.wait_for("there is no passage 7")
    assert not screen.find("▌")


def test_a_cited_passage_is_linked_as_evidence(assay, launch):
    screen = launch("open", assay.study([ITEM]), "--as", "a1", "--task", "spans")
    screen.wait_for("a1 · saved")
    screen.type("@1\t$\r")
    screen.wait_for("→ Cars cost ten crowns.")


@pytest.mark.parametrize("flags", [["claims"], ["tone"], ["spans", "--adjudicate"]])
def test_a_click_leads_there_on_screens_without_a_cursor(assay, launch, flags):
    given = [
        {"rater": name, "origin": "person", "spans": spans} for name, spans in (("x", [CARS]), ("y", []))
    ]
    study = assay.study([ITEM | {"verdicts": given}])
    assay.run("plan", study, "tone", "--option=labels=warm,cold")
    screen = launch("open", study, "--as", "a1", "--task", *flags)
    screen.click(*screen.wait_for("4], cats"))
    screen.wait_for("▌Dogs ride free.")
    assert screen.find("cites passages 2, 4")
    screen.press("@")
    screen.wait_for("there is no passage 7")


def test_a_candidate_leads_to_the_evidence_that_it_cites(assay, launch):
    candidates = [{"text": "Free [4]."}, {"text": "Gratis [4]."}]
    study = assay.study(
        [{"kind": "question", "question": "Dogs?", "source": SOURCE, "candidates": candidates}]
    )
    screen = launch("open", study, "--as", "a1", "--task", "rank")
    screen.wait_for("Gratis")
    screen.press("@")
    screen.wait_for("▌Dogs ride free.")
    assert screen.find("cites passage 4")


def test_two_systems_side_by_side_follow_citations_and_matches(assay, launch):
    rows = [
        {"source": SOURCE, "question": "Who pays?", "output": output, "meta": {"model": model}}
        | {"verdicts": [{"rater": "gold", "spans": spans}]}
        for model, output, spans in (("a", "Dogs never pay [4].", []), ("b", OUTPUT, [CARS]))
    ]
    screen = launch("open", assay.study(rows), "--compare", "model=a,b")
    screen.wait_for("cats too")
    screen.press("@")
    screen.wait_for("cites passages 2, 4")
    screen.press("Tab")
    screen.wait_runs(["Cars"], reverse=True)
    screen.type("*never\t")
    screen.wait_until(lambda s: not s.find("Find ›") and s.runs(reverse=True) == ["never"])
