"""`assay report agreement`, against the definitions written out pair by pair."""

import random
from collections import Counter
from itertools import combinations, permutations

import pytest


def label(rater, value, **more):
    return {"rater": rater, "task": "label", "label": str(value), **more}


def table(assay, units):
    """Each unit maps raters to labels."""
    rows = [
        {
            "id": f"u{i}",
            "kind": "unit",
            "meta": {"half": i % 2},
            "verdicts": [label(*x) for x in unit.items()],
        }
        for i, unit in enumerate(units)
    ]
    return assay.study(rows)


def alpha(units, level):
    values = [v for unit in units for v in unit]
    counts = Counter(values)

    def gap(a, b):
        if level == "ordinal":
            between = sum(n for v, n in counts.items() if min(a, b) <= v <= max(a, b))
            return (between - (counts[a] + counts[b]) / 2) ** 2
        return a != b if level == "nominal" else (a - b) ** 2

    observed = sum(gap(a, b) / (len(unit) - 1) for unit in units for a, b in permutations(unit, 2))
    return 1 - (len(values) - 1) * observed / sum(gap(a, b) for a, b in permutations(values, 2))


def cohen(units, cost):
    chance = sum(cost(a, b) for a, _ in units for _, b in units) / len(units)
    return 1 - sum(cost(a, b) for a, b in units) / chance


def expected(units, level, is_pair):
    n = len(units)
    observed = sum((a == b) / (len(u) * (len(u) - 1)) for u in units for a, b in permutations(u, 2))
    chance = sum((sum(u.count(v) / len(u) for u in units) / n) ** 2 for v in {v for u in units for v in u})
    figures = {
        "n": n,
        "observed": observed / n,
        "fleiss": (observed / n - chance) / (1 - chance),
        "alpha": alpha(units, level),
    }
    if is_pair:
        figures["cohen"] = cohen(units, lambda a, b: a != b)
    if is_pair and level != "nominal":
        figures["cohen_linear"] = cohen(units, lambda a, b: abs(a - b))
        figures["cohen_quadratic"] = cohen(units, lambda a, b: (a - b) ** 2)
    return figures


def holds(row, figures):
    assert {key: row[key] for key in figures} == pytest.approx(figures, abs=1e-9)


@pytest.mark.parametrize("level", ["nominal", "ordinal", "interval"])
@pytest.mark.parametrize("rater_count", [2, 4])
def test_random_tables_with_gaps(assay, level, rater_count):
    rng, scale = random.Random(f"{level}{rater_count}"), [-1, 2, 3, 10, 11.5]
    raters = [f"a{i + 1}" for i in range(rater_count)]
    units = [
        {
            r: truth if rng.random() < 0.6 else rng.choice(scale)
            for r in rng.sample(raters, rater_count)
            if rng.random() < 0.8
        }
        for truth in rng.choices(scale, k=40)
    ]
    rows = assay.report(table(assay, units), "agreement", "--option", f"level={level}")["rows"]
    pairs = list(combinations(raters, 2))
    assert [row["rater"] for row in rows] == ["all", *map(" & ".join, pairs)]
    holds(
        rows[0],
        expected([[u[r] for r in raters if r in u] for u in units if len(u) > 1], level, rater_count == 2),
    )
    assert (rows[0]["cohen"] is None) == (rater_count > 2)
    for row, (a, b) in zip(rows[1:], pairs, strict=True):
        holds(row, expected([[u[a], u[b]] for u in units if a in u and b in u], level, True))
        assert row["cohen_low"] < row["cohen"] < row["cohen_high"]


def test_undefined_figures_say_why(assay):
    study = table(assay, [{"a1": "x", "a2": "x", "a3": "x"}] * 5 + [{"a4": "y"}])
    same = assay.report(study, "agreement")
    assert [same["rows"][0][key] for key in ["observed", "fleiss", "alpha"]] == [1, None, None]
    assert "one label is given throughout" in " ".join(same["notes"])
    apart = assay.report(study, "agreement", "--rater", "a1", "--rater", "a4")
    assert [(row["n"], row["observed"], row["alpha"]) for row in apart["rows"]] == [(0, None, None)]
    assert "No item is shared" in " ".join(apart["notes"])


def test_words_take_their_order_from_the_plan(assay):
    words, pairs = ["poor", "fair", "good"], [[0, 0], [0, 1], [1, 2], [2, 2], [2, 0], [1, 1]]
    study = table(assay, [{"a1": words[a], "a2": words[b]} for a, b in pairs])
    for level, message in [("ordinal", "labels=LOWEST"), ("interval", "needs numbers")]:
        assert (
            message in assay.run("report", study, "agreement", "--option", f"level={level}", status=1).stderr
        )
    assay.run("plan", study, "label", "--option", "labels=poor,fair,good", "--option", "level=ordinal")
    holds(assay.report(study, "agreement")["rows"][0], expected(pairs, "ordinal", True))


def test_only_blind_first_answers_by_people_count(assay):
    seconds = [
        [label("a2", "x")],
        [label("a2", "y", repeat=1)],
        [label("a2", "y", repeat=1000)],
        [{"rater": "a2", "task": "label", "status": "skipped"}],
        [label("a2", "y", of="1" * 32)],
    ]
    study = assay.study(
        {
            "id": f"u{i}",
            "kind": "unit",
            "verdicts": [label("gold", "y"), label("a1", "x", id="1" * 32), *more],
        }
        for i, more in enumerate(seconds)
    )
    report = assay.report(study, "agreement")
    holds(report["rows"][0], {"n": 1, "observed": 1})
    for reason in [
        "hidden repeats",
        "practice",
        "skipped",
        "verifying",
        "leaves out gold",
        "4 items that only one",
    ]:
        assert reason in " ".join(report["notes"])
    holds(
        assay.report(study, "agreement", "--rater", "gold", "--rater", "a1")["rows"][0],
        {"n": 5, "observed": 0},
    )


def test_a_crowd_gets_rows_for_its_busiest_pairs(assay):
    crowd = [{f"a{i}": i % 2, f"a{i + 1}": i % 3} for i in range(200)]
    study = table(assay, crowd + [{"a7": 0, "a90": 0}] * 2)
    assert len(assay.report(study, "agreement")["rows"]) == 51
    rows = assay.report(study, "agreement", "--option", "pairs=1", "--by", "half")["rows"]
    assert [(row["rater"], row["n"]) for row in rows if row["group"] == "1"] == [
        ("all", 101),
        ("a7 & a90", 1),
    ]


def test_rankings_are_compared_pair_by_pair(assay):
    answers = [([1, 2, 3], [1, 2, 3]), ([1, 2, 3], [1, 3, 2]), ([3, 1, 1], [3, 2, 1])]
    study = assay.study(
        {
            "id": f"q{i}",
            "kind": "question",
            "question": f"Which, {i}?",
            "candidates": [{"text": t} for t in "xyz"],
            "verdicts": [
                {"rater": r, "task": "rank", "ranks": ranks}
                for r, ranks in zip(["a1", "a2"], both, strict=True)
            ],
        }
        for i, both in enumerate(answers)
    )
    units = [
        [(r[a] < r[b]) - (r[a] > r[b]) for r in both]
        for both in answers
        for a, b in combinations(range(3), 2)
    ]
    row = assay.report(study, "agreement")["rows"][0]
    holds(row, expected(units, "ordinal", True) | {"questions": 3, "same_ranking": 1 / 3, "same_top": 2 / 3})


def test_spans_their_labels_and_their_evidence_are_apart_and_grades_are_ordinal(assay):
    def span(first, last, name, *sentences):
        links = [{"start": 10 * s, "end": 10 * s + 3} for s in sentences]
        return {"start": 3 * first, "end": 3 * last + 2, "label": name, "evidence": links}

    grades = [[3, 3], [2, 3], [0, 1], [0, 0]]
    verdicts = [
        {"rater": "a1", "task": "spans", "spans": [span(0, 1, "conflict", 0), span(4, 4, "baseless")]},
        {"rater": "a2", "task": "spans", "spans": [span(1, 2, "conflict", 0, 1), span(4, 4, "conflict", 2)]},
        {"rater": "m1", "task": "spans", "origin": "machine", "spans": []},
    ] + [
        {"rater": rater, "task": "align", "of": "m1", "part": f"{3 * word}-{3 * word + 2}", "grade": grade}
        for word, both in enumerate(grades)
        for rater, grade in zip(["a1", "a2"], both, strict=True)
    ]
    study = assay.study(
        [{"source": "Ice fell. Sun rose. Fog came.", "output": "aa bb cc dd ee ff", "verdicts": verdicts}]
    )
    assert "(align, spans); choose one" in assay.run("report", study, "agreement", status=1).stderr
    rows = {r["aspect"]: r for r in assay.report(study, "agreement", "--task", "spans")["rows"][:3]}
    words = [[1, 0], [1, 1], [0, 1], [0, 0], [1, 1], [0, 0]]
    holds(rows["span"], expected(words, "nominal", True) | {"positive": 2 / 3})
    holds(rows["label"], expected([[0, 0], [1, 0]], "nominal", True))
    holds(rows["evidence"], expected([[1, 1], [0, 1], [0, 0]], "nominal", True))
    holds(assay.report(study, "agreement", "--task", "align")["rows"][0], expected(grades, "ordinal", True))
