"""Filters and counts over more items than one window, or one backlog of index entries, holds."""

import json
import random
from collections import Counter

import pytest
from support.assay import Assay

NUMBERS = range(5000)
SPAN = {"start": 0, "end": 3, "label": "conflict"}


def model_of(number):
    return ["m", "M", "other"][number % 10 // 7 + (number > 4990)]


def row_of(number):
    """Late items go back to early sources."""
    source = number // 4 if number < 4000 else number % 50
    return {
        "id": f"o{number}",
        "source": f"Source s{source}x of the old mill.",
        "output": f"Row r{number}x says {'that the wheel turns and ' * 3}{'oats' if number % 7 else 'rye'}.",
        "meta": {"model": model_of(number), "own": f"v{number}", "delay": number / 8},
        "verdicts": [
            {"rater": rater, "task": "spans", "spans": [] if number % period else [SPAN]}
            for rater, period in (("gold", 3), ("mine", 2))
        ]
        + [
            {
                "rater": "judge",
                "task": "tone",
                "task_type": "label",
                "label": "ab"[number % 1100 == 0],
                "score": number % 1000,
            }
        ],
    }


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    assay = Assay(tmp_path_factory.mktemp("large"))
    assay.study(map(row_of, NUMBERS))
    assay.run("import", "s.assay", "rows.jsonl", "--set", "again")
    return assay


@pytest.mark.parametrize(
    ("where", "holds"),
    [
        ("r4999x", lambda n: n == 4999),
        ("s7x", lambda n: n // 4 == 7 or (n >= 4000 and n % 50 == 7)),
        ('"s999x of"', lambda n: n // 4 == 999),
        ("r49*", lambda n: str(n).startswith("49")),
        ("s99*", lambda n: n < 4000 and str(n // 4).startswith("99")),
        ("score:judge>998", lambda n: n % 1000 == 999),
        ("score:judge<=23 score:judge>=23", lambda n: n % 1000 == 23),
        ("score:judge<0", lambda n: False),
        ("label:judge=B", lambda n: n % 1100 == 0),
        ("label:mine=Conflict delay>=600", lambda n: n % 2 == 0 and n >= 4800),
        ("delay<520.5 -delay<5", lambda n: 40 <= n < 4164),
        ("delay:1.50", lambda n: n == 12),
        ("own:v* id:o* rye", lambda n: n % 7 == 0),
        ("own:v49* set:again", lambda n: str(n).startswith("49")),
        ("missed:mine", lambda n: n % 6 == 3),
        ("missed:mine rye -model:other", lambda n: n % 42 == 21 and model_of(n) != "other"),
        ("-(label:gold=conflict OR oats) r1*", lambda n: n % 3 and n % 7 == 0 and str(n)[0] == "1"),
    ],
)
def test_a_filter_finds_every_match_in_order(large, where, holds):
    rows = json.loads(large.run("list", "s.assay", f"--where={where}", "--format", "json").stdout)["rows"]
    assert [row["id"].split("/")[-1] for row in rows] == [f"o{n}" for n in NUMBERS if holds(n)]


@pytest.mark.parametrize(
    ("field", "values"),
    [
        ("model", lambda n: [model_of(n).lower()]),
        ("own", lambda n: [f"v{n}"]),
        ("set", lambda n: ["rows", "again"]),
    ],
)
def test_counts_take_in_every_item_once(large, field, values):
    listed = large.run("list", "s.assay", "--where=oats", "--by", field, "--format", "json").stdout
    expected = Counter(value for n in NUMBERS if n % 7 for value in values(n))
    assert {row["group"].lower(): row["n"] for row in json.loads(listed)["rows"][1:]} == expected


@pytest.fixture(scope="module")
def wordy(tmp_path_factory):
    """A text repeats one word, so that slices end within common words and between rare ones."""
    chance = random.Random(1)

    def text():
        word = chance.choice(["a", "Ab", "abc", f"b{chance.randrange(999)}", "c", "水木", "xa", "yb"])
        return f"{word} " * 150 + str(chance.random())

    rows = [{"id": f"o{n}", "source": text(), "output": text()} for n in range(1500)]
    assay = Assay(tmp_path_factory.mktemp("wordy"))
    assay.study(rows)
    return assay, rows


@pytest.mark.parametrize("start", ["a", "ab", "b", "c", "水"])
def test_the_start_of_a_word_finds_the_same_in_the_texts_and_in_slices_of_the_index(wordy, start):
    assay, rows = wordy
    expected = [
        row["id"]
        for row in rows
        if any(word.lower().startswith(start) for word in f"{row['source']} {row['output']}".split())
    ]
    found = json.loads(assay.run("list", "s.assay", f"--where={start}*", "--format", "json").stdout)["rows"]
    assert len(rows) / 10 < len(expected) < len(rows) * 0.9
    assert [row["id"] for row in found] == expected
