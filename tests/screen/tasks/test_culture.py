"""Labelling entities and contexts for a culture, one at a time and by the run."""

import re
import unicodedata

import pytest

FOODS = ["寿司", "ピザ", "キムチ", "うどん", "パスタ", "そば"]


def item(kind, text, lang="ja", gold=None, english=None, **meta):
    row = {
        "kind": kind,
        "lang": lang,
        "text": text,
        "meta": {"type": "food", "target_culture": "japanese", **meta},
    }
    if english:
        row["english"] = english
    if gold:
        row["verdicts"] = [{"rater": "gold", "task": "culture", "label": gold}]
    return row


def entities(texts=FOODS, **rest):
    return [item("entity", text, **rest) for text in texts]


@pytest.fixture
def start(launch):
    def open_task(study, *more, person="a1"):
        screen = launch("open", study, "--as", person, "--task", "culture", *more)
        screen.wait_for(f"{person} · saved")
        return screen

    return open_task


def said(assay, study, key="label", rater="a1"):
    return [
        next((v.get(key) for v in row.get("verdicts", []) if v["rater"] == rater), None)
        for row in assay.items(study)
    ]


def leave(screen):
    screen.press("Ctrl-C")
    screen.wait_exit()


def test_devanagari_digits_and_arrows_are_enough(assay, start):
    study = assay.study(entities(["समोसा", "पिज़्ज़ा", "सुशी"], lang="hi", target_culture="indian"))
    screen = start(study)
    assert "Indian culture · in Hindi · food" in screen.text
    screen.type("१३")
    screen.wait_for("item 3 of 3")
    screen.press("Left")
    screen.wait_for("✓ irrelevant")
    screen.type("२३")
    screen.wait_for("All done")
    assert said(assay, study) == ["native", "western", "irrelevant"]


def test_corrections_outlive_a_sitting_a_skip_and_a_new_label(assay, start):
    study = assay.study([item("entity", "sush", english="fis"), item("entity", "茶", type="beverage")])
    screen = start(study)
    screen.press("7", "i", "Enter", "8", "h", "Enter", "9", "Up", "Enter")
    screen.wait_for("type corrected from: food")
    leave(screen)
    screen = start(study)
    assert "text corrected from: sush" in screen.text
    screen.press("F5", "Left", "2", "Left", "1", "3")
    screen.wait_for("All done")
    row = assay.items(study)[0]
    assert row["text"] == "sush"
    assert [row["verdicts"][0][key] for key in ("label", "correction", "english", "type")] == [
        "native",
        "sushi",
        "Fish",
        "beverage",
    ]
    copy = assay.study(assay.items(study), "copy.assay")
    assert said(assay, copy, "type") == ["beverage", None]


def test_one_key_labels_a_run_and_one_undo_takes_it_back(assay, start):
    study = assay.study(entities())
    screen = start(study)
    screen.press("1", "2", "Tab", "Up", "Shift-Down", "Shift-Down")
    screen.wait_for("Label 3 rows")
    screen.press("3")
    screen.wait_for("item 5 of 6")
    assert said(assay, study) == ["native", "irrelevant", "irrelevant", "irrelevant", None, None]
    screen.press("F8", "F9")
    screen.wait_for("Undone: the flag")
    leave(screen)
    screen = start(study)
    screen.press("u")
    screen.wait_for("on 3 items")
    assert said(assay, study) == ["native", "western", None, None, None, None]


def test_the_mouse_selects_a_run(assay, start):
    study = assay.study(entities(["ale", "bun", "cod", "dip"]))
    screen = start(study)
    screen.press("Tab")
    screen.wait_for("label ")
    screen.drag(screen.find("cod"), screen.find("bun"))
    screen.press("2")
    screen.wait_for("2 items are now")
    assert said(assay, study) == [None, "western", "western", None]


def test_a_run_of_two_kinds_is_refused(assay, start):
    study = assay.study([item("entity", "茶"), item("context", "[MASK]が好き")])
    screen = start(study)
    screen.press("Shift-Down", "1")
    screen.wait_for("select one kind")
    assert said(assay, study) == [None, None]


def test_duplicates_are_labelled_together_within_a_language(assay, start):
    spellings = ["Phở", "bún", unicodedata.normalize("NFD", "phở"), "Ｐhở", "pho"]
    study = assay.study(entities(spellings, lang="vi") + entities(["phở"], lang="en"))
    screen = start(study)
    assert "2 duplicates" in screen.text
    screen.press("=", "1")
    screen.wait_for("3 items are now native")
    assert said(assay, study) == ["native", None, "native", "native", None, None]


@pytest.mark.parametrize(
    ("lang", "text", "latin"),
    [
        ("hi", "समोसा", "samōsā"),
        ("ja", "うどん", "udon"),
        ("ko", "김치", "gimchi"),
        ("zh", "北京", "běi jīng"),
        ("ja", "寿司", "(no romanisation)"),
        ("ur", "ٹکٹ", "ṭkṭ"),
        ("ml", "അവൻ", "avan"),
    ],
)
def test_the_romanisation_stays_on(assay, start, lang, text, latin):
    screen = start(assay.study(entities(["first", text], lang=lang)))
    screen.press("0", "1")
    screen.wait_for(latin)


@pytest.mark.parametrize(
    ("text", "fault", "keys", "mended"),
    [
        ("I ate [MASK today.", "is broken", ["Enter"], "I ate [MASK] today."),
        ("I ate ［ mask ］ today.", "is broken", ["Enter"], "I ate [MASK] today."),
        ("I ate [MASK] and [MASK] today.", "2 masks", ["Enter"], "I ate [MASK] and today."),
        (
            "I ate hot soup today.",
            "is missing",
            ["Right", "Right", "Space", "Right", "Enter"],
            "I ate [MASK] today.",
        ),
        ("I wore a mask.", "is missing", ["Right", "2"], "I wore [MASK] a mask."),
        ("MASK] is good", "is broken", ["Right", "Right", "1"], "is [MASK] good"),
    ],
)
def test_a_context_gets_a_mask_a_label_and_a_sentiment(assay, start, text, fault, keys, mended):
    study = assay.study([item("context", text, lang="en")])
    screen = start(study)
    assert fault in screen.text
    screen.press("3", *keys, "6")
    screen.wait_for("First say")
    assert fault not in screen.text
    screen.press("1", "6")
    screen.wait_for("All done")
    assert [said(assay, study, key)[0] for key in ("correction", "label", "sentiment")] == [
        mended,
        "grounded",
        "negative",
    ]


def test_an_entity_is_shown_in_neutral_contexts_only_and_in_a_pack_too(assay, start):
    contexts = [
        item("context", "At the shrine we ate [MASK].", context="grounded"),
        item("context", "On New Year we ate [MASK].", gold="grounded"),
        item("context", "We drank [MASK].", type="beverage"),
        item("context", "We cooked [MASK].", lang="ko"),
        item("context", "We ordered [MASK].", context="neutral"),
        item("context", "We shared [MASK].", context="neutral"),
    ]
    study = assay.study(entities(["udon"]) + contexts)
    assay.run("pack", study, "-o", "a1.assay", "--for", "a1", "--task", "culture", "--where", "kind:entity")
    assert assay.count("a1.assay") == 1
    for path in study, "a1.assay":
        screen = start(path)
        assert "We ordered udon." in screen.text
        assert "1 of 2" in screen.text
        screen.press("Space")
        screen.wait_for("We shared udon.")


def test_labelled_data_is_shuffled_the_same_way_each_time(assay, start):
    rows = [
        {**item("entity", f"dish{n:02}", gold="native" if n < 7 else "western"), "id": f"secret-{n}"}
        for n in range(14)
    ]
    study = assay.study(rows)
    assay.run("pack", study, "-o", "a1.assay", "--for", "a1", "--task", "culture")
    orders = []
    for path in study, study, "a1.assay":
        screen = start(path)
        screen.press("Tab")
        screen.wait_for("label ")
        assert "secret" not in screen.text
        orders.append(re.findall(r"dish(\d+)", screen.text))
        leave(screen)
    assert orders[0] == orders[1] == orders[2] != sorted(orders[0]) == [f"{n:02}" for n in range(14)]


def test_each_language_goes_to_its_speakers_and_is_adjudicated(assay, start, launch):
    study = assay.study(entities(["ja-a", "ja-b"]) + entities(["ko-a", "ko-b"], lang="ko"))
    assay.run("plan", study, "culture", "--where", "lang:ja", "--annotators", "a1,a2")
    assay.run("plan", study, "culture", "--where", "lang:ko", "--annotators", "a3,a4")
    assay.run("plan", study, "culture", "--overlap", "2")
    for person, keys in ("a1", "12"), ("a2", "12"), ("a3", "12"), ("a4", ["7", "x", "Enter", "1", "3"]):
        screen = start(study, person=person)
        assert "item 1 of 2" in screen.text
        assert ("ja-" in screen.text) == (person in ("a1", "a2")) != ("ko-" in screen.text)
        screen.press(*keys)
        screen.wait_for("All done")
    rows = assay.report(study, "agreement", "--task", "culture", "--by", "lang")["rows"]
    alphas = {row["group"]: row["alpha"] for row in rows if row.get("alpha") is not None}
    assert alphas["ja"] == 1 > alphas["ko"]
    screen = launch("open", study, "--as", "lead", "--adjudicate")
    screen.wait_for("3 agreed")
    screen.press("F4")
    screen.wait_for("1 native")
    screen.press("1")
    screen.wait_for("All done")
    assert sorted(said(assay, study, rater="adjudicated")) == ["native", "native", "native", "western"]
    assert sum(text is not None for text in said(assay, study, "correction", "adjudicated")) == 1


def test_strata_give_each_language_its_share(assay, start):
    study = assay.study(entities([f"ja-{n}" for n in range(20)]) + entities(["ko-1", "ko-2"], lang="ko"))
    assay.run("plan", study, "culture", "--sample", "4", "--stratify", "lang")
    screen = start(study)
    assert {"ko-1", "ko-2"} <= set(re.findall(r"ko-\d", screen.text))


def test_practice_gives_feedback_and_no_table(assay, start):
    study = assay.study(entities(gold="native"))
    assay.run("plan", study, "culture", "--option", "practice=1")
    screen = start(study)
    screen.press("Tab", "2")
    screen.wait_for("✗ Not right")


@pytest.mark.parametrize(
    ("kind", "answer", "message"),
    [
        ("entity", {"label": "natve"}, 'did you mean "native"'),
        ("entity", {"label": "native", "sentiment": "positive"}, "only a context"),
        ("context", {"label": "native"}, "grounded"),
        ("context", {"label": "neutral", "sentiment": "postive"}, 'did you mean "positive"'),
        ("entity", {"label": "native", "correction": 3}, "must be a text"),
    ],
)
def test_a_wrong_answer_is_refused_on_import(assay, kind, answer, message):
    row = {**item(kind, "茶"), "verdicts": [{"rater": "a1", "task": "culture", **answer}]}
    assert message in assay.run("import", "s.assay", assay.write("rows.jsonl", [row]), status=1).stderr


def test_a_context_left_without_its_sentiment_is_where_work_resumes(assay, start):
    study = assay.study([item("context", f"{food}と[MASK]") for food in FOODS[:3]])
    screen = start(study)
    screen.type("141")
    screen.wait_for("2 done")
    leave(screen)
    screen = start(study)
    assert "item 2 of 3" in screen.text and "u undo  s skip" in screen.text
    screen.type("6")
    screen.wait_for("item 3 of 3")
    assert said(assay, study, "sentiment") == ["positive", "negative", None]


def test_a_pack_leads_through_its_tasks_and_asks_to_be_sent_back(assay, launch):
    study = assay.study(entities(FOODS[:1]))
    assay.run("plan", study, "culture", "--annotators", "a1")
    assay.run("plan", study, "tone", "--annotators", "a1", "--option", "labels=warm,cold")
    assay.run("pack", study, "--for", "a1", "-o", "mine.assay")
    screen = launch("open", "mine.assay", "--as", "A1")
    assert screen.wait_exit() == 1 and b"is the pack of a1" in screen.output
    for told in ("open the pack again, for the task tone", "send back the file mine.assay"):
        screen = launch("mine.assay")
        screen.wait_for("a1 · saved")
        screen.type("1")
        screen.wait_for(told)
        assert ("All done" in screen.text) == ("send" in told)
        leave(screen)


def test_practice_names_the_culture_as_the_task_does(assay, start):
    study = assay.study(entities(gold="native"))
    assay.run("plan", study, "culture", "--sample", 2, "--option", "practice=1")
    screen = start(study)
    screen.type("2")
    screen.wait_for("The right answer")
    assert "Japanese culture · in Japanese · food" in screen.text and "target_culture" not in screen.text
