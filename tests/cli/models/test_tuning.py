"""Fine-tuning gives what PyTorch with PEFT gave on tiny checkpoints, keeps the best weights, and resumes."""

import json
import math
import os
import random
import signal
import struct
import subprocess

import pytest
from support.assay import BUILD, ROOT, SANITIZER_STATUS
from support.encoder import MODELS

CASES = ROOT / "tests/fixtures/tuning"
NAMES = sorted(path.name for path in CASES.iterdir())
WEIGHTS = "adapter_model.safetensors"


def read_tensors(path):
    content = path.read_bytes()
    start = 8 + int.from_bytes(content[:8], "little")
    tensors = {}
    for name, entry in json.loads(content[8:start]).items():
        if name != "__metadata__":
            layout = f"<{math.prod(entry['shape'])}{'e' if entry['dtype'] == 'F16' else 'f'}"
            tensors[name] = struct.unpack_from(layout, content, start + entry["data_offsets"][0])
    return tensors


def expected(name, kind, file="expected"):
    tensors = read_tensors(CASES / name / f"{file}.safetensors")
    return tensors.get(kind) or {
        key.split()[1]: values for key, values in tensors.items() if key.startswith(f"{kind} ")
    }


def run(mode, model, job, out, **settings):
    path = out.with_suffix(".json")
    path.write_text(json.dumps(job | {"settings": job["settings"] | settings}))
    sanitizers = dict.fromkeys(["ASAN_OPTIONS", "UBSAN_OPTIONS"], f"exitcode={SANITIZER_STATUS}")
    command = [BUILD / "tests/drivers/tuner", mode, MODELS / model, path, out]
    return subprocess.run(command, env=os.environ | sanitizers, capture_output=True, text=True, timeout=300)


def tune(*arguments, **settings):
    result = run(*arguments, **settings)
    assert (result.returncode, result.stderr) == (0, "")
    return [json.loads(line) for line in result.stdout.splitlines()]


def stored_job(name, file="job"):
    job = json.loads((CASES / name / f"{file}.json").read_text())
    job["settings"]["start"] = str(CASES / name)
    return job


def made_job(is_noise=False):
    """A token's label is whether its id is odd, unless the labels are noise."""
    draw, examples = random.Random(5), []
    for index in range(60):
        ids = [draw.randrange(2, 12) for _ in range(draw.randrange(3, 12))]
        labels = [draw.randrange(2) if is_noise else token % 2 for token in ids]
        examples.append({"ids": ids, "token_labels": labels, "label": labels[0], "cluster": index % 15})
    settings = {"token.class_weights": [1, 1], "sequence.class_weights": [1, 1], "first_layer": 1}
    settings |= {"epochs": 3, "learning_rate": 0.03, "validation_share": 0.2, "validations": 2, "patience": 0}
    return {"settings": settings | {"threads": 2}, "examples": examples}


@pytest.mark.parametrize("name", NAMES)
def test_the_loss_and_the_gradients_equal_those_of_peft(name, tmp_path):
    [result] = tune("gradients", name, stored_job(name), tmp_path / "out")
    assert result["loss"] == pytest.approx(expected(name, "loss")[0], rel=1e-5)
    ours, theirs = read_tensors(tmp_path / "out" / WEIGHTS), expected(name, "gradient")
    assert ours.keys() == theirs.keys()
    for key, values in theirs.items():
        assert ours[key] == pytest.approx(values, abs=1e-4 * max(map(abs, values))), key


@pytest.mark.parametrize("name", ["deberta-v2-sequence", "modernbert-sequence", "modernbert-base"])
def test_the_ranking_loss_and_its_gradients_equal_those_of_pytorch(name, tmp_path):
    [result] = tune("gradients", name, stored_job(name, "ranking"), tmp_path / "out")
    assert result["loss"] == pytest.approx(expected(name, "loss", "ranking")[0], rel=1e-5)
    ours, theirs = read_tensors(tmp_path / "out" / WEIGHTS), expected(name, "gradient", "ranking")
    for key, values in theirs.items():
        assert ours[key] == pytest.approx(values, abs=1e-4 * max(map(abs, values))), key
    assert not any(any(ours[key]) for key in ours.keys() - theirs.keys())


def test_it_learns_an_order_with_one_output_and_counts_a_ranking_as_one_example(tmp_path):
    draw, examples = random.Random(5), []
    for cluster in range(40):
        for index, token in enumerate(draw.sample(range(2, 7), 3)):
            ranked = {"place": token, "joins_ranking": int(index > 0), "cluster": cluster}
            examples.append({"ids": [token, draw.randrange(7, 12)]} | ranked)
    settings = {"sequence.class_weights": [1], "ranking.class_values": [1], "first_layer": 0, "patience": 0}
    job = {"settings": settings | {"epochs": 12, "learning_rate": 0.03, "validation_share": 0.2}}
    result = tune("train", "bert-token", job | {"examples": examples}, tmp_path / "out")[-1]
    assert (result["steps"], sum(result["held_out"])) == (12 * 32 / 8, 3 * 8)
    assert result["validation_loss"] < 0.1
    refused = run("train", "bert-token", job | {"examples": examples[1:]}, tmp_path / "out")
    assert "training example 1: it can only join the ranking of an example before it" in refused.stderr


@pytest.mark.parametrize("name", NAMES)
def test_four_steps_give_the_weights_and_the_logits_of_peft(name, tmp_path):
    tune("train", name, stored_job(name), tmp_path / "out")
    ours, theirs = read_tensors(tmp_path / "out" / WEIGHTS), expected(name, "trained")
    assert ours.keys() == theirs.keys()
    for key, values in theirs.items():
        assert ours[key] == pytest.approx(values, abs=5e-5), key
    if name.endswith("sequence"):
        logits = tune("logits", name, stored_job(name), tmp_path / "out")
        assert sum(logits, []) == pytest.approx(expected(name, "logits"), abs=1e-4)


@pytest.mark.parametrize("name", ["bert-sequence", "modernbert-sequence", "deberta-v2-sequence"])
def test_gradients_in_int8_point_the_same_way(name, tmp_path):
    tune("gradients", name, stored_job(name), tmp_path / "out", is_int8=1)
    ours, theirs = read_tensors(tmp_path / "out" / WEIGHTS), expected(name, "gradient")
    a, b = ([value for key in theirs for value in tensors[key]] for tensors in (ours, theirs))
    assert sum(x * y for x, y in zip(a, b, strict=True)) / (math.hypot(*a) * math.hypot(*b)) > 0.98


def test_f16_holds_the_nearest_numbers(tmp_path):
    job = stored_job("bert-sequence")
    for mode, scale in [("train", 1), ("gradients", 1e-3)]:  # the second has subnormal ones
        job["examples"] = [example | {"weight": scale} for example in job["examples"]]
        tune(mode, "bert-sequence", job, tmp_path / "full")
        tune(mode, "bert-sequence", job, tmp_path / "half", is_f16=1)
        half = read_tensors(tmp_path / "half" / WEIGHTS)
        for key, values in read_tensors(tmp_path / "full" / WEIGHTS).items():
            assert half[key] == struct.unpack(f"{len(values)}e", struct.pack(f"{len(values)}e", *values))


def test_it_learns_a_rule_and_holds_out_whole_clusters(tmp_path):
    job = made_job()
    *reports, result = tune("train", "deberta-v2-token", job, tmp_path / "out", epochs=12, first_layer=0)
    assert result["validation_loss"] < 0.1 * 2 * math.log(2)
    pairs = {
        (example["cluster"], held) for example, held in zip(job["examples"], result["held_out"], strict=True)
    }
    assert (len(pairs), sum(result["held_out"])) == (15, 12)
    assert reports[-1]["done"] == reports[-1]["total"] == 12 * 48 / 8
    assert reports[-1]["note"].startswith(f"loss {result['training_loss']:.3g}, validation ")


def test_it_stops_early_and_keeps_the_best_weights(tmp_path):
    job = made_job(is_noise=True)
    result = tune("train", "bert-token", job, tmp_path / "out", epochs=50, patience=3)[-1]
    assert result["steps"] == result["best_step"] + 3 * 3 < 50 * 6
    held = [example for example, is_held in zip(job["examples"], result["held_out"], strict=True) if is_held]
    [again] = tune(
        "gradients", "bert-token", job | {"examples": held}, tmp_path / "g", start=str(tmp_path / "out")
    )
    assert again["loss"] == pytest.approx(result["validation_loss"], rel=1e-4)


def test_a_start_that_training_only_spoils_is_kept(tmp_path):
    tune("train", "bert-token", made_job(), tmp_path / "good", epochs=12)
    settings = {"start": str(tmp_path / "good"), "learning_rate": 30, "rank": 3, "alpha": 1}
    assert tune("train", "bert-token", made_job(), tmp_path / "out", **settings)[-1]["best_step"] == 0
    for name in (WEIGHTS, "adapter_config.json"):
        assert (tmp_path / "out" / name).read_bytes() == (tmp_path / "good" / name).read_bytes()


def test_one_cluster_is_trained_on_with_a_warning(tmp_path):
    job = made_job()
    job["examples"] = [example | {"cluster": 7} for example in job["examples"]]
    result = run("train", "bert-token", job, tmp_path / "out")
    assert result.returncode == 0 and "too few clusters" in result.stderr
    assert not any(json.loads(result.stdout.splitlines()[-1])["held_out"])


@pytest.mark.parametrize("is_int8", [0, 1])
@pytest.mark.parametrize("ending", ["kill_at", "cancel_at"])
@pytest.mark.parametrize("model", ["deberta-v2-token", "modernbert-token"])
def test_an_ended_training_resumes_to_the_same_weights(model, ending, is_int8, tmp_path):
    job = made_job()
    job["settings"]["is_int8"] = is_int8
    whole = tune("train", model, job, tmp_path / "whole")[-1]
    job["settings"] |= {
        "checkpoint": str(tmp_path / "saved"),
        "checkpoint_seconds": 0 if ending == "kill_at" else 600,
    }
    for report in (3, 3, 9, 7):  # between steps, and within a validation
        ended = run("train", model, job, tmp_path / "out", **{ending: report})
        assert ended.returncode == (-signal.SIGKILL if ending == "kill_at" else 1)
    first, *_, resumed = tune("train", model, job, tmp_path / "out")
    assert 6 < first["done"] < first["total"] and resumed == whole
    assert (tmp_path / "out" / WEIGHTS).read_bytes() == (tmp_path / "whole" / WEIGHTS).read_bytes()


@pytest.mark.parametrize("change", ["label", "rate", "model", "flipped", "cut"])
def test_a_checkpoint_that_does_not_fit_is_not_resumed(change, tmp_path):
    job, model, saved = made_job(), "roberta-token", tmp_path / "saved"
    run("train", model, job, tmp_path / "out", checkpoint=str(saved), cancel_at=9)
    content = saved.read_bytes()
    if change == "label":
        job["examples"][-1]["token_labels"][-1] ^= 1
    elif change == "rate":
        job["settings"]["learning_rate"] = 0.02
    elif change == "model":
        model = "xlm-roberta-token"
    else:
        saved.write_bytes(
            content[:20] if change == "cut" else content[:200] + bytes([content[200] ^ 1]) + content[201:]
        )
    result = run("train", model, job, tmp_path / "out", checkpoint=str(saved))
    assert result.returncode == 0 and json.loads(result.stdout.splitlines()[0])["done"] == 0
    assert ("is damaged" if change in ("flipped", "cut") else "is of another") in result.stderr


def test_another_file_is_not_written_over(tmp_path):
    (tmp_path / "notes").write_text("mine")
    result = run("train", "bert-token", made_job(), tmp_path / "out", checkpoint=str(tmp_path / "notes"))
    assert result.returncode == 1 and "is not a training's checkpoint" in result.stderr
    assert (tmp_path / "notes").read_text() == "mine"


@pytest.mark.parametrize(
    ("model", "settings", "example", "message"),
    [
        ("gpt2-causal", {}, {}, "only encoders can be fine-tuned"),
        ("bert-token", {"first_layer": 2}, {}, "has layers 0 to 1"),
        ("bert-token", {"rank": 0}, {}, "rank must be from 1"),
        ("bert-token", {"batch_size": 0}, {}, "must each be at least 1"),
        ("bert-token", {"validation_share": 1}, {}, "below 1"),
        ("bert-token", {"learning_rate": 1e30}, {}, "lower the learning rate"),
        ("bert-token", {"checkpoint": "/dev/null/saved"}, {}, "cannot write the training's checkpoint"),
        ("bert-token", {"token.class_weights": [], "sequence.class_weights": []}, {}, "no labelled example"),
        (
            "bert-token",
            {
                "start": str(CASES / "bert-masked"),
                "token.class_weights": [],
                "sequence.class_weights": [1] * 3,
            },
            {},
            "has no place for",
        ),
        ("bert-token", {"start": str(CASES / "bert-masked")}, {}, "made for another model"),
        ("bert-token", {}, {"ids": []}, "example 61: has no tokens"),
        ("bert-token", {}, {"ids": [600]}, "outside the vocabulary"),
        ("bert-token", {}, {"ids": [5] * 131}, "at most 130"),
        ("bert-token", {}, {"label": 2}, "label 2 is none of the 2 classes"),
        ("bert-token", {}, {"token_labels": [-2]}, "label -2 is none"),
        ("bert-token", {}, {"weight": 0}, "weight must be above 0"),
        ("bert-token", {}, {"spans": [[0, 1, 0]], "sentences": [0]}, "must lie within the tokens"),
        ("bert-token", {}, {"spans": [[0, 0, 0, 1]], "sentences": [0]}, "evidence must lie in the source"),
    ],
)
def test_what_cannot_be_trained_is_named(model, settings, example, message, tmp_path):
    job = made_job()
    job["examples"].append({"ids": [5]} | example)
    result = run("train", model, job, tmp_path / "out", **settings)
    assert result.returncode == 1 and message in result.stderr
