"""Published models give each token the log probability that a plain loop over transformers gave."""

import pytest
from support.encoder import MODELS, read_lines
from support.llm import add_endpoint
from support.subject import call, differences

PUBLISHED = read_lines(MODELS / "published-likelihoods.jsonl")


@pytest.mark.parametrize("stored", PUBLISHED, ids=lambda stored: stored["model"].split("@")[0])
def test_likelihoods_equal_those_of_transformers(assay, model, stored):
    found = differences(assay, model(stored["model"]), stored["cases"])
    print(stored["model"], len(found), max(found))
    assert max(found) < 1e-3


def test_llama_server_gives_options_and_is_known_to_ignore_echo(assay, llama):
    add_endpoint(assay, llama.url, name="llama", concurrency=1)
    question = {"prompt": "Is snow cold? Answer Yes or No.", "options": ["Yes", "No"]}
    (odds,) = call(assay, "@llama", "choose", [question])
    assert sum(odds["probabilities"]) == pytest.approx(1)
    assert 0.1 < odds["mass"] <= 1
    assert "ignores `echo`" in call(assay, "@llama", "likelihood", [{"text": "Snow is cold."}], status=1)
