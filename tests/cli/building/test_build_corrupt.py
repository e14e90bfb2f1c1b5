"""`assay build STUDY corrupt`, by rule and against a mock; its export, and training with it."""

import json
import random
import re

import pytest
from support.llm import add_endpoint, chatting

CLEAN = [{"rater": "gold", "task": "spans", "spans": []}]
PEOPLE = ["Tarn Vell", "Osk Brenna", "Émil Quor", "Ysa Molt"]


def invent(count):
    draw = random.Random(5)
    for n in range(count):
        one, other = draw.sample(PEOPLE, 2)
        facts = [
            f"The 😀 mill of {one} opened in {draw.randrange(1700, 2000)}.",
            f"Its great wheel is {draw.choice(['', 'not '])}turned by river water.",
            f"Workers grind {draw.choice(['12', '3,400', '0.5', '٣٥'])} sacks of barley each Monday.",
        ]
        source = " ".join([*facts, f"A rival, {other}, owns weir {n}."])
        draw.shuffle(facts)
        output = draw.choice([" ", "\n"]).join(facts)
        yield {"id": f"o{n}", "lang": "en", "source": source, "output": output, "verdicts": CLEAN}


def build(assay, rows, *arguments, study="s.assay", status=0):
    assay.run("import", study, assay.write("real.jsonl", list(rows)))
    return assay.run("build", study, "corrupt", *arguments, status=status)


def copies(assay, study="s.assay"):
    """Each copy and its span, once it is checked that the span is exactly what changed."""
    items = assay.items(study)
    originals = {f"real/{item['id']}": item for item in items}
    found = []
    for item in items:
        if "synthetic" in item.get("meta", {}):
            (verdict,) = item["verdicts"]
            (span,) = verdict["spans"]
            original, text = originals[item["meta"]["from"]], item["output"]
            span["text"] = text[span["start"] : span["end"]]
            assert text[: span["start"]] + span["was"] + text[span["end"] :] == original["output"] != text
            assert span["text"] and item["source"] == original["source"]
            assert (verdict["rater"], verdict["origin"]) == ("synthetic", "machine")
            span["quoted"] = [
                item["source"][each["start"] : each["end"]] for each in span.get("evidence", [])
            ]
            found.append((item, span))
    return found


def test_each_span_is_what_changed_and_the_source_shows_it(assay):
    build(assay, invent(40), "--option", "copies=5")
    found = copies(assay)
    assert {span["fine_label"] for _, span in found} == {"number", "date", "name", "negation", "clause"}
    for item, span in found:
        kind = span["fine_label"]
        assert span["label"] == ("baseless" if kind == "clause" else "conflict")
        if kind == "clause":
            assert not span["was"] and span["text"] not in item["source"]
        elif kind == "negation":
            assert {span["was"], span["text"]} == {"is", "is not"} and "great wheel" in span["quoted"][0]
        else:
            assert span["quoted"] == [span["was"]]
            assert kind == "name" or f" {span['text']} " not in item["source"]
            assert span["text"].isascii() == span["was"].isascii() or kind == "name"


POSSIBLE = {
    "opens at 7:30 on": r"[1-9]:[1-5]0",
    "opens at 11 AM on": None,
    "opens at 17:00 on": r"17:[1-5]0",
    "sells 100% of": None,
    "has 3.5 stars for": r"[124]\.5 stars",
    "rates 4 out of 5 on": r"[1-3] out of 5|4 out of [6-9]",
    "bakes 15-40 trays of": r"[23]5-40|15-[2-9]0",
    "opened on 10/25 with": None,
    "opened on March 31 with": r"March [12]1",
    "uses 192.168.0.1 for": None,
}


def test_no_rule_makes_an_impossible_value(assay):
    texts = [f"The harbour bakery {phrase} market goods." for phrase in POSSIBLE]
    rows = [
        {"id": f"{n}-{again}", "lang": "en", "source": text, "output": text, "verdicts": CLEAN}
        for n, text in enumerate(texts)
        for again in range(12)
    ]
    build(assay, rows, "--option=errors=number,date", "--option=copies=2")
    made = [(int(item["meta"]["from"][5:].split("-")[0]), item["output"]) for item, _ in copies(assay)]
    patterns = list(POSSIBLE.values())
    assert {n for n, _ in made} == {n for n, pattern in enumerate(patterns) if pattern}
    assert [output for n, output in made if not re.search(rf" ({patterns[n]}) ", output)] == []


@pytest.mark.parametrize(
    ("lang", "text", "possible"),
    [
        ("en", "The harbour bakery opens Mon7:30 with bread.", r":[1-5]0"),
        ("en", "The harbour bakery opens at 7: 30 with bread.", r": [1-5]0"),
        ("en", "The harbour bakery opened on Mar. 14 with bread.", r"Mar\. 24"),
        ("en", "The harbour bakery opened on 14 of March with bread.", r"[12]4 of"),
        ("de", "Die Bäckerei am Hafen öffnet um 17.30 Uhr mit 8 Broten.", r"17\.30"),
        ("fr", "La boulangerie du port ouvre à 17 h 30 demain.", r"17 h [1-5]0"),
        ("ja", "港のパン屋は7時30分に開店します。", r"[1-9]時[1-5]0分"),
        ("zh", "港口面包店在12月15日开门营业。", r"12月25日"),
    ],
)
def test_a_time_or_a_date_stays_possible_however_it_is_written(assay, lang, text, possible):
    rows = [
        {"id": str(n), "lang": lang, "source": text, "output": text, "verdicts": CLEAN} for n in range(20)
    ]
    build(assay, rows, "--option=errors=number,date")
    made = [item["output"] for item, _ in copies(assay)]
    assert made and [output for output in made if not re.search(possible, output)] == []


def test_the_word_after_a_lists_number_is_no_name(assay):
    text = "Steps for the mill: \n1) Whisk barley flour with water.\n2) Ask Quor about barley flour."
    source = f"{text} A rival, Brenna, owns the weir."
    rows = [
        {"id": f"o{n}", "lang": "en", "source": source, "output": text, "verdicts": CLEAN} for n in range(8)
    ]
    build(assay, rows, "--option=errors=name", status=1)
    assert "Whisk" not in {span["was"] for _, span in copies(assay)}


def test_the_seed_decides_and_a_rerun_adds_nothing(assay):
    for study, seed in [("a.assay", 1), ("b.assay", 1), ("c.assay", 2)]:
        build(assay, invent(12), "--seed", seed, "--option", "count=9", study=study)
    a, b, c = ([item["output"] for item, _ in copies(assay, f"{name}.assay")] for name in "abc")
    assert a == b != c and len(a) == 9
    again = assay.run("build", "a.assay", "corrupt", "--seed", 1, "--option", "count=9")
    assert "0 items added" in again.stdout


def test_only_what_is_known_to_be_faithful_is_taken(assay):
    marked, unjudged = invent(2)
    marked["verdicts"] = [{**CLEAN[0], "spans": [{"start": 0, "end": 3}]}]
    del unjudged["verdicts"]
    assert "unjudged=yes" in build(assay, [marked, unjudged], status=1).stderr
    assay.run("build", "s.assay", "corrupt", "--option", "unjudged=yes")
    assert [item["meta"]["from"] for item, _ in copies(assay)] == ["real/o1"]


def test_months_are_known_in_other_languages(assay):
    text = "Le moulin ouvre ses portes en octobre."
    build(assay, [{"id": "f", "lang": "fr", "source": text, "output": text, "verdicts": CLEAN}])
    assert [(span["was"], span["fine_label"]) for _, span in copies(assay)] == [("octobre", "date")]


@pytest.mark.parametrize(
    ("kind", "find", "replace", "evidence", "expected"),
    [
        ("date", "in 1932 and", "in 1933 and", "1932", "1933"),
        ("negation", "is not open", "is open", "not open", "open"),
        ("clause", "1932 and", "1932 by royal order and", "", "by royal order "),
        ("clause", "1932 and", "1933 by royal order and", "", None),
        ("date", "1931", "1933", "1932", None),
        ("date", "1932", "1933", "1800", None),
        ("date", "1932", "1932", "1932", None),
    ],
)
def test_a_models_edit_is_checked_and_narrowed(assay, serve, kind, find, replace, evidence, expected):
    reply = {"kind": kind, "find": find, "replace": replace, "evidence": evidence}
    add_endpoint(assay, serve(chatting(lambda _: reply)).url)
    text = "Die Mühle was built in 1932 and is not open."
    said = build(
        assay,
        [{"id": "m", "source": text, "output": text, "verdicts": CLEAN}],
        "--model",
        "@mock",
        status=0 if expected else 1,
    )
    assert [span["text"] for _, span in copies(assay)] == ([expected] if expected else [])
    assert ("skipped 1: the" in said.stdout) == (expected is None)


def test_lettucedetects_layout_goes_round(assay):
    rows = list(invent(6))
    rows[0]["question"] = "What of the mill?"
    build(assay, rows)
    assay.run("export", "s.assay", "--format", "lettucedetect", "-o", "out.json")
    written = json.loads((assay.folder / "out.json").read_text())
    assert len(written) == 12 and rows[0]["question"] in written[0]["prompt"]
    assert set(written[0]) == {"prompt", "answer", "labels", "split", "task_type", "dataset", "language"}
    assay.run("import", "t.assay", "out.json")

    def labels(item):
        (verdict,) = item["verdicts"]
        spans = [(span["start"], span["end"], span["label"]) for span in verdict["spans"]]
        return item["output"], item.get("question"), verdict["rater"], spans

    assert list(map(labels, assay.items("t.assay"))) == list(map(labels, assay.items("s.assay")))
    assert json.loads(assay.run("export", "t.assay", "--format", "lettucedetect").stdout) == written


def test_training_learns_from_them_and_judges_only_the_real(assay):
    rows = list(invent(24))
    for row in rows[::2]:
        end = len(row["output"])
        row["output"] += " Dragons guard it."
        row["verdicts"] = [{**CLEAN[0], "spans": [{"start": end + 1, "end": end + 17}]}]
    build(assay, rows)
    assert "12 without labels" in assay.run("train", "s.assay", "lexical", "--folds", 2, "-o", "a").stdout
    said = assay.run(
        "train", "s.assay", "lexical", "--folds", 2, "--synthetic", "--as", "w", "-o", "b"
    ).stdout
    assert "24 items in 24 clusters" in said and re.search(r"not scored: 12 synthetic", said)
    assert (assay.folder / "a").read_text() != (assay.folder / "b").read_text()
    assert assay.run("list", "s.assay", "--count", "--where", "rater:w set:synthetic").stdout.strip() == "0"


def test_a_model_that_plans_nothing_is_not_asked_about_every_output(assay, serve):
    server = serve(chatting(lambda text: "Gladly!"))
    add_endpoint(assay, server.url)
    result = build(assay, invent(80), "--model=@mock", "--option=count=20", status=1)
    assert "planned no usable edit" in result.stderr and 50 <= len(server.requests) <= 70
