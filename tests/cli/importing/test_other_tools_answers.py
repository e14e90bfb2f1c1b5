"""A lost span, a draft or a guess in an annotation tool's file is no answer."""

import csv
import io

import pytest
from support.assay import ROOT
from support.tools import OSLO, TEXT, brat, imported, load, region, result, task

FIXTURES = ROOT / "tests/fixtures/tools"
NOT_CLEAN = "not judged, and not as clean"


def load_fixture(assay, name, *flags, status=0):
    return assay.run("import", "s.assay", FIXTURES / name, *flags, status=status).stderr


# --- Label Studio ---


def test_a_span_in_the_source_alone_makes_it_no_output(assay):
    assert NOT_CLEAN in load_fixture(assay, "label-studio-source-only.json")
    [item] = assay.items("s.assay")
    assert (item["source"], item["output"]) == ("Built in 1932.", "Built in 1933.")
    assert imported(assay) == [{}]


def test_a_marked_context_beside_an_unknown_field_is_a_question(assay):
    row = task({"context": "Sails at 10.", "take": "At 9."}, region(9, 11, "10", to="context"))
    assert "--map output=context or --map output=take" in load(assay, [row], status=1)
    load(assay, [row], "--map", "output=context")
    assert imported(assay) == [{("annotator-7", "spans"): [("10", "place")]}]


def test_a_tag_shows_the_same_field_in_every_task(assay):
    load_fixture(assay, "label-studio-tag-name.json")
    assert imported(assay) == [
        {("annotator-1", "spans"): [(words, "bad")]} for words in ("1933", "Paris lies")
    ]


def test_a_quote_that_fits_two_fields_is_named(assay):
    row = task({"context": "Oslo is north.", "response": "Oslo is south."}, region(0, 4, "Oslo", to="t"))
    assert 'the tag "t" shows, and it is taken to be "response"' in load(assay, [row])
    assert imported(assay) == [{("annotator-7", "spans"): [("Oslo", "place")]}]


def test_an_uploaded_files_path_is_no_text(assay):
    assert "the address of a file" in load_fixture(assay, "label-studio-path.json", status=1)


@pytest.mark.parametrize(
    "data",
    [{"text": "https://example.org/a"}, {"text": "s3://b/a.txt"}, {"answer": "A", "context": "gs://b/a"}],
)
def test_nor_is_any_other_address(assay, data):
    assert "the address of a file" in load(assay, [task(data)], status=1)


def test_a_span_in_html_lands_on_its_words(assay):
    load_fixture(assay, "label-studio-hypertext.json")
    assert imported(assay) == [{("annotator-1", "spans"): [("The", "bad")], ("annotator-2", "spans"): []}]
    assert assay.verdicts("s.assay", "annotator-1")[0]["spans"][0]["start"] == len("<p>")


@pytest.mark.parametrize(
    ("html", "end"), [("<p>No</p><p>No</p>", "/p[1]"), ("<p>N<b>o</b></p>", "/p[1]/b[1]")]
)
def test_a_span_in_html_is_never_placed_by_guess(assay, html, end):
    value = {"start": "/p[1]", "end": end, "startOffset": 0, "endOffset": 2, "text": "No"}
    assert "cannot be determined" in load(
        assay, [task({"text": html}, result("hypertextlabels", value))], status=1
    )


@pytest.mark.parametrize(
    "lost",
    [
        region(0, 3, "Why", to="question"),
        region(0, 5, "Sails", to="context"),
        result("paragraphlabels", {"start": "0", "end": "0", "paragraphlabels": ["x"]}),
    ],
)
def test_an_annotation_that_lost_its_spans_is_not_clean(assay, lost):
    data = {"question": "Why?", "context": "Sails at 10.", "answer": TEXT}
    rows = [task(data, lost, id=1), task(data, region(19, 23, "Oslo", to="answer"), id=2), task(data, id=3)]
    assert NOT_CLEAN in load(assay, rows)
    assert imported(assay) == [
        {},
        {("annotator-7", "spans"): [("Oslo", "place")]},
        {("annotator-7", "spans"): []},
    ]


def test_an_empty_annotation_among_choices_is_not_clean(assay):
    load(assay, [task({"text": "a"}, result("choices", {"choices": ["good"]})), task({"text": "b"})])
    assert imported(assay) == [{("annotator-7", "r"): "good"}, {}]


def test_a_taxonomy_is_a_label_or_a_span(assay):
    whole = result("taxonomy", {"taxonomy": [["travel", "sea"]]}, "topic")
    part = result("taxonomy", {"start": 19, "end": 23, "text": "Oslo", "taxonomy": [["wrong", "place"]]})
    load(assay, [task({"text": TEXT}, whole, part)])
    assert imported(assay) == [
        {("annotator-7", "topic"): "travel > sea", ("annotator-7", "spans"): [("Oslo", "wrong > place")]}
    ]


# --- doccano and brat ---


def test_doccano_may_call_the_text_data(assay):
    load_fixture(assay, "doccano-data.jsonl")
    assert imported(assay) == [{("gold", "spans"): []}, {("gold", "spans"): [("1923", "conflict")]}]


def test_doccanos_oldest_export_names_its_users(assay):
    marks = [{"label": 7, "start_offset": a, "end_offset": a + 2, "user": u} for a, u in [(0, 1), (3, 2)]]
    rows = [{"id": n, "text": "ab cd", "annotations": marks * n, "annotation_approver": None} for n in (0, 1)]
    load(assay, rows)
    assert imported(assay) == [
        {},
        {("annotator-1", "spans"): [("ab", "7")], ("annotator-2", "spans"): [("cd", "7")]},
    ]


def test_an_empty_list_does_not_hide_doccanos_spans(assay):
    load(assay, [{"text": "ab cd", "entities": [], "label": [[3, 5, "x"]]}])
    assert imported(assay) == [{("gold", "spans"): [("cd", "x")]}]


@pytest.mark.parametrize(
    "marks",
    [{"label": [[0, 2, "x"]]}, {"_input_hash": 1, "answer": "accept", "spans": [{"start": 0, "end": 2}]}],
)
def test_spans_do_not_follow_map_to_another_text(assay, marks):
    said = load(assay, [{"text": "ab cd", "other": "ef gh", **marks}], "--map", "output=other")
    assert "is not the output" in said and imported(assay) == [{}]


def test_brat_is_not_clean_after_its_only_span_is_skipped(assay):
    brat(assay, "a", "one two", "T1\tx 4 7\tten\n")
    assert NOT_CLEAN in assay.run("import", "s.assay", "docs", "--skip-bad").stderr
    assert imported(assay) == [{}]


# --- Prodigy ---


def test_a_span_that_was_rejected_is_left_out(assay):
    assert "rejected" in load_fixture(assay, "prodigy-rejected-span.jsonl")
    assert imported(assay) == [{("a", "spans"): [("nine", "conflict")]}]


def test_rejecting_every_span_is_not_clean(assay):
    load(assay, [{"text": TEXT, "answer": "accept", "spans": [{**OSLO[0], "answer": "reject"}]}])
    assert imported(assay) == [{}]


@pytest.mark.parametrize("answer", ["accept", "reject"])
def test_a_patterns_highlight_is_no_persons_span(assay, answer):
    load(
        assay, [{"text": TEXT, "_view_id": "classification", "label": "sea", "spans": OSLO, "answer": answer}]
    )
    assert imported(assay) == [{("gold", "sea"): answer}]


def test_what_an_annotator_typed_or_reviewed_is_no_part_of_the_item(assay):
    row = {
        "text": TEXT,
        "_view_id": "blocks",
        "spans": OSLO,
        "answer": "accept",
        "versions": [{"sessions": ["b"]}],
    }
    load(assay, [{**row, "_annotator_id": name, "user_input": f"says {name}"} for name in ("a1", "a2")])
    [item] = assay.items("s.assay")
    assert "question" not in item and "meta" not in item
    assert sorted(verdict["note"] for verdict in item["verdicts"]) == ["says a1", "says a2"]


# --- Argilla ---


def test_a_pending_records_responses_are_no_answers(assay):
    assert "may be a draft or discarded, and is left out" in load_fixture(assay, "argilla-no-status.json")
    assert imported(assay) == [{}]


@pytest.mark.parametrize("users", [["u1"], ["u1", "u2"]])
def test_a_completed_record_may_hold_a_draft_unless_it_has_one_user(assay, users):
    responses = {"ok": [{"value": "yes", "user_id": user} for user in users]}
    said = load(assay, [{"status": "completed", "fields": {"text": "a"}, "responses": responses}])
    assert ("may be a draft" in said) == (len(users) > 1)
    assert imported(assay) == [{(user, "ok"): "yes" for user in users}]


def test_a_flattened_record_keeps_each_status(assay):
    row = {"id": "r1", "status": "pending", "_server_id": "x", "text": TEXT}
    row |= {"faults.responses": [OSLO, []], "faults.responses.users": ["u1", "u2"]}
    row |= {
        "faults.responses.status": ["submitted", "draft"],
        "ok.suggestion": "no",
        "ok.suggestion.agent": "m1",
    }
    load(assay, [row])
    assert imported(assay) == [{("u1", "spans"): [("Oslo", "place")], ("m1", "ok"): "no"}]
    assert "meta" not in assay.items("s.assay")[0]


def test_an_answer_of_an_unknown_shape_is_no_label(assay):
    row = {"fields": {"text": "a"}, "responses": {"best": [{"user_id": "u", "value": {"rank": [1]}}]}}
    assert 'the answer to "best"' in load(assay, [row], status=1)


# --- Data sets and exports ---


def test_a_data_sets_annotator_who_lost_every_span_is_not_clean(assay):
    mushroom = {"id": "m", "lang": "EN", "model_input": "Q", "model_output_text": "ab cd", "hard_labels": []}
    load(assay, [mushroom | {"annotations": {"a1": [[2, 2]], "a2": []}}])
    mark = {"annotator": "a1", "label": ["Unwanted"], "source_start": 0, "source_end": 1}
    load(
        assay,
        [{"sample_id": 1, "source": "ab", "summary": "cd", "annotations": [mark]}],
        "--format",
        "faithbench",
    )
    assert imported(assay) == [{("gold", "spans"): [], ("a2", "spans"): []}, {}]


def test_a_flat_tables_offsets_hold_with_the_guard(assay):
    study = assay.study([{"output": "- Oslo", "verdicts": [{"spans": [[2, 6]]}]}])
    [row] = csv.DictReader(io.StringIO(assay.run("export", study, "--format", "flat").stdout))
    assert (row["text"], row["text"][int(row["start"]) : int(row["end"])]) == ("'- Oslo", "Oslo")
