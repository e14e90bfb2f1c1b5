"""Indic and Nastaliq text in lists, fields and panes: pictures where there are graphics, else advice."""

import re
from contextlib import ExitStack

import pytest
from support.assay import BINARY
from support.graphics import CELL_HEIGHT, CELL_WIDTH, GraphicsScreen
from support.screen import Screen

UNSHAPED = re.compile("[\u0600-\u0dff\ufb50-\ufeff]")
HINDI = ["कुज़ीमंडी", "रसगुल्ला", "पनीर भुर्जी", "खिचड़ी"]
URDU = ["بریانی", "نہاری", "گول گپے", "قلفی"]
ADVICE = "This terminal misdraws this script"


def entities(assay, texts, lang):
    return assay.study(
        [{"id": f"e{i}", "kind": "entity", "lang": lang, "text": text} for i, text in enumerate(texts)]
    )


@pytest.fixture(params=["sixel", "kitty"])
def start(request, assay):
    if "built without Pango" in assay.run("doctor").stdout:
        pytest.skip("built without Pango")
    with ExitStack() as screens:
        yield lambda *arguments: screens.enter_context(
            GraphicsScreen([BINARY, "open", *arguments], request.param, cwd=assay.folder, env=assay.env)
        )


def wait_typeset(screen, count):
    screen.wait_until(
        lambda s: len(s.shown) == count and not UNSHAPED.search("".join(s.lines)), f"{count} pictures"
    )
    return screen.shown


def table(start, assay, texts, lang):
    screen = start(entities(assay, texts, lang), "--as", "a1", "--task", "culture")
    screen.wait_for("Queue")
    screen.press("Tab")
    screen.wait_gone("Queue")
    return screen, wait_typeset(screen, len(texts))


def caret(screen):
    """The left edge of the bar in the lowest picture, and the first and last columns with other ink."""
    picture = screen.shown[-1]
    bar = {x for x, _ in picture.pixels if all((x, y) in picture.pixels for y in range(picture.height))}
    ink = {x for x, _ in picture.pixels} - bar
    return (min(bar), min(ink), max(ink)) if bar else None


@pytest.mark.parametrize(("texts", "lang", "rows"), [(HINDI, "hi", 1), (URDU, "ur", 2)])
def test_a_table_is_typeset_and_a_key_sends_only_the_rows_that_change(start, assay, texts, lang, rows):
    screen, pictures = table(start, assay, texts, lang)
    assert [picture.row - pictures[0].row for picture in pictures] == [0, rows, 2 * rows, 3 * rows]
    assert {picture.height for picture in pictures} == {rows * CELL_HEIGHT}
    seen = len(screen.sent)
    screen.press("Down")
    screen.wait_for("item 2 of 4")
    screen.wait_until(lambda s: len(s.sent) >= seen + 2, "two rows")
    assert {picture.row for picture in screen.sent[seen:]} == {pictures[0].row, pictures[1].row}
    screen.click(pictures[3].row + rows - 1, pictures[3].col)
    screen.wait_for("item 4 of 4")


def test_a_queue_of_pictures_stays_still_for_most_keys(start, assay):
    screen = start(entities(assay, [f"पनीर {i}" for i in range(40)], "hi"), "--as", "a1", "--task", "culture")
    screen.wait_until(lambda s: len(s.shown) > 10, "the queue")
    rows = []
    for number in range(2, 11):
        screen.press("Down")
        screen.wait_for(f"item {number} of 40")
        rows.append(screen.find("▸")[0])
    assert rows == list(range(3, 12))


def test_a_pop_up_hides_the_rows_under_it(start, assay):
    screen, pictures = table(start, assay, HINDI, "hi")
    screen.press("?")
    screen.wait_for("Keys")
    assert not screen.covered
    screen.press("Esc")
    screen.wait_until(lambda s: s.shown == pictures, "the same pictures")


@pytest.mark.parametrize(("texts", "lang"), [(HINDI, "hi"), (URDU, "ur")])
def test_the_caret_is_at_the_end_and_then_the_start_of_the_typeset_word(start, assay, texts, lang):
    screen, pictures = table(start, assay, texts, lang)
    screen.press("7")
    screen.wait_for("Correct the text")
    wait_typeset(screen, len(pictures) + 1)
    at_end = caret(screen)
    screen.press("Home")
    screen.wait_until(lambda s: len(s.shown) > len(pictures) and caret(s) != at_end, "the caret to move")
    left, right = (at_end, caret(screen)) if lang == "ur" else (caret(screen), at_end)
    assert abs(left[0] - left[1]) < CELL_WIDTH
    assert abs(right[0] - right[2]) < CELL_WIDTH


def test_a_click_takes_the_word_that_the_picture_shows_there(start, assay):
    """Hindi is far narrower as type than in cells, so another word's cells lie under the last."""
    text = "स्त्री " * 12 + "किताब"
    screen = start(assay.study([{"id": "c1", "kind": "context", "lang": "hi", "text": text}]))
    screen.wait_for("c1")
    screen.press("Enter")
    screen.wait_for("Raters")
    (line,) = wait_typeset(screen, 1)
    end = max(x for x, _ in line.pixels)
    assert end < line.width - 15 * CELL_WIDTH
    screen.click(line.row, line.col + end // CELL_WIDTH - 1)
    screen.wait_until(lambda s: s.shown and s.shown[0] != line, "the cursor to move")
    cursor = {x for x, y in screen.shown[0].pixels if y == 0}
    assert end - CELL_WIDTH in cursor


def test_a_joiner_keeps_its_effect_and_a_long_text_its_column(start, assay):
    texts = ["क्ष", "क्\u200dष", "क्\u200cष", "रसगुल्ला " * 40, "पनीर"]
    screen = start(entities(assay, texts, "hi"))
    screen.wait_for("Items")
    screen.press("End")
    *spellings, long, _ = wait_typeset(screen, len(texts))
    assert len({frozenset(picture.pixels) for picture in spellings}) == 3
    assert long.col + long.width // CELL_WIDTH < screen.cols
    assert max(x for x, _ in long.pixels) > long.width - 4 * CELL_WIDTH


def test_without_graphics_the_page_is_offered_in_one_session_only(assay):
    study = entities(assay, HINDI, "hi")
    for is_first in True, False:
        with Screen([BINARY, "open", study], cwd=assay.folder, env=assay.env) as screen:
            screen.wait_for(f"{ADVICE}: w writes a page" if is_first else "e3")
            screen.press("/")  # the key is not swallowed
            screen.wait_for("Filter")
            screen.press("Ctrl-c", "q")
            screen.wait_exit()
            assert (ADVICE.encode() in screen.output) == is_first


@pytest.mark.parametrize(
    ("texts", "lang", "env"), [(["寿司", "한글", "Phở"], "ja", {}), (HINDI, "hi", {"MLTERM": "3.9"})]
)
def test_no_advice_where_the_script_is_drawn_well(assay, texts, lang, env):
    with Screen(
        [BINARY, "open", entities(assay, texts, lang)], cwd=assay.folder, env=assay.env | env
    ) as screen:
        screen.wait_for("e2")
        screen.press("Down", "q")
        screen.wait_exit()
        assert ADVICE.encode() not in screen.output


@pytest.mark.parametrize("in_pack", [False, True])
def test_a_task_offers_its_page_and_takes_the_answer_that_was_typed(assay, in_pack):
    study = entities(assay, HINDI, "hi")
    if in_pack:
        assay.run("pack", study, "--for", "a1", "--task", "culture", "-o", "a1.assay")
        study = "a1.assay"
    command = [BINARY, "open", study, "--as", "a1", "--task", "culture"]
    with Screen(command, cwd=assay.folder, env=assay.env) as screen:
        screen.wait_for(f"{ADVICE}: W moves your task to a browser")
        screen.press("1")
        screen.wait_for("item 2 of 4")
        screen.press("W")
        screen.wait_for("assay merge")
        screen.press("Esc")
        screen.wait_gone("assay merge")
        screen.press("@")
        screen.wait_for("-culture-2.html")
    pages = [path.read_text() for path in assay.folder.glob("*-culture*.html")]
    assert len(pages) == 2
    assert all(text in page for text in HINDI for page in pages)
