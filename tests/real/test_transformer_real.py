"""Published checkpoints give what transformers gave for the same token ids."""

import pytest
from support.encoder import MODELS, differences, read_lines

PUBLISHED = read_lines(MODELS / "published.jsonl")


@pytest.mark.parametrize("stored", PUBLISHED, ids=lambda stored: stored["model"])
def test_outputs_equal_those_of_transformers(model, stored):
    found = differences(model(f"{stored['model']}@{stored['revision']}"), stored["cases"])
    print(stored["model"], found)
    assert max(found.values()) < 1e-3
