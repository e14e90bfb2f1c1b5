"""The tiny encoders for `masked`, and the comparison with what transformers gave."""

import json
import shutil

import pytest

from support.assay import ROOT

FOLDER = ROOT / "tests/fixtures/masked"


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
    """Each word has the support and the evidence of its best subword."""
    assert words
    for word in words:
        own = [best for start, end, best in expected["tokens"] if start < word["end"] and word["start"] < end]
        best = max(own, key=lambda places: places[0][1])
        assert word["support"] == pytest.approx(best[0][1], abs=2e-4)
        assert [[e["end"], e["score"]] for e in word["evidence"]] == [
            [end, pytest.approx(cosine, abs=2e-4)] for end, cosine in best
        ]
