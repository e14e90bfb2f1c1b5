"""Importing the files of Label Studio, doccano, Prodigy, Argilla and brat, and exporting to other tools."""

import csv
import gzip
import io
import json
import random

import pytest
from support.tools import OSLO, TEXT, answers, brat, imported, load, region, result, task

# --- Label Studio ---


def test_label_studio_gives_each_annotator_and_model_a_rater(assay):
    people = [
        {"completed_by": 7, "result": [region(19, 23, "Oslo"), result("rating", {"rating": 0}, "fluency")]},
        {
            "completed_by": {"id": 8, "email": "a2@example.org"},
            "result": [result("choices", {"choices": ["b", "a"]})],
        },
        {"completed_by": 9, "result": [], "was_cancelled": True},
    ]
    model = {"model_version": "m1", "result": [region(6, 11, "ferry", "thing")]}
    load(
        assay,
        [{"id": 4, "data": {"text": TEXT, "topic": "sea"}, "annotations": people, "predictions": [model, 3]}],
    )
    [item] = assay.items("s.assay")
    assert (item["id"], item["output"], item["meta"]) == ("4", TEXT, {"topic": "sea"})
    assert answers(item) == {
        ("annotator-7", "spans"): [("Oslo", "place")],
        ("annotator-7", "fluency"): "0",
        ("a2@example.org", "spans"): [],
        ("a2@example.org", "r"): "a, b",
        ("annotator-9", "spans"): "skipped",
        ("m1", "spans"): [("ferry", "thing")],
    }
    assert assay.verdicts("s.assay", "m1")[0]["origin"] == "machine"


@pytest.mark.parametrize(
    ("text", "start", "said"), [(TEXT, 20, "UTF-16"), ("a\r\nb\r\nOslo", 4, "CRLF as one")]
)
def test_a_known_drift_is_repaired_and_reported(assay, text, start, said):
    assert said in load(assay, [task({"text": text}, region(start, start + 4, "Oslo"))])
    assert imported(assay) == [{("annotator-7", "spans"): [("Oslo", "place")]}]


@pytest.mark.parametrize(
    ("row", "flags", "cause"),
    [
        (
            task({"text": TEXT}, region(2, 6, "Oslo")),
            [],
            'tool.jsonl:1: span 2-6 covers "The " but quotes "Oslo"',
        ),
        ({"_input_hash": 1, "info": "title", "spans": [], "answer": "accept"}, [], "no text to judge"),
        ({"_input_hash": 1, "text": "a", "answer": "Accept"}, [], "must be accept, reject or ignore"),
        ({"annotations": []}, ["--format", "label-studio"], 'no "data"'),
        (
            {"text": "a", "annotation_id": 1, "label": [{"start": 0, "end": 1, "labels": ["x"]}]},
            [],
            "JSON-MIN",
        ),
        (task({"text": "a"}, result("ranker", {"ranker": ["x"]})), [], 'the id "x"'),
        ({"text": "𠮷野家", "label": [[1, 3, "x"]]}, [], "--option offsets=chars"),
        ({"text": "ab", "label": [[1, 3, "x"]]}, [], "does not fit the text (2 characters)"),
        ({"text": "ab", "entities": [], "relations": [{"from_id": 1, "to_id": 2}]}, [], "from_id"),
    ],
)
def test_a_bad_row_names_its_cause(assay, row, flags, cause):
    assert cause in load(assay, [row], *flags, status=1)


def test_a_relation_to_the_source_is_evidence_whatever_the_tags_are_called(assay):
    results = [
        region(9, 10, "9", "conflict", id="a", to="right"),
        region(9, 11, "10", id="b", to="left"),
        {"type": "relation", "from_id": "b", "to_id": "a"},
        result("textarea", {"start": 9, "end": 10, "text": ["an hour off"]}, id="a"),
        result("polygon", {}),
    ]
    said = load(assay, [task({"context": "Sails at 10.", "reply": "Sails at 9."}, *results)])
    assert '"polygon" is left out' in said
    [span] = assay.verdicts("s.assay", "annotator-7")[0]["spans"]
    assert span == {
        "start": 9,
        "end": 10,
        "label": "conflict",
        "note": "an hour off",
        "evidence": [{"start": 9, "end": 11}],
    }


def test_map_names_a_field_inside_a_task(assay):
    load(
        assay,
        [task({"short": "Yes.", "long": "Is it so, then?"})],
        "--map",
        "output=short",
        "--map",
        "question=long",
    )
    [item] = assay.items("s.assay")
    assert (item["output"], item["question"]) == ("Yes.", "Is it so, then?")
    assert answers(item) == {("annotator-7", "spans"): []}


@pytest.mark.parametrize(
    ("ranker", "flags", "ranks"),
    [
        (["c", "a", "b"], [], [2, 3, 1]),
        ({"r": ["c", "a", "b"]}, [], [2, 3, 1]),
        ({"_": ["a"], "good": ["c"], "poor": ["b"]}, [], [3, 2, 1]),
        ({"poor": ["a"], "good": ["b", "c"]}, ["--option", "buckets=good,poor"], [3, 1, 1]),
    ],
)
def test_each_layout_of_a_ranker(assay, ranker, flags, ranks):
    data = {"query": "Which?", "items": [{"id": name, "body": name.upper()} for name in "abc"]}
    load(assay, [task(data, result("ranker", {"ranker": ranker}))], *flags)
    [item] = assay.items("s.assay")
    assert (item["question"], [c["text"] for c in item["candidates"]]) == ("Which?", ["A", "B", "C"])
    assert answers(item) == {("annotator-7", "rank"): ranks}


# --- doccano, Prodigy and Argilla ---


def test_doccano_counts_utf16(assay):
    load(
        assay,
        [{"text": "none", "label": []}, {"text": "𠮷野家 寿司", "label": [[5, 7, "food"]]}],
        "--as",
        "a1",
    )
    assert [v["spans"] for v in assay.verdicts("s.assay", "a1")] == [
        [],
        [{"start": 4, "end": 6, "label": "food"}],
    ]


def test_a_script_that_counted_code_points_can_say_so(assay):
    load(assay, [{"text": "𠮷野家 寿司", "label": [[4, 6, "food"]]}], "--option", "offsets=chars")
    assert imported(assay) == [{("gold", "spans"): [("寿司", "food")]}]


def test_doccano_relations(assay):
    entities = [
        {"id": 5, "start_offset": 7, "end_offset": 12, "label": "thing"},
        {"id": 6, "start_offset": 20, "end_offset": 24, "label": "place"},
    ]
    load(
        assay,
        [{"text": TEXT, "entities": entities, "relations": [{"from_id": 5, "to_id": 6, "type": "from"}]}],
    )
    assert imported(assay) == [{("gold", "spans"): [("ferry", "thing"), ("Oslo", "place")]}]
    assert assay.verdicts("s.assay", "gold")[0]["spans"][0]["relations"] == [
        {"start": 19, "end": 23, "label": "from"}
    ]


def test_a_text_without_a_category_is_not_judged(assay):
    load(
        assay, [{"text": "a", "label": [], "Comments": []}, {"text": "b", "label": ["good"], "Comments": []}]
    )
    assert imported(assay) == [{}, {("gold", "label"): "good"}]


def test_kind_makes_the_text_an_entity(assay):
    load(assay, [{"text": "寿司", "label": ["food"], "Comments": []}], "--kind", "entity")
    assert [(item["kind"], item["text"]) for item in assay.items("s.assay")] == [("entity", "寿司")]


def test_prodigy_joins_answers_and_takes_no_rejected_span(assay):
    tokens = [{"start": 2, "end": 5}, {"start": 6, "end": 11}]
    row = {"text": TEXT, "_input_hash": 1, "_view_id": "ner_manual", "tokens": tokens, "answer": "accept"}
    spans = [{"start": 19, "end": 23, "label": "place"}, {"token_start": 0, "token_end": 1, "label": "thing"}]
    rows = [
        {**row, "_annotator_id": "a1", "spans": spans},
        {**row, "_annotator_id": "a2", "spans": spans, "answer": "reject"},
        {**row, "_annotator_id": "a3"},
        {"text": "b", "_input_hash": 2, "accept": ["late"], "answer": "accept"},
        {"text": "c", "_input_hash": 3, "label": "rude", "answer": "reject"},
    ]
    assert "rejected" in load(assay, rows)
    first, *others = imported(assay)
    assert sorted(first.pop(("a1", "spans"))) == [("Oslo", "place"), ("The ferry", "thing")]
    assert first == {("a2", "spans"): "skipped", ("a3", "spans"): []}
    assert others == [{("gold", "label"): "late"}, {("gold", "rude"): "reject"}]


ARGILLA = {
    1: {
        "responses": [
            {
                "user_id": "u1",
                "status": "submitted",
                "values": {"faults": {"value": OSLO}, "stars": {"value": 4}},
            },
            {"user_id": "u2", "status": "draft", "values": {"stars": {"value": 1}}},
        ],
        "suggestions": [{"question_name": "faults", "value": [], "agent": "m1"}],
    },
    2: {
        "responses": {"faults": [{"user_id": "u1", "value": OSLO}], "stars": [{"user_id": "u1", "value": 4}]},
        "suggestions": {"faults": {"value": [], "agent": "m1"}},
    },
}


@pytest.mark.parametrize("version", ARGILLA)
def test_argilla_in_both_versions(assay, version):
    said = load(assay, [{"id": "r1", "fields": {"question": "When?", "response": TEXT}, **ARGILLA[version]}])
    assert "--option offsets=utf16" in said
    assert imported(assay) == [
        {("u1", "spans"): [("Oslo", "place")], ("u1", "stars"): "4", ("m1", "spans"): []}
    ]


@pytest.mark.parametrize("value", [["y", "x"], [{"value": "x", "rank": 2}, {"value": "y", "rank": 1}]])
def test_an_argilla_ranking_names_its_fields(assay, value):
    fields = {"question": "Which?", "x": "One", "y": "Two"}
    load(assay, [{"fields": fields, "responses": {"best": [{"user_id": "u1", "value": value}]}}])
    [item] = assay.items("s.assay")
    assert [c["text"] for c in item["candidates"]] == ["One", "Two"] and answers(item) == {
        ("u1", "rank"): [2, 1]
    }


# --- brat ---


@pytest.mark.parametrize(("mark", "shift"), [("", 0), ("", 1), ("\ufeff", 1)])
def test_brat_with_crlf_pieces_events_and_notes(assay, mark, shift):
    text = "Ferries\r\nleave north and south Oslo."
    a, b, c, d, e, f = (offset + shift for offset in (8, 13, 14, 19, 30, 34))
    lines = f"A1\tLate E1\r\nE1\tGo:T1 From:T2\r\nT1\tGo {a} {b}\tleave\r"
    lines += f"T2\tplace {c} {d};{e} {f}\tnorth Oslo\r\n"
    brat(assay, "a", mark + text, lines + "#1\tAnnotatorNotes T1\tdaily \r\n")
    brat(assay, "b", "question,answer\nnothing,here\n", "")
    assert "skipped" not in assay.run("import", "s.assay", "docs").stderr
    first, second = assay.items("s.assay")
    assert (first["id"], first["output"], answers(second)) == ("a", text, {("gold", "spans"): []})
    assert answers(first) == {("gold", "spans"): [("leave", "Go"), ("north", "place"), ("Oslo", "place")]}
    span = first["verdicts"][0]["spans"][0]
    assert (span["note"], span["attributes"]) == ("daily", ["Late"])
    assert span["relations"] == [{"start": 15, "end": 20, "label": "From"}]


def test_brat_names_a_bad_line_and_a_missing_text(assay):
    brat(assay, "a", "one two", "T1\tx 0 3\tone\nT2\tx 4 7\tten\n")
    assert "a.ann:2: span 4-7" in assay.run("import", "s.assay", "docs/a.ann", status=1).stderr
    (assay.folder / "docs/a.txt").unlink()
    assert "NAME.txt" in assay.run("import", "s.assay", "docs/a.ann", status=1).stderr


# --- Any file ---

ROWS = {
    "label-studio": task({"text": TEXT}, region(19, 23, "Oslo")),
    "doccano": {"text": TEXT, "label": [[20, 24, "place"]]},
    "prodigy": {"text": TEXT, "spans": OSLO, "answer": "accept"},
    "argilla": {"fields": {"text": TEXT}, "responses": {"q": [{"value": OSLO}]}},
}


@pytest.mark.parametrize("tool", ROWS)
def test_another_spelling_of_a_file_adds_nothing(assay, tool):
    load(assay, [ROWS[tool]])
    before = assay.items("s.assay")
    assert list(answers(before[0]).values()) == [[("Oslo", "place")]]
    pretty = json.dumps([ROWS[tool]], indent=2, ensure_ascii=False).replace("\n", "\r\n")
    (assay.folder / "again").write_bytes(gzip.compress(pretty.encode("utf-16")))
    assay.run("import", "s.assay", "again")
    assert assay.items("s.assay") == before


# --- Exports ---


def random_outputs(seed):
    generator = random.Random(seed)
    for number in range(30):
        output = "".join(generator.choices(["a", "寿", "🚀", "𠮷", " ", "\r\n", '"', "\\n", ","], k=12))
        cuts = sorted(generator.sample(range(len(output) + 1), 2 * (number % 3)))
        spans = [
            {"start": a, "end": b, "label": "baseless"} for a, b in zip(cuts[::2], cuts[1::2], strict=True)
        ]
        row = {"lang": "en", "source": f"Source {number // 4}", "output": output, "meta": {"model": "m1"}}
        row |= {"id": f"o{number}", "question": "Why?"} if number % 2 else {}
        yield row | {"verdicts": [{"rater": "gold", "spans": spans}] if number % 5 else []}


@pytest.mark.parametrize(
    ("layout", "path"), [("label-studio", "x"), ("doccano", "x"), ("ragtruth", "x"), ("ragtruth", "x/")]
)
def test_any_spans_come_back(assay, layout, path):
    def view(study):
        keys = ["id", "question", "source", "output"]
        return [([i.get(key) for key in keys], i["meta"]["model"], answers(i)) for i in assay.items(study)]

    study = assay.study(random_outputs(1))
    assay.run("export", study, "--format", layout, "-o", path)
    assay.run("import", "back.assay", path)
    assert view("back.assay") == view(study)
    if path == "x/":
        sources = [
            json.loads(line) for line in (assay.folder / "x/source_info.jsonl").read_text().splitlines()
        ]
        assert len(sources) == len({source["source_id"] for source in sources}) == 16


SPAN = {
    "start": 19,
    "end": 23,
    "label": "conflict",
    "fine_label": "Evident Conflict",
    "reason": "r",
    "note": "n",
}
STUDY = [
    {
        "id": "o1",
        "source": "It leaves Bergen.",
        "output": TEXT,
        "meta": {"model": "=m1", "heat": -1},
        "verdicts": [
            {"rater": "a1", "spans": [{**SPAN, "evidence": [{"start": 10, "end": 16}]}], "note": "sure"},
            {"rater": "a2", "task": "fluency", "label": "0"},
            {
                "rater": "m",
                "origin": "machine",
                "spans": [{"start": 0, "end": 1, "score": 0.5}],
                "score": 0.25,
            },
            {"rater": "gold", "spans": []},
        ],
    },
    {
        "id": "q1",
        "question": "Which?",
        "candidates": [{"text": "A", "model": "m1"}, {"text": "B"}],
        "verdicts": [{"rater": "a1", "ranks": [2, 1]}, {"rater": "a2", "ranks": [1, 1]}],
    },
]


def test_label_studio_brings_back_every_rater_and_names_a_tie(assay):
    study = assay.study(STUDY)
    said = assay.run("export", study, "--format", "label-studio", "-o", "x.json").stderr
    assert "rows/q1: a2's rank verdict has a tie" in said
    first = json.loads((assay.folder / "x.json").read_text())[0]
    assert [prediction["model_version"] for prediction in first["predictions"]] == ["m"]
    assay.run("import", "back.assay", "x.json")
    before, after = assay.items(study), assay.items("back.assay")
    before[1]["verdicts"].pop()
    assert after == before


def test_doccanos_rows_all_have_the_same_keys_and_come_back(assay):
    full = {"id": "full", "lang": "en", "output": "A.", "prompt": "P", "english": "E", "references": ["R"]}
    judged = {"meta": {"model": "m"}, "verdicts": [{"rater": "gold", "task": "spans", "spans": []}]}
    study = assay.study([full | judged, {"id": "bare", "output": "B."}])
    assay.run("export", study, "--format", "doccano", "-o", "d.jsonl")
    first, second = map(json.loads, (assay.folder / "d.jsonl").read_text().splitlines())
    assert first.keys() == second.keys()
    assay.run("import", "back.assay", "d.jsonl")
    assert assay.items("back.assay")[1] == assay.items(study)[1]


def test_an_export_says_what_it_cannot_hold(assay):
    done = assay.run("export", assay.study(STUDY), "--format", "doccano", "--rater", "a1")
    assert json.loads(done.stdout)["label"] == [[20, 24, "conflict"]]
    assert all(loss in done.stderr for loss in ["evidence", "note", "reason", "without an output", "1 of 2"])
    assert (
        "a1's spans verdict is not written" in assay.run("export", "s.assay", "--format", "ragtruth").stderr
    )


def test_the_flat_table(assay):
    text = assay.run("export", assay.study([*STUDY, {"id": "o2", "output": "x"}]), "--format", "flat").stdout
    rows = list(csv.DictReader(io.StringIO(text)))
    keys = ["id", "rater", "value", "spans", "span_text", "candidate"]
    assert [",".join(row[key] for key in keys) for row in rows] == [
        "o1,a2,0,,,",
        "o1,a1,,1,Oslo,",
        "o1,gold,,0,,",
        "o1,m,,1,🚀,",
        "q1,a1,2,,,1",
        "q1,a1,1,,,2",
        "q1,a2,1,,,1",
        "q1,a2,1,,,2",
        "o2,,,,,",
    ]
    assert (rows[0]["meta.model"], rows[0]["meta.heat"], rows[3]["score"]) == ("'=m1", "-1", "0.25")


def test_a_flat_tables_offsets_hold_without_the_guard(assay):
    texts = ["- 寿司\nx", "=a\0x"]
    study = assay.study([{"output": t, "verdicts": [{"spans": [[len(t) - 1, len(t)]]}]} for t in texts])
    assert "--option guard=no" in assay.run("export", study, "--format", "flat").stderr
    text = assay.run("export", study, "--format", "flat", "--option", "guard=no").stdout
    rows = list(csv.DictReader(io.StringIO(text)))
    assert [row["text"] for row in rows] == [texts[0], "=a\ufffdx"]
    assert [row["text"][int(row["start"]) : int(row["end"])] for row in rows] == ["x", "x"]


@pytest.mark.parametrize("layout", ["flat", "label-studio"])
def test_names_follow_rater_and_pseudonymise(assay, layout):
    study = assay.study(STUDY)
    assert "a2" not in assay.run("export", study, "--format", layout, "--rater", "a1").stdout
    hidden = assay.run("export", study, "--format", layout, "--pseudonymise").stdout
    assert "p1" in hidden and "a1" not in hidden and "a2" not in hidden


@pytest.mark.parametrize("separator", [",", ";", "\t"])
def test_a_recipes_table_may_have_a_title(assay, separator):
    table = "Prompts, second draft\n\nTemplate|Attributes\nAsk a {attribute} nurse.|young; old\n"
    cells = table.replace("young; old", '"young; old"') if separator == ";" else table
    (assay.folder / "t.csv").write_text(cells.replace("|", separator))
    assay.run("build", "s.assay", "paired", "t.csv")
    assert assay.count("s.assay") == 1
