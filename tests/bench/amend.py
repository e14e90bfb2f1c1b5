"""What removing and renaming cost in a large study, and a filter before and after."""

import os

from support.assay import BINARY
from support.generated import write_outputs

from bench._timing import LEGEND, median, run_command

SIZE = int(os.environ.get("ASSAY_BENCH_ITEMS", 200_000))
CHANGES = (
    "remove --set pilot",
    "remove --where model:m1",
    "remove --rater second",
    "rename --rater second --to other",
    "rename --set main --to all",
)


def time_filter(assay):
    where = "label:gold=conflict -model:m2"
    return median(
        [run_command(assay, BINARY, "list", "s.assay", "--count", "--where", where) for _ in range(5)]
    )


def run(assay):
    for name, count in ("main", SIZE - SIZE // 10), ("pilot", SIZE // 10):
        write_outputs(assay.folder / f"{name}.jsonl", count, prefix=name, seed=count, second_rater="second")
        assay.run("import", "s.assay", f"{name}.jsonl")
    print(f"{LEGEND}; {SIZE:,} items with two verdicts each, a tenth in the set pilot")
    print(f"  {'a filter':<36}{time_filter(assay)}")
    for change in CHANGES:
        command, *flags = change.split()
        print(f"  {change:<36}{run_command(assay, BINARY, command, 's.assay', *flags)}")
        print(f"  {'  the filter then':<36}{time_filter(assay)}")
        print(f"  {'  undo':<36}{run_command(assay, BINARY, command, 's.assay', '--undo')}")
