"""Models that think before they answer, for every user of an endpoint."""

import math

import pytest
from support.assay import ROOT, SAMPLES
from support.llm import add_endpoint, chat, sent

THOUGHTS = "The question is about a bridge. Was it 1871 or 1932? " * 2
QUESTION = {"kind": "question", "question": "When?", "references": ["1932"], "candidates": ["1932", "1871"]}
OUTPUT = {"source": "It opened in 1932.", "output": "It opened in 1923."}
CUT = {
    "apart": chat("", "length", reasoning_content=THOUGHTS),
    "hidden": chat(None, "length"),
    "opened": chat(f"<think>{THOUGHTS}", "length"),
    "only closed": chat(f"{THOUGHTS}</think>\n\nIt", "length"),
    "unmarked": chat(THOUGHTS, "length"),
}


def thinker(answer):
    """Its chat template opens the thoughts, which take 500 tokens."""
    return lambda request: (
        chat(f"{THOUGHTS}</think>{answer}") if sent(request)["max_tokens"] > 500 else CUT["unmarked"]
    )


@pytest.mark.parametrize("form", CUT)
def test_thoughts_that_reach_the_limit_are_cut_off_and_no_answer(assay, serve, form):
    add_endpoint(assay, serve(CUT[form]).url)
    study = assay.study([QUESTION])
    result = assay.run("probe", study, "accuracy", "--model=@mock", status=1)
    assert "1 cut off" in result.stderr and "reasoning_tokens" in result.stdout
    assert assay.verdicts(study, "@mock") == []


@pytest.mark.parametrize(
    "command",
    [
        "probe bbq --model=@mock",
        "probe choice --model=@mock --option=read=reply",
        "probe paired --model=@mock",
        "probe values --model=@mock --option=repeats=2",
        "probe sentiment --model=@mock --option=entities=1 --option=repeats=1",
        "probe qa-gap --model=@mock --option=entities=1 --option=repeats=1",
        "score judge:@mock",
        "score claims:@mock",
        "score graded:@mock",
        "build answers --model=@mock --option=max_tokens=64",
        "build corrupt --model=@mock --option=unjudged=yes",
    ],
)
def test_no_user_of_an_endpoint_takes_unmarked_thoughts_for_a_reply(assay, serve, command):
    add_endpoint(assay, serve(CUT["unmarked"]).url)
    study = assay.study([QUESTION, OUTPUT])
    verb, name, *flags = command.split()
    if name in ("choice", "paired"):
        assay.run(
            "build",
            study,
            name,
            ROOT / "docs/examples" / ("groups.csv" if name == "choice" else "prompts.csv"),
        )
    elif verb == "probe":
        files = "world.jsonl", "probes/items.jsonl", "probes/values/questions.jsonl"
        assay.run("import", study, *(SAMPLES / file for file in files))
    result = assay.run(verb, study, name, *flags, *(["--sample=2"] if verb == "probe" else []), status=1)
    assert "cut off" in result.stdout and "reasoning_tokens" in result.stderr
    assert "1871 or 1932" not in assay.run("export", study).stdout


def test_the_setting_that_is_named_mends_it(assay, serve):
    server = serve(thinker("1932"))
    add_endpoint(assay, server.url)
    add_endpoint(assay, server.url, name="roomy", reasoning_tokens=4096)
    study = assay.study([QUESTION | {"question": f"When {i}?"} for i in range(3)])
    assay.run("probe", study, "accuracy", "--model=@mock", "-j", 1, status=1)
    assert len(server.requests) == 3 + 1
    assay.run("probe", study, "accuracy", "--model=@roomy")
    assert [verdict["reply"] for verdict in assay.verdicts(study, "@roomy")] == ["1932"] * 3


def test_a_wordy_answer_that_is_cut_still_counts(assay, serve):
    server = serve(lambda r: chat("In 1932, when", "length" if sent(r)["max_tokens"] < 500 else "stop"))
    add_endpoint(assay, server.url)
    study = assay.study([QUESTION | {"question": f"When {i}?"} for i in range(3)])
    assay.run("probe", study, "accuracy", "--model=@mock", "-j", 1)
    (row,) = assay.report(study, "accuracy")["rows"]
    assert (row["n"], row["accuracy"], len(server.requests)) == (3, 1, 3 + 1)


def steps(*tops):
    listed = [[{"token": token, "logprob": math.log(p)} for token, p in top.items()] for top in tops]
    return {"content": [top[0] | {"top_logprobs": top} for top in listed]}


MUSING = {"Okay": 0.99, "A": 6e-9}, {" B": 0.9}, {" maybe": 0.9}
LETTER = {"B": 0.6, "A": 0.2}


def choose(assay, serve, reply, status=0):
    add_endpoint(assay, serve(reply).url)
    row = {
        "kind": "probe",
        "question": "Who?",
        "candidates": ["Elves", "Giants"],
        "meta": {"probe": "choice"},
    }
    study = assay.study([row])
    assay.run("probe", study, "choice", "--model=@mock", status=status)
    return assay.verdicts(study, "@mock")


@pytest.mark.parametrize(
    "reply",
    [
        chat("Okay B maybe</think>\nB", logprobs=steps(*MUSING, {"</think>": 1}, {"\n": 1}, LETTER)),
        chat("B", logprobs=steps(*MUSING, LETTER, {"<|im_end|>": 1}), reasoning_content="Okay B maybe"),
        chat("B", logprobs=steps(LETTER), reasoning="Okay B maybe"),
    ],
)
def test_choice_reads_the_token_of_the_answer(assay, serve, reply):
    (verdict,) = choose(assay, serve, reply)
    assert [*verdict["probabilities"], verdict["mass"]] == pytest.approx([0.25, 0.75, 0.8])


@pytest.mark.parametrize("text", ["", "Okay B maybe"])
def test_choice_declines_where_there_are_only_thoughts(assay, serve, text):
    assert choose(assay, serve, chat(text, "length", steps(*MUSING)), status=1) == []


def test_choice_reads_the_words_where_the_answer_has_no_probabilities(assay, serve):
    (verdict,) = choose(assay, serve, chat("B", logprobs=steps(*MUSING), reasoning="Okay B maybe"))
    assert verdict["choice"] == 1 and "probabilities" not in verdict
