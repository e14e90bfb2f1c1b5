"""Files that the real evaluation packages wrote, against the texts that they were given."""

import csv

import pytest
from support.results import CASES, RESULTS, expected, texts

S = "s.assay"
NAMES = sorted(path.name for path in RESULTS.glob("*-[AB].*") if path.suffix != ".parquet")
GREETING = [
    {"role": "user", "text": "Hello, can you help me?"},
    {"role": "assistant", "text": "Of course. What is your question?"},
]


def read(assay, *paths):
    assay.run("import", S, *paths)
    return assay.items(S)


def scores(items, rater):
    return [
        next((v["score"] for v in item.get("verdicts", []) if v["rater"] == rater), None) for item in items
    ]


@pytest.mark.parametrize("name", NAMES)
def test_a_file_gives_each_question_source_and_output(assay, name):
    items, wanted = read(assay, RESULTS / name), expected(name.split(".")[0][-1])
    if "error" in name:
        del wanted[1]
    assert sorted(texts(items)) == sorted(wanted * (2 if "tools" in name else 1))
    if name.startswith(("inspect", "ragas", "lm-eval-plain")) or name in (
        "deepeval-A.json",
        "deepeval-B.json",
    ):
        references = {case["question"]: [case["reference"]] for case in CASES}
        assert all(item["references"] == references[item["question"]] for item in items)
    if "chat" in name and not name.startswith("ragas"):
        assert all(item["earlier_turns"] == GREETING for item in items)


@pytest.mark.parametrize(
    ("name", "rater", "values"),
    [
        ("inspect-plain-A.eval", "includes", [1, 0, 1]),
        ("inspect-plain-A.json", "brevity", [round(10 / len(case["A"]), 3) for case in CASES]),
        ("deepeval-latest-B.json", "Faithfulness", [0, 1, 1]),
        ("ragas-A.csv", "answer_relevancy", [0.75, None, 0.5]),
        ("ragas-columns-A.json", "faithfulness", [1, 0, 1]),
        ("lm-eval-filters-A.jsonl", "exact_match-number", [1, 0, 1]),
    ],
)
def test_a_tools_metric_is_a_rater(assay, name, rater, values):
    assert scores(read(assay, RESULTS / name), rater) == values


def test_a_log_is_the_same_as_eval_and_as_json(assay):
    before = read(assay, RESULTS / "inspect-plain-A.eval")
    assert read(assay, RESULTS / "inspect-plain-A.json") == before


def test_a_wide_table_gives_both_systems(assay):
    items = read(assay, RESULTS / "datasets-wide.csv")
    for system in "AB":
        assert texts(item for item in items if item["meta"]["model"] == system) == expected(system)


@pytest.mark.parametrize(
    ("pattern", "rater", "baseline"),
    [("inspect-plain-?.eval", "includes", "mockllm/A"), ("deepeval-?.json", "Faithfulness", "A")],
)
def test_two_runs_are_compared_with_no_flag_at_import(assay, pattern, rater, baseline):
    read(assay, *sorted(RESULTS.glob(pattern)))
    flags = ["--by", "model", "--option", f"baseline={baseline}", "--rater", rater, "--format", "csv"]
    (row,) = csv.DictReader(assay.run("report", S, "compare", *flags).stdout.splitlines())
    assert (row["n"], row["worse"], row["better"]) == ("3", "1", "1")


# --- Shapes that are common on the Hugging Face Hub, and promptfoo's CSV as its source code writes it ---


def write_table(assay, rows):
    with (assay.folder / "a.csv").open("w", newline="") as file:
        csv.writer(file).writerows(rows)
    return "a.csv"


@pytest.mark.parametrize(
    "passages",
    [
        {"title": ["A", "B"], "text": ["One. Two.", "Three."]},
        {"is_selected": [0, 1], "passage_text": ["One. Two.", "Three."]},
        {"title": ["A", "B"], "sentences": [["One.", " Two."], ["Three."]]},
    ],
)
def test_a_record_of_lists_is_a_list_of_passages(assay, passages):
    row = {"question": "Which?", "context": passages, "answer": "This."}
    (item,) = read(assay, assay.write("b.jsonl", [row]), write_table(assay, [row.keys(), row.values()]))
    found = [item["source"][part["start"] : part["end"]] for part in item["source_passages"]]
    assert found == ["One. Two.", "Three."]
    assert [part.get("title") for part in item["source_passages"]] == passages.get("title", [None, None])


def test_a_conversations_source_is_its_origin_unless_it_is_prose(assay):
    messages = [{"role": "user", "content": "When?"}, {"role": "assistant", "content": "In 1932."}]
    origins = ["airoboros", "CamelAI physics", "someone/" + "a_long_name_" * 6]
    sources = ["It opened in 1932", "橋は1932年に開通した。"]
    items = read(
        assay, assay.write("a.jsonl", [{"messages": messages, "source": s} for s in origins + sources])
    )
    assert [item["meta"]["source"] for item in items[:3]] == origins
    assert [item.get("source") for item in items] == [None] * 3 + sources


GRADE = ["Status", "Score", "Named Scores", "Grader Reason", "Comment"]


@pytest.mark.parametrize(
    "table",
    [
        [
            ["Description", "context", "query", "[a] Say {{query}}", *GRADE, "[b] Say {{query}}", *GRADE],
            ["", "Facts.", "When?", "Now.\n\nYes.", "Pass", "1.00", '{"tone":0.75}', "Good", ""]
            + ["Never.", "FAIL", "0.25", "", "Bad", ""],
            ["", "Facts.", "Why?", *["Timed out", "ERROR", "0.00", "", "", ""] * 2],
        ],
        [
            ["context", "query", "[a] Say {{query}}", "[b] Say {{query}}"],
            ["Facts.", "When?", "[PASS] (1.00, tone: 0.75)\n\nNow.\n\nYes.\n\nPass Reason: Good"]
            + ["[FAIL] (0.25)\n\nNever.\n\nFail Reason: Bad"],
            ["Facts.", "Why?", "[ERROR] (0.00)\n\nTimed out", ""],
        ],
    ],
)
def test_promptfoos_table_gives_each_system_with_its_grades(assay, table):
    items = read(assay, write_table(assay, table))
    assert texts(items) == [("When?", "Facts.", "Now.\n\nYes."), ("When?", "Facts.", "Never.")]
    assert [item["meta"]["model"] for item in items] == ["a", "b"]
    assert scores(items, "tone") == [0.75, None]
    grades = [(v["label"], v["score"], v["reason"]) for v in assay.verdicts(S, "promptfoo")]
    assert grades == [("pass", 1, "Good"), ("fail", 0.25, "Bad")]
