"""The tiny classifiers, and what transformers gave for them and for a published one."""

import json

import pytest

from support.assay import ROOT

FOLDER = ROOT / "tests/fixtures/classifiers"


def expectations(name):
    return [json.loads(line) for line in (FOLDER / f"{name}.jsonl").read_text().split("\n") if line]


def about(spans):
    return [span | {"score": pytest.approx(span["score"], abs=1e-3)} for span in spans]


def highlighted(output, spans):
    """The text of each stretch that the spans cover; those that touch are one."""
    stretches = []
    for span in spans:
        if stretches and span["start"] <= stretches[-1][1]:
            stretches[-1][1] = span["end"]
        else:
            stretches.append([span["start"], span["end"]])
    return [output[start:end] for start, end in stretches]
