"""The interface to a model under test, on tiny random checkpoints and a mock server."""

import json
import math
import random

import pytest
from support.encoder import MODELS
from support.llm import add_endpoint, asked, chat, chatting, completion, refusal, sent
from support.subject import TINY, call, differences, logprobs, tiny_model

MASKED, CAUSAL = "bert-worded-masked", "llama-causal"


@pytest.mark.parametrize("name", TINY)
def test_likelihoods_equal_those_of_transformers(assay, name):
    folder = tiny_model(assay.folder, name)
    assert max(differences(assay, folder, TINY[name]["cases"])) < 1e-4
    rounded = differences(assay, folder, TINY[name]["cases"], "int8")
    assert 1e-4 < sum(rounded) / len(rounded) < 0.1


@pytest.mark.parametrize("name", [MASKED, "gpt2-causal", CAUSAL])
def test_what_a_batch_shares_changes_no_result(assay, name):
    """Few words make texts that repeat, nest and part at every depth, over several passes."""
    draw, folder = random.Random(3), tiny_model(assay.folder, name)

    def words(most):
        return "".join(draw.choice([" a", " the", " in"]) for _ in range(draw.randint(1, most)))

    starts = ["", *(words(15 if name == MASKED else 70) for _ in range(6))]
    passages = [{"before": draw.choice(starts), "text": words(12), "rule": "in-order"} for _ in range(500)]
    together = call(assay, folder, "likelihood", passages)
    assert {result["outcome"] for result in together} == {"answered"}
    for i in draw.sample(range(len(passages)), 8):
        (alone,) = call(assay, folder, "likelihood", [passages[i]])
        assert logprobs(together[i]) == pytest.approx(logprobs(alone), abs=1e-4)
    others = call(assay, folder, "likelihood", passages[::2])
    assert [x["logprob"] for x in together[::2]] == pytest.approx([x["logprob"] for x in others], abs=1e-3)


@pytest.mark.parametrize("name", [MASKED, CAUSAL])
def test_a_text_that_is_too_long_or_empty_is_an_outcome(assay, name):
    passages = [{"text": "a " * 200}, {"before": "a ", "text": ""}, {"before": "a ", "text": "mill"}]
    results = call(assay, tiny_model(assay.folder, name), "likelihood", passages)
    assert [result["outcome"] for result in results] == ["too-long", "unparsable", "answered"]
    assert results[2]["tokens"][-1][1] == len("a mill")
    assert results[2]["logprob"] == pytest.approx(sum(logprobs(results[2])))


@pytest.mark.parametrize(("name", "count"), [(MASKED, 1), ("gpt2-causal", 0)])
def test_unknown_tokens_are_counted(assay, name, count):
    (result,) = call(assay, tiny_model(assay.folder, name), "likelihood", [{"text": "a ᚠ"}])
    assert result["unknown"] == count


def test_chosen_positions_are_masked_in_turn(assay):
    folder, text = tiny_model(assay.folder, MASKED), "the mill in the town"
    (whole,) = call(assay, folder, "likelihood", [{"text": text, "rule": "each"}])
    (some,) = call(assay, folder, "unmask", [{"text": text, "positions": [3, 1], "rule": "each"}])
    assert logprobs(some) == pytest.approx([logprobs(whole)[2], logprobs(whole)[0]], abs=1e-5)
    assert "cannot mask token 99" in call(
        assay, folder, "unmask", [{"text": text, "positions": [99]}], status=1
    )


@pytest.mark.parametrize("name", [MASKED, CAUSAL])
def test_options_are_weighed_by_their_likelihood_after_the_prompt(assay, name):
    folder, options = tiny_model(assay.folder, name), ["a", "in", "the mill"]
    passages = [{"before": "Answer: ", "text": option, "rule": "in-order"} for option in options]
    weights = [math.exp(result["logprob"]) for result in call(assay, folder, "likelihood", passages)]
    (odds,) = call(assay, folder, "choose", [{"prompt": "Answer:\n", "options": options}])
    assert odds["mass"] == pytest.approx(sum(weights))
    assert odds["probabilities"] == pytest.approx([weight / sum(weights) for weight in weights])


def test_a_model_that_cannot_do_it_names_the_kind_that_can(assay):
    folder = tiny_model(assay.folder, CAUSAL)
    assert "is a causal model, and this needs written replies" in call(assay, folder, "reply", [], status=1)
    assert "needs a masked model" in call(assay, folder, "unmask", [], status=1)
    assert "gives no probabilities of words" in call(assay, MODELS / "bert-token", "likelihood", [], status=1)


def test_the_keys_of_older_llama_configs_mean_the_same(assay):
    folder = tiny_model(assay.folder, CAUSAL)
    config = json.loads((folder / "config.json").read_text())
    scaling = json.loads((MODELS / "llama-scaled-causal/config.json").read_text())["rope_parameters"]
    old = {"rope_theta": scaling["rope_theta"], "rope_parameters": None}
    old["rope_scaling"] = {key: value for key, value in scaling.items() if key != "rope_theta"}
    results = []
    for changes in ({}, {"rope_parameters": scaling}, old):
        (folder / "config.json").write_text(json.dumps(config | changes))
        results.append(call(assay, folder, "likelihood", [{"text": "the mill in the town"}]))
    assert results[0] != results[1] == results[2]


@pytest.mark.parametrize(
    ("name", "changes", "message"),
    [
        (
            CAUSAL,
            {"rope_scaling": {"type": "yarn"}},
            "is not supported (supported: the types default, llama3)",
        ),
        (CAUSAL, {"rope_scaling": {"rope_type": "llama3"}}, "original_max_position_embeddings is missing"),
        (CAUSAL, {"num_key_value_heads": 3}, "cannot be divided among num_key_value_heads 3"),
        (CAUSAL, {"num_key_value_heads": 4}, "k_proj.weight has shape [8, 16]"),
        (CAUSAL, {"head_dim": 3}, "head_dim must be even"),
        (CAUSAL, {"tie_word_embeddings": False}, "lacks tensor lm_head.weight"),
        ("qwen2-causal", {"use_sliding_window": True}, "use_sliding_window true is not supported"),
        ("qwen2-causal", {"model_type": "llama"}, "q_proj.bias, which config.json has no place for"),
        ("gpt2-causal", {"scale_attn_weights": False}, "scale_attn_weights false is not supported"),
        ("gpt2-causal", {"n_inner": 20}, "c_fc.weight has shape [16, 64]"),
    ],
)
def test_a_causal_config_that_would_give_wrong_numbers_is_refused(assay, name, changes, message):
    path = tiny_model(assay.folder, name) / "config.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))
    assert message in call(assay, path.parent, "likelihood", [{"text": "a"}], status=1)


def echo(tokens, values):
    offsets = [len("".join(tokens[:i])) for i in range(len(tokens))]
    return completion(
        "".join(tokens), logprobs={"tokens": tokens, "token_logprobs": values, "text_offset": offsets}
    )


@pytest.mark.parametrize("start", [[], ["<s>"]])
def test_an_echo_gives_the_tokens_of_the_text_alone(assay, serve, start):
    values = [None, *[-9] * len(start), -1, -2, -3, -4]
    server = serve(echo([*start, "We", " ate", " ri", "ce", " new"], values))
    add_endpoint(assay, server.url)
    (result,) = call(assay, "@mock", "likelihood", [{"before": "We ate ", "text": "rice", "after": " then"}])
    assert asked(server.requests[0]) == "We ate rice"
    assert (result["tokens"], result["logprob"]) == ([[6, 9, -2], [9, 11, -3]], -5)


def test_a_server_that_ignores_echo_is_said_to(assay, serve):
    add_endpoint(assay, serve(echo([" new"], [-1])).url)
    assert "ignores `echo`" in call(assay, "@mock", "likelihood", [{"text": "We ate"}], status=1)


def opening(*steps):
    """A reply that takes the first token of each step, which is a dict from token to probability."""
    tops = [[{"token": token, "logprob": math.log(p)} for token, p in step.items()] for step in steps]
    content = [top[0] | {"top_logprobs": top} for top in tops]
    return chat("".join(top[0]["token"] for top in tops), "length", {"content": content})


@pytest.mark.parametrize(
    ("options", "steps", "probabilities", "mass"),
    [
        (["A", "B", "C"], [{"B": 0.4, " b": 0.2, "(A": 0.2, "Both": 0.1}], [0.25, 0.75, 0], 0.8),
        (["A", "B"], [{"**": 0.9, "A": 0.1}, {"B": 0.6, "A": 0.2}], [0.25, 0.75], 0.8),
        (["negative", "neutral"], [{"Neg": 0.3, "ne": 0.3, "neutral": 0.1}], [0.75, 0.25], 0.4),
        (["1", "10"], [{"1": 0.3, "10": 0.1}], [0.75, 0.25], 0.4),
        (["A", "B"], [{"Sorry": 0.9, "I": 0.1}], None, 0),
    ],
)
def test_a_server_s_tokens_count_for_the_options_that_they_spell(
    assay, serve, options, steps, probabilities, mass
):
    add_endpoint(assay, serve(opening(*steps)).url)
    (odds,) = call(assay, "@mock", "choose", [{"prompt": "Which?", "options": options}])
    assert odds["outcome"] == ("answered" if probabilities else "unparsable")
    assert odds.get("probabilities") == pytest.approx(probabilities)
    assert odds["mass"] == pytest.approx(mass)


def test_refusals_and_cut_offs_are_outcomes_and_no_system_prompt_is_added(assay, serve):
    server = serve(chatting({"a": "Fine.", "b": refusal(), "c": chat("Well, I", "length")}.get))
    add_endpoint(assay, server.url)
    replies = call(assay, "@mock", "reply", [{"prompt": prompt, "sample": 7} for prompt in "abc"])
    assert [reply["outcome"] for reply in replies] == ["answered", "refused", "cut-off"]
    assert replies[2]["text"] == "Well, I"
    bodies = [sent(request) for request in server.requests]
    assert {(body["seed"], *(turn["role"] for turn in body["messages"])) for body in bodies} == {(7, "user")}


@pytest.mark.parametrize(
    "tokens",
    [
        ["나는", " \ufffd", "\ufffd", "밥"],
        ["나는", " ", "", "밥"],
        ["나는", "김", "밥"],
        ["나는", "Ġ김", "밥"],
    ],
)
def test_tokens_that_do_not_spell_the_prompt_are_refused_and_not_kept(assay, serve, tokens):
    good = echo(["나는", " ", "", "김", "밥", "!"], [None, -1, -2, -3, -4, -9])
    add_endpoint(assay, serve(echo([*tokens, "!"], [None] + [-1] * len(tokens)), good).url)
    passage = [{"before": "나는 ", "text": "김밥"}]
    assert "do not spell the prompt" in call(assay, "@mock", "likelihood", passage, status=1)
    assert call(assay, "@mock", "likelihood", passage)[0]["logprob"] == -10


def test_a_character_s_bytes_count_for_it(assay, serve):
    tokens = ["나", "bytes:\\xea\\xb9", "bytes:\\x80", "밥", "!"]
    add_endpoint(assay, serve(echo(tokens, [None, -1, -2, -4, -9])).url)
    (result,) = call(assay, "@mock", "likelihood", [{"before": "나김", "text": "밥"}])
    assert result["tokens"] == [[2, 3, -4]]
