"""The manual's table of detectors, on the same outputs. A rerun scores only what has changed.

ASSAY_BENCH_SAMPLE sets the number of outputs, and ASSAY_BENCH_ROWS=A,B makes only those rows.
"""

import json
import os
import random
import re
import resource
import subprocess
from bisect import bisect_left, bisect_right
from pathlib import Path
from typing import Any

from support.assay import BUILD, DATA, Assay

Json = dict[str, Any]

ONLY_WHEN_NAMED = True
SAMPLE = int(os.environ.get("ASSAY_BENCH_SAMPLE", 100))
UNIT = "nli:cross-encoder/nli-MiniLM2-L6-H768"  # of CPU time, so that machines can be compared
# `support` and untrained `fused` give verifier's verdicts, as tests/real checks.
SCORERS = [UNIT, "lexical", "verifier", "masked", "claims", "claims:lexical", "ot", "nli", "classifier"]
HEADINGS = ["F1", "Conflict recall", "AUROC, words", "AUROC, outputs", "Faithful outputs flagged", "Hit@1"]


class Bench:
    """Studies that outlast the benchmark, and the user's own models."""

    def __init__(self, folder: Path) -> None:
        folder.mkdir(exist_ok=True)
        self.assay = Assay(folder)
        caches = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"))
        self.assay.env |= {name: value for name, value in os.environ.items() if name.startswith("HF_")}
        self.assay.env["XDG_CACHE_HOME"] = str(caches)

    def work(self, *arguments: object) -> str | None:
        """What a command prints, or None if it fails. It has no time limit, and shows its progress."""
        process = self.assay.start(*arguments, stdout=subprocess.PIPE, text=True)
        printed, _ = process.communicate()
        return None if process.returncode else printed


def share(value: float | None) -> str:
    return "" if value is None else f"{value:.3f}".removeprefix("0")


def roc_area(risks: list[tuple[float, bool]]) -> float:
    """How often a hallucinated one has more risk than a faithful one. Ties count half."""
    faithful = sorted(risk for risk, is_wrong in risks if not is_wrong)
    wrong = [risk for risk, is_wrong in risks if is_wrong]
    wins = sum(bisect_left(faithful, risk) + bisect_right(faithful, risk) for risk in wrong) / 2
    return wins / (len(wrong) * len(faithful))


def is_held_out(item: Json) -> bool:
    return int(item["meta"]["source_id"]) % 5 == 0


def draw(assay: Assay, name: str, count: int) -> str:
    """A study with a seeded sample of the data set; of RAGTruth, from sources that no scorer has seen."""
    if not (assay.folder / f"{name}.assay").exists():
        assay.run("import", f"all-{name}.assay", DATA / name)
        items = [i for i in assay.items(f"all-{name}.assay") if name != "ragtruth" or is_held_out(i)]
        items.sort(key=lambda item: item["id"])
        random.Random(0).shuffle(items)
        assay.study(items[:count], f"{name}.assay")
    return f"{name}.assay"


def separation(assay: Assay, study: str, rater: str) -> tuple[float, float, float]:
    """The ROC areas of the words' supports and the outputs' scores, and the faithful outputs flagged."""
    words, outputs, alarms = [], [], []
    for item in assay.items(study):
        verdicts = {verdict["rater"]: verdict for verdict in item["verdicts"]}
        if rater not in verdicts:
            continue
        marked, verdict = verdicts["gold"]["spans"], verdicts[rater]
        for word in verdict["words"]:
            is_wrong = any(span["start"] < word["end"] and word["start"] < span["end"] for span in marked)
            words.append((-word.get("support", 1), is_wrong))
        outputs.append((verdict["score"], bool(marked)))
        if not marked:
            alarms.append(any(span.get("label") != "citation" for span in verdict["spans"]))
    return roc_area(words), roc_area(outputs), sum(alarms) / len(alarms)


def children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def score(bench: Bench, study: str, scorer: str) -> int | None:
    """How many outputs had to be scored; None if the scorer cannot run."""
    options = ["--option", "task=spans"] if scorer.startswith("claims") else []
    printed = bench.work("score", study, scorer, *options)
    return printed and int(re.search(r"([\d,]+) items? scored", printed)[1].replace(",", ""))


def score_and_time(bench: Bench, study: str, scorer: str) -> float | None:
    """CPU seconds for an output, loading included. They are kept with the run, for when it is not redone."""
    started = children_seconds()
    count = score(bench, study, scorer)
    seconds = children_seconds() - started
    if count is None:
        return None
    path = bench.assay.folder / f"seconds-{bench.assay.verdicts(study, scorer)[0]['run']}.json"
    spent = json.loads(path.read_text()) if path.exists() else {"seconds": 0, "outputs": 0}
    if count:
        spent = {"seconds": spent["seconds"] + seconds, "outputs": spent["outputs"] + count}
        path.write_text(json.dumps(spent))
    return spent["seconds"] / spent["outputs"] if spent["outputs"] else float("nan")


def measure(assay: Assay, outputs: str, links: str, scorer: str) -> list[float | None]:
    (spans,) = assay.report(outputs, "spans", "--rater", scorer)["rows"]
    (evidence,) = assay.report(links, "evidence", "--ref", "pooled", "--rater", scorer)["rows"]
    return [spans["f1"], spans["conflict_recall"], *separation(assay, outputs, scorer), evidence["hit_at_1"]]


def run(_: Assay) -> None:
    for name in ("ragtruth", "faithbench"):
        if not (DATA / name).exists():
            print(f"  {DATA / name} is missing; docs/benchmarks.md says where it is published")
            return
    bench = Bench(BUILD / f"bench-scorers-{SAMPLE}")
    outputs, links = draw(bench.assay, "ragtruth", SAMPLE), draw(bench.assay, "faithbench", SAMPLE // 2)
    print(f"  the verdicts are kept in {bench.assay.folder}")
    print(f"| Scorer | {' | '.join(HEADINGS)} | CPU seconds | × MiniLM |")
    named = os.environ.get("ASSAY_BENCH_ROWS")
    unit_seconds = None
    for scorer in dict.fromkeys([UNIT, *named.split(",")]) if named else SCORERS:
        seconds = score_and_time(bench, outputs, scorer)
        if seconds is None or score(bench, links, scorer) is None:
            print(f"| `{scorer}` | not measured, for the reason above |", flush=True)
            continue
        unit_seconds = seconds if scorer == UNIT else unit_seconds
        cells = [*map(share, measure(bench.assay, outputs, links, scorer)), f"{seconds:.2g}"]
        cells.append(f"{seconds / unit_seconds:.2g}" if unit_seconds else "")
        print(f"| `{scorer}` | {' | '.join(cells)} |", flush=True)
