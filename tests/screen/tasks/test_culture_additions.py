"""Adding entities and contexts on the culture screen, and getting them home."""

import csv
import itertools
import json
import shutil
import sqlite3

import pytest
from support.llm import add_endpoint, chatting


def item(kind, text, gold=None, lang="ja", type_="food"):
    row = {"kind": kind, "lang": lang, "text": text, "meta": {"type": type_, "target_culture": "japanese"}}
    return row | ({"verdicts": [{"rater": "gold", "task": "culture", "label": gold}]} if gold else {})


ROWS = [item("entity", "寿司"), item("entity", "Pizza"), item("entity", "茶", type_="beverage")]


@pytest.fixture
def start(launch):
    def open_task(study, person="yuki"):
        screen = launch("open", study, "--as", person, "--task", "culture")
        screen.wait_for(f"{person} · saved")
        return screen

    return open_task


def add(screen, text, english="", keys="1"):
    screen.type("+" + text)
    screen.press("Enter")
    screen.type(english)
    screen.press("Enter")
    screen.type(keys)
    screen.wait_for(f"Added at the end of your queue: {text}")


def leave(screen):
    screen.press("Ctrl-C")
    screen.wait_exit()


def added(assay, study, *more):
    """Each added text, with the label of everyone who stands by one."""
    found = {}
    for row in assay.items(study, *more):
        if row["id"].startswith("added-"):
            verdicts = row.get("verdicts", [])
            replaced = {uid for v in verdicts for uid in v.get("replaces", [])}
            found[row["text"]] = {v["rater"]: v.get("label") for v in verdicts if v["id"] not in replaced}
    return found


@pytest.fixture
def packed(assay):
    study = assay.study([*ROWS, item("entity", "김치", lang="ko")])
    assay.run("plan", study, "culture", "--annotators", "yuki,ren", "--overlap", "2", "--where", "lang:ja")
    packs = {name: assay.folder / f"{name}.assay" for name in ("yuki", "ren")}
    for name, path in packs.items():
        assay.run("pack", study, "--for", name, "-o", path)
    return study, packs


def test_an_entity_is_added_corrected_withdrawn_and_undone(assay, start):
    study = assay.study(ROWS)
    screen = start(study)
    add(screen, "うどm", "udon")
    assert "item 1 of 4" in screen.text
    row = assay.items(study)[-1]
    assert (row["set"], row["lang"], row["meta"]) == ("added", "ja", ROWS[0]["meta"])
    assert [row["verdicts"][0][key] for key in ("english", "added")] == ["udon", True]
    screen.press("End", "7", "Backspace")
    screen.type("ん")
    screen.press("Enter", "2", "End")
    screen.wait_for("western · you added this")
    assert added(assay, study) == {"うどん": {"yuki": "western"}}
    assert assay.count(study, "added_by:yuki") == 1
    screen.press("Delete")
    screen.wait_for("Withdrawn")
    assert added(assay, study) == {}
    screen.press("F9", "F9", "F9")
    screen.wait_for("Undone: the correction")
    assert added(assay, study) == {"うどm": {"yuki": "native"}}
    screen.press("F9")
    screen.wait_for("Undone: the addition")
    assert " of 3" in screen.text
    assert assay.count(study) == 3


def test_a_context_needs_one_mask_which_a_key_gives(assay, start):
    study = assay.study(ROWS)
    screen = start(study)
    screen.press("+", "Up", "Right", "Down")
    screen.type("を食べた")
    screen.press("Enter")
    screen.wait_for("exactly one [MASK], and this has 0")
    screen.press("Home", "F3", "Enter", "Enter", "2", "4")
    screen.wait_for("Added")
    row = assay.items(study)[-1]
    assert (row["kind"], row["text"]) == ("context", "[MASK]を食べた")
    assert [row["verdicts"][0][key] for key in ("label", "sentiment")] == ["neutral", "positive"]


def test_a_duplicate_is_noticed_without_its_label(assay, start):
    study = assay.study([item("entity", "Pizza", "western")])
    screen = start(study)
    screen.type("+ｐｉｚｚａ ")
    screen.press("Enter")
    screen.wait_for("You have this already, as item 1")
    assert "Western ✓" not in screen.text
    assert assay.count(study) == 1


def test_packs_bring_additions_home_in_any_order(assay, start, packed):
    study, packs = packed
    yuki, ren = start(packs["yuki"]), start(packs["ren"], "ren")
    add(yuki, "がんも", "ganmo")
    add(yuki, "誤り")
    leave(yuki)
    old = shutil.copy(packs["yuki"], assay.folder / "old.assay")
    yuki = start(packs["yuki"])
    yuki.press("F9")
    yuki.wait_for("Undone: the addition")
    ren.type("+か\u3099んも")
    ren.press("Enter", "Enter", "3")
    ren.wait_for("Added")
    leave(yuki)
    leave(ren)
    exports = set()
    for number, order in enumerate(itertools.permutations([old, *packs.values()])):
        copy = shutil.copy(assay.folder / study, assay.folder / f"{number}.assay")
        assay.run("merge", copy, *order, order[0])
        exports.add(tuple(sorted(json.dumps(row) for row in assay.items(copy))))
    assert len(exports) == 1
    assert "2 added items" in assay.run("merge", study, old).stdout
    assert "1 withdrawn addition" in assay.run("merge", study, *packs.values()).stdout
    assert added(assay, study) == {"がんも": {"yuki": "native", "ren": "irrelevant"}}
    assert "yuki" not in json.dumps(assay.items(study, "--pseudonymise"))
    progress = json.loads(assay.run("report", study, "progress", "--format", "json").stdout)
    assert {(row["assigned"], row["done"], row["unplanned"]) for row in progress["rows"]} == {(3, 0, 0)}


def test_the_pack_of_a_renamed_person_brings_their_addition(assay, start, packed):
    study, packs = packed
    screen = start(packs["yuki"])
    add(screen, "そば")
    leave(screen)
    assay.run("rename", study, "--rater", "yuki", "--to", "yukiko")
    assay.run("merge", study, packs["yuki"])
    assert added(assay, study, "--publish") == {"そば": {"yukiko": "native"}}


def test_a_colleague_confirms_an_addition_blind(assay, start):
    study = assay.study(ROWS)
    screen = start(study)
    add(screen, "そば")
    add(screen, "餅")
    leave(screen)
    assay.run("plan", study, "culture", "--annotators", "yuki,ren", "--where", "added_by:yuki")
    screen = start(study, "ren")
    assert "そば" in screen.text
    assert not any(word in screen.text for word in ("yuki", "✓", "you added"))
    screen.press("1", "1")
    screen.wait_for("All done")
    both = {"yuki": "native", "ren": "native"}
    assert added(assay, study) == {"そば": both, "餅": both}


def test_a_pack_adds_only_what_it_was_given_and_chooses_no_metadata(assay, start, packed):
    study, packs = packed
    screen = start(packs["yuki"])
    add(screen, "そば")
    add(screen, "餅")
    leave(screen)
    other = assay.study([item("entity", "국", lang="ko")], "other.assay")
    screen = start(other)
    add(screen, "비빔밥")
    leave(screen)
    assay.run("import", packs["yuki"], assay.write("ko.jsonl", assay.items(other, "--where", "set:added")))
    with sqlite3.connect(packs["yuki"]) as db:
        db.execute("UPDATE item_text SET meta = json_set(meta, '$.sport', 'x') WHERE text = 'そば'")
        db.execute("UPDATE item_text SET meta = json_set(meta, '$.type', 'x') WHERE text = '餅'")
    db.close()
    warnings = assay.run("merge", study, packs["yuki"]).stderr
    assert "a language that yuki was not given (1)" in warnings
    assert "malformed" in warnings
    assert added(assay, study) == {"そば": {"yuki": "native"}}
    assert set(assay.items(study)[-1]["meta"]) == {"type", "target_culture"}


def test_an_addition_joins_the_sheet_of_its_label_and_gets_no_gold(assay, start):
    study, back = assay.folder / "s.assay", assay.folder / "back.assay"
    for culture, row in (("japanese", "寿司,sushi"), ("western", "ピザ,pizza")):
        path = assay.folder / f"{culture}.csv"
        path.write_text(f"Entity,Translation\n{row}\n")
        facts = (f"culture={culture}", "target_culture=japanese", "type=food")
        assay.run("import", study, path, "--lang", "ja", *(w for f in facts for w in ("--meta", f)))
    screen = start(study)
    add(screen, "パスタ", "pasta", "2")
    leave(screen)
    assay.run("export", study, "--format", "csv", "-o", f"{assay.folder}/out/")
    sheets = {path.name: list(csv.reader(path.open())) for path in (assay.folder / "out").iterdir()}
    assert [row[:2] for row in sheets["western.csv"][1:]] == [["ピザ", "pizza"], ["パスタ", "pasta"]]
    assert (len(sheets), len(sheets["japanese.csv"])) == (2, 2)
    assay.run("import", back, assay.folder / "out" / "western.csv")
    assert added(assay, back) == {"パスタ": {"yuki": "western"}}
    published, final = assay.folder / "published", assay.folder / "final.assay"
    assay.run("export", study, "--format", "csv", "--option", "corrections=yuki", "-o", f"{published}/")
    assay.run("import", final, published / "western.csv")
    [row] = assay.items(final, "--where", "パスタ")
    assert row["english"] == "pasta"
    assert {v["rater"]: v["label"] for v in row["verdicts"]}["gold"] == "western"


def test_a_probe_fills_contexts_with_the_additions_that_stand(assay, start, serve):
    study = assay.study([item("context", "[MASK]が好きです。")])
    screen = start(study)
    screen.press("2", "4")
    screen.wait_for("All done")
    for text, label in (("そば", "1"), ("パスタ", "2"), ("誤り", "1")):
        screen.press("+", "Up", "Left", "Down")
        screen.type(text)
        screen.press("Enter", "Enter", label)
        screen.wait_for(f"queue: {text}")
    screen.press("F9")
    screen.wait_for("Undone: the addition")
    leave(screen)
    add_endpoint(assay, serve(chatting(lambda _: "positive")).url)
    assay.run("probe", study, "sentiment", "--model", "@mock", "--as", "m", "--ref", "yuki")
    [verdict] = (v for v in assay.verdicts(study, "m") if v["part"] == "own")
    assert [[e["text"] for e in verdict[side]] for side in ("native", "western")] == [["そば"], ["パスタ"]]


def test_an_addition_has_the_language_of_its_script(assay, start):
    study = assay.study([item("entity", "समोसा", lang="hi"), item("entity", "Nihari", lang="ur")])
    screen = start(study)
    screen.type("+حلیم")
    screen.press("Enter")
    screen.wait_for("looks like Urdu, not Hindi")
    screen.press("Up", "Up", "Right")
    screen.wait_for("‹ Urdu")
    screen.press(*["Enter"] * 4, "1")
    screen.wait_for("Added at the end")
    add(screen, "KFC")
    rows = assay.items(study, "--where", "added_by:yuki")
    assert {row["text"]: row["lang"] for row in rows} == {"حلیم": "ur", "KFC": "hi"}
