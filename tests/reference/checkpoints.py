"""Makes the tiny random checkpoints in tests/fixtures/models, and stores what transformers gives for them.

Run it with a Python that has torch and transformers 5. With names, it makes only those. With `real` first,
it stores the outputs of the published checkpoints that tests/real/test_transformer_real.py compares with.
"""

import json
import random
import sys
from pathlib import Path

import torch
import transformers
from safetensors.torch import load_file, save_file

MODELS = Path(__file__).resolve().parents[1] / "fixtures/models"
WIDTH = 16
HEADS = {
    "base": "AutoModel",
    "masked": "AutoModelForMaskedLM",
    "token": "AutoModelForTokenClassification",
    "sequence": "AutoModelForSequenceClassification",
    "causal": "AutoModelForCausalLM",
}
LABELS = {"token": ["supported", "hallucinated"], "sequence": ["contradiction", "entailment", "neutral"]}
SIZES = {"hidden_size": WIDTH, "intermediate_size": 20, "num_attention_heads": 2, "num_hidden_layers": 2}
NO_IDS = dict.fromkeys(["bos_token_id", "eos_token_id", "cls_token_id", "sep_token_id"])
RELATIVE = {"relative_attention": True, "share_att_key": True, "position_biased_input": False}
RELATIVE |= {"pos_att_type": ["p2c", "c2p"], "norm_rel_ebd": "layer_norm", "position_buckets": 16}
FAMILIES = {
    "bert": SIZES,
    "distilbert": {"dim": WIDTH, "hidden_dim": 20, "n_heads": 2, "n_layers": 2},
    "roberta": SIZES | {"type_vocab_size": 1, "layer_norm_eps": 1e-5},
    "xlm-roberta": SIZES | {"type_vocab_size": 1, "layer_norm_eps": 1e-5},
    "modernbert": SIZES | NO_IDS | {"num_hidden_layers": 3, "local_attention": 16, "pad_token_id": 0},
    "deberta-v2": SIZES | RELATIVE | {"pooler_hidden_size": WIDTH},
    "gpt2": {"n_embd": WIDTH, "n_head": 2, "n_layer": 2, "bos_token_id": 0, "eos_token_id": 0},
    "llama": SIZES | {"num_attention_heads": 4, "num_key_value_heads": 2},
    "qwen2": SIZES | {"num_key_value_heads": 1},
}
LLAMA3 = {"rope_type": "llama3", "rope_theta": 300.0, "factor": 8.0, "original_max_position_embeddings": 64}
LLAMA3 |= {"low_freq_factor": 1.0, "high_freq_factor": 4.0}
BIASES = dict.fromkeys(["attention_bias", "mlp_bias", "norm_bias", "classifier_bias"], True)
OLD_KEYS = {"global_attn_every_n_layers": 2, "global_rope_theta": 900.0, "local_rope_theta": 30.0}
NEW_KEYS = {
    "layer_types": ["sliding_attention", "sliding_attention", "full_attention"],
    "rope_parameters": {
        "full_attention": {"rope_type": "default", "rope_theta": 500.0},
        "sliding_attention": {"rope_type": "default", "rope_theta": 20.0},
    },
}
# Each name is FAMILY-HEAD. Between them they use every activation, number type and layout.
TINY = {
    "bert-base": {"hidden_act": "relu", "layer_norm_eps": 0.1},
    "bert-masked": {"hidden_act": "gelu_new", "dtype": torch.float32, "old_names": True},
    "bert-token": {},
    "bert-sequence": {"shard": "4KB"},
    "distilbert-masked": {"activation": "relu"},
    "distilbert-token": {},
    "distilbert-sequence": {"dtype": torch.bfloat16},
    "roberta-masked": {"hidden_act": "silu", "tie_word_embeddings": False},
    "roberta-token": {},
    "roberta-sequence": {"hidden_act": "gelu_pytorch_tanh"},
    "xlm-roberta-masked": {"dtype": torch.bfloat16},
    "xlm-roberta-token": {},
    "xlm-roberta-sequence": {},
    "modernbert-base": {"hidden_activation": "silu", "max_position_embeddings": 2048},
    "modernbert-masked": OLD_KEYS | {"old_keys": True, "classifier_pooling": "mean"},
    "modernbert-token": {},
    "modernbert-sequence": NEW_KEYS
    | BIASES
    | {"classifier_pooling": "mean", "classifier_activation": "silu"},
    "modernbert-cls-sequence": {"model_type": "modernbert", "classifier_pooling": "cls"},
    "deberta-v2-base": {
        "max_position_embeddings": 1024,
        "max_relative_positions": 512,
        "position_buckets": 256,
    },
    "deberta-v2-masked": {"position_buckets": -1, "max_relative_positions": 9, "norm_rel_ebd": "none"}
    | {"type_vocab_size": 2, "hidden_act": "relu"},
    "deberta-v2-token": {},
    "deberta-v2-sequence": {"pooler_hidden_act": "silu", "max_position_embeddings": 130, "vocab_size": 600},
    "bert-worded-masked": {"model_type": "bert", "vocab_size": 600},
    "xlm-roberta-worded-masked": {"model_type": "xlm-roberta", "vocab_size": 600},
    "gpt2-causal": {},
    "llama-causal": {"tie_word_embeddings": True, "dtype": torch.bfloat16},
    "llama-scaled-causal": {
        "model_type": "llama",
        "head_dim": 12,
        "rope_parameters": LLAMA3,
        "vocab_size": 50,
    }
    | {"attention_bias": True, "mlp_bias": True},
    "qwen2-causal": {"rope_parameters": {"rope_type": "default", "rope_theta": 700.0}},
}
REAL = [
    "dslim/bert-base-NER",
    "answerdotai/ModernBERT-base",
    "cross-encoder/nli-MiniLM2-L6-H768",
    "distilbert/distilbert-base-uncased",
    "FacebookAI/xlm-roberta-base",
    "cross-encoder/nli-deberta-v3-base",
    "openai-community/gpt2",
    "HuggingFaceTB/SmolLM2-135M-Instruct",
]
MILL = "The mill at Eastwick was built in 1841 by a company from Leeds, and it ground flour until the flood."
TEXTS = [(MILL,), (MILL, "Le moulin n'a jamais fermé."), (" ".join([MILL] * 7),)]


def spread(count, wanted):
    """Up to `wanted` places from the first to the last."""
    return sorted({round(i * (count - 1) / (wanted - 1)) for i in range(wanted)})


def sample(matrix, row_count, column_count):
    rows, columns = spread(len(matrix), row_count), spread(len(matrix[0]), column_count)
    values = [[round(float(matrix[row][column]), 5) for column in columns] for row in rows]
    return {"rows": rows, "columns": columns, "values": values}


def outputs(model, ids, types, row_count, column_count):
    inputs = {"input_ids": torch.tensor([ids])}
    if any(types):
        inputs["token_type_ids"] = torch.tensor([types])
    with torch.no_grad():
        result = model(**inputs, output_hidden_states=True)
        states = model.base_model(**inputs).last_hidden_state[0]
    case = {"tokens": " ".join(f"{i}:{t}" if t else str(i) for i, t in zip(ids, types, strict=True))}
    case["states"] = sample(states, row_count, column_count)
    case["first_layer"] = sample(result.hidden_states[1][0], 2, column_count)
    if "logits" in result:
        case["logits"] = sample(result.logits.reshape(-1, result.logits.shape[-1]), row_count, column_count)
    return case


def write_lines(path, rows):
    path.write_text("".join(json.dumps(row, separators=(",", ":")) + "\n" for row in rows))


def randomise(model):
    """The usual small weights would hide a mistake: attention would be even, and every norm alike."""
    for name, weight in model.named_parameters():
        if ("norm" in name.lower() or ".ln_" in name) and name.endswith("weight"):
            weight.data.uniform_(0.6, 1.4)
        else:
            weight.data.normal_(0, 0.35)


def use_old_names(folder):
    tensors = load_file(folder / "model.safetensors")
    renamed = {
        name.replace("LayerNorm.weight", "LayerNorm.gamma").replace("LayerNorm.bias", "LayerNorm.beta"): value
        for name, value in tensors.items()
    }
    renamed["bert.embeddings.position_ids"] = torch.arange(8)[None]
    save_file({name: value.clone() for name, value in renamed.items()}, folder / "model.safetensors")


def use_old_keys(folder):
    config = json.loads((folder / "config.json").read_text())
    config = {key: value for key, value in config.items() if key not in NEW_KEYS} | OLD_KEYS
    (folder / "config.json").write_text(json.dumps(config, indent=2) + "\n")


def make_tiny(name, options):
    family, head = name.rsplit("-", 1)
    family = options.pop("model_type", family)
    dtype, shard = options.pop("dtype", torch.float16), options.pop("shard", "1GB")
    old_names, old_keys = options.pop("old_names", False), options.pop("old_keys", False)
    has_room = head in ("token", "causal")  # for the tiny tokenizers and a prompt
    positions = 512 if family == "modernbert" else 130 if has_room else 42
    settings = {"vocab_size": 600 if has_room else 50, "max_position_embeddings": positions}
    if head in LABELS:
        settings["id2label"] = dict(enumerate(LABELS[head]))
    config = transformers.AutoConfig.for_model(family, **(settings | FAMILIES[family] | options))
    torch.manual_seed(random.Random(name).randrange(2**31))
    maker, folder = getattr(transformers, HEADS[head]), MODELS / name
    model = maker.from_config(config)
    randomise(model)
    model.to(dtype).save_pretrained(folder, max_shard_size=shard)
    (folder / "generation_config.json").unlink(missing_ok=True)
    if old_names:
        use_old_names(folder)
    if old_keys:
        use_old_keys(folder)
    model = maker.from_pretrained(folder, dtype=torch.float32, attn_implementation="eager").eval()
    draw, cases = random.Random(name), []
    longest = config.max_position_embeddings - 2 * family.endswith("roberta")
    for length in [1, 11, min(longest, 700 if head == "base" else 150)]:
        ids = [draw.randrange(config.vocab_size) for _ in range(length)]
        if length == 11 and head != "causal":
            ids[4] = config.pad_token_id  # RoBERTa gives it no position
        types = [int(family in ("bert", "deberta-v2") and i > length / 2) for i in range(length)]
        cases.append(outputs(model, ids, types, 6, 6))
    write_lines(folder / "expected.jsonl", cases)


def describe_real(name):
    folder = Path(transformers.utils.cached_file(name, "config.json")).parent
    architecture = transformers.AutoConfig.from_pretrained(folder).architectures[0]
    model = getattr(transformers, architecture).from_pretrained(folder, dtype=torch.float32).eval()
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    cases = []
    for texts in TEXTS:
        encoded = tokenizer(*texts)
        ids = encoded["input_ids"]
        cases.append(outputs(model, ids, encoded.get("token_type_ids", [0] * len(ids)), 8, 9))
    return {"model": name, "revision": folder.name, "cases": cases}


if __name__ == "__main__":
    transformers.utils.logging.disable_progress_bar()
    if sys.argv[1:2] == ["real"]:
        lines = (MODELS / "published.jsonl").read_text().splitlines()
        stored = {row["model"]: row for row in map(json.loads, lines)}
        stored |= {real_name: describe_real(real_name) for real_name in sys.argv[2:] or REAL}
        write_lines(MODELS / "published.jsonl", stored.values())
    else:
        for tiny_name in sys.argv[1:] or TINY:
            make_tiny(tiny_name, dict(TINY[tiny_name]))
