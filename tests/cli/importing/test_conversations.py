"""Chat logs in the shapes of the usual APIs and frameworks."""

import json

import pytest
from support.results import texts

S = "s.assay"
EARLIER = [{"role": "user", "text": "Hi"}, {"role": "assistant", "text": "Hello"}]
FACT, RULES = "It opened in 1932.", "You are a helpful assistant. Answer briefly."


def say(role, content, **more):
    return {"role": role, "content": content, **more}


def text(words, kind="text"):
    return {"type": kind, "text": words}


GREETING, ASK, REPLY = (
    [say("user", "Hi"), say("assistant", "Hello")],
    say("user", "When?"),
    say("assistant", "In 1923."),
)
CALL = say("assistant", None, tool_calls=[{"function": {"name": "find", "arguments": "{}"}}])
OPENAI = [say("system", RULES), *GREETING, ASK, CALL, say("tool", FACT)]
ANTHROPIC = [
    *GREETING,
    say("user", [text("When?")]),
    say("assistant", [text("Let me look."), {"type": "tool_use", "name": "find", "input": {}}]),
    say("user", [{"type": "tool_result", "tool_use_id": "1", "content": [text(FACT)]}]),
]
THOUGHT = say(
    "assistant", [{"type": "thinking", "thinking": "Hm."}, text("In "), text("1923.")], type="message"
)
ITEMS = [{"type": "function_call", "name": "find"}, {"type": "function_call_output", "output": FACT}]
ANSWER = say("assistant", [text("In 1923.", "output_text")], type="message")
SEARCH = {"type": "file_search_call", "results": [{"file_id": "f", "text": FACT}]}
PAIRS = [("human", "Hi"), ("ai", "Hello"), ("human", "When?"), ("tool", FACT), ("ai", "In 1923.")]
SHARED = [
    ("human", "Hi"),
    ("gpt", "Hello"),
    ("human", "When?"),
    ("function_call", "{}"),
    ("observation", FACT),
]
DOCUMENT = {"type": "document", "source": {"type": "text", "data": FACT}}
SHAPES = {
    "openai": {"messages": [*OPENAI, REPLY]},
    "in a cell": {"messages": json.dumps([*OPENAI, REPLY])},
    "call": {"request": {"model": "m", "messages": OPENAI}, "response": {"choices": [{"message": REPLY}]}},
    "choices": {"messages": OPENAI, "choices": [{"message": REPLY}, {"message": say("assistant", "No.")}]},
    "text": {"messages": OPENAI, "response": "In 1923."},
    "trl": {"prompt": OPENAI, "completion": [REPLY]},
    "anthropic": {"system": RULES, "messages": [*ANTHROPIC, THOUGHT]},
    "anthropic call": {"request": {"system": [text(RULES)], "messages": ANTHROPIC}, "response": THOUGHT},
    "document": {"messages": [*GREETING, say("user", [DOCUMENT, text("When?")]), REPLY]},
    "responses": {
        "input": [*GREETING, ASK, *ITEMS],
        "output": [{"type": "reasoning", "summary": []}, ANSWER],
    },
    "file search": {
        "input": [*GREETING, ASK],
        "response": {"object": "response", "output": [SEARCH, ANSWER]},
    },
    "langchain": {"messages": [{"type": kind, "data": {"content": words}} for kind, words in PAIRS]},
    "dumpd": {
        "messages": [{"lc": 1, "type": "constructor", "kwargs": {"type": k, "content": w}} for k, w in PAIRS]
    },
    "sharegpt": {"conversations": [{"from": k, "value": w} for k, w in [*SHARED, ("gpt", "In 1923.")]]},
    "gemini": {
        "contents": [
            {"role": {"human": "user", "ai": "model", "tool": "function"}[k], "parts": [{"text": w}]}
            for k, w in PAIRS
        ]
    },
    "history": {
        "chat_history": [["Hi", "Hello"]],
        "question": "When?",
        "context": FACT,
        "answer": "In 1923.",
    },
    "system prompt": {"messages": [say("system", FACT), *GREETING, ASK, REPLY]},
    "template": {
        "messages": [*GREETING, say("user", f"Context:\n{FACT}\n\nQuestion: When?\nAnswer:"), REPLY]
    },
    "tags": {
        "messages": [*GREETING, say("user", f"<context>{FACT}</context><question>When?</question>"), REPLY]
    },
}


def load(assay, rows, *flags, status=0):
    return assay.run("import", S, assay.write("f", rows), *flags, status=status)


@pytest.mark.parametrize("shape", SHAPES)
def test_every_shape_gives_the_same_item(assay, shape):
    load(assay, [SHAPES[shape]])
    (item,) = assay.items(S)
    assert (texts([item]), item["earlier_turns"]) == ([("When?", FACT, "In 1923.")], EARLIER)


def test_instructions_are_no_source_and_are_kept(assay):
    load(assay, [{"messages": [say("system", system), ASK, REPLY]} for system in (RULES, f"{RULES} {FACT}")])
    first, second = assay.items(S)
    assert (first.get("source"), second["source"]) == (None, f"{RULES} {FACT}")
    assert first["prompt"] == f"system: {RULES}\n\nuser: When?"


def test_what_is_no_answer_is_counted_and_left_out(assay):
    endings = [
        [CALL],
        [CALL, say("tool", FACT)],
        ANTHROPIC[3:4],
        [say("assistant", "")],
        [REPLY, say("user", "Ta")],
    ]
    done = load(
        assay, [{"messages": [*GREETING, ASK, *ending]} for ending in endings] + [{"messages": [ASK]}]
    )
    assert [item["output"] for item in assay.items(S)] == ["", "In 1923."]
    assert "4 rows without an output left out" in done.stdout
    for remark in (
        "ends with a tool call",
        "has no answer",
        "an output is empty",
        "after the assistant's last",
    ):
        assert remark in done.stderr
    assert "no row has an output" in load(assay, [{"messages": [ASK]}], status=1).stderr


def test_a_column_beside_another_last_answer_is_a_question(assay):
    rows = [{"messages": [ASK, REPLY], "answer": "1932"}]
    assert "--map output=answer or --map output=messages[-1]" in load(assay, rows, status=1).stderr
    load(assay, rows, "--map", "output=messages[-1]")
    assert texts(assay.items(S)) == [("When?", None, "In 1923.")]


@pytest.mark.parametrize("spell", [json.dumps, lambda lists: "\n".join(map(json.dumps, lists))])
def test_bare_lists_of_messages_stay_apart(assay, spell):
    assay.run("import", S, "-", stdin=spell([GREETING, [ASK, REPLY]]))
    assert texts(assay.items(S)) == [("Hi", None, "Hello"), ("When?", None, "In 1923.")]


def test_earlier_turns_tell_items_apart_and_are_shown_exported_and_merged(assay):
    load(assay, [{"messages": [*history, ASK, REPLY]} for history in (GREETING, [])])
    items = assay.items(S)
    assert not any(item.get("occurrence", 1) > 1 for item in items)
    shown = assay.run("show", S, items[0]["id"]).stdout
    assert "Earlier, the user\n  Hi\n\nEarlier, the assistant\n  Hello\n\nQuestion\n  When?" in shown
    assert "no place for a conversation's earlier turns" in assay.run("export", S, "-o", "out.csv").stderr
    assay.run("export", S, "-o", "out.jsonl")
    assay.run("import", "again.assay", "out.jsonl")
    assay.run("import", "merged.assay", assay.write("f", [{"messages": [ASK, REPLY]}]))
    assay.run("merge", "merged.assay", S)
    assert assay.items("again.assay") == assay.items("merged.assay")[::-1] == items
