"""Rewrites a BF16 Llama checkpoint with SmolLM's tokenizer as the GGUF file that llama-server reads."""

import json
import struct

ALIGNMENT = 32
UINT32, INT32, FLOAT32, BOOL, STRING, ARRAY = 4, 5, 6, 7, 8, 9
TENSOR_F32, TENSOR_BF16 = 0, 30
TOKEN_NORMAL, TOKEN_CONTROL = 1, 3

NAMES = {
    "model.embed_tokens": "token_embd",
    "model.norm": "output_norm",
    "model.layers": "blk",
    "input_layernorm": "attn_norm",
    "post_attention_layernorm": "ffn_norm",
    "self_attn.q_proj": "attn_q",
    "self_attn.k_proj": "attn_k",
    "self_attn.v_proj": "attn_v",
    "self_attn.o_proj": "attn_output",
    "mlp.gate_proj": "ffn_gate",
    "mlp.up_proj": "ffn_up",
    "mlp.down_proj": "ffn_down",
}


def encode(value, is_listed=False):
    """A value's type and bytes."""
    if isinstance(value, str):
        return STRING, struct.pack("<Q", len(value.encode())) + value.encode()
    if isinstance(value, list):
        parts = [encode(each, is_listed=True) for each in value]
        return ARRAY, struct.pack("<IQ", parts[0][0], len(parts)) + b"".join(part for _, part in parts)
    if isinstance(value, bool):
        return BOOL, struct.pack("<?", value)
    if isinstance(value, float):
        return FLOAT32, struct.pack("<f", value)
    return INT32 if is_listed else UINT32, struct.pack("<i", value)


def describe(folder, config):
    tokenizer = json.loads((folder / "tokenizer.json").read_text(encoding="utf-8"))
    settings = json.loads((folder / "tokenizer_config.json").read_text(encoding="utf-8"))
    vocabulary = tokenizer["model"]["vocab"]
    tokens = sorted(vocabulary, key=vocabulary.get)
    added = {token["content"] for token in tokenizer["added_tokens"]}
    merges = [merge if isinstance(merge, str) else " ".join(merge) for merge in tokenizer["model"]["merges"]]
    return {
        "general.architecture": "llama",
        "llama.block_count": config["num_hidden_layers"],
        "llama.context_length": config["max_position_embeddings"],
        "llama.embedding_length": config["hidden_size"],
        "llama.feed_forward_length": config["intermediate_size"],
        "llama.attention.head_count": config["num_attention_heads"],
        "llama.attention.head_count_kv": config["num_key_value_heads"],
        "llama.attention.layer_norm_rms_epsilon": float(config["rms_norm_eps"]),
        "llama.rope.freq_base": float(config["rope_theta"]),
        "tokenizer.ggml.model": "gpt2",
        "tokenizer.ggml.pre": "smollm",
        "tokenizer.ggml.tokens": tokens,
        "tokenizer.ggml.token_type": [TOKEN_CONTROL if token in added else TOKEN_NORMAL for token in tokens],
        "tokenizer.ggml.merges": merges,
        "tokenizer.ggml.bos_token_id": config["bos_token_id"],
        "tokenizer.ggml.eos_token_id": config["eos_token_id"],
        "tokenizer.ggml.add_bos_token": False,
        "tokenizer.chat_template": settings["chat_template"],
    }


def pair_rotary_rows(data, row_count, head_size):
    """transformers rotates row i of a head with row i + half; llama.cpp rotates neighbours."""
    size, half = len(data) // row_count, head_size // 2
    order = [row - row % head_size + row % head_size // 2 + row % 2 * half for row in range(row_count)]
    return b"".join(data[row * size : (row + 1) * size] for row in order)


def read_tensors(folder, head_size):
    content = memoryview((folder / "model.safetensors").read_bytes())
    start = 8 + int.from_bytes(content[:8], "little")
    header = json.loads(bytes(content[8:start]))
    header.pop("__metadata__", None)
    for published, tensor in header.items():
        assert tensor["dtype"] == "BF16", published
        name, shape, kind = published, tensor["shape"], TENSOR_BF16
        for old, new in NAMES.items():
            name = name.replace(old, new)
        data = content[start + tensor["data_offsets"][0] : start + tensor["data_offsets"][1]]
        if len(shape) == 1:
            data, kind = b"".join(b"\0\0" + data[at : at + 2] for at in range(0, len(data), 2)), TENSOR_F32
        elif ".attn_q." in name or ".attn_k." in name:
            data = pair_rotary_rows(data, shape[0], head_size)
        yield name, shape, kind, data


def write_gguf(folder, path):
    config = json.loads((folder / "config.json").read_text(encoding="utf-8"))
    facts = describe(folder, config)
    tensors = list(read_tensors(folder, config["hidden_size"] // config["num_attention_heads"]))
    head = b"GGUF" + struct.pack("<IQQ", 3, len(tensors), len(facts))
    for key, value in facts.items():
        kind, data = encode(value)
        head += encode(key)[1] + struct.pack("<I", kind) + data
    offset = 0
    for name, shape, kind, data in tensors:
        head += encode(name)[1] + struct.pack(f"<I{len(shape)}QIQ", len(shape), *shape[::-1], kind, offset)
        offset += len(data) + -len(data) % ALIGNMENT
    with path.open("wb") as file:
        for data in [head, *(data for *_, data in tensors)]:
            file.write(data)
            file.write(bytes(-len(data) % ALIGNMENT))
