"""Find-in-text, in the inspector and on each task's screen."""

import pytest
from support.trades import PAIRS

SOURCE = (
    "The ferry sails at nine.\n"
    + "Gulls circle the pier.\n" * 60
    + "Captain Jo\nStraße planned it. Ann rows."
)
OUTPUT = "Ann says the FERRY leaves at noon."
NOON = {"start": 29, "end": 33, "label": "conflict"}
ITEM = {"id": "one", "lang": "en", "question": "Which ferry?", "source": SOURCE, "output": OUTPUT}
ITEM |= {"meta": {"model": "albatross"}}


@pytest.fixture
def start(assay, launch):
    def open_task(task, item=ITEM, *flags):
        screen = launch("open", assay.study([item]), "--as", "a1", "--task", task, *flags)
        screen.wait_for("a1 · saved")
        return screen

    return open_task


def current(screen, *texts):
    screen.wait_runs(list(texts), reverse=True, underline=True)


def test_it_steps_through_all_panes_and_the_question_and_round_the_end(start):
    screen = start("spans")
    screen.type("*ferry")
    screen.wait_for("1 of 3 in Output")
    current(screen, "FERRY")
    assert screen.runs(reverse=True, underline=False) == ["ferry", "ferry"]
    for place in "2 of 3 in Question", "3 of 3 in Input", "1 of 3 in Output":
        screen.press("Enter")
        screen.wait_for(place)
    screen.press("Up")
    screen.wait_for("3 of 3 in Input")


def test_two_keys_show_the_word_at_the_cursor_in_the_source_and_esc_goes_back(assay, start):
    screen = start("spans")
    screen.press("*")
    screen.wait_for("Output 1 · Input 1")  # and not "planned"
    screen.press("Enter")
    screen.wait_for("Ann rows")
    screen.press("Esc")
    screen.wait_until(lambda s: s.find("The ferry sails") and not s.find("Ann rows") and s.find("quit"))
    screen.type("2\r")
    screen.wait_for("All done")
    (span,) = assay.verdicts("s.assay", "a1")[0]["spans"]
    assert (span["start"], span["end"]) == (0, len("Ann"))


def test_a_match_is_marked_and_another_is_linked_as_its_evidence(assay, start):
    screen = start("spans")
    screen.type("*at no\t1*jo strasse\t\r")
    screen.wait_for("→ Jo Straße")
    screen.press("Enter")
    screen.wait_for("All done")
    (span,) = assay.verdicts("s.assay", "a1")[0]["spans"]
    assert OUTPUT[span["start"] : span["end"]] == "at noon"
    assert [SOURCE[place["start"] : place["end"]] for place in span["evidence"]] == ["Jo\nStraße"]


def test_keys_in_the_line_answer_nothing_and_hidden_texts_are_not_searched(assay, start):
    screen = start("spans")
    screen.type("1*0s\r\r2\r")
    screen.paste("0\n1")
    screen.wait_for("Find › 0s20 1")
    screen.type("\x15albatross")
    screen.wait_until(lambda s: s.find("albatross") and s.find("no match"))
    screen.press("Esc")
    screen.wait_for("Spans · 1 so far")
    assert assay.count("s.assay", "rater:a1") == 0


def judged(name, *spans):
    return {"rater": name, "task": "spans", "origin": "person", "spans": list(spans)}


WORD = {"start": 0, "end": 3, "support": 0.5, "evidence": [{"start": 4, "end": 9}]}
SCORED = {"rater": "sextant", "task": "spans", "spans": [], "words": [WORD]}
CANDIDATES = [{"text": "At nine."}, {"text": "Ask the captain."}]
QUESTION = {"kind": "question", "question": "When?", "source": SOURCE, "candidates": CANDIDATES}


@pytest.mark.parametrize(
    ("task", "item", "flags", "place"),
    [
        ("claims", ITEM, [], "Input"),
        ("align", ITEM | {"verdicts": [SCORED]}, [], "Input"),
        ("rank", QUESTION, [], "Evidence"),
        ("spans", ITEM | {"verdicts": [judged("x", NOON), judged("y")]}, ["--adjudicate"], "Input"),
    ],
)
def test_every_task_scrolls_to_a_match(start, task, item, flags, place):
    screen = start(task, item, *flags)
    screen.type("\x07captain jo")
    screen.wait_for(f"1 of 1 in {place}")
    current(screen, "Captain Jo")
    screen.press("Esc")
    screen.wait_gone("Captain")


def test_a_match_in_a_candidate_ranks_nothing(start):
    screen = start("rank", QUESTION)
    screen.type("*ask\t")
    screen.wait_until(lambda s: any("▸" in line and "Ask the" in line for line in s.lines))
    assert screen.find("Best first: …")


def test_the_inspector_and_a_probe_item_have_it_too(assay, launch):
    screen = launch("open", assay.study([ITEM]))
    screen.wait_for("Ann says")
    screen.type("\r*ＳＴＲＡＳＳＥ")
    current(screen, "Straße")
    screen = launch("open", assay.study(PAIRS, "p.assay"))
    screen.wait_for("Offensive material")
    screen.press("Enter")
    screen.wait_for("filter")
    screen.type("\r*BAKER")
    screen.wait_for("in the item")
    current(screen, "baker")


def test_matches_keep_to_their_letters_in_markdown_and_beside_marks(start):
    output = "<think>A zebra?</think>\n# Boats\nThe **ferry** *sails* at noon.\n\n"
    output += "| a | b |\n|---|---|\n| x | sails |"
    screen = start("spans", ITEM | {"output": output})
    screen.type("*ferry\t1\t*the ferry\t\r")
    screen.wait_for("→The ferry")
    screen.type("*sails")
    screen.wait_for("of 3")
    assert screen.runs(reverse=True).count("sails") == 3
    screen.type("\x15zebra")
    current(screen, "zebra")
    screen.press("Esc")
    screen.wait_for("Thinking, ")
