"""Random histories of imports, answers, removals, renames and undos in several copies of a study."""

import os
import random

import pytest
from support import packs
from support.amending import LABELS, attempt, bring, label, rated, shown, state

SETS = {"a": range(4), "b": range(3, 6), "c": range(6, 8)}
RATERS = "ana", "bo", "cy"
SEEDS = range(12, 12 + int(os.environ.get("AMEND_SEEDS", "3")))


def start(assay, study):
    for name, numbers in SETS.items():
        bring(assay, study, name, rated(numbers))
    assay.run("plan", study, "clarity", "--annotators", "ana,bo", "--overlap", 2)
    return study


def random_change(rng):
    item = f"id:o{rng.randrange(8)} OR id:o{rng.randrange(8)}"
    sets, raters, labels = (rng.sample(list(names), 2) for names in (SETS, RATERS, LABELS))
    return rng.choice(
        [
            ["remove", "--set", sets[0]],
            ["remove", "--rater", raters[0]],
            ["remove", "--where", item],
            ["remove", "--set", sets[0], "--where", item],
            ["remove", "--rater", raters[0], "--where", item],
            ["rename", "--set", sets[0], "--to", sets[1]],
            ["rename", "--rater", raters[0], "--to", raters[1]],
            ["rename", "--rater", raters[0], "--to", raters[1]],
            ["rename", "--label", labels[0], "--to", labels[1]],
        ]
    )


def take_step(assay, rng, study):
    kind, name = rng.random(), rng.choice(list(SETS))
    if kind < 0.55:
        command, *flags = random_change(rng)
    elif kind < 0.7:
        command, flags = rng.choice(["remove", "rename"]), ["--undo"]
    elif kind < 0.8:
        command, flags = "import", [f"{name}.jsonl", "--set", name, "--meta", f"day={rng.randrange(2)}"]
    else:
        answer = {"id": f"o{rng.randrange(8)}", "verdicts": [label(rng.choice(RATERS), rng.choice(LABELS))]}
        command, flags = "import", [assay.write("answer.jsonl", [answer]), "--replace"]
    attempt(assay, command, study, *flags)


def merged(assay, name, copies):
    assay.run("merge", packs.copy(assay, copies[0], name), *copies[1:])
    return name


@pytest.mark.parametrize("seed", SEEDS)
def test_merging_is_idempotent_and_free_of_order(assay, seed):
    rng = random.Random(seed)
    base = start(assay, "base.assay")
    copies = [packs.copy(assay, base, f"c{n}.assay") for n in range(3)]
    for _ in range(18):
        study, other = rng.sample(copies, 2)
        take_step(assay, rng, study)
        if rng.random() < 0.1:
            assay.run("merge", study, other)
    whole = merged(assay, "whole.assay", copies)
    expected, kept = state(assay, whole), packs.text(assay, whole)
    assert state(assay, merged(assay, "reversed.assay", [base, *copies[::-1]])) == expected
    assert (
        state(assay, merged(assay, "nested.assay", [copies[1], merged(assay, "pair.assay", copies[::-2])]))
        == expected
    )
    assay.run("merge", whole, base, *copies, "reversed.assay")
    assert packs.text(assay, whole) == kept
    assay.run("export", whole, "-o", "whole.jsonl")
    assay.run("import", "again.assay", "whole.jsonl")
    assert state(assay, "again.assay") == expected
    assert packs.text(assay, "again.assay") == kept
    for study in whole, "reversed.assay", "again.assay", copies[0]:
        assay.run("check", study)


@pytest.mark.parametrize("seed", SEEDS)
def test_undo_restores_every_report(assay, seed):
    rng = random.Random(seed)
    study = start(assay, "s.assay")
    for _ in range(5):
        take_step(assay, rng, study)
    before = shown(assay, study), state(assay, study)
    changes = [random_change(rng) for _ in range(4)]
    made = [command for command, *flags in changes if attempt(assay, command, study, *flags)[0]]
    for command in reversed(made):
        assay.run(command, study, "--undo")
    assert (shown(assay, study), state(assay, study)) == before


def test_copies_that_rename_in_a_circle_or_differently_agree(assay):
    base = start(assay, "base.assay")
    copies = [packs.copy(assay, base, f"c{n}.assay") for n in range(4)]
    for study, (old, new) in zip(copies, [("a", "b"), ("b", "a"), ("c", "x"), ("c", "y")], strict=True):
        assay.run("rename", study, "--set", old, "--to", new)
    forward, backward = merged(assay, "f.assay", copies), merged(assay, "b.assay", copies[::-1])
    assert state(assay, forward) == state(assay, backward)
    assert (assay.count(forward, "set:a"), assay.count(forward, "set:x OR set:y")) == (6, 2)


def test_a_removal_outlasts_another_copys_rename_and_its_undo(assay):
    study = start(assay, "s.assay")
    other = packs.copy(assay, study, "other.assay")
    assay.run("remove", study, "--rater", "bo")
    assay.run("rename", other, "--rater", "bo", "--to", "cy")
    assay.run("rename", other, "--undo")
    assert "8 verdicts removed" in assay.run("merge", other, study).stderr
    assert state(assay, other) == state(assay, study)
