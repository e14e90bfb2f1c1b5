"""What each part of the graded scorer adds on HotpotQA's questions, and its time for an answer."""

import resource
from statistics import mean

from support.assay import DATA

SEEDS = range(3)
PARTS = {
    "no search": ["searches=0"],
    "one search": ["searches=1"],
    "no second hop": ["hop=off"],
    "no condensing": ["condense=off"],
    "everything": [],
}


def processor_seconds():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure(assay, command, options, *arguments):
    flags = [part for option in ["nli=off", *options] for part in ("--option", option)]
    assay.run(command, "s.assay", "graded", "--as", "g", *flags, *arguments)
    return assay.report("s.assay", "rank", "--rater", "g")["rows"][0]


def show(name, rows):
    figures = {key: [row[key] for row in rows] for key in ("p_at_1", "tau")}
    print(
        f"  {name:14}",
        *(f"{key} {mean(v):.3f} ({min(v):.3f} to {max(v):.3f}) " for key, v in figures.items()),
    )


def run(assay):
    if not (DATA / "gradedveribench").exists() or not (DATA / "evidence").exists():
        print(f"  gradedveribench or evidence is missing in {DATA}; see docs/benchmarks.md")
        return
    assay.run("import", "s.assay", DATA / "gradedveribench/hotpotqa.jsonl")
    assay.run("corpus", "s.assay", "add", DATA / "evidence")
    started = processor_seconds()
    untrained = measure(assay, "score", ["head=untrained"])
    seconds = (processor_seconds() - started) / (3 * untrained["n"])
    print(f"  {1000 * seconds:.1f} ms of processor time an answer")
    show("no training", [untrained])
    for name, options in PARTS.items():
        show(name, [measure(assay, "train", options, "--seed", seed) for seed in SEEDS])
