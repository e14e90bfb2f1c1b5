"""Runs checkpoints through the encode driver, and compares them with what transformers gave."""

import json
import os
import subprocess

from support.assay import BUILD, ROOT, SANITIZER_STATUS

MODELS = ROOT / "tests/fixtures/models"


def read_lines(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def run(folder, sequences, *options):
    sanitizers = dict.fromkeys(["ASAN_OPTIONS", "UBSAN_OPTIONS"], f"exitcode={SANITIZER_STATUS}")
    return subprocess.run(
        [BUILD / "tests/drivers/encode", folder, *options],
        input="".join(sequence + "\n" for sequence in sequences),
        env=os.environ | sanitizers,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        timeout=300,
    )


def encode(folder, sequences, *options):
    """The model's shape, and each sequence's states and logits."""
    result = run(folder, sequences, *options)
    assert result.returncode == 0, result.stderr
    shape, *outputs = map(json.loads, result.stdout.splitlines())
    return shape, outputs


def largest_difference(rows, sample):
    return max(
        abs(rows[row][str(column)] - value)
        for row, values in zip(sample["rows"], sample["values"], strict=True)
        for column, value in zip(sample["columns"], values, strict=True)
    )


def differences(folder, cases, *options):
    """The largest difference from the stored samples, for each kind of output."""
    sequences = [case["tokens"] for case in cases]
    kinds = [kind for kind in ("states", "first_layer", "logits") if kind in cases[0]]
    columns = "columns=" + ",".join({str(column) for kind in kinds for column in cases[0][kind]["columns"]})
    _, outputs = encode(folder, sequences, columns, *options)
    if "first_layer" in kinds:
        _, early = encode(folder, sequences, columns, "layers=1", *options)
        for output, first in zip(outputs, early, strict=True):
            output["first_layer"] = first["states"]
    pairs = list(zip(outputs, cases, strict=True))
    return {
        kind: max(largest_difference(output[kind], case[kind]) for output, case in pairs) for kind in kinds
    }
