"""Marking spans: selecting, labelling, linking, drafts and suggestions."""

import sqlite3

import pytest

SOURCE = "The ferry sails at nine. It takes forty cars."
OUTPUT = "Ferry leaves at noon. It has a cinema."


def at(text, part):
    return {"start": text.index(part), "end": text.index(part) + len(part)}


def item(name, *verdicts):
    row = {"id": name, "lang": "en", "question": f"Timetable {name}?", "source": SOURCE, "output": OUTPUT}
    return row | {"meta": {"model": "albatross"}, "verdicts": list(verdicts)}


def rater(name, **more):
    spans = [at(OUTPUT, "noon") | {"label": "conflict"}, at(OUTPUT, "a cinema") | {"label": "baseless"}]
    return {"rater": name, "task": "spans", "spans": spans} | more


@pytest.fixture
def study(assay):
    verdicts = rater("gold"), rater("sextant", origin="machine"), rater("a9")
    return assay.study([item(name, *verdicts) for name in ("one", "two", "three")])


@pytest.fixture
def start(launch):
    def open_task(study, *flags, person="a1", **options):
        screen = launch("open", study, "--as", person, "--task", "spans", *flags, **options)
        screen.wait_for(f"{person} · saved")
        return screen

    return open_task


@pytest.fixture
def leave(assay):
    """Quits, and gives a1's verdicts."""

    def quit_and_read(screen, study):
        screen.press("q")
        assert screen.wait_exit() == 0
        return assay.verdicts(study, "a1")

    return quit_and_read


def marked(verdict):
    return [(OUTPUT[span["start"] : span["end"]], span["label"]) for span in verdict["spans"]]


def links(verdict):
    return [SOURCE[link["start"] : link["end"]] for link in verdict["spans"][0].get("evidence", [])]


@pytest.mark.parametrize(
    ("text", "lang", "keys", "offsets"),
    [
        ("🚀 rocket", "en", [], (2, 8)),
        ("a\r\nb", "en", ["Right"], (3, 4)),
        ("北京10元", "zh", ["Right"], (2, 4)),
        ("北京10元", "zh", [".", ".", ".", "v", "."], (2, 4)),
        ("Kim, hi", "en", ["v"], (0, 3)),
        ("Kim, hi", "en", ["v", ".", "."], (0, 4)),
    ],
)
def test_just_what_is_selected_is_marked(assay, start, leave, text, lang, keys, offsets):
    study = assay.study([{"lang": lang, "output": text}])
    screen = start(study)
    screen.press(*keys, "1")
    screen.wait_for("1 so far")
    assert screen.runs(underline=True) == [text[slice(*offsets)]]
    screen.press("Enter")
    (verdict,) = leave(screen, study)
    assert [(span["start"], span["end"]) for span in verdict["spans"]] == [offsets]
    assert assay.items(study)[0]["output"] == text


def test_urdu_words_keep_their_order_in_every_view(assay, start, launch, leave):
    text = "ایک دو تین"
    study = assay.study([{"id": "u", "lang": "ur", "output": text}])
    screen = start(study)
    words = screen.lines[2].strip("│ ").split()
    assert [word[0] for word in words] == ["\ufee6", "\ufeed", "\ufb8f"]
    screen.press("Left", "1")
    screen.wait_for("1 so far")
    assert screen.runs(underline=True) == [words[1]]
    assert screen.lines[2].strip("│ ").split() == words
    screen.press("[", "]")
    screen.wait_for("conflict  " + " ".join(words))
    screen.press("u", "u", "Enter")
    assert [(s["start"], s["end"]) for s in leave(screen, study)[0]["spans"]] == [(4, 6)]
    screen = launch("open", study, "--ref", "a1")
    screen.wait_for(" ".join(words))
    screen.press("Enter")
    screen.wait_for("Raters")
    assert " ".join(words) in screen.text
    shown = assay.run("show", study, "u", "--ref", "a1").stdout
    assert sorted(text.split(), key=shown.index) == text.split()


def test_sentences_and_the_mouse_select(study, start, leave):
    screen = start(study)
    screen.press("End", "V", "2", "Enter", "V", "V", "1", "Enter")
    screen.wait_for("item 3 of 3")
    row, col = screen.find("leaves")
    screen.drag((row, col + 1), (row, col + 6))
    screen.press("b")
    screen.click(*screen.find("noon"), times=2)
    screen.press("c")
    assert list(map(marked, leave(screen, study))) == [
        [("It has a cinema.", "baseless")],
        [(OUTPUT, "conflict")],
        [("eaves", "baseless"), ("noon", "conflict")],
    ]


def test_a_link_and_a_note_survive_resizing_and_relabelling(study, start, leave):
    screen = start(study)
    screen.type("lll1\tllll\rawrong hour\r[[{2=]")
    screen.wait_for("baseless  at noon.  → nine  note: wrong hour")
    (verdict,) = leave(screen, study)
    assert marked(verdict) == [("at noon.", "baseless")]
    assert links(verdict) == ["nine"]
    assert verdict["spans"][0]["note"] == "wrong hour"


def test_a_likely_place_is_linked_in_one_key_and_is_no_suggestion(study, start, leave):
    screen = start(study)
    screen.press("1")
    screen.wait_for("³ferry")
    screen.press("3")
    screen.wait_for("→ ferry")
    screen.type("\tGhvl\r")
    screen.wait_for("→ ferry  → forty cars")
    screen.press("3")
    screen.wait_gone("→ ferry")
    (verdict,) = leave(screen, study)
    assert links(verdict) == ["forty cars"]
    assert (verdict["offered"], verdict["visible"]) == (["lexical"], [])
    assert "suggestions" not in verdict


def test_a_link_is_removed_in_the_input_or_as_the_latest(study, start, leave):
    screen = start(study)
    screen.type("1\t\r\tl\r\tG\rX\tgx\t")
    assert links(leave(screen, study)[0]) == ["ferry"]


def test_clean_is_said_aloud_and_differs_from_a_skip(study, start, leave):
    screen = start(study)
    screen.press("Enter")
    screen.wait_for("0 says that the output is clean")
    screen.press("0", "s", "1", "0")
    screen.wait_for("An output with spans is not clean")
    clean, skipped, draft = leave(screen, study)
    assert (clean.get("status"), clean["spans"]) == (None, [])
    assert (skipped["status"], skipped.get("spans")) == ("skipped", None)
    assert draft["status"] == "unjudged"


def test_a_draft_survives_a_kill_and_counts_for_nothing(assay, study, start):
    screen = start(study)
    screen.type("nlll1Gvh2")
    screen.wait_for("2 so far")
    screen.kill()
    for query in "rater:a1", "label:a1=conflict", "missed:a1", "disagree:a1,gold":
        assert assay.count(study, query) == 0
    assert [row["n"] for row in assay.report(study, "spans", "--rater", "a1")["rows"]] == [0]
    assay.run("import", "copy.assay", assay.write("all.jsonl", assay.export(study)))
    assert assay.verdicts("copy.assay", "a1") == assay.verdicts(study, "a1")
    screen = start(study)
    assert "item 2 of 3" in screen.text
    assert "2 so far" in screen.text
    screen.press("Enter")
    screen.wait_for("item 3 of 3")
    assert [row["f1"] for row in assay.report(study, "spans", "--rater", "a1")["rows"]] == [1]


def test_undo_goes_edit_by_edit_and_then_to_earlier_items(study, start, leave):
    screen = start(study)
    screen.type("1]\r2x")
    for step, shown in [
        ("deleting a span", "baseless  Ferry"),
        ("marking a span", "Nothing is marked"),
        ("finishing with 1 span", "item 1 of 3"),
        ("the last edit", "conflict  Ferry  "),
    ]:
        screen.press("u")
        screen.wait_for(f"Undone: {step}")
        assert shown in screen.text
    assert list(map(marked, leave(screen, study))) == [[("Ferry", "conflict")]]


def test_a_finished_item_stays_finished_until_its_last_span_goes(assay, study, start):
    screen = start(study)
    screen.press("1", "Enter", "p", "2")
    screen.wait_for("✓ 1 span: baseless")
    assert assay.count(study, "rater:a1") == 1
    screen.press("x")
    screen.wait_for("Nothing is marked yet")
    assert assay.count(study, "rater:a1") == 0


def test_a_skip_keeps_the_spans_and_is_no_answer(assay, study, start, leave):
    screen = start(study)
    screen.press("1", "s")
    (verdict,) = leave(screen, study)
    assert (verdict["status"], marked(verdict)) == ("skipped", [("Ferry", "conflict")])
    assert assay.count(study, "label:a1=conflict") == 0


def test_enter_in_a_note_and_a_paste_finish_nothing(study, start, leave):
    screen = start(study)
    screen.paste("q123")
    screen.wait_for("Nothing here takes pasted text")
    screen.type("2a寿司")
    screen.paste("q123")
    screen.press("Enter")
    screen.wait_for("note: 寿司q123")
    assert "item 1 of 3" in screen.text
    (verdict,) = leave(screen, study)
    assert (verdict["status"], marked(verdict)) == ("unjudged", [("Ferry", "baseless")])


def test_nothing_of_a_colleague_shows(study, start):
    first = start(study, person="a2")
    first.type("1adubious\r\r")
    first.wait_for("1 done")
    screen = start(study)
    assert "item 1 of 3" in screen.text
    assert "Nothing is marked yet" in screen.text
    assert screen.runs(underline=True) == []
    for secret in "a2", "a9", "gold", "sextant", "dubious", "albatross", "✓":
        assert secret.encode() not in screen.output


def test_suggestions_are_decided_in_one_key_and_counted(study, start, leave):
    screen = start(study, "--option", "suggest=sextant")
    screen.wait_for("?noon")
    screen.press("r")
    screen.wait_for("sextant suggests 1 more")
    screen.kill()
    screen = start(study, "--option", "suggest=sextant")
    screen.wait_for("sextant suggests 1 more")
    screen.press("y", "S", "Enter")
    (verdict,) = leave(screen, study)
    assert marked(verdict) == [("a cinema", "baseless")]
    assert verdict["visible"] == ["sextant"]
    assert (verdict["suggestions"]["accepted"], verdict["suggestions"]["rejected"]) == (1, 1)


def test_seeing_suggestions_outlives_a_kill_and_undo(study, start, leave):
    screen = start(study)
    screen.press("1", "S")
    screen.wait_for("lexical suggests")
    screen.kill()
    screen = start(study)
    screen.press("u")
    screen.wait_for("Undone: marking a span")
    assert "lexical" not in screen.text
    screen.press("0", "0")
    seen, unseen = leave(screen, study)
    assert (seen["visible"], unseen["visible"]) == (["lexical"], [])
    assert seen["suggestions"] == {"accepted": 0, "rejected": 0, "decided": []}


@pytest.mark.parametrize("name", ["gold", "a9", "nobody"])
def test_only_a_scorer_may_suggest(study, launch, name):
    screen = launch("open", study, "--as", "a1", "--task", "spans", "--option", f"suggest={name}")
    assert screen.wait_exit() == 1
    assert b"only a scorer may suggest" in screen.output


def test_a_failed_save_shows_no_span_and_keeps_the_selection(assay, study, start):
    screen = start(study)
    database = sqlite3.connect(assay.folder / study, isolation_level=None)
    database.execute("ALTER TABLE verdict RENAME TO away")
    screen.press("v", "Right", "1")
    screen.wait_for("a1 · NOT saved")
    assert "Nothing is marked yet" in screen.text
    database.execute("ALTER TABLE away RENAME TO verdict")
    database.close()
    screen.press("1")
    screen.wait_for("1 so far")
    assert "conflict  Ferry leaves" in screen.text


@pytest.mark.parametrize("size", [(48, 160), (30, 60), (8, 20), (2, 3)])
def test_any_size_works(study, start, leave, size):
    screen = start(study, "--option", "suggest=sextant")
    screen.resize(*size)
    screen.press("1", "Tab", "Enter", "t", "T")
    assert links(leave(screen, study)[0]) == ["The"]


def test_an_empty_output_can_only_be_clean(assay, start, leave):
    study = assay.study([{"source": SOURCE, "output": " "}])
    screen = start(study)
    screen.type("V1")
    screen.wait_for("no text here to mark")
    screen.press("0")
    assert leave(screen, study)[0]["spans"] == []


def test_under_a_plan_a_draft_is_not_done(assay, start):
    study = assay.study([item(name) for name in ("one", "two", "three")])
    assay.run("plan", study, "spans", "--sample", 2)
    screen = start(study)
    screen.press("1")
    screen.wait_for("1 so far")
    assert "0/2 done" in screen.text
    assert assay.count(study, "is:todo") == 2
    screen.press("Enter", "0")
    screen.wait_for("2 outputs judged or skipped")
