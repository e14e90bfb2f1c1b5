"""The manual's table of scorers. It takes many minutes, and goes on from where it was stopped."""

import json
import os
import random
import resource
import subprocess
from pathlib import Path

from support.assay import BINARY, BUILD, DATA, Assay

ONLY_WHEN_NAMED = True
SAMPLE = int(os.environ.get("ASSAY_BENCH_SAMPLE", 100))
TIMED_OUTPUTS = 12
# Each scorer, whether it is trained on the folds, and whether it is quick enough for all of the data.
SCORERS = [
    ("lexical", True, True),
    ("fused", True, True),
    ("nli", False, True),
    ("masked", False, False),
    ("ot", False, False),
]


class Bench:
    def __init__(self, folder):
        folder.mkdir(exist_ok=True)
        self.assay = Assay(folder)
        caches = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"))
        self.assay.env |= {name: value for name, value in os.environ.items() if name.startswith("HF_")}
        self.assay.env["XDG_CACHE_HOME"] = str(caches)

    def work(self, *arguments):
        """Runs a command with no time limit, and with its progress and errors on the terminal."""
        return self.assay.start(*arguments, stdout=subprocess.DEVNULL).wait() == 0

    def sample(self, study, count):
        """A seeded sample, as flags that select it."""
        ids = sorted(item["id"] for item in self.assay.items(study, "--rater", "gold"))
        random.Random(0).shuffle(ids)
        return ["--where", " OR ".join(f'id:"{name}"' for name in ids[:count])]

    def figures(self, scorer, is_trained, is_quick):
        """The rows of the spans and evidence reports; None if the scorer cannot run."""
        spans, links = (
            [] if is_quick else self.sample(study, SAMPLE) for study in ("ragtruth.assay", "faithbench.assay")
        )
        verb, rater = ("train", f"{scorer}.oof") if is_trained else ("score", scorer)
        if not self.work(verb, "ragtruth.assay", scorer, *spans):
            return None
        if not self.work("score", "faithbench.assay", scorer, *links):
            return None
        return (
            self.assay.report("ragtruth.assay", "spans", "--rater", rater, *spans)["rows"][0],
            self.assay.report("faithbench.assay", "evidence", "--ref", "pooled", "--rater", scorer, *links)[
                "rows"
            ][0],
        )

    def cpu_seconds(self, scorer, requests):
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        command = [BINARY, "worker", scorer, "--threads", "1"]
        text = "".join(requests)
        subprocess.run(command, env=self.assay.env, input=text.encode(), capture_output=True, check=True)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime

    def speed(self, scorer):
        """CPU seconds for an output, without those of loading."""
        items = self.assay.items(
            "ragtruth.assay", "--rater", "gold", *self.sample("ragtruth.assay", TIMED_OUTPUTS)
        )
        requests = [json.dumps(item | {"verdicts": []}) + "\n" for item in items]
        first = [json.dumps({"source": "It opened.", "output": "It opened."}) + "\n"]
        return (self.cpu_seconds(scorer, first + requests) - self.cpu_seconds(scorer, first)) / len(requests)


def share(value):
    return "" if value is None else f"{value:.3f}".removeprefix("0")


def run(_):
    bench = Bench(BUILD / "bench-scorers")
    for name in ("ragtruth", "faithbench"):
        if not (DATA / name).exists():
            print(f"  {DATA / name} is missing; docs/benchmarks.md says where it is published")
            return
        bench.assay.run("import", f"{name}.assay", DATA / name)
    print(f"  the verdicts are kept in {bench.assay.folder}")
    print("| Scorer | Outputs | F1 | Conflict recall | Evidence hit@1 | CPU seconds an output |")
    for scorer, is_trained, is_quick in SCORERS:
        figures = bench.figures(scorer, is_trained, is_quick)
        if not figures:
            print(f"| `{scorer}` | not measured, for the reason above |", flush=True)
            continue
        spans, evidence = figures
        shares = map(share, (spans["f1"], spans["conflict_recall"], evidence["hit_at_1"]))
        print(
            f"| `{scorer}` | {spans['n']:,} | {' | '.join(shares)} | {bench.speed(scorer):.2g} |", flush=True
        )
