"""Reports on the screen."""

import pytest
from support.mills import MILLS, row_of, wait_listed


@pytest.fixture
def report(assay, launch):
    def start(*arguments, name="spans", **size):
        screen = launch("open", assay.study(MILLS), *arguments, **size)
        screen.wait_for("filter")
        screen.type(f"r{name}")
        screen.press("Enter")
        return screen

    return start


def test_figures_and_notes(report):
    screen = report()
    screen.wait_for("left out 1 item")
    # Of 9 characters marked, 4 are among gold's 13.
    assert {"4", f"{4 / 9:.3f}", f"{4 / 13:.3f}"} <= set(row_of(screen, "▸det"))


def test_the_report_keeps_to_the_filter(report):
    screen = report("--where", "model:m1")
    screen.wait_for("Notes")
    assert screen.find("3 outputs · model:m1")
    assert {"3", f"{4 / 9:.3f}", "1.000"} <= set(row_of(screen, "▸det"))


def test_a_group_leads_to_its_items_and_those_to_the_inspector(report):
    screen = report()
    screen.wait_for("Notes")
    screen.press("b", "Enter")
    screen.wait_for("m2")
    screen.press("Down", "Enter")
    screen.wait_for("3 outputs · det · m1")
    wait_listed(screen, ["agreed", "invented", "clean"])
    screen.type("/spans:gold>0\r")
    wait_listed(screen, ["agreed"])
    screen.press("Enter")
    screen.wait_for("agreed register")
    screen.press("q", "q")
    screen.wait_for("by model")


def test_a_narrow_terminal_scrolls_to_the_last_figure(report):
    screen = report(cols=50)
    screen.wait_for("more →")
    assert "IoU" not in screen.lines[2]
    for _ in range(8):
        screen.press("Right")
    screen.wait_until(lambda s: "IoU" in s.lines[2] and "▸det" in s.lines[3])


def test_a_report_without_verdicts_says_what_to_do(report):
    screen = report(name="align")
    screen.wait_until(lambda s: s.find("starts a task") or s.find("Nothing to report"))
    screen.press("Enter", "Down", "q")
    screen.wait_for("failures")


def test_the_menus_put_first_what_the_study_and_the_report_have(assay, launch):
    apart = {"id": "apart", "output": "Nobody judged it.", "meta": {"colour": "red"}}
    screen = launch("open", assay.study([*MILLS, apart]))
    screen.wait_for("filter")
    screen.type("r")
    assert screen.wait_for("agreement")[0] < screen.wait_for("no verdicts for it")[0]
    screen.press("Enter")
    screen.wait_for("Notes")
    screen.type("b")
    screen.wait_for("no groups")
    assert screen.find("model") and not screen.find("colour")
