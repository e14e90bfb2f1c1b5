"""Studies that are full of secrets, and a way to work in them without a screen."""

import json
import shutil
import subprocess

from support.assay import BUILD

# Each stands for something that a blind annotator must not learn. All are in lower case.
SECRETS = (
    "zmodel",
    "zset",
    "zmeta",
    "zprompt",
    "zreason",
    "zscorer",
    "zcolleague",
    "zunpacked",
    "verfy_result",
    "answer2>answer3",
    "gold",
)
SOURCE, OUTPUT = "The ferry sails at nine.", "Ferry leaves at noon."


def question(number):
    return {
        "id": f"q{number}",
        "set": "zset",
        "question": f"Which tide is number {number}?",
        "references": ["The neap tide."],
        "candidates": [{"text": f"Tide {c}", "model": f"zmodel-{c}"} for c in "xyz"],
        "meta": {"verfy_result": "Answer2>Answer3>Answer1", "origin": f"zmeta{number % 2}"},
        "verdicts": [
            {"rater": "gold", "task": "rank", "ranks": [3, 1, 2], "reason": f"zreason {number}"},
            {"rater": "zscorer", "task": "rank", "scores": [0.125, 0.875, 0.5]},
        ],
    }


def output(number):
    words = [
        {"start": a, "end": b, "support": 0.5, "evidence": [{"start": 4, "end": 9}]}
        for a, b in ((0, 5), (16, 20))
    ]
    span = {"start": 16, "end": 20, "label": "conflict", "reason": "zreason"}
    return {
        "id": f"o{number}",
        "set": "zset",
        "source": SOURCE,
        "output": OUTPUT,
        "prompt": "zprompt",
        "meta": {"model": "zmodel", "origin": f"zmeta{number % 2}"},
        "verdicts": [{"rater": "gold", "task": "spans", "spans": [span]}]
        + [
            {"rater": f"zscorer{n}", "task": "spans", "spans": [], "words": words, "note": "zreason"}
            for n in (1, 2)
        ],
    }


def work(assay, study, person, task, *steps):
    """Takes the steps that tests/drivers/annotator.c lists; a dict is an answer."""
    steps = [step if isinstance(step, str) else json.dumps(step) for step in steps]
    command = [BUILD / "tests/drivers/annotator", study, person, task, *steps]
    result = subprocess.run(
        command, cwd=assay.folder, env=assay.env, capture_output=True, text=True, timeout=60
    )
    assert result.returncode == 0, result.stderr


def pack(assay, study, person="a1", *flags, name=None):
    name = name or f"{person}.assay"
    assay.run("pack", study, "--for", person, "-o", name, *flags)
    return name


def copy(assay, study, name):
    shutil.copyfile(assay.folder / study, assay.folder / name)
    return name


def text(assay, study, *flags):
    return assay.run("export", study, *flags).stdout


def leaks(shown):
    return [secret for secret in SECRETS if secret in shown.lower()]
