"""What a command or a key costs, by the clock and in processor time."""

import ctypes
import resource
import statistics
import subprocess
import time
from pathlib import Path
from typing import NamedTuple

from support.assay import BINARY
from support.screen import FRAME_END, VTERM, Screen


class Cost(NamedTuple):
    seconds: float
    processor_seconds: float
    megabytes: float = 0

    def __str__(self):
        def text(seconds):
            return f"{seconds:.2f} s" if seconds >= 1 else f"{1000 * seconds:.{1 + (seconds < 0.01)}f} ms"

        return f"{text(self.seconds)} ({text(self.processor_seconds)})"

    def over(self, other):
        return (
            f"{self.seconds / other.seconds:.2f}x ({self.processor_seconds / other.processor_seconds:.2f}x)"
        )


LEGEND = "  times are by the clock, with processor time in brackets"


def mean(costs):
    return Cost(*map(statistics.mean, zip(*costs, strict=True)))


def median(costs):
    return Cost(*map(statistics.median, zip(*costs, strict=True)))


def take_turns(rounds, *contestants):
    """Calls the contestants one after another, that many times. Returns a list of results for each."""
    return list(zip(*([contestant() for contestant in contestants] for _ in range(rounds)), strict=True))


def run_command(assay, *command):
    """GNU time tells the memory: a child of this process would count this one's as its own."""
    before, started = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    result = subprocess.run(
        ["time", "--format=%M", *map(str, command)],
        cwd=assay.folder,
        env=assay.env,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
    )
    seconds, after = time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN)
    assert result.returncode == 0, result.stderr
    return Cost(seconds, sum(after[:2]) - sum(before[:2]), int(result.stderr.split()[-1]) * 1024 / 1e6)


def import_afresh(assay, study, rows):
    (assay.folder / study).unlink(missing_ok=True)
    return run_command(assay, BINARY, "import", study, rows)


def processor_seconds(pid):
    """Of a running process with all its threads, past and present."""
    clock = ctypes.c_int()
    assert ctypes.CDLL(None).clock_getcpuclockid(pid, ctypes.byref(clock)) == 0
    return time.clock_gettime(clock.value)


def peak_megabytes(pid):
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith("VmHWM")) * 1024 / 1e6


class _Rectangle(ctypes.Structure):
    _fields_ = [(name, ctypes.c_int) for name in ("start_row", "end_row", "start_col", "end_col")]


VTERM.vterm_screen_get_text.restype = ctypes.c_size_t
VTERM.vterm_screen_get_text.argtypes = [ctypes.c_void_p, ctypes.c_char_p, ctypes.c_size_t, _Rectangle]


class TimedSession(Screen):
    """`assay open` on a terminal of 120×40. `opening` is the cost up to the first frame that shows `text`."""

    def __init__(self, assay, *arguments, text):
        self.frame_count, self.arrived = 0, 0.0
        assay.forget_places()
        started = time.perf_counter()
        super().__init__([BINARY, "open", *arguments], cwd=assay.folder, env=assay.env, rows=40, cols=120)
        self.opening = self._cost_until([text], started, 0)

    def _feed(self, data):
        if FRAME_END in data:
            self.frame_count, self.arrived = self.frame_count + 1, time.perf_counter()
        super()._feed(data)

    def shows(self, text):
        """Much quicker than reading the cells, so that no frame has to wait."""
        buffer = ctypes.create_string_buffer(32 * self.rows * self.cols)
        area = _Rectangle(0, self.rows, 0, self.cols)
        size = VTERM.vterm_screen_get_text(self._screen, buffer, len(buffer), area)
        return text.encode() in buffer.raw[:size]

    def _cost_until(self, texts, started, spent):
        seen, deadline = self.frame_count, started + 600
        while self.frame_count == seen or not all(map(self.shows, texts)):
            assert self.process.poll() is None and time.perf_counter() < deadline, f"no {texts}:\n{self.text}"
            self._pump(1)
        pid = self.process.pid
        return Cost(self.arrived - started, processor_seconds(pid) - spent, peak_megabytes(pid))

    def answer(self, key, *texts):
        """The cost from the key to the end of the next frame that shows all the texts."""
        while self._pump(0):
            pass
        spent, started = processor_seconds(self.process.pid), time.perf_counter()
        self.press(key)
        return self._cost_until(texts, started, spent)

    def settle(self):
        """Waits until the work that goes on between keys is done."""
        while self._pump(0.1) or Path(f"/proc/{self.process.pid}/stat").read_text().split()[2] != "S":
            pass
