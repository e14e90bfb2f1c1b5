"""Each write of an import, a merge, a migration and a screen fails in turn, or meets a mishap.

It fails once, and as a full disk; the study is renamed or replaced before it, or the terminal hangs up.
"""

from concurrent.futures import ThreadPoolExecutor

from support.faults import COMMANDS, MISHAPS, SCREENS, job_of

from bench.kills import AT_ONCE, STEP

ONLY_WHEN_NAMED = True


def fail(job, fault):
    return job.attempt(fault, fault=fault, again=False)[0]


def disturb(job, kind, place):
    return job.suffer(f"{kind}{place}", kind, place)


def run(assay):
    for name in COMMANDS | SCREENS:
        job = job_of(name, assay.folder / name)
        places = range(1, job.writes + 1, STEP)
        faults = [f"{kind}:{place}" for kind in ("once", "full") for place in places]
        with ThreadPoolExecutor(AT_ONCE) as pool:
            statuses = list(pool.map(fail, [job] * len(faults), faults))
            mishaps = [pool.submit(disturb, job, kind, place) for kind in MISHAPS for place in places]
        acknowledged = sum(mishap.result()[1] for mishap in mishaps)
        print(
            f"  {name}: {len(places)} of {job.writes} writes;"
            f" {statuses.count(1)} runs told of a failure and lost nothing,"
            f" {statuses.count(0)} succeeded and were whole;"
            f" {len(mishaps)} renames, replacements and hang-ups lost nothing"
            + (f" of {acknowledged} verdicts" if acknowledged else ""),
            flush=True,
        )
