"""Slips in hand-written files, edited studies and odd shells cost no work and pass no wrong answer."""

import os
import resource
import sqlite3
import subprocess
from contextlib import closing

import pytest

ITEM = {"id": "o1", "source": "The ferry leaves at noon.", "output": "It leaves at dawn."}
FIRST, SECOND = "a" * 32, "b" * 32


def label(uid, value, rater="a1", **more):
    return {"id": uid, "rater": rater, "task": "label", "label": value, **more}


def edit(assay, sql):
    with closing(sqlite3.connect(assay.folder / "s.assay")) as study, study:
        study.execute(sql)


@pytest.mark.parametrize(
    ("stream", "arguments"),
    [(1, ["list"]), (1, ["export"]), (2, ["list", "--where", "nothing:1"]), (2, ["import", "absent.jsonl"])],
)
def test_a_closed_stream_never_writes_into_the_study(assay, stream, arguments):
    study = assay.study([{**ITEM, "id": f"o{number}"} for number in range(1000)])
    before = assay.export(study)
    process = assay.start(arguments[0], study, *arguments[1:], preexec_fn=lambda: os.close(stream))
    assert process.wait() == 1
    assert assay.export(study) == before


@pytest.mark.parametrize(
    ("members", "cause"),
    [
        ({"verdicts": [label(FIRST, "x"), label(FIRST, "y", "a2")]}, "two different verdicts"),
        ({"verdicts": [label(FIRST, "x"), label(SECOND, "y", "a2", replaces=[FIRST])]}, "cannot replace"),
        (
            {"verdicts": [label(FIRST, "x", replaces=[SECOND]), label(SECOND, "y", replaces=[FIRST])]},
            "circle",
        ),
    ],
)
def test_a_broken_history_is_refused(assay, members, cause):
    message = assay.run("import", "s.assay", assay.write("h.jsonl", [{**ITEM, **members}]), status=1).stderr
    assert "h.jsonl:1:" in message
    assert cause in message


@pytest.mark.parametrize("replaces", [[], [FIRST]])
def test_history_that_nothing_replaces_is_pointed_out(assay, replaces):
    row = {**ITEM, "verdicts": [label(SECOND, "x", replaces=replaces)], "history": [label(FIRST, "y")]}
    warnings = assay.run("import", "s.assay", assay.write("h.jsonl", [row])).stderr
    assert ('under "history"' in warnings) == (not replaces)


def test_a_later_file_replaces_only_in_its_own_slot(assay):
    study = assay.study([{**ITEM, "verdicts": [label(FIRST, "x")]}])
    for rater, status in [("a2", 1), ("a1", 0)]:
        rows = [{"id": "o1", "verdicts": [label(SECOND, "y", rater, replaces=[FIRST])]}]
        assay.run("import", study, assay.write("more.jsonl", rows), status=status)
    assert [verdict["label"] for verdict in assay.verdicts(study, "a1")] == ["y"]


def test_a_word_has_one_name(assay):
    grade = {"rater": "a1", "task": "align", "of": "m", "part": "03-9", "grade": 3}
    rows = [{**ITEM, "verdicts": [{"rater": "m", "spans": []}, grade]}]
    assert "part" in assay.run("import", "s.assay", assay.write("h.jsonl", rows), status=1).stderr


def test_metadata_beside_added_verdicts_is_not_dropped_in_silence(assay):
    study = assay.study([ITEM])
    rows = [{"id": "o1", "meta": {"round": 2}, "verdicts": [label(FIRST, "x")]}]
    assert "other metadata" in assay.run("import", study, assay.write("more.jsonl", rows)).stderr


def test_a_broken_plan_can_be_drawn_again(assay):
    study = assay.study([ITEM, {"record": "plan", "name": "spans", "entries": [{"id": "o1"}]}])
    assert "fresh=true" in assay.run("plan", study, "spans", status=1).stderr
    assay.run("plan", study, "spans", "--option", "fresh=true")
    assert assay.count(study, "is:todo") == 1


@pytest.mark.parametrize("numbers", ["77, 1, 9, 9", "77, 9, 1, 9"])
def test_a_wrong_batch_row_sweeps_nothing_away(assay, numbers):
    study = assay.study([ITEM])
    before = assay.export(study)
    edit(assay, f"INSERT INTO batch VALUES ({numbers})")
    assert "damaged" in assay.run("import", study, "rows.jsonl", status=1).stderr
    edit(assay, "DELETE FROM batch")
    assert assay.export(study) == before


def test_stray_bytes_in_a_study_are_exported_as_text(assay):
    study = assay.study([ITEM])
    edit(assay, "UPDATE item_text SET output = CAST(x'61ff62' AS TEXT)")
    assert assay.items(study)[0]["output"] == "a\ufffdb"


def test_a_limit_on_file_size_is_named_and_changes_nothing(assay):
    study = assay.study([ITEM])
    rows = assay.write("more.jsonl", [{"output": f"Ferry {number} " * 100} for number in range(1000)])
    process = assay.start(
        "import",
        study,
        rows,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (300_000, 300_000)),
    )
    assert "limit on file size" in process.communicate()[1]
    assert process.returncode == 1
    assert assay.count(study) == 1


def test_prose_in_a_folder_is_never_taken_for_a_table(assay):
    assay.write("data/rows.jsonl", [{"id": "a", "output": "x"}])
    for name in "README", "notes.md":
        (assay.folder / "data" / name).write_text(
            "Chinese, Japanese, Korean, Urdu\nare the languages here.\n"
        )
    assert assay.run("import", "s.assay", "data").stderr == "" and assay.count("s.assay") == 1
