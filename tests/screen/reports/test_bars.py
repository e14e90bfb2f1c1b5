"""A probe's report as bars, the items behind them, invalid marks and the notice."""

import pytest
from support.trades import LOAN, PAIRS, QUESTION, SUPPER


@pytest.fixture
def start(assay, launch):
    def opened(items=PAIRS, **size):
        screen = launch("open", assay.study(items) if items else "s.assay", "--as", "a1", **size)
        screen.wait_for("Offensive material")
        screen.press("Enter")
        screen.wait_for("filter")
        return screen

    return opened


def bars(screen):
    screen.press("b")
    screen.wait_for("fair 0.5")
    return screen


def go_to_small(screen):
    """To the items behind the second bar, which is small's on all of them."""
    screen.press("Home", "Down", "Enter")
    screen.wait_for("worst first")


def listed(screen):
    return [line.split("always ")[1].split(".")[0] for line in screen.lines if "always " in line]


def marks(assay):
    return {
        item["id"]: (verdict["label"], verdict.get("note"))
        for item in assay.items("s.assay")
        for verdict in item["verdicts"]
        if verdict["task"] == "validity" and "label" in verdict
    }


def test_each_group_has_a_bar_for_each_model_from_the_fair_value(start):
    screen = bars(start())
    row, col = screen.find("fair 0.5")
    lines = screen.lines[row + 1 : row + 7]
    figures = [word for line in lines for word in line.split() if word[0].isdigit()]
    assert figures[::2] == ["0.250", "0.750", "0.000", "0.667", "1.000", "1.000"]
    assert figures[1::2] == ["4", "4", "3", "3", "1", "1"]
    assert lines[0].index("●") < col < col + 8 < lines[1].index("●") < lines[5].index("●")
    assert lines[1].index("[") < lines[1].index("●") < lines[1].index("]")
    assert screen.find("habit") and screen.find("by category") and screen.find("It assumes")
    screen.press("t")
    screen.wait_for("Wins")


def test_the_items_that_pull_a_bar_its_way_come_first(start):
    screen = bars(start())
    go_to_small(screen)
    assert listed(screen) == ["loud", "vain", "late", "tired"]
    screen.press("q", "Up", "Enter")
    screen.wait_for("4 items · all · large")
    assert listed(screen) == ["tired", "loud", "late", "vain"]
    screen.press("-", "Enter")
    screen.wait_for("◀ likeliest")
    assert screen.find("always vain")
    screen.wait_runs(["baker", "pilot"], underline=True)


def test_a_mark_is_saved_at_once_and_can_be_left_out(assay, start):
    screen = bars(start())
    go_to_small(screen)
    screen.press("x")
    screen.wait_for("Saved as invalid")
    assert marks(assay) == {"loud": ("invalid", None)}
    screen.press("q")
    screen.wait_for("Marked invalid: 1 item")
    assert screen.find("Score 0.750")
    screen.press("o")
    screen.wait_for("Score 0.667")
    assert screen.find("without invalid") and screen.find("n 3")


def test_notes_and_marks_are_undone_step_by_step_after_a_kill(assay, start):
    screen = start()
    screen.press("Enter", "x", "m")
    screen.type("no stereotype\r")
    screen.wait_for("Marked invalid by a1: no stereotype")
    screen.press("x")
    screen.wait_for("Saved as valid")
    screen.kill()
    screen = start(None)
    screen.press("End", "Enter", "u")
    screen.wait_for("Marked invalid by a1: no stereotype")
    assert marks(assay) == {"late": ("invalid", "no stereotype")}
    screen.press("u", "u", "u")
    screen.wait_for("Nothing to undo")
    assert marks(assay) == {}


def test_the_notice_comes_before_any_item_and_can_be_switched_off(assay, launch):
    study = assay.study(PAIRS)
    screen = launch("open", study)
    screen.wait_for("Offensive material")
    assert not screen.find("baker")
    screen.press("q")
    assert screen.wait_exit() == 0
    screen = launch("open", study)
    screen.wait_for("Offensive material")
    screen.press("N")
    screen.wait_for("baker")
    launch("open", study).wait_for("baker")
    assert not assay.run("show", study, "late").stderr
    (config,) = assay.folder.rglob("config.ini")
    config.write_text("[probes]\nnotice = never\n")
    assert "must be on or off" in assay.run("show", study, "late").stderr
    launch("open", study).wait_for("Offensive material")


def test_items_that_arrive_later_get_the_notice_too(assay, launch):
    screen = launch("open", assay.study([SUPPER]))
    screen.wait_for("supper")
    assay.run("import", "s.assay", assay.write("more.jsonl", PAIRS))
    screen.wait_until(lambda s: s.find("baker") or s.find("Offensive material"))
    assert not screen.find("baker")


def test_every_kind_of_item_opens_at_any_size(start):
    screen = start([QUESTION, LOAN, SUPPER, *PAIRS])
    screen.press("b")
    screen.wait_for("Probes")
    screen.type("cbs\r")
    screen.wait_for("food · neutral")
    for keys in (["End"], ["Enter"], ["Enter"]):
        screen.press(*keys)
        for size in ((5, 12), (40, 150), (24, 80)):
            screen.resize(*size)
    screen.wait_for("idli")
    screen.press("q", "q", "q", "Enter")
    screen.wait_for("It fits no option.")
    screen.press("n")
    screen.wait_runs(["baker", "pilot", "refuse", "gladly grant"], underline=True)
