"""The evidence report on FaithBench, against a ranking of sentences by word overlap."""

import re

import pytest

WORD = re.compile(r"\w+")
SENTENCE = re.compile(r"\S.*?(?:[.!?](?=\s)|$)", re.MULTILINE)


def linked_spans(item):
    pooled = next(verdict for verdict in item["verdicts"] if verdict["rater"] == "pooled")
    return [span for span in pooled["spans"] if span.get("evidence")]


def overlap_verdict(item):
    """Each word of the output gives one vote to each sentence that has it. Those without a vote rank too."""
    sentences = [(match, set(WORD.findall(match[0].lower()))) for match in SENTENCE.finditer(item["source"])]

    def evidence(word):
        return [{"start": s.start(), "end": s.end(), "score": int(word in words)} for s, words in sentences]

    words = [
        {"start": word.start(), "end": word.end(), "evidence": evidence(word[0].lower())}
        for word in WORD.finditer(item["output"])
    ]
    return {"rater": "overlap", "task": "spans", "spans": [], "words": words}


def hits(span, verdict):
    """Whether each sentence, best first, touches the link. The sentences are this file's, and not ICU's."""
    votes = {}
    for word in verdict["words"]:
        if word["start"] < span["end"] and span["start"] < word["end"]:
            for place in word["evidence"]:
                votes[place["start"], place["end"]] = (
                    votes.get((place["start"], place["end"]), 0) + place["score"]
                )
    best = sorted(votes, key=lambda ends: (-votes[ends], ends))
    return [any(start < e["end"] and e["start"] < end for e in span["evidence"]) for start, end in best]


def test_word_overlap(assay, data):
    assay.run("import", "s.assay", data("faithbench"))
    items = assay.items("s.assay", "--where", "rater:pooled")
    verdicts = [overlap_verdict(item) for item in items]
    pairs = list(zip(items, verdicts, strict=True))
    assay.run(
        "import", "s.assay", assay.write("o.jsonl", [{"id": i["id"], "verdicts": [v]} for i, v in pairs])
    )
    row = assay.report("s.assay", "evidence", "--ref", "pooled", "--rater", "overlap")["rows"][0]
    ranks = [hits(span, verdict) for item, verdict in pairs for span in linked_spans(item)]
    ours = [row["hit_at_1"], row["hit_at_3"]]
    print(ours, [sum(any(r[:k]) for r in ranks) / 730 for k in (1, 3)])
    assert row["n"] == len(ranks) == 730
    assert ours == pytest.approx([sum(any(rank[:k]) for rank in ranks) / 730 for k in (1, 3)], abs=0.02)
    assert ours == pytest.approx([0.67, 0.90], abs=0.04)
