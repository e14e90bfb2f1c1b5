"""A thousand kills in import, merge, migration and saving from a screen, and more after a rename."""

import os
import random
import signal
from concurrent.futures import ThreadPoolExecutor

from support.faults import MISHAPS, job_of

ONLY_WHEN_NAMED = True
KILLS = {
    "import": 100,
    "journal": 50,
    "sweep": 50,
    "merge": 200,
    "migration": 200,
    "saving": 200,
    "pack": 200,
}
AT_ONCE = 8
# ASSAY_BENCH_STEP=N makes only every Nth run.
STEP = int(os.environ.get("ASSAY_BENCH_STEP", 1))


def kill(job, name, number):
    """Tries until the program dies of it. Returns the verdicts that it had acknowledged, and the misses."""
    rng = random.Random(f"{name} {number}")
    for misses in range(100):
        inside = {"fault": f"kill:{rng.randint(1, job.writes)}"}
        moment = inside if number % 2 else {"delay": rng.uniform(0, job.seconds) / (1 + misses)}
        status, acknowledged = job.attempt(str(number), again=number % 10 < 2, **moment)
        if status == -signal.SIGKILL:
            return acknowledged, misses
    raise AssertionError(f"{name} always ends before it is killed")


def disturb(job, name, number):
    """A rename and then a kill, a replacement, or a hang-up, each at a random write."""
    rng, kind = random.Random(f"{name} {number}"), MISHAPS[number % len(MISHAPS)]
    first, second = sorted(rng.randint(1, job.writes) for _ in range(2))
    status, acknowledged = job.suffer(
        str(number), kind, first, f"kill:{second}" if kind == "rename" else None
    )
    return acknowledged, status == -signal.SIGKILL


def run(assay):
    for name, most in KILLS.items():
        job, count = job_of(name, assay.folder / name), most // STEP
        with ThreadPoolExecutor(AT_ONCE) as pool:
            outcomes = list(pool.map(kill, [job] * count, [name] * count, range(count)))
            others = list(pool.map(disturb, [job] * count, [name] * count, range(count)))
        acknowledged, misses = map(sum, zip(*outcomes, strict=True))
        acknowledged += sum(saves for saves, _ in others)
        print(
            f"  {name}: {count} kills ({misses} more came too late), and {count} renames, replacements"
            f" or hang-ups ({sum(died for _, died in others)} with a kill); every study whole and sound"
            + (f"; {acknowledged} acknowledged verdicts, none lost" if acknowledged else ""),
            flush=True,
        )
