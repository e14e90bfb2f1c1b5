"""Published tokenizers on the texts of RAGTruth and Camellia, against the `tokenizers` library itself.

Each tokenizer takes its own tenth of the texts, or with ASSAY_ALL_TEXTS=1 all of them, which takes minutes.
"""

import http.client
import os
import random
import sys
import urllib.request
from pathlib import Path

import pytest
from support import tokens
from support.assay import BUILD, Assay

REVISIONS = {
    "google-bert/bert-base-uncased": "86b5e0934494bd15c9632b12f734a8a67f723594",
    "google-bert/bert-base-multilingual-cased": "3f076fdb1ab68d5b2880cb87a0886f315b8146f8",
    "FacebookAI/roberta-base": "e2da8e2f811d1448a5b465c236feacd80ffbac7b",
    "FacebookAI/xlm-roberta-base": "e73636d4f797dec63c3081bb6ed5c7b0bb3f2089",
    "answerdotai/ModernBERT-base": "8949b909ec900327062f0ebf497f51aef5e6f0c8",
    "cross-encoder/nli-deberta-v3-base": "6c749ce3425cd33b46d187e45b92bbf96ee12ec7",
}


@pytest.fixture(scope="module")
def library():
    sys.path.append(str(BUILD / "reference/packages"))
    return pytest.importorskip("tokenizers", reason="`make test-real` could not install `tokenizers`")


def tokenizer_folder(name):
    """The model's folder in the cache, or else one that holds just its tokenizer.json."""
    home = Path(os.environ.get("HF_HOME", Path.home() / ".cache/huggingface"))
    cached = home / "hub" / f"models--{name.replace('/', '--')}" / "snapshots" / REVISIONS[name]
    fetched = BUILD / "reference/tokenizers" / REVISIONS[name]
    for folder in (cached, fetched):
        if (folder / "tokenizer.json").exists():
            return folder
    if os.environ.get("HF_HUB_OFFLINE") == "1":
        pytest.skip(f"the tokenizer of {name} is not here, and HF_HUB_OFFLINE is set")
    endpoint = os.environ.get("HF_ENDPOINT", "https://huggingface.co").rstrip("/")
    try:
        with urllib.request.urlopen(
            f"{endpoint}/{name}/resolve/{REVISIONS[name]}/tokenizer.json", timeout=60
        ) as reply:
            contents = reply.read()
    except (OSError, http.client.HTTPException) as error:
        pytest.skip(f"the tokenizer of {name} cannot be had: {error}")
    fetched.mkdir(parents=True, exist_ok=True)
    (fetched / "part").write_bytes(contents)
    (fetched / "part").rename(fetched / "tokenizer.json")
    return fetched


def strings(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for part in value.values() if isinstance(value, dict) else value:
            yield from strings(part)


@pytest.fixture(scope="module")
def cases(tmp_path_factory, data):
    """Each different string of the items, 300 pairs of them, and some awkward texts."""
    assay, texts = Assay(tmp_path_factory.mktemp("texts")), set()
    for name in ("ragtruth", "camellia"):
        assay.run("import", f"{name}.assay", data(name))
        texts.update(strings([item | {"id": None} for item in assay.items(f"{name}.assay")]))
    texts, chance = sorted(texts), random.Random(1)
    assert len(texts) > 30_000
    pairs = [chance.sample(texts, 2) for _ in range(300)]
    return [[text] for text in texts] + pairs + tokens.random_cases(seed=2, count=500)


@pytest.mark.parametrize("name", REVISIONS)
def test_ids_and_offsets_equal_the_librarys(library, cases, name):
    folder = tokenizer_folder(name)
    if not os.environ.get("ASSAY_ALL_TEXTS"):
        cases = cases[list(REVISIONS).index(name) :: 10]
    expected = tokens.library_tokens(library.Tokenizer.from_file(str(folder / "tokenizer.json")), cases)
    found = tokens.assay_tokens(folder, cases)
    different = [case for case, ours, theirs in zip(cases, found, expected, strict=True) if ours != theirs]
    print(f"{name}: {len(cases)} cases, {sum(line.count('[') - 1 for line in found)} tokens")
    assert not different, f"{len(different)} differ, such as {min(different, key=lambda c: len(str(c)))!a}"
