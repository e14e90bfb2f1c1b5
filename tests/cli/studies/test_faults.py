"""A failed write, a full disk or a kill leaves the study as it was or as it should become. These are samples:
`make bench ONLY=faults` tries every write, and `ONLY=kills` a thousand kills."""

import random
import signal
import subprocess

import pytest
from support import packs
from support.faults import (
    COMMANDS,
    MISHAPS,
    OTHER,
    RENAMED,
    STUDY,
    Job,
    for_sweep,
    mishap_settings,
    shimmed,
    side_files,
)


@pytest.mark.parametrize("name", COMMANDS)
def test_work_that_is_cut_short_is_all_or_nothing_and_can_be_run_again(tmp_path, name):
    job, rng = Job(tmp_path, COMMANDS[name]), random.Random(name)
    statuses = set()
    for kind in "once", "full", "kill":
        for place in rng.randint(1, job.writes // 3), rng.randint(job.writes // 3, job.writes):
            statuses.add(job.attempt("try", fault=f"{kind}:{place}")[0])
    job.attempt("try", delay=rng.uniform(0, job.seconds))
    assert {1, -signal.SIGKILL} <= statuses


@pytest.mark.parametrize("name", ["import", "journal", "merge"])
def test_a_rename_a_replacement_or_a_hang_up_in_the_middle_loses_nothing(tmp_path, name):
    job, rng = Job(tmp_path, COMMANDS[name]), random.Random(name)
    for kind in MISHAPS:
        job.suffer("try", kind, rng.randint(job.writes // 4, job.writes // 2))
    place = job.writes * 3 // 4
    assert job.suffer("try", "rename", place, f"kill:{place + 1}")[0] == -signal.SIGKILL


def test_scoring_follows_a_rename_and_stops_at_a_replacement(assay):
    assay.study([packs.output(n) for n in range(5)])
    assay.run("backup", STUDY, OTHER)
    shimmed(assay, **mishap_settings("rename", 12)).run("score", STUDY, "lexical")
    assert len(assay.verdicts(RENAMED, "lexical")) == 5
    (assay.folder / RENAMED).rename(assay.folder / STUDY)
    replaced = shimmed(assay, **mishap_settings("replace", 12))
    message = replaced.run("score", STUDY, "lexical", "--as", "again", status=1).stderr
    (copy,) = assay.folder.glob("s.rescued-*.assay")
    assert message.count(copy.name) == 1 and len(assay.verdicts(copy, "lexical")) == 5
    assert not assay.verdicts(STUDY, "lexical") and not side_files(assay)
    assay.run("merge", STUDY, copy)
    assert len(assay.verdicts(STUDY, "lexical")) == 5


def test_a_commit_that_stands_although_its_last_sync_failed_is_told_as_such(tmp_path):
    job = Job(tmp_path, COMMANDS["journal"])
    assert job.attempt("try", fault=f"once:{job.writes}")[0] == 1


def test_a_backup_shows_nothing_of_an_import_that_was_killed(assay):
    for_sweep(assay)
    assay.run("backup", STUDY, "b.assay")
    assert "cut short" in assay.run("check", "b.assay").stdout
    assert [item["id"] for item in assay.items("b.assay")] == ["q0", "q1", "q2"]


@pytest.mark.parametrize("fault", ["once:5", "full:30", "kill:30"])
def test_a_first_import_that_is_cut_short_can_be_run_again(assay, fault):
    rows = assay.write("rows.jsonl", [packs.output(n) for n in range(3)])
    assert shimmed(assay, FAULT=fault).start("import", STUDY, rows, stderr=subprocess.DEVNULL).wait() != 0
    assay.run("import", STUDY, rows)
    assert "3 items" in assay.run("check", STUDY).stdout
