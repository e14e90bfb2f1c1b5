"""Each write of an import, a merge, a migration and a screen fails in turn: once, and then as a full disk."""

from concurrent.futures import ThreadPoolExecutor

from support.faults import COMMANDS, SCREENS, job_of

from bench.kills import AT_ONCE

ONLY_WHEN_NAMED = True


def fail(job, fault):
    return job.attempt(fault, fault=fault, again=False)[0]


def run(assay):
    for name in COMMANDS | SCREENS:
        job = job_of(name, assay.folder / name)
        faults = [f"{kind}:{place}" for kind in ("once", "full") for place in range(1, job.writes + 1)]
        with ThreadPoolExecutor(AT_ONCE) as pool:
            statuses = list(pool.map(fail, [job] * len(faults), faults))
        print(
            f"  {name}: {job.writes} writes; {statuses.count(1)} runs told of a failure and lost nothing,"
            f" {statuses.count(0)} succeeded and were whole",
            flush=True,
        )
