"""`report rank`, on figures worked out by hand."""

import pytest


def study(assay, *questions):
    candidates = [{"text": text} for text in ["Oak", "Ash or elm", "Yew"]]
    return assay.study(
        {
            "id": i,
            "question": f"Tree {i}?",
            "candidates": candidates,
            "verdicts": [{"task": "rank", **v} for v in vs],
        }
        for i, vs in enumerate(questions)
    )


def by(rater, *ranks, **rest):
    return {"rater": rater, "ranks": ranks, **rest}


@pytest.mark.parametrize(
    ("gold", "scores", "ties", "expected"),
    [
        ((2, 3, 1), [5, 1, 9], "share", (1, 1)),
        ((2, 3, 1), [5, 9, 1], "share", (0, -1)),
        ((2, 3, 1), [9, 1, 9], "share", (1 / 2, 2 / 3)),
        ((2, 3, 1), [9, 1, 9], "position", (0, 1 / 3)),
        ((1, 2, 3), [4, 4, 4], "position", (1, 1)),
        ((1, 3, 1), [4, 4, 4], "share", (2 / 3, 0)),
        ((1, 3, 1), [5, 1, 9], "share", (1, 2 / 3)),
    ],
)
def test_p_at_1_and_tau(assay, gold, scores, ties, expected):
    name = study(assay, [by("gold", *gold), {"rater": "m", "scores": scores}])
    (row,) = assay.report(name, "rank", "--option", f"ties={ties}")["rows"]
    assert (row["p_at_1"], row["tau"]) == pytest.approx(expected)


def test_biases_follow_the_order_shown_and_two_raters_are_paired(assay):
    name = study(
        assay,
        [by("gold", 1, 2, 3), by("a1", 2, 1, 3, shown=[1, 2, 0]), by("a2", 1, 2, 3)],
        [by("gold", 1, 2, 3), by("a1", 1, 2, 3, shown=[0, 2, 1])],
    )
    own, _, difference = assay.report(name, "rank", "--rater", "a1", "--rater", "a2")["rows"]
    assert [own[key] for key in ["top_first", "ref_first", "ref_last", "position_bias"]] == [1, 0.5, 0.5, 0.5]
    assert [own[key] for key in ["top_longest", "ref_longest", "length_bias"]] == [0.5, 0, 0.5]
    assert (difference["n"], difference["p_at_1"]) == (1, -1)


@pytest.mark.parametrize("shown", ["gold", "m"])
def test_verifying_is_reported_apart_with_or_without_a_reference(assay, shown):
    ids = [f"{i:032x}" for i in range(1, 5)]
    name = study(
        assay,
        *[[by(shown, 1, 2, 3, id=i), by("a1", 1, 2, 3, of=i, accepted=True)] for i in ids[:3]],
        [by(shown, 1, 2, 3, id=ids[3]), by("a1", 3, 2, 1, of=shown, accepted=False)],
    )
    (row,) = assay.report(name, "rank")["rows"]
    assert [row[key] for key in ["rater", "of", "n", "acceptance", "p_at_1"]] == ["a1", shown, 4, 0.75, None]
    assert row["acceptance_low"] < 0.75 < row["acceptance_high"]


def test_blind_rankings_need_a_reference(assay):
    assert "--ref" in assay.run("report", study(assay, [by("a1", 1, 2, 3)]), "rank", status=1).stderr


def test_questions_set_aside_are_counted(assay):
    problems = ["unrankable", "unrankable", "wrong_reference"]
    name = study(
        assay, *[[by("gold", 1, 2, 3), {"rater": "a1", "status": "skipped", "problem": p}] for p in problems]
    )
    notes = assay.report(name, "rank")["notes"]
    assert "a1: set 2 questions aside as unrankable." in notes
    assert "a1: set 1 question aside as having a wrong reference." in notes


@pytest.mark.parametrize(("report", "noun"), [("rank", "question"), ("spans", "item")])
def test_items_of_another_kind_are_not_left_out(assay, report, noun):
    rows = [
        {"id": f"{task}{i}", **item, "verdicts": [{"task": task, "rater": r, **answer} for r in raters]}
        for task, item, answer in [
            (
                "rank",
                {"question": "Tree?", "candidates": [{"text": "Oak"}, {"text": "Yew"}]},
                {"ranks": [1, 2]},
            ),
            ("spans", {"source": "An oak.", "output": "A yew."}, {"spans": []}),
        ]
        for i, raters in enumerate([["gold", "a1"], ["gold"], []])
    ]
    notes = assay.report(assay.study(rows), report)["notes"]
    assert f"a1: left out 2 {noun}s that it has not judged." in notes
