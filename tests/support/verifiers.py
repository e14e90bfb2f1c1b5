"""A tiny verifier with set behaviour: which words mean the same, and what it says of any claim."""

import json
import shutil

from support.aligners import copy_model
from support.assay import Assay

FLAG_NOTHING = ["--option=baseless_threshold=1", "--option=conflict_threshold=1"]
FLAG_ALL = ["--option=baseless_threshold=0.001", "--option=conflict_threshold=0.001"]
SYNONYMS = {"times": "hours", "plots": "space"}


def make_model(assay: Assay, finding: str) -> dict[str, bytes]:
    """The files of a checkpoint whose layers do little, and whose sentence head always gives that label."""
    folder = copy_model(assay, "three-way")
    files = {path.name: path.read_bytes() for path in folder.iterdir()}
    shutil.rmtree(folder)
    data, config = bytearray(files["model.safetensors"]), json.loads(files["config.json"])
    start = 8 + int.from_bytes(data[:8], "little")
    tensors = {
        name: memoryview(data)[start + entry["data_offsets"][0] : start + entry["data_offsets"][1]].cast("f")
        for name, entry in json.loads(data[8:start]).items()
        if name != "__metadata__"
    }
    for name, numbers in tensors.items():
        if "output.dense" in name or "position_embeddings" in name or "token_type" in name:
            for index, number in enumerate(numbers):
                numbers[index] = number / 100
    ids, width = json.loads(files["tokenizer.json"])["model"]["vocab"], config["hidden_size"]
    words = tensors["bert.embeddings.word_embeddings.weight"]
    for word, other in SYNONYMS.items():
        words[ids[word] * width : (ids[word] + 1) * width] = words[
            ids[other] * width : (ids[other] + 1) * width
        ]
    [row] = [int(number) for number, label in config["id2label"].items() if label == finding]
    tensors["classifier.bias"][row] = 30
    return files | {"model.safetensors": bytes(data)}


def train_briefly(assay: Assay, scorer: str) -> None:
    """Writes weights to `w`. Every second answer is a conflict from end to end."""
    rows = []
    for number in range(40):
        output = f"The library is {'not ' * (number % 2)}free."
        spans = [{"start": 0, "end": len(output), "label": "conflict"}] * (number % 2)
        verdicts = [{"rater": "gold", "task": "spans", "spans": spans}]
        source = f"The library is free for {number} hours."
        rows.append(
            {"id": str(number), "lang": "en", "source": source, "output": output, "verdicts": verdicts}
        )
    assay.run(
        "train",
        assay.study(rows, "training.assay"),
        scorer,
        "-o",
        "w",
        "--option=validation=10",
        "--option=start=none",
    )
