"""What a screen has called saved outlives a kill, a hang-up, a full disk and a study that is moved."""

import os
import random
import resource
import select
import shutil
import signal
from pathlib import Path

import pytest
from support.assay import BINARY, IS_SANITIZED
from support.faults import (
    MISHAPS,
    RENAMED,
    SCREENS,
    STUDY,
    for_saving,
    for_saving_in_a_pack,
    job_of,
    saved_labels,
    shimmed,
    side_files,
)
from support.screen import PATIENCE_SECONDS, Screen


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
    # A failure in a checkpoint, which comes after the commit, is no failure of the save.
    places = range(job.writes // 2, job.writes, 5)
    assert (1, 12) in (job.attempt("try", fault=f"once:{place}") for place in places)
    outcomes = [job.attempt("try", fault=f"kill:{rng.randint(1, job.writes)}", again=True) for _ in range(3)]
    outcomes.append(job.attempt("try", delay=rng.uniform(0, job.seconds), again=True))
    assert any(status == -signal.SIGKILL and acknowledged for status, acknowledged in outcomes)


@pytest.mark.parametrize("name", SCREENS)
def test_a_rename_a_replacement_or_a_hang_up_in_a_save_loses_nothing(tmp_path, name):
    job, rng = job_of(name, tmp_path), random.Random(2)
    for kind in MISHAPS:
        assert job.suffer("try", kind, rng.randint(job.writes // 4, job.writes // 2))[1] > 0
    place = job.writes // 2
    assert job.suffer("try", "rename", place, f"kill:{place + 1}")[0] == -signal.SIGKILL


@pytest.mark.parametrize("moved", ["file", "folder"])
def test_labelling_goes_on_in_a_study_that_is_renamed(assay, launch, moved):
    arguments = for_saving(assay)
    (assay.folder / "a").mkdir()
    old = (assay.folder / STUDY).rename(assay.folder / "a" / STUDY)
    screen = launch("open", old, *arguments[2:])
    screen.wait_for("item 1 of")
    screen.press("1")
    screen.wait_for("item 2 of")
    new = assay.folder / (RENAMED if moved == "file" else f"b/{STUDY}")
    old.rename(new) if moved == "file" else old.parent.rename(new.parent)
    screen.press("2")
    screen.wait_for("item 3 of")
    assert "a1 · saved" in screen.text and saved_labels(assay, new) == ["warm", "flat"]
    old.parent.mkdir(exist_ok=True)
    assay.run("import", old, "rows.jsonl")
    screen.press("3")
    screen.wait_for("item 4 of")
    screen.press("q")
    assert screen.wait_exit() == 0 and not list(assay.folder.rglob("*.assay-*"))
    assert saved_labels(assay, new) == ["warm", "flat", "cold"] and not assay.verdicts(old, "a1")


@pytest.mark.parametrize("prepare", [for_saving, for_saving_in_a_pack])
@pytest.mark.parametrize("mishap", ["deleted", "replaced"])
def test_a_study_that_loses_its_name_is_copied_out_and_the_screen_says_so(assay, launch, prepare, mishap):
    screen = launch(*prepare(assay))
    screen.wait_for("item 1 of")
    screen.press("1")
    screen.wait_for("item 2 of")
    other = assay.folder / assay.study([{"output": "Another."}], "other.assay")
    other.rename(assay.folder / STUDY) if mishap == "replaced" else (assay.folder / STUDY).unlink()
    screen.wait_for("a1 · NOT saved")
    screen.press("2")
    screen.wait_for(f"NOT saved: {STUDY} was deleted or replaced")
    (copy,) = assay.folder.glob("s.rescued-*.assay")
    assert "item 2 of" in screen.text and saved_labels(assay, copy) == ["warm"]
    assay.study([{"output": "A third."}])
    screen.press("q")
    assert screen.wait_exit() == 1 and copy.name in screen.text.replace("\n", "")
    assert assay.count(STUDY) == 1 + (mishap == "replaced") and not side_files(assay)
    for study in STUDY, copy:
        assay.run("check", study)


def test_work_outlives_its_folder(assay, launch):
    arguments = for_saving(assay)
    (assay.folder / "a").mkdir()
    screen = launch("open", (assay.folder / STUDY).rename(assay.folder / "a" / STUDY), *arguments[2:])
    screen.wait_for("item 1 of")
    screen.press("1")
    screen.wait_for("item 2 of")
    screen.process.send_signal(signal.SIGSTOP)
    shutil.rmtree(assay.folder / "a")
    screen.process.send_signal(signal.SIGCONT)
    screen.wait_for("a1 · NOT saved")
    (copy,) = (assay.folder / "home/.local/share/assay").glob("s.rescued-*.assay")
    assert saved_labels(assay, copy) == ["warm"]


def test_a_renamed_pack_saves_again_once_it_has_its_name_back(assay, launch):
    screen = launch(*for_saving_in_a_pack(assay))
    screen.wait_for("item 1 of")
    (assay.folder / STUDY).rename(assay.folder / RENAMED)
    screen.press("1")
    screen.wait_for("a1 · NOT saved")
    screen.wait_for(f"{STUDY} was renamed to")
    screen.press("?")  # The warning can come before the digit has been read.
    screen.wait_for("Labelling")
    screen.press("Esc")
    screen.wait_gone("Labelling")
    (assay.folder / RENAMED).rename(assay.folder / STUDY)
    screen.wait_for("Your work is kept in")
    screen.press("1")
    screen.wait_for("item 2 of")
    assert saved_labels(assay) == ["warm"]


def test_a_study_that_is_copied_over_takes_no_more_saves_and_stays_sound(assay, labelling):
    assay.run("backup", STUDY, "backup.assay")
    labelling.press("2")
    labelling.wait_for("item 3 of")
    shutil.copyfile(assay.folder / "backup.assay", assay.folder / STUDY)
    labelling.press("3")
    labelling.wait_for("a1 · NOT saved")
    labelling.kill(signal.SIGTERM)
    assert saved_labels(assay) == ["warm"]
    assay.run("check", STUDY)


def test_a_saved_verdict_is_in_the_file_itself(assay, labelling):
    labelling.kill()
    shutil.copy(assay.folder / STUDY, assay.folder / "copy.assay")
    assert saved_labels(assay, "copy.assay") == ["warm"]


@pytest.mark.parametrize("second", ["SIGHUP", "SIGTERM"])
def test_a_second_signal_does_not_keep_the_study_from_being_closed(assay, labelling, second):
    for name in "SIGSTOP", "SIGINT", second, "SIGCONT":
        labelling.process.send_signal(signal.Signals[name])
    labelling.wait_exit()
    assert not side_files(assay) and saved_labels(assay) == ["warm"]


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


def test_closing_a_shells_terminal_leaves_everything_in_the_one_file(assay):
    line = f"{BINARY} {' '.join(for_saving(assay))}; sleep 30\n"
    with Screen(["bash", "--norc", "-i"], cwd=assay.folder, env=assay.env) as screen:
        screen.type(line)
        screen.wait_for("item 1 of")
        screen.press("1")
        screen.wait_for("item 2 of")
        group = Path(f"/proc/{screen.process.pid}/stat").read_text().rpartition(") ")[2].split()[5]
        program = os.pidfd_open(int(group))
        screen.hang_up()
        assert select.select([program], [], [], PATIENCE_SECONDS)[0]
        os.close(program)
    shutil.copy(assay.folder / STUDY, assay.folder / "copy.assay")
    assert saved_labels(assay, "copy.assay") == ["warm"] and not side_files(assay)


@pytest.mark.parametrize("name", ["SIGPIPE", "SIGQUIT", "SIGXCPU", "SIGUSR1"])
def test_any_signal_that_ends_the_program_restores_the_terminal(assay, labelling, name):
    assert labelling.kill(signal.Signals[name]) == -signal.Signals[name]
    assert labelling.is_restored and not side_files(assay)
    assert saved_labels(assay) == ["warm"]


@pytest.mark.skipif(IS_SANITIZED, reason="ASan cannot run under a limit on the address space")
def test_running_out_of_memory_is_said_after_the_terminal_is_restored(assay, launch):
    study = assay.study([{"output": "Short."}, {"output": "word " * 400_000}])
    screen = launch("open", study, "--as", "a1", "--task", "spans")
    screen.wait_for("item 1 of 2")
    pages = int(Path(f"/proc/{screen.process.pid}/statm").read_text().split()[0])
    hard = resource.getrlimit(resource.RLIMIT_AS)[1]
    # A failure in SQLite is only shown, so the room grows until it can read the text and the layout fails.
    for megabytes in range(4, 64, 2):
        limit = pages * resource.getpagesize() + megabytes * 2**20
        resource.prlimit(screen.process.pid, resource.RLIMIT_AS, (limit, hard))
        screen.press("n")
        screen.wait_until(lambda s: s.process.poll() is not None or s.find("s.assay: out of memory"))
        if screen.process.poll() is not None:
            break
        screen.press("Right")
        screen.wait_until(lambda s: s.process.poll() is not None or not s.find("s.assay: out of memory"))
        if screen.process.poll() is not None:
            break
    assert screen.wait_exit() == 1
    assert screen.is_restored and "out of memory; all that was saved is safe" in screen.text
    assert not side_files(assay)
    assay.run("check", study)
