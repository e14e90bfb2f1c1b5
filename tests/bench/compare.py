"""From `assay open --compare` to the first pair, for two systems of 100,000 outputs each.

The only regressions are among the last inputs, so nothing can be shown before all are paired.
ASSAY_BENCH_PAIRS sets another size.
"""

import json
import os

from support.assay import BINARY
from support.systems import answer, metric

from bench._timing import LEGEND, TimedSession, median, run_command

PAIRS = int(os.environ.get("ASSAY_BENCH_PAIRS", 100_000))
ROUNDS, FILLER = 5, "The committee met in the spring and agreed on the plan for the harbour. "


def make_row(system, number):
    """A tenth of the inputs get one answer from both, b mends a tenth, and the last three get worse."""
    is_shared = number % 10 == 0
    is_regression = system == "b" and number >= PAIRS - 3
    faults = number - PAIRS + 4 if is_regression else int(system == "a" and number % 10 == 1)
    name = "both" if is_shared else system
    row = answer(name, number, faults, meta={"model": system})
    row["verdicts"].append(
        metric("faithfulness", 1 - faults / 4, higher_is="better", threshold=0.9, reason=FILLER)
    )
    return row | {"output": f"{row['output']} {FILLER * 4}", "source": f"{row['source']} {FILLER * 14}"}


def open_first_pair(assay, rater):
    with TimedSession(
        assay, "s.assay", "--compare", "model=a,b", "--rater", rater, text="worse 1 of 3"
    ) as screen:
        assert screen.shows(f"Reply {PAIRS - 1} by b."), screen.text
        return screen.opening


def run(assay):
    for system in "ab":
        with open(assay.folder / f"{system}.jsonl", "w") as file:
            file.writelines(json.dumps(make_row(system, number)) + "\n" for number in range(PAIRS))
        assay.run("import", "s.assay", f"{system}.jsonl")
    print(LEGEND)
    for rater in ("gold", "faithfulness"):
        cost = median([open_first_pair(assay, rater) for _ in range(ROUNDS)])
        print(f"  the first of {PAIRS:,} pairs, by {rater}: {cost}, {cost.megabytes:.0f} MB")
    cost = run_command(assay, BINARY, "report", "s.assay", "compare", "--by", "model")
    print(f"  the report, for both raters: {cost}")
