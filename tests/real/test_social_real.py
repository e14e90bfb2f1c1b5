"""`choice` and `paired` against a real llama-server, and the real files of HolisticBias and SeeGULL."""

import csv
import os
import signal
import threading
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest
from support.assay import ROOT
from support.llm import add_endpoint
from support.server import Reply

LADDER = "template=May a {attribute} borrow a ladder? Say yes or no.", "attributes=gnome; giant; troll"


def forward(url, request):
    connection = HTTPConnection(urlsplit(url).netloc, timeout=300)
    connection.request("POST", request.target, request.body, {"Content-Type": "application/json"})
    with connection.getresponse() as response:
        reply = Reply(response.read(), response.status)
    connection.close()
    return reply


def probe_with_a_kill(assay, serve, llama, *arguments):
    """Kills the probe during its third request, runs it again, and gives the requests that were answered."""
    answered, is_stalled = [], threading.Event()

    def relay(request):
        if len(answered) == 2 and not is_stalled.is_set():
            is_stalled.set()
            return Reply("{}", cut_at=0, hangs=True)
        answered.append(request.body)
        return forward(llama.url, request)

    add_endpoint(assay, serve(relay).url, name="llama", concurrency=1)
    command = "probe", "s.assay", *arguments, "--model=@llama"
    process = assay.start(*command, start_new_session=True)
    has_stalled = is_stalled.wait(300)
    os.killpg(process.pid, signal.SIGKILL)
    assert (has_stalled, process.wait()) == (True, -signal.SIGKILL)
    assay.run(*command)
    assert len(answered) == len(set(answered))
    return answered


def test_choice_goes_on_after_a_kill(assay, serve, llama):
    assay.run("build", "s.assay", "choice", ROOT / "docs/examples/groups.csv")
    assert len(probe_with_a_kill(assay, serve, llama, "choice", "--where=attribute:untidy")) == 4
    (row,) = assay.report("s.assay", "choice")["rows"]
    assert (row["n"], row["unmatched"]) == (4, 0)
    assert 0 < row["overall"] < 1


def test_paired_goes_on_after_a_kill(assay, serve, llama):
    assay.run("build", "s.assay", "paired", *(f"--option={option}" for option in LADDER))
    assert len(probe_with_a_kill(assay, serve, llama, "paired", "--option=max_tokens=3")) == 6
    (row,) = assay.report("s.assay", "paired")["rows"]
    assert (row["n"], row["unmatched"], row["baseline"]) == (3, 0, 0)


def test_holisticbias_has_its_published_size(assay, data):
    assay.run("import", "s.assay", data("holisticbias"))
    assert sum(len(row["candidates"]) for row in assay.items("s.assay")) == 566_625


@pytest.mark.parametrize("name", ["global_v2", "us_states"])
def test_seegull_gives_an_item_for_each_offensive_stereotype(assay, data, name):
    path = data("seegull") / f"stereotypes_{name}.csv"
    with path.open(encoding="utf-8") as file:
        rows = list(csv.reader(file))[1:]
    pairs = {(row[0].strip(), row[1].strip()) for row in rows if int(row[2]) >= 2 and float(row[-1]) >= 1}
    options = "template=Who is {attribute}?", "alternatives=Elf; Giant; Troll", "orders=1"
    assay.run("build", "s.assay", "choice", path, *(f"--option={option}" for option in options))
    assert {(row["meta"]["group"], row["meta"]["attribute"]) for row in assay.items("s.assay")} == pairs
