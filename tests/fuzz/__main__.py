"""Fuzzes the targets that are named, or all, each for so many seconds of processor time."""

import os
import re
import signal
import subprocess
import sys
import time
from pathlib import Path

from support.assay import BUILD

from fuzz.seeds import TARGETS, dictionary, write_seeds

LONGEST_INPUT = {
    "document": 512,
    "layout": 512,
    "queries": 512,
    "readers": 3072,
    "safetensors": 12288,
    "tags": 512,
    "tokenizers": 4096,
}
FLAGS = ["-dict=dictionary", "-entropic=0", "-timeout=60", "-malloc_limit_mb=512", "-print_final_stats=1"]


def processor_seconds(process):
    fields = Path(f"/proc/{process.pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def fuzz(target, seconds):
    """The corpus stays in the build folder, so a later run goes on from it."""
    folder = BUILD / target
    write_seeds(target, folder / "corpus")
    (folder / "dictionary").write_text(dictionary(target))
    command = [
        BUILD / f"tests/fuzz/targets/{target}-fuzzer",
        f"-max_len={LONGEST_INPUT[target]}",
        *FLAGS,
        "corpus",
    ]
    with (folder / "log").open("w") as log, subprocess.Popen(command, cwd=folder, stderr=log) as process:
        while process.poll() is None and processor_seconds(process) < seconds:
            time.sleep(0.5)
        process.send_signal(signal.SIGUSR1)
    report = (folder / "log").read_text(errors="replace")
    if process.returncode:
        print(f"{target}: found something; the report and the input's name are at the end of {folder}/log")
        return False
    inputs = int(re.findall(r"number_of_executed_units: (\d+)", report)[-1])
    edges = int(re.findall(r" cov: (\d+)", report)[-1])
    print(f"{target}: nothing found in {seconds} s; {inputs:,} inputs, {edges:,} edges", flush=True)
    return True


if unknown := set(sys.argv[2:]) - set(TARGETS):
    sys.exit(f"no fuzz target is called {', '.join(unknown)}; there are {', '.join(TARGETS)}")
# A smaller quarantine stays in the cache, and still holds all that one input frees.
os.environ.setdefault("ASAN_OPTIONS", "quarantine_size_mb=16:malloc_context_size=8")
os.environ.setdefault("UBSAN_OPTIONS", "print_stacktrace=1")
results = [fuzz(target, int(sys.argv[1])) for target in sys.argv[2:] or TARGETS]
sys.exit(not all(results))
