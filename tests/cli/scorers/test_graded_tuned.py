"""The graded scorer's tuned head, fine-tuned here on a tiny checkpoint."""

import json
import random
import re
import shutil
import struct

import pytest
from support.aligners import copy_model
from support.assay import Assay

TUNED = ["graded:./three-way", "--option=head=tuned"]
# Only the rankings give this order. Doors have three digits, since the tiny model leans on positions.
ORDER = ["red", "green", "blue"]


def make_rows(numbers, **more):
    rows = []
    for n in numbers:
        draw = random.Random(n)
        answers = draw.sample(ORDER, 3)
        verdict = {"rater": "gold", "task": "rank", "ranks": [ORDER.index(a) + 1 for a in answers]}
        row = {"id": f"q{n}", "kind": "question", "question": f"Which colour has door {n}?"}
        row |= {"candidates": [{"text": a} for a in answers], "verdicts": [verdict]}
        rows.append(row | {"source": f"Door {n}: {', '.join(draw.sample(ORDER, 3))}."} | more)
    return rows


def fitted(assay, folder):
    return json.loads((assay.folder / folder / "calibration.json").read_text())["fitted"]


def read_numbers(path):
    content = path.read_bytes()
    body = content[8 + int.from_bytes(content[:8], "little") :]
    return struct.unpack(f"<{len(body) // 2}e", body)


def rank(assay, study, rater):
    return assay.report(study, "rank", "--rater", rater)["rows"][0]


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    assay = Assay(tmp_path_factory.mktemp("graded"))
    model = copy_model(assay, "three-way")
    (model / "README.md").write_text("---\nlanguage: en\n---\n")
    assay.study(make_rows(range(500, 548)))
    assay.said = assay.run("train", "s.assay", *TUNED, "--option=epochs=20", "-o", "w").stdout
    return assay


def test_it_learns_an_order_that_the_words_do_not_show(trained):
    assert "fine-tuned on 108 answers" in trained.said
    assert rank(trained, "s.assay", "graded:./three-way.oof")["n"] == 12
    trained.study(make_rows(range(100, 130)), "new.assay")
    trained.run("score", "new.assay", "graded", "--weights", "w")
    trained.run("score", "new.assay", "graded", "--as", "words")
    assert rank(trained, "new.assay", "graded")["tau"] > 0.7
    assert rank(trained, "new.assay", "words")["tau"] < 0.4


def test_the_trail_says_what_the_model_read_and_added(trained):
    rows = make_rows([200]) + make_rows([201], lang="de") + [{"source": "It is red.", "output": "It is red."}]
    trained.study(rows, "trail.assay")
    trained.run("score", "trail.assay", "graded", "--weights", "w")
    english, german, output = trained.verdicts("trail.assay", "graded")
    head = fitted(trained, "w")["tuned"]
    assert head["tuned"] > 0 == head["entailment"]
    for trail in english["trails"] + output["trails"]:
        said = re.search(
            r"read the first statement and rates the answer \S+, .* to (\S+)\.$", trail["reasoning"]
        )
        assert float(said[1]) == pytest.approx(trail["score"], abs=0.0051)
    assert all("does not know the language" in trail["reasoning"] for trail in german["trails"])


def test_the_head_is_fitted_again_on_all_that_the_adapter_has_not_seen(trained):
    rows = make_rows(range(500, 548)) + make_rows(range(300, 310), source=None)
    trained.study(rows, "more.assay")
    passages = [{"text": f"The colour of door {n} is red, green or blue."} for n in range(300, 310)]
    trained.run("corpus", "more.assay", "add", trained.write("passages.jsonl", passages))
    trained.run("train", "more.assay", *TUNED, "--option=calibrate=w", "--as", "again", "-o", "w2")
    assert rank(trained, "more.assay", "again")["n"] == 12 + 10
    assert fitted(trained, "w2")["adapter"] == fitted(trained, "w")["adapter"]
    assert fitted(trained, "w2")["tuned_on"] == fitted(trained, "w")["tuned_on"]


def test_training_goes_on_from_given_weights(trained):
    trained.study(make_rows(range(400, 424)), "on.assay")
    trained.run("train", "on.assay", "graded", "--option=head=tuned", "--weights", "w", "-o", "w3")
    before, after = (
        read_numbers(trained.folder / name / "adapter_model.safetensors") for name in ("w", "w3")
    )
    assert after != before
    assert after == pytest.approx(before, abs=0.005), "five steps of Adam at 0.0005 move no weight further"
    assert set(fitted(trained, "w")["tuned_on"].split()) < set(fitted(trained, "w3")["tuned_on"].split())


def test_better_weights_are_not_replaced(trained):
    shutil.copytree(trained.folder / "w", trained.folder / "kept")
    before = (trained.folder / "kept/adapter_model.safetensors").read_bytes()
    trained.study(make_rows(range(600, 624)), "few.assay")
    said = trained.run("train", "few.assay", *TUNED, "-o", "kept").stdout
    new, old = re.search(
        r"the weights in kept: tau (\S+) against (\S+) on 6 held-out questions", said
    ).groups()
    assert float(new) == pytest.approx(rank(trained, "few.assay", "graded:./three-way.oof")["tau"], abs=5e-4)
    assert float(new) < float(old)
    assert "The weights in kept are left as they were" in said
    assert (trained.folder / "kept/adapter_model.safetensors").read_bytes() == before


def test_bad_options_and_too_little_to_learn_from(trained):
    for arguments, status, message in [
        (
            ["score", "s.assay", "graded", "--option=head=tuned"],
            1,
            "assay model get MoritzLaurer/DeBERTa",
        ),
        (
            ["score", "s.assay", *TUNED],
            1,
            "fitted with the model MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli",
        ),
        (["score", "s.assay", *TUNED, "--option=nli=off"], 2, "the option nli is for a linear head"),
        (["train", "s.assay", "graded", "--option=epochs=2"], 2, "add --option head=tuned"),
        (["train", "s.assay", "graded", "--weights", "w"], 2, "from scratch without head=tuned"),
        (["train", "s.assay", *TUNED, "--folds", "3"], 2, "fine-tuned once"),
    ]:
        assert message in trained.run(*arguments, status=status).stderr
    trained.study(make_rows(range(12), source=None), "bare.assay")
    assert "assay corpus STUDY add" in trained.run("train", "bare.assay", *TUNED, "-o", "w4", status=1).stderr
