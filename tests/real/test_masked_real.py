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


def test_the_default_exact_call_on_a_word_equals_transformers(assay):
    [word] = ask(assay, "masked", EXPECTED["row"] | {"focus": [{"start": 0, "end": 1}]})["words"]
    check_words([word], EXPECTED)


def test_the_shipped_projection_supports_a_paraphrase_better_than_an_invention(assay):
    row = {
        "source": "The bridge opened in 1932, after eight years of work. It carries four lanes.",
        "output": "Opened in 1932, the bridge has four lanes. Norwegian volunteers paint its towers yearly.",
    }
    words = ask(assay, "masked", row)["words"]
    words = {row["output"][word["start"] : word["end"]]: word for word in words}
    assert words["1932"]["evidence"][0]["start"] == row["source"].index("1932")
    faithful, invented = (
        sum(words[word]["support"] for word in group)
        for group in (("bridge", "four", "lanes"), ("Norwegian", "volunteers", "towers"))
    )
    assert faithful > invented
