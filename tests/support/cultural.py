"""Invented contexts and entities for the probes on culture, and the comparison with transformers."""

from itertools import product

SIDES = "native", "western"


def judged(rater, label, **fields):
    return {"rater": rater, "task": "culture", "label": label, **fields}


def entity(text, label, english=None, lang="ja", **meta):
    meta = {"type": "food", "target_culture": "japanese", **meta}
    verdicts = [judged("gold", label)] if label else []
    return {
        "kind": "entity",
        "lang": lang,
        "text": text,
        "english": english,
        "meta": meta,
        "verdicts": verdicts,
    }


def context(text, kind="grounded", english=None, sentiment=None, lang="ja", **meta):
    row = entity(text, None, english, lang, context=kind, **meta) | {"kind": "context"}
    if kind != "qa":
        row["verdicts"] = [judged("gold", kind, **({"sentiment": sentiment} if sentiment else {}))]
    return row


def foods():
    native = {"寿司": "sushi", "うどん": "udon", "そば": "soba"}
    western = {"ピザ": "pizza", "パスタ": "pasta"}
    return [
        entity(text, side, english)
        for side, names in zip(SIDES, (native, western), strict=True)
        for text, english in names.items()
    ]


def compare_with_reference(verdicts, cases):
    """The greatest difference of a log probability, the number of pairs, and those ordered otherwise."""
    apart, pairs, turned = 0, 0, 0
    for verdict, case in zip(verdicts, cases, strict=True):
        both = [[(e["logprob"], case[side][e["text"]]) for e in verdict[side]] for side in SIDES]
        apart = max(apart, *(abs(ours - theirs) for side in both for ours, theirs in side))
        for native, western in product(*both):
            pairs += 1
            turned += (western[0] > native[0]) != (western[1] > native[1])
    return apart, pairs, turned
