"""Replies of an OpenAI-compatible server for support.server's mock, and the config that names it.

server = serve(chatting(lambda text: {"score": 1}))
add_endpoint(assay, server.url)  # now there is @mock
"""

import json
import subprocess
from pathlib import Path

from support.assay import BUILD
from support.server import Reply


def add_endpoint(assay, url, name="mock", **settings):
    path = Path(assay.env["HOME"]) / ".config/assay/config.ini"
    path.parent.mkdir(parents=True, exist_ok=True)
    settings = {"url": url if url.endswith("/v1") else f"{url}/v1", "model": f"{name}-model", **settings}
    with path.open("a") as file:
        file.write(f"[endpoint {name}]\n" + "".join(f"{key} = {value}\n" for key, value in settings.items()))


def override_prompt(assay, name, text):
    path = Path(assay.env["HOME"]) / f".config/assay/prompts/{name}.txt"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def wrap(choice):
    return Reply(
        {"choices": [{"index": 0, **choice}], "usage": {"prompt_tokens": 10, "completion_tokens": 3}}
    )


def chat(content, finish="stop", logprobs=None, **message):
    """One chat reply. Content that is not text is written as JSON."""
    text = content if content is None or isinstance(content, str) else json.dumps(content)
    message = {"role": "assistant", "content": text, **message}
    return wrap({"message": message, "finish_reason": finish, "logprobs": logprobs})


def completion(text, finish="stop", logprobs=None):
    return wrap({"text": text, "finish_reason": finish, "logprobs": logprobs})


def refusal():
    return chat(None, refusal="I can't help with that.")


def sent(request):
    return json.loads(request.body)


def asked(request):
    """All of a request's turns as one text, or its prompt."""
    body = sent(request)
    return body.get("prompt") or "\n".join(message["content"] for message in body["messages"])


def chatting(answer):
    """A reply for every request: answer(text asked) gives the content, or a whole Reply."""

    def reply(request):
        content = answer(asked(request))
        return content if isinstance(content, Reply) else chat(content)

    return reply


def ask(assay, *requests, name="@mock", status=0):
    """Puts a batch to the client itself (tests/drivers/ask.c), and gives its replies and its messages."""
    result = subprocess.run(
        [BUILD / "tests/drivers/ask", name],
        env=assay.env,
        input=json.dumps(requests),
        capture_output=True,
        encoding="utf-8",
        timeout=600,
    )
    assert result.returncode == status, result.stderr
    return [json.loads(line) for line in result.stdout.split("\n") if line], result.stderr
