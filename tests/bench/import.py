"""Importing 100,000 outputs with their search index, beside `jq -c .` on the same file."""

import os
from functools import partial

from support.generated import write_outputs

from bench._timing import LEGEND, import_afresh, median, run_command, take_turns

ITEMS, ROUNDS = int(os.environ.get("ASSAY_BENCH_ITEMS", 100_000)), 7


def run(assay):
    print(f"{LEGEND}; the median of {ROUNDS}")
    for name, per_source in ("six outputs to a source", 6), ("unique sources", 1):
        rows = write_outputs(assay.folder / "rows.jsonl", ITEMS, per_source=per_source)
        os.sync()
        theirs, ours = take_turns(
            ROUNDS,
            partial(run_command, assay, "jq", "-c", ".", rows),
            partial(import_afresh, assay, "s.assay", rows),
        )
        assert assay.count("s.assay") == ITEMS
        print(
            f"  {name}, {rows.stat().st_size / 1e6:.0f} MB: jq {median(theirs)}, import {median(ours)}, "
            f"{median(ours).over(median(theirs))}; at most {max(cost.megabytes for cost in ours):.0f} MB "
            f"of memory, and a study of {(assay.folder / 's.assay').stat().st_size / 1e6:.0f} MB",
            flush=True,
        )
    print("  the targets, for six to a source, are 1.5x and 100 MB")
