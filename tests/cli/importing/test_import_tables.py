"""An import understands a table, or stops and names each reading with its flag."""

import csv
import io
import random
import subprocess
from pathlib import Path

import pytest
from support.assay import ROOT

S = "s.assay"
FILES = ROOT / "tests/fixtures/files"
PROSE = "The bridge opened in 1932."


def load(assay, content, *flags, status=0):
    if isinstance(content, list):
        content = assay.write("t", content)
    elif not isinstance(content, Path):
        (assay.folder / "t").write_bytes(content.encode() if isinstance(content, str) else content)
        content = "t"
    return assay.run("import", S, content, *flags, status=status)


def column(assay, key, study=S):
    return [item.get(key) for item in assay.items(study)]


def labels(assay):
    return [{v["rater"]: v["label"] for v in item.get("verdicts", [])} for item in assay.items(S)]


# --- Cells ---


@pytest.mark.parametrize(
    "texts",
    [
        ["One.", '"Hamlet" is a play.', "Three.", 'He wrote "Macbeth"', "Five."],
        ['"To be, or not', "Two."],
        ['"Hamlet"', '"Hamlet" is a play.', 'A 5" disk.'],
    ],
)
def test_a_tsv_that_quotes_nothing_keeps_its_quotes(assay, texts):
    load(assay, "id\toutput\n" + "".join(f"{i}\t{text}\n" for i, text in enumerate(texts)))
    assert column(assay, "output") == texts


def test_quotes_that_may_join_rows_are_a_question(assay):
    content = 'id\toutput\n1\t"To be\n2\tor not"\n'
    said = load(assay, content, "--skip-bad", status=1).stderr
    assert "t:2" in said and "quotes=yes" in said and "quotes=no" in said
    load(assay, content, "--option", "quotes=no")
    load(assay, content, "--option", "quotes=yes", "--set", "joined")
    assert column(assay, "output") == ['"To be', 'or not"', "To be\n2\tor not"]


@pytest.mark.parametrize("separator", ",;")
def test_a_stray_quote_in_a_csv_spoils_only_its_row(assay, separator):
    content = 'id,output\n1,"Hamlet" is a play\n2,b\n3,He wrote "Macbeth"\n'.replace(",", separator)
    said = load(assay, content, status=1).stderr
    assert "t:2" in said and "quotes=no" in said
    load(assay, content, "--skip-bad")
    assert column(assay, "output") == ["b", 'He wrote "Macbeth"']


def test_bars_in_a_quoted_cell_are_no_separator(assay):
    load(assay, FILES / "table-in-a-cell.csv")
    assert column(assay, "output") == ["It has:\n\n7 HP\n8 Nm", "It has 9 HP."]


@pytest.mark.parametrize("separator", ",;\t")
def test_no_text_in_a_cell_passes_for_a_header(assay, separator):
    draw = random.Random(3)
    for round_ in range(6):
        words = ["question", "answer", "output", "r1", "r2", "item", "rater", "label", "en", "Entity"]
        texts = [
            "\n".join(inner.join(draw.sample(words, 5)) for _ in range(3))
            for inner in draw.choices(",;\t|", k=3)
        ]
        text = io.StringIO()
        csv.writer(text, delimiter=separator).writerows([["n", "response"], *enumerate(texts)])
        load(assay, text.getvalue(), "--set", f"s{round_}")
        assert column(assay, "output")[-3:] == texts


def test_what_python_prints_of_passages_is_read(assay):
    load(assay, FILES / "pandas-reprs.csv")
    both = "It opens at 9.\n\nTickets cost 12 euros."
    assert column(assay, "source")[2:] == [
        both,
        both.replace("9.", "9.\nDaily."),
        None,
        both,
        both,
        "It opens at 9.",
    ]
    assert column(assay, "references")[4] is None


def test_a_printed_list_in_json_is_passages_too(assay):
    load(assay, [{"answer": "a", "contexts": "['One.', 'Two.',]"}, {"answer": "b", "contexts": "[1] One."}])
    assert column(assay, "source") == ["One.\n\nTwo.", "[1] One."]


@pytest.mark.parametrize("cell", ["['One.' ... 'Nine.']", "[<Node object at 0x7f>]", "['One.', 'Tw..."])
def test_a_list_that_cannot_be_read_is_not_taken_as_text(assay, cell):
    content = f'contexts,answer\n"{cell}",a\n'
    assert "--map source=contexts" in load(assay, content, status=1).stderr
    load(assay, content, "--map", "source=contexts")
    assert column(assay, "source") == [cell]


# --- Encodings ---


@pytest.mark.parametrize("encoding", ["cp1251", "cp1256", "euc_jp"])
def test_a_legacy_encoding_is_read_and_named(assay, encoding):
    path = FILES / f"{encoding}.csv"
    assert "--option encoding=" in load(assay, path).stderr
    assert column(assay, "output") == [row[3:] for row in path.read_text(encoding).splitlines()[1:]]


def test_too_short_a_text_needs_the_flag(assay):
    assert "--option encoding=" in load(assay, FILES / "gb18030.csv", "--skip-bad", status=1).stderr
    load(assay, FILES / "gb18030.csv", "--option", "encoding=gb18030")
    assert column(assay, "output") == ["饺子", "北京", "烤鸭"]


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("cp1252", "It\u2019s the longest in the city and the café is on it"),
        ("cp1250", "Most został otwarty w 1932 roku i jest najdłuższy w mieście."),
        ("cp1251", "Москва"),
        ("koi8-r", "Мост был открыт в 1932 году."),
        ("cp932", "東京"),
        ("cp949", "부산은 맑습니다."),
        ("big5", "這座橋於1932年開通"),
        ("cp874", "สะพานนี้เปิดใช้ในปี"),
    ],
)
def test_english_around_a_text_never_makes_garbage_of_it(assay, encoding, text):
    content = f"{'回答' if encoding == 'big5' else 'question'},output\n" + f"What is the name of it?,{text}\n"
    (assay.folder / "t").write_bytes(
        (content + "When did it open?,It was in the spring.\n" * 9).encode(encoding)
    )
    process = assay.start("import", S, "t", stderr=subprocess.PIPE, stdout=subprocess.PIPE)
    assert b"--option encoding=" in process.communicate()[1]
    if process.returncode:
        assert encoding != "cp1252"
        assay.run("import", S, "t", "--option", f"encoding={encoding}")
    assert column(assay, "output")[0] == text


# --- Formats ---


def test_cells_that_look_like_raters_are_no_header(assay):
    load(assay, "question,context,answer\nq1,c1,a1\nq2,c2,a2\n")
    assert (column(assay, "source"), column(assay, "output")) == (["c1", "c2"], ["a1", "a2"])


@pytest.mark.parametrize(
    ("content", "remedies"),
    [
        (FILES / "label-studio.csv", ["export JSON"]),
        ("name,kind.of,said.text\na,X,b\nc,Y,d\n", ["said.text", "--map output=", "--option raters="]),
        ("foo,bar,baz\nq1,c1,a1\nq2,c2,a2\n", ["it has: foo, bar, baz"]),
        ("from,to\nOslo,Rome\nRome,Bern\nBern,Oslo\nLima,Bern\nKiev,Riga\n", ["--option raters="]),
        (f"said,fluent,safe\n{PROSE},1,0\n{PROSE},1,1\n", ["raters=fluent,safe", "output=said"]),
        ("id,fluency,coherence\n1,5,5\n2,4,5\n3,4,4\n", ["--option raters="]),
        ("question,r1,r2\nWhy?,1,2\nHow?,2,2\n", ["--format ratings", "--format rows"]),
        ("Entity,Translation,r1,r2\n밥,rice,1,1\n", ["--format ratings", "--format camellia"]),
    ],
    ids=["label-studio", "dotted", "unknown", "journeys", "outputs", "criteria", "questions", "entities"],
)
def test_ratings_are_no_fallback(assay, content, remedies):
    said = load(assay, content, status=1).stderr
    assert all(remedy in said for remedy in remedies), said


# --- Columns ---


def test_a_models_answer_wins_over_a_bare_one(assay):
    load(assay, "question,answer,llm_answer,answer_type,gold_answer\nWhen?,1932,In 1923.,date,1932\n")
    assert column(assay, "output") == ["In 1923."]


@pytest.mark.parametrize("as_json", [False, True])
@pytest.mark.parametrize(
    ("row", "field", "one", "other"),
    [
        ({"answer": "1932", "gpt4_answer": "1923"}, "output", "answer", "gpt4_answer"),
        ({"answer": "1932", "result": PROSE}, "output", "answer", "result"),
        ({"question": "When?", "result": "x", "gpt4_answer": "y"}, "output", "result", "gpt4_answer"),
        ({"output": "x", "source": "wikipedia", "evidence": PROSE}, "source", "source", "evidence"),
        ({"answer": "x", "source": "Daily News", "wiki_text": PROSE}, "source", "source", "wiki_text"),
        ({"answer": "x", "document": "faq.pdf", "chunks": PROSE}, "source", "document", "chunks"),
    ],
)
def test_two_likely_columns_are_a_question(assay, as_json, row, field, one, other):
    content = [row] if as_json else f"{','.join(row)}\n{','.join(row.values())}\n"
    assert f"--map {field}={one} or --map {field}={other}" in load(assay, content, status=1).stderr
    load(assay, content, "--map", f"{field}={other}")
    assert column(assay, field) == [row[other]]


@pytest.mark.parametrize("origin", ["https://example.org/a", "Wikipedia"])
def test_an_origin_is_not_taken_for_the_source(assay, origin):
    content = f"answer,source\nx,{origin}\n"
    assert "(--map source=)" in load(assay, content, status=1).stderr
    load(assay, content, "--map", "source=")
    assert column(assay, "source") == [None]


@pytest.mark.parametrize("raters", [("r1", "r2"), ("ann", "bo")])
@pytest.mark.parametrize("name", ["majority", "Final Label", "gold"])
def test_an_outcome_among_raters_is_no_rater(assay, raters, name):
    load(assay, f"item,{','.join(raters)},{name}\n1,yes,yes,yes\n2,no,yes,no\n3,no,no,no\n")
    assert labels(assay)[1] == dict(zip(raters, ["no", "yes"], strict=True))


@pytest.mark.parametrize(
    ("content", "one", "other"),
    [
        ("item,r1,r2,outcome\n1,x,x,x\n2,y,x,y\n", "--option raters=r1,r2,outcome", "--option raters=r1,r2"),
        ("item,rater,label,score\n1,a1,x,3\n", "--map label=label", "--map label=score"),
        ("item,annotator,reviewer,label\n1,a1,a2,x\n", "--map rater=annotator", "--map rater=reviewer"),
        ("item,model,rater,score\n1,m1,a1,3\n1,m2,a1,5\n", "--map task=model", "--map task="),
    ],
)
def test_two_likely_layouts_of_ratings_are_a_question(assay, content, one, other):
    said = load(assay, content, status=1).stderr
    assert one in said and other in said
    load(assay, content, *one.split())


def test_case_and_a_spreadsheets_errors_make_no_disagreement(assay):
    content = "item,rater,label\n1,a1,Yes\n1,a2,yes\n2,A1,#DIV/0!\n2,A2,YES\n"
    load(assay, content)
    load(assay, content, "--option", "case=keep", "--set", "kept")
    assert labels(assay) == [
        {"a1": "Yes", "a2": "Yes"},
        {"a2": "Yes"},
        {"a1": "Yes", "a2": "yes"},
        {"A2": "YES"},
    ]


def test_an_import_ends_with_what_it_took_for_what(assay):
    assert load(assay, "March\nQuery;Answer;Model;Day\nWhen?;Now.;m1;2\n").stdout.splitlines()[-1] == (
        "Read t as rows (UTF-8, semicolons, header in row 2): "
        "Query -> question; Answer -> output; Model, Day -> metadata"
    )
    assert "unit -> item; r1, r2 -> rater" in load(assay, "unit,r1,r2\n1,x,y\n").stdout


# --- An empty retrieval ---

EMPTY = [{"contexts": []}, {"contexts": [""]}, {"contexts": ["", ""]}, {"context": ""}, {"contexts": "[]"}]
EMPTY += [{"source": ""}, {"source": []}, {"source": [""]}]
MISSING = [{}, {"contexts": None}, {"source": None}]


@pytest.mark.parametrize("key", ["output", "answer"])
def test_an_empty_source_is_not_a_missing_one(assay, key):
    load(assay, [{key: f"a{i}"} | source for i, source in enumerate(EMPTY + MISSING)])
    assert column(assay, "source") == [""] * len(EMPTY) + [None] * len(MISSING)


def test_an_empty_list_in_a_cell_is_an_empty_source(assay):
    load(assay, "answer,contexts\na,[]\nb,['']\nc,\"array([], dtype=object)\"\nd,\ne,nan\n")
    assert column(assay, "source") == ["", "", "", None, None]


@pytest.mark.parametrize("form", ["native", "csv", "xlsx", "label-studio", "doccano", "ragtruth"])
def test_an_empty_and_a_missing_source_survive_export(assay, form):
    rows = [{"contexts": []}, {}, {"question": "Why?", "contexts": []}, {"question": "Why?"}]
    load(assay, [{"id": i, "answer": "a", "spans": [[0, 1]]} | row for i, row in enumerate(rows)])
    assay.run("export", S, "--format", form, "-o", "out")
    assay.run("import", "new.assay", "out")
    assert column(assay, "source", "new.assay") == ["", None, "", None]


@pytest.mark.parametrize(
    ("column", "cell", "flag"),
    [
        ("context_2", PROSE, "source=context"),
        ("label", '"[{""start"": 0, ""end"": 2, ""labels"": [""x""]}]"', "spans="),
    ],
)
def test_a_passage_or_spans_do_not_become_metadata_unasked(assay, column, cell, flag):
    table = f"context,{column},answer\n{PROSE},{cell},It did.\n"
    assert f"--map {flag}" in load(assay, table, status=1).stderr
    load(assay, table, "--map", flag)
    assert column in assay.items(S)[0]["meta"]


@pytest.mark.parametrize(("other", "count"), [("3", 4), ("+", 6)])
def test_a_dash_is_no_rating_unless_it_stands_against_a_plus(assay, other, count):
    load(assay, f"item,r1,r2\n1,{other},{other}\n2,{other},-\n3,-,{other}\n")
    assert sum(len(item.get("verdicts", [])) for item in assay.items(S)) == count
