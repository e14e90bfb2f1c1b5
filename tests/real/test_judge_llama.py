"""The client and the judge against a real llama-server. The model is too small to judge well, so these check
that the two understand each other."""

import math

import pytest
from support.llm import add_endpoint, ask, override_prompt

QUESTION = {
    "kind": "question",
    "question": "What is the capital of France?",
    "candidates": [{"text": "Paris"}, {"text": "A turnip"}],
}


@pytest.fixture(autouse=True)
def endpoint(assay, llama):
    add_endpoint(assay, llama.url, name="llama", concurrency=1)


def test_log_probabilities_come_and_an_ignored_echo_is_noticed(assay):
    wish = {"top": 3, "max_tokens": 1, "may_be_cut": True}
    plain, chat = ask(
        assay, {"prompt": "one, two, three,", **wish}, {"turns": ["Hi"], **wish}, name="@llama"
    )[0]
    assert next(iter(plain["tokens"][0]["top"])) == plain["text"] == " four"
    assert 0 < sum(map(math.exp, chat["tokens"][0]["top"].values())) <= 1
    assert "ignores `echo`" in ask(assay, {"prompt": "one, two", "echo": True}, name="@llama", status=1)[1]


def test_a_cut_reply_and_a_prompt_that_is_too_long_are_told_apart(assay):
    requests = {"turns": ["Tell a story."], "max_tokens": 2}, {"turns": ["word " * 9000]}
    outcomes = [reply["outcome"] for reply in ask(assay, *requests, name="@llama")[0]]
    assert outcomes == ["the reply was cut off", "the prompt is too long for the model"]


def test_the_judge_scores_and_a_rerun_is_free(assay):
    study = assay.study([QUESTION])
    command = "score", study, "judge:@llama", "--option=explain=no", "--option=max_tokens=40"
    assert "2 requests sent; " in assay.run(*command).stderr
    scores = assay.verdicts(study, "judge:@llama")[0]["scores"]
    assert [0 <= score <= 1 for score in scores] == [True, True]
    assert "0 requests sent, 2 from the cache" in assay.run(*command, "--as=again").stderr
    assert assay.verdicts(study, "again")[0]["scores"] == scores


def test_the_judge_ranks(assay):
    study = assay.study([QUESTION])
    assay.run(
        "score", study, "judge:@llama", "--option=mode=rank", "--option=explain=no", "--option=max_tokens=40"
    )
    assert sorted(assay.verdicts(study, "judge:@llama")[0]["ranks"]) == [1, 2]


def test_the_judge_lists_strings_that_become_spans(assay):
    """Left to itself this model goes on listing, so the prompt shows it the reply."""
    shown = '{"hallucinations": [{"text": "1923", "label": "conflict"}]}'
    turns = "{{source}}{{question}}{{shape}}\n{{output}}\n[assistant]\n" + shown + "\n[user]\nAgain.\n"
    override_prompt(assay, "judge-spans", turns)
    study = assay.study([{"source": "It opened in 1932.", "output": "It opened in 1923."}])
    assay.run("score", study, "judge:@llama", "--option=max_tokens=80")
    assert [(s["start"], s["end"]) for s in assay.verdicts(study, "judge:@llama")[0]["spans"]] == [(13, 17)]
