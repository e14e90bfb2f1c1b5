"""A scorer's trail beside the candidates: blind in a task, and whole while browsing."""

import re

import pytest
from support.llm import add_endpoint, chatting

HOURS = ["nine", "noon", "dusk"]
SCORES = [0.87, 0.43, 0.12]


def question(number):
    trails = [
        {
            "score": score,
            "steps": [{"thought": "Surely false.", "query": f"ferry {hour}", "found": [0]}],
            "passages": [{"title": "Timetable", "text": "The boat sails at 09:00 daily."}],
            "evidence": [{"text": "It sails at 09:00.", "passage": 0}],
            "reasoning": "Contradicted.",
        }
        for hour, score in zip(HOURS, SCORES, strict=True)
    ]
    return {
        "id": f"q{number}",
        "kind": "question",
        "question": f"When does boat {number} sail?",
        "candidates": [{"text": f"At {hour}."} for hour in HOURS],
        "verdicts": [
            {"rater": "gold", "task": "rank", "ranks": [1, 3, 2]},
            {"rater": "graded", "task": "rank", "scores": SCORES, "trails": trails},
        ],
    }


@pytest.fixture
def study(assay):
    return assay.study([question(1), question(2), question(3) | {"verdicts": []}])


def is_blind(screen):
    return not re.search(r"0\.87|0\.43|0\.12|Surely|Contradicted", screen.text)


def test_the_trail_follows_the_order_shown_and_is_recorded_as_seen(assay, launch, study):
    screen = launch("open", study, "--as", "a1", "--task", "rank", cols=120, rows=30)
    screen.wait_for("boat 1")
    screen.press("t")
    screen.wait_for("09:00 daily")
    assert is_blind(screen)
    assert re.findall(r"ferry (\w+)", screen.text) == re.findall(r"At (\w+)\.", screen.text)
    assert screen.text.count("Timetable") == 1
    screen.press("t", "1", "2", "Enter")
    screen.wait_for("boat 2")
    assert "09:00" not in screen.text
    screen.press("1", "2", "Enter")
    screen.wait_for("boat 3")
    screen.press("t")
    screen.wait_for("has no trail")
    first, second = assay.verdicts(study, "a1")
    assert (first["visible"], second["visible"]) == (["graded"], [])
    assert first.keys() - second.keys() == {"replaces"}


def test_a_person_rates_the_evidence(assay, launch, study):
    assay.run(
        "plan", study, "relevance", "--option", "labels=relevant,partial,irrelevant", "--where", "id:q1"
    )
    screen = launch("open", study, "--as", "a1", "--task", "relevance")
    screen.wait_for("09:00 daily")
    assert is_blind(screen)
    screen.press("2")
    screen.wait_gone("09:00 daily")
    assert assay.verdicts(study, "a1")[0]["evidence_by"] == "graded"
    assert [row["n"] for row in assay.report(study, "retrieval")["rows"]] == [0, 1, 0, 1]


def test_browsing_shows_the_scores_and_a_live_judge(assay, launch, serve, study):
    server = serve(chatting(lambda text: {"reason": "From memory.", "score": 90 if "noon" in text else 10}))
    add_endpoint(assay, server.url)
    screen = launch("open", study, cols=120, rows=40)
    screen.wait_for("boat 1")
    screen.press("Enter")
    screen.wait_for("1 > 2 > 3   scores 0.87, 0.43, 0.12")
    screen.press("t")
    screen.wait_for("Answer 2 · 0.43")
    assert "Concluded: Contradicted." in screen.text
    screen.press("c")
    screen.type("judge")
    screen.press("Enter")
    screen.wait_for("2 > 1 = 3   scores 0.10, 0.90, 0.10")
    screen.wait_for("Answer 2: From memory.")
    screen.press("t")
    screen.wait_gone("From memory.")


def test_graded_leaves_a_trail_live(assay, launch):
    study = assay.study([question(1) | {"verdicts": []}])
    (assay.folder / "notes.txt").write_text("Boat 1 sails at dusk from the north pier.")
    assay.run("corpus", study, "add", "notes.txt")
    screen = launch("open", study, "--scorer", "graded", cols=120, rows=40)
    screen.wait_for("boat 1")
    screen.press("Enter", "t")
    screen.wait_for("north pier")
    assert re.search(r"graded +\d . \d . \d +scores 0\.\d\d, ", screen.text)
    assert assay.verdicts(study, "graded") == []


def test_claims_ranks_a_question_live(assay, launch):
    study = assay.study([question(1) | {"source": "Boat 1 sails at dusk.", "verdicts": []}])
    screen = launch("open", study, "--scorer", "claims", cols=120)
    screen.wait_for("boat 1")
    screen.press("Enter")
    screen.wait_until(lambda _: re.search(r"claims +\d . \d . \d +scores ", screen.text))


def test_a_pack_has_the_evidence_and_no_judgement(assay, launch, study):
    assay.run("plan", study, "rank", "--annotators", "a1", "--where", "id:q1")
    assay.run("plan", study, "relevance", "--option", "labels=relevant,irrelevant", "--where", "id:q1")
    assay.run("pack", study, "--for", "a1", "-o", "a1.assay")
    packed = assay.run("export", "a1.assay").stdout
    assert not re.search(r"0\.87|Surely|Contradicted|graded", packed)
    assert assay.verdicts("a1.assay", "hidden-trail")[0]["ranks"] == [1, 1, 1]
    for task, before, after in [("rank", ["t"], ["1", "2", "Enter"]), ("relevance", [], ["1"])]:
        screen = launch("open", "a1.assay", "--as", "a1", "--task", task, cols=120, rows=30)
        screen.wait_for("boat 1")
        screen.press(*before)
        screen.wait_for("09:00 daily")
        screen.press(*after)
        screen.wait_gone("09:00 daily")
    assert assay.run("merge", study, "a1.assay").stderr == ""
    ranking, rating = sorted(assay.verdicts(study, "a1"), key=lambda verdict: verdict["task"])
    assert (ranking["visible"], rating["visible"], rating["evidence_by"]) == (
        ["graded"],
        ["graded"],
        "graded",
    )
    assay.run("pack", study, "--for", "a1", "-o", "again.assay")
    assert "graded" not in assay.run("export", "again.assay").stdout
    assert "0 new verdicts" in assay.run("merge", study, "again.assay").stdout
