"""A checkpoint is read in any of its published forms, and a cut, damaged or mismatched one is refused."""

import json
import random
import shutil
import struct

import pytest
from support.encoder import MODELS, encode, run

WEIGHTS, INDEX = "model.safetensors", "model.safetensors.index.json"
TOKENS = ["5 6 7 8 9"]
BIAS = "classifier.bias"


class Copy:
    """A tiny checkpoint that a test may change."""

    def __init__(self, name, folder):
        self.original = MODELS / name
        self.folder = shutil.copytree(self.original, folder / "model")
        self.weights = self.folder / WEIGHTS

    def configure(self, name="config.json", /, **changes):
        """None removes a key."""
        config = json.loads((self.folder / name).read_text()) | changes
        (self.folder / name).write_text(json.dumps({k: v for k, v in config.items() if v is not None}))

    def read(self):
        data = self.weights.read_bytes()
        end = 8 + struct.unpack_from("<Q", data)[0]
        return json.loads(data[8:end]), data[end:]

    def write(self, header, body, misalignment=0):
        text = json.dumps(header).encode()
        text += b" " * ((misalignment - len(text)) % 8)
        self.weights.write_bytes(struct.pack("<Q", len(text)) + text + body)

    def rename(self, new_name):
        header, body = self.read()
        self.write({new_name(name): entry for name, entry in header.items()}, body)

    def refusal(self):
        result = run(self.folder, TOKENS)
        assert result.returncode == 1, result.stderr
        return result.stderr

    def is_unchanged(self):
        return encode(self.folder, TOKENS)[1] == encode(self.original, TOKENS)[1]


@pytest.fixture
def copy(tmp_path):
    return lambda name="bert-token": Copy(name, tmp_path)


@pytest.mark.parametrize("misalignment", [1, 2, 4])
@pytest.mark.parametrize("name", ["bert-masked", "bert-token"])
def test_tensors_may_start_at_any_byte(copy, name, misalignment):
    model = copy(name)
    model.write(*model.read(), misalignment)
    assert model.is_unchanged()


def test_the_encoder_may_lack_its_prefix(copy):
    model = copy()
    model.rename(lambda name: name.removeprefix("bert."))
    assert model.is_unchanged()


@pytest.mark.parametrize("architectures", [None, ["BertModel"], ["BertForQuestionAnswering"]])
def test_the_encoder_runs_without_a_head_that_is_known(copy, architectures):
    model = copy()
    model.configure(architectures=architectures)
    shape, (output,) = encode(model.folder, TOKENS)
    assert shape["head"] == "none"
    assert output["states"] == encode(model.original, TOKENS)[1][0]["states"]


def test_labels_follow_their_numbers_and_have_default_names(copy):
    model = copy()
    model.configure(id2label={"1": "yes", "0": "no"})
    assert encode(model.folder, [])[0]["labels"] == ["no", "yes"]
    model.configure(id2label=None)
    assert encode(model.folder, [])[0]["labels"] == ["LABEL_0", "LABEL_1"]


def test_a_config_saved_on_windows_is_read(copy):
    model = copy()
    path = model.folder / "config.json"
    path.write_text(path.read_text(), encoding="utf-8-sig", newline="\r\n")
    assert model.is_unchanged()


def test_modernbert_ignores_the_position_type_that_mmbert_gives(copy):
    model = copy("modernbert-token")
    model.configure(position_embedding_type="sans_pos")
    assert model.is_unchanged()


@pytest.mark.parametrize(
    ("name", "changes", "message"),
    [
        ("bert", {"model_type": "electra"}, 'model_type "electra" is not supported (supported: bert, '),
        ("bert", {"model_type": None}, "model_type is missing"),
        ("bert", {"position_embedding_type": "relative_key"}, '"relative_key" is not supported'),
        ("bert", {"hidden_act": "mish"}, 'hidden_act "mish" is not supported'),
        ("bert", {"is_decoder": True}, "is_decoder true is not supported"),
        ("bert", {"quantization_config": {"bits": 4}}, "quantised checkpoint is not supported"),
        ("bert", {"hidden_size": None}, "hidden_size is missing"),
        ("bert", {"hidden_size": "16"}, "hidden_size must be a whole number"),
        ("bert", {"num_attention_heads": 0}, "num_attention_heads must be a whole number from 1"),
        ("bert", {"num_attention_heads": 3}, "cannot be divided among 3"),
        ("bert", {"layer_norm_eps": -1}, "layer_norm_eps must be a number above 0"),
        ("bert", {"id2label": {"0": "a", "2": "b"}}, "no name for label 1"),
        ("roberta", {"pad_token_id": 129}, "leaves no position"),
        ("deberta-v2", {"conv_kernel_size": 3}, "conv_kernel_size 3 is not supported"),
        ("deberta-v2", {"share_att_key": False}, "share_att_key false is not supported"),
        ("deberta-v2", {"position_biased_input": None}, "position_biased_input is missing"),
        ("deberta-v2", {"pos_att_type": "c2p"}, 'pos_att_type "c2p" is not supported'),
        ("deberta-v2", {"embedding_size": 8}, "embedding_size 8 is not supported"),
        ("deberta-v2", {"position_buckets": 300}, "position_buckets must be"),
        ("modernbert", {"classifier_pooling": "max"}, '"max" is not supported'),
        ("modernbert", {"layer_types": ["full_attention"]}, "each of the 3 layers"),
        ("modernbert", {"layer_types": ["chunked_attention"] * 3}, '"chunked_attention" is not supported'),
        ("modernbert", {"rope_parameters": {"full_attention": {"rope_type": "yarn"}}}, '"yarn" is not'),
        ("modernbert", {"rope_parameters": {"rope_theta": 5}}, "rope_parameters"),
        ("modernbert", {"rope_scaling": {"type": "linear", "factor": 2}}, "rope_scaling"),
    ],
)
def test_a_config_that_cannot_be_followed_is_refused_by_name(copy, name, changes, message):
    model = copy(f"{name}-token")
    model.configure(**changes)
    refusal = model.refusal()
    assert "config.json: " in refusal
    assert message in refusal


@pytest.mark.parametrize(
    ("name", "changes", "message"),
    [
        ("bert-token", {"vocab_size": 601}, "has shape [600, 16], but config.json calls for [601, 16]"),
        ("bert-token", {"intermediate_size": 24}, "bert.encoder.layer.0.intermediate.dense.weight has shape"),
        ("bert-token", {"num_hidden_layers": 3}, "lacks tensor encoder.layer.2."),
        ("bert-token", {"num_hidden_layers": 1}, "has tensor bert.encoder.layer.1."),
        ("bert-token", {"id2label": {"0": "a"}}, "classifier.weight has shape [2, 16]"),
        ("bert-token", {"architectures": ["BertForMaskedLM"]}, "lacks tensor cls.predictions."),
        ("bert-masked", {"tie_word_embeddings": False}, "lacks tensor cls.predictions.decoder.weight"),
        ("modernbert-token", {"mlp_bias": True}, "lacks tensor layers.0.mlp.Wi.bias"),
        ("modernbert-sequence", {"mlp_bias": False}, "has tensor model.layers.0.mlp.Wi.bias"),
    ],
)
def test_weights_of_another_model_are_refused(copy, name, changes, message):
    model = copy(name)
    model.configure(**changes)
    refusal = model.refusal()
    assert f"{WEIGHTS}: " in refusal
    assert message in refusal


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"dtype": "I16"}, "is I16, which is not supported"),
        ({"dtype": "Q4"}, 'dtype "Q4" is unknown'),
        ({"dtype": "F32"}, "4 bytes do not fit F32 of shape [2]"),
        ({"shape": [1, 2]}, "has shape [1, 2]"),
        ({"shape": [-2]}, "shape is damaged"),
        ({"shape": [2**32, 2**32], "data_offsets": [0, 0]}, "do not fit"),
        ({"data_offsets": [4, 0]}, "data_offsets are damaged"),
        ({"data_offsets": [2**40, 2**40 + 4]}, "past the end of the file"),
        ({"data_offsets": [2, 6]}, "does not start where"),
    ],
)
def test_a_damaged_entry_is_named(copy, changes, message):
    model = copy()
    header, body = model.read()
    header[BIAS] |= changes
    model.write(header, body)
    refusal = model.refusal()
    assert f"{WEIGHTS}: tensor {BIAS}" in refusal
    assert message in refusal


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda _: b"", "is cut short"),
        (lambda data: data[:100], "is cut short inside its header"),
        (lambda data: data[:-1], "1 bytes past the end of the file, which is cut short"),
        (lambda data: data + b"more", "4 bytes that belong to no tensor"),
        (lambda data: data[:8] + b"x" + data[9:], "header is damaged"),
        (lambda _: b"<!DOCTYPE html><title>Sign in</title>", "is not a safetensors file"),
        (lambda _: b"version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
    ],
)
def test_a_damaged_file_is_named(copy, change, message):
    model = copy()
    model.weights.write_bytes(change(model.weights.read_bytes()))
    refusal = model.refusal()
    assert f"{WEIGHTS}: " in refusal
    assert message in refusal


def test_weights_that_are_not_numbers_give_no_score(copy):
    model = copy()
    header, body = model.read()
    start = header["bert.embeddings.LayerNorm.bias"]["data_offsets"][0]
    model.write(header, body[:start] + struct.pack("<e", float("nan")) + body[start + 2 :])
    assert "its weights are damaged" in model.refusal()


def test_a_pickle_is_never_read(copy):
    model = copy()
    model.weights.rename(model.folder / "pytorch_model.bin")
    assert "only as a pickle (pytorch_model.bin)" in model.refusal()
    (model.folder / "pytorch_model.bin").unlink()
    assert "has no weights" in model.refusal()


def test_an_index_must_agree_with_its_shards(copy):
    model = copy("bert-sequence")
    shards = json.loads((model.folder / INDEX).read_text())["weight_map"]
    shard = shards[BIAS]
    model.configure(INDEX, weight_map=shards | {"extra.weight": shard})
    assert f"{shard}: lacks tensor extra.weight" in model.refusal()
    model.configure(INDEX, weight_map=shards | {BIAS: f"../model/{shard}"})
    assert f"{BIAS} is not placed in a file of this directory" in model.refusal()
    shutil.copy(model.folder / shard, model.folder / "twin.safetensors")
    model.configure(INDEX, weight_map=shards | {"extra.weight": "twin.safetensors"})
    assert "is given twice" in model.refusal()
    (model.folder / shard).unlink()
    assert f"{shard}: No such file" in model.refusal()


@pytest.mark.parametrize("name", ["roberta-masked", "modernbert-sequence"])
def test_no_change_to_the_config_or_the_header_crashes(copy, name):
    model, draw = copy(name), random.Random(name)
    config, (header, body) = json.loads((model.folder / "config.json").read_text()), model.read()
    values = [
        None,
        True,
        -1,
        0,
        1,
        2,
        16,
        0.5,
        2**24,
        2**63,
        1e300,
        "",
        "F32",
        [],
        [0],
        [0, 0],
        {},
        {"0": {}},
    ]
    for _ in range(25):
        changed = config | {draw.choice(list(config)): draw.choice(values)}
        (model.folder / "config.json").write_text(json.dumps(changed))
        assert run(model.folder, TOKENS).returncode in (0, 1), changed
    (model.folder / "config.json").write_text(json.dumps(config))
    for tensor in draw.sample(sorted(header.keys() - {"__metadata__"}), 20):
        entry = header[tensor] | {draw.choice(["dtype", "shape", "data_offsets"]): draw.choice(values)}
        model.write(header | {tensor: entry}, body)
        assert tensor in model.refusal()
