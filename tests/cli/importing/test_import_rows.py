"""A user's own questions, contexts and answers, as JSON and as tables."""

import csv
import io
import json
import random

import pytest

TEXTS = {"question": "When?", "source": "It opened.\n\nIn 1932.", "output": "In 1923."}
PASSAGES = ["It opened.", "In 1932."]


def put(assay, content):
    if isinstance(content, list):
        return assay.write("f", content)
    (assay.folder / "f").write_bytes(content.encode() if isinstance(content, str) else content)
    return "f"


def read(assay, content, *flags):
    assay.run("import", "s.assay", put(assay, content), *flags)
    return assay.items("s.assay")


def refusal(assay, content, *flags, status=1):
    return assay.run("import", "s.assay", put(assay, content), *flags, status=status).stderr


def table(*rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


@pytest.mark.parametrize(
    "row",
    [
        {"question": "When?", "context": TEXTS["source"], "answer": "In 1923."},
        {"user_input": "When?", "retrieved_contexts": PASSAGES, "response": "In 1923."},
        {"input": "When?", "context": None, "retrieval_context": PASSAGES, "actual_output": "In 1923."},
        {"input": "When?", "context": PASSAGES, "retrieval_context": None, "actual_output": "In 1923."},
        {" Query": "When?", "Documents": [{"page_content": p} for p in PASSAGES], "Model Output": "In 1923."},
        {"question": "When?", "contexts": PASSAGES, "output": "In 1923."},
        {"question": "When?", "context": PASSAGES, "response": "In 1923.", "source_id": 3},
        {"prompt": "When?", "context": PASSAGES, "answer": "In 1923.", "labels": []},
    ],
)
@pytest.mark.parametrize("spell", [None, json.dumps, repr])
def test_the_usual_names_give_the_same_item(assay, row, spell):
    cells = [spell(value) if spell and isinstance(value, list) else value for value in row.values()]
    (item,) = read(assay, table(row, cells) if spell else [row])
    assert {key: item.get(key) for key in TEXTS} == TEXTS


def test_a_context_is_not_lost_after_a_row_that_had_none(assay):
    assert read(assay, [{"output": "a"}, {"output": "b", "context": "c"}])[1]["source"] == "c"


def test_references_and_unknown_fields_are_kept(assay):
    others = {"kind": "faq", "history": ["hello"], "text": "x", "labels": ["billing"]}
    first, second = read(
        assay, [{"answer": "a", "ground_truth": "b"} | others, {"answer": "c", "labels": []}]
    )
    assert (first["references"], first["meta"]) == (["b"], others)
    assert "verdicts" not in second


@pytest.mark.parametrize("content", [[{"answer": "a", "response": "b"}], "answer,response\na,b\n"])
def test_two_outputs_are_a_question_for_the_user(assay, content):
    assert "--map output=answer or --map output=response" in refusal(assay, content, "--skip-bad")
    (item,) = read(assay, content, "--map", "output=response")
    assert (item["output"], item["meta"]) == ("b", {"answer": "a"})


def test_map_follows_paths(assay):
    row = {
        "ask": {"q": "When?"},
        "docs": [{"text": text, "rank": rank} for rank, text in enumerate(PASSAGES)],
        "choices": [{"message": {"content": "In 1923."}}],
        "run": {"llm": "m1"},
        "wrong": ["1923"],
    }
    paths = ["question=ask.q", "source=docs[].text", "output=choices[0].message.content", "spans=wrong"]
    (item,) = read(assay, [row], *(f"--map={path}" for path in [*paths, "meta.model=run.llm"]))
    assert {key: item[key] for key in TEXTS} == TEXTS
    assert item["meta"] == {"docs": [{"rank": 0}, {"rank": 1}], "model": "m1"}
    assert item["verdicts"][0]["spans"] == [{"start": 3, "end": 7}]


def test_map_reaches_into_a_cell(assay):
    content = table(["Said (v2.1)", "hits"], ["a", repr([{"t": "b"}, {"t": "c"}])])
    (item,) = read(assay, content, "--map", "output=Said (v2.1)", "--map", "source=hits[].t")
    assert (item["output"], item["source"]) == ("a", "b\n\nc")


@pytest.mark.parametrize(
    ("path", "status", "message"),
    [
        ("ouput=answer", 2, 'did you mean "output"'),
        ("output=reply", 1, 'no "reply" (it has: answer, n)'),
        ("source=docs[].text", 1, "no row has anything at --map source=docs[].text"),
    ],
)
def test_a_wrong_map_is_refused(assay, path, status, message):
    assert message in refusal(assay, "answer,n\na,1\n", "--map", path, status=status)


def test_missing_labels_never_mean_clean(assay):
    items = read(assay, table(["answer", "labels"], ["ab", "[[0, 1]]"], ["cd", "[]"], ["ef", ""]))
    assert [[len(v["spans"]) for v in item.get("verdicts", [])] for item in items] == [[1], [0], []]


def test_a_dry_run_shows_the_columns_and_the_first_item(assay):
    shown = assay.run(
        "import", "s.assay", put(assay, "Query;Answer;Model\nWhen?;Now.;m1\n"), "--dry-run"
    ).stdout
    for line in ("semicolons", "output: Now.", "Query -> question", "Answer -> output", "Model -> metadata"):
        assert line in shown
    assert not (assay.folder / "s.assay").exists()


@pytest.mark.parametrize("delimiter", ",;\t")
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_any_text_comes_back_from_a_table_untouched(assay, delimiter, encoding):
    generator = random.Random(5)
    texts = ["".join(generator.choices('ab é北,;\t"\r\n', k=12)) + "." for _ in range(200)]
    rows = [["Answers, March"], [], ["id", "answer"], *enumerate(texts), ["", ""]]
    items = read(assay, table(*rows, delimiter=delimiter).encode(encoding))
    assert [item["output"] for item in items] == texts


def test_spaces_after_separators_and_numbers_from_pandas(assay):
    (item,) = read(assay, 'id, answer, "p value"\n7.0, "Yes, it did.", 5E-01\n')
    assert (item["id"], item["output"], item["meta"]) == ("7", "Yes, it did.", {"p value": 0.5})


def test_cells_are_read_as_they_were_meant(assay):
    content = "answer;context;score;code;\n'=1+1;[1];0,5;007;\n''-x;['a' 'b'];;1,10;\n'tis;;3;;\n;c;;;"
    items = read(assay, content)
    assert [(item["output"], item.get("source"), item.get("meta")) for item in items] == [
        ("=1+1", "[1]", {"score": 0.5, "code": "007"}),
        ("'-x", "a\n\nb", {"code": "1.10"}),
        ("'tis", None, {"score": 3}),
        ("", "c", None),
    ]


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_a_bad_row_has_its_line_after_quoted_line_breaks(assay, end):
    content = 'id,answer\n1,"a\n\nb"\n\n2,"c\nd",e\n3,f\n'.replace("\n", end)
    assert "f:6: the row has 3 cells and the header 2" in refusal(assay, content)
    assert [item["id"] for item in read(assay, content, "--skip-bad")] == ["1", "3"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('id,answer\n1,a\n2,"b\n3,c\n', "f:3: a quoted cell in this row never ends"),
        ("answer,answer\na,b\n", "could be the output"),
        ("left,right\na,b\n", "--map output=COLUMN"),
        ("Notes\n\nFor each one, answer, then stop.\n", "cannot import"),
    ],
)
def test_what_cannot_be_understood_is_refused(assay, content, message):
    assert message in refusal(assay, content)
