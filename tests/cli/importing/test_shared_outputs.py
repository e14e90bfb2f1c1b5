"""Runs that gave the same answer keep their own tool's verdicts on it, however they reach a study."""

import random

import pytest

RUNS = ("a", "b", "c")


def draw(seed):
    """For each run, an answer and a score for each question. Both are often another run's too."""
    chance = random.Random(seed)
    return {
        run: [(f"Answer {chance.randrange(2)}.", chance.choice((0.2, 0.4, 0.9))) for _ in range(8)]
        for run in RUNS
    }


def deepeval(rows):
    cases = [
        {
            "name": f"test_case_{number}",
            "input": f"Question {number}?",
            "actualOutput": answer,
            "success": score > 0.5,
            "metricsData": [{"name": "accuracy", "score": score, "threshold": 0.5, "success": score > 0.5}],
        }
        for number, (answer, score) in enumerate(rows)
    ]
    return [{"testCases": cases, "conversationalTestCases": []}]


def ragas(rows):
    return [
        {"user_input": f"Question {number}?", "response": answer, "accuracy": score}
        for number, (answer, score) in enumerate(rows)
    ]


def wide(runs):
    rows = [{"question": f"Question {number}?"} for number in range(8)]
    for run, results in runs.items():
        for row, (answer, score) in zip(rows, results, strict=True):
            row.update({f"answer_{run}": answer, f"accuracy_{run}": score})
    return rows


def promptfoo(runs):
    results = [
        {
            "provider": {"id": run},
            "prompt": {"raw": f"Question {number}?"},
            "promptIdx": 0,
            "vars": {"question": f"Question {number}?"},
            "response": {"output": answer},
            "namedScores": {"accuracy": score},
        }
        for run, rows in runs.items()
        for number, (answer, score) in enumerate(rows)
    ]
    return [{"results": {"results": results}}]


def check(assay, study, field, runs):
    failed = {run: [score < 0.5 for _, score in rows] for run, rows in runs.items()}
    rows = assay.report(study, "rate", "--rater", "accuracy", "--by", field)["rows"]
    assert {row["group"]: row["faulty"] for row in rows if row["group"] != "all"} == {
        run: sum(calls) / 8 for run, calls in failed.items()
    }
    rows = assay.report(study, "compare", "--rater", "accuracy", "--by", field, "--option", "baseline=a")[
        "rows"
    ]
    assert {row["group"]: row["worse"] for row in rows} == {
        run: sum(now and not before for before, now in zip(failed["a"], failed[run], strict=True))
        for run in RUNS[1:]
    }


@pytest.mark.parametrize("layout", [deepeval, ragas])
@pytest.mark.parametrize("seed", [1, 2])
def test_each_run_keeps_its_own_verdicts(assay, layout, seed):
    runs = draw(seed)
    files = [assay.write(f"{run}.json", layout(rows)) for run, rows in runs.items()]
    random.Random(seed).shuffle(files)
    assay.run("import", "s.assay", *files)
    check(assay, "s.assay", "set", runs)

    exported = assay.export("s.assay")
    assay.run("import", "s.assay", *reversed(files))
    assert assay.export("s.assay") == exported
    assay.run("import", "again.assay", assay.write("export.jsonl", exported))
    check(assay, "again.assay", "set", runs)

    assay.run("import", "one.assay", files[2], files[1])
    assay.run("backup", "one.assay", "two.assay")
    assay.run("import", "two.assay", files[0])
    assay.run("merge", "one.assay", "two.assay")
    assay.run("check", "one.assay")
    check(assay, "one.assay", "set", runs)
    assert {item["uid"] for item in assay.items("one.assay")} == {
        item["uid"] for item in assay.items("s.assay")
    }


@pytest.mark.parametrize("layout", [wide, promptfoo])
def test_systems_within_a_file_keep_their_own_verdicts(assay, layout):
    days = {"monday": draw(3), "tuesday": draw(4)}
    assay.run("import", "s.assay", *(assay.write(f"{day}.json", layout(runs)) for day, runs in days.items()))
    for day, runs in days.items():
        assay.run(
            "import",
            f"{day}.assay",
            assay.write("export.jsonl", assay.export("s.assay", "--where", f"set:{day}")),
        )
        check(assay, f"{day}.assay", "model", runs)


def test_a_score_column_that_is_mapped_later_joins_its_items(assay):
    name = assay.write("r.jsonl", [{"question": "Why?", "answer": "So.", "stars": 4}])
    assay.run("import", "s.assay", name)
    assay.run("import", "s.assay", name, "--map", "score.stars=stars")
    assert (assay.count("s.assay"), assay.count("s.assay", "score:stars=4")) == (1, 1)


def test_a_rescored_run_cannot_change_the_run_that_shares_its_output(assay):
    for run in "ab":
        assay.run("import", "s.assay", assay.write(f"{run}.json", deepeval([("So.", 0.9), (run, 0.9)])))
    before = assay.export("s.assay")
    result = assay.run(
        "import", "s.assay", assay.write("new.json", deepeval([("So.", 0.2)])), "--set", "b", status=1
    )
    assert "a --set of its own" in result.stderr
    assert assay.export("s.assay") == before
