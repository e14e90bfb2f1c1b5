"""The default encoder's exact calls are those that transformers gives."""

import pytest
from support.masked import ask, check_words, expectations

ORIGIN, EXPECTED = expectations("ModernBERT-base")


@pytest.fixture(autouse=True)
def _cache(assay, model):
    folder = model(ORIGIN["model"])
    if folder.name != ORIGIN["revision"]:
        pytest.skip(f"the stored cosines are those of revision {ORIGIN['revision']}")
    assay.env["HF_HUB_CACHE"] = str(folder.parents[2])


def test_the_exact_mode_equals_transformers(assay):
    words = ask(assay, "masked", EXPECTED["row"], "--option=mode=exact")["words"]
    assert len(words) == 6
    check_words(words, EXPECTED)
