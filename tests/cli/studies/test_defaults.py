"""What commands choose when the user leaves something out, and who counts as a person."""

import json

import pytest


def question(number, *verdicts):
    return {
        "id": f"q{number}",
        "question": f"When does ferry {number} sail?",
        "candidates": [{"text": hour} for hour in ["nine", "noon", "dusk"]],
        "verdicts": [{"task": "rank"} | verdict for verdict in verdicts],
    }


def output(number, **spans_by_rater):
    return {
        "id": f"o{number}",
        "source": f"Mill {number} opened in {1900 + number}.",
        "output": f"It opened in {1950 + number}.",
        "verdicts": [
            {"rater": rater, "task": "spans", "spans": [{"start": start, "end": 17, "label": "conflict"}]}
            for rater, start in spans_by_rater.items()
        ],
    }


GOLD = {"rater": "gold", "ranks": [1, 2, 3]}
A1 = {"rater": "a1", "ranks": [2, 1, 3]}
A2 = {"rater": "a2", "ranks": [2, 1, 3]}
WORDS = {"rater": "mine", "task": "spans", "spans": [], "words": [{"start": 0, "end": 2, "support": 0.9}]}


def assert_only_a1_and_a2_count(assay, study):
    assert assay.report(study, "agreement")["rows"][0]["observed"] == 1
    assert [row["rater"] for row in assay.report(study, "progress")["rows"]] == ["a1", "a2"]
    assert "Nothing to settle" in assay.run("open", study, "--adjudicate").stdout


def test_imported_scores_are_no_person(assay):
    scorer = {"rater": "mine", "scores": [0.1, 0.2, 0.9]}
    assert_only_a1_and_a2_count(assay, assay.study([question(n, A1, A2, scorer) for n in range(3)]))


def test_imported_word_detail_is_no_person(assay):
    rows = [output(n, a1=13, a2=13) for n in range(3)]
    for row in rows:
        row["verdicts"].append(WORDS)
    assert_only_a1_and_a2_count(assay, assay.study(rows))


def test_a_plan_tells_a_detectors_spans_from_peoples(assay):
    study = assay.study([output(n, a1=13, a2=13, mine=0) for n in range(3)])
    assert any("taken to be people's (a1, a2, mine)" in n for n in assay.report(study, "agreement")["notes"])
    assay.run("plan", study, "spans", "--annotators", "a1,a2", "--overlap", 2)
    assert_only_a1_and_a2_count(assay, study)


def test_a_plan_without_checks_keeps_gold_accuracy(assay):
    study = assay.study([question(1, GOLD, A1), question(2, GOLD, GOLD | {"rater": "a1"})])
    assay.run("plan", study, "rank")
    (row,) = assay.report(study, "progress")["rows"]
    assert (row["gold_n"], row["gold_accuracy"]) == (2, 0.5)


def test_a_pack_needs_a_task_only_where_several_fit(assay):
    study = assay.study([question(1, GOLD), output(1)])
    assert "--task: rank, spans" in assay.run("pack", study, "--for", "a1", "-o", "p.assay", status=2).stderr
    said = assay.run("pack", study, "--for", "a1", "-o", "p.assay", "--where", "kind:question").stdout
    assert "--task rank" in said
    assert assay.count("p.assay") == 1


def test_a_verifier_can_be_the_reference(assay):
    study = assay.study([question(1, GOLD, A1, A2 | {"of": "gold"})])
    rows = assay.report(study, "rank", "--ref", "a2")["rows"]
    assert {row["rater"]: row["p_at_1"] for row in rows if row["rater"] != "a2"} == {"a1": 1, "gold": 0}


@pytest.mark.parametrize("flag", ["--rater", "--ref"])
def test_exporting_a_person_writes_their_ranking_and_counts_the_rest(assay, flag):
    study = assay.study([question(0, GOLD, A1), *(question(n, GOLD) for n in range(1, 9))])
    result = assay.run("export", study, "--format", "gradedveribench", flag, "a1")
    assert json.loads(result.stdout)["verify_result"] == [2, 1, 3]
    assert result.stderr.count("has not ranked it") == 1
    assert "8 times" in result.stderr


@pytest.mark.parametrize(("ref", "remedy"), [("adjudicated", "--adjudicate"), ("a11", 'did you mean "a1"')])
def test_exporting_an_absent_reference_names_the_remedy(assay, ref, remedy):
    study = assay.study([question(1, GOLD, A1)])
    assert remedy in assay.run("export", study, "--format", "gradedveribench", "--ref", ref, status=1).stderr


def test_training_without_gold_learns_from_the_only_person(assay):
    study = assay.study([output(n) for n in range(10)])
    assert "--task spans" in assay.run("train", study, "lexical", status=1).stderr
    assay.study([output(n, a1=13) for n in range(10)])
    assert "against a1" in assay.run("train", study, "lexical").stdout
    assay.study([output(n, a2=13) for n in range(10)])
    assert "--ref (a1, a2)" in assay.run("train", study, "lexical", status=1).stderr


def test_a_bare_list_of_entities_is_told_to_get_a_header(assay):
    (assay.folder / "dishes.csv").write_text("pho\npizza\n")
    said = assay.run("import", "s.assay", "dishes.csv", "--kind", "entity", "--lang", "vi", status=1).stderr
    assert "add that header line" in said
