"""Invented items for the claims task."""

SOURCE = "Ann Lee is a painter. She was born in Leeds in 1950. She won the Orla Prize."
OUTPUT = "Ann Lee is a painter born in 1962. She won the Orla Prize and keeps rare bees."
FACTS = [
    "Ann Lee is a painter.",
    "Ann Lee was born in 1962.",
    "Ann Lee won the Orla Prize.",
    "Ann Lee keeps rare bees.",
]
LABELS = ["supported", "intrinsic", "supported", "extrinsic"]
QUESTION = "Tell me a bio of Ann Lee."


def judged(rater, labels, texts=FACTS):
    claims = [{"text": text, "label": label} for text, label in zip(texts, labels, strict=False)]
    return {"rater": rater, "task": "claims", "claims": claims}


def biography(name="o1", *verdicts, **more):
    return {
        "id": name,
        "question": QUESTION,
        "source": SOURCE,
        "output": OUTPUT,
        "verdicts": list(verdicts),
    } | more


def labelled(verdict):
    return [(claim["text"], claim.get("label")) for claim in verdict["claims"]]


def add_corpus(assay, study):
    rows = [{"title": "Ann Lee", "text": SOURCE}, {"title": "Bo Roe", "text": "Bo Roe keeps rare bees."}]
    assay.run("corpus", study, "add", assay.write("corpus.jsonl", rows))
