"""Puts batches to a model under test through the subject driver, and makes tiny models that can read text."""

import json
import os
import shutil
import subprocess

from support.assay import BUILD
from support.encoder import MODELS, read_lines

TINY = {stored["model"]: stored for stored in read_lines(MODELS / "likelihoods.jsonl")}


def tiny_model(folder, name):
    """A copy of one of TINY in the folder, with its tokenizer."""
    shutil.copytree(MODELS / name, folder / name)
    shutil.copy(MODELS / "tokenizers" / TINY[name]["tokenizer"] / "tokenizer.json", folder / name)
    return folder / name


def call(assay, model, name, lines, *options, status=0):
    """The results, or with another status than 0 the message."""
    result = subprocess.run(
        [BUILD / "tests/drivers/subject", os.fspath(model), name, *options],
        env=assay.env,
        input="".join(json.dumps(line) + "\n" for line in lines),
        capture_output=True,
        encoding="utf-8",
        timeout=600,
    )
    assert result.returncode == status, result.stderr
    return result.stderr if status else [json.loads(line) for line in result.stdout.split("\n") if line]


def logprobs(result):
    return [logprob for _, _, logprob in result["tokens"]]


def differences(assay, model, cases, *options):
    """How far each token's log probability is from the stored one."""
    results = call(assay, model, "likelihood", cases, *options)
    return [
        abs(found - stored)
        for result, case in zip(results, cases, strict=True)
        for found, stored in zip(logprobs(result), case["logprobs"], strict=True)
    ]
