"""Label Studio beside Assay on the same items: import, start-up, memory and the step from item to item.

It is installed from PyPI into the build folder, and serves on loopback with its analytics, version check and
error reports switched off. Only its server is measured: no browser fetches scripts or draws a page.
"""

import http.client
import json
import os
import secrets
import socket
import subprocess
import sys
import time
from functools import partial
from itertools import count

from support.assay import BUILD
from support.generated import write_outputs

from bench._timing import (
    LEGEND,
    Cost,
    TimedSession,
    import_afresh,
    median,
    peak_megabytes,
    processor_seconds,
    take_turns,
)

ONLY_WHEN_NAMED = True
VERSION = "1.23.2"
VENV = BUILD / "rival/venv"
ITEMS, ROUNDS, STEPS = int(os.environ.get("ASSAY_BENCH_ITEMS", 10_000)), 5, 30
QUIET = {"COLLECT_ANALYTICS": "0", "LATEST_VERSION_CHECK": "0", "SENTRY_DSN": "", "FRONTEND_SENTRY_DSN": ""}
VIEW = """<View>
  <Text name="source" value="$source"/>
  <Text name="output" value="$output"/>
  <Labels name="spans" toName="output"><Label value="conflict"/><Label value="baseless"/></Labels>
</View>"""


def install():
    """Compiled to bytecode, as pip does by default, so that its start is as quick as it can be."""
    done = VENV / f"{VERSION}.installed"
    if not done.exists():
        print(f"  installing Label Studio {VERSION} in {VENV}", flush=True)
        subprocess.run([sys.executable, "-m", "venv", VENV], check=True)
        subprocess.run([VENV / "bin/pip", "install", "--quiet", f"label-studio=={VERSION}"], check=True)
        done.touch()


class LabelStudio:
    """The server of `label-studio start`, with SQLite. `starting` is the cost up to its first answer."""

    def __init__(self, assay, token):
        with socket.create_server(("127.0.0.1", 0)) as spare:
            self.port, self.token = spare.getsockname()[1], token
        self.log = assay.folder / "label-studio.log"
        command = [VENV / "bin/label-studio", "start", "--no-browser", "--internal-host=127.0.0.1"]
        command += [f"--port={self.port}", f"--data-dir={assay.folder / 'label-studio'}"]
        command += ["--username=a1@example.org", f"--password={token}", f"--user-token={token}"]
        started = time.perf_counter()
        with open(self.log, "w") as log:
            self.process = subprocess.Popen(
                [*command, "--enable-legacy-api-token"],
                cwd=assay.folder,
                env=assay.env | QUIET,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )
        try:
            self._wait_for_health(started + 600)
        except BaseException:
            self.__exit__()
            raise
        self.starting = self._cost_since(started, 0)

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.process.kill()
        self.process.wait()

    def _wait_for_health(self, deadline):
        while True:
            assert self.process.poll() is None and time.perf_counter() < deadline, self.log.read_text()
            try:
                return self.ask("GET", "/health")
            except ConnectionRefusedError:
                time.sleep(0.02)

    def _cost_since(self, started, spent):
        pid = self.process.pid
        return Cost(time.perf_counter() - started, processor_seconds(pid) - spent, peak_megabytes(pid))

    def ask(self, method, path, body=None):
        connection = http.client.HTTPConnection("127.0.0.1", self.port)
        headers = {"Authorization": f"Token {self.token}", "Content-Type": "application/json"}
        connection.request(method, path, json.dumps(body) if isinstance(body, dict) else body, headers)
        response = connection.getresponse()
        answer = response.read()
        connection.close()
        assert response.status < 300, answer[:2000]
        return json.loads(answer)

    def timed(self, work):
        spent, started = processor_seconds(self.process.pid), time.perf_counter()
        work()
        return self._cost_since(started, spent)

    def new_project(self):
        return self.ask("POST", "/api/projects", {"title": "Outputs", "label_config": VIEW})["id"]


def import_there(server, tasks, annotations):
    project = server.new_project()

    def upload():
        answer = server.ask("POST", f"/api/projects/{project}/import", tasks)
        assert (answer["task_count"], answer["annotation_count"]) == (ITEMS, annotations), answer

    return server.timed(upload)


def compare(name, theirs, ours):
    theirs, ours = median(theirs), median(ours)
    print(f"  {name:<28}{theirs!s:>22}{ours!s:>22}  {theirs.over(ours)}", flush=True)


def compare_memory(name, theirs, ours):
    theirs, ours = (max(cost.megabytes for cost in costs) for costs in (theirs, ours))
    print(f"  {name:<28}{theirs:>19.0f} MB{ours:>19.0f} MB  {theirs / ours:.1f}x", flush=True)


def steps(server, session):
    """Saves "no spans", and gets the next item."""
    ask_next = partial(server.ask, "GET", f"/api/projects/{ROUNDS + 1}/next")
    task, numbers, seen = ask_next(), count(2), set()

    def step_there():
        nonlocal task
        seen.add(task["id"])
        server.ask("POST", f"/api/tasks/{task['id']}/annotations", {"result": []})
        task = ask_next()
        assert task["id"] not in seen

    return take_turns(
        STEPS, partial(server.timed, step_there), lambda: session.answer("0", f"item {next(numbers)} of")
    )


def run(assay):
    install()
    token = secrets.token_hex(16)
    rows = write_outputs(assay.folder / "rows.jsonl", ITEMS)
    import_afresh(assay, "s.assay", rows)
    tasks = assay.run("export", "s.assay", "--format", "label-studio").stdout
    open_task = partial(TimedSession, assay, "s.assay", "--as", "a1", "--task", "spans", text="item 1 of")

    def start_there():
        with LabelStudio(assay, token) as server:
            return server.starting

    def start_here():
        with open_task() as session:
            return session.opening

    print(f"{LEGEND}; medians; the targets are 20x in time and 10x in memory")
    print(f"  {f'{ITEMS:,} outputs':<28}{f'Label Studio {VERSION}':>22}{'Assay':>22}")
    with LabelStudio(assay, token) as server:
        theirs, ours = take_turns(
            ROUNDS,
            partial(import_there, server, tasks.encode(), ITEMS),
            partial(import_afresh, assay, "s.assay", rows),
        )
        # The work is done in one more project without gold's annotations, which would close its tasks.
        import_there(server, json.dumps([task["data"] for task in json.loads(tasks)]).encode(), 0)
    compare("import", theirs, ours)
    compare_memory("peak memory in import", theirs[:1], ours)
    compare("start-up", *take_turns(ROUNDS, start_there, start_here))
    with LabelStudio(assay, token) as server, open_task() as session:
        session.settle()
        costs = steps(server, session)
    compare("a save and the next item", *costs)
    compare_memory("peak memory at that work", *costs)
