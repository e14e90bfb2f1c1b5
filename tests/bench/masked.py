"""`masked` as shipped, on outputs that it did not learn from. About 20 CPU minutes.

ASSAY_BENCH_SAMPLE scales the numbers of outputs.
"""

import json
import os
import random
import re
import resource
import statistics
import subprocess
from bisect import bisect_left, bisect_right
from collections import Counter
from pathlib import Path
from typing import Any

from support.assay import DATA, Assay

from bench.evidence import STOP_WORDS, gold_spans, overlap
from bench.scorers import SAMPLE

Json = dict[str, Any]

ONLY_WHEN_NAMED = True
SCORER, EXACT_WORDS = "masked", 300
# Held-out outputs for each task, as a share of the sample. By default that is all 179 of QA.
TASKS = {"QA": 1.8, "Summary": 0.15, "Data2txt": 0.15}


def shuffled(assay: Assay, name: str) -> list[Json]:
    assay.run("import", f"{name}.assay", DATA / name)
    rows: list[Json] = assay.items(f"{name}.assay")
    random.Random(1).shuffle(rows)
    return rows


def held_out(assay: Assay) -> list[Json]:
    rows = [row for row in shuffled(assay, "ragtruth") if int(row["meta"]["source_id"]) % 5 == 0]
    return [
        row
        for task, part in TASKS.items()
        for row in [row for row in rows if row["meta"]["task_type"] == task][: round(part * SAMPLE)]
    ]


def cpu_seconds() -> float:
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def score(assay: Assay, rows: list[Json], name: str) -> list[Json]:
    """Gives the rows with the verdicts, of `lexical` too."""
    study = assay.study(rows, name)
    assay.run("score", study, "lexical")
    before = cpu_seconds()
    assert assay.start("score", study, SCORER).wait() == 0
    print(f"  {(cpu_seconds() - before) / len(rows):.1f} CPU seconds an output")
    return list(assay.items(study))


def words_of(row: Json) -> list[Json]:
    return next(verdict.get("words", []) for verdict in row["verdicts"] if verdict["rater"] == SCORER)


def is_wrong(row: Json, word: Json) -> bool:
    return any(overlap(word, span) for span in gold_spans(row))


def describe(calls: list[tuple[Json, Json]]) -> str:
    wrong, right = (
        sorted(word["support"] for row, word in calls if is_wrong(row, word) == kind)
        for kind in (True, False)
    )
    below = statistics.mean(bisect_left(wrong, support) + bisect_right(wrong, support) for support in right)
    return (
        f"AUROC {below / 2 / len(wrong):.3f}; mean support {statistics.mean(wrong):.2f} for {len(wrong)} "
        f"hallucinated words, and {statistics.mean(right):.2f} for {len(right)} faithful ones"
    )


def describe_evidence(rows: list[Json]) -> str:
    """A model that had collapsed would give one place to all of an output's words."""
    commonest, own = [], []
    for row in rows:
        firsts = [(word, word["evidence"][0]) for word in words_of(row) if word.get("evidence")]
        if len(firsts) >= 10:
            commonest.append(max(Counter(place["start"] for _, place in firsts).values()) / len(firsts))
        for word, place in firsts:
            text = row["output"][word["start"] : word["end"]].lower()
            if not is_wrong(row, word) and f" {text} " in row["source"].lower():
                own.append(row["source"][place["start"] : place["end"]].lower() == text)
    return (
        f"an output's commonest first evidence has {statistics.mean(commonest):.2f} of its words; a faithful "
        f"word that the source has gets that word first in {statistics.mean(own):.2f} of {len(own)}"
    )


def measure_fast(assay: Assay, rows: list[Json]) -> None:
    rows = score(assay, rows, "fast.assay")
    print(assay.run("report", "fast.assay", "spans", "--by=task_type").stdout)
    for task in (*TASKS, "all"):
        chosen = [row for row in rows if task in ("all", row["meta"]["task_type"])]
        print(f"  {task}, fast: {describe([(row, word) for row in chosen for word in words_of(row)])}")
    print(f"  {describe_evidence(rows)}", flush=True)


def content_words(row: Json) -> list[Json]:
    found = re.finditer(r"\w+", row["output"])
    return [{"start": word.start(), "end": word.end()} for word in found if word[0].lower() not in STOP_WORDS]


def measure_exact(assay: Assay, rows: list[Json]) -> None:
    """On content words of the QA answers, half of them hallucinated."""
    words = [(row, word) for row in rows if row["meta"]["task_type"] == "QA" for word in content_words(row)]
    random.Random(1).shuffle(words)
    kinds = ([call for call in words if is_wrong(*call) == kind] for kind in (True, False))
    chosen = [call for pair in zip(*kinds, strict=False) for call in pair][:EXACT_WORDS]
    requests = "".join(
        json.dumps({key: row[key] for key in ("question", "source", "output")} | {"focus": [word]}) + "\n"
        for row, word in chosen
    )
    before = cpu_seconds()
    worker = assay.start("worker", SCORER, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
    replies = map(json.loads, worker.communicate(requests)[0].splitlines())
    calls = [(row, reply["words"][0]) for (row, _), reply in zip(chosen, replies, strict=True)]
    print(f"  QA, exact, {(cpu_seconds() - before) / len(calls):.1f} CPU seconds a word: {describe(calls)}")


def measure_evidence(assay: Assay) -> None:
    linked = [
        row
        for row in shuffled(assay, "faithbench")
        if any(s.get("evidence") for s in gold_spans(row, "pooled"))
    ]
    score(assay, linked[:SAMPLE], "linked.assay")
    for row in assay.report(
        "linked.assay", "evidence", "--ref=pooled", f"--rater={SCORER}", "--rater=lexical"
    )["rows"]:
        print(f"  FaithBench, {row['rater']}: hit@1 {row['hit_at_1']:.3f} on {row['n']} spans")


def run(assay: Assay) -> None:
    if not all((DATA / name).exists() for name in ("ragtruth", "faithbench")):
        print(f"  {DATA} lacks ragtruth or faithbench; docs/benchmarks.md says where they are published")
        return
    assay.env |= {name: value for name, value in os.environ.items() if name.startswith("HF_")}
    assay.env["XDG_CACHE_HOME"] = os.environ.get("XDG_CACHE_HOME", str(Path.home() / ".cache"))
    assay.run("model", "get", "answerdotai/ModernBERT-base")
    rows = held_out(assay)
    measure_fast(assay, rows)
    measure_exact(assay, rows)
    measure_evidence(assay)
