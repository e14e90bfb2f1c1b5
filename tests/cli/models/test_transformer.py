"""Each family and head gives what transformers gave, on tiny random checkpoints."""

import pytest
from support.encoder import MODELS, differences, encode, read_lines, run

NAMES = sorted(path.parent.name for path in MODELS.glob("*/expected.jsonl"))
FAMILIES = ["bert", "distilbert", "roberta", "xlm-roberta", "modernbert", "deberta-v2"]


def cases(name):
    return read_lines(MODELS / name / "expected.jsonl")


def numbers(output):
    return [value for kind in ("states", "logits") for row in output[kind] for value in row.values()]


def test_every_family_has_every_head():
    assert {f"{family}-{head}" for family in FAMILIES for head in ("masked", "token", "sequence")} <= set(
        NAMES
    )


@pytest.mark.parametrize("name", NAMES)
def test_outputs_equal_those_of_transformers(name):
    found = differences(MODELS / name, cases(name))
    print(name, found)
    assert max(found.values()) < 1e-4


@pytest.mark.parametrize("options", [[], ["int8"]])
@pytest.mark.parametrize("name", ["bert-token", "roberta-sequence", "modernbert-token", "deberta-v2-token"])
def test_outputs_depend_on_neither_the_batch_nor_the_threads(name, options):
    sequences = [case["tokens"] for case in cases(name)]
    alone = [encode(MODELS / name, [sequence], "threads=1", *options)[1][0] for sequence in sequences]
    repeats = 45 if name == "roberta-sequence" else 2  # enough for more than one pass
    _, together = encode(MODELS / name, sequences[::-1] * repeats, "threads=3", *options)
    for output, expected in zip(together, alone[::-1] * repeats, strict=True):
        assert numbers(output) == pytest.approx(numbers(expected), abs=1e-4)


@pytest.mark.parametrize(
    ("name", "shape"),
    [
        ("bert-base", ["bert", "none", 42, []]),
        ("distilbert-masked", ["distilbert", "masked", 42, []]),
        ("xlm-roberta-token", ["xlm-roberta", "token", 128, ["supported", "hallucinated"]]),
        ("modernbert-sequence", ["modernbert", "sequence", 512, ["contradiction", "entailment", "neutral"]]),
    ],
)
def test_the_config_gives_the_head_the_labels_and_the_longest_input(name, shape):
    assert list(encode(MODELS / name, [])[0].values()) == shape


def test_an_empty_sequence_takes_no_rows():
    _, (first, empty, last) = encode(MODELS / "modernbert-token", ["5 6", "", "5 6"])
    assert empty["states"] == []
    assert numbers(first) == pytest.approx(numbers(last), abs=1e-5)


def test_asking_for_the_last_layer_includes_the_final_norm():
    folder = MODELS / "modernbert-base"
    assert encode(folder, ["5 6 7"], "layers=3") == encode(folder, ["5 6 7"])


def test_a_model_with_one_token_type_ignores_types():
    folder = MODELS / "roberta-token"
    assert encode(folder, ["5 6:1 7:1"]) == encode(folder, ["5 6 7"])


@pytest.mark.parametrize(
    ("name", "sequence", "options", "message"),
    [
        ("roberta-token", "5 " * 129, [], "has 129 tokens, and the model takes at most 128"),
        ("bert-token", "5 600", [], "token id 600 is outside the vocabulary of 600"),
        ("bert-token", "-1", [], "token id -1 is outside"),
        ("bert-token", "5:2", [], "token type 2 is outside"),
        ("bert-token", "5", ["layers=3"], "has no layer 3"),
        ("bert-sequence", "", [], "without tokens"),
    ],
)
def test_input_that_the_model_cannot_take_is_refused(name, sequence, options, message):
    result = run(MODELS / name, [sequence], *options)
    assert result.returncode == 1
    assert message in result.stderr
