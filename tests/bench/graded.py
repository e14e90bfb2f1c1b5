"""What each part of the graded scorer adds on HotpotQA's questions, and its time for an answer."""

import os
import resource
from pathlib import Path
from statistics import mean

from support.assay import DATA, ROOT

SEEDS = range(3)
PARTS = {
    "no search": ["searches=0"],
    "one search": ["searches=1"],
    "no second hop": ["hop=off"],
    "no condensing": ["condense=off"],
    "everything": [],
}
TUNED = ["head=tuned", f"calibrate={ROOT / 'assets/weights/graded'}"]
# Each is run once, if the models that it needs are installed. The adapter has seen none of these questions.
WITH_MODELS = {
    "reranker": (["nli=off", "relevance=default"], "cross-encoder/ms-marco-MiniLM-L6-v2"),
    "tuned": (TUNED, "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli"),
}


def processor_seconds():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure(assay, command, options, *arguments, rater="g"):
    flags = [part for option in options for part in ("--option", option)]
    started = processor_seconds()
    assay.run(command, "s.assay", "graded", "--as", rater, *flags, *arguments)
    seconds = processor_seconds() - started
    row = assay.report("s.assay", "rank", "--rater", rater)["rows"][0]
    return row | {"ms": 1000 * seconds / (3 * row["n"])}


def show(name, rows):
    figures = {key: [row[key] for row in rows] for key in ("p_at_1", "tau")}
    print(
        f"  {name:14}",
        *(f"{key} {mean(v):.3f} ({min(v):.3f} to {max(v):.3f}) " for key, v in figures.items()),
    )


def compare_models(assay):
    assay.env |= {name: value for name, value in os.environ.items() if name.startswith("HF_")}
    assay.env["XDG_CACHE_HOME"] = os.environ.get("XDG_CACHE_HOME", str(Path.home() / ".cache"))
    installed = assay.run("model", "list").stdout
    measure(assay, "train", ["nli=off"], rater="words")
    for name, (options, model) in WITH_MODELS.items():
        if model not in installed:
            print(f"  {name}: needs `assay model get {model}`")
            continue
        row = measure(assay, "train", options, "-o", name, rater=name)
        print(f"  {name}: {row['ms']:.0f} ms of processor time an answer")
        for row in assay.report("s.assay", "rank", "--rater", name, "--rater", "words")["rows"]:
            figures = [
                f"{key} {row[key]:.3f} [{row[f'{key}_low']:.3f}, {row[f'{key}_high']:.3f}] "
                for key in ("p_at_1", "tau")
            ]
            print(f"    {row['rater']:16}", *figures)


def run(assay):
    if not (DATA / "gradedveribench").exists() or not (DATA / "evidence").exists():
        print(f"  gradedveribench or evidence is missing in {DATA}; see docs/benchmarks.md")
        return
    assay.run("import", "s.assay", DATA / "gradedveribench/hotpotqa.jsonl")
    assay.run("corpus", "s.assay", "add", DATA / "evidence")
    untrained = measure(assay, "score", ["nli=off", "head=untrained"])
    print(f"  {untrained['ms']:.1f} ms of processor time an answer")
    show("no training", [untrained])
    for name, options in PARTS.items():
        show(name, [measure(assay, "train", ["nli=off", *options], "--seed", seed) for seed in SEEDS])
    compare_models(assay)
