"""The inspector: an output beside its input, with the raters' spans and evidence."""

import os
import signal
from pathlib import Path

import pytest

PASSAGES = [
    {"title": "Opening", "text": "The bridge opened in 1932."},
    {"title": "Piers", "text": "Each pier stands on rock.\n" * 40 + "It carries four lanes."},
]
SOURCE = "\n\n".join(passage["text"] for passage in PASSAGES)
OUTPUT = "It opened in 1923 with eight lanes and a café."


def at(text, word, **more):
    return {"start": text.index(word), "end": text.index(word) + len(word), **more}


def word(text, support, *places):
    evidence = [at(SOURCE, place, score=0.9 - 0.2 * rank) for rank, place in enumerate(places)]
    return at(OUTPUT, text, support=support, evidence=evidence)


GOLD = {
    "rater": "gold",
    "task": "spans",
    "spans": [
        at(OUTPUT, "1923", label="conflict", reason="Two digits are swapped."),
        at(OUTPUT, "café", label="baseless"),
    ],
}
MINE = {
    "rater": "mine",
    "task": "spans",
    "note": "second try",
    "spans": [at(OUTPUT, "1923", label="conflict"), at(OUTPUT, "eight", label="conflict")],
    "words": [word("1923", 0.12, "1932", "opened", "bridge"), word("eight", 0.3, "four")],
}
BRIDGE = {
    "id": "o1",
    "lang": "en",
    "question": "When did it open?",
    "source": PASSAGES,
    "output": OUTPUT,
    "meta": {"model": "m1", "temperature": 0.7},
    "verdicts": [GOLD, MINE],
}
FERRY = {"id": "o2", "lang": "en", "source": "The ferry sails at nine.", "output": "The ferry sails at 11."}


@pytest.fixture
def inspect(assay, launch):
    def start(*rows, before=(), first="Home", **options):
        study = assay.study(rows or [BRIDGE, FERRY])
        if before:
            assay.run(before[0], study, *before[1:])
        screen = launch("open", study, **options)
        screen.wait_for((rows or [BRIDGE])[0]["id"])
        screen.press(first, "Enter")
        screen.wait_for("Raters")
        screen.wait_gone("scoring…")
        return screen

    return start


def in_output(screen, **attributes):
    """The words of the output's pane that have these attributes."""
    cells = [cell for row in screen.cells[2:5] for cell in row[1:39]]
    matches = [all(getattr(cell, key) == value for key, value in attributes.items()) for cell in cells]
    return "".join(cell.text if match else " " for cell, match in zip(cells, matches, strict=True)).split()


def line_of(screen, text):
    row, _ = screen.wait_for(text)
    return screen.lines[row]


def test_shows_the_item_beside_its_input(inspect):
    screen = inspect()
    assert "s · o1 · m1" in screen.lines[0]
    assert "1 of 2" in screen.lines[0]
    assert screen.find("Output")[0] == screen.find("Input")[0]
    assert screen.find("When did it open?") < screen.find("Opening") < screen.find("Piers")


def test_is_stacked_when_narrow(inspect):
    screen = inspect(cols=60, rows=30)
    assert screen.find("Output") < screen.find("It opened in 1923") < screen.find("Input")


@pytest.mark.parametrize("env", [{}, {"NO_COLOR": "1"}])
def test_the_reference_is_bold_and_the_compared_rater_underlined(inspect, env):
    screen = inspect(env=env)
    assert in_output(screen, bold=True) == ["1923", "café"]
    assert in_output(screen, underline=True) == ["1923", "eight"]
    assert in_output(screen, italic=True) == ["café"]


def test_the_strip_gives_each_raters_view_of_the_cursor(inspect):
    screen = inspect()
    screen.wait_for("Two digits are swapped.")
    assert "conflict 0.12" in line_of(screen, "2 mine")
    # Four characters are shared, of nine and eight marked.
    assert f"F1 {2 * 4 / (9 + 8):.2f}" in line_of(screen, "2 mine")
    assert "░" in line_of(screen, "1 gold")


def test_evidence_follows_the_cursor(inspect):
    screen = inspect()
    screen.wait_for("The ³bridge ²opened in ¹1932")
    assert "evidence: mine" in screen.text
    screen.press("]")
    screen.wait_for("carries ¹four")
    screen.press("Right")
    screen.wait_for("four ¹lanes")
    assert "evidence: lexical" in screen.text


def test_span_keys_go_round(inspect):
    screen = inspect()
    for key, expected in ("[", "café"), ("]", "1923"), ("]", "eight"), ("[", "1923"):
        screen.press(key)
        screen.wait_runs([expected], reverse=True)


def test_the_input_lights_up_the_words_that_lean_on_it(inspect):
    screen = inspect()
    screen.press("]", "Tab")
    screen.wait_for("four   is evidence for eight")
    screen.press("Home", "Right")
    screen.wait_for("in ›1923")
    assert screen.runs(reverse=True) == ["bridge"]


def test_a_selection_gathers_the_evidence_of_its_words(inspect):
    screen = inspect()
    screen.press("v", "Right", "Right")
    assert "²four" in line_of(screen, "1923 with eight   ¹1932")
    screen.press("Esc")
    screen.wait_runs(["eight"], reverse=True)


def test_the_chosen_rater_is_kept_from_item_to_item(inspect):
    screen = inspect()
    screen.press("c")
    screen.type("gold\r")
    screen.wait_for("▸1 gold")
    assert in_output(screen, underline=True) == ["1923", "café"]
    screen.press("3", "n")
    screen.wait_for("2 of 2")
    screen.press("p")
    screen.wait_for("▸3 lexical")
    screen.click(*screen.find("mine"))
    screen.wait_for("▸2 mine")


def test_an_item_is_scored_as_it_is_opened_and_nothing_is_stored(assay, inspect):
    screen = inspect(FERRY)
    screen.press("End")
    screen.wait_until(lambda s: in_output(s, underline=True) == ["11"], "the scorer's span")
    assert assay.verdicts("s.assay", "lexical") == []


def test_keys_do_not_wait_for_the_scorer_and_its_failure_shows(inspect):
    screen = inspect(BRIDGE, FERRY, FERRY | {"id": "o3", "output": "Nine."}, first="End")
    parent = screen.process.pid
    (worker,) = map(int, Path(f"/proc/{parent}/task/{parent}/children").read_text().split())
    os.kill(worker, signal.SIGSTOP)
    screen.press("p")
    screen.wait_runs(["ferry"], reverse=True)
    assert "scoring…" in line_of(screen, "1 lexical")
    os.kill(worker, signal.SIGKILL)
    screen.wait_for("failed: ")
    screen.press("r")
    screen.wait_for("¹ferry")


def test_an_item_opens_on_its_first_span_or_else_on_a_content_word(inspect):
    screen = inspect(BRIDGE, FERRY, FERRY | {"id": "o3", "output": FERRY["source"]})
    screen.wait_runs(["1923"], reverse=True)
    screen.press("n")
    screen.wait_runs(["11"], reverse=True)
    screen.press("n")
    screen.wait_runs(["ferry"], reverse=True)


@pytest.mark.parametrize(("keys", "expected"), [([], "11"), (["Right"], "sails")])
def test_a_late_span_takes_the_cursor_unless_the_user_has_moved(inspect, keys, expected):
    screen = inspect(BRIDGE, FERRY, FERRY | {"id": "o3", "output": "Nine."}, first="End")
    parent = screen.process.pid
    (worker,) = map(int, Path(f"/proc/{parent}/task/{parent}/children").read_text().split())
    os.kill(worker, signal.SIGSTOP)
    screen.press("p", *keys)
    screen.wait_runs(["sails" if keys else "ferry"], reverse=True)
    os.kill(worker, signal.SIGCONT)
    screen.wait_until(lambda s: in_output(s, underline=True) == ["11"], "the scorer's span")
    screen.wait_runs([expected], reverse=True)


def test_a_source_larger_than_a_pipe_is_scored(inspect):
    screen = inspect(FERRY | {"source": "Gulls circle the pier. " * 20000 + FERRY["source"]})
    screen.press("Home", "Right")
    screen.wait_for("¹ferry")


def test_a_stored_verdict_takes_the_live_scorers_place(inspect):
    screen = inspect(FERRY, before=["score", "lexical"])
    assert "1 lexical" in screen.text
    assert "2 lexical" not in screen.text


def test_the_filter_changes_the_items(inspect):
    screen = inspect()
    screen.type("/ferry\r")
    screen.wait_for("1 of 1 · ferry")
    assert "s · o2" in screen.lines[0]
    screen.press("n")
    screen.wait_for("This is the last item")


def test_details_hold_all_metadata_and_notes(inspect):
    screen = inspect()
    screen.press("i")
    assert "0.7" in line_of(screen, "temperature")
    assert "note: second try" in screen.text


def test_the_mouse_moves_the_cursor_and_the_focus(inspect):
    screen = inspect()
    screen.click(*screen.find("1932"))
    screen.wait_for("1932   is evidence for 1923")
    screen.click(*screen.find("eight"))
    screen.wait_for("carries ¹four")


def test_other_kinds_show_their_texts_and_verdicts(inspect):
    question = {"id": "q1", "kind": "question", "question": "How far?", "references": ["Two miles"]}
    question["candidates"] = [{"text": "A mile", "model": "m1"}, {"text": "Three leagues"}]
    entity = {"id": "e1", "kind": "entity", "text": "寿司", "english": "sushi"}
    entity["verdicts"] = [{"rater": "a1", "task": "culture", "label": "native"}]
    screen = inspect(question, entity, {"id": "u1", "kind": "unit"}, {"id": "o3", "output": "Alone."})
    for text in "How far?", "Two miles", "Answer 1 · m1", "Three leagues":
        assert text in screen.text
    screen.press("Right", "]", "t", "Tab", "n")
    assert "native" in line_of(screen, "a1 (culture)")
    assert "sushi" in screen.text
    screen.press("n")
    screen.wait_for("(no text)")
    screen.press("Right", "]", "v", "n")
    screen.wait_for("not scored: no source")
    assert "Input" not in screen.text


def test_urdu_words_keep_their_order_under_a_highlight(inspect):
    row = {"id": "u1", "lang": "ur", "output": "ایک دو تین"}
    gold = {"rater": "gold", "task": "spans", "spans": [{"start": 4, "end": 6, "label": "conflict"}]}
    screen = inspect(row, row | {"id": "u2", "verdicts": [gold]})
    plain = screen.lines[2]
    screen.press("n")
    screen.wait_for("2 of 2")
    assert screen.lines[2] == plain
    assert screen.runs(underline=True) == [plain.strip("│").split()[1]]


@pytest.mark.parametrize("size", [(48, 160), (8, 20), (2, 3)])
def test_any_size_works(inspect, size):
    screen = inspect()
    screen.resize(*size)
    screen.press("]", "Tab", "Down", "Tab", "n")
    screen.resize(24, 80)
    screen.wait_for("2 of 2")


@pytest.mark.parametrize(("where", "shown"), [("missed:mine.oof", "café"), ("spurious:mine.oof", "eight")])
def test_a_filter_for_failures_opens_on_its_raters_first(assay, launch, where, shown):
    verdicts = [GOLD, GOLD | {"rater": "mine"}, MINE | {"rater": "mine.oof"}]
    screen = launch("open", assay.study([BRIDGE | {"verdicts": verdicts}]), "--where", where)
    screen.wait_for("o1")
    screen.press("Enter")
    screen.wait_for("▸3 mine.oof")
    screen.type("e")
    screen.wait_for(f"› {shown}")


def test_a_words_own_reason_is_shown_at_the_cursor(inspect):
    output = "15 seats are left."
    words = [at(output, "15", support=0.9, reason="90 − 75 = 15")]
    verdicts = [GOLD | {"spans": []}, {"rater": "mine", "task": "spans", "spans": [], "words": words}]
    inspect(BRIDGE | {"output": output, "verdicts": verdicts}).wait_for("90 − 75 = 15")


def test_a_citation_has_a_style_of_its_own_and_its_reason(inspect):
    output = "It opened in 1932 [2]."
    spans = [at(output, "[2]", label="citation", reason="Passage 1 says so.")]
    verdicts = [GOLD | {"spans": []}, {"rater": "mine", "task": "spans", "spans": spans}]
    screen = inspect(BRIDGE | {"output": output, "verdicts": verdicts})
    assert in_output(screen, bold=True, italic=True, underline=True) == ["[2]"]
    assert "^" in line_of(screen, "no spans")
    screen.press("]")
    screen.wait_for("Passage 1 says so.")
