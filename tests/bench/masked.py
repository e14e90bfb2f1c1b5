"""What `masked` gains from training, and what its fast mode loses. About 10 CPU minutes."""

import os
import random
import resource
import statistics
from pathlib import Path

from support.assay import DATA

SCORER, INT8, RAW = "masked", "--option=precision=int8", "--option=projection=none"
OUTPUTS, LINKED_OUTPUTS, EXACT_OUTPUTS = 120, 40, 8


def draw(assay, name, count, is_wanted=lambda row: True):
    """A study of one output for each of that many sources."""
    assay.run("import", f"all-{name}.assay", DATA / name)
    rows = list(filter(is_wanted, assay.items(f"all-{name}.assay")))
    random.Random(1).shuffle(rows)
    rows = list({row["source"]: row for row in rows}.values())
    return assay.study(rows[:count], f"{name}.assay"), rows[count:]


def spans_of(row, rater):
    return [span for verdict in row["verdicts"] if verdict["rater"] == rater for span in verdict["spans"]]


def overlaps(word, spans):
    return any(span["start"] < word["end"] and word["start"] < span["end"] for span in spans)


def cpu_seconds(assay, *arguments):
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    assay.run(*arguments)
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def compare_modes(assay, unseen):
    """Each as it is by default, on the words of a plan."""
    study = assay.study([row for row in unseen if spans_of(row, "gold")][:EXACT_OUTPUTS], "plan.assay")
    fast_seconds = cpu_seconds(assay, "score", study, SCORER, INT8)
    exact_seconds = cpu_seconds(assay, "plan", study, "align", "--of", SCORER, "--words=5", "--stratify=type")
    chosen, exact = [], []
    for row in assay.items(study):
        verdicts = [verdict for verdict in row["verdicts"] if verdict["rater"] == SCORER]
        fast = {word["start"]: word for v in verdicts if "part" not in v for word in v["words"]}
        words = [v["words"][0] for v in verdicts if "part" in v]
        chosen += [(fast[word["start"]], overlaps(word, spans_of(row, "gold"))) for word in words]
        exact += words
    print(f"  fast: {fast_seconds / EXACT_OUTPUTS:.2f} CPU seconds an output")
    print(f"  exact: {exact_seconds / len(exact):.2f} CPU seconds a word")
    describe_modes(chosen, exact)


def describe_modes(chosen, exact):
    fast, labels = zip(*chosen, strict=True)
    for mode, words in ("fast", fast), ("exact", exact):
        wrong, right = (
            [word["support"] for word, label in zip(words, labels, strict=True) if label == kind]
            for kind in (True, False)
        )
        area = statistics.mean((a < b) + (a == b) / 2 for a in wrong for b in right)
        print(f"  {mode}: area under the ROC curve {area:.2f} ({len(wrong)} wrong, {len(right)} faithful)")
    pairs = [(a, b) for a, b in zip(fast, exact, strict=True) if a["support"] < 1]
    supports = [[word["support"] for word in words] for words in zip(*pairs, strict=True)]
    shared = sum(overlaps(b["evidence"][0], a["evidence"]) for a, b in pairs)
    print(
        f"  {len(pairs)} words that both mask: correlation {statistics.correlation(*supports):.2f}, exact "
        f"higher by {statistics.mean(supports[1]) - statistics.mean(supports[0]):.3f}, and its nearest token "
        f"among the fast mode's three for {shared}"
    )


def run(assay):
    if not all((DATA / name).exists() for name in ("ragtruth", "faithbench")):
        print(f"  {DATA} lacks ragtruth or faithbench; docs/benchmarks.md says where they are published")
        return
    assay.env |= {name: value for name, value in os.environ.items() if name.startswith("HF_")}
    assay.env["XDG_CACHE_HOME"] = os.environ.get("XDG_CACHE_HOME", str(Path.home() / ".cache"))
    assay.run("model", "get", "answerdotai/ModernBERT-base")
    study, unseen = draw(assay, "ragtruth", OUTPUTS)
    assay.run("score", study, SCORER, INT8, RAW)
    assay.run("train", study, SCORER, INT8, "--folds=4", "-o", "weights.json")
    print(assay.run("report", study, "spans").stdout, flush=True)
    linked, _ = draw(
        assay,
        "faithbench",
        LINKED_OUTPUTS,
        lambda row: any(s.get("evidence") for s in spans_of(row, "pooled")),
    )
    assay.run("score", linked, SCORER, INT8, RAW)
    assay.run("score", linked, SCORER, INT8, "--weights=weights.json", "--as=trained")
    print(
        assay.run("report", linked, "evidence", "--ref=pooled", f"--rater={SCORER}", "--rater=trained").stdout
    )
    compare_modes(assay, unseen)
