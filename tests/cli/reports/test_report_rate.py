"""`assay report rate`."""

import random

import pytest


def marks(rater, *words, **more):
    """Flags words of an output whose words are one letter long."""
    return {
        "rater": rater,
        "task": "spans",
        "spans": [{"start": 2 * w, "end": 2 * w + 1} for w in words],
        **more,
    }


def item(number, length, *verdicts, source=None, **meta):
    return {
        "id": f"o{number}",
        "source": f"Source {number if source is None else source}.",
        "output": " ".join("x" * length) + ".",
        "meta": meta,
        "verdicts": list(verdicts),
    }


def figures(row):
    return [row[key] for key in ("n", "tokens", "flagged", "rate", "sample", "corrected")]


def test_the_rate_pools_tokens_and_needs_no_reference(assay):
    study = assay.study([item(0, 1, marks("m", 0), model="a"), item(1, 5, marks("m"), model="b")])
    report = assay.report(study, "rate", "--by", "model")
    assert {row["group"]: figures(row) for row in report["rows"]} == {
        "all": [2, 6, 1, pytest.approx(1 / 6), 0, None],
        "a": [1, 1, 1, 1, 0, None],
        "b": [1, 5, 0, 0, 0, None],
    }
    assert report["rows"][0]["corrected_low"] is None
    notes = " ".join(report["notes"])
    assert "what the rater flagged" in notes
    assert "corrected is undefined where the reference has judged none" in notes
    assert "0.167" in assay.run("report", study, "rate").stdout


def test_a_word_counts_once_however_it_is_touched(assay):
    spans = [{"start": 1, "end": 2}, {"start": 0, "end": 3}, {"start": 5, "end": 7}]
    verdict = {"rater": "m", "task": "spans", "spans": spans}
    study = assay.study([{"output": "Héllo, it's 3.5 km!", "verdicts": [verdict]}])
    assert figures(assay.report(study, "rate")["rows"][0])[:3] == [1, 4, 1]


def test_a_detectors_own_tokens(assay):
    halves = [{"start": 0, "end": 5}, {"start": 6, "end": 11}]
    study = assay.study([item(0, 6, marks("m", 0, words=halves), marks("gold", 0, 1, 4))])
    report = assay.report(study, "rate", "--option", "tokens=detector")
    assert [(row["rater"], *figures(row)) for row in report["rows"]] == [("m", 1, 2, 1, 0.5, 1, 1)]
    assert "gold is left out: it lists no tokens of its own." in report["notes"]
    assert "words or detector" in assay.run("report", study, "rate", "--option", "tokens=x", status=2).stderr


def test_a_sample_corrects_the_rate(assay):
    rows = [item(i, 10, marks("m", 0), marks("more", 0, 1, 2)) for i in range(8)]
    rows += [item(8, 5, marks("m", 0), marks("a1", 1, 2, 3)), item(9, 15, marks("m"), marks("a1", 0))]
    study = assay.study(rows)
    report = assay.report(study, "rate", "--ref", "a1")
    by_rater = {row["rater"]: figures(row) for row in report["rows"]}
    assert by_rater["m"] == pytest.approx([10, 100, 9, 0.09, 2, 0.09 + (4 - 1) / 20])
    assert by_rater["a1"] == pytest.approx([2, 20, 4, 0.2, 2, 0.2])
    assert by_rater["more"][4:] == [0, None]
    assert any("drawn at random" in note for note in report["notes"])
    difference = assay.report(study, "rate", "--rater", "more", "--rater", "m")["rows"][-1]
    assert (difference["n"], difference["rate"]) == (8, pytest.approx(0.2))


def uneven(assay, sampled):
    """The detector flags nothing. Model a's 18 outputs are clean, and half of each of b's two is wrong."""
    truth = {"a": marks("a1"), "b": marks("a1", 0, 1)}
    models = "a" * 18 + "bb"
    return assay.study(
        [
            item(i, 4, marks("m"), *[truth[model]] * (i in sampled), model=model)
            for i, model in enumerate(models)
        ]
    )


def corrected(assay, study):
    rows = assay.report(study, "rate", "--rater=m", "--ref=a1", "--by=model")["rows"]
    return {row["group"]: row["corrected"] for row in rows}


def test_a_stratified_sample_is_weighted_by_its_strata(assay):
    study = uneven(assay, {0, 1, 18, 19})
    assay.run("plan", study, "spans", "--sample=4", "--stratify=model")
    assert corrected(assay, study) == {"all": pytest.approx(4 / 80), "a": 0, "b": 0.5}


def test_a_sample_from_some_items_corrects_no_others(assay):
    study = uneven(assay, {18, 19})
    assay.run("plan", study, "spans", "--where=model:b")
    assert corrected(assay, study) == {"all": None, "a": None, "b": 0.5}


def test_a_correction_that_overshoots_claims_no_certainty(assay):
    sampled = [item(i, 4, marks("m", 0, 1, 2), marks("a1", *[0] * (i == 0))) for i in range(6)]
    study = assay.study(sampled + [item(i, 4, marks("m")) for i in range(6, 30)])
    report = assay.report(study, "rate", "--rater=m", "--ref=a1")
    assert [report["rows"][0][key] for key in ("corrected", "corrected_low", "corrected_high")] == [
        0,
        None,
        None,
    ]
    assert any("came out below 0" in note for note in report["notes"])


def test_the_corrected_interval_covers_the_truth(assay):
    """Each group is one trial: 80 sources with two outputs each, and a third of the outputs labelled."""
    rng = random.Random(1)
    trials, truth, rows = 200, 0.25, []
    for trial in range(trials):
        sample = set(rng.sample(range(160), 55))
        for source in range(80):
            risk = rng.uniform(0, 2 * truth)
            for output in (2 * source, 2 * source + 1):
                length = rng.randint(4, 12)
                wrong = [w for w in range(length) if rng.random() < risk]
                flagged = [w for w in range(length) if rng.random() < (0.5 if w in wrong else 0.03)]
                verdicts = [marks("m", *flagged), *([marks("gold", *wrong)] if output in sample else [])]
                rows.append(item(len(rows), length, *verdicts, source=f"{trial}/{source}", trial=trial))
    groups = assay.report(assay.study(rows), "rate", "--rater", "m", "--by", "trial")["rows"][1:]

    def coverage(key):
        return sum(row[f"{key}_low"] <= truth <= row[f"{key}_high"] for row in groups) / trials

    # Three standard errors of a share of .95 in 200 trials are .046.
    assert 0.904 <= coverage("corrected") <= 0.996
    assert coverage("rate") < 0.05
