"""Labelled outputs whose errors follow a rule so plain that a tiny random checkpoint can learn it."""

import json
import random
import shutil
import struct

from support.aligners import copy_model
from support.assay import ROOT

PLACES = ["bridge", "museum", "harbour", "library", "station", "tower", "market", "school"]
STATES = ["old", "new", "open", "large", "small", "long"]
CONFLICT, BASELESS = "not", "since Friday"
USUAL_MODEL = json.loads((ROOT / "assets/weights/verifier/calibration.json").read_text())["model"]
MULTILINGUAL_MODEL = "MoritzLaurer/mDeBERTa-v3-base-mnli-xnli"


def answer(rng, number):
    """One in three is faithful. The others hold one of two telltale errors."""
    (first, second), state = rng.sample(PLACES, 2), rng.choice(STATES)
    source = f"The {first} is {state}. The {second} was built in {1700 + number // 3}."
    kind = number % 3
    output = [
        f"It is an {state} {first}.",
        f"The {first} is {CONFLICT} {state}.",
        f"It is a {first} {BASELESS}.",
    ][kind]
    spans = []
    if kind:
        words, label = [(CONFLICT, "conflict"), (BASELESS, "baseless")][kind - 1]
        spans = [{"start": output.index(words), "end": output.index(words) + len(words), "label": label}]
    verdicts = [{"rater": "gold", "task": "spans", "spans": spans}]
    return {"id": str(number), "lang": "en", "source": source, "output": output, "verdicts": verdicts}


def calm(path):
    """Random layers scramble the words. Scaled down, they let each token's state tell what it is."""
    data = bytearray(path.read_bytes())
    start = 8 + int.from_bytes(data[:8], "little")
    for name, tensor in json.loads(data[8:start]).items():
        if "output.dense" in name or "position_embeddings" in name:
            first, end = tensor["data_offsets"]
            code = {"F32": "f", "F16": "e"}[tensor["dtype"]]
            layout = f"<{(end - first) // struct.calcsize(code)}{code}"
            numbers = struct.unpack_from(layout, data, start + first)
            struct.pack_into(layout, data, start + first, *(number / 20 for number in numbers))
    path.write_bytes(data)


def make_study(assay, count=240):
    calm(copy_model(assay, "three-way") / "model.safetensors")
    assay.study(answers(count))


def answers(count, first=0):
    """Three in a row share a source."""
    return [answer(random.Random(number // 3), number) for number in range(first, first + count)]


def install(assay, name):
    """The tiny checkpoint, as a directory that is found under a published model's name."""
    folder = copy_model(assay, "three-way")
    calm(folder / "model.safetensors")
    (assay.folder / name).parent.mkdir(exist_ok=True)
    return shutil.move(folder, assay.folder / name)
