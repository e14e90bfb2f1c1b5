"""`assay report align`: grades by scorer and word type, over several graders and runs."""

import pytest

GOLD = {
    "rater": "gold",
    "task": "spans",
    "spans": [{"start": 2, "end": 3, "label": "conflict"}, {"start": 4, "end": 5, "label": "baseless"}],
}
COUNTS = ["grade_3", "grade_2", "grade_1", "grade_0"]

# Yamada and Arase (2026): the words with grades 3, 2, 1 and 0, and the mean.
PUBLISHED = {
    ("ot", "faithful"): ([295, 54, 54, 185], 1.78),
    ("masked", "faithful"): ([268, 216, 30, 74], 2.15),
    ("masked", "baseless"): ([49, 0, 10, 12], 2.21),
    ("masked", "conflict"): ([2, 5, 2, 32], 0.44),
}


def scored(rater, **more):
    return {"rater": rater, "task": "spans", "spans": [], **more}


def grade(grader, of, word, value, **more):
    part = f"{2 * word}-{2 * word + 1}"
    return {"rater": grader, "task": "align", "of": of, "part": part, "grade": value, **more}


def item(number, *verdicts):
    return {
        "id": f"o{number}",
        "source": f"Source {number}.",
        "output": "w " * 10,
        "verdicts": list(verdicts),
    }


def rows_of(report):
    return {(row["of"], row["type"]): row for row in report["rows"]}


def test_the_published_means_follow_from_their_counts(assay):
    items = [item(i, scored("ot"), scored("masked")) for i in range(70)]
    used = {"ot": 0, "masked": 0}
    for (of, kind), (counts, _) in PUBLISHED.items():
        for value, count in zip([3, 2, 1, 0], counts, strict=True):
            for _ in range(count):
                word, number = divmod(used[of], 70)
                items[number]["verdicts"].append(grade("a1", of, word, value, type=kind))
                used[of] += 1
    rows = rows_of(assay.report(assay.study(items), "align"))
    for key, (counts, mean) in PUBLISHED.items():
        row = rows[key]
        assert ([row[name] for name in COUNTS], row["n"], round(row["mean"], 2)) == (
            counts,
            sum(counts),
            mean,
        )
        assert row["mean_low"] < row["mean"] < row["mean_high"]
    assert rows["masked", "all"]["n"] == 700
    assert (rows["ot", "conflict"]["n"], rows["ot", "conflict"]["mean"]) == (0, None)


def test_graders_are_averaged_for_each_word(assay):
    pairs = [(0, 0), (0, 1), (1, 1), (1, 3), (3, 3), (3, 3)]
    grades = [grade(f"a{g + 1}", "m", word, pair[g]) for word, pair in enumerate(pairs) for g in (0, 1)]
    study = assay.study([item(1, GOLD, scored("m"), *grades, grade("a1", "m", 6, 2))])
    report = assay.report(study, "align")
    row = rows_of(report)["m", "all"]
    assert [row[key] for key in ["n", *COUNTS]] == [7, 2.5, 1, 2, 1.5]
    assert row["mean"] == pytest.approx(11.5 / 7)
    # The worked example of tests/unit/stats.c.
    assert any("6 words" in note and "alpha is 0.764" in note for note in report["notes"])

    alone = assay.report(study, "align", "--rater", "a2")
    assert rows_of(alone)["m", "all"]["mean"] == pytest.approx(11 / 6)
    assert not any("alpha" in note for note in alone["notes"])


def test_a_type_comes_from_the_grader_or_else_the_reference(assay):
    grades = [grade("a1", "m", word, word) for word in range(3)]
    items = [
        item(1, GOLD, scored("m"), *grades, grade("a1", "m", 3, 3, type="conflict")),
        item(2, scored("m"), grade("a1", "m", 0, 3)),
    ]
    report = assay.report(assay.study(items), "align")
    found = [(row["type"], row["n"], row["mean"]) for row in report["rows"]]
    assert found == [("faithful", 1, 0), ("conflict", 2, 2), ("baseless", 1, 2), ("all", 5, 1.8)]
    assert any("1 word with no type" in note for note in report["notes"])


def test_skips_conflicts_and_repeats_do_not_count(assay):
    of = "a" * 32
    grades = [
        grade("a1", of, 0, 0),
        grade("a1", of, 0, 3, repeat=1),
        grade("a1", of, 1, None, status="skipped"),
        grade("a1", of, 2, 1, id="1" * 32),
        grade("a1", of, 2, 2, id="2" * 32),
    ]
    report = assay.report(assay.study([item(1, GOLD, scored("m", id=of), *grades)]), "align")
    row = rows_of(report)["m", "all"]
    assert (row["n"], row["grade_0"], row["mean"]) == (1, 1, 0)
    assert "a1: left out 1 word that it skipped." in report["notes"]
    assert "a1: left out 1 word where its grades are in conflict." in report["notes"]


def test_runs_are_never_mixed(assay):
    old, new = "0123abcd" * 4, "f" * 32
    verdicts = [
        scored("m", id="1" * 32, run=old, origin="machine"),
        scored("m", id="2" * 32, run=new, origin="machine"),
        scored("edited", id="3" * 32),
        scored("edited", id="4" * 32, replaces=["3" * 32]),
        grade("a1", "1" * 32, 0, 1),
        grade("a1", "2" * 32, 0, 3),
        grade("a1", "3" * 32, 0, 2),
    ]
    study = assay.study([{"record": "run", "name": "m", "version": 1, "run": new}, item(1, GOLD, *verdicts)])
    report = assay.report(study, "align")
    means = {row["of"]: row["mean"] for row in report["rows"] if row["type"] == "all"}
    assert means == {"m": 3, "m@0123abcd": 1, "edited@earlier": 2}
    assert "edited has no grades on its latest run." in report["notes"]
    assert "m has no grades on its latest run." not in report["notes"]
    assert {row["of"] for row in assay.report(study, "align", "--rater", "m")["rows"]} == {"m", "m@0123abcd"}
    between_runs = assay.report(study, "align", "--option", "difference=m,m@0123abcd")
    assert rows_of(between_runs)["m - m@0123abcd", "all"]["mean"] == 2


def test_two_scorers_are_compared_on_the_words_graded_for_both(assay):
    items = [
        item(
            i,
            GOLD,
            *map(scored, "pqr"),
            grade("a1", "p", 0, i % 3 + 1),
            grade("a1", "q", 0, i % 3),
            grade("a1", "q", 5, 3),
            grade("a1", "r", 0, 3),
        )
        for i in range(12)
    ]
    rows = rows_of(assay.report(assay.study(items), "align", "--rater", "p", "--rater", "q"))
    assert {of for of, _ in rows} == {"p", "q", "p - q"}
    keys = ["n", "mean_low", "mean", "mean_high"]
    assert [rows["p - q", "all"][key] for key in keys] == pytest.approx([12, 1, 1, 1])
    assert (rows["p - q", "all"]["minuend"], rows["q", "all"]["n"]) == ("p", 24)
