"""`assay open`, `assay FILE` and `assay demo` without a terminal."""

import pytest

ROWS = [{"id": "o1", "output": "One."}, {"id": "o2", "output": "Two."}]


def studies(assay):
    return sorted(path.name for path in assay.folder.glob("*.assay"))


def test_open_says_that_it_needs_a_terminal(assay):
    study = assay.study(ROWS)
    assert "needs a terminal" in assay.run("open", study, status=1).stderr
    assert "needs a terminal" in assay.run(study, status=1).stderr
    assert "no study at" in assay.run("open", "absent.assay", status=1).stderr


def test_a_file_becomes_a_study_in_the_current_folder_once(assay):
    path = assay.write("data/answers.jsonl", ROWS)
    first = assay.run(path, "--meta", "model=m1").stdout
    assert "2 items added" in first
    assert "assay open answers.assay" in first
    assay.run(path, "--meta", "model=m1")
    assert studies(assay) == ["answers.assay"]
    assert assay.count("answers.assay") == assay.count("answers.assay", "model:m1") == 2


def test_a_folder_names_the_study(assay):
    assay.write("run.v2/answers.jsonl", ROWS)
    assay.run("run.v2/")
    assay.run("run.v2/.")
    assert studies(assay) == ["run.v2.assay"]


def test_files_after_a_study_go_into_it(assay):
    study = assay.study(ROWS[:1])
    assay.run(study, assay.write("more.jsonl", ROWS[1:]))
    assert studies(assay) == [study]
    assert assay.count(study) == 2


def test_bad_input_and_dry_runs_leave_no_study(assay):
    (assay.folder / "bad.jsonl").write_text('{"id": "o1", "output": "One."}\n{"id": \n')
    assert "bad.jsonl:2" in assay.run("bad.jsonl", status=1).stderr
    assert "Nothing was written" in assay.run(assay.write("good.jsonl", ROWS), "--dry-run").stdout
    assert studies(assay) == []


def test_the_demo_prints_an_item_and_a_report_and_leaves_nothing(assay):
    assay.env["TMPDIR"] = str(assay.folder)
    text = assay.run("demo").stdout
    for part in ("model-written and model-labelled", "The Kestrel Bridge opened in [1923]", "Precision"):
        assert part in text
    assert any(line.split()[:3] == ["lexical", "all", "36"] for line in text.splitlines())
    assert not list(assay.folder.iterdir())


@pytest.mark.parametrize(("shared", "sets"), [(True, ["new", "old"]), (False, ["runs"])])
def test_a_directory_of_versions_gives_a_set_for_each_and_one_of_parts_does_not(assay, shared, sets):
    (assay.folder / "tmp").mkdir()
    assay.env["TMPDIR"] = str(assay.folder / "tmp")
    for name in "old", "new":
        questions = [f"Question {n}{'' if shared else name}?" for n in range(3)]
        assay.write(
            f"runs/{name}.jsonl", [{"question": q, "answer": f"Yes, says {name}."} for q in questions]
        )
    (assay.folder / "runs/README.md").write_text("Two runs.")
    assay.run("runs")
    assert sorted({item["set"] for item in assay.items("runs.assay")}) == sets
    assert not list((assay.folder / "tmp").iterdir())
