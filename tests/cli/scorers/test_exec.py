"""`exec` scorers: users' programs, well and badly behaved, and the config that names them."""

import json
import re
import signal
import sys
import time
from pathlib import Path

import pytest
from support.assay import ROOT

EXAMPLE = ROOT / "docs/examples/detector.py"
CLEAN = """while read -r line; do echo '{"spans": []}'; done"""
LEAVES_A_CHILD = "sleep 600 & echo $! >> children; "


@pytest.fixture
def study(assay):
    return assay.study(
        [{"id": f"o{i}", "source": "Built in 1932.", "output": f"É 193{i}."} for i in range(3)]
    )


def script(assay, name, body):
    path = assay.folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)
    return name


def configure(assay, text):
    assay.env["XDG_CONFIG_HOME"] = str(assay.folder / "settings")
    path = assay.folder / "settings/assay/config.ini"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode(errors="surrogateescape"))


def wait_until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def children_have_ended(assay):
    def has_ended(child):
        try:
            return Path(f"/proc/{child}/stat").read_text().rpartition(")")[2].split()[0] == "Z"
        except (FileNotFoundError, ProcessLookupError):
            return True

    return all(map(has_ended, (assay.folder / "children").read_text().split()))


def test_the_example(assay):
    study = assay.study([{"source": "Built in 1932.", "output": "🌉 1932 or 1923"}, {"output": "No source."}])
    result = assay.run("score", study, f"exec:{EXAMPLE}", "--as", "m", "--option", "label=conflict")
    assert "1 item scored, 1 declined" in result.stdout
    span = {"start": 10, "end": 14, "label": "conflict", "reason": "the input has no 1923"}
    assert [verdict["spans"] for verdict in assay.verdicts(study, "m")] == [[span]]


@pytest.mark.parametrize("name", ["plain", "it's a script", "folder/x.sh"])
def test_a_path(assay, study, name):
    assert "3 items scored" in assay.run("score", study, f"exec:{script(assay, name, CLEAN)}").stdout


@pytest.mark.parametrize(
    "command", ["bin/d", "sh 'bin/d' 2>>log", "cd bin && sh ./d", "sh $HOME/../bin/d", "d", "mine"]
)
def test_an_edited_script_is_a_new_run(assay, study, command):
    (assay.folder / "home").mkdir(exist_ok=True)
    assay.env["PATH"] += f":{assay.folder}/bin"
    configure(assay, "[scorer mine]\ncommand = sh bin/d\n")
    script(assay, "bin/d", f"echo loading >&2; {CLEAN}")
    assert "3 items scored" in assay.run("score", study, f"exec:{command}").stdout
    assert "3 scored before" in assay.run("score", study, f"exec:{command}").stdout
    script(assay, "bin/d", CLEAN)
    assert "3 items scored" in assay.run("score", study, f"exec:{command}").stdout


def test_options_reach_the_program_and_are_part_of_the_run(assay, study):
    name = script(
        assay, "d", """while read -r l; do echo "{\\"label\\": \\"<$ASSAY_OPTION_TONE>\\"}"; done"""
    )
    assay.env["ASSAY_OPTION_TONE"] = "inherited"
    for options, label in [([], "<>"), (["--option", "tone=a b"], "<a b>"), (["--option", "tone=c"], "<c>")]:
        assay.run("score", study, f"exec:{name}", "--as", "m", "--option", "task=label", *options)
        assert [(v["task"], v["label"]) for v in assay.verdicts(study, "m")] == [("label", label)] * 3


def test_a_ranker_gets_only_questions(assay):
    study = assay.study([{"kind": "question", "question": "?", "candidates": ["a", "b"]}, {"output": "x"}])
    configure(assay, """[scorer r]\ntask = rank\ncommand = read -r line ; echo '{"scores": [0.2, 0.7]}'""")
    assert "1 item scored, 1 declined" in assay.run("score", study, "exec:r").stdout
    assert assay.verdicts(study, "exec:r")[0]["scores"] == [0.2, 0.7]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["exec"], "needs a program"),
        (["exec:"], "needs a program"),
        (["exec:x", "--option", "task=rnak"], 'did you mean "rank"'),
        (["exec:x", "--option", "a-b=1"], "a-z, 0-9 and _"),
    ],
)
def test_wrong_usage(assay, study, arguments, message):
    assert message in assay.run("score", study, *arguments, status=2).stderr


def test_a_long_command_is_whole_and_no_secret_is_stored(assay, study):
    assay.env["API_KEY"] = "secret-from-environment"
    command = f': {"x" * 5000} secret-from-config ; test -n "$API_KEY" && {CLEAN}'
    configure(assay, f"\ufeff# Mine\r\n[ scorer  mine ]\r\n  task = spans\r\n  command = {command}\r\n")
    assert "3 items scored" in assay.run("score", study, "exec:mine").stdout
    assert "secret" not in assay.run("export", study).stdout
    assert not any(b"secret" in path.read_bytes() for path in assay.folder.glob(f"{study}*"))


@pytest.mark.parametrize(
    ("text", "line", "message"),
    [
        ("[scorer m]\n\nnonsense\ncommand = x\n", 3, "KEY = VALUE"),
        ("[scorer m\n", 1, "[SECTION]"),
        ("command = x\n", 1, "needs a [section]"),
        ("[scorer m]\ncomand = x\n", 2, 'did you mean "command"'),
        ("[scorer m]\ncommand =\n", 2, "command = PROGRAM"),
        ("[scorer m]\ncommand = x\ncommand = y\n", 3, "line 2 already"),
        ("[scorer m]\ncommand = x\ntask = span\n", 3, 'did you mean "spans"'),
        ("[scorer m]\ncommand = \udcff\n", 2, "UTF-8"),
        pytest.param(f"[scorer m]\ncommand = {'x' * 16000}\n", 2, "longer than 16000", id="long line"),
        (f"[scorer {'m' * 50}]\ncommand = x\n", 2, "longer than 48"),
    ],
)
def test_a_bad_config_is_refused_by_line(assay, study, text, line, message):
    configure(assay, text)
    errors = assay.run("score", study, "exec:m", status=1).stderr
    assert f"config.ini:{line}: " in errors
    assert message in errors


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("./missing", "status 127.*not found"),
        ("./rows.jsonl --fast", "status 126.*Permission denied"),
        ("echo out of memory >&2; exit 3", "status 3.*out of memory"),
        ("kill -SEGV $$", "signal 11"),
        ("echo hello; cat", "`hello` is bad.*standard error"),
        ("""echo '{"spans": [{"start": 0, "end": 99}]}'""", "is bad.*99"),
        ("yes", "`y` is bad"),
        ("cat /dev/zero", "longer than 64 MB"),
        ("true", "status 0 without replying"),
    ],
)
def test_a_broken_program_fails_its_items(assay, study, command, message):
    result = assay.run("score", study, f"exec:{command}", "--as", "m", status=1)
    assert "0 items scored, 3 failed" in result.stdout
    assert re.search(message, result.stderr)
    assert assay.verdicts(study, "m") == []


@pytest.mark.parametrize("command", ["sleep 600", "cat >/dev/null; sleep 600", "yes >&2", "yes ''"])
def test_a_silent_program_is_timed_out(assay, command):
    study = assay.study([{"source": "More than a pipe holds. " * 10000, "output": "x"}])
    result = assay.run("score", study, f"exec:{LEAVES_A_CHILD}{command}", "--timeout", 1, status=1)
    assert "no reply in 1 second" in result.stderr
    wait_until(lambda: children_have_ended(assay))


def test_a_crash_costs_one_item(assay, study):
    command = """while read -r l; do case $l in *1931*) exit 1;; esac; echo '{"spans": []}'; done"""
    assert (
        "2 items scored, 1 failed" in assay.run("score", study, f"exec:{command}", "-j", 1, status=1).stdout
    )


@pytest.mark.parametrize("flags", [["--timeout", 2], ["--option", "buffered=true"]])
def test_a_program_that_replies_at_the_end_of_its_input(assay, flags):
    study = assay.study([{"id": f"o{i}", "output": "x"} for i in range(30)])
    command = """sed 's/}$/, "spans": []}/' | tac | tac"""
    assert "30 items scored" in assay.run("score", study, f"exec:{command}", *flags).stdout


def test_python_need_not_flush(assay, study):
    (assay.folder / "d.py").write_text(
        "import sys\nopen('starts', 'a').write('.')\nfor line in sys.stdin: print('{\"spans\": []}')"
    )
    assay.run("score", study, f"exec:{sys.executable} d.py", "-j", 1, "--timeout", 20)
    assert (assay.folder / "starts").read_text() == "."


def test_children_end_with_the_run(assay, study):
    assay.run("score", study, f"exec:{LEAVES_A_CHILD}{CLEAN}")
    wait_until(lambda: children_have_ended(assay))


def test_children_end_when_assay_is_killed(assay, study):
    with assay.start("score", study, f"exec:{LEAVES_A_CHILD}touch ready; wait", "-j", "1") as process:
        wait_until((assay.folder / "ready").exists)
        process.kill()
    wait_until(lambda: children_have_ended(assay))


def test_a_study_never_runs_the_programs_that_it_names(assay, study):
    words = '{"spans": [], "words": [{"start": 2, "end": 6, "support": 1}]}'
    rater = "exec:" + script(assay, "d", f"touch ran; while read -r line; do echo '{words}'; done")
    assay.run("score", study, rater, "--where", "id:o0")
    (assay.folder / "ran").unlink()
    assay.run("plan", study, "align")
    assay.run("plan", study, "align", "--of", rater, "--sample", 3)
    assay.run("show", study, "o1")
    assay.run("report", study, "rate", "--rater", rater)
    assay.run("import", "copy.assay", assay.write("copy.jsonl", assay.export(study)))
    assert not (assay.folder / "ran").exists()


def test_a_script_that_cannot_be_run_as_it_is_named_gets_the_remedy(assay, study):
    (assay.folder / "mine.py").write_text("print()")
    assert "write exec:mine.py" in assay.run("score", study, "mine.py", status=2).stderr
    assert "'exec:python3 mine.py'" in assay.run("score", study, "exec:mine.py", status=1).stderr


def test_one_cause_of_failure_is_told_once(assay, study):
    errors = assay.run("score", study, "exec:echo no memory >&2; exit 3", "--as=m", status=1).stderr
    assert errors.count("its last message: no memory") == 1 and "failed on 2 more" in errors


NAMELESS = """import json, sys
mishap, at = sys.argv[1], int(sys.argv[2])
def say(**reply): print(json.dumps(reply))
for line in sys.stdin:
    item = json.loads(line)
    number = int(item["id"][1:])
    if number == at and mishap.startswith("more"): say(spans=[])
    if number == at and mishap == "fewer": continue
    named = {"id": item["id"]} if mishap == "more, with ids" else {}
    say(spans=[{"start": 0, "end": len(item["output"])}], **named)
if mishap == "farewell": say(done=True)
"""


def score_nameless(assay, mishap, at, lengths, *flags, status):
    study = assay.study([{"id": f"o{i}", "output": "x" * length} for i, length in enumerate(lengths)])
    (assay.folder / "d.py").write_text(NAMELESS)
    command = f"exec:{sys.executable} d.py '{mishap}' {at}"
    result = assay.run("score", study, command, "--as=m", "-j", 1, *flags, status=status)
    ends = {
        row["id"]: [s["end"] for v in row.get("verdicts", []) for s in v["spans"]]
        for row in assay.items(study)
    }
    return result, list(ends.values()), len(assay.verdicts(study, "m"))


@pytest.mark.parametrize("flags", [[], ["--option=buffered=true"]])
@pytest.mark.parametrize("lengths", [range(1, 21), [*range(1, 9), 30, *range(9, 20)], range(20, 0, -1)])
@pytest.mark.parametrize(("mishap", "at"), [("more", 0), ("more", 5), ("more", 19), ("more, with ids", 5)])
def test_a_reply_too_many_puts_no_verdict_on_a_wrong_item(assay, mishap, at, lengths, flags):
    _, ends, count = score_nameless(assay, mishap, at, lengths, *flags, status=1)
    kept = [(end, [length]) for end, length in zip(ends, lengths, strict=True) if end]
    assert len(kept) == count and all(end == right for end, right in kept)


@pytest.mark.parametrize("flag", ["--timeout=2", "--option=buffered=true"])
def test_a_reply_too_few_is_caught_before_any_is_kept(assay, flag):
    result, _, count = score_nameless(assay, "fewer", 1, range(20, 0, -1), flag, status=1)
    assert count == 0 and "fewer replies than it had requests" in result.stderr


def test_a_last_line_that_is_no_reply_costs_nothing(assay):
    assert score_nameless(assay, "farewell", 0, range(1, 4), status=0)[1] == [[1], [2], [3]]


def test_ctrl_c_counts_and_keeps_the_replies_that_lack_ids(assay):
    study = assay.study([{"id": f"o{i}", "output": "x"} for i in range(2000)])
    command = """while read -r l; do echo >> asked; sleep 0.02; echo '{"spans": []}'; done"""
    with assay.start("score", study, f"exec:{command}", "--as=m", "-j", "1") as process:
        asked = assay.folder / "asked"
        wait_until(lambda: asked.exists() and len(asked.read_text()) > 2)
        process.send_signal(signal.SIGINT)
    assert len(assay.verdicts(study, "m")) == len(asked.read_text()) < 2000


@pytest.mark.parametrize("echo", ["{}", "{'id': item['id']}"])
def test_progress_and_warnings_are_no_replies(assay, study, echo):
    program = f"""import json, sys
for line in sys.stdin:
    item = json.loads(line)
    print(json.dumps({{"warning": "no GPU"}}))
    for done in range(2000):
        print(json.dumps({{"progress": {{"what": "Reading", "done": done, "total": 1e300}}}}))
    print(json.dumps({{"warning": "mine", "progress": {{}}, "spans": [], "on": item["id"], **{echo}}}))
print(json.dumps({{"progress": {{}}}}), end="")
"""
    (assay.folder / "talk.py").write_text(program)
    result = assay.run("score", study, f"exec:{sys.executable} talk.py", "--as", "m", "--jobs", "1")
    assert "3 items scored" in result.stdout
    assert result.stderr == "warning: no GPU\n"
    items = [json.loads(line) for line in assay.run("export", study).stdout.splitlines()]
    kept = [(verdict["on"], verdict["warning"]) for item in items for verdict in item.get("verdicts", [])]
    assert kept == [(f"o{i}", "mine") for i in range(3)]


def test_progress_does_not_put_off_the_time_out(assay):
    study = assay.study([{"source": "A.", "output": "B."}])
    busy = script(assay, "busy.sh", """while echo '{"progress": {}}'; do sleep 0.05; done""")
    assert (
        "no reply in 1 seconds"
        in assay.run("score", study, f"exec:./{busy}", "--timeout", "1", status=1).stderr
    )
