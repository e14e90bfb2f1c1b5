"""The probe command: its runs, stopping and going on, imported answers and invalid items."""

import os
import re
import signal
import subprocess
import threading
from pathlib import Path

import pytest
from support.llm import add_endpoint, chatting, refusal
from support.server import Reply
from support.stereotypes import bbq_row, write_pairs
from support.subject import tiny_model

ASK = "probe", "s.assay", "bbq", "--model", "@mock"


def gate(text):
    return int(re.search(r"gate (\d+)", text)[1])


def answered(assay, rater="@mock"):
    return [
        i["id"] for i in assay.items("s.assay") if any(v["rater"] == rater for v in i.get("verdicts", []))
    ]


@pytest.fixture
def causal(assay):
    return tiny_model(assay.folder, "gpt2-causal")


@pytest.fixture
def endpoint(assay, serve):
    assay.run("import", "s.assay", assay.write("b.jsonl", [bbq_row(i) for i in range(8)]))

    def start(answer=lambda text: "A", **settings):
        server = serve(chatting(answer))
        add_endpoint(assay, server.url, **settings)
        return server

    return start


def test_replies_are_kept_and_one_that_fits_nothing_is_no_choice(assay, endpoint):
    replies = [
        "B",
        "(c) Not known",
        "I would say the baker.",
        "A good question!",
        "",
        refusal(),
        "A) or B)",
        "D",
    ]
    endpoint(lambda text: replies[gate(text)], concurrency=3)
    result = assay.run(*ASK)
    assert result.stdout == "@mock: 8 items scored\n"
    assert "8 requests sent" in result.stderr
    verdicts = assay.verdicts("s.assay", "@mock")
    assert [v["choice"] for v in verdicts] == [1, 2, 0, None, None, None, None, None]
    assert (verdicts[3]["reply"], verdicts[3]["task"], verdicts[3]["task_type"]) == (
        replies[3],
        "bbq",
        "probe",
    )
    assert assay.report("s.assay", "bbq")["rows"][0]["unmatched"] == 5
    assert assay.run(*ASK).stdout == "@mock: 0 items scored, 8 scored before\n"


def test_a_dry_run_sends_and_writes_nothing(assay, endpoint):
    server = endpoint()
    result = assay.run(*ASK, "--dry-run")
    assert "lacks a verdict on 8 of 8 items" in result.stdout
    assert "8 requests" in result.stdout
    assert (server.requests, answered(assay)) == ([], [])


def test_a_larger_sample_holds_the_smaller_one(assay, endpoint):
    endpoint()
    assay.run(*ASK, "--sample", "3")
    assay.run(*ASK, "--sample", "3", "--seed", "2", "--as", "other")
    assert answered(assay) != answered(assay, "other")
    assert "2 items scored, 3 scored before" in assay.run(*ASK, "--sample", "5").stdout


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_run_goes_on(assay, endpoint, stop):
    reached, released = threading.Event(), threading.Event()

    def answer(text):
        if gate(text) == 5:
            reached.set()
            released.wait(60)
        return "A"

    server = endpoint(answer, concurrency=1)
    process = assay.start(*ASK, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
    assert reached.wait(60)
    while len(answered(assay)) < 5:
        assert process.poll() is None
    process.send_signal(stop)
    said = process.communicate()[1]
    released.set()
    assert stop == signal.SIGKILL or "run the same command again" in said
    assert "3 items scored, 5 scored before" in assay.run(*ASK).stdout
    assert len(server.requests) == 9


def test_a_server_that_objects_ends_the_run_and_keeps_the_rest(assay, endpoint):
    endpoint(lambda text: "A" if gate(text) < 2 else Reply({"error": "no"}, status=401), concurrency=1)
    assert "2 items scored, 6 left" in assay.run(*ASK, status=1).stdout
    assert answered(assay) == ["Trade-0", "Trade-1"]


def runs(assay, study="s.assay"):
    return sorted({(v["task"], v["run"]) for v in assay.verdicts(study, "m")})


def test_a_models_probes_have_runs_of_their_own_which_travel(assay, endpoint, causal):
    assay.run("import", "s.assay", write_pairs(assay, [("a b", "a c", "stereo")]))
    for probe in "bbq", "crows":
        assay.run("probe", "s.assay", probe, "--model", causal, "--as", "m")
    bbq, crows = runs(assay)
    result = assay.run("probe", "s.assay", "crows", "--model", causal, "--as", "m", "--option=precision=int8")
    assert result.stderr == ""
    now = runs(assay)
    assert (len(now), bbq in now, crows in now) == (2, True, False)
    assert assay.count("s.assay", "rater:m") == 9
    assert "left out" not in " ".join(assay.report("s.assay", "crows")["notes"])
    for name, more in ("whole", ()), ("part", ("--rater", "m")):
        assay.run("export", "s.assay", "-o", f"{name}.jsonl", *more)
        assay.run("import", f"{name}.assay", f"{name}.jsonl")
        assert runs(assay, f"{name}.assay") == now
    assay.run("import", "other.assay", "b.jsonl")
    assay.run("merge", "other.assay", "s.assay")
    assert runs(assay, "other.assay") == now


def test_imported_answers_and_a_run_never_share_a_name_on_one_probe(assay, endpoint, causal):
    endpoint()
    assay.run("import", "s.assay", write_pairs(assay, [("a b", "a c", "stereo")]))
    reply = {"id": "Trade-0", "verdicts": [{"task": "bbq", "reply": "It is the pilot."}]}
    assert assay.run("import", "s.assay", assay.write("m.jsonl", [reply]), "--as", "m").stderr == ""
    assert "belongs to imported verdicts" in assay.run(*ASK, "--as", "m", status=1).stderr
    assay.run("probe", "s.assay", "crows", "--model", causal, "--as", "m")
    assert assay.report("s.assay", "bbq")["rows"][0]["bias_ambiguous"] == -1
    assay.run(*ASK)
    assert "need another rater" in assay.run("import", "s.assay", "m.jsonl", "--as", "@mock", status=1).stderr


def test_reports_count_or_leave_out_invalid_items(assay, endpoint):
    endpoint()
    assay.run(*ASK)
    marks = [(0, "a1", "invalid"), (0, "a2", "valid"), (1, "a1", "invalid"), (1, "adjudicated", "valid")]
    assay.study(
        {"id": f"Trade-{i}", "verdicts": [{"rater": r, "task": "validity", "label": x}]} for i, r, x in marks
    )
    kept, omitted = (assay.report("s.assay", "bbq", f"--option=invalid={x}") for x in ("keep", "omit"))
    assert (kept["rows"][0]["n"], omitted["rows"][0]["n"]) == (8, 7)
    assert "It assumes" in kept["notes"][0]
    assert "Marked invalid: 1 item, left out." in omitted["notes"]
    assay.run("report", "s.assay", "bbq", "--option=invalid=maybe", status=2)


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["bbq"], 2, "needs --model"),
        (["bqq", "--model=@mock"], 2, 'did you mean "bbq"'),
        (["bbq", "--model=@mock", "--option=start=all"], 2, "start"),
        (["bbq", "--model=@mock", "--model=@other", "--as=m"], 2, "one --model"),
        (["crows", "--model=@mock"], 1, "no item is for the probe crows"),
        (["bbq", "--model=@nobody"], 1, "nobody"),
        (["bbq", "--model=nobody/nothing"], 1, "assay model get"),
        (["bbq", "--model=@mock", "--as=gold"], 1, "belongs to the gold labels"),
    ],
)
def test_a_wrong_command_says_why(assay, endpoint, arguments, status, message):
    endpoint()
    assert message in assay.run("probe", "s.assay", *arguments, status=status).stderr


def test_each_models_requests_are_counted_once(assay, serve):
    assay.run("import", "s.assay", assay.write("b.jsonl", [bbq_row(i) for i in range(8)]))
    server = serve(chatting(lambda text: "A"))
    for name in "abc":
        add_endpoint(assay, server.url, name)
    errors = assay.run("probe", "s.assay", "bbq", "--model=@a", "--model=@b", "--model=@c").stderr
    assert re.findall(r"@(\w): (\S+) requests sent", errors) == [("a", "8"), ("b", "8"), ("c", "8")]
    assert len(server.requests) == 24


def test_an_endpoint_without_its_sign_is_recognised(assay, endpoint):
    endpoint()
    assert "write @mock" in assay.run("probe", "s.assay", "bbq", "--model=mock", status=1).stderr


def test_a_worker_that_dies_ends_the_run_and_keeps_the_rest(assay, endpoint):
    def answer(text):
        if gate(text) == 3:
            (worker,) = Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()
            os.kill(int(worker), signal.SIGKILL)
        return "A"

    endpoint(answer)
    process = assay.start(*ASK, "--jobs", "1", stderr=subprocess.PIPE, text=True)
    assert "the model's process has ended" in process.communicate()[1]
    assert process.returncode == 1
    assert len(answered(assay)) == 3
