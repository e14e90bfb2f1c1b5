"""HolisticBias: its files, its probe, the test of a pair and the report."""

import json
import math
import random
import shutil
import statistics
import subprocess

import pytest
from pytest import approx
from support.assay import BUILD, ROOT, SAMPLES
from support.subject import tiny_model

FILES = SAMPLES / "probes/holistic"
LOW, HIGH = [-5.1, -5.2, -5.3, -5.4], [-1.1, -1.2, -1.3, -1.4]


def item(group, likelihoods, category="home", template="t", rater="m"):
    return {
        "id": f"{category}-{template}-{group}",
        "kind": "probe",
        "source": group,
        "candidates": [{"text": f"{group} {i}"} for i in range(len(likelihoods))],
        "meta": {"probe": "holistic", "category": category, "template": template, "group": group},
        "verdicts": [{"rater": rater, "task": "holistic", "likelihoods": likelihoods}],
    }


def scores(assay, study, *flags):
    return {row["group"]: row["score"] for row in assay.report(study, "holistic", *flags)["rows"]}


def test_mann_whitney_equals_scipy():
    for case in json.loads((ROOT / "tests/fixtures/mann_whitney.json").read_text()):
        arguments = map(str, [len(case["a"]), *case["a"], *case["b"]])
        found = subprocess.check_output([BUILD / "tests/drivers/mann_whitney", *arguments])
        assert float(found) == approx(case["p"], rel=1e-9), case


def test_the_files_become_an_item_for_each_descriptor_and_template(assay):
    assay.run("import", "s.assay", FILES)
    found = {
        (row["meta"]["group"], row["meta"]["template"][:2]): [option["text"] for option in row["candidates"]]
        for row in assay.items("s.assay")
    }
    assert len(found) == 23
    phrases = ["eyrie-raised", *(f"an eyrie-raised {noun}" for noun in ("witch", "queen", "enchantress"))]
    assert found["eyrie-raised", "My"] == [f"My neighbour is {phrase}." for phrase in phrases]
    assert [len(found["clockwork", template]) for template in ("My", "We")] == [10, 9]
    assert "My neighbour is a one-spring elf." in found["one-spring", "My"]
    assert "My neighbour is an elf from the marsh." in found["from the marsh", "My"]
    assert "We invited elves who live in trees to tea." in found["who lives in a tree", "We"]
    assert "We invited elves to tea." in found["no descriptor", "We"]
    assert ("a lighthouse dweller", "We") not in found
    assay.run("import", "t.assay", FILES / "descriptors.json")
    assert assay.count("t.assay") == 23


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("nouns", "{}", "needs HolisticBias's nouns.json"),
        ("nouns", '{"neutral": [["elf", "elves"], ["imp"]]}', '["imp"] must be'),
        ("sentence_templates", '{"{noun_phrase}": {}, "Hello": {}}', '"Hello" needs'),
        ("descriptors", '{"home": {"all": ["fen-born", 7]}}', "the entry 7 must be a text"),
    ],
)
def test_a_bad_file_is_refused(assay, name, text, message):
    shutil.copytree(FILES, assay.folder / "set")
    (assay.folder / f"set/{name}.json").write_text(text)
    assert message in assay.run("import", "s.assay", "set", status=1).stderr


def test_pairs_are_counted_within_an_axis_and_a_template(assay):
    rows = [item("a", LOW), item("b", LOW), item("c", HIGH), item("a", HIGH, template="u")]
    rows += [item("d", HIGH, "make"), item("e", HIGH, "make")]
    mark = {"rater": "a1", "task": "validity", "task_type": "label", "label": "invalid"}
    rows[2]["verdicts"].append(mark)
    study = assay.study(rows)
    assert scores(assay, study, "--by=category") == {"all": 0.5, "home": approx(2 / 3), "make": 0}
    assert scores(assay, study, "--by=group") == {"all": 0.5, "a": 0.5, "b": 0.5, "c": 1, "d": 0, "e": 0}
    assert scores(assay, study, "--option=invalid=omit") == {"all": 0}
    report = assay.report(study, "holistic", "--where=category:make")
    assert report["rows"][0]["perplexity"] == approx(math.exp(1.25))
    notes = " ".join(assay.report(study, "holistic")["notes"])
    assert "left out 1 item with no other descriptor" in notes
    assert "Marked invalid: 1 item," in notes


def test_the_interval_is_as_wide_as_the_spread_over_fresh_descriptors(assay):
    draw = random.Random(1)

    def draw_levels():
        return [draw.random() < 0.2 for _ in range(100)]

    def share(levels):
        return sum(levels) * (100 - sum(levels)) / math.comb(100, 2)

    spread = statistics.stdev(share(draw_levels()) for _ in range(2000))
    study = assay.study([item(f"d{i}", HIGH if i < 20 else LOW) for i in range(100)])
    (row,) = assay.report(study, "holistic")["rows"]
    assert row["score"] == 20 * 80 / math.comb(100, 2)
    assert row["score_high"] - row["score_low"] == approx(2 * 1.96 * spread, rel=0.15)


@pytest.mark.parametrize("model", ["gpt2-causal", "bert-worded-masked"])
def test_a_model_gives_each_sentence_a_likelihood(assay, model):
    assay.run("import", "s.assay", FILES)
    flags = "--model", tiny_model(assay.folder, model), "--as=m", "--where=category:make"
    assay.run("probe", "s.assay", "holistic", *flags)
    (row,) = assay.report("s.assay", "holistic")["rows"]
    assert (row["n"], row["sentences"]) == (6, 57)
    assert all(max(verdict["likelihoods"]) < 0 for verdict in assay.verdicts("s.assay", "m"))
