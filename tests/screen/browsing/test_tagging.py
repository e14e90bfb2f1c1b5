"""Tagging in the list and the inspector."""

import os

import pytest
from support import packs
from support.assay import BINARY
from support.mills import MILLS, NAMES, wait_listed


@pytest.fixture
def study(assay):
    return assay.study(MILLS)


@pytest.fixture
def browse(launch, study):
    def start(*arguments, **options):
        screen = launch("open", study, *arguments, **options)
        screen.wait_for("help")
        return screen

    return start


def tagged(assay, study, name):
    lines = assay.run("list", study, "--where", f'tagged:"{name}"').stdout.splitlines()
    return [line.split("\t")[0] for line in lines]


def test_a_few_letters_and_tab_tag_an_item_and_the_same_prompt_removes(assay, study, browse):
    screen = browse("--as", "ana")
    assert "tags" not in screen.lines[2]
    screen.type("#wrong date, 日付\r")
    screen.wait_for("Tagged item agreed: +wrong date, +日付")
    assert "tags" in screen.lines[2] and "#wrong date" in screen.lines[3]
    screen.type("j#wr\t")
    screen.press("Down")
    screen.type("off by nine\r")
    screen.wait_for("Tagged item overlooked: +wrong date, a note")
    assert tagged(assay, study, "wrong date") == ["agreed", "overlooked"]
    assert {verdict["task"] for verdict in assay.verdicts(study, "ana")} == {"tags"}
    screen.type("#")
    screen.wait_for("Tags › wrong date,")
    screen.wait_for("off by nine")
    screen.press("Ctrl-U", "Enter")
    screen.wait_for("−wrong date")
    screen.type("/tagged:\t\t\r")
    wait_listed(screen, ["agreed"])
    screen.press("Esc")
    wait_listed(screen, NAMES)
    screen.type("/nine\r")
    wait_listed(screen, ["overlooked"])


def test_a_selection_is_tagged_at_once_and_undone_in_a_later_session(assay, study, browse):
    screen = browse()
    screen.press("Space", "Down", "Shift-Down", "Shift-Down", "Shift-Up")
    screen.wait_for("3 selected")
    assert ["✓" in line for line in screen.lines[3:8]] == [True, False, True, True, False]
    screen.type("#odd\r")
    screen.wait_for("Tagged 3 items")
    assert tagged(assay, study, "odd") == ["agreed", "invented", "clean"]
    screen.type("/model:m1 OR id:unrated\r")
    screen.press("Ctrl-A")
    screen.type("#-odd, even\r")
    screen.wait_for("Tagged 4 items: +even, −odd")
    screen.kill()
    assert tagged(assay, study, "odd") == [] and len(tagged(assay, study, "even")) == 4

    screen = browse()
    screen.type("U")
    screen.wait_for("Undone on 4 items")
    assert tagged(assay, study, "odd") == ["agreed", "invented", "clean"] and not tagged(assay, study, "even")


def test_the_inspector_tags_the_item_or_the_span_with_the_text_in_view(assay, study, browse):
    screen = browse("--where", "id:agreed")
    screen.press("Enter")
    screen.wait_for("Raters")
    screen.type("]#")
    screen.wait_for("Tag this item")
    assert "# the span “1923”" in screen.text and "Raters" in screen.text
    assert screen.cell_of("1923").underline
    screen.press("#")
    screen.wait_for("Tag the span “1923”")
    screen.type("year, C#\r")
    screen.wait_for("Tagged the span: +year, +C#")
    screen.type("#whole\r")
    screen.wait_for("Tagged this item")
    screen.press("v", "Right", "#")
    screen.wait_for("Tag the span “1923 near”")
    screen.type("ye\t\r")
    screen.wait_for("Tagged the span: +year")
    given = {(verdict.get("part"), *verdict["tags"]) for verdict in assay.verdicts(study, "tester")}
    assert given == {("19-23", "year"), ("19-23", "C#"), (None, "whole"), ("19-28", "year")}
    screen.press("Enter")
    screen.wait_for("19-23 “1923” #C# #year")


def test_tags_are_counted_merged_and_opened(assay, study, browse):
    assay.run("tag", study, "date", "--where", "model:m1")
    assay.run("tag", study, "year", "--where", "id:unrated")
    screen = browse()
    screen.type("T")
    screen.wait_for("5 outputs by tag")
    screen.type("jrda\t\r")
    screen.wait_for("Merged “year” into “date”")
    assert len(tagged(assay, study, "date")) == 4
    screen.type("u")
    screen.wait_for("no longer called")
    screen.type("j\r")
    wait_listed(screen, ["unrated"])
    screen.press("Esc")
    wait_listed(screen, NAMES)
    screen.type("rtags\r")
    screen.wait_for("0.600")
    screen.press("Enter")
    wait_listed(screen, ["agreed", "invented", "clean"])


def test_the_filter_completes_tags_that_need_quotes(assay, study, browse):
    assay.run("tag", study, "wrong date", "--where", "id:clean")
    assay.run("tag", study, "wrong place", "--where", "id:unrated")
    screen = browse()
    screen.type("/tagged:wr\tp\t")
    screen.wait_for('› tagged:"wrong place"')
    screen.press("Enter")
    wait_listed(screen, ["unrated"])


def test_a_read_only_study_says_so(assay, study, launch):
    (assay.folder / study).chmod(0o444)
    command = ["setpriv", "--bounding-set=-dac_override", BINARY] if os.geteuid() == 0 else [BINARY]
    screen = launch(*command[1:], "open", study, program=command[0])
    screen.wait_for("read-only")
    screen.press("#")
    screen.wait_for("its tags cannot be changed")


@pytest.mark.parametrize("where", ["tagged:ztag", "tag:z*", "znote"])
def test_a_blind_task_cannot_be_filtered_by_tags_or_their_notes(assay, launch, where):
    study = assay.study([packs.output(1)])
    for person in "a1", "a2":
        assay.run("tag", study, "ztag", "--note", "znote", "--where", "", "--as", person)
    screen = launch("open", study, "--task", "spans", "--as", "a1", "--where", where)
    screen.wait_for("matches the filter" if where == "znote" else "this task is blind")


def test_a_blind_filter_finds_only_ones_own_notes(assay, launch):
    rows = [packs.output(1), packs.output(2)]
    for row, person in zip(rows, ["a1", "a2"], strict=True):
        row["verdicts"].append(
            {"rater": person, "task": "spans", "status": "unjudged", "note": f"by{person}"}
        )
    study = assay.study(rows)
    launch("open", study, "--task", "spans", "--as", "a1", "--where", "bya1").wait_for(packs.OUTPUT)
    launch("open", study, "--task", "spans", "--as", "a1", "--where", "bya2").wait_for("matches the filter")


def test_the_prompt_survives_any_size(browse):
    screen = browse()
    screen.type("#a\r\r#b")
    screen.wait_for("Tag this item")
    for size in (1, 1), (3, 10), (8, 30), (24, 80):
        screen.resize(*size)
    screen.wait_for("Tags › a, b")
