"""Makes the tiny adapters in tests/fixtures/adapters with PEFT, and stores what PEFT gives for them.

Run it with a Python that has torch, transformers 5 and peft, after checkpoints.py.
"""

import json
import random

import peft
import torch
import transformers
from checkpoints import HEADS, MODELS, sample, write_lines
from safetensors.torch import load_file, save_file

ADAPTERS = MODELS.parent / "adapters"
TASKS = {"sequence": "SEQ_CLS", "token": "TOKEN_CLS"}
# Each is a checkpoint's name, the head that it gets, and LoraConfig's arguments.
TINY = {
    "bert": ("bert-sequence", "sequence", {"target_modules": ["query", "value", "dense"]}),
    "bert-new-head": ("bert-base", "token", {"target_modules": ["value"], "labels": ["a", "b", "c", "d"]}),
    "bert-headless": (
        "bert-masked",
        "base",
        {"target_modules": ["key"], "modules_to_save": ["output.LayerNorm"]},
    ),
    "distilbert": ("distilbert-sequence", "sequence", {"dtype": torch.bfloat16, "use_rslora": True}),
    "roberta": ("roberta-sequence", "sequence", {"rank_pattern": {"value": 5}, "dtype": torch.float16}),
    "xlm-roberta": ("xlm-roberta-masked", "masked", {"target_modules": ["key", "dense"]}),
    "modernbert": (
        "modernbert-token",
        "token",
        {"target_modules": ["Wqkv", "Wi"], "layers_to_transform": [1]},
    ),
    "deberta-v2": ("deberta-v2-sequence", "sequence", {"modules_to_save": ["pooler"]}),
    "deberta-v2-token": ("deberta-v2-token", "token", {"target_modules": ["key_proj", "dense"]}),
}


def load(base, head, labels):
    named = {"id2label": dict(enumerate(labels))} if labels else {}
    return getattr(transformers, HEADS[head]).from_pretrained(MODELS / base, dtype=torch.float32, **named)


def save(name, base, head, labels, options):
    folder, dtype = ADAPTERS / name, options.pop("dtype", torch.float32)
    settings = {"r": 3, "lora_alpha": 5, "target_modules": "all-linear", "task_type": TASKS.get(head)}
    model = peft.get_peft_model(load(base, head, labels), peft.LoraConfig(**(settings | options)))
    for weight in model.parameters():
        if weight.requires_grad:
            weight.data += torch.randn_like(weight) * 0.15
    model.save_pretrained(folder)
    (folder / "README.md").unlink()
    config, weights = folder / "adapter_config.json", folder / "adapter_model.safetensors"
    settings = json.loads(config.read_text()) | {"base_model_name_or_path": base}
    config.write_text(json.dumps(settings, indent=2) + "\n")
    save_file({key: tensor.to(dtype) for key, tensor in load_file(weights).items()}, weights)
    if labels:
        model.config.save_pretrained(folder)


def make(name, base, head, options):
    draw, labels, cases = random.Random(name), options.pop("labels", None), []
    torch.manual_seed(draw.randrange(2**31))
    save(name, base, head, labels, options)
    model = peft.PeftModel.from_pretrained(load(base, head, labels), ADAPTERS / name).eval()
    for length in [3, 37]:
        ids = [draw.randrange(2, 50) for _ in range(length)]
        with torch.no_grad():
            result = model(input_ids=torch.tensor([ids]), output_hidden_states=True)
        case = {"tokens": " ".join(map(str, ids)), "states": sample(result.hidden_states[-1][0], 4, 6)}
        if "logits" in result:
            case["logits"] = sample(result.logits.reshape(-1, result.logits.shape[-1]), 4, 6)
        cases.append(case)
    write_lines(ADAPTERS / name / "expected.jsonl", cases)


if __name__ == "__main__":
    transformers.utils.logging.disable_progress_bar()
    for tiny_name, arguments in TINY.items():
        make(tiny_name, *arguments)
