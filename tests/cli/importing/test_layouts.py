"""Each tool's usual file gives the right question, source and output, and an ordinary table stays one."""

import json

import pytest
from support.results import texts

S = "s.assay"
Q, C, A = "When was it built?", "It was built in 1931.", "It opened in 1913."
USER, REPLY = {"role": "user", "content": Q}, {"role": "assistant", "content": A}
TRACE = {"id": "t1", "timestamp": "2025", "sessionId": None, "release": None, "input": Q, "output": A}
SCORE = {"id": "s1", "traceId": "t1", "name": "accuracy", "dataType": "NUMERIC", "value": 0.5}
PROMPTFOO = {"provider": {"id": "m"}, "prompt": {"raw": Q}, "promptIdx": 0}


def otlp(*spans):
    rows = [
        {
            "traceId": "t",
            "parentSpanId": "root" if place else "",
            "attributes": [{"key": key, "value": {"stringValue": value}} for key, value in span.items()],
        }
        for place, span in enumerate(spans)
    ]
    return {"resourceSpans": [{"scopeSpans": [{"spans": rows}]}]}


def run(kind, inputs, outputs, parent="t", **more):
    row = {"run_type": kind, "trace_id": "t", "parent_run_id": parent}
    return {**row, "inputs": inputs, "outputs": outputs, **more}


def gemini(result):
    call = {"role": "user", "parts": [{"functionResponse": {"name": "find", "response": result}}]}
    return {"contents": [USER, call, REPLY]}


RECORD = {"name": "Bridge", "source": "wiki", "year": 1931}
FILES = {
    "openinference": (
        otlp(
            {"openinference.span.kind": "CHAIN", "input.value": Q, "output.value": A},
            {"openinference.span.kind": "RETRIEVER", "retrieval.documents.0.document.content": C},
        ),
        C,
        {},
    ),
    "gen_ai": (
        otlp({"gen_ai.input.messages": json.dumps([USER]), "gen_ai.output.messages": json.dumps([REPLY])}),
        None,
        {},
    ),
    "langsmith runs": (
        [
            run("retriever", {"query": Q}, {"documents": [{"page_content": C}]}),
            run("chain", {"input": Q}, {"output": A}, None, feedback_stats={"accuracy": {"avg": 0.5}}),
        ],
        C,
        {"accuracy": 0.5},
    ),
    "langsmith table": (
        {"inputs.question": Q, "outputs.answer": A, "reference.answer": "1931", "feedback.tone": 1},
        None,
        {"tone": 1},
    ),
    "azure": (
        {
            "inputs.query": Q,
            "inputs.context": C,
            "inputs.response": A,
            "outputs.g.groundedness": 2,
            "outputs.g.groundedness_threshold": 3,
        },
        C,
        {"g.groundedness": 2},
    ),
    "mlflow": ({"inputs": Q, "context": C, "outputs": A, "bleu": 0.5}, C, {"bleu": 0.5}),
    "mlflow agent": ({"request": Q, "response": A, "retrieved_context": [{"content": C}]}, C, {}),
    "llamaindex": ({"query": Q, "response": A, "source_nodes": [{"node": {"text": C}}]}, C, {}),
    "alpaca": ({"instruction": Q, "input": C, "output": A}, C, {}),
    "alpaca without input": ({"instruction": Q, "input": "", "output": A}, None, {}),
    "deepeval": ({"test_results": [{"input": Q, "actual_output": A, "metrics_data": []}]}, None, {}),
    "promptfoo": (
        {
            **PROMPTFOO,
            "vars": {"user_message": Q, "tone": "kind"},
            "response": {"output": {"answer": A, "context": C}},
        },
        C,
        {},
    ),
    "langfuse": ({**TRACE, "output": {"content": A}, "tone": [0.5, 1]}, None, {"tone": 0.75}),
    "responses": ({"request": {"model": "m", "input": Q}, "response": {"output": [REPLY]}}, None, {}),
    "bedrock batch": ({"modelInput": {"messages": [USER]}, "modelOutput": REPLY}, None, {}),
    "bedrock log": (
        {"input": {"inputBodyJson": {"messages": [USER]}}, "output": {"outputBodyJson": REPLY}},
        None,
        {},
    ),
    "gemini": (gemini({"result": C}), C, {}),
    "a tool's whole record": (gemini(RECORD), json.dumps(RECORD, separators=(",", ":")), {}),
    "translation": ({"question": Q, "answer": A, "answer_ja": "1913年です。"}, None, {}),
}


def load(assay, *flags, status=0, **files):
    for name, rows in files.items():
        assay.write(name, rows if isinstance(rows, list) else [rows])
    return assay.run("import", S, *files, *flags, status=status)


def scores(item):
    return {each["rater"]: each["score"] for each in item.get("verdicts", [])}


@pytest.mark.parametrize("name", FILES)
def test_a_file_imports_with_no_flag(assay, name):
    rows, source, metrics = FILES[name]
    load(assay, f=rows)
    items = assay.items(S)
    assert texts(items) == [(Q, source, A)]
    assert scores(items[0]) == metrics


def test_langfuse_scores_join_their_traces(assay):
    rows = [SCORE, {**SCORE, "value": 1}, {**SCORE, "traceId": "other"}, {**SCORE, "traceId": None}]
    assert "with its traces" in load(assay, scores=rows, status=1).stderr
    assert "a score is left out" in load(assay, scores=rows, traces=TRACE).stderr
    assert [scores(item) for item in assay.items(S)] == [{"accuracy": 0.75}]


@pytest.mark.parametrize("names", ["1 2", "a b c d", "en ja"])
def test_choices_and_translations_are_not_taken_for_systems(assay, names):
    row = {"question": Q, **{f"answer_{name}": f"{A} {name}" for name in names.split()}}
    assert "--map output.NAME=COLUMN" in load(assay, f=row, status=1).stderr


def test_numbered_answers_with_a_winner_are_systems(assay):
    load(assay, f={"question": Q, "answer_1": A, "answer_2": C, "winner": 2})
    assert [item["output"] for item in assay.items(S)] == [A, C]


def test_further_choices_are_not_dropped_silently(assay):
    row = {"messages": [USER], "response": {"choices": [{"message": REPLY}] * 2}}
    assert "several answers" in load(assay, f=row).stderr


def test_a_map_decides_between_instruction_and_input(assay):
    load(assay, "--map", "question=input", f={"instruction": "Answer.", "input": Q, "output": A})
    assert texts(assay.items(S)) == [(Q, None, A)]


def test_an_empty_reply_with_no_request_does_not_stop_a_batch(assay):
    rows = [
        {"custom_id": name, "response": {"body": {"choices": [{"message": {**REPLY, "content": text}}]}}}
        for name, text in (("a", ""), ("b", A))
    ]
    assert "left out" in load(assay, f=rows).stderr
    assert texts(assay.items(S)) == [(None, None, A)]


def test_a_phoenix_table_may_start_with_an_empty_record_and_have_capitals(assay):
    (assay.folder / "t.csv").write_text(
        f"Metadata,Context.Span_Id,Input,Output,Reference\n{{}},s,{Q},{A},{C}\n"
    )
    assay.run("import", S, "t.csv")
    assert texts(assay.items(S)) == [(Q, C, A)]
