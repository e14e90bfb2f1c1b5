"""What a screen has called saved outlives a kill, a hang-up and a full disk."""

import random
import resource
import signal
from pathlib import Path

import pytest
from support.assay import IS_SANITIZED
from support.faults import SCREENS, STUDY, for_saving, job_of, saved_labels, shimmed


@pytest.fixture
def labelling(assay, launch):
    """A screen with one label saved. The disk is full while the file `full` exists."""
    screen = launch(*for_saving(assay), env=shimmed(assay, FAULT_WHILE="full").env)
    screen.wait_for("item 1 of")
    screen.press("1")
    screen.wait_for("item 2 of")
    return screen


@pytest.mark.parametrize("name", SCREENS)
def test_kills_and_failed_writes_lose_nothing_that_was_acknowledged(tmp_path, name):
    job, rng = job_of(name, tmp_path), random.Random(1)
    assert job.attempt("try", fault=f"once:{job.writes // 2}") == (1, 12)
    outcomes = [job.attempt("try", fault=f"kill:{rng.randint(1, job.writes)}", again=True) for _ in range(3)]
    outcomes.append(job.attempt("try", delay=rng.uniform(0, job.seconds), again=True))
    assert any(status == -signal.SIGKILL and acknowledged for status, acknowledged in outcomes)


def test_a_full_disk_is_named_and_the_same_key_saves_once_there_is_room(assay, labelling):
    (assay.folder / "full").touch()
    labelling.press("2")
    labelling.wait_for("a1 · NOT saved")
    assert "disk is full" in labelling.text and "item 2 of" in labelling.text
    assert saved_labels(assay) == ["warm"]
    (assay.folder / "full").unlink()
    labelling.press("2")
    labelling.wait_for("item 3 of")
    assert "a1 · saved" in labelling.text
    assert saved_labels(assay) == ["warm", "flat"]
    assay.run("check", STUDY)


def test_leaving_with_a_full_disk_keeps_what_was_saved(assay, labelling):
    (assay.folder / "full").touch()
    labelling.press("2")
    labelling.wait_for("a1 · NOT saved")
    labelling.kill(signal.SIGTERM)
    assert labelling.is_restored
    assert saved_labels(assay) == ["warm"]
    assay.run("check", STUDY)


def test_a_hang_up_closes_the_study(assay, labelling):
    labelling.hang_up()
    labelling.wait_exit()
    assert [path.name for path in assay.folder.glob(f"{STUDY}*")] == [STUDY]
    assert saved_labels(assay) == ["warm"]
    assay.run("check", STUDY)


@pytest.mark.parametrize("name", ["SIGPIPE", "SIGXCPU", "SIGUSR1"])
def test_any_signal_that_ends_the_program_restores_the_terminal(assay, labelling, name):
    assert labelling.kill(signal.Signals[name]) == -signal.Signals[name]
    assert labelling.is_restored
    assert saved_labels(assay) == ["warm"]


@pytest.mark.skipif(IS_SANITIZED, reason="ASan cannot run under a limit on the address space")
def test_running_out_of_memory_is_said_after_the_terminal_is_restored(assay, launch):
    study = assay.study([{"output": "Short."}, {"output": "word " * 400_000}])
    screen = launch("open", study, "--as", "a1", "--task", "spans")
    screen.wait_for("item 1 of 2")
    pages = int(Path(f"/proc/{screen.process.pid}/statm").read_text().split()[0])
    # Room for SQLite to read the next text, whose own failure would only be shown, and none to lay it out.
    limit = pages * resource.getpagesize() + 12 * 2**20
    resource.prlimit(screen.process.pid, resource.RLIMIT_AS, (limit, limit))
    screen.press("n")
    assert screen.wait_exit() == 1
    assert screen.is_restored and "out of memory; all that was saved is safe" in screen.text
    assay.run("check", study)
