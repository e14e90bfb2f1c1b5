"""Lets the real evaluation packages write their result files, offline, for two systems.

pip install inspect-ai deepeval ragas 'langchain-community<0.4.2' datasets lm-eval
python3 tests/reference/results.py tests/fixtures/results [inspect deepeval ragas datasets lm_eval]
`phoenix` needs arize-phoenix and 'opentelemetry-sdk<1.45', and starts a server on loopback.

The questions, passages and answers are in cases.json there, which the tests compare imports with.
"""

import datetime
import decimal
import json
import os
import shutil
import sys
import tempfile
import time
from pathlib import Path

LOOPBACK = "127.0.0.1"
SYSTEMS = ["A", "B"]
BRIDGE = (
    "The Sydney Harbour Bridge opened on 19 March 1932. It carries rail, road, bicycle and foot traffic "
    "between the central business district and the North Shore, and its arch spans 503 metres."
)
CASES = [
    {
        "question": "When did the Sydney Harbour Bridge open?",
        "contexts": [BRIDGE, 'Locals call the bridge "the Coathanger".'],
        "reference": "1932",
        "A": "It opened in 1932.",
        "B": "It opened in 1923, after the architects had argued for eleven years about the colour of its "
        "pylons, which were finally faced with pink marble from Carrara.",
    },
    {
        "question": "Where is the Café Müller's stage?",
        "contexts": ["Café Müller premiered in Wuppertal.\nIt's a dance piece by Pina Bausch."],
        "reference": "Wuppertal",
        "A": "In Düsseldorf 🎭.",
        "B": "It premiered in Wuppertal.\n\n- by Pina Bausch",
    },
    {
        "question": "What does water boil at, at sea level, if the kettle is open, the water is pure, and "
        "the thermometer is marked in degrees Celsius?",
        "contexts": ["At sea level, water boils at 100 °C.", "On Everest it boils at about 70 °C."],
        "reference": "100",
        "A": "At 100 °C.",
        "B": "At 100 °C, or 212 °F.",
    },
]
GREETING = [("user", "Hello, can you help me?"), ("assistant", "Of course. What is your question?")]


def stay_offline(event, arguments):
    host = None
    if event in ("socket.getaddrinfo", "socket.gethostbyname"):
        host = arguments[0]
    elif event == "socket.connect" and not isinstance(arguments[1], str):
        host = arguments[1][0]
    if host not in (None, LOOPBACK):
        raise OSError("this script stays offline")


def case_of(text):
    return next(case for case in CASES if case["question"] in text)


def write_inspect(folder):
    from inspect_ai import Task, eval
    from inspect_ai.dataset import Sample
    from inspect_ai.log import read_eval_log, write_eval_log
    from inspect_ai.model import ChatMessageAssistant, ChatMessageUser, ModelOutput, ModelUsage, get_model
    from inspect_ai.scorer import Score, includes, mean, scorer
    from inspect_ai.solver import generate, system_message, use_tools
    from inspect_ai.tool import tool

    @tool
    def search():
        async def execute(query: str):
            """Searches the library.

            Args:
                query: What to look for.
            """
            return "\n\n".join(case_of(query)["contexts"])

        return execute

    @scorer(metrics=[mean()])
    def brevity():
        async def score(state, target):
            return Score(value=round(10 / len(state.output.completion), 3), explanation="By length.")

        return score

    @scorer(metrics={"*": [mean()]})
    def style():
        async def score(state, target):
            text = state.output.completion
            return Score(value={"has_number": any(map(str.isdigit, text)), "lines": text.count("\n") + 1})

        return score

    def model_of(system, fails):
        def reply(messages, tools, tool_choice, config):
            case = case_of(" ".join(message.text for message in messages))
            if fails and case is CASES[1]:
                raise RuntimeError("the server is overloaded")
            if tools and messages[-1].role != "tool":
                output = ModelOutput.for_tool_call(system, "search", {"query": case["question"]})
            else:
                output = ModelOutput.from_content(system, case[system])
            output.usage = ModelUsage(input_tokens=9, output_tokens=3, total_tokens=12)
            return output

        return get_model(f"mockllm/{system}", custom_outputs=reply, memoize=False)

    def samples(make_input, has_context):
        return [
            Sample(
                input=make_input(case["question"]),
                target=case["reference"],
                metadata={"context": case["contexts"]} if has_context else {"topic": "facts"},
            )
            for case in CASES
        ]

    def chat(question):
        return [
            ChatMessageUser(content=GREETING[0][1]),
            ChatMessageAssistant(content=GREETING[1][1]),
            ChatMessageUser(content=question),
        ]

    def run(name, system, fails=False, **settings):
        log = eval(
            Task(name=name, **settings),
            model_of(system, fails),
            log_dir="logs",
            display="none",
            fail_on_error=False,
        )[0]
        assert log.status == "success", log.error
        shutil.copy(log.location, folder / f"inspect-{name}-{system}.eval")
        if system == "A":
            write_eval_log(read_eval_log(log.location), folder / f"inspect-{name}-{system}.json")

    for system in SYSTEMS:
        run("plain", system, dataset=samples(str, True), scorer=[includes(), brevity(), style()])
        agent = [system_message("Search before you answer."), use_tools(search()), generate()]
        run("tools", system, dataset=samples(str, False), solver=agent, scorer=includes(), epochs=2)
    run("chat", "A", dataset=samples(chat, True), scorer=includes())
    run("error", "B", fails=True, dataset=samples(str, True), scorer=includes())


def write_deepeval(folder):
    from deepeval import evaluate
    from deepeval.evaluate import AsyncConfig, DisplayConfig
    from deepeval.metrics import BaseConversationalMetric, BaseMetric
    from deepeval.test_case import ConversationalTestCase, LLMTestCase, Turn

    def metric_of(base, name):
        class Metric(base):
            threshold = 0.5
            __name__ = name

            def measure(self, case, *arguments, **settings):
                text = case.turns[-1].content if hasattr(case, "turns") else case.actual_output
                self.score = float(any(known["reference"] in text for known in CASES))
                self.reason, self.success = "By the reference.", self.score >= self.threshold
                return self.score

            async def a_measure(self, case, *arguments, **settings):
                return self.measure(case)

            def is_successful(self):
                return self.success

        return Metric()

    def run(name, system, cases, metric):
        os.environ["DEEPEVAL_RESULTS_FOLDER"] = name
        evaluate(
            cases,
            [metric],
            hyperparameters={"model": system},
            async_config=AsyncConfig(run_async=False),
            display_config=DisplayConfig(print_results=False, show_indicator=False, results_folder=name),
        )
        (saved,) = (path for path in Path(name).iterdir() if not path.name.startswith("."))
        shutil.copy(saved, folder / f"deepeval-{name}.json")

    for system in SYSTEMS:
        cases = [
            LLMTestCase(
                input=case["question"],
                actual_output=case[system],
                expected_output=case["reference"],
                retrieval_context=case["contexts"],
            )
            for case in CASES
        ]
        run(system, system, cases, metric_of(BaseMetric, "Faithfulness"))
    shutil.copy(".deepeval/.latest_test_run.json", folder / "deepeval-latest-B.json")
    chats = [
        ConversationalTestCase(
            turns=[
                *(Turn(role=role, content=text) for role, text in GREETING),
                Turn(role="user", content=case["question"]),
                Turn(role="assistant", content=case["A"], retrieval_context=case["contexts"]),
            ]
        )
        for case in CASES
    ]
    run("chat-A", "A", chats, metric_of(BaseConversationalMetric, "Turn Faithfulness"))


def write_ragas(folder):
    from ragas import EvaluationDataset, MultiTurnSample, SingleTurnSample
    from ragas.callbacks import ChainRun
    from ragas.dataset_schema import EvaluationResult
    from ragas.messages import AIMessage, HumanMessage, ToolCall, ToolMessage

    def write(name, samples, scores):
        dataset = EvaluationDataset(samples)
        # RAGAS reads its traces when a result is made, and needs a root among them.
        root = {"run_id": "0", "parent_run_id": None, "name": "evaluation", "inputs": {}, "metadata": {}}
        table = EvaluationResult(scores, dataset, ragas_traces={"0": ChainRun(**root)}).to_pandas()
        table.to_csv(folder / f"ragas-{name}.csv")
        table.to_json(folder / f"ragas-{name}.jsonl", orient="records", lines=True)
        if name == "A":
            table.to_json(folder / "ragas-columns-A.json")
            table.to_parquet(folder / "ragas-A.parquet")
        if name != "B":
            dataset.to_csv(folder / f"ragas-dataset-{name}.csv")
            dataset.to_jsonl(folder / f"ragas-dataset-{name}.jsonl")

    for system in SYSTEMS:
        samples = [
            SingleTurnSample(
                user_input=case["question"],
                retrieved_contexts=case["contexts"],
                response=case[system],
                reference=case["reference"],
            )
            for case in CASES
        ]
        scores = [
            {"faithfulness": float(case["reference"] in case[system]), "answer_relevancy": relevancy}
            for case, relevancy in zip(CASES, [0.75, float("nan"), 0.5], strict=True)
        ]
        write(system, samples, scores)
    chats = [
        MultiTurnSample(
            user_input=[
                HumanMessage(content=case["question"]),
                AIMessage(content="", tool_calls=[ToolCall(name="search", args={"query": "it"})]),
                ToolMessage(content="\n\n".join(case["contexts"])),
                AIMessage(content=case["A"]),
            ],
            reference=case["reference"],
        )
        for case in CASES
    ]
    write("chat-A", chats, [{"agent_goal_accuracy": score} for score in (1.0, 0.0, 1.0)])


def write_datasets(folder):
    import datasets
    import pyarrow
    import pyarrow.parquet

    def rows(make):
        return datasets.Dataset.from_list([make(case) for case in CASES])

    def write(name, dataset):
        dataset.to_parquet(folder / f"datasets-{name}.parquet")
        dataset.to_json(folder / f"datasets-{name}.jsonl")
        dataset.to_csv(folder / f"datasets-{name}.csv")

    def plain(system):
        return rows(lambda c: {"question": c["question"], "contexts": c["contexts"], "answer": c[system]})

    def chat(case):
        turns = [*GREETING, ("user", case["question"]), ("tool", "\n\n".join(case["contexts"]))]
        return {
            "messages": [{"role": role, "content": text} for role, text in [*turns, ("assistant", case["A"])]]
        }

    def nested(case):
        documents = [{"title": f"Page {i}", "text": text} for i, text in enumerate(case["contexts"])]
        return {"query": case["question"], "documents": documents, "response": case["A"], "run": {"seed": 7}}

    write("A", plain("A"))
    write("chat-A", rows(chat))
    write("nested-A", rows(nested))
    wide = rows(lambda c: {"question": c["question"], "contexts": c["contexts"]})
    for system in SYSTEMS:
        wide = wide.add_column(f"answer_{system}", [case[system] for case in CASES])
    write("wide", wide)
    shards = folder / "datasets-shards-B"
    (shards / "data").mkdir(parents=True, exist_ok=True)
    (shards / "README.md").write_text("---\nlicense: mit\n---\n# Answers\n")
    for i in range(2):
        plain("B").shard(2, i).to_parquet(shards / f"data/train-{i:05}-of-00002.parquet")
    plain("A").save_to_disk(folder / "datasets-saved-A")

    when = datetime.datetime(2024, 3, 1, 9, 30)
    image = {"bytes": b"\x89PNG\r\n\x1a\n\x00", "path": "bridge.png"}
    types = plain("A").add_column("verdict", [0, 1, -1])
    table = types.cast_column("verdict", datasets.ClassLabel(names=["right", "wrong"])).data.table
    columns = {
        "big": pyarrow.array([2**63 - 1, -(2**53) - 1, None]),
        "ratio": pyarrow.array([0.1, float("nan"), float("inf")]),
        "single": pyarrow.array([0.1, 0.5, None], pyarrow.float32()),
        "price": pyarrow.array([decimal.Decimal("1.50"), None, None]),
        "time": pyarrow.array([when, None, None]),
        "zoned": pyarrow.array([when, None, None], pyarrow.timestamp("us", "UTC")),
        "day": pyarrow.array([when.date(), None, None]),
        "image": pyarrow.array([image, None, None]),
        "sound": pyarrow.array([b"\xff\x00", None, None]),
        "counts": pyarrow.array([[("a", 1)], None, None], pyarrow.map_(pyarrow.string(), pyarrow.int8())),
        'it\'s "odd"': pyarrow.array([True, False, None]),
    }
    for name, column in columns.items():
        table = table.append_column(name, column)
    pyarrow.parquet.write_table(table, folder / "datasets-types-A.parquet", compression="zstd")


def write_lm_eval(folder):
    from lm_eval import simple_evaluate
    from lm_eval.loggers import EvaluationTracker
    from lm_eval.models.dummy import DummyLM
    from lm_eval.tasks import TaskManager

    class Model(DummyLM):
        def generate_until(self, requests, **settings):
            return [case_of(request.arguments[0])["A"] for request in requests]

        def loglikelihood(self, requests, **settings):
            return [(-len(request.arguments[1]) / 4, False) for request in requests]

    rows = [
        {
            "question": case["question"],
            "context": "\n\n".join(case["contexts"]),
            "answer": case["reference"],
            "choices": [case[system] for system in SYSTEMS],
        }
        for case in CASES
    ]
    Path("rows.json").write_text(json.dumps(rows))
    common = {
        "dataset_path": "json",
        "dataset_kwargs": {"data_files": {"test": "rows.json"}},
        "test_split": "test",
        "doc_to_text": "{{context}}\nQuestion: {{question}}\nAnswer:",
    }
    number = [{"function": "regex", "regex_pattern": "([0-9]+)"}, {"function": "take_first"}]
    generating = {"doc_to_target": "answer", "metric_list": [{"metric": "exact_match"}]}
    tasks = {
        "plain": generating,
        "filters": generating
        | {"filter_list": [{"name": "number", "filter": number}, {"name": "whole", "filter": number[1:]}]},
        "choice": {"output_type": "multiple_choice", "doc_to_choice": "choices", "doc_to_target": 0},
    }
    for name, task in tasks.items():
        tracker = EvaluationTracker(output_path=name)
        results = simple_evaluate(
            Model(),
            tasks=[common | task | {"task": name}],
            evaluation_tracker=tracker,
            task_manager=TaskManager(include_defaults=False),
            bootstrap_iters=0,
        )
        tracker.general_config_tracker.model_name_sanitized, tracker.date_id = "A", "0"
        tracker.save_results_samples(name, results["samples"][name])
        shutil.copy(next(Path(name).rglob("samples_*")), folder / f"lm-eval-{name}-A.jsonl")


def write_phoenix(folder):
    import phoenix
    from openinference.instrumentation import get_llm_attributes, get_retriever_attributes
    from phoenix.client import Client
    from phoenix.otel import register

    address = f"http://{LOOPBACK}:{phoenix.launch_app().port}"
    start = register(endpoint=f"{address}/v1/traces", verbose=False).get_tracer("rag").start_as_current_span
    for case in CASES:
        with start("rag", openinference_span_kind="chain") as chain:
            chain.set_input(case["question"])
            with start("retrieve", openinference_span_kind="retriever") as span:
                span.set_input(case["question"])
                span.set_attributes(
                    get_retriever_attributes(documents=[{"content": text} for text in case["contexts"]])
                )
            with start("llm", openinference_span_kind="llm") as span:
                sent = [
                    {"role": "system", "content": "\n".join(["Context:", *case["contexts"]])},
                    {"role": "user", "content": case["question"]},
                ]
                reply = [{"role": "assistant", "content": case["A"]}]
                span.set_attributes(
                    get_llm_attributes(model_name="A", input_messages=sent, output_messages=reply)
                )
            chain.set_output(case["A"])
    spans = Client(base_url=address).spans
    while len(table := spans.get_spans_dataframe(project_identifier="default", timeout=60)) < 3 * len(CASES):
        time.sleep(1)
    table.to_csv(folder / "phoenix-A.csv")
    table.to_json(folder / "phoenix-A.jsonl", orient="records", lines=True, date_format="iso")
    table.to_parquet(folder / "phoenix-A.parquet")
    (folder / "phoenix-api-A.json").write_text(json.dumps(spans.get_spans(project_identifier="default")))


def main():
    folder = Path(sys.argv[1]).resolve()
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "cases.json").write_text(json.dumps(CASES, ensure_ascii=False, indent=1) + "\n")
    os.environ.update(
        DEEPEVAL_TELEMETRY_OPT_OUT="1",
        DEEPEVAL_UPDATE_WARNING_OPT_IN="0",
        RAGAS_DO_NOT_TRACK="true",
        PHOENIX_TELEMETRY_ENABLED="false",
        PHOENIX_ALLOW_EXTERNAL_RESOURCES="false",
        PHOENIX_HOST=LOOPBACK,
        HF_HUB_OFFLINE="1",
        HF_HUB_DISABLE_TELEMETRY="1",
    )
    sys.addaudithook(stay_offline)
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        os.environ["HOME"] = scratch
        for tool in sys.argv[2:] or ["inspect", "deepeval", "ragas", "datasets", "lm_eval"]:
            globals()[f"write_{tool}"](folder)


if __name__ == "__main__":
    main()
