"""Whether a scorer's evidence is right: on FaithBench, for conflicts in today's answers, and word by word.

ASSAY_BENCH_SAMPLE is the number of items of each kind, ASSAY_BENCH_SCORERS names the scorers, and
ASSAY_BENCH_ANSWERS the file of answers. It takes some minutes, and goes on from where it was stopped.
"""

import json
import os
import random
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from support.assay import BUILD, DATA, ROOT, Assay

from bench.scorers import SAMPLE, Bench, share

Json = dict[str, Any]

ONLY_WHEN_NAMED = True
SCORERS = os.environ.get("ASSAY_BENCH_SCORERS", "lexical,verifier").split(",")
ANSWERS = Path(os.environ.get("ASSAY_BENCH_ANSWERS", ROOT / "assets/training/answers-test.jsonl"))
# Each file's columns with the two sentences and their links. The rule was fitted on the development files.
ALIGNMENTS = {"msr-rte-test.tsv": (0, 1, 2), "mtref-train.tsv": (1, 3, 7)}
STOP_WORDS = set((ROOT / "assets/stop-words/en.txt").read_text().split())
STEM_LETTERS, PHRASE_WORDS = 4, 3


def sample(rows: list[Json]) -> list[Json]:
    random.Random(0).shuffle(rows)
    return rows[:SAMPLE]


def with_spans(row: Json, spans: list[Json]) -> Json:
    return row | {"verdicts": [{"rater": "gold", "task": "spans", "spans": spans}]}


def gold_spans(row: Json, rater: str = "gold") -> list[Json]:
    return next((verdict["spans"] for verdict in row["verdicts"] if verdict["rater"] == rater), [])


def overlap(a: Json, b: Json) -> bool:
    return bool(a["start"] < b["end"] and b["start"] < a["end"])


def place_words(words: list[str]) -> list[Json]:
    starts = [sum(len(word) + 1 for word in words[:number]) for number in range(len(words))]
    return [{"start": start, "end": start + len(word)} for start, word in zip(starts, words, strict=True)]


def aligned_rows() -> Iterator[Json]:
    """A span for each content word that people linked only to words that start otherwise."""
    for name, columns in ALIGNMENTS.items():
        for number, line in enumerate((DATA / "alignments" / name).read_text().splitlines()):
            source, output, links = (line.split("\t")[column].split() for column in columns)
            theirs, ours, pairs = (
                place_words(source),
                place_words(output),
                [link.split("-") for link in links],
            )
            spans = []
            for at, word in enumerate(map(str.lower, output)):
                linked = [int(i) for i, j in pairs if int(j) == at]
                stems = {source[i].lower()[:STEM_LETTERS] for i in linked}
                if linked and word.isalpha() and word not in STOP_WORDS and word[:STEM_LETTERS] not in stems:
                    spans.append(ours[at] | {"evidence": [theirs[i] for i in linked]})
            if spans:
                texts = {"source": " ".join(source), "output": " ".join(output)}
                yield with_spans({"id": f"{name}-{number}", "set": name, "lang": "en"} | texts, spans)


def choose_rows(assay: Assay) -> dict[str, list[Json]]:
    assay.run("import", "faithbench.assay", DATA / "faithbench")
    summaries = [
        with_spans({key: item[key] for key in ("id", "source", "output")}, spans)
        for item in assay.items("faithbench.assay")
        if (spans := [span for span in gold_spans(item, "pooled") if span.get("evidence")])
    ]
    answers = [json.loads(line) for line in ANSWERS.read_text().splitlines()]
    conflicts = [
        with_spans(row, spans)
        for row in answers
        if (spans := [span for span in gold_spans(row) if span["label"] == "conflict"])
    ]
    aligned = list(aligned_rows())
    return {
        "faithbench": sample(summaries),
        "conflicts": sample(conflicts),
        "words": [row for name in ALIGNMENTS for row in sample([r for r in aligned if r["set"] == name])],
        "citations": sample([row for row in answers if "[1" in row["output"] or "[2" in row["output"]]),
    }


def hits_by_sentence(assay: Assay, study: str, scorer: str) -> str:
    row = assay.report(study, "evidence", "--rater", scorer)["rows"][0]
    return f"{share(row['hit_at_1'])} of {row['n']}"


def hits_by_word(assay: Assay, study: str, scorer: str) -> str:
    hits = []
    for item in assay.items(study):
        words = [word for v in item["verdicts"] if v["rater"] == scorer for word in v.get("words", [])]
        for span in gold_spans(item):
            first = [word["evidence"][0] for word in words if overlap(word, span) and word.get("evidence")][
                :1
            ]
            hits.append(
                any(
                    overlap(place, link)
                    and len(item["source"][place["start"] : place["end"]].split()) <= PHRASE_WORDS
                    for place in first
                    for link in span["evidence"]
                )
            )
    return f"{share(sum(hits) / len(hits))} of {len(hits)}"


def count_citations(assay: Assay, study: str, scorer: str) -> str:
    found = wanted = false = 0
    for item in assay.items(study):
        gold, own = (
            [s for s in gold_spans(item, name) if s["label"] == "citation"] for name in ("gold", scorer)
        )
        wanted += len(gold)
        found += sum(any(overlap(span, other) for other in own) for span in gold)
        false += sum(not any(overlap(span, other) for other in gold) for span in own)
    return f"{found} of {wanted}; {false} false"


MEASURES = {
    "faithbench": hits_by_sentence,
    "conflicts": hits_by_sentence,
    "words": hits_by_word,
    "citations": count_citations,
}


def run(_: Assay) -> None:
    for name in ("faithbench", "alignments"):
        if not (DATA / name).exists():
            print(f"  {DATA / name} is missing; docs/benchmarks.md says where it is published")
            return
    bench = Bench(BUILD / f"bench-evidence-{ANSWERS.stem}-{SAMPLE}")
    assay = bench.assay
    for name, rows in choose_rows(assay).items():
        assay.study(rows, f"{name}-sample.assay")
    print(f"  the verdicts are kept in {assay.folder}")
    print("| Scorer | FaithBench hit@1 | Conflicts' hit@1 | Words of another stem | Wrong citations found |")
    for scorer in SCORERS:
        figures = [
            measure(assay, f"{name}-sample.assay", scorer)
            if bench.work("score", f"{name}-sample.assay", scorer)
            else "not measured"
            for name, measure in MEASURES.items()
        ]
        print(f"| `{scorer}` | {' | '.join(figures)} |", flush=True)
