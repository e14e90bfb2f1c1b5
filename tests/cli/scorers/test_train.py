"""`assay train`: held-out verdicts, the weights file, and what reports say about fitted items."""

import json
import random

import pytest

THINGS = [
    "bridge",
    "tunnel",
    "tower",
    "library",
    "harbour",
    "museum",
    "station",
    "theatre",
    "market",
    "school",
]


def labelled(number, rater, rng):
    """Every other output ends with a sentence that its source lacks, and the rater marks that one."""
    thing, year = THINGS[number % 10], 1800 + number
    output = f"The {thing} opened in {year}. It employs {number + 20} people."
    added = " ".join("".join(rng.choices("bcdfgaeiou", k=7)) for _ in range(6)).capitalize() + "."
    spans = [{"start": len(output) + 1, "end": len(output) + 1 + len(added), "label": "baseless"}] * (
        number % 2
    )
    return {
        "id": f"o{number}",
        "source": f"In {year} the {thing} opened to the public. Today it employs {number + 20} people.",
        "output": f"{output} {added}" if spans else output,
        "verdicts": [{"rater": rater, "task": "spans", "spans": spans}],
    }


def rows(numbers, rater="gold"):
    return [labelled(number, rater, random.Random(number)) for number in numbers]


def test_learns_from_a_persons_labels_and_the_weights_serve_new_items(assay):
    study = assay.study([*rows(range(60), "a1"), {"id": "bare", "output": "No labels."}])
    printed = assay.run("train", study, "lexical", "--ref", "a1", "--folds", 3, "-o", "mine.json").stdout
    assert "60 items in 60 clusters, from 3 folds" in printed and "1 without labels" in printed
    held_out = assay.report(study, "spans", "--ref", "a1", "--rater", "lexical.oof")
    assert held_out["rows"][0]["n"] == 60 and held_out["rows"][0]["f1"] > 0.9
    assert not any("fitted" in note for note in held_out["notes"])

    assay.run("import", study, assay.write("new.jsonl", rows(range(60, 80), "a1")))
    assay.run("score", study, "lexical", "--weights", "mine.json")
    everything = assay.report(study, "spans", "--ref", "a1", "--rater", "lexical")
    assert any("not held out" in note and "60 items" in note for note in everything["notes"])
    unseen = assay.report(study, "spans", "--ref", "a1", "--rater", "lexical", "--where", "set:new")
    assert unseen["rows"][0]["f1"] > 0.9 and not any("fitted" in note for note in unseen["notes"])


def test_an_items_own_labels_never_reach_its_held_out_verdict(assay):
    def verdict_on_first(name, spans):
        items = rows(range(40))
        items[0]["verdicts"][0]["spans"] = spans
        assay.run("train", assay.study(items, name), "lexical", "--folds", 2)
        return [
            {key: verdict[key] for key in ("spans", "words", "score")}
            for verdict in assay.verdicts(name, "lexical.oof")
        ]

    clean, marked = verdict_on_first("a.assay", []), verdict_on_first("b.assay", [{"start": 0, "end": 40}])
    assert clean[0] == marked[0] and clean != marked


def test_training_again_gives_the_same_weights_and_adds_nothing(assay):
    study = assay.study(rows(range(40)))
    assay.run("train", study, "lexical")
    first, exported = (assay.folder / "s.lexical.weights").read_bytes(), assay.export(study)
    assay.run("train", study, "lexical")
    assert (assay.folder / "s.lexical.weights").read_bytes() == first and assay.export(study) == exported
    assert len(json.loads(first)["fitted_on"].split()) == 40


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        (["--ref", "glod"], 1, 'did you mean "gold"'),
        (["--folds", "1"], 2, "whole number"),
        (["--folds", "50"], 1, "50 folds need as many clusters"),
        (["--where", "id:none"], 1, "nothing to learn from"),
        (["--as", "gold"], 1, "belongs to the gold labels"),
        (["-o", "s.assay"], 1, "would overwrite"),
        (["-o", "absent/w.json"], 1, "absent/w.json"),
    ],
)
def test_a_refused_training_changes_nothing(assay, arguments, status, words):
    study = assay.study(rows(range(20)))
    before = assay.export(study)
    assert words in assay.run("train", study, "lexical", *arguments, status=status).stderr
    assert assay.export(study) == before and not list(assay.folder.glob("*.weights*"))


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda text: text[:200], "not a whole weights file"),
        (lambda text: text.replace('"lexical"', '"other"', 1), "for the scorer other"),
        (lambda text: json.dumps({**json.loads(text), "scorer_version": "0"}), "another version"),
        (lambda text: json.dumps({**json.loads(text), "fitted": {}}), "train"),
    ],
)
def test_unfit_weights_get_a_clear_error(assay, change, words):
    study = assay.study(rows(range(20)))
    assay.run("train", study, "lexical", "--folds", 2, "-o", "w.json")
    path = assay.folder / "w.json"
    path.write_text(change(path.read_text()))
    assert words in assay.run("score", study, "lexical", "--weights", "w.json", status=1).stderr


def test_a_scorer_with_nothing_to_train_asks_for_no_model(assay):
    study = assay.study([{"source": "A mill.", "output": "A weir."}])
    assert "nothing to train" in assay.run("train", study, "nli", status=2).stderr
