"""`assay report progress`."""

import pytest


def label(rater, value=None, **more):
    answer = {"label": value} if value else {"status": "skipped"}
    return {"rater": rater, "task": "label", **answer, **more}


def unit(name, *verdicts):
    return {"id": name, "kind": "unit", "verdicts": list(verdicts)}


def holds(row, **figures):
    assert {key: row[key] for key in figures} == pytest.approx(figures)


def test_under_a_plan(assay):
    study = assay.study(unit(f"u{i}", label("gold", "xy"[i % 2])) for i in range(20))
    options = [f"--option={setting}" for setting in ["practice=1", "checks=2", "repeats=0.2"]]
    assay.run("plan", study, "label", "--annotators", "a1,a2", "--overlap", 2, "--sample", 10, *options)
    entries = next(line for line in assay.export(study) if line.get("record") == "plan")["entries"]
    entries = [entry for entry in entries if "a1" in entry.get("for", ["a1"])]
    (practice,) = [entry["id"] for entry in entries if entry.get("repeat") == 1000]
    checks = [entry["id"] for entry in entries if entry.get("check")]
    repeats = [entry["id"] for entry in entries if entry.get("repeat") == 1]
    plain = [entry["id"] for entry in entries if entry["id"] not in [practice, *checks, *repeats]]
    right, wrong = ({f"u{i}": pair[i % 2] for i in range(20)} for pair in ["xy", "yx"])
    first = label("a1", wrong[practice], repeat=1000, id="1" * 32)
    work = [
        unit(practice, first, label("a1", right[practice], repeat=1000, replaces=[first["id"]])),
        unit(checks[0], label("a1", right[checks[0]], seconds=2)),
        unit(checks[1], label("a1", wrong[checks[1]], seconds=100, flagged=True)),
        unit(repeats[0], label("a1", "x", seconds=4), label("a1", "x", repeat=1, seconds=8)),
        unit(plain[0], label("a1", seconds=900)),
        unit(plain[1], label("a1", "x", id="2" * 32), label("a1", "y", id="3" * 32)),
    ]
    assay.study(work)
    report = assay.report(study, "progress")
    a1, a2 = report["rows"]
    holds(a1, rater="a1", task="label", assigned=len(entries), done=6, skipped=1, flagged=1, conflicts=1)
    holds(a1, share_done=6 / len(entries), pace=6, pace_n=4, minutes_left=(len(entries) - 6) * 6 / 60)
    holds(a1, gold_n=2, gold_accuracy=0.5, practice_n=1, practice_accuracy=0, repeat_n=1, consistency=1)
    holds(a2, rater="a2", done=0, share_done=0, pace=None, gold_accuracy=None)
    assert any("1 conflict" in note and note.endswith(f": {plain[1]}.") for note in report["notes"])
    assert assay.report(study, "progress", "--rater", "a2")["rows"] == [a2]


def test_without_a_plan_the_reference_is_the_key(assay):
    def ranks(rater, places, **more):
        return {"rater": rater, "task": "rank", "ranks": places, **more}

    question = {"kind": "question", "question": "Which?", "candidates": [{"text": text} for text in "xyz"]}
    question["verdicts"] = [
        ranks("gold", [1, 2, 3]),
        ranks("a1", [1, 3, 2]),
        ranks("a1", [3, 1, 2], repeat=1),
    ]
    units = [unit("u1", label("gold", "x"), label("a1", "x", seconds=3)), unit("u2", label("a1", "y"))]
    study = assay.study([question, *units])
    labelled, ranked = assay.report(study, "progress")["rows"]
    holds(labelled, task="label", assigned=None, done=2, pace=3, minutes_left=None, gold_n=1, gold_accuracy=1)
    holds(ranked, task="rank", gold_accuracy=0, gold_closeness=2 / 3, consistency=0, repeat_identical=0)
    assert assay.report(study, "progress", "--task", "rank")["rows"] == [ranked]


def test_a_study_without_people_says_so(assay):
    report = assay.report(assay.study([unit("u1")]), "progress")
    assert report["rows"] == []
    assert "no person" in report["notes"][0]


def test_in_culture_only_the_label_is_compared(assay):
    def context(n, label, sentiment):
        given = [
            ("gold", 0, "grounded", "positive"),
            ("a1", 0, label, sentiment),
            ("a1", 1, label, "neutral"),
        ]
        keys = ("rater", "repeat", "label", "sentiment")
        verdicts = [{"task": "culture", **dict(zip(keys, values, strict=True))} for values in given]
        return {"kind": "context", "text": f"[MASK] {n}", "verdicts": verdicts}

    answers = [("grounded", "negative"), ("grounded", "positive"), ("neutral", "positive")]
    study = assay.study(context(n, *answer) for n, answer in enumerate(answers))
    (row,) = assay.report(study, "progress")["rows"]
    holds(row, gold_n=3, gold_accuracy=2 / 3, gold_closeness=2 / 3, repeat_identical=1)
