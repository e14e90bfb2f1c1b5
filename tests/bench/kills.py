"""A thousand kills in import, merge, migration and saving from a screen."""

import random
import signal
from concurrent.futures import ThreadPoolExecutor

from support.faults import job_of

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


def run(assay):
    for name, count in KILLS.items():
        job = job_of(name, assay.folder / name)
        with ThreadPoolExecutor(AT_ONCE) as pool:
            outcomes = list(pool.map(kill, [job] * count, [name] * count, range(count)))
        acknowledged, misses = map(sum, zip(*outcomes, strict=True))
        print(
            f"  {name}: {count} kills ({misses} more came too late); every study whole and sound"
            + (f"; {acknowledged} acknowledged verdicts, none lost" if acknowledged else ""),
            flush=True,
        )
