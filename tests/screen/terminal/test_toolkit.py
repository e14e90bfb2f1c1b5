"""The terminal toolkit, through the screens in tests/drivers/toolkit.c."""

import os
import random
import signal
import unicodedata
from pathlib import Path

import pytest
from support.assay import BUILD
from support.screen import BACKGROUNDS, FRAME_END

DRIVER = BUILD / "tests/drivers/toolkit"


@pytest.fixture
def start(launch):
    def run(*arguments, **options):
        screen = launch(*arguments, program=DRIVER, **options)
        screen.wait_for("? help")
        return screen

    return run


@pytest.fixture
def table(start):
    return start()


@pytest.fixture
def reader(table):
    table.press("Enter")
    table.wait_for("Output")
    return table


def test_q_goes_back_then_quits_and_the_terminal_is_restored(reader):
    assert "q back" in reader.lines[-1]
    assert not reader.is_restored
    reader.press("q")
    reader.wait_for("returns 1")
    reader.press("Esc")
    reader.wait_for("Press q or F10 to quit")
    reader.press("q")
    assert reader.wait_exit() == 0
    assert reader.is_restored


@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP", "SIGINT", "SIGABRT", "SIGQUIT"])
def test_signals_restore_the_terminal(table, name):
    assert table.kill(signal.Signals[name]) != 0
    assert table.is_restored


def test_suspending_gives_the_shell_its_terminal_and_fg_redraws(launch):
    script = 'set -m; "$0"; echo "in the shell"; read -r line; fg'
    screen = launch("-c", script, DRIVER, program="bash")
    screen.wait_for("item-0")
    screen.press("Down", "Ctrl-Z")
    screen.wait_for("in the shell")
    assert screen.is_restored
    screen.press("Enter")
    screen.wait_for("row 1")
    screen.press("Down")
    screen.wait_for("▸item-2")
    screen.press("q")
    assert screen.wait_exit() == 0
    assert screen.is_restored


@pytest.mark.parametrize(("term", "message"), [(None, "TERM is not set"), ("dumb", "TERM=dumb")])
def test_a_useless_terminal_is_named(launch, term, message):
    screen = launch(program=DRIVER, env={"TERM": term})
    assert screen.wait_exit() == 1
    assert message in screen.text
    assert screen.is_restored


@pytest.mark.parametrize(
    "env",
    [{"LC_ALL": "C"}, {"TERM": "not-yet-invented"}, {"TERM": "screen"}, {"TERM": "vt100"}, {"TERM": "linux"}],
)
def test_other_terminals_and_locales_work(start, env):
    screen = start(env=env)
    screen.press("Down", "Down", "३")
    screen.wait_for("grades 3")
    assert screen.find("▸item-2") and screen.find("北京烤鸭")
    screen.click(*screen.find("item-7"))
    screen.wait_for("row 7")


def test_digits_of_other_layouts_are_digits(table):
    table.type("१۲３ăâêô")
    table.wait_for("grades 1231234")
    assert table.find("▸item-0")


def test_pastes_and_unknown_sequences_run_no_command(table):
    table.paste("q123\x03\x1a\r")
    table.wait_for("Nothing here takes pasted text")
    table.type("\x1b[123;4q\x1b]52;c;q1\x07" + "2")
    table.wait_for("grades 2 ")


def test_a_late_answer_changes_the_colours_and_types_nothing(start):
    light = start(background=None, env={"ASSAY_THEME": "light"}).cell_of("toolkit").bg
    dark = start(background=None, env={"ASSAY_THEME": "dark"}).cell_of("toolkit").bg
    assert dark < 244 < light
    start(background="light").wait_until(lambda s: s.cell_of("toolkit").bg == light)
    start(background="dark").wait_until(lambda s: s.cell_of("toolkit").bg == dark)
    screen = start(background=None)
    screen.type(f"\x1b]11;{BACKGROUNDS['light']}\x1b\\")
    screen.wait_until(lambda s: s.cell_of("toolkit").bg == light)
    assert screen.find("grades 0")
    assert start(background="dark", env={"ASSAY_THEME": "light"}).cell_of("toolkit").bg == light
    assert start(background=None, env={"COLORFGBG": "15;0"}).cell_of("toolkit").bg == dark


@pytest.mark.parametrize(("env", "limit"), [({"NO_COLOR": "1"}, 0), ({"TERM": "xterm"}, 8), ({}, 256)])
def test_span_kinds_differ_without_colour(start, env, limit):
    screen = start(env=env)
    screen.press("Enter")
    screen.wait_runs(["1923"], underline=True, bold=True)
    assert screen.runs(underline=True, italic=True) == ["painted", "green"]
    assert screen.runs(underline=True, italic=False, bold=False) == ["Ferries"]
    colours = {colour for row in screen.cells for cell in row for colour in (cell.fg, cell.bg)} - {None}
    assert all(colour < limit for colour in colours) and bool(colours) == bool(limit)


def test_a_list_of_a_million_rows_by_keys_and_mouse(table):
    table.press("End", "Up")
    table.wait_for("▸item-999998")
    table.press("Home", "PgDn")
    table.wait_for("▸item-19 ")
    table.wheel(5, 5, 2)
    table.wait_for("▸item-25 ")
    table.click(*table.find("item-30"), times=2)
    table.wait_for("Output")
    table.click(*table.find("q back"))
    table.wait_for("row 30")


def test_escape_in_data_is_not_obeyed(table):
    assert "[31mred" in table.text
    assert table.cell_of("red").fg is None


def test_queued_keys_share_frames(table):
    table.press(*["Down"] * 500)
    table.wait_for("row 500")
    assert table.output.count(FRAME_END) < 100


def test_an_idle_screen_sleeps_and_wakes_for_workers(assay, start):
    os.mkfifo(assay.folder / "worker.fifo")
    screen = start()
    screen.press("F9")
    screen.wait_for("work done")
    status = Path(f"/proc/{screen.process.pid}/status")
    screen.wait_until(lambda s: "(sleeping)" in status.read_text())
    (assay.folder / "worker.fifo").write_text("hello")
    screen.wait_for("worker says hello")


def test_help_and_palette_come_from_the_table(table):
    table.press("F1")
    row, _ = table.wait_for("Choose the order")
    assert "s F6" in table.lines[row]
    table.press("End")
    table.wait_for("Draw the screen again")
    table.press("Esc", ":")
    table.type("order")
    table.wait_for("▸sort")
    table.press("Enter")
    table.type("wrote\r")
    table.wait_for("sorted by model, number 1")


def test_a_page_scrolls(table):
    table.press("F2")
    assert table.cell_of("Grades").bold
    table.press("End")
    table.wait_for("Rule 50 applies")
    table.press("q")
    table.wait_gone("Guidelines")


def test_a_prompt_edits_by_cluster_and_takes_pastes_as_text(table):
    table.press("/")
    table.type("ăस्त्री北e\u0301")
    table.press("Backspace", "Left", "Backspace")
    table.paste("q1\r\n2\n")
    row, col = table.wait_for("ăq1 2北")
    assert table.cursor == (row, col + 5)
    table.press("Enter")
    table.wait_for("filter <ăq1 2北>")
    assert table.find("grades 0")


def test_arrows_in_a_right_to_left_prompt_go_the_way_they_point(table):
    table.press("/")
    table.type("اُردو")
    table.press("Right", "Right", "Right", "Left", "Right", "Backspace", "Delete", "Delete", "Delete")
    table.type("12")
    table.press("Enter")
    table.wait_for("filter <12>")


def test_a_prompt_refuses_completes_and_remembers(table):
    table.type("/bad\r")
    table.wait_for('unknown field "bad"')
    table.press("Ctrl-U", "a", "Space", "m", "Tab")
    table.wait_for("missed:gold  missed:lexical")
    assert table.find("› a missed: ")
    table.press("Tab", "Tab", "Enter")
    table.wait_for("filter <a missed:lexical>")
    table.press("/", "Up")
    table.wait_for("› a missed:lexical")


def test_frames_join(reader):
    assert reader.lines[1][0] + reader.lines[1][39] + reader.lines[1][79] == "┌┬┐"
    assert reader.lines[19][0] + reader.lines[19][39] + reader.lines[19][79] == "├┴┤"


def test_marks_keep_the_spaces_and_wrap_no_line_anew(reader):
    before = [line.rstrip("│┃ ") for line in reader.lines[2:10]]
    reader.press(*["Right"] * 4)
    reader.wait_for("in ¹1932")
    assert reader.find("│²The bridge")
    unmarked = [line.replace("│²", "│ ").replace("¹", "").replace("³", "") for line in reader.lines[2:10]]
    assert [line.rstrip("│┃ ") for line in unmarked] == before
    assert reader.runs(reverse=True) == ["1923"]


def test_a_pane_has_headings_and_scrolls_to_a_range(reader):
    assert reader.find("Passage 2")[0] + 1 == reader.find("Pier 1 ")[0]
    reader.press("F4")
    reader.wait_for("Pier 40")
    reader.wheel(5, 60, -20)
    reader.wait_for("When did it open?")


def test_the_cursor_moves_by_line_over_blank_ones(reader):
    reader.press("Down", "Down", "Down")
    reader.wait_runs(["Ferries"], reverse=True)
    reader.press("Up", "Up", "Up")
    reader.wait_runs(["The"], reverse=True)


def test_selecting_by_keys(start):
    screen = start("🚀 rocket, 北京10元")
    screen.wait_for("[2, 8)")
    screen.press("v", "Shift-Left", "Shift-Left")
    screen.wait_runs(["rock"], reverse=True)
    screen.press("Esc", "Right", "Right", "v", "Right")
    screen.wait_runs(["北京10"], reverse=True)
    assert screen.find("[10, 14)")


def test_selecting_by_mouse(start):
    screen = start("北京10元 and Kim, hi")
    row, col = screen.find("10")
    screen.drag((row, col), (row, col + 1))
    screen.wait_for("[2, 4)")
    assert screen.runs(reverse=True) == ["10"]
    screen.click(*screen.find("im,"))
    screen.wait_runs(["Kim"], reverse=True)


def test_right_to_left_text_is_reordered_by_one_side_only(start):
    screen = start("ایک دو تین", "ur")
    assert b"\x1b[8l" in screen.output
    screen.press("Left")
    screen.wait_for("[4, 6)")
    assert [unicodedata.normalize("NFKC", run) for run in screen.runs(reverse=True)] == ["ود"]
    konsole = start("ایک دو تین", "ur", env={"KONSOLE_VERSION": "221200"})
    assert konsole.find("ایک دو تین") and b"\x1b[8l" not in konsole.output


def test_borders_stay_where_a_terminal_draws_clusters_narrower(start):
    def drop_spacing_marks(data):
        return "".join(c for c in data.decode() if unicodedata.category(c) != "Mc").encode()

    screen = start("हिन्दी की किताबें " * 12 + "end", "hi", rewrite=drop_spacing_marks)
    assert all(screen.cells[row][39].text == "│" for row in range(2, 19))
    assert screen.find("end") == start("हिन्दी की किताबें " * 12 + "end", "hi").find("end")


def test_a_narrow_screen_keeps_help_and_quit(table):
    table.resize(10, 40)
    assert table.lines[-1].endswith("? help  q quit") and "guidelines" not in table.lines[-1]
    assert "task" not in table.text and "spans" in table.text


@pytest.mark.parametrize("arguments", [[], ["北京 हिन्दी ایک دو 🚀 x\n\n\ty" * 5], [""]])
def test_random_input_at_any_size_is_survived(start, arguments):
    screen, chance = start(*arguments), random.Random(1)
    keys = [
        "Up",
        "Down",
        "Left",
        "Right",
        "Shift-Left",
        "Shift-Right",
        "PgUp",
        "PgDn",
        "Home",
        "End",
        "Tab",
        "Esc",
        "Backspace",
        "v",
        "e",
        "/",
        ":",
        "?",
        "s",
        "i",
        "北",
    ]
    for rows, cols in [(2, 2), (3, 7), (5, 12), (40, 3), (9, 30), (2, 100), (50, 170)]:
        screen.resize(rows, cols)
        for _ in range(40):
            # Away from the key bar, where a click may quit.
            here, there = [(chance.randrange(rows - 1), chance.randrange(cols)) for _ in range(2)]
            screen.press(*chance.choices(keys, k=3))
            if rows < 9:
                screen.drag(here, there)
                screen.wheel(*here, chance.choice([-1, 1]))
    screen.press("Esc", "Esc", "Esc", "F1")
    screen.wait_for("Everywhere")
