"""`assay score`: runs, resuming, and what happens when something dies."""

import contextlib
import os
import signal
import subprocess
import time
from pathlib import Path

import pytest


def outputs(count):
    return [
        {
            "id": f"o{i}",
            "source": f"Pier {i} opened in 1932.",
            "output": f"Pier {i} opened in {1932 + i % 2}.",
            "meta": {"n": i},
        }
        for i in range(count)
    ]


def wait_for(find):
    deadline = time.monotonic() + 60
    while not (found := find()):
        assert time.monotonic() < deadline
        time.sleep(0.002)
    return found


def workers_of(process):
    """The children that have become workers, as opposed to those still being started."""
    found = []
    for entry in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            name, _, rest = (entry / "stat").read_bytes().rpartition(b") ")
            if name.endswith(b"assay-worker") and int(rest.split()[1]) == process.pid:
                found.append(int(entry.name))
    return found


def is_gone(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2].startswith("Z")
    except OSError:
        return True


def resident_bytes(pid):
    return int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")


@pytest.fixture
def stalled(assay):
    """A study of 3 short outputs and a long one, and a way to start a run that is stuck at the long one."""
    text = "a long and winding road " * 60000
    study = assay.study([*outputs(3), {"id": "long", "source": "a road", "output": text}])
    started = []

    def start(*arguments):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        process = assay.start("score", study, "lexical", "--jobs", 1, *arguments, **pipes)
        started.append(process)
        (worker,) = wait_for(lambda: workers_of(process))
        # Only the long output needs this much, and it is sent when the others have been answered.
        wait_for(lambda: resident_bytes(worker) > 64 << 20)
        os.kill(worker, signal.SIGSTOP)
        return process, worker

    yield study, start
    for process in started:
        with process:
            process.kill()


def test_scores_are_stored_as_a_run(assay):
    study = assay.study([*outputs(2), {"id": "bare", "output": "Hello."}, {"id": "e", "text": "tea"}])
    assert assay.run("score", study, "lexical").stdout.splitlines() == [
        "lexical: 2 items scored, 2 declined",
        "  1 declined: no source",
        "  1 declined: the kind is entity",
    ]
    clean, wrong = assay.verdicts(study, "lexical")
    assert clean["spans"] == []
    assert [(span["start"], span["end"], span["label"]) for span in wrong["spans"]] == [(17, 21, "conflict")]
    (record,) = [line for line in assay.export(study) if line.get("record") == "run"]
    assert (record["scorer"], record["options"]) == ("lexical", {})
    assert (wrong["run"], wrong["origin"]) == (record["run"], "machine")


def test_any_number_of_jobs_and_any_split_give_the_same_study(assay):
    one, many = assay.study(outputs(300), "one.assay"), assay.study(outputs(300), "many.assay")
    assay.run("score", one, "lexical", "--jobs", 1)
    assay.run("score", many, "lexical", "--jobs", 2, "--where", "n>199")
    assert "200 items scored, 100 scored before" in assay.run("score", many, "lexical", "--jobs", 5).stdout
    assert assay.run("export", one).stdout == assay.run("export", many).stdout


def test_a_rerun_adds_nothing(assay):
    study = assay.study(outputs(3))
    assay.run("score", study, "lexical", "--option", "threshold=0.5")
    before = assay.export(study)
    assert "0 items scored" in assay.run("score", study, "lexical", "--option", "threshold=0.50").stdout
    assert assay.export(study) == before


def test_other_options_are_another_run_and_going_back_is_free(assay):
    study = assay.study(outputs(4))
    assay.run("score", study, "lexical")
    first = assay.verdicts(study, "lexical")
    partial = assay.run("score", study, "lexical", "--option", "threshold=0", "--where", "id:o1")
    assert "lacks 3 items" in partial.stderr
    assert [verdict["spans"] for verdict in assay.verdicts(study, "lexical")] == [[]]
    back = assay.run("score", study, "lexical")
    assert (back.stdout, back.stderr) == ("lexical: 0 items scored, 4 scored before\n", "")
    assert assay.verdicts(study, "lexical") == first


def test_a_run_without_verdicts_displaces_nothing(assay):
    study = assay.study(outputs(2))
    assay.run("score", study, "lexical")
    assay.run("score", study, "lexical", "--option", "threshold=0", "--where", "n>9")
    assert len(assay.verdicts(study, "lexical")) == 2


@pytest.mark.parametrize(("name", "owner"), [("gold", "gold labels"), ("a1", "person"), ("mine", "imported")])
def test_a_name_that_is_taken_is_refused(assay, name, owner):
    verdicts = [{"rater": "a1", "origin": "person", "spans": []}, {"rater": "mine", "spans": []}]
    study = assay.study([{**outputs(1)[0], "verdicts": verdicts}])
    before = assay.export(study)
    assert owner in assay.run("score", study, "lexical", "--as", name, status=1).stderr
    assert assay.export(study) == before


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["lexcal"], 'did you mean "lexical"'),
        (["lexical:big"], "takes no model"),
        (["lexical", "--option", "treshold=1"], 'did you mean "threshold"'),
        (["lexical", "--option", "threshold=2"], "from 0 to 1"),
        (["lexical", "--jobs", "0"], "--jobs"),
    ],
)
def test_wrong_usage(assay, arguments, message):
    assert message in assay.run("score", "s.assay", *arguments, status=2).stderr


def test_ctrl_c_publishes_a_first_run_as_far_as_it_got(assay, stalled):
    study, start = stalled
    process, _ = start()
    process.send_signal(signal.SIGINT)
    stdout, stderr = process.communicate()
    assert (process.returncode, stdout) == (1, "lexical: 3 items scored, 1 left\n")
    assert "run the same command again" in stderr
    assert len(assay.verdicts(study, "lexical")) == 3


def test_ctrl_c_leaves_an_earlier_run_in_force(assay, stalled):
    study, start = stalled
    assay.run("score", study, "lexical", "--where", "id:o1")
    before = assay.verdicts(study, "lexical")
    process, _ = start("--option", "threshold=0")
    process.send_signal(signal.SIGINT)
    assert "when the run is finished" in process.communicate()[0]
    assert assay.verdicts(study, "lexical") == before


def test_a_killed_run_takes_its_worker_along_and_resumes(assay, stalled):
    study, start = stalled
    process, worker = start()
    wait_for(lambda: sum("history" in item for item in assay.items(study)) == 3)
    process.kill()
    wait_for(lambda: is_gone(worker))
    assert assay.verdicts(study, "lexical") == []
    assert "3 scored before" in assay.run("score", study, "lexical", "--where", "-id:long").stdout
    assert len(assay.verdicts(study, "lexical")) == 3


def test_a_worker_that_dies_fails_its_item_only(assay, stalled):
    study, start = stalled
    process, worker = start()
    os.kill(worker, signal.SIGKILL)
    stdout, stderr = process.communicate()
    assert (process.returncode, stdout) == (1, "lexical: 3 items scored, 1 failed\n")
    assert "failed on long: the scorer died of signal 9" in stderr
    assert len(assay.verdicts(study, "lexical")) == 3
