"""A detector's quoted strings become spans, and each repair, choice and loss is told."""

import random

import pytest

MILL = "The “Old Mill” was built in 1923  by a well-known   family of millers, and it still grinds rye."
TWICE = "It has 4 lanes and a toll. It has 4 towers and a park."
FIRST, SECOND = (7, 8), (34, 35)


def place(assay, output, quotes, source=None):
    study = assay.study([{"id": "o1", "output": output, "source": source}])
    result = assay.run("import", study, assay.write("d.jsonl", [{"id": "o1", "pred_spans": quotes}]))
    (verdict,) = assay.verdicts(study, "d")
    return [(span["start"], span["end"]) for span in verdict["spans"]], verdict, result.stderr


@pytest.mark.parametrize(
    ("quote", "texts", "told"),
    [
        ("1923", ["1923"], ""),
        ('the "old mill" was', ["The “Old Mill” was"], "up to case"),
        ("1923 by a well\u2013known family.", ["1923  by a well-known   family"], "up to case"),
        (
            "a family of millers and it still grind rye",
            ["family of millers, and it still grinds rye"],
            "approx",
        ),
        ("The Old Mill ... grinds rye", ["The “Old Mill", "grinds rye"], "up to case"),
        ("burnt down in 1950", [], "not in the output"),
        ("1924", [], "not in the output"),
    ],
)
def test_a_quote_is_found_repaired_or_reported_lost(assay, quote, texts, told):
    ranges, verdict, warnings = place(assay, MILL, [quote])
    assert [MILL[start:end] for start, end in ranges] == texts
    assert told in warnings if told else not warnings
    assert verdict.get("unplaced") == (None if texts else [quote])


@pytest.mark.parametrize(
    ("quotes", "source", "places", "rule"),
    [
        (["4", "4"], None, [FIRST, SECOND], "repeats"),
        (["toll", "4"], None, [SECOND], "order"),
        (["4", "toll"], None, [FIRST], "order"),
        (["4"], "The bridge has 4 lanes.", [SECOND], "source"),
        (["4"], "The bridge has 4 towers.", [FIRST], "source"),
        (["4"], "The bridge is long.", [FIRST, SECOND], "all"),
        (["park", "toll", "4"], None, [FIRST, SECOND], "all"),
    ],
)
def test_a_string_that_occurs_twice_is_not_always_the_first(assay, quotes, source, places, rule):
    ranges, verdict, warnings = place(assay, TWICE, quotes, source)
    assert [each for each in ranges if each in (FIRST, SECOND)] == places
    assert {span["placed"] for span in verdict["spans"] if "placed" in span} == {rule}
    assert ("more than once" in warnings) == (rule != "repeats")


def test_whole_words_come_first_and_offsets_count_code_points(assay):
    ranges, verdict, _ = place(assay, "🚀 In 1945, 4 flew.", [{"text": "4", "label": "conflict"}, [0, 1]])
    assert ranges == [(11, 12), (0, 1)]
    assert verdict["spans"][0]["label"] == "conflict"


def test_an_accent_matches_however_it_is_encoded(assay):
    assert place(assay, "A cafe\u0301 opened.", ["caf\u00e9"])[0] == [(2, 7)]


def test_any_run_of_words_is_found_whatever_its_case_and_spaces(assay):
    generator = random.Random(3)
    items, predictions, expected = [], [], []
    for number in range(100):
        words = [f"{generator.choice(['é', 'б', 'k', 'w'])}{n}x" for n in range(30)]
        start = generator.randrange(25)
        chosen = words[start : start + generator.randint(1, 5)]
        items.append({"id": number, "output": " ".join(words)})
        predictions.append({"id": number, "hallucination list": ["\n ".join(chosen).upper()]})
        expected.append([" ".join(chosen)])
    study = assay.study(items)
    assay.run("import", study, assay.write("d.jsonl", predictions))
    found = [
        [i["output"][s["start"] : s["end"]] for s in i["verdicts"][0]["spans"]] for i in assay.items(study)
    ]
    assert found == expected
