"""What one person's 100 items cost under a plan of 200,000, against a plan of 1,000."""

import os
import shutil
from functools import partial

from support.assay import BINARY

from bench._timing import LEGEND, TimedSession, median, run_command, take_turns

SIZES = 1000, int(os.environ.get("ASSAY_BENCH_ITEMS", 200_000))
SHARE, ROUNDS = 100, 3


def make_study(assay, size):
    """The first lot is all that `few` has, and one of the many that `many` has."""
    rows = [
        {"id": f"i{n}", "source": "a b", "output": f"c {n}", "meta": {"lot": n % (size // SHARE)}}
        for n in range(size)
    ]
    study = assay.study(rows, f"{size}.assay")
    assay.run("plan", study, "spans", "--annotators", "few", "--where", "lot:0")
    assay.run("plan", study, "spans", "--annotators", "many", "--where", "-lot:0")


def pack(assay, person, where, size):
    (assay.folder / f"{size}-{person}.assay").unlink(missing_ok=True)
    return run_command(
        assay, BINARY, "pack", f"{size}.assay", "--for", person, *where, "-o", f"{size}-{person}.assay"
    )


def merge(assay, person, size):
    shutil.copy(assay.folder / f"{size}.assay", assay.folder / "copy.assay")
    return run_command(assay, BINARY, "merge", "copy.assay", f"{size}-{person}.assay")


def open_task(assay, size):
    with TimedSession(assay, f"{size}.assay", "--as", "few", text="a b") as session:
        return session.opening


def list_todo(assay, size):
    return run_command(assay, BINARY, "list", f"{size}.assay", "--where", "is:todo lot:0")


def key_during_todo(assay, size):
    """The slowest of the key that starts the search and those that are pressed while it runs."""
    with TimedSession(assay, f"{size}.assay", text="i1") as session:
        session.answer("/")
        for key in "is:todo":
            session.answer(key)
        return max(session.answer(key) for key in ["Enter", "/", *" lot"])


def run(assay):
    for size in SIZES:
        make_study(assay, size)
    print(f"{LEGEND}; medians of {ROUNDS} runs")
    print(f"  {'items in the plan':<28}{SIZES[0]:>30,}{SIZES[1]:>30,}")
    for name, case in {
        "pack a whole share": partial(pack, assay, "few", []),
        "pack with --where": partial(pack, assay, "many", ["--where", "lot:1"]),
        "merge the first": partial(merge, assay, "few"),
        "merge the second": partial(merge, assay, "many"),
        "open the task": partial(open_task, assay),
        "list is:todo, for anyone": partial(list_todo, assay),
        "slowest key in is:todo": partial(key_during_todo, assay),
    }.items():
        costs = [median(costs) for costs in take_turns(ROUNDS, *(partial(case, size) for size in SIZES))]
        cells = "".join(f"{cost!s:>22}{cost.megabytes:>5.0f} MB" for cost in costs)
        print(f"  {name:<28}{cells}  {costs[1].over(costs[0])}", flush=True)
