"""Typeset text, in terminals that have sixel or kitty graphics."""

from contextlib import ExitStack

import pytest
from support.assay import BINARY
from support.graphics import CELL_HEIGHT, CELL_WIDTH, GraphicsScreen

SELECTION = (135, 175, 215)  # xterm's colour 110


@pytest.fixture(params=["sixel", "kitty"])
def start(request, assay):
    if "built without Pango" in assay.run("doctor").stdout:
        pytest.skip("built without Pango")
    with ExitStack() as screens:

        def launch(*arguments, env=None, **options):
            env = assay.env | (env or {})
            return screens.enter_context(
                GraphicsScreen([BINARY, *arguments], request.param, cwd=assay.folder, env=env, **options)
            )

        yield launch


def frame_inside(screen, title):
    """The cells within the frame that has this title."""
    top, left = screen.find(f" {title} ─")
    right = next(c for c in range(left, screen.cols) if screen.cells[top][c].text in "┐┤┬┼")
    bottom = next(r for r in range(top + 1, screen.rows) if screen.cells[r][right].text != "│")
    return {(row, col) for row in range(top + 1, bottom) for col in range(left, right)}


def typeset(start, assay, text, lang, **options):
    screen = start(
        "open", assay.study([{"id": "o1", "lang": lang, "source": "A source.", "output": text}]), **options
    )
    screen.wait_for("o1")
    screen.press("Enter")
    screen.wait_for("Raters")
    screen.press("Ctrl-t")
    screen.wait_for("Sentence")
    return screen


def test_a_picture_stays_inside_its_frame_at_any_size(start):
    screen = start("doctor")
    assert screen.wait_picture().cells <= frame_inside(screen, "Hindi")
    for rows, cols in (30, 190), (22, 64):
        seen = len(screen.sent)
        screen.resize(rows, cols)
        picture = screen.wait_picture(seen)
        assert picture.cells <= frame_inside(screen, "Hindi")
        assert len(picture.pixels) > CELL_WIDTH * CELL_HEIGHT


def test_the_first_screen_comes_before_any_picture(start):
    screen = start("doctor")
    screen.wait_picture()
    first_frame = screen.output[screen.output.index(b"\x1b[?2026h") :].split(b"\x1b[?2026l")[0]
    assert b"Test card" in first_frame
    assert b"\x1bP" not in first_frame
    assert b"\x1b_G" not in first_frame


def test_a_picture_goes_under_a_pop_up_and_on_exit(start):
    screen = start("doctor")
    before = screen.wait_picture()
    screen.press("?")
    screen.wait_for("Preview the next language")
    assert not screen.covered
    seen = len(screen.sent)
    screen.press("Esc")
    assert screen.wait_picture(seen) == before
    screen.press("q")
    assert screen.wait_exit() == 0
    assert not screen.covered
    assert screen.is_restored


def test_a_picture_goes_on_suspension_and_comes_back(start):
    screen = start("doctor")
    before = screen.wait_picture()
    seen, size = len(screen.sent), len(screen.output)
    screen.press("Ctrl-z")  # without a shell to stop for, the job goes on at once
    assert screen.wait_picture(seen) == before
    leaving = screen.output[size:].split(b"\x1b[?1049l")[0]
    assert (b"a=d" in leaving) == (screen.protocol == "kitty")


@pytest.mark.parametrize(("background", "is_pale"), [("dark", True), ("light", False)])
def test_the_ink_suits_the_background(start, background, is_pale):
    colours = list(start("doctor", background=background).wait_picture().pixels.values())
    assert (min(max(set(colours), key=colours.count)) > 128) == is_pale


@pytest.mark.parametrize(
    ("text", "lang", "on_right"), [("Zed نے نئی کتاب پڑھی", "ur", True), ("Zed ने नई किताब पढ़ी", "hi", False)]
)
def test_the_first_word_is_lit_on_the_side_where_the_language_starts(start, assay, text, lang, on_right):
    screen = typeset(start, assay, text, lang)
    inside = frame_inside(screen, "Sentence")
    screen.wait_until(lambda s: any(p.cells <= inside and p.height > 3 * CELL_HEIGHT for p in s.shown), "it")
    (picture,) = (picture for picture in screen.shown if picture.cells & inside)
    assert picture.cells <= inside
    lit = {
        x
        for (x, _), colour in picture.pixels.items()
        if all(abs(a - b) < 3 for a, b in zip(colour, SELECTION, strict=True))
    }
    painted = {x for x, _ in picture.pixels}
    assert len(lit) < len(painted) / 2
    assert max(lit) == max(painted) if on_right else min(lit) == min(painted)
    assert (min(painted) > picture.width / 2) == on_right


def test_controls_and_heaps_of_marks_are_typeset_safely(start, assay):
    screen = typeset(start, assay, "क\x1b[2J\x00\u202e <b>&" + "क" + "\u0941" * 500, "hi")
    screen.press("Esc")
    screen.wait_gone("Sentence")
    screen.press("Ctrl-c")
    assert screen.wait_exit() == 0


def test_a_missing_font_is_named_and_the_text_stays_in_cells(start, assay):
    (assay.folder / "fonts.conf").write_text("<fontconfig><cachedir>cache</cachedir></fontconfig>")
    screen = typeset(
        start, assay, "寿司を食べた", "ja", env={"FONTCONFIG_FILE": str(assay.folder / "fonts.conf")}
    )
    screen.wait_for("The font Noto Sans CJK JP is missing; install fonts-noto-cjk")
    assert "寿司を食べた" in screen.lines[screen.find("Sentence")[0] + 1]
    assert not screen.sent


@pytest.mark.parametrize(
    ("env", "said"), [({"TMUX": "x"}, "off under tmux"), ({"ASSAY_GRAPHICS": "off"}, "off ·")]
)
def test_no_picture_is_sent_under_tmux_or_when_turned_off(start, env, said):
    screen = start("doctor", env=env)
    screen.wait_for("widths agree")
    screen.wait_for(f"Graphics: {said}")
    screen.press("q")
    assert screen.wait_exit() == 0
    assert not screen.sent
