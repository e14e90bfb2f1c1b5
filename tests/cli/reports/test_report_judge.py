"""The report `judge`, against scikit-learn's metrics from tests/reference/judge.py."""

import json
import random
from pathlib import Path

import pytest

S = "s.assay"
FIXTURE = json.loads((Path(__file__).resolve().parents[2] / "fixtures/judge.json").read_text())


def label(rater, value=None, **more):
    return {"rater": rater, "task": "label", **({} if value is None else {"label": value}), **more}


def metric(score, rater="m", **more):
    return label(rater, score=score, origin="machine", **more)


def spans(rater, is_faulty):
    return {"rater": rater, "task": "spans", "spans": [{"start": 0, "end": 4}] if is_faulty else []}


def items(*verdicts_of_each):
    return [
        {"id": f"o{i}", "source": f"Source {i}.", "output": f"Text {i}.", "verdicts": list(verdicts)}
        for i, verdicts in enumerate(verdicts_of_each)
    ]


def scored(truth, scores, **more):
    return items(*([spans("gold", y), metric(score, **more)] for y, score in zip(truth, scores, strict=True)))


def judge(assay, *flags):
    return assay.report(S, "judge", *flags)["rows"]


def notes(assay, *flags, report="judge"):
    return " ".join(assay.report(S, report, *flags)["notes"])


@pytest.mark.parametrize("case", FIXTURE["scored"], ids=lambda case: case["name"])
def test_the_metrics_equal_scikit_learns(assay, case):
    rows = scored(case["truth"], case["scores"], higher_is=case["higher_is"], threshold=case["threshold"])
    assay.run("import", S, assay.write("a.jsonl", rows[: 2 * len(rows) // 3]))
    assay.run("import", S, assay.write("b.jsonl", rows[len(rows) // 3 :]))
    found = {row["group"]: row for row in judge(assay, "--by=set")}
    bins = judge(assay, "--by=set", "--option=show=calibration")
    assert found.keys() == case["groups"].keys()
    for group, wanted in case["groups"].items():
        row = found[group]
        assert {key: row[key] for key in wanted["metrics"]} == pytest.approx(wanted["metrics"], abs=1e-9)
        if wanted.get("threshold_between"):
            assert wanted["threshold_between"][0] < row["best_threshold"] < wanted["threshold_between"][1]
        else:
            assert row["best_threshold"] is None
        for key in ("predicted", "observed"):
            filled = [each[key] for each in bins if each["group"] == group and each["n"]]
            assert filled == pytest.approx(wanted.get("bins", {key: []})[key])


def test_own_labels_get_the_whole_matrix(assay):
    case = FIXTURE["classes"]
    pairs = list(zip(case["truth"], case["calls"], strict=True))
    assay.study(items(*([label("gold", y), label("j", call)] for y, call in pairs)))
    (row,) = judge(assay)
    assert {key: row[key] for key in case["metrics"]} == pytest.approx(case["metrics"])
    cells = {(c["reference"], c["called"]): c["count"] for c in judge(assay, "--option=show=matrix")}
    assert [[cells[a, b] for b in case["labels"]] for a in case["labels"]] == case["matrix"]
    wanted = [f"o{i}" for i, pair in enumerate(pairs) if pair == ("angry", "sad")]
    assert wanted and [each["id"] for each in judge(assay, "--option=cell=angry:sad")] == wanted
    (row,) = judge(assay, "--option=faulty=sad,angry")
    assert row["tp"] == sum({y, call} <= {"sad", "angry"} for y, call in pairs)


def test_the_best_threshold_gives_what_it_promises(assay):
    case = FIXTURE["scored"][2]
    assay.study(scored(case["truth"], case["scores"], higher_is="better"))
    (row,) = judge(assay)
    assert "below 0.5 counts as faulty" in notes(assay)
    (tuned,) = judge(assay, f"--option=threshold={row['best_threshold']}")
    assert tuned["balanced_accuracy"] == pytest.approx(row["best_balanced_accuracy"])
    assert row["auroc_low"] < row["auroc"] < row["auroc_high"]


def test_cross_validation_finds_nothing_in_noise_and_all_in_a_perfect_score(assay):
    draw = random.Random(2)
    rows = [
        [spans("gold", i % 2), metric(i % 2 * 0.6 + draw.random() / 10, "perfect")]
        + [metric(draw.random(), f"noise{k}") for k in range(12)]
        for i in range(40)
    ]
    assay.study(items(*rows))
    *noise, perfect = judge(assay, "--option=higher_is=worse")
    assert perfect["cv_balanced_accuracy"] == 1
    assert sum(row["best_balanced_accuracy"] for row in noise) / 12 > 0.57
    assert sum(row["cv_balanced_accuracy"] for row in noise) / 12 == pytest.approx(0.5, abs=0.06)


def test_a_cell_or_bin_lists_its_items(assay):
    assay.study(scored([1, 1, 0, 0, 0], [0.95, 0.2, 0.91, 0.6, 0.1], higher_is="worse"))
    cells = {"tp": ["o0"], "fn": ["o1"], "fp": ["o2", "o3"], "tn": ["o4"], "0.9-1.0": ["o0", "o2"]}
    assert {c: [row["id"] for row in judge(assay, f"--option=cell={c}")] for c in cells} == cells
    assert "fp" in assay.run("report", S, "judge", "--option=cell=pf", status=2).stderr


def test_two_judges_are_paired_on_the_items_that_both_judged(assay):
    assay.study(
        items(
            [spans("gold", 1), metric(0.9, "a"), metric(0.3, "b")],
            [spans("gold", 0), metric(0.1, "a"), metric(0.3, "b")],
            [spans("gold", 0), metric(0.95, "a")],
        )
    )
    a, b, difference = judge(assay, "--rater=a", "--rater=b", "--option=higher_is=worse")
    assert [a["auroc"], b["auroc"]] == [0.5, 0.5]
    assert [difference[key] for key in ("n", "auroc", "best_threshold")] == [2, 0.5, None]


def test_no_direction_is_guessed(assay):
    assay.study(scored([1, 0], [0.9, 0.1]))
    assert "higher_is=better or worse" in assay.run("report", S, "judge", status=1).stderr
    assert [judge(assay, f"--option=higher_is={way}")[0]["auroc"] for way in ("worse", "better")] == [1, 0]


def test_a_scale_of_its_own_has_no_default_threshold(assay):
    assay.study(scored([1, 0], [1, 5], higher_is="better"))
    (row,) = judge(assay)
    assert [row[key] for key in ("n", "auroc", "best_threshold", "tp", "brier")] == [2, 1, 3, None, None]
    assert "--option threshold=N" in notes(assay, report="rate")
    (row,) = assay.report(S, "rate", "--rater=m", "--option=threshold=3")["rows"]
    assert (row["n"], row["faulty"], row["rate"], row["flagged"]) == (2, 0.5, None, None)


def test_every_shape_of_verdict_is_read(assay):
    def answers(is_faulty):
        claims = [{"text": "A fact.", "label": "extrinsic" if is_faulty else "supported"}]
        citation = {"start": 5, "end": 6, "label": "citation"}
        return [
            spans("gold", is_faulty),
            {"rater": "quotes", "task": "spans", "spans": [citation], "unplaced": ["lost"] * is_faulty},
            {"rater": "facts", "task": "claims", "claims": claims},
            label("words", "Hallucinated" if is_faulty else "faithful"),
            metric(0.9, "passing", label="fail" if is_faulty else "pass", higher_is="better"),
        ]

    assay.study(items(answers(1), answers(0), answers(0)))
    names = ["facts", "passing", "quotes", "words"]
    assert {row["rater"]: (row["tp"], row["tn"]) for row in judge(assay)} == dict.fromkeys(names, (1, 2))
    shares = {row["rater"]: row["faulty"] for row in assay.report(S, "rate")["rows"]}
    assert shares == pytest.approx(dict.fromkeys([*names, "gold"], 1 / 3))


def test_labels_that_could_mean_either_must_be_named(assay):
    rows = [[label("ann", y), metric(s, higher_is="worse")] for y, s in [("yes", 0.9), ("no", 0.2)]]
    assay.study(items(*rows))
    assert "--option faulty=" in assay.run("report", S, "judge", status=1).stderr
    assert judge(assay, "--option=faulty=yes")[0]["auroc"] == 1
    assert 'the label "yse"' in notes(assay, "--option=faulty=yse")


@pytest.mark.parametrize(
    ("people", "status", "words"),
    [
        (["ann"], 0, "the reference is ann"),
        (["ann", "bob", "adjudicated"], 0, "the reference is adjudicated"),
        (["ann", "bob"], 1, "several people have answered (ann, bob)"),
        ([], 1, "no person has judged"),
    ],
)
def test_without_gold_people_are_the_reference(assay, people, status, words):
    assay.study(items([metric(0.9, higher_is="worse"), *(spans(name, 1) for name in people)]))
    result = assay.run("report", S, "judge", status=status)
    assert words in result.stdout + result.stderr


def test_the_text_fits_80_columns_and_the_page_has_the_curves(assay):
    assay.study(scored([1, 1, 0, 0, 0], [0.95, 0.2, 0.91, 0.6, 0.1], higher_is="worse", rater="<j>"))
    lines = assay.run("report", S, "judge").stdout.splitlines()
    assert max(map(len, lines)) <= 80
    assert lines[2].startswith("<j> catches 50% of 2 faulty outputs, and flags 67% of 3 clean")
    assert ["clean", "2", "1", "0.333"] in [line.split() for line in lines]
    page = assay.run("report", S, "judge", "--format=html").stdout
    assert "<b>2</b>false alarms" in page and "<j>" not in page
    assert '<polyline points="0.0,100.0 0.0,50.0 33.3,50.0 66.7,50.0 66.7,0.0 100.0,0.0 "' in page
    assert page.count("<circle") == 4


def test_culture_labels_are_classes(assay):
    pairs = [("native", "native"), ("native", "western"), ("western", "western"), ("irrelevant", "western")]
    assay.study(
        {
            "kind": "entity",
            "text": f"dish {i}",
            "verdicts": [
                {"rater": r, "task": "culture", "label": y} for r, y in zip(["ann", "j"], pair, strict=True)
            ],
        }
        for i, pair in enumerate(pairs)
    )
    (row,) = judge(assay, "--rater=j")
    assert row["balanced_accuracy"] == (1 / 2 + 1 + 0) / 3
