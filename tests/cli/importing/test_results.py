"""The results of evaluation tools, tracers and batches import with no flag."""

import csv
import io
import json
import shutil

import pytest
from support.results import RESULTS, texts

S = "s.assay"
REFUND, SHIPPING = "What is the refund window?", "Is shipping free?"
DAYS, FREE, BOXES = (
    "Refunds are accepted within 30 days of purchase.",
    "Shipping is free over $50.",
    "We don't ship to PO boxes.",
)
SIXTY, YES = "You can get a refund within 60 days [1].", "Yes, for orders over $50 [1]."
ONE_PASSAGE = [(REFUND, DAYS, SIXTY), (SHIPPING, FREE, YES)]
TWO_PASSAGES = [(REFUND, f"{DAYS}\n\n{FREE}", SIXTY), (SHIPPING, f"{FREE}\n\n{BOXES}", YES)]
BY_TOOL = [(REFUND, f"{DAYS} {FREE}", SIXTY), (SHIPPING, f"{FREE} {BOXES}", YES)]
TWO_PROMPTS = [ONE_PASSAGE[0]] * 2 + [ONE_PASSAGE[1]] * 2
WIDE = [ONE_PASSAGE[0], (REFUND, DAYS, "30 days"), ONE_PASSAGE[1], (SHIPPING, FREE, "Over $50")]
DEEPEVAL = [
    {"Faithfulness": (score, call), "deepeval": (None, call)} for score, call in ((0, "fail"), (1, "pass"))
]
PROMPTFOO = [{"promptfoo": (0, "fail")}] * 2 + [{"promptfoo": (1, "pass")}] * 2
RAGAS = [{"faithfulness": (0, None), "answer_relevancy": (0.91, None)}, {"faithfulness": (1, None)}]
SAMPLES = {
    "ab-wide.csv": (WIDE, None),
    "batch-in.jsonl batch-out.jsonl": (ONE_PASSAGE, None),
    "batch-out.jsonl batch-in.jsonl": (ONE_PASSAGE, None),
    "both-source.jsonl": (TWO_PASSAGES, None),
    "chat-single.json": (BY_TOOL[:1], None),
    "chat.jsonl": (BY_TOOL, None),
    "deepeval-latest.json": (TWO_PASSAGES, DEEPEVAL),
    "deepeval-run.json": (TWO_PASSAGES, DEEPEVAL),
    "langchain.jsonl": (TWO_PASSAGES, None),
    "langfuse-obj.jsonl": (TWO_PASSAGES, None),
    "langfuse.csv": (ONE_PASSAGE, None),
    "lmeval.jsonl": (ONE_PASSAGE, [{"exact_match": (0, None)}] * 2),
    "phoenix-qa.csv": (TWO_PASSAGES, None),
    "phoenix-spans.csv": (TWO_PASSAGES, None),
    "phoenix-spans.jsonl": (TWO_PASSAGES, None),
    "promptfoo.json": (TWO_PROMPTS, PROMPTFOO),
    "promptfoo.jsonl": (TWO_PROMPTS, PROMPTFOO),
    "ragas-default.json": (TWO_PASSAGES, RAGAS),
    "ragas.csv": (TWO_PASSAGES, RAGAS),
}


def metrics(item):
    return {each["rater"]: (each.get("score"), each.get("label")) for each in item.get("verdicts", [])}


def load(assay, content, *flags, name="f", status=0):
    if isinstance(content, list):
        assay.write(name, content)
    else:
        (assay.folder / name).write_text(
            content if isinstance(content, str) else json.dumps(content, indent=1)
        )
    return assay.run("import", S, name, *flags, status=status)


def read(assay, content, *flags):
    load(assay, content, *flags)
    return assay.items(S)


def table(rows):
    text = io.StringIO()
    writer = csv.DictWriter(text, list({key: 0 for row in rows for key in row}))
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


def sets(assay):
    return [[item["set"], *item.get("other_sets", [])] for item in assay.items(S)]


@pytest.mark.parametrize("names", SAMPLES)
def test_a_sample_imports_with_no_flag_and_only_once(assay, names):
    paths = [RESULTS / name for name in names.split()]
    assay.run("import", S, *paths)
    items, (wanted, raters) = assay.items(S), SAMPLES[names]
    assert texts(items) == wanted
    assert [metrics(item) for item in items] == (raters or [{}] * len(wanted))
    assay.run("import", S, *paths)
    assert assay.items(S) == items


def test_standard_input_may_bring_requests_and_results(assay):
    both = "".join((RESULTS / name).read_text() for name in ("batch-in.jsonl", "batch-out.jsonl"))
    assay.run("import", S, "-", stdin=both)
    assert texts(assay.items(S)) == ONE_PASSAGE


def test_a_result_finds_the_requests_of_its_own_batch(assay):
    for version in "ab":
        body = {"messages": [{"role": "user", "content": f"Why {version}?"}]}
        assay.write(f"{version}/in.jsonl", [{"custom_id": key, "body": body} for key in "123"])
        reply = {
            "status_code": 200,
            "body": {"choices": [{"message": {"role": "assistant", "content": "So."}}]},
        }
        rows = [
            {"custom_id": "3", "response": None, "error": {"code": "batch_expired"}},
            {
                "custom_id": "2",
                "response": {"status_code": 429, "body": {"error": {"message": "Slow down."}}},
            },
            {"custom_id": "1", "response": reply, "error": None},
        ]
        assay.write(f"{version}/out.jsonl", rows)
    done = assay.run("import", S, "a/in.jsonl", "b/in.jsonl", "b/out.jsonl", "a/out.jsonl")
    assert "4 rows without an output left out" in done.stdout and "call to the model failed" in done.stderr
    assert [(item["set"], item["question"]) for item in assay.items(S)] == [
        ("b-out", "Why b?"),
        ("a-out", "Why a?"),
    ]
    assert "together with" in assay.run("import", "t.assay", "a/in.jsonl", status=1).stderr


# --- Two runs ---


def run_of(*outputs, reason="because"):
    checks = [{"name": "Bias", "score": 0.25, "threshold": 0.5, "success": True, "reason": reason}]
    cases = [
        {"name": f"test_case_{i}", "input": f"Q{i}", "actualOutput": text, "metricsData": checks}
        for i, text in enumerate(outputs)
    ]
    return {"testCases": cases, "conversationalTestCases": []}


@pytest.mark.parametrize(
    ("commands", "first", "second"),
    [
        (["a/run.json b/run.json"], "a-run", "b-run"),
        (["a/run.json", "b/run.json"], "run", "b-run"),
        (["logs"], "a", "b"),
    ],
)
def test_two_runs_with_the_same_ids_are_two_sets(assay, commands, first, second):
    for name, run in ("a", run_of("same", "old")), ("b", run_of("same", "new")):
        assay.write(f"{name}/run.json", [run])
        assay.write(f"logs/{name}.json", [run])
    for command in commands * 2:
        assert "conflict" not in assay.run("import", S, *command.split()).stderr
    assert [sorted(each) for each in sets(assay)] == [sorted([first, second]), [first], [second]]
    assert [len(item["verdicts"]) + len(item.get("history", [])) for item in assay.items(S)] == [1, 1, 1]


def test_an_output_that_two_runs_judged_differently_has_each_ones_reason(assay):
    for name, reason in ("a", "because"), ("b", "reworded"):
        assay.run("import", S, assay.write(f"{name}/run.json", [run_of("same", reason=reason)]))
    assert [(item["set"], item["verdicts"][0]["reason"]) for item in assay.items(S)] == [
        ("run", "because"),
        ("b-run", "reworded"),
    ]


@pytest.mark.parametrize(
    ("names", "last", "wanted"),
    [
        (["d/v1", "d/v2"], "new", [["v1", "v2"], ["v1"], ["v2"]]),
        (["d/a/out", "d/b/out"], "new", [["a-out", "b-out"], ["a-out"], ["b-out"]]),
        (["d/v1", "d/v2"], "old", [["d"], ["d"]]),
    ],
)
def test_own_files_of_a_directory_are_versions_only_if_they_clash(assay, names, last, wanted):
    for name, answer in zip(names, ["old", last], strict=True):
        assay.write(f"{name}.jsonl", [{"id": 1, "answer": "same"}, {"id": 2, "answer": answer}])
    assay.run("import", S, "d")
    assert sets(assay) == wanted


def test_an_overwritten_file_is_a_new_run_and_a_longer_one_is_not(assay):
    load(assay, run_of("a"))
    load(assay, run_of("a", "b"))
    assert 'is the set "f-2"' in load(assay, run_of("c", "d")).stderr
    assert sets(assay) == [["f"], ["f"], ["f-2"], ["f-2"]]


def test_a_directory_of_conversations_is_one_set(assay):
    (assay.folder / "chats").mkdir()
    shutil.copy(RESULTS / "chat-single.json", assay.folder / "chats/1.json")
    assay.write(
        "chats/2.json", [{"role": "user", "content": "Hi"}, {"role": "assistant", "content": "Hello"}]
    )
    assay.run("import", S, "chats")
    assert sets(assay) == [["chats"], ["chats"]]


# --- Metrics ---


def test_a_metric_keeps_its_number_and_says_which_way_it_runs(assay):
    checks = [
        {"name": "Hallucination", "score": 0.75, "threshold": 0.5, "success": False, "reason": "Made up."},
        {"name": "Leaks (GEval)", "score": 0.25, "threshold": 0.5, "success": True},
        {"name": "Answer Relevancy", "score": 0.5, "threshold": 0.5, "success": True},
        {"name": "Faithfulness", "score": None, "threshold": 0.5, "success": False, "error": "Timeout"},
    ]
    (item,) = read(
        assay, {"testRunData": {"testCases": [{"input": "Q", "actualOutput": "A", "metricsData": checks}]}}
    )
    keys = ("score", "label", "higher_is", "threshold", "origin")
    assert {each["rater"]: [each[key] for key in keys] for each in item["verdicts"]} == {
        "Hallucination": [0.75, "fail", "worse", 0.5, "machine"],
        "Leaks_GEval": [0.25, "pass", "worse", 0.5, "machine"],
        "Answer_Relevancy": [0.5, "pass", "better", 0.5, "machine"],
    }
    shown = assay.run("show", S, item["id"]).stdout
    assert "Hallucination · metric: fail, 0.75 (higher is worse; threshold 0.5) — Made up." in shown


def test_promptfoos_assertions_errors_and_systems(assay):
    def check(kind, score, **more):
        return {"pass": score > 0, "score": score, "reason": kind, "assertion": {"type": kind, **more}}

    base = {"provider": {"id": "p", "label": "Mine"}, "prompt": {"raw": "Tell of cats", "label": "v"}}
    base |= {"vars": {"topic": "cats"}, "promptIdx": 0}
    checks = [check("contains", 1), check("contains", 0), check("llm-rubric", 0.5, metric="Tone")]
    grading = {"pass": False, "score": 0.5, "reason": "No dog.", "componentResults": checks}
    rows = [
        base | {"error": "No dog.", "response": {"output": {"cat": 1}}, "gradingResult": grading},
        base | {"error": "API error: 500", "failureReason": 2, "success": False, "gradingResult": None},
    ]
    assert "1 row without an output" in load(assay, {"evalId": "e", "results": {"results": rows}}).stdout
    (item,) = assay.items(S)
    assert texts([item]) == [("cats", None, '{"cat":1}')]
    assert [item["meta"][key] for key in ("model", "prompt_label", "system")] == ["Mine", "v", "Mine-v"]
    assert metrics(item) == {"contains": (0.5, "fail"), "Tone": (0.5, "pass"), "promptfoo": (0.5, "fail")}


def test_inspects_attachments_epochs_and_scores(assay):
    sample = {"id": "a", "input": "attachment://k", "output": {"completion": "attachment://r"}}
    sample |= {"attachments": {"k": "Why?", "r": "Since."}}
    samples = [
        sample | {"epoch": i + 1, "scores": {"fact": {"value": value}}} for i, value in enumerate("CP")
    ]
    items = read(
        assay, {"version": 2, "status": "success", "eval": {"task": "t", "model": "m"}, "samples": samples}
    )
    assert texts(items) == [("Why?", None, "Since.")] * 2
    assert [(item["id"], item["meta"]["model"], metrics(item)) for item in items] == [
        ("a", "m", {"fact": (1, "pass")}),
        ("a-2", "m", {"fact": (0.5, "fail")}),
    ]


def test_own_columns_become_raters(assay):
    content = "answer,judge,ok,invented\na,0.5,PASS,true\nb,NaN,fail,false\n"
    flags = [f"--map=score.{pair}" for pair in ("mine=judge", "checked=ok", "hallucinated=invented")]
    assert "--option better=mine" in load(assay, content, *flags, "--dry-run").stderr
    first, second = read(assay, content, *flags, "--option", "worse=mine")
    assert metrics(first) == {"mine": (0.5, None), "checked": (None, "pass"), "hallucinated": (1, "fail")}
    assert metrics(second) == {"checked": (None, "fail"), "hallucinated": (0, "pass")}
    assert {each["rater"]: each.get("higher_is") for each in first["verdicts"]}["mine"] == "worse"
    assert "no row has anything" in load(assay, content, "--map=score.x=nowhere", status=1).stderr
    assert "must be a number" in load(assay, "answer,j\na,so-so\n", "--map=score.x=j", status=1).stderr


# --- Wide tables ---


def test_a_systems_columns_follow_it(assay):
    row = {"id": 7, "question": "Q", "answer_length": 3, "gpt4_answer": "x", "gpt4_mini_answer": "y"}
    row |= {
        "context_gpt4": "One.",
        "context_gpt4_mini": "Two.",
        "gpt4_faithfulness": 1,
        "gpt4_mini_faithfulness": 0,
    }
    items = read(assay, table([row, row | {"id": 8, "gpt4_answer": ""}]))
    assert [(i["id"], i["meta"]["model"], i["source"], i["output"], metrics(i)) for i in items] == [
        ("7-gpt4", "gpt4", "One.", "x", {"faithfulness": (1, None)}),
        ("7-gpt4_mini", "gpt4_mini", "Two.", "y", {"faithfulness": (0, None)}),
        ("8-gpt4_mini", "gpt4_mini", "Two.", "y", {"faithfulness": (0, None)}),
    ]


@pytest.mark.parametrize(
    ("header", "flags"),
    [
        ("article,summary_old,summary_new", []),
        ("question,Answer (old),Answer (new)", []),
        ("question,before,after", ["--map=output.old=before", "--map=output.new=after"]),
    ],
)
def test_other_wide_tables(assay, header, flags):
    items = read(assay, f"{header}\nWhy is that so?,x,y\n", *flags)
    assert [(item["meta"], item["output"]) for item in items] == [
        ({"model": "old"}, "x"),
        ({"model": "new"}, "y"),
    ]


@pytest.mark.parametrize("header", ["short_answer,long_answer", "right_answer,hallucinated_answer"])
def test_kinds_of_answer_are_no_systems(assay, header):
    assert "--map output=" in load(assay, f"question,{header}\nQ,x,y\n", status=1).stderr


# --- Traces ---

ASKED = [
    {"role": "system", "content": "Be brief."},
    {"role": "user", "content": f"Context: {DAYS}\n\nQ: {REFUND}"},
]
STEPS = [
    {"id": "g", "type": "GENERATION", "name": "llm", "model": "m", "input": ASKED, "startTime": "3"}
    | {"output": {"role": "assistant", "content": SIXTY}},
    {"id": "s", "type": "SPAN", "name": "retrieve_docs", "input": REFUND, "startTime": "2"}
    | {"output": {"documents": [{"page_content": DAYS}, {"page_content": FREE}]}},
]
ROOT_STEP = {
    "id": "r",
    "type": "SPAN",
    "name": "rag",
    "input": {"args": [REFUND], "kwargs": {}},
    "output": SIXTY,
}
OBSERVATIONS = [step | {"traceId": "t", "parentObservationId": "r"} for step in STEPS]
OBSERVATIONS += [ROOT_STEP | {"traceId": "t", "parentObservationId": None, "startTime": "1"}]
TRACE = {"id": "t", "timestamp": "1", "sessionId": None, "input": REFUND, "output": None}


@pytest.mark.parametrize(
    "content",
    [
        OBSERVATIONS,
        {"data": OBSERVATIONS, "meta": {"page": 1}},
        table([row | {key: json.dumps(row[key]) for key in ("input", "output")} for row in OBSERVATIONS]),
        [TRACE | {"observations": STEPS}],
        {"trace": TRACE, "observations": STEPS},
    ],
    ids=["lines", "api", "table", "trace", "download"],
)
def test_langfuses_observations_are_joined(assay, content):
    (item,) = read(assay, content)
    assert (item["id"], item["meta"]["model"], texts([item])) == ("t", "m", TWO_PASSAGES[:1])


def test_a_chain_that_is_named_for_retrieval_is_no_source(assay):
    root = OBSERVATIONS[2] | {"name": "RetrievalQA", "input": {"query": REFUND}, "output": {"result": SIXTY}}
    agent = OBSERVATIONS[1] | {"name": "research", "output": SIXTY}
    assert texts(read(assay, [root, agent, *OBSERVATIONS[:2]])) == TWO_PASSAGES[:1]


def test_a_title_does_not_hide_ragas_metrics(assay):
    items = read(assay, "March\n\n" + (RESULTS / "ragas.csv").read_text())
    assert [metrics(item) for item in items] == RAGAS


def test_phoenixs_numbered_attributes(assay):
    def span(kind, parent, **attributes):
        return {
            "context": {"trace_id": "t"},
            "span_kind": kind,
            "parent_id": parent,
            "attributes": attributes,
        }

    found = {f"retrieval.documents.{i}.document.content": text for i, text in enumerate([DAYS, FREE])}
    said = {"llm.model_name": "m"}
    for key, role, text in ("input", "user", REFUND), ("output", "assistant", SIXTY):
        said |= {f"llm.{key}_messages.0.message.role": role, f"llm.{key}_messages.0.message.content": text}
    (item,) = read(assay, [span("RETRIEVER", "r", **found), span("LLM", "r", **said), span("CHAIN", None)])
    assert (item["meta"]["model"], texts([item])) == ("m", TWO_PASSAGES[:1])


# --- Any other layout ---


@pytest.mark.parametrize(
    "frame",
    [
        {"question": ["a", "b"], "answer": ["c", "d"]},
        {"0": {"question": "a", "answer": "c"}, "1": {"question": "b", "answer": "d"}},
        {"columns": ["question", "answer"], "index": [0, 1], "data": [["a", "c"], ["b", "d"]]},
        {"model": "m", "results": [{"question": "a", "answer": "c"}, {"question": "b", "answer": "d"}]},
    ],
)
def test_rows_inside_one_document(assay, frame):
    assert texts(read(assay, frame)) == [("a", None, "c"), ("b", None, "d")]


def test_flags_name_any_other_layout(assay):
    log = [{"who": "me", "said": "Q1"}, {"who": "db", "said": "P1"}, {"who": "me", "said": "Q2"}]
    log += [{"who": "web", "said": "P2"}, {"who": "it", "said": "", "draft": "A"}]
    document = {"run": {"llm": "m", "cases": [{"log": log, "n": 1, "try": 2}, {"log": []}]}}
    paths = [
        "question=log[who=me][-1].said",
        "source=log[who=db,web].said",
        "id=n+try",
        "meta.model=$.run.llm",
    ]
    flags = [
        "--rows",
        "run.cases",
        *(f"--map={path}" for path in [*paths, "output=log[-1].said|log[draft].draft"]),
    ]
    assert "f:1: row 2: the row has no" in load(assay, document, *flags, status=1).stderr
    (item,) = read(assay, document, *flags, "--skip-bad")
    assert (item["id"], item["meta"]["model"], texts([item])) == ("1-2", "m", [("Q2", "P1\n\nP2", "A")])
    assert "no rows at --rows run.tests" in load(assay, document, "--rows", "run.tests", status=1).stderr


def test_a_flag_joins_rows(assay):
    content = "run,step,question,value\n1,find,Q,P\n2,say,R,B\n1,say,,A\n"
    paths = ["--map=output=joined[step=say].value", "--map=source=joined[step=find].value"]
    assert texts(read(assay, content, "--join", "run", *paths)) == [("Q", "P", "A"), ("R", None, "B")]


def test_map_overrides_a_layout(assay):
    assay.run("import", S, RESULTS / "deepeval-run.json", "--map", "source=retrievalContext[0]")
    assert texts(assay.items(S)) == ONE_PASSAGE
