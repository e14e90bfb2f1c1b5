"""The tiny checkpoints of the `nli` and `ot` scorers, and what transformers and POT gave."""

import json
import shutil

import pytest

from support.assay import ROOT

FOLDER = ROOT / "tests/fixtures/aligners"
VERIFIER_MODEL = json.loads((ROOT / "assets/weights/verifier/calibration.json").read_text())["model"]
PLAIN_OT = ["epsilon=0.1", "tau=0.01", "smooth=0"]  # as the references were made


def expectations(name):
    return [json.loads(line) for line in (FOLDER / f"{name}.jsonl").read_text().split("\n") if line]


def copy_model(assay, name):
    folder = shutil.copytree(FOLDER / name, assay.folder / name)
    shutil.copy(ROOT / "tests/fixtures/classifiers/tagger/tokenizer.json", folder)
    return folder


def replies(assay, scorer, rows, *options):
    requests = "".join(json.dumps({"id": "o", "kind": "output"} | row) + "\n" for row in rows)
    result = assay.run("worker", scorer, *(f"--option={option}" for option in options), stdin=requests)
    return [json.loads(line) for line in result.stdout.split("\n") if line]


def texts(text, parts):
    return [text[part["start"] : part["end"]] for part in parts]


def check_inferences(assay, scorer, cases):
    rows = [{"source": case["source"], "output": case["output"]} for case in cases]
    found = replies(assay, scorer, rows, "precision=float")
    for case, reply in zip(cases, found, strict=True):
        assert reply["words"]
        for word in reply["words"]:
            for label in ("entailment", "contradiction"):
                assert word.get(label) == pytest.approx(case["chances"].get(label), abs=2e-4)
    return found


def check_alignment(assay, scorer, case):
    [reply] = replies(assay, scorer, [case["row"]], *PLAIN_OT, "precision=float", f"window={case['window']}")
    for word, expected in zip(reply["words"], case["words"], strict=True):
        assert [word["start"], word["end"]] == expected["range"]
        assert word["support"] == pytest.approx(expected["sent"], abs=2e-4)
        assert [[e["start"], e["end"], e["score"]] for e in word["evidence"]] == [
            [start, end, pytest.approx(mass, abs=2e-4)] for start, end, mass in expected["evidence"]
        ]
    return reply
