"""GradedVeriBench's layout, in and out."""

import copy
import json

import pytest

FORMAT = ["--format", "gradedveribench"]


def question(text, reference):
    grades = {"At the mill": "intermediate", "In Norway": "incorrect", "At Ashford mill": "correct"}
    return {
        "question": text,
        "reference": reference,
        "answers": [{"model": f"m{len(a)}", "answer": a, "verfy_result": g} for a, g in grades.items()],
        "verification_reason": "Answer 3 names the place.",
        "verify_result": [3, 1, 2],
    }


ROWS = [question("Where?", "Ashford"), question("Whence?", ["Ashford"]), question("Whither?", ["A", "B"])]


def scored():
    rows = copy.deepcopy(ROWS)
    for row in rows:
        row["search_count"] = 2
        for answer, score in zip(row["answers"], [4, 0, 9], strict=True):
            answer.update(predicted_scoring=score, verdict_response=f"Worth {score}.")
    return rows


def add(assay, verdicts):
    ids = [item["id"] for item in assay.items("s.assay")]
    rows = [{"id": i, "verdicts": [{"task": "rank", **v}]} for i, v in zip(ids, verdicts, strict=False)]
    assay.run("import", "s.assay", assay.write("more.jsonl", rows))
    return ids


def test_it_comes_back_as_it_came(assay):
    assay.run("import", "s.assay", assay.write("mills.jsonl", ROWS))
    gold = assay.verdicts("s.assay", "gold")[0]
    assert (gold["ranks"], gold["reason"]) == ([2, 3, 1], "Answer 3 names the place.")
    assert assay.export("s.assay", *FORMAT) == ROWS


def test_each_file_of_a_folder_is_a_set(assay):
    assay.write("all/one.jsonl", ROWS[:1])
    assay.write("all/two.jsonl", ROWS[1:])
    assay.run("import", "s.assay", "all")
    assert [item["set"] for item in assay.items("s.assay")] == ["one", "two", "two"]


@pytest.mark.parametrize("step", [1, -1])
@pytest.mark.parametrize("flags", [[], ["--lang", "de", "--set", "own"]])
def test_scores_join_in_either_order(assay, step, flags):
    imports = [[assay.write("mills.jsonl", ROWS), *flags], [assay.write("searcher.jsonl", scored())]]
    for arguments in imports[::step]:
        assay.run("import", "s.assay", *arguments)
    assert assay.count("s.assay") == assay.count("s.assay", "set:own OR set:mills") == 3
    assert [v["scores"] for v in assay.verdicts("s.assay", "searcher")] == [[4, 0, 9]] * 3
    assert assay.export("s.assay", *FORMAT) == ROWS
    assert assay.export("s.assay", *FORMAT, "--rater", "searcher") == scored()


def test_as_names_the_scorer_and_not_the_ranking(assay):
    assay.run("import", "s.assay", assay.write("x.jsonl", scored()), "--as", "mine")
    assert len(assay.verdicts("s.assay", "mine")) == len(assay.verdicts("s.assay", "gold")) == 3
    assert "--as" in assay.run("import", "s.assay", "-", stdin=json.dumps(scored()), status=2).stderr


def test_another_ranking_is_not_contradicted_and_a_tie_is_listed(assay):
    assay.run("import", "s.assay", assay.write("mills.jsonl", ROWS))
    ids = add(assay, [{"rater": "a1", "ranks": [1, 3, 2]}, {"rater": "a1", "ranks": [1, 1, 3]}])
    result = assay.run("export", "s.assay", *FORMAT, "--ref", "a1")
    line = json.loads(result.stdout)
    assert (line["verify_result"], line["verification_reason"]) == ([1, 3, 2], "")
    assert [a["verfy_result"] for a in line["answers"]] == ["correct", "incorrect", "intermediate"]
    assert f"{ids[1]}: a1 has a tie" in result.stderr
    assert f"{ids[2]}: a1 has not ranked it" in result.stderr


def test_an_export_of_nothing_fails_and_leaves_no_file(assay):
    assay.study([{"output": "Plain."}])
    assert "nothing was exported" in assay.run("export", "s.assay", *FORMAT, "-o", "x", status=1).stderr
    assert not (assay.folder / "x").exists()


@pytest.mark.parametrize("order", [[0, 1, 2], [1, 1, 2], [1, 2], [1, 2, 3, 4], "3 > 1 > 2"])
def test_an_order_that_is_none_is_refused(assay, order):
    name = assay.write("x.jsonl", [ROWS[0], {**ROWS[1], "verify_result": order}])
    assert 'x.jsonl:2: "verify_result"' in assay.run("import", "s.assay", name, status=1).stderr
