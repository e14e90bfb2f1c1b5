"""From a key to the end of its frame in the inspector, with three scorers at work and with none.

ASSAY_BENCH_SCORERS names three others, with commas between; their models must be here.
"""

import os
import random
import re
import statistics
import sys
import time
from itertools import pairwise
from pathlib import Path

from support.assay import BINARY
from support.classifiers import FOLDER
from support.screen import FRAME_END, Screen

ITEMS, KEYS = 400, int(os.environ.get("ASSAY_BENCH_KEYS", 1000))
ROUND = ["Right", "Right", "Right", "+", "Right", "-", "Right", "Left", "Right", "n"]
LISTEN_SECONDS = 0.02
# A scorer that keeps a core busy for a third of a second an item.
BURNER = """
import sys, time
for line in sys.stdin:
    end = time.process_time() + 0.3
    while time.process_time() < end:
        pass
    print('{"spans": []}')
"""


def write_items(assay):
    """Outputs of 150 words from sources of 700, about as in RAGTruth, with a reference's span."""
    chance = random.Random(1)
    words = ["".join(chance.choices("aeioubdklmnrst", k=chance.randint(2, 9))) for _ in range(3000)]

    def text(sentences):
        return " ".join(" ".join(chance.choices(words, k=15)).capitalize() + "." for _ in range(sentences))

    gold = [{"rater": "gold", "task": "spans", "spans": [{"start": 20, "end": 60, "label": "baseless"}]}]
    rows = [{"id": f"o{i}", "source": text(47), "output": text(10), "verdicts": gold} for i in range(ITEMS)]
    return assay.write("items.jsonl", rows)


class TimedScreen(Screen):
    """Notes when frames arrive and looks at them afterwards, so that the emulator's time is not counted."""

    frames = None

    def _feed(self, data):
        if self.frames is None:
            super()._feed(data)
        elif data:
            self.frames.append((time.perf_counter(), data))

    def state(self):
        """What the keys change and a scorer's reply does not: the item, the cursor and the threshold."""
        cursor = [
            (row, col)
            for row in range(1, self.rows - 1)
            for col in range(self.cols // 2)
            if self.cells[row][col].reverse
        ]
        return self.lines[0], cursor, re.findall(r"stored <[\d.]+", self.text)

    def spent_ms(self):
        """The processor time of the thread that takes the keys."""
        return int(Path(f"/proc/{self.process.pid}/schedstat").read_text().split()[0]) / 1e6

    def answer_ms(self, key):
        self.wait_until(lambda _: True)
        before, self.frames, self.output = self.state(), [], b""
        started = time.perf_counter()
        self.press(key)
        while time.perf_counter() < started + 10:
            while self._pump(LISTEN_SECONDS):
                pass
            frames, self.frames, answered = self.frames, None, None
            for arrived, data in frames:
                self._feed(data)
                if not answered and FRAME_END in data and self.state() != before:
                    answered = arrived
            if answered:
                return 1000 * (answered - started)
            self.frames = []
        raise AssertionError(f"{key} changed nothing:\n{self.text}")


def busy_ticks():
    """Of all processors: (busy, all)."""
    ticks = [int(field) for field in Path("/proc/stat").read_text().split()[1:9]]
    return sum(ticks) - ticks[3] - ticks[4], sum(ticks)


def percentile_99(values):
    return statistics.quantiles(values, n=100, method="inclusive")[98]


def describe(times):
    return (
        f"median {statistics.median(times):.1f} ms, 99th percentile {percentile_99(times):.1f} ms, "
        f"most {max(times):.1f} ms"
    )


def measure(assay, study, scorers):
    flags = [f"--scorer={scorer}" for scorer in scorers]
    assay.forget_places()
    with TimedScreen(
        [BINARY, "open", study, *flags], cwd=assay.folder, env=assay.env, rows=42, cols=140
    ) as screen:
        screen.wait_for("stored")
        screen.press("Enter")
        screen.wait_for("Raters")
        if not scorers:
            screen.type("clexical\rx")
            screen.wait_for("is stopped")
        screen.type("cstored\r+-")
        screen.wait_for("stored <")
        start, times, spent = busy_ticks(), [], [screen.spent_ms()]
        for i in range(KEYS):
            times.append(screen.answer_ms(ROUND[i % len(ROUND)]))
            spent.append(screen.spent_ms())
        busy, total = (after - before for before, after in zip(start, busy_ticks(), strict=True))
        assert "failed" not in screen.text, screen.text
    print(f"  {len(scorers)} scorers, {KEYS} keys, the processors {busy / total:.0%} busy")
    print(f"    key to frame: {describe(times)}")
    work = [after - before for before, after in pairwise(spent)]
    print(f"    the screen's processor time from key to key: {describe(work)}", flush=True)
    return percentile_99(times)


def run(assay):
    (assay.folder / "burner.py").write_text(BURNER)
    (assay.folder / "tiny").symlink_to(FOLDER / "detector")
    assay.env["HF_HOME"] = os.environ.get("HF_HOME", str(Path.home() / ".cache/huggingface"))
    named = os.environ.get("ASSAY_BENCH_SCORERS")
    scorers = (
        named.split(",") if named else ["lexical", "classifier:tiny", f"exec:{sys.executable} burner.py"]
    )
    study = "s.assay"
    assay.run("import", study, write_items(assay))
    assay.run("score", study, "lexical", "--as", "stored")
    print(f"  the scorers: {', '.join(scorers)}")
    alone, beside = measure(assay, study, []), measure(assay, study, scorers)
    print(f"  the 99th percentile is {beside / alone:.2f} times that with none; the target is 16 ms")
