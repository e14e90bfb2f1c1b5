"""Competence, and the rater `likeliest`, against crowd-kit's MACE (tests/reference/mace.py)."""

import json
import random

import pytest
from support.assay import ROOT
from support.packs import output, work


def units(votes):
    items = {}
    for name, rater, label in votes:
        item = items.setdefault(name, {"id": name, "kind": "unit", "verdicts": []})
        item["verdicts"].append({"rater": rater, "task": "label", "label": label})
    return list(items.values())


def likeliest(assay, study):
    """Each item's verdicts, from an export that has them up to date."""
    lines = assay.export(study, "--rater", "likeliest")
    run = [line for line in lines if line.get("record") == "run"][-1]["run"]
    return {
        line["id"]: verdict for line in lines for verdict in line.get("verdicts", []) if verdict["run"] == run
    }


def test_it_matches_the_reference(assay):
    expected = json.loads((ROOT / "tests/fixtures/mace.json").read_text())
    study = assay.study(units(expected["votes"]))
    found = {row["rater"]: row["competence"] for row in assay.report(study, "progress")["rows"]}
    assert found == pytest.approx(expected["competence"], abs=1e-4)
    assert {name: [v["label"], v["score"]] for name, v in likeliest(assay, study).items()} == {
        name: [label, pytest.approx(p, abs=1e-4)] for name, (label, p) in expected["likeliest"].items()
    }


def test_where_one_class_is_rare_a_lone_dissenter_does_not_win(assay):
    draw = random.Random(1)
    truth = {f"u{n}": "ab"[n % 10 == 0] for n in range(200)}
    votes = [
        (name, rater, label if draw.random() < 0.9 else "ab"[label == "a"])
        for name, label in truth.items()
        for rater in "pqr"
    ]
    found = likeliest(assay, assay.study(units(votes)))
    assert sum(found[name]["label"] == label for name, label in truth.items()) >= 190


def test_it_follows_new_answers_and_is_no_person(assay):
    study = assay.study(units((f"u{n}", rater, "xy"[n % 2]) for n in range(12) for rater in "pqr"))
    assay.study(units([("late", "p", "x")]))
    before = [assay.report(study, name)["rows"] for name in ("agreement", "progress")]
    assert assay.count(study, "label:likeliest=x") == 7
    assert [assay.report(study, name)["rows"] for name in ("agreement", "progress")] == before
    assay.study(units([("late", "q", "y"), ("late", "r", "y")]))
    assert "answers have changed" in assay.run("export", study).stderr
    assert assay.count(study, "label:likeliest=x") == 6
    assert "answers have changed" not in assay.run("export", study).stderr
    rows = assay.report(study, "progress", "--ref", "likeliest")["rows"]
    assert [row["gold_accuracy"] for row in rows] == pytest.approx([12 / 13, 1, 1])
    assert (
        "name of a scorer" in assay.run("plan", study, "label", "--annotators", "likeliest", status=1).stderr
    )
    assay.run("plan", study, "label", "--ref", "likeliest", "--option", "practice=1", status=2)
    assay.run("pack", study, "--for", "p", "--task", "label", "-o", "p.assay")
    assert b"likeliest" not in (assay.folder / "p.assay").read_bytes()


def test_entities_and_contexts_have_labels_of_their_own(assay):
    def item(kind, text, *answers):
        verdicts = [{"rater": r, "task": "culture", **a} for r, a in zip("pqr", answers, strict=True)]
        return {"id": text, "kind": kind, "lang": "en", "text": text, "verdicts": verdicts}

    glad, sad = ({"label": "grounded", "sentiment": mood} for mood in ("positive", "negative"))
    rows = [item("entity", "tea", *({"label": label} for label in ("western", "native", "native")))]
    rows += [
        item("context", "I love [MASK]", sad, glad, glad),
        item("context", "I hate [MASK]", sad, sad, sad),
    ]
    found = likeliest(assay, assay.study(rows))
    assert found["tea"]["label"] == "native"
    assert glad.items() <= found["I love [MASK]"].items()


def test_each_graded_word_gets_a_grade_that_align_counts_only_by_name(assay):
    study = assay.study(map(output, range(2)))
    assay.run(
        "plan", study, "align", "--of", "zscorer1", "--words", 2, "--annotators", "p,q,r", "--overlap", 3
    )
    for person, grades in {"p": [3, 0, 3, 0], "q": [3, 0, 3, 0], "r": [1, 0, 3, 2]}.items():
        work(assay, study, person, "align", *({"grade": grade} for grade in grades))
    before = assay.report(study, "align")["rows"]
    estimated = assay.report(study, "align", "--rater", "likeliest")["rows"]
    assert [row["n"] for row in estimated] == [row["n"] for row in before]
    assert assay.report(study, "align")["rows"] == before
    given = [{(v["of"], v["part"], v["grade"]) for v in assay.verdicts(study, r)} for r in ("p", "likeliest")]
    assert given[0] == given[1]


def test_a_flat_table_of_it_has_only_what_was_estimated(assay):
    study = assay.study([*units([("u1", "p", "x"), ("u1", "q", "x")]), {"id": "u2", "kind": "unit"}])
    table = assay.run("export", study, "--rater", "likeliest", "--format", "flat").stdout
    assert [line.split(",")[1] for line in table.splitlines()] == ["id", "u1"]
    header = assay.run("export", study, "--rater", "likeliest", "--format", "csv").stdout.splitlines()[0]
    assert header.count("(likeliest") == 1 and "label (likeliest, label)" in header


@pytest.mark.parametrize("flag", ["--publish", "--pseudonymise", "--pseudonymize"])
def test_a_removed_persons_answers_are_not_published_as_estimates(assay, flag):
    study = assay.study(units([*(("u1", rater, "x") for rater in "pqr"), ("u2", "r", "x")]))
    assert set(likeliest(assay, study)) == {"u1", "u2"}
    assay.run("remove", study, "--rater", "r")
    published = [
        (item["id"], verdict["label"])
        for item in assay.items(study, flag)
        for verdict in item.get("verdicts", [])
        if verdict["rater"] == "likeliest"
    ]
    assert published == [("u1", "x")]


def test_without_shared_items_there_is_no_estimate(assay):
    study = assay.study(units([("u1", "p", "x"), ("u2", "q", "y")]))
    assert "two people have answered" in assay.run("export", study, "--rater", "likeliest", status=1).stderr
