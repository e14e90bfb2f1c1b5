"""Stores in tests/fixtures/tuning what PyTorch with PEFT makes of a few training steps on tiny checkpoints.

Run it with a Python that has torch, transformers 5 and peft, after `make test-programs`. With names, it makes
only those. It also checks that PEFT loads the adapter that Assay trains, and gives Assay's logits with it.
"""

import json
import os
import random
import subprocess
import sys
import tempfile
from pathlib import Path

import peft
import torch
import transformers
from safetensors.torch import load_file, save_file
from torch.nn.functional import cross_entropy, margin_ranking_loss, normalize

TESTS = Path(__file__).resolve().parents[1]
TUNER = Path(os.environ.get("ASSAY_BUILD", TESTS.parent / "build")) / "tests/drivers/tuner"
SETTINGS = {"epochs": 4, "batch_size": 8, "learning_rate": 0.01, "warmup_share": 0.5, "weight_decay": 0.1}
SETTINGS |= {"clip_norm": 0.5, "validation_share": 0, "is_int8": 0, "rank": 2, "alpha": 3}
SETTINGS |= {"token.weight": 0.7, "token.class_weights": [1, 2, 0.5]}
SETTINGS |= {"sequence.weight": 1.2, "sequence.class_weights": [0.6, 1, 3]}
SETTINGS |= {"retrieval.weight": 2, "retrieval.faithful": 1.95, "retrieval.longest_token": 3}
# Each is a checkpoint, with the first layer that is tuned and the longest example.
CASES = {
    "bert-sequence": (0, 40),
    "bert-masked": (1, 40),
    "distilbert-sequence": (0, 40),
    "roberta-sequence": (0, 40),
    "xlm-roberta-sequence": (1, 40),
    "modernbert-sequence": (0, 90),
    "modernbert-cls-sequence": (1, 300),
    "modernbert-base": (1, 1010),
    "deberta-v2-sequence": (0, 130),
    "deberta-v2-masked": (1, 40),
    "deberta-v2-base": (0, 330),
}
# These have spans whose evidence is known.
LOCATED = {"modernbert-cls-sequence"}
LOCATION = {"retrieval.location_weight": 0.3, "retrieval.temperature": 0.2}
# These also get ranking.json and ranking.safetensors. The first ranking is longer than a pass.
RANKED = {"deberta-v2-sequence": 130, "modernbert-sequence": 90, "modernbert-base": 400}
RANKING = {"ranking.weight": 1.3, "ranking.margin": 0.05, "ranking.class_values": [-0.5, 1, 0.25]}
PLACES = [[3, 1, 4, 2, 2, 6, 5, 9, 8, 7, 1, 3], [1], [2, 1], [1, 1], [1, 3, 2]]


def make_examples(name, vocabulary_size, longest):
    draw, examples = random.Random(name), []
    for length in [longest, 1, 17, 9, 23]:
        example = {"ids": [draw.randrange(2, min(vocabulary_size, 50)) for _ in range(length)]}
        example["weight"] = round(draw.uniform(0.5, 2), 2)
        if length != 17:
            example["label"] = draw.randrange(3)
        if length != 9:
            example["token_labels"] = [draw.choice([-1, -1, 0, 1, 2]) for _ in range(length)]
        if length == 23:
            example["sentences"] = [-1] + [0] * 6 + [1] * 8 + [-1] * 8
            example["spans"] = [[16, 17, 0], [18, 19, 1], [20, 20, 0], [21, 21, 1]]
            if name in LOCATED:
                example["spans"] += [[22, 22, 0, 3], [16, 17, 0, 12]]
        examples.append(example)
    return examples


def load_model(name):
    folder = TESTS / "fixtures/models" / name
    architecture = transformers.AutoConfig.from_pretrained(folder).architectures[0]
    model = getattr(transformers, architecture).from_pretrained(
        folder, dtype=torch.float32, attn_implementation="eager"
    )
    model.token_classifier = torch.nn.Linear(model.config.hidden_size, 3)
    if not name.endswith("sequence"):
        model.sequence_classifier = torch.nn.Linear(model.config.hidden_size, 3)
    return model.eval()


def add_lora(model, name, first_layer):
    def layer_of(module):
        return next((int(part) for part in module.split(".") if part.isdigit()), -1)

    linear = [module for module, kind in model.named_modules() if isinstance(kind, torch.nn.Linear)]
    config = peft.LoraConfig(
        r=SETTINGS["rank"],
        lora_alpha=SETTINGS["alpha"],
        target_modules=[module for module in linear if layer_of(module) >= first_layer],
        modules_to_save=[module for module in linear if module.endswith("_classifier")],
        task_type="SEQ_CLS" if name.endswith("sequence") else None,
    )
    tuned = peft.get_peft_model(model, config).eval()
    for key, weight in tuned.named_parameters():
        if "lora_B" in key:  # at zero, lora_A would have no gradient
            weight.data.normal_(0, 0.2)
    return tuned


def outputs(tuned, example):
    """The last hidden states, and the logits of the tokens and of the sequence."""
    model, ids = tuned.get_base_model(), torch.tensor([example["ids"]])
    states = model.base_model(ids).last_hidden_state[0]
    fresh = getattr(model, "sequence_classifier", None)
    logits = fresh(states[0]) if fresh else model(ids, attention_mask=torch.ones_like(ids)).logits[0]
    return states, model.token_classifier(states), logits


def hinge(states, sentences, first, last, is_hallucinated):
    units = normalize(states, dim=1)
    cosines = units @ units.T
    confidence = max(
        cosines[first, i] + cosines[last, j]
        for i in range(len(states))
        for j in range(i, min(i + SETTINGS["retrieval.longest_token"], len(states)))
        if sentences[i] == sentences[j] >= 0
    )
    return torch.relu(confidence - 0.8 if is_hallucinated else SETTINGS["retrieval.faithful"] - confidence)


def location_loss(states, sentences, mask, located):
    units = normalize(states, dim=1)
    logits = units @ units[mask] / LOCATION["retrieval.temperature"]
    logits = logits.masked_fill(torch.tensor(sentences) < 0, -torch.inf)
    return LOCATION["retrieval.location_weight"] * cross_entropy(logits, torch.tensor(located))


def example_loss(tuned, example):
    states, token_logits, logits = outputs(tuned, example)
    labels, loss = torch.tensor(example.get("token_labels", [-1])), 0
    if (labels >= 0).any():
        weights = torch.tensor(SETTINGS["token.class_weights"])
        total = cross_entropy(token_logits, labels, weights, ignore_index=-1, reduction="sum")
        loss += SETTINGS["token.weight"] * total / (labels >= 0).sum()
    if "label" in example:
        weights = torch.tensor(SETTINGS["sequence.class_weights"])
        label = torch.tensor(example["label"])
        loss += SETTINGS["sequence.weight"] * cross_entropy(logits, label, weights, reduction="sum")
    for span in example.get("spans", []):
        share = SETTINGS["retrieval.weight"] / len(example["spans"])
        loss += share * hinge(states, example["sentences"], *span[:3])
        for located in span[3:]:
            loss += share * location_loss(states, example["sentences"], span[0], located)
    return example["weight"] * loss


def trained_weights(tuned):
    """By the names that they are saved under."""
    return {
        name.replace(".modules_to_save.default", "").replace(".default", ""): weight
        for name, weight in tuned.named_parameters()
        if weight.requires_grad
    }


def train(tuned, examples):
    weights, expected = trained_weights(tuned), {}
    optimizer = torch.optim.AdamW(weights.values(), weight_decay=SETTINGS["weight_decay"])
    for step, share in enumerate([0.5, 1, 1, 0.5]):
        optimizer.zero_grad()
        loss = sum(example_loss(tuned, example) for example in examples) / len(examples)
        loss.backward()
        if step == 0:
            expected = {f"gradient {name}": weight.grad.clone() for name, weight in weights.items()}
            expected["loss"] = loss.detach().reshape(1)
        torch.nn.utils.clip_grad_norm_(weights.values(), SETTINGS["clip_norm"])
        optimizer.param_groups[0]["lr"] = share * SETTINGS["learning_rate"]
        optimizer.step()
    expected["logits"] = torch.stack([outputs(tuned, example)[2] for example in examples]).detach()
    return expected | {f"trained {name}": weight.detach() for name, weight in weights.items()}


def check_that_peft_loads_ours(name, job, expected):
    with tempfile.TemporaryDirectory() as out:

        def run(mode):
            command = [TUNER, mode, TESTS / "fixtures/models" / name, "job.json", out]
            return subprocess.run(command, cwd=job, check=True, stdout=subprocess.PIPE, text=True).stdout

        run("train")
        tuned = peft.PeftModel.from_pretrained(load_model(name), out, is_trainable=True).eval()
        ours, loaded = load_file(f"{out}/adapter_model.safetensors"), trained_weights(tuned)
        assert ours.keys() == loaded.keys() and all(torch.equal(ours[key], loaded[key]) for key in ours)
        examples = json.loads((job / "job.json").read_text())["examples"]
        logits = torch.stack([outputs(tuned, example)[2] for example in examples]).detach()
        if name.endswith("sequence"):
            expected = torch.tensor([json.loads(line) for line in run("logits").splitlines()])
        difference = float((logits - expected).abs().max())
        print(f"{name}: PEFT's logits with our adapter differ by {difference:.1e}")
        assert difference < 1e-4


def ranking_loss(tuned, ranking):
    values = torch.tensor(RANKING["ranking.class_values"])
    scores = torch.stack([outputs(tuned, example)[2] @ values for example in ranking])
    places = torch.tensor([example["place"] for example in ranking])
    better, worse = torch.nonzero(places[:, None] < places, as_tuple=True)
    if not len(better):
        return 0
    ones = torch.ones(len(better))
    loss = margin_ranking_loss(scores[better], scores[worse], ones, RANKING["ranking.margin"])
    return ranking[0]["weight"] * RANKING["ranking.weight"] * loss


def make_ranking(name, tuned, job):
    draw, rankings = random.Random(name), []
    for places in PLACES:
        lengths = [RANKED[name] if len(places) > 3 else draw.randrange(1, 30) for _ in places]
        ranking = [{"ids": [draw.randrange(2, 50) for _ in range(length)]} for length in lengths]
        for index, (example, place) in enumerate(zip(ranking, places, strict=True)):
            example |= {"place": place, "joins_ranking": int(index > 0), "weight": draw.randrange(2, 8) / 4}
        rankings.append(ranking)
    examples = sum(rankings, [])
    examples[-1]["label"] = 2
    loss = sum(ranking_loss(tuned, ranking) for ranking in rankings) + example_loss(tuned, examples[-1])
    (loss / len(rankings)).backward()
    weights = {key: weight for key, weight in trained_weights(tuned).items() if weight.grad is not None}
    expected = {f"gradient {key}": weight.grad.clone() for key, weight in weights.items()}
    folder = TESTS / "fixtures/tuning" / name
    save_file(expected | {"loss": loss.detach().reshape(1) / len(rankings)}, folder / "ranking.safetensors")
    job = {"settings": job["settings"] | RANKING, "examples": examples}
    (folder / "ranking.json").write_text(json.dumps(job, separators=(",", ":")) + "\n")


def make(name, first_layer, longest):
    folder = TESTS / "fixtures/tuning" / name
    torch.manual_seed(random.Random(name).randrange(2**31))
    tuned = add_lora(load_model(name), name, first_layer)
    tuned.peft_config["default"].base_model_name_or_path = name
    tuned.save_pretrained(folder, save_embedding_layers=False)
    (folder / "README.md").unlink()
    examples = make_examples(name, tuned.config.vocab_size, longest)
    job = {"settings": SETTINGS | {"first_layer": first_layer, "start": "."}, "examples": examples}
    if name in LOCATED:
        job["settings"] |= LOCATION
    (folder / "job.json").write_text(json.dumps(job, separators=(",", ":")) + "\n")
    if name in RANKED:
        make_ranking(name, tuned, job)
    expected = train(tuned, examples)
    save_file(expected, folder / "expected.safetensors")
    check_that_peft_loads_ours(name, folder, expected["logits"])


if __name__ == "__main__":
    transformers.utils.logging.disable_progress_bar()
    torch.set_num_threads(1)
    for case in sys.argv[1:] or CASES:
        make(case, *CASES[case])
