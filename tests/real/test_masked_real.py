"""The default encoder's exact calls are those that transformers and PEFT give with the shipped adapter."""

import pytest
from support.masked import ask, check_words, expectations

ORIGIN, EXPECTED = expectations("ModernBERT-base")
FLOAT = "--option=precision=float"


@pytest.fixture(autouse=True)
def _cache(assay, model):
    folder = model(ORIGIN["model"])
    if folder.name != ORIGIN["revision"]:
        pytest.skip(f"the stored cosines are those of revision {ORIGIN['revision']}")
    assay.env["HF_HUB_CACHE"] = str(folder.parents[2])


def test_the_exact_mode_equals_transformers(assay):
    words = ask(assay, "masked", EXPECTED["row"], "--option=mode=exact", FLOAT)["words"]
    assert len(words) == 6
    check_words(words, EXPECTED)


def test_the_exact_call_on_a_word_equals_transformers(assay):
    [word] = ask(assay, "masked", EXPECTED["row"] | {"focus": [{"start": 0, "end": 1}]}, FLOAT)["words"]
    check_words([word], EXPECTED)


@pytest.mark.parametrize("mode", ["fast", "exact"])
def test_the_shipped_adapter_flags_an_invention_and_not_a_paraphrase(assay, mode):
    row = {
        "source": "The bridge opened in 1932, after eight years of work. It carries four lanes.",
        "output": "Opened in 1932 after eight years of work, the bridge has four lanes. "
        "Norwegian volunteers paint its granite towers every spring.",
    }
    reply = ask(assay, "masked", row, f"--option=mode={mode}")
    words = {row["output"][word["start"] : word["end"]]: word for word in reply["words"]}
    for word in "1932", "eight", "lanes":
        assert words[word]["evidence"][0]["start"] == row["source"].index(word)
    flagged = " ".join(row["output"][span["start"] : span["end"]] for span in reply["spans"])
    assert "granite towers" in flagged and "1932" not in flagged and "eight" not in flagged
