"""No checkpoint overlaps another process's write, and the last process to leave takes the log into the study.

SQLite before 3.51.3 can lose a commit that is made while a checkpoint starts (sqlite.org/wal.html).
"""

import fcntl
import os
import shutil
import signal
import sqlite3
import struct
import subprocess
from contextlib import closing

import pytest
from support.faults import STUDY, shimmed, side_files

# The bytes of the log's index that SQLite locks, from sqlite.org/walformat.html.
WRITE_LOCK, CHECKPOINT_LOCK = 120, 121
# The byte of the study that Assay locks while it waits to write.
WAITING_BYTE = 2**60 + 4
UNITS = [{"id": f"u{number}", "kind": "unit", "text": "word " * 100} for number in range(300)]
QUIET = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}


def stops(process):
    """Yields each time that the shim has stopped the process, until it ends."""
    try:
        while (
            os.waitid(os.P_PID, process.pid, os.WSTOPPED | os.WEXITED | os.WNOWAIT).si_code == os.CLD_STOPPED
        ):
            yield
            process.send_signal(signal.SIGCONT)
        assert process.wait() == 0
    finally:
        process.kill()


def someone_waits(file):
    wish = struct.pack("hhqqi", fcntl.F_WRLCK, os.SEEK_SET, WAITING_BYTE, 1, 0)
    return struct.unpack("hhqqi", fcntl.fcntl(file, fcntl.F_OFD_GETLK, wish))[0] != fcntl.F_UNLCK


def plan(assay, name):
    """A small write."""
    return assay.start("plan", STUDY, name, "--option", "labels=a,b", "--sample", "1", **QUIET)


def test_nobody_writes_during_a_checkpoint(assay):
    assay.study(UNITS[:1])
    rows = assay.write("big.jsonl", [{"output": f"{number} " + "x" * 30_000} for number in range(200)])
    log, writers = assay.folder / f"{STUDY}-wal", []
    # Someone else in the study, without whom SQLite would lock the whole file as it closes.
    with open(assay.folder / STUDY, "rb") as file, closing(sqlite3.connect(assay.folder / STUDY)) as other:
        other.execute("SELECT count(*) FROM item").fetchall()
        for _ in stops(shimmed(assay, FAULT_STOP=CHECKPOINT_LOCK).start("import", STUDY, rows, **QUIET)):
            if len(writers) == 1:
                continue
            before = log.read_bytes()
            writers.append(plan(assay, f"t{len(writers)}"))
            while writers[-1].poll() is None and not someone_waits(file):
                continue
            assert writers[-1].poll() is None and log.read_bytes() == before
        assert [writer.wait() for writer in writers] == [0]
    assay.run("check", STUDY)


def test_nobody_starts_a_checkpoint_during_a_write(assay):
    assay.study(UNITS[:1])
    with closing(sqlite3.connect(assay.folder / STUDY)) as other:
        # A read that is under way keeps a commit in the log, so that there is something to copy.
        other.execute("BEGIN")
        other.execute("SELECT count(*) FROM item").fetchall()
        assert plan(assay, "first").wait() == 0
        other.rollback()
        watched = shimmed(assay, FAULT_STOP=CHECKPOINT_LOCK)
        writes = 0
        for _ in stops(plan(shimmed(assay, FAULT_STOP=WRITE_LOCK), "second")):
            writes += 1
            if writes == 1:
                assert (assay.folder / f"{STUDY}-wal").stat().st_size > 0
                assert not list(stops(watched.start("list", STUDY, **QUIET)))
        assert writes


def plans_in_a_copy(assay):
    shutil.copy(assay.folder / STUDY, assay.folder / "copy.assay")
    return [line["name"] for line in assay.export("copy.assay") if line.get("record") == "plan"]


@pytest.fixture
def reader(assay):
    """An export that waits for its pipe to be read, and so keeps a later commit in the log."""
    assay.study(UNITS)
    with assay.start(
        "export",
        STUDY,
        stdout=subprocess.PIPE,
        preexec_fn=lambda: [
            signal.signal(number, signal.SIG_DFL) for number in (signal.SIGINT, signal.SIGQUIT)
        ],
    ) as process:
        process.stdout.readline()
        assert plan(assay, "tone").wait() == 0
        assert (assay.folder / f"{STUDY}-wal").stat().st_size > 0
        yield process
        process.kill()


@pytest.mark.parametrize("name", ["SIGHUP", "SIGINT", "SIGTERM", "SIGQUIT", "SIGPIPE", "SIGXCPU", "SIGABRT"])
def test_a_reader_who_is_the_last_to_leave_takes_the_log_in(assay, reader, name):
    if name == "SIGPIPE":
        reader.stdout.close()
    else:
        reader.send_signal(signal.Signals[name])
    assert reader.wait() == -signal.Signals[name]
    assert not side_files(assay) and plans_in_a_copy(assay) == ["tone"]


def test_a_reader_takes_the_log_into_a_study_that_was_renamed(assay, reader):
    (assay.folder / STUDY).rename(assay.folder / "new.assay")
    reader.terminate()
    reader.wait()
    assert not side_files(assay)
    (assay.folder / "new.assay").rename(assay.folder / STUDY)
    assert plans_in_a_copy(assay) == ["tone"]


def test_a_killed_study_finds_its_log_after_a_rename_and_no_import_deletes_it(assay, reader):
    reader.kill()
    reader.wait()
    (assay.folder / "old").mkdir()
    (assay.folder / STUDY).rename(assay.folder / "old/new.assay")
    assert f"{STUDY}-wal may hold verdicts" in assay.run("import", STUDY, "rows.jsonl", status=1).stderr
    assert not (assay.folder / STUDY).exists()
    assert [line["name"] for line in assay.export("old/new.assay") if "record" in line] == ["tone"]
    assert not side_files(assay)
    assay.run("import", STUDY, "rows.jsonl")


def test_a_killed_studys_log_is_not_played_into_the_file_that_replaced_it(assay, reader):
    reader.kill()
    reader.wait()
    (assay.folder / assay.study(UNITS[:2], "other.assay")).rename(assay.folder / STUDY)
    before = (assay.folder / STUDY).read_bytes()
    assert f"{STUDY}-wal may hold verdicts" in assay.run("list", STUDY, status=1).stderr
    assert (assay.folder / STUDY).read_bytes() == before
    (assay.folder / f"{STUDY}-wal").unlink()
    assert assay.count(STUDY) == 2


def test_a_copy_of_a_killed_study_with_its_log_is_whole_and_leaves_the_original_so(assay, reader):
    reader.kill()
    reader.wait()
    (assay.folder / "copy").mkdir()
    for name in STUDY, f"{STUDY}-wal":
        shutil.copy2(assay.folder / name, assay.folder / "copy")
    for study in f"copy/{STUDY}", STUDY:
        assert [line["name"] for line in assay.export(study) if "record" in line] == ["tone"]


def test_two_hard_links_share_one_log(assay, reader):
    os.link(assay.folder / STUDY, assay.folder / "link.assay")
    assert [line["name"] for line in assay.export("link.assay") if "record" in line] == ["tone"]


def test_processes_that_leave_together_leave_one_file(assay):
    assay.study(UNITS[:1])
    for number in range(3):
        crowd = [plan(assay, f"t{number}{member}") for member in range(4)]
        assert [process.wait() for process in crowd] == [0] * 4
        assert not side_files(assay)
