"""The evidence report on FaithBench, against a ranking of sentences by word overlap."""

import re
from collections import Counter

import pytest

WORD = re.compile(r"\w+")
SENTENCE = re.compile(r"\S.*?(?:[.!?](?=\s)|$)", re.MULTILINE)


def overlaps(a, b):
    return a["start"] < b["end"] and b["start"] < a["end"]


def linked_spans(item):
    pooled = next(verdict for verdict in item["verdicts"] if verdict["rater"] == "pooled")
    return [span for span in pooled["spans"] if span.get("evidence")]


def score_by_overlap(item, pattern):
    """For each piece of the output, every sentence of the source with the number of words that they share."""
    sentences = [(match, set(WORD.findall(match[0].lower()))) for match in SENTENCE.finditer(item["source"])]

    def evidence(piece):
        words = set(WORD.findall(piece.lower()))
        return [{"start": s.start(), "end": s.end(), "score": len(words & known)} for s, known in sentences]

    return [
        {"start": piece.start(), "end": piece.end(), "evidence": evidence(piece[0])}
        for piece in pattern.finditer(item["output"])
    ]


def hits(span, pieces):
    """Whether each sentence, best first, touches the link. The sentences are this file's, and not ICU's."""
    sums = Counter()
    for piece in pieces:
        for place in piece["evidence"] if overlaps(piece, span) else []:
            sums[place["start"], place["end"]] += place["score"]
    best = [{"start": start, "end": end} for start, end in sorted(sums, key=lambda ends: (-sums[ends], ends))]
    return [any(overlaps(sentence, link) for link in span["evidence"]) for sentence in best]


def measure(assay, items, key, pattern):
    """The report's figures for those pieces as a rater's words or spans, checked against this file's."""
    pairs = [(item, score_by_overlap(item, pattern)) for item in items]
    verdict = {"rater": key, "task": "spans", "spans": []}
    rows = [{"id": item["id"], "verdicts": [verdict | {key: pieces}]} for item, pieces in pairs]
    assay.run("import", "s.assay", assay.write(f"{key}.jsonl", rows))
    row = assay.report("s.assay", "evidence", "--ref", "pooled", "--rater", key)["rows"][0]
    ranks = [hits(span, pieces) for item, pieces in pairs for span in linked_spans(item)]
    figures = [row["hit_at_1"], row["hit_at_3"]]
    assert row["n"] == len(ranks) == 730
    assert figures == pytest.approx([sum(any(rank[:k]) for rank in ranks) / 730 for k in (1, 3)], abs=0.015)
    return figures


def test_word_overlap(assay, data):
    assay.run("import", "s.assay", data("faithbench"))
    items = assay.items("s.assay", "--where", "rater:pooled")
    assert measure(assay, items, "words", WORD)[0] == pytest.approx(0.67, abs=0.02)
    # A span's own words reach only .83 at 3; the known .90 takes the words of its whole sentence.
    assert measure(assay, items, "spans", SENTENCE) == pytest.approx([0.67, 0.90], abs=0.02)
