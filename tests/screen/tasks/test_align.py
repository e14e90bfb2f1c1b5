"""Grading alignments, and the frame that all task screens share."""

import json
import re
import sqlite3

import pytest
from support.masked import AS_IS, install

SOURCE = "The ferry sails at nine.\n" + "Gulls circle the pier.\n" * 40 + "It takes forty cars."
OUTPUT = "Ferry leaves at noon."
WORDS = {"Ferry": "0-5", "leaves": "6-12", "noon": "16-20"}


def at(text, word):
    return {"start": text.index(word), "end": text.index(word) + len(word)}


def scorer(name, flagged=()):
    places = {"Ferry": ["ferry", "cars"], "leaves": ["sails"], "noon": ["nine"]}
    words = [
        at(OUTPUT, word) | {"support": 0.5, "evidence": [at(SOURCE, place) for place in places[word]]}
        for word in WORDS
    ]
    return {"rater": name, "task": "spans", "spans": [at(OUTPUT, word) for word in flagged], "words": words}


GOLD = {"rater": "gold", "task": "spans", "spans": [at(OUTPUT, "noon") | {"label": "conflict"}]}


def item(name, *verdicts):
    verdicts = list(verdicts or [GOLD, scorer("sextant")])
    row = {"id": name, "lang": "en", "question": f"Timetable {name}?", "source": SOURCE, "output": OUTPUT}
    return row | {"meta": {"model": "albatross"}, "verdicts": verdicts}


@pytest.fixture
def study(assay):
    return assay.study([item("one"), item("two")])


@pytest.fixture
def start(launch):
    def open_task(study, person="a1", **options):
        screen = launch("open", study, "--as", person, "--task", "align", **options)
        screen.wait_for(f"{person} · saved")
        return screen

    return open_task


def grades(assay, study, person="a1"):
    return [(v["part"], v.get("grade")) for v in assay.verdicts(study, person)]


def test_shows_the_word_the_call_the_places_and_the_rubric(study, start):
    screen = start(study)
    assert screen.runs(reverse=True) == ["Ferry"]
    assert "predicted: faithful  reference: faithful" in screen.text
    assert "¹ferry" in screen.text
    assert "It takes forty cars" in screen.text
    for meaning in (
        "3 one place is the exact",
        "2 one is in its sentence",
        "1 all places",
        "0 the prediction is wrong",
    ):
        assert meaning in screen.text
    assert "press 0" not in screen.text
    screen.press("e")
    screen.wait_for("²cars")
    screen.press("Right", "Right")
    screen.wait_for("predicted: faithful  reference: conflict  → so press 0")


@pytest.mark.parametrize("planned", [False, True])
def test_every_grade_survives_a_kill(assay, study, start, planned):
    if planned:
        assay.run("plan", study, "align", "--sample", 2, "--words", 3, "--of", "sextant")
    screen = start(study)
    screen.press("3", "2", "0", "1")
    screen.wait_for("4/6 done" if planned else "4 done")
    screen.kill()
    assert sorted(grades(assay, study)) == [("0-5", 1), ("0-5", 3), ("16-20", 0), ("6-12", 2)]
    screen = start(study)
    assert "item 2 of 2" in screen.text
    assert screen.runs(reverse=True) == ["leaves"]
    screen.press("Left")
    screen.wait_for("✓ grade 1, faithful")
    screen.press("Left")
    screen.wait_for("✓ grade 0, conflict")


def test_an_undone_grade_is_not_exported(assay, study, start):
    screen = start(study)
    screen.press("3", "u")
    screen.wait_for("Undone: grade 3")
    assert grades(assay, study) == []
    screen.press("1")
    screen.wait_for("Word 2 of 3")
    assert grades(assay, study) == [("0-5", 1)]


def test_undo_reaches_into_an_earlier_sitting(assay, study, start):
    screen = start(study)
    screen.press("3", "2", "1", "q")
    assert screen.wait_exit() == 0
    screen = start(study)
    screen.press("u")
    screen.wait_for("Undone: grade 1")
    assert "item 1 of 2" in screen.text
    assert screen.runs(reverse=True) == ["noon"]
    screen.press("u", "u", "u")
    screen.wait_for("Nothing to undo")
    assert grades(assay, study) == []


def test_nothing_of_a_colleague_a_scorer_or_a_model_shows(study, start):
    first = start(study)
    first.press("!", "m")
    first.type("dubious\r32")
    first.wait_for("2 done")
    screen = start(study, "a2")
    assert "Word 1 of 3" in screen.text
    screen.press("/")
    screen.type("model:albatross\r")
    screen.wait_until(lambda s: s.runs(test=lambda cell: cell.fg == 210), "the filter to be refused")
    assert "item 1 of 2 · model" not in screen.text
    for secret in "sextant", "dubious", "flagged  ", "✓", "a1":
        assert secret.encode() not in screen.output


def test_without_a_reference_the_type_comes_first_and_once(assay, start):
    study = assay.study([item("one", scorer("sextant"), scorer("compass", ["Ferry"]))])
    assay.run("plan", study, "align", "--of", "sextant", "--of", "compass")
    screen = start(study)
    screen.press("3")
    screen.wait_for("Give the word's type first")
    assert "predicted:" not in screen.text
    assert "¹" not in screen.text
    screen.press("b", "u")
    screen.wait_for("Undone: the word's type")
    screen.press("f")
    screen.wait_for("your type: faithful")
    for number in 1, 2:
        screen.wait_for(f"Word 1 of 3 · alignment {number} of 2")
        assert "your type: faithful" in screen.text
        screen.press("0" if "predicted: hallucinated" in screen.text else "3")
    screen.wait_for("What type is this word?")
    saved = assay.verdicts(study, "a1")
    assert [v["type"] for v in saved] == ["faithful"] * 2
    means = {row["of"]: row["mean"] for row in assay.report(study, "align")["rows"]}
    assert means == {"sextant": 3, "compass": 0}
    assert b"sextant" not in screen.output
    assert b"compass" not in screen.output


def test_a_note_and_a_paste_never_grade(assay, study, start):
    screen = start(study)
    screen.paste("q123")
    screen.wait_for("Nothing here takes pasted text")
    screen.press("m")
    screen.type("寿司 3\r")
    screen.wait_for("note: 寿司 3")
    assert "Word 1 of 3" in screen.text
    assert grades(assay, study) == [("0-5", None)]
    screen.press("2")
    screen.wait_for("Word 2 of 3")
    assert [(v["grade"], v["note"]) for v in assay.verdicts(study, "a1")] == [(2, "寿司 3")]


def test_flags_and_skips_can_be_found_again(study, start):
    screen = start(study)
    screen.press("s", "n", "!")
    screen.wait_for("! flagged")
    screen.type("/is:skipped\r")
    screen.wait_for("item 1 of 1 · is:skipped")
    screen.press("Left")
    screen.wait_for("✓ skipped")
    screen.press("/", "Ctrl-U")
    screen.type("is:flagged\r")
    screen.wait_for("! flagged")
    screen.press("u")
    screen.wait_for("Undone: the flag")


def test_the_end_is_announced_and_takes_no_more_grades(assay, study, start):
    screen = start(study)
    screen.type("3333330")
    screen.wait_for("All done")
    screen.press("Enter")
    screen.wait_for("✓ grade 3, conflict")
    assert [grade for _, grade in grades(assay, study)] == [3] * 6
    assert "All done" in start(study).text


def test_a_failed_save_is_loud_and_the_same_key_tries_again(assay, study, start):
    screen = start(study)
    database = sqlite3.connect(assay.folder / study, isolation_level=None)
    database.execute("ALTER TABLE verdict RENAME TO away")
    screen.press("3", "1")
    screen.wait_for("a1 · NOT saved")
    assert "Word 1 of 3" in screen.text
    database.execute("ALTER TABLE away RENAME TO verdict")
    (before,) = database.execute("SELECT count(*) FROM verdict").fetchone()
    screen.press("3")
    screen.wait_for("a1 · saved")
    assert database.execute("SELECT count(*) FROM verdict").fetchone() == (before + 1,)
    database.close()
    screen.press("Left")
    screen.wait_for("✓ grade 3")


def test_the_guideline_is_one_key_away(study, start):
    screen = start(study)
    screen.press("i")
    screen.wait_for("What you are grading")
    screen.press("3", "Esc")
    screen.wait_gone("What you are grading")
    assert "Word 1 of 3" in screen.text


def test_tab_chooses_the_pane_that_scrolls_and_a_click_the_word(study, start):
    screen = start(study)
    screen.press("End")
    screen.wait_gone("Timetable one?")
    screen.press("Tab", "Home")
    screen.click(*screen.find("noon"))
    screen.wait_for("Word 3 of 3")


def test_urdu_words_keep_their_order(assay, start):
    text = "کتاب قلم دریا"
    word = {"start": 5, "end": 8}
    mine = {"rater": "sextant", "task": "spans", "spans": [], "words": [word | {"evidence": [word]}]}
    gold = {"rater": "gold", "task": "spans", "spans": []}
    screen = start(assay.study([{"lang": "ur", "source": text, "output": text, "verdicts": [gold, mine]}]))
    plain = screen.lines[2].split("│")[1].replace("▸", " ").split()
    screen.press("Right")
    screen.wait_for("Word 2 of 3")
    assert screen.runs(reverse=True) == [plain[1]]
    assert [len(word) for word in plain] == [4, 3, 4]
    quoted = next(line for line in screen.lines if "▸¹" in line)
    for shown in *screen.lines[2].split("│")[1:3], quoted:
        assert sorted(plain, key=shown.index) == plain


@pytest.mark.parametrize("size", [(48, 160), (30, 60), (8, 20), (2, 3)])
def test_any_size_works(assay, study, start, size):
    screen = start(study)
    screen.resize(*size)
    screen.press("3", "e", "q")
    assert screen.wait_exit() == 0
    assert grades(assay, study) == [("0-5", 3)]


def test_the_scorer_keeps_ahead_while_no_key_is_pressed(assay, start):
    study = assay.study([item(str(number), GOLD) for number in range(40)])
    screen = start(study)
    screen.type("n" * 10)
    screen.wait_for("item 11 of")
    screen.wait_until(lambda _: assay.count(study, "rater:lexical") == 26, "sixteen items to be scored ahead")
    screen.type("n" * 20 + "3")
    screen.wait_for("item 31 of 40 · 1 done")
    assert assay.count(study, "is:conflict") == 0


def test_exact_calls_are_graded_in_a_pack_and_reported(assay, start):
    masked = install(assay)
    study = assay.study([{"id": "one", "source": OUTPUT, "output": OUTPUT, "verdicts": [GOLD]}])
    assay.run("score", study, masked, *AS_IS, "--option=threshold=1")
    assay.run("plan", study, "align", "--of", masked, "--annotators=a1")
    exact = {verdict["id"] for verdict in assay.verdicts(study, masked) if "part" in verdict}
    assay.run("pack", study, "--for=a1", "-o", "a1.assay")
    screen = start("a1.assay")
    assert "predicted: hallucinated" in screen.text and "¹" in screen.text
    screen.press("0", "0", "2")
    screen.wait_for("3/3")
    screen.kill()
    assay.run("merge", study, "a1.assay")
    [row] = [row for row in assay.report(study, "align")["rows"] if row["type"] == "all"]
    assert (row["of"], row["grade_0"], row["grade_2"]) == (masked, 2, 1)
    assert {verdict["of"] for verdict in assay.verdicts(study, "a1")} == exact


def test_a_grader_disputes_the_references_type(assay, study, start):
    screen = start(study)
    screen.press("Right", "Right")
    screen.wait_for("so press 0")
    screen.press("7")
    screen.wait_for("you dispute the reference: conflict")
    assert "your type: faithful" in screen.text
    assert "so press 0" not in screen.text
    screen.press("3")
    screen.wait_for("Word 1 of 3")

    def report(*options):
        return json.loads(assay.run("report", study, "align", "--format", "json", *options).stdout)

    def disputed(table):
        return {row["type"]: row["disputed"] for row in table["rows"] if row["n"]}

    assert disputed(report()) == {"faithful": 1, "all": 1}
    assert any("go by the type that most graders gave" in note for note in report()["notes"])
    assert disputed(report("--option", "types=reference")) == {"conflict": 1, "all": 1}
    [row] = report("--option", "disputes=true")["rows"]
    assert [row[key] for key in ("id", "word", "reference", "rater", "type")] == [
        "one",
        "noon",
        "conflict",
        "a1",
        "faithful",
    ]


def test_words_that_claim_nothing_are_not_drawn(assay):
    output = (
        "<think>Gulls matter.</think>\nHere is an overview:\n\n## Timetable\n\n"
        "1. Based on the passages, the **ferry** sails [1].\n"
        "2. It takes cars according to passage 2.\n\nLet me know if you need more details!"
    )
    study = assay.study([{"id": "one", "lang": "en", "source": SOURCE, "output": output}])
    assay.run("plan", study, "align", "--words", "50")
    parts = re.findall(r'"part": ?"(\d+)-(\d+)"', assay.run("export", study).stdout)
    assert [output[int(a) : int(b)] for a, b in parts] == ["ferry", "sails", "takes", "cars"]
