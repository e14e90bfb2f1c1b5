"""The LLM client against a mock: what it sends, what it keeps, and how it takes each fault."""

import json
import signal
import subprocess
import time
from pathlib import Path

import pytest
from support.assay import BUILD
from support.llm import add_endpoint, ask, chat, chatting, completion, refusal, sent
from support.server import Reply

HELLO = {"turns": ["Hello"]}
KEY = "sk-invented-0123456789"
AT_ONCE = {"Retry-After": "0"}


@pytest.fixture
def endpoint(assay, serve):
    def start(*replies, **settings):
        server = serve(*replies)
        add_endpoint(assay, server.url, **settings)
        return server

    return start


def objection(status, message, **more):
    return Reply({"error": {"message": message, **more}}, status)


def test_a_chat_is_sent_in_openais_format(assay, endpoint):
    server = endpoint(chat({"n": 1}))
    schema = {"type": "object"}
    request = {"turns": ['a "b"\n\0', "c", "寿司"], "schema": schema, "max_tokens": 9, "stop": ["x"]}
    replies, messages = ask(assay, request)
    assert replies[0]["json"] == {"n": 1}
    assert server.requests[0].target == "/v1/chat/completions"
    assert "Authorization" not in server.requests[0].headers
    assert sent(server.requests[0]) == {
        "model": "mock-model",
        "messages": [
            {"role": "user", "content": 'a "b"\n\0'},
            {"role": "assistant", "content": "c"},
            {"role": "user", "content": "寿司"},
        ],
        "response_format": {
            "type": "json_schema",
            "json_schema": {"name": "reply", "strict": True, "schema": schema},
        },
        "max_tokens": 9,
        "temperature": 0,
        "seed": 0,
        "stop": ["x"],
    }
    assert messages == "@mock: 1 request sent; 10 tokens in, 3 out\n"


def test_a_rerun_is_free_and_another_sample_is_asked_afresh(assay, endpoint):
    server = endpoint(chat("one"), chat("two"), chat("three"), extra='{"seed": null}')
    ask(assay, HELLO)
    replies, messages = ask(assay, HELLO, {**HELLO, "sample": 1})
    assert [reply["text"] for reply in replies] == ["one", "two"]
    assert "1 request sent, 1 from the cache" in messages
    assert "seed" not in sent(server.requests[1])
    for path in Path(assay.env["HOME"]).glob(".cache/assay/replies/*/*.json"):
        path.write_text('{"choi')
    assert ask(assay, HELLO)[0][0]["text"] == "three"


def test_a_revision_keeps_the_cache_when_the_address_changes(assay, endpoint):
    endpoint(chat("first"), model="m", revision="r1")
    endpoint(chat("moved"), model="m", revision="r1", name="moved")
    endpoint(chat("other"), model="m", name="other")
    texts = [ask(assay, HELLO, name=name)[0][0]["text"] for name in ("@mock", "@moved", "@other")]
    assert texts == ["first", "first", "other"]


def test_the_key_is_sent_and_never_shown_or_kept(assay, endpoint):
    server = endpoint(chat("hi"), objection(400, f"bad {KEY}"), objection(401, KEY[:12]), key_env="MY_KEY")
    assert "MY_KEY, is not set" in ask(assay, HELLO, status=1)[1]
    assay.env["MY_KEY"] = KEY
    ask(assay, HELLO)
    assert server.requests[0].headers["Authorization"] == f"Bearer {KEY}"
    assert "(bad [key])" in ask(assay, {"turns": ["b"]}, status=1)[1]
    denied = ask(assay, {"turns": ["c"]}, status=1)[1]
    assert "check the key in MY_KEY" in denied
    assert "sk-" not in denied
    assert not any(KEY.encode() in path.read_bytes() for path in assay.folder.rglob("*") if path.is_file())


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"key": KEY}, "config.ini:4: key in [endpoint mock] is not read"),
        ({"key_env": KEY}, "must name a variable"),
        ({"concurrency": 0}, "a number from 1 to 64"),
        ({"concurency": 2}, 'did you mean "concurrency"'),
        ({"extra": "[1]"}, "must be a JSON object"),
        ({"model": ""}, "model in [endpoint mock] is missing"),
        ({"name": "another"}, "has no [endpoint mock]"),
    ],
)
def test_a_bad_config_is_explained(assay, endpoint, settings, message):
    server = endpoint(chat("hi"), **settings)
    messages = ask(assay, HELLO, status=1)[1]
    assert message in messages
    assert KEY not in messages
    assert not server.requests


def test_429_waits_as_long_as_it_is_told(assay, endpoint):
    times = []

    def noting(reply):
        return lambda _: times.append(time.monotonic()) or reply

    endpoint(noting(Reply("", 429, {"Retry-After": "1.1"})), noting(chat("hi")))
    replies, messages = ask(assay, HELLO)
    assert replies[0]["text"] == "hi"
    assert times[1] - times[0] >= 1.1
    assert "1 request sent (1 retry)" in messages


@pytest.mark.parametrize(
    "fault",
    [
        Reply("<html>", 500, AT_ONCE),
        Reply(chat("lost").body, headers=AT_ONCE, cut_at=20),
        Reply(chat("lost").body, headers=AT_ONCE, cut_at=0, hangs=True),
    ],
    ids=["500", "cut", "hang"],
)
def test_a_passing_fault_is_tried_again_and_a_lasting_one_fails(assay, endpoint, fault):
    server = endpoint(fault, chat("hi"), fault, retries=1, timeout=1 if fault.hangs else 60)
    assert ask(assay, HELLO)[0][0]["text"] == "hi"
    messages = ask(assay, {"turns": ["again"]}, status=1)[1]
    assert "1 request sent (1 retry); 1 failed" in messages
    assert "127.0.0.1" in messages
    assert len(server.requests) == 4


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        (objection(429, "No credit", code="insufficient_quota"), "(No credit)"),
        (Reply("", 429, {"Retry-After": "7200"}), "a wait of 120 minutes"),
        (Reply({"error": "model not found"}, 404), "(model not found); check the url and the model"),
        (Reply("", 307, {"Location": "/elsewhere"}), "status 307"),
        (Reply("<html>"), "not in OpenAI's format"),
        (Reply({"choices": []}), "not in OpenAI's format"),
    ],
)
def test_what_cannot_pass_fails_at_once_and_is_not_cached(assay, endpoint, reply, message):
    server = endpoint(reply, chat("hi"))
    assert message in ask(assay, HELLO, status=1)[1]
    assert len(server.requests) == 1
    assert ask(assay, HELLO)[0][0]["text"] == "hi"


def test_a_model_that_wants_max_completion_tokens_gets_it(assay, endpoint):
    told = objection(400, "'max_tokens' is not supported. Use 'max_completion_tokens' instead.")
    server = endpoint(
        lambda r: told if "max_tokens" in sent(r) else chat("hi"), concurrency=1, reasoning_tokens=8
    )
    ask(assay, HELLO, {"turns": ["b"]})
    assert [sent(request).get("max_completion_tokens") for request in server.requests] == [None, 520, 520]


def test_each_outcome_is_told_apart_and_counted(assay, endpoint):
    cases = [
        (refusal(), "the model refused"),
        (chat("", finish="content_filter"), "the model refused"),
        (objection(400, "Filtered", code="content_filter"), "the model refused"),
        (chat("I'm sorry, but I can't rate that."), "the model refused"),
        (chat('{"score": 1}', finish="length"), "the reply was cut off"),
        (chat("Seven, I think."), "the reply was unparsable"),
        (chat('<think>{"score": 1}'), "the reply was unparsable"),
        (chat('{"a": {"score": 1},}'), "the reply was unparsable"),
        (chat(None), "the reply was unparsable"),
        (
            objection(400, "the request exceeds the available context size"),
            "the prompt is too long for the model",
        ),
    ]
    endpoint(chatting(lambda text: cases[int(text)][0]))
    replies, messages = ask(assay, *({"turns": [str(i)], "json": True} for i in range(len(cases))))
    assert [reply["outcome"] for reply in replies] == [outcome for _, outcome in cases]
    assert not any("json" in reply for reply in replies)
    assert "4 refused, 1 cut off, 4 unparsable, 1 too long" in messages


def test_json_is_found_in_a_chatty_reply(assay, endpoint):
    cases = {
        'Sure! ```json\n{"a": 1}\n``` Not {"a": 2}.': {"a": 1},
        '<think>Maybe {"a": 0}</think>\n{"a": "} ]"}': {"a": "} ]"},
        'Maybe {"a": 0}</think> ["x"]': ["x"],
        'As [1] says {roughly}: {"a": [1, {"b": "\\""}]} [2]': {"a": [1, {"b": '"'}]},
        'First {"a": 1}, but on reflection {"a": 2}': {"a": 2},
        '{"a": "``` </think>"}': {"a": "``` </think>"},
        "[" * 100_000: None,
    }
    endpoint(chatting(lambda text: text))
    replies, _ = ask(assay, *({"turns": [text], "json": True} for text in cases))
    assert [reply.get("json") for reply in replies] == list(cases.values())


def test_top_log_probabilities_come_in_either_shape(assay, endpoint):
    listed = [{"token": "B", "logprob": -2}, {"token": "A", "logprob": -0.5}]
    modern = {"content": [{"token": "A", "logprob": -0.5, "top_logprobs": listed}]}
    legacy = {"tokens": ["A"], "token_logprobs": [-0.5], "top_logprobs": [{"B": -2, "A": -0.5}]}
    replies = chat("A", "length", modern), completion("A", "length", legacy), chat("A")
    server = endpoint(*replies, concurrency=1)
    wish = {"top": 2, "max_tokens": 1, "may_be_cut": True}
    for reply in ask(assay, {**HELLO, **wish}, {"prompt": "Pick", **wish})[0]:
        assert reply["outcome"] == "the model answered"
        assert list(reply["tokens"][0]["top"].items()) == [("A", -0.5), ("B", -2)]
    assert (sent(server.requests[0])["logprobs"], sent(server.requests[0])["top_logprobs"]) == (True, 2)
    assert (server.requests[1].target, sent(server.requests[1])["logprobs"]) == ("/v1/completions", 2)
    assert "gives no log probabilities" in ask(assay, {"turns": ["b"], **wish}, status=1)[1]


def test_an_echo_gives_the_prompts_tokens_or_says_that_it_is_ignored(assay, endpoint):
    echoed = {"tokens": ["a", " b", "!"], "token_logprobs": [None, -1.5, -9], "text_offset": [0, 1, 3]}
    ignored = {"tokens": ["!"], "token_logprobs": [-9], "text_offset": [0]}
    endpoint(completion("!", "length", ignored), completion("a b!", "length", echoed))
    assert "ignores `echo`" in ask(assay, {"prompt": "a b", "echo": True}, status=1)[1]
    tokens = ask(assay, {"prompt": "a b", "echo": True})[0][0]["tokens"]
    assert [(t["text"], t["logprob"], t["start"]) for t in tokens] == [("a", None, 0), (" b", -1.5, 1)]


def test_ctrl_c_ends_a_wait(assay, endpoint):
    server = endpoint(Reply("", 429, {"Retry-After": "500"}))
    pipes = {"stdin": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([BUILD / "tests/drivers/ask", "@mock"], env=assay.env, **pipes) as process:
        process.stdin.write(json.dumps([HELLO]))
        process.stdin.close()
        server.asked.wait()
        process.send_signal(signal.SIGINT)
        assert process.stderr.read() == "interrupted\n"


@pytest.mark.parametrize(
    "reply",
    [
        objection(400, "prompt is too long: 210000 tokens > 200000 maximum"),
        Reply(
            [{"error": {"message": "The input token count exceeds the maximum number of tokens allowed 8."}}],
            400,
        ),
    ],
    ids=["anthropic", "gemini"],
)
def test_a_prompt_that_is_too_long_ends_no_job(assay, endpoint, reply):
    endpoint(reply)
    assert ask(assay, HELLO)[0][0]["outcome"] == "the prompt is too long for the model"


def test_gemini_is_sent_no_seed_and_its_objections_are_shown(assay, endpoint):
    def reply(request):
        words = 'Unknown name "seed": Cannot find field.' if "seed" in sent(request) else "No such voice."
        return (
            chat("hi")
            if words[0] == "N" and b"Hello" in request.body
            else Reply([{"error": {"message": words}}], 400)
        )

    endpoint(reply)
    assert ask(assay, HELLO)[0][0]["text"] == "hi"
    assert "No such voice." in ask(assay, {"turns": ["b"]}, status=1)[1]


@pytest.mark.parametrize(
    ("prompt", "tokens", "server", "is_cut"),
    [
        ("The bridge opened in 1932. " * 3000, 2048, None, True),
        ("The bridge opened in 1932. " * 3000, 6000, None, True),
        ("橋は千九百三十二年に開通した。" * 2000, 4096, None, True),
        ("The bridge opened in 1932. " * 300, 2047, "fp_ollama", True),
        ("The bridge opened in 1932. " * 300, 2048, None, False),
        ("The bridge opened in 1932. " * 3000, 18000, "fp_ollama", False),
        ("| a |" + "-" * 40000, 700, None, False),
    ],
    ids=range(7),
)
def test_a_prompt_that_the_server_cut_is_noticed_and_asked_again_later(
    assay, endpoint, prompt, tokens, server, is_cut
):
    choices = [{"message": {"content": "1932"}, "finish_reason": "stop"}]
    mock = endpoint(
        Reply({"choices": choices, "usage": {"prompt_tokens": tokens}, "system_fingerprint": server})
    )
    for _ in range(2):
        (reply,), messages = ask(assay, {"turns": [prompt]})
        assert ("too long" in reply["outcome"], "OLLAMA_CONTEXT_LENGTH" in messages) == (is_cut, is_cut)
    assert len(mock.requests) == 1 + is_cut
