"""The tiny encoders for `masked`, and the comparison with what transformers gave."""

import json
import re
import shutil

import pytest

from support.assay import ROOT

FOLDER = ROOT / "tests/fixtures/masked"
# The tiny encoders have no adapter, and what transformers gave is in float.
AS_IS = ("--option=as_is=yes", "--option=precision=float")


def expectations(name):
    return [json.loads(line) for line in (FOLDER / f"{name}.jsonl").read_text().split("\n") if line]


def install(assay, name="modernbert"):
    """Puts a tiny encoder in the user's folder, and returns the scorer's name."""
    folder = shutil.copytree(FOLDER / name, assay.folder / name)
    shutil.copy(ROOT / "tests/fixtures/models/tokenizers" / name / "tokenizer.json", folder)
    return f"masked:{name}"


def ask(assay, scorer, request, *flags):
    return json.loads(assay.run("worker", scorer, *flags, stdin=json.dumps(request) + "\n").stdout)


def check_words(words, expected):
    """Each word has the support of its best subword, whose first evidence is the nearest of its sentence."""
    assert words
    source = expected["row"]["source"]
    sentences = [len(re.findall("[.。]", source[: end - 1])) for _, end in expected["places"]]
    for word in words:
        own = [row for start, end, row in expected["tokens"] if start < word["end"] and word["start"] < end]
        cosines = max(own, key=max)
        assert word["support"] == pytest.approx(max(cosines), abs=2e-4)
        first = word["evidence"][0]
        cosine, sentence = max(
            (cosine, sentence)
            for cosine, sentence, (start, end) in zip(cosines, sentences, expected["places"], strict=True)
            if start < first["end"] and first["start"] < end
        )
        nearest = max(other for other, at in zip(cosines, sentences, strict=True) if at == sentence)
        assert cosine == pytest.approx(nearest, abs=2e-4)
