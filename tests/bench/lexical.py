"""Outputs a second on one core, and how the time grows with the length of the texts."""

import json
import os
import random
import time

from support.assay import DATA


def seconds_of(assay, *arguments, stdin=""):
    started = time.perf_counter()
    assay.run(*arguments, stdin=stdin)
    return time.perf_counter() - started


def request_of(sentences):
    generator = random.Random(1)
    words = ["".join(generator.choices("abcdefgilmnoprstu", k=6)) for _ in range(3000)]

    def text(count):
        return " ".join(f"The {' '.join(generator.choices(words, k=10))} in {n}." for n in range(count))

    return json.dumps({"source": text(sentences), "output": text(sentences // 4)}) + "\n"


def run(assay):
    cores = os.sched_getaffinity(0)
    # The worker and the process that stores its verdicts inherit this, and so share one core.
    os.sched_setaffinity(0, {min(cores)})
    try:
        if (DATA / "ragtruth").exists():
            assay.run("import", "s.assay", DATA / "ragtruth")
            runs = [
                (
                    "score",
                    "s.assay",
                    "lexical",
                    "--jobs",
                    "1",
                    "--as",
                    f"r{n}",
                    "--option",
                    f"threshold=0.7{n}",
                )
                for n in range(3)
            ]
            seconds = min(seconds_of(assay, *arguments) for arguments in runs)
            print(f"  RAGTruth, scored and stored: {assay.count('s.assay') / seconds:,.0f} outputs a second")
        else:
            print(f"  {DATA / 'ragtruth'} is missing; docs/benchmarks.md says where it is published")
        short, long = (
            min(seconds_of(assay, "worker", "lexical", stdin=request) for _ in range(3))
            for request in (request_of(2000), request_of(20000))
        )
        print(f"  a source of 26,000 words: {short:.2f} s; ten times the texts take {long / short:.1f}x")
    finally:
        os.sched_setaffinity(0, cores)
