"""Markdown, folded thinking and weak evidence on the screens."""

import pytest

SOURCE = "## Rates\nThe **Pro** plan costs $49 at the harbour."
THOUGHT = "<think>\nIt may cost ninety.\n</think>\n"
OUTPUT = "**Pro** costs *about* `$59` a month.\n\n| Plan | Price |\n|---|--:|\n| Enterprise | custom |"


def at(text, word, **more):
    return {"start": text.index(word), "end": text.index(word) + len(word), **more}


def item(output, *spans, **verdict):
    gold = {"rater": "gold", "task": "spans", "spans": list(spans), **verdict}
    return {"id": "o1", "lang": "en", "source": SOURCE, "output": output, "verdicts": [gold]}


@pytest.fixture
def inspect(assay, launch):
    def start(row, **options):
        screen = launch("open", assay.study([row]), **options)
        screen.wait_for("o1")
        screen.press("Enter")
        screen.wait_for("Input")
        return screen

    return start


def test_the_raw_form_keeps_the_cursor(inspect):
    screen = inspect(item(OUTPUT))
    screen.press("Home", "Right", "Right")
    screen.wait_runs(["about"], reverse=True)
    assert "Pro costs about $59 a month." in screen.text and "Enterprise │ custom" in screen.text
    assert "Rates ──" in screen.text and screen.cell_of("Pro costs").bold
    screen.press("`")
    screen.wait_for("**Pro** costs *about* `$59`")
    assert "## Rates" in screen.text and screen.runs(reverse=True) == ["about"]
    screen.press("`")
    screen.wait_for("Pro costs about")


def test_without_colour_bold_and_italics_are_left_to_spans(inspect):
    screen = inspect(item(OUTPUT), env={"NO_COLOR": "1"})
    screen.press("End")
    screen.wait_for("custom   weak")
    assert "**Pro** costs *about*" in screen.text and "Enterprise │ custom" in screen.text
    assert not screen.cell_of("Pro** costs").bold and not screen.cell_of("about").italic


def test_thinking_unfolds_by_key_and_by_moving_into_it(inspect):
    text = THOUGHT + OUTPUT
    screen = inspect(item(text))
    screen.wait_for("Thinking, 4 words")
    assert "ninety" not in screen.text
    screen.press("~")
    screen.wait_for("It may cost ninety.")
    screen.press("~")
    screen.wait_for("Thinking, 4 words")
    screen.press("Up")
    screen.wait_for("It may cost ninety.")
    screen.press("~")
    screen.wait_gone("ninety")


def test_a_span_in_the_thinking_is_reached_and_counted(inspect):
    text = THOUGHT + OUTPUT
    screen = inspect(item(text, at(text, "ninety", label="baseless")))
    screen.press("End", "]")
    screen.wait_runs(["ninety"], reverse=True)
    screen.press("End", "~")
    screen.wait_for("Thinking, 4 words, 1 span")


def test_weak_evidence_gets_no_number(inspect):
    places = [at(SOURCE, "$49", score=0.5), at(SOURCE, "harbour", score=0.1)]
    words = [
        at(OUTPUT, "Pro", support=0.9, evidence=places),
        at(OUTPUT, "costs", support=0.2, evidence=places),
    ]
    row = item(OUTPUT)
    row["verdicts"].append({"rater": "mine", "task": "spans", "spans": [], "words": words})
    screen = inspect(row)
    screen.press("Home")
    screen.wait_for("¹$49 0.50   weak: harbour 0.10")
    assert "costs ¹$49 at the" in screen.text and "²" not in screen.text
    screen.press("Right")
    screen.wait_for("weak: $49 0.50")
    assert "¹" not in screen.text and not screen.cell_of("$49 at").bold
    screen.press("Tab")
    screen.wait_for("49   is evidence for Pro")
    assert "Pro, costs" not in screen.text


def test_a_span_dragged_over_markup_has_the_offsets_of_the_source(assay, launch):
    study = assay.study([{"id": "o1", "source": SOURCE, "output": OUTPUT}])
    screen = launch("open", study, "--task", "spans", "--as", "ann")
    screen.wait_for("Pro costs about $59")
    row, col = screen.find("about $59")
    screen.drag((row, col), (row, col + 8))
    screen.press("1", "Enter")
    screen.press("Ctrl-C")
    screen.wait_exit()
    (span,) = assay.verdicts(study, "ann")[0]["spans"]
    assert OUTPUT[span["start"] : span["end"]] == "about* `$59"
