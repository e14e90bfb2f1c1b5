"""Real questions against a million passages: time, and recall against a plain BM25 in Python."""

import heapq
import itertools
import json
import random
import resource
import statistics
import time
from collections import Counter

from support.assay import DATA
from support.bm25 import Reference, terms_of

PASSAGES, VOCABULARY, POOL = 1_000_000, 1_000_000, 8_000_000
CHECKED_EVERY, TOP = 8, 10


def read(path):
    with path.open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def generate(snippets):
    """Passages of 30 to 90 words by Zipf's law. The snippets' own words are the commonest, in their order."""
    generator = random.Random(1)
    counts = Counter(term for row in snippets for term in terms_of(row["text"]) if term.isascii())
    words = [word for word, _ in counts.most_common()]
    words += [f"w{number:x}" for number in range(VOCABULARY - len(words))]
    weights = list(itertools.accumulate(1 / rank for rank in range(1, VOCABULARY + 1)))
    pool = generator.choices(words, cum_weights=weights, k=POOL)
    real = dict(zip(generator.sample(range(PASSAGES), len(snippets)), snippets, strict=True))
    for number in range(PASSAGES):
        if row := real.get(number):
            yield row, terms_of(f"{row['title']} {row['text']}")
            continue
        terms = []
        for _ in range(generator.randint(3, 9)):
            start = int(generator.random() * (POOL - 10))
            terms += pool[start : start + 10]
        yield {"text": " ".join(terms)}, terms


def timed(assay, *arguments):
    """The output, the time on the clock and the processor's time, of the whole command."""
    before, started = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    output = assay.run(*arguments).stdout
    seconds, after = time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN)
    return output, seconds, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def search_all(assay, study, questions):
    command = ("corpus", study, "search", "--format", "json", "--top", TOP, "--")
    outputs, clocks, processors = zip(*(timed(assay, *command, each) for each in questions), strict=True)
    for name, seconds in ("clock", clocks), ("processor", processors):
        print(
            f"  {study}, {name}: median {statistics.median(seconds) * 1000:.0f} ms,"
            f" slowest of {len(seconds)} {max(seconds) * 1000:.0f} ms",
            flush=True,
        )
    return [json.loads(output)["rows"] for output in outputs]


def run(assay):
    if not (DATA / "evidence").exists() or not (DATA / "gradedveribench-scored").exists():
        print(f"  {DATA} lacks evidence or gradedveribench-scored; see docs/benchmarks.md")
        return
    snippets = read(DATA / "evidence/web-snippets.jsonl")
    questions = [row["question"] for row in read(DATA / "gradedveribench-scored/hotpotqa-gpt-4o-safe.jsonl")]
    reference = Reference(questions[::CHECKED_EVERY])
    with (assay.folder / "passages.jsonl").open("w", encoding="utf-8") as file:
        for number, (row, terms) in enumerate(generate(snippets)):
            file.write(json.dumps(row | {"url": str(number)}) + "\n")
            reference.add(terms)
    output, _, seconds = timed(assay, "corpus", "million.assay", "add", "passages.jsonl")
    sizes = [(assay.folder / name).stat().st_size / 1e6 for name in ("passages.jsonl", "million.assay")]
    print(f"  {output.strip()}: {seconds:.0f} s of processor, {sizes[0]:.0f} MB became {sizes[1]:.0f} MB")
    assay.run("corpus", "snippets.assay", "add", DATA / "evidence")
    search_all(assay, "snippets.assay", questions)
    found = search_all(assay, "million.assay", questions)
    shares = []
    for question, rows in list(zip(questions, found, strict=True))[::CHECKED_EVERY]:
        scores = reference.scores(question)
        best = heapq.nlargest(TOP, range(len(scores)), key=scores.__getitem__)
        shares.append(len({int(row["url"]) for row in rows} & set(best)) / TOP)
    print(f"  recall at {TOP} against full BM25, on {len(shares)} questions: {statistics.mean(shares):.3f}")
