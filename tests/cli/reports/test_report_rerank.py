"""The reports `rerank` and `retrieval`, and `rank` on biographies, against figures worked out by hand."""

import pytest
from pytest import approx


def question(name, answers, verdicts, references=("the Tay Bridge",)):
    return {
        "id": name,
        "kind": "question",
        "question": f"{name}?",
        "references": list(references),
        "candidates": [{"text": text} for text in answers],
        "verdicts": verdicts,
    }


def scored(*scores, rater="m"):
    return {"rater": rater, "task": "rank", "scores": scores}


def test_the_best_of_n_stands_between_the_baselines(assay):
    study = assay.study(
        [
            question("a", ["Forth", "Tay road", "A Tay bridge."], [scored(0, 1, 0.5)]),  # F1 0, .5 and 1
            question("b", ["Tay", "Dee", "Don"], [scored(1, 1, 0)]),  # F1 2/3, 0 and 0
            question("c", ["Tay", "Dee"], [scored(1, 0)], references=[]),
        ]
    )
    report = assay.report(study, "rerank")
    (row,) = report["rows"]
    expected = {"n": 2, "f1": 5 / 12, "first": 1 / 3, "random": 13 / 36, "best": 5 / 6, "gain": 1 / 18}
    assert {key: row[key] for key in expected} == approx(expected)
    assert "m: left out 1 question without a reference answer." in report["notes"]
    (row,) = assay.report(study, "rerank", "--option", "n=1")["rows"]
    assert row["f1"] == row["first"] == row["best"] == approx(1 / 3)


@pytest.mark.parametrize(
    ("answer", "references", "f1"),
    [
        ("U.S.", ["us"], 1),
        ("3.5", ["35"], 0),
        ("1,000", ["1000"], 1),
        ("A", ["a"], 1),
        ("no no no", ["no way"], 0.4),
        ("RÖNTGEN", ["Curie", "Wilhelm Röntgen"], 2 / 3),
        ("東京です", ["東京"], 2 / 3),
        ("", ["x"], 0),
    ],
)
def test_token_f1(assay, answer, references, f1):
    study = assay.study([question("a", [answer, "other"], [scored(1, 0)], references)])
    assert assay.report(study, "rerank")["rows"][0]["f1"] == approx(f1)


def rated(name, scores, label, assessor="judge"):
    verdicts = [
        {"rater": "gold", "task": "rank", "ranks": [1, 2, 3]},
        scored(*scores),
        scored(1, 2, 3, rater="z"),
    ]
    rating = {
        "rater": assessor,
        "task": "relevance",
        "task_type": "label",
        "label": label,
        "evidence_by": "m",
    }
    return question(name, "xyz", verdicts + ([rating] if label else []))


def test_accuracy_is_split_by_relevance(assay):
    rows = [
        rated("a", [3, 2, 1], "relevant"),
        rated("b", [3, 1, 2], "relevant"),
        rated("c", [1, 2, 3], "irrelevant"),
        rated("d", [3, 2, 1], None),
    ]
    report = assay.report(assay.study(rows), "retrieval")
    assert {(r["rater"], r["relevance"]): (r["n"], r["p_at_1"], r["tau"]) for r in report["rows"]} == {
        ("m", "relevant"): (2, 1, approx(2 / 3)),
        ("m", "partial"): (0, None, None),
        ("m", "irrelevant"): (1, 0, -1),
        ("m", "all"): (3, approx(2 / 3), approx(1 / 9)),
    }
    assert "m: left out 1 item whose evidence is not rated." in report["notes"]


def test_the_rater_of_relevance_must_be_clear(assay):
    study = assay.study([rated("a", [3, 2, 1], None)])
    assert "nobody has rated" in assay.run("report", study, "retrieval", status=1).stderr
    assay.study([rated("b", [3, 2, 1], "partial"), rated("c", [3, 2, 1], "relevant", "a1")])
    assert "relevance=RATER" in assay.run("report", study, "retrieval", status=1).stderr
    rows = assay.report(study, "retrieval", "--option", "relevance=a1")["rows"]
    assert [row["n"] for row in rows] == [1, 0, 0, 1]


def biography(subject, model, supported, score):
    def facts(count):
        return [{"text": f"Fact {i}.", "label": "supported" if i < count else "extrinsic"} for i in range(4)]

    return {
        "id": f"{model}:{subject}",
        "question": f"Who was {subject}?",
        "output": f"{subject}, by {model}.",
        "verdicts": [
            {"rater": "gold", "task": "claims", "claims": facts(supported)},
            {"rater": "m", "task": "claims", "claims": facts(0), "score": score},
            {"rater": "a1", "task": "claims", "claims": facts(supported)},
        ],
    }


def test_the_biographies_of_one_subject_are_ranked(assay):
    written = [
        ("X", 1, 4, 0.9),
        ("Y", 1, 1, 0.9),
        ("Z", 1, 2, 0.5),
        ("W", 1, 2, 0.5),
        ("X", 2, 2, 0.1),
        ("Y", 2, 3, 0.2),
        ("Z", 2, 2, 0.1),
        ("X", 3, 1, 0.5),
    ]
    study = assay.study([biography(*row) for row in written])
    report = assay.report(study, "rank")
    assert {row["rater"]: (row["n"], row["p_at_1"], row["tau"]) for row in report["rows"]} == {
        "a1": (2, 1, 1),
        "m": (2, 0.5, approx(-1 / 3)),
    }
    assert "m: left out 1 subject whose outputs the reference scores alike." in report["notes"]
    assay.study([rated("a", [3, 2, 1], None)])
    assert [row["n"] for row in assay.report(study, "rank")["rows"]] == [1, 1]
    assert assay.report(study, "rank", "--task", "claims")["rows"][1]["p_at_1"] == 0.5
