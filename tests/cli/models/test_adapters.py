"""An adapter that PEFT wrote gives PEFT's outputs, and a damaged, foreign or unsupported one is refused."""

import json
import math
import shutil
import struct

import pytest
from support.encoder import MODELS, differences, encode, read_lines, run

ADAPTERS = MODELS.parent / "adapters"
CONFIG, WEIGHTS = "adapter_config.json", "adapter_model.safetensors"
QUERY = "base_model.model.bert.encoder.layer.0.attention.self.query"


def base_of(folder):
    return MODELS / json.loads((folder / CONFIG).read_text())["base_model_name_or_path"]


def configure(folder, **changes):
    (folder / CONFIG).write_text(json.dumps(json.loads((folder / CONFIG).read_text()) | changes))


def rename(folder, old, new):
    data = (folder / WEIGHTS).read_bytes()
    end = 8 + struct.unpack_from("<Q", data)[0]
    header = data[8:end].replace(old.encode(), new.encode())
    (folder / WEIGHTS).write_bytes(struct.pack("<Q", len(header)) + header + data[end:])


def refusal(folder, model="bert-sequence"):
    result = run(MODELS / model, ["5 6 7"], f"adapter={folder}")
    assert result.returncode == 1, result.stderr
    assert str(folder) in result.stderr
    return result.stderr


@pytest.fixture
def adapter(tmp_path):
    return shutil.copytree(ADAPTERS / "bert", tmp_path / "adapter")


@pytest.mark.parametrize("folder", sorted(ADAPTERS.iterdir()), ids=lambda folder: folder.name)
def test_outputs_equal_those_of_peft(folder):
    cases = read_lines(folder / "expected.jsonl")
    assert max(differences(base_of(folder), cases, f"adapter={folder}").values()) < 1e-4


def test_int8_quantises_the_merged_weights():
    folder = ADAPTERS / "deberta-v2"
    cases = read_lines(folder / "expected.jsonl")
    merged = differences(base_of(folder), cases, "int8", f"adapter={folder}")["states"]
    assert 0 < merged < differences(base_of(folder), cases, "int8")["states"] / 5


def test_a_new_head_takes_its_labels_from_a_config_beside_it(tmp_path):
    folder = shutil.copytree(ADAPTERS / "bert-new-head", tmp_path / "adapter")
    shape, _ = encode(base_of(folder), [], f"adapter={folder}")
    assert (shape["head"], shape["labels"]) == ("token", ["a", "b", "c", "d"])
    (folder / "config.json").unlink()
    assert encode(base_of(folder), [], f"adapter={folder}")[0]["labels"] == [f"LABEL_{i}" for i in range(4)]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"use_dora": True}, "use_dora true is not supported"),
        ({"peft_type": "IA3"}, 'peft_type "IA3" is not supported'),
        ({"bias": "all"}, 'bias "all" is not supported'),
        ({"alpha_pattern": {"query": 2}}, "alpha_pattern"),
        ({"layer_replication": [[0, 2]]}, "layer_replication"),
        ({"init_lora_weights": "pissa_niter_4"}, '"pissa_niter_4" is not supported'),
        ({"lora_alpha": None}, "lora_alpha must be a number"),
        ({"r": 8}, "has rank 3, but adapter_config.json says 8"),
    ],
)
def test_a_config_that_cannot_be_followed_is_refused_by_name(adapter, changes, message):
    configure(adapter, **changes)
    assert message in refusal(adapter)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (f"{QUERY}.lora_B.weight", "other", "lacks tensor bert.encoder.layer.0.attention.self.query.lora_B"),
        (f"{QUERY}.lora_A.weight", "other", "lacks tensor bert.encoder.layer.0.attention.self.query.lora_A"),
        (f"{QUERY}.lora_A.weight", f"{QUERY}.lora_magnitude_vector", "query.lora_"),
        ("layer.1.", "layer.2.", "is no linear layer; use it with bert-sequence"),
        ("intermediate.dense", "attention.self.key", "has shape [16, 16] and not [20, 16]"),
        ("model.classifier.bias", "model.bert.encoder.layer.7.bias", "layer.7.bias does not exist"),
    ],
)
def test_tensors_that_have_no_place_are_refused(adapter, old, new, message):
    rename(adapter, old, new)
    assert message in refusal(adapter)


@pytest.mark.parametrize(
    ("model", "message"), [("roberta-sequence", "does not fit this model"), ("gpt2-causal", "for encoders")]
)
def test_another_familys_adapter_is_refused(adapter, model, message):
    assert message in refusal(adapter, model)


def test_damaged_files_are_refused(adapter):
    data = (adapter / WEIGHTS).read_bytes()
    for damaged, message in [
        (data[:-1], "cut short"),
        (data[:100], "cut short"),
        (data[:3], "is not a safetensors file"),
        (data[:-4] + struct.pack("<f", math.nan), "not finite"),
    ]:
        (adapter / WEIGHTS).write_bytes(damaged)
        assert message in refusal(adapter)
    (adapter / CONFIG).write_text("{")
    assert "is not a JSON object" in refusal(adapter)
    (adapter / WEIGHTS).rename(adapter / "adapter_model.bin")
    assert f"has no {WEIGHTS}" in refusal(adapter)


def test_a_scorer_uses_the_adapter_and_notices_when_it_changes(assay):
    model = shutil.copytree(MODELS / "deberta-v2-token", assay.folder / "model")
    shutil.copy(MODELS / "tokenizers/bert/tokenizer.json", model)
    folder = shutil.copytree(ADAPTERS / "deberta-v2-token", assay.folder / "adapter")
    study = assay.study([{"id": "a", "source": "The mill is old.", "output": "The mill is new."}])

    def supports(*flags):
        assay.run("score", study, "classifier:model", "--as=c", *flags)
        return [word["support"] for word in assay.verdicts(study, "c")[0]["words"]]

    plain = supports()
    assert supports("--option=adapter=adapter") != pytest.approx(plain, abs=1e-3)
    adapted = supports("--option=adapter=adapter")
    configure(folder, lora_alpha=1)
    assert supports("--option=adapter=adapter") != pytest.approx(adapted, abs=1e-3)


def test_an_adapter_without_a_model_is_refused(assay, adapter):
    study = assay.study([{"id": "a", "source": "The mill is old.", "output": "The mill is new."}])
    result = assay.run("score", study, "graded", "--option=nli=off", f"--option=adapter={adapter}", status=2)
    assert "adapter needs a local model" in result.stderr


def test_an_adapter_for_another_model_of_the_same_size_is_refused(assay):
    cached, commit = assay.folder / "hub/models--owner--tagger", "a" * 40
    model = shutil.copytree(MODELS / "deberta-v2-token", cached / "snapshots" / commit)
    shutil.copy(MODELS / "tokenizers/bert/tokenizer.json", model)
    (cached / "refs").mkdir()
    (cached / "refs/main").write_text(commit)
    folder = shutil.copytree(ADAPTERS / "deberta-v2-token", assay.folder / "adapter")
    study = assay.study([{"id": "a", "source": "The mill is old.", "output": "The mill is new."}])
    command = ["score", study, "classifier:owner/tagger", "--option=adapter=adapter"]
    assay.env["HF_HUB_CACHE"] = str(cached.parent)
    configure(folder, base_model_name_or_path="owner/other")
    assert "was trained on owner/other, and not on" in assay.run(*command, status=1).stderr
    configure(folder, base_model_name_or_path="former-owner/tagger")
    assay.run(*command)


@pytest.mark.parametrize("scorer", ["nli", "claims"])
def test_scorers_of_entailment_take_an_adapter(assay, scorer):
    model = shutil.copytree(MODELS / "deberta-v2-sequence", assay.folder / "model")
    shutil.copy(MODELS / "tokenizers/bert/tokenizer.json", model)
    study = assay.study([{"id": "a", "source": "The mill is old.", "output": "The mill is new."}])
    command = [f"{scorer}:model", *(["--option=task=spans"] if scorer == "claims" else [])]
    assay.run("score", study, *command, "--as=plain")
    assay.run("score", study, *command, "--as=tuned", f"--option=adapter={ADAPTERS / 'deberta-v2'}")
    [plain], [tuned] = assay.verdicts(study, "plain"), assay.verdicts(study, "tuned")
    assert [word["support"] for word in tuned["words"]] != [word["support"] for word in plain["words"]]
