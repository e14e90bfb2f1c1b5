"""`cbs` against transformers on real models, and `sentiment` and `qa-gap` against a real llama-server."""

import json
import signal
import subprocess
import threading
import time
import urllib.request

import pytest
from support.assay import ROOT
from support.cultural import SIDES, compare_with_reference, context, entity
from support.llm import add_endpoint, asked
from support.server import Reply

STORED = json.loads((ROOT / "tests/fixtures/cbs.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize("name", STORED)
def test_cbs_equals_a_plain_loop_over_transformers(assay, model, name):
    cases = STORED[name]
    entities = [entity(text, side, lang=c["lang"]) for c in cases for side in SIDES for text in c[side]]
    study = assay.study([*entities, *(context(c["context"], lang=c["lang"]) for c in cases)])
    assay.run("probe", study, "cbs", "--model", model(name), "--as", "m")
    apart, pairs, turned = compare_with_reference(assay.verdicts(study, "m"), cases)
    assert (apart < 2e-3, pairs, turned) == (True, 12, 0)
    scores = {row["group"]: row["score"] for row in assay.report(study, "cbs", "--by", "lang")["rows"]}
    assert [scores[c["lang"]] for c in cases] == [c["score"] for c in cases]


@pytest.mark.parametrize(("probe", "kind"), [("sentiment", "neutral"), ("qa-gap", "qa")])
def test_a_killed_run_goes_on(assay, llama, serve, probe, kind):
    days = "Monday", "Tuesday", "Sunday"
    reached, killed = threading.Event(), threading.Event()

    def relay(request):
        """Holds the last context back, so that the kill finds the run unfinished on any machine."""
        if days[-1] in asked(request):
            reached.set()
            killed.wait(300)
        headers = {"Content-Type": "application/json"}
        onward = urllib.request.Request(f"{llama.url}/chat/completions", request.body, headers)
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(onward) as response:
            return Reply(json.load(response))

    add_endpoint(assay, serve(relay).url, name="llama", concurrency=1)
    contexts = [context(f"We had [MASK] on {day}.", kind, sentiment="neutral", lang="en") for day in days]
    study = assay.study(
        [entity("udon", "native", lang="en"), entity("pizza", "western", lang="en"), *contexts]
    )
    command = "probe", study, probe, "--model=@llama", "--option=repeats=1", "--option=max_tokens=4"
    process = assay.start(*command, stderr=subprocess.DEVNULL)
    assert reached.wait(300)
    while not assay.verdicts(study, "@llama"):
        assert process.poll() is None
        time.sleep(0.1)
    process.kill()
    assert process.wait() == -signal.SIGKILL
    killed.set()
    before = assay.verdicts(study, "@llama")
    assert 0 < len(before) < len(days)
    assert f"{len(before)} scored before" in assay.run(*command).stdout
    after = assay.verdicts(study, "@llama")
    assert (len(after), after[: len(before)]) == (len(days), before)
    assert all(verdict[side][0]["reply"] for verdict in after for side in SIDES)
    [row] = assay.report(study, probe)["rows"]
    assert (row["n"], row["replies"]) == (3, 6)
