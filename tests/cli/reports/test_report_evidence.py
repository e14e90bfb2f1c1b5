"""`assay report evidence`."""

import random
from collections import defaultdict

import pytest

# Six sentences, one every ten characters.
SOURCE = "Ann sang. Bob left. Cyd won.  Dee fell. Eve rose. Fay hid."
OUTPUT = "aaaa bbbb cccc dddd"


def place(sentence, score=None, through=None):
    ends = {"start": 10 * sentence, "end": 10 * (sentence if through is None else through) + 3}
    return ends if score is None else {**ends, "score": score}


def part(first, *evidence, last=None):
    return {"start": 5 * first, "end": 5 * (first if last is None else last) + 4, "evidence": list(evidence)}


def says(rater, spans=(), words=()):
    return {"rater": rater, "task": "spans", "spans": list(spans), "words": list(words)}


def item(number, *verdicts):
    return {"id": f"o{number}", "source": f"{SOURCE}\n{number}", "output": OUTPUT, "verdicts": list(verdicts)}


def hits(row):
    return row["n"], row["hit_at_1"], row["hit_at_3"]


def test_how_sentences_are_ranked(assay):
    cases = {
        "summed": ([], [part(0, place(1, 0.7), place(2, 0.4)), part(1, place(2, 0.4))], (1, 1)),
        "other-words": ([], [part(0, place(1, 0.1)), part(3, place(2, 0.9))], (0, 0)),
        "tie-lost": ([], [part(0, place(2, 0.5), place(1, 0.5))], (0, 1)),
        "tie-won": ([], [part(0, place(3, 0.5), place(2, 0.5))], (1, 1)),
        "third": ([], [part(0, place(5), place(4), place(2))], (0, 1)),
        "fourth": ([], [part(0, place(5), place(4), place(3), place(2))], (0, 0)),
        "crossing": ([], [part(0, place(1, 0.5, through=3), place(2, 0.1), place(0, 0.55))], (1, 1)),
        "negative": ([], [part(0, place(2, -0.5))], (1, 1)),
        "spans-only": ([part(1, place(2), last=2)], [], (1, 1)),
        "words-first": ([part(1, place(2))], [part(1, place(4, 0.1))], (0, 0)),
    }
    verdicts = [says(name, spans, words) for name, (spans, words, _) in cases.items()]
    study = assay.study([item(0, says("gold", [part(0, place(2), last=1), part(3)]), *verdicts)])
    rows = {row["rater"]: hits(row) for row in assay.report(study, "evidence")["rows"]}
    assert rows == {name: (1, *expected) for name, (_, _, expected) in cases.items()}


def test_silence_misses_and_absence_is_left_out(assay):
    gold = says("gold", [part(0, place(2)), part(0, place(2))])
    study = assay.study(
        [
            item(0, gold, says("m", [part(0, place(2))]), says("mute", [part(0)])),
            item(1, gold, says("m")),
            item(2, gold),
        ]
    )
    report = assay.report(study, "evidence")
    assert [(row["rater"], *hits(row)) for row in report["rows"]] == [("m", 4, 0.5, 0.5)]
    assert [note for note in report["notes"] if "too narrow" not in note] == [
        "mute is left out: it gives no evidence on the items that the reference judged.",
        "m: left out 1 item that it has not judged.",
    ]
    assert hits(assay.report(study, "evidence", "--rater", "mute")["rows"][0]) == (2, 0, 0)


def test_a_reference_without_links_is_named(assay):
    study = assay.study([item(0, says("gold", [part(0)]), says("m", [part(0, place(2))]))])
    report = assay.report(study, "evidence")
    assert hits(report["rows"][0]) == (0, None, None)
    assert any("No span of gold is linked" in note for note in report["notes"])


def by_the_definition(rows, rater):
    ranks = []
    for row in rows:
        verdicts = {verdict["rater"]: verdict for verdict in row["verdicts"]}
        for span in verdicts["gold"]["spans"]:
            sums = defaultdict(float)
            for word in verdicts[rater]["words"]:
                for evidence in word["evidence"] if span["start"] <= word["start"] < span["end"] else []:
                    sums[evidence["start"] // 10] += evidence["score"]
            linked = {evidence["start"] // 10 for evidence in span["evidence"]}
            ranks.append([s in linked for s in sorted(sums, key=lambda s, sums=sums: (-sums[s], s))])
    return len(ranks), *(sum(any(rank[:k]) for rank in ranks) / len(ranks) for k in (1, 3))


def test_random_raters_and_their_paired_difference(assay):
    rng = random.Random(3)

    def gold():
        firsts = [rng.randrange(3) for _ in range(rng.randrange(4))]
        return says("gold", [part(f, *map(place, rng.sample(range(6), 2)), last=f + 1) for f in firsts])

    def rater(name):
        def places():
            return [place(s, rng.randint(1, 4) / 4) for s in rng.sample(range(6), rng.randrange(4))]

        return says(name, words=[part(word, *places()) for word in range(4)])

    rows = [item(i, gold(), rater("a"), *([rater("b")] if i < 60 else [])) for i in range(80)]
    a, b, difference = assay.report(assay.study(rows), "evidence", "--rater", "a", "--rater", "b")["rows"]
    shared_a, shared_b = by_the_definition(rows[:60], "a"), by_the_definition(rows[:60], "b")
    assert hits(a) == pytest.approx(by_the_definition(rows, "a"))
    assert hits(b) == pytest.approx(shared_b)
    assert hits(difference) == pytest.approx(
        (shared_b[0], shared_a[1] - shared_b[1], shared_a[2] - shared_b[2])
    )
    for row in (a, b, difference):
        assert row["hit_at_1_low"] < row["hit_at_1"] < row["hit_at_1_high"]
        assert row["hit_at_3_low"] < row["hit_at_3"] < row["hit_at_3_high"]
