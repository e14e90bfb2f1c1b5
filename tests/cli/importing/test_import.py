"""What an import does to a study: items, sets, verdicts and runs."""

import pytest
from support.assay import SAMPLES

ITEM = {"id": "o1", "source": "The trail runs 14 km.", "output": "It is 41 km long."}
RUN = "ab" * 16


def marks(rater, *ranges, **more):
    return {"rater": rater, "spans": [{"start": start, "end": end} for start, end in ranges], **more}


def add(assay, rows, *flags, name="more.jsonl", status=0):
    return assay.run("import", "s.assay", assay.write(name, rows), *flags, status=status)


def ranges(verdicts):
    return sorted([(span["start"], span["end"]) for span in verdict["spans"]] for verdict in verdicts)


def exported(assay):
    return assay.run("export", "s.assay").stdout


def test_the_summary_counts_what_was_added_and_what_was_there(assay):
    rows = [{**ITEM, "verdicts": [marks("gold", (6, 8), (9, 11)), marks("a1")]}, {"output": "Hello."}]
    outcome, reading = add(assay, rows).stdout.splitlines()
    assert outcome == "s.assay: 2 items added; 2 verdicts with 2 spans added (gold, a1)"
    assert "as native (UTF-8): the first item is of the kind output" in reading
    before = exported(assay)
    again = add(assay, rows, name="renamed.json")
    assert (
        again.stdout.splitlines()[0]
        == "s.assay: 0 items added, 2 already there; 0 verdicts added, 2 already there (gold, a1)"
    )
    assert again.stderr == "" and exported(assay) == before


def test_identical_rows_without_ids_are_separate_items_once(assay):
    rows = [{"output": "Yes."}] * 3
    add(assay, rows)
    add(assay, rows)
    assert len({item["id"] for item in assay.items("s.assay")}) == len(assay.items("s.assay")) == 3


def test_known_items_join_the_set_of_a_file_that_brings_more(assay):
    add(assay, [ITEM], name="first.jsonl")
    add(assay, [ITEM, {"id": "o2", "output": "New."}], name="second.jsonl")
    add(assay, [ITEM], "--set", "hard")
    assert [(i["set"], i.get("other_sets")) for i in assay.items("s.assay")] == [
        ("first", ["hard", "second"]),
        ("second", None),
    ]


def test_a_known_id_with_other_text_needs_another_set(assay):
    add(assay, [ITEM])
    assert "--set" in add(assay, [{**ITEM, "output": "Other."}], status=1).stderr
    add(assay, [{**ITEM, "output": "Other."}], "--set", "second")
    assert [item["set"] for item in assay.items("s.assay")] == ["more", "second"]


def test_flags_fill_in_what_the_rows_leave_out(assay):
    rows = [{"text": "[MASK] is hot."}, {"text": "寿司", "kind": "entity", "lang": "ja", "type": "food"}]
    result = add(assay, rows, "--kind", "context", "--lang", "en", "--meta", "type=drink")
    assert [(i["kind"], i["lang"], i["meta"]) for i in assay.items("s.assay")] == [
        ("context", "en", {"type": "drink"}),
        ("entity", "ja", {"type": "food"}),
    ]
    assert "the file's was kept" in result.stderr
    assert '"entity"' in add(assay, rows, "--kind", "entiti", status=2).stderr


def test_metadata_on_a_row_without_texts_is_not_dropped_in_silence(assay):
    add(assay, [{**ITEM, "model": "m1"}])
    row = {"id": ITEM["id"], "model": "m2", "verdicts": [{"rater": "a1", "spans": []}]}
    assert "other metadata for 1 known item" in add(assay, [row]).stderr
    assert assay.items("s.assay")[0]["meta"] == {"model": "m1"}


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        (
            {**ITEM, "verdicts": [marks("a1"), marks("a2", (12, 90))]},
            "span 12-90 ends past the output (17 characters)",
        ),
        (
            {**ITEM, "verdicts": [{"spans": [{"start": 7, "end": 9, "text": "41"}]}]},
            'quotes "41", which is at 6-8',
        ),
        (
            {**ITEM, "verdicts": [{"task": "align", "of": "x", "part": "0-2", "grade": 1}]},
            "x, who has no current",
        ),
        (
            {**ITEM, "verdicts": [{"task": "align", "of": RUN, "part": "0-2", "grade": 1}]},
            "no verdict on this item",
        ),
        ({**ITEM, "verdicts": [{"rater": "a1", "task": "spans"}]}, 'needs "spans"'),
        ({**ITEM, "history": [marks("a1")]}, 'needs its "id"'),
        ({"id": "o1", "source": "Only this.", "outptu": "Typo."}, 'no "output"'),
        ({"id": "o9", "verdicts": [marks("a1")]}, 'no item has the id "o9"'),
    ],
    ids=range(8),
)
def test_a_bad_row_is_never_taken_in_part(assay, row, cause):
    add(assay, [{"id": "old", "output": "Old."}])
    before = exported(assay)
    rows = [{"id": "good", "output": "Good."}, row]
    message = add(assay, rows, status=1).stderr
    assert message.startswith("assay: more.jsonl:2: ") and cause in message
    assert exported(assay) == before
    assert cause in add(assay, rows, "--skip-bad").stderr
    assert [(i["id"], i.get("verdicts")) for i in assay.items("s.assay")] == [("old", None), ("good", None)]


def test_a_dry_run_shows_the_reading_and_changes_nothing(assay):
    rows = [{**ITEM, "model": "m1", "verdicts": [{"spans": [{"start": 6, "end": 8, "label": "conflict"}]}]}]
    shown = add(assay, rows, "--dry-run").stdout
    for part in (
        "more.jsonl: native, UTF-8, 1 row",
        "output: It is 41 km long.",
        "meta.model: m1",
        "spans by gold: 1 span: conflict",
        "1 item added",
    ):
        assert part in shown
    assert [path.name for path in assay.folder.iterdir()] == ["more.jsonl"]
    add(assay, [{"output": "Old."}])
    before = exported(assay)
    add(assay, rows, "--dry-run")
    assert exported(assay) == before


def test_verdicts_without_a_rater_are_gold_or_whom_as_names(assay):
    add(assay, [{**ITEM, "verdicts": [{"spans": []}]}])
    add(assay, [{"id": "o1", "verdicts": [{"spans": [[6, 8]]}]}], "--as", "a1")
    assert ranges(assay.verdicts("s.assay", "gold")) == [[]]
    assert ranges(assay.verdicts("s.assay", "a1")) == [[(6, 8)]]


def test_of_may_name_a_rater_later_on_the_line_or_in_the_study(assay):
    grade = {"task": "align", "of": "mine", "part": "9-11", "grade": 0}
    add(assay, [{**ITEM, "verdicts": [{**grade, "rater": "a1"}, marks("mine", (6, 8))]}])
    add(assay, [{"id": "o1", "verdicts": [{**grade, "rater": "a2"}]}])
    [judged] = assay.verdicts("s.assay", "mine")
    for rater in ("a1", "a2"):
        assert [(v["of"], v["grade"]) for v in assay.verdicts("s.assay", rater)] == [(judged["id"], 0)]


def test_a_changed_verdict_is_a_conflict_until_it_is_replaced(assay):
    first, second = ([{**ITEM, "verdicts": [marks("a1", span)]}] for span in ((6, 8), (9, 11)))
    add(assay, first)
    assert "--replace" in add(assay, second).stderr
    assert ranges(assay.verdicts("s.assay", "a1")) == [[(6, 8)], [(9, 11)]]
    assert "1 verdict replaced" in add(assay, second, "--replace").stderr
    settled = exported(assay)
    [item] = assay.items("s.assay")
    assert ranges(item["verdicts"]) == [[(9, 11)]]
    assert sorted(item["verdicts"][0]["replaces"]) == sorted(old["id"] for old in item["history"])
    for rows, flags in ((second, ["--replace"]), (second, []), (first, [])):
        add(assay, rows, *flags)
        assert exported(assay) == settled


def test_a_change_in_the_words_alone_is_a_change(assay):
    def scored(support):
        return [{**ITEM, "verdicts": [marks("mine", words=[{"start": 0, "end": 2, "support": support}])]}]

    add(assay, scored(0.5))
    assert "1 verdict added" in add(assay, scored(1 / 3), "--replace").stdout
    assert "0 verdicts added" in add(assay, scored(1 / 3), "--replace").stdout
    assert [v["words"][0]["support"] for v in assay.verdicts("s.assay", "mine")] == [1 / 3]


def test_an_edited_export_is_not_taken_for_the_verdict_that_it_was(assay):
    add(assay, [{**ITEM, "verdicts": [marks("a1", (6, 8))]}])
    [item] = assay.items("s.assay")
    item["verdicts"][0]["spans"][0]["end"] = 11
    assert "with other content" in add(assay, [item], status=1).stderr


def test_predictions_join_by_id_and_replace_earlier_ones(assay):
    add(assay, [{**ITEM, "id": 7}, {"id": "8", "output": "Fine."}])
    first = [{"id": "7", "pred_spans": [[6, 8]], "fold": 2}, {"id": 8, "pred_spans": []}]
    add(assay, first, name="detector.jsonl")
    verdicts = assay.verdicts("s.assay", "detector")
    assert ranges(verdicts) == [[], [(6, 8)]]
    assert (verdicts[0]["origin"], verdicts[0]["meta"]) == ("machine", {"fold": 2})
    second = [{"id": 7, "pred_spans": [{"start": 9, "end": 11, "score": 0.5}]}, first[1]]
    assert "1 verdict replaced" in add(assay, second, "--as", "detector").stderr
    assert ranges(assay.verdicts("s.assay", "detector")) == [[], [(9, 11)]]
    add(assay, first, "--as", "detector")
    assert ranges(assay.verdicts("s.assay", "detector")) == [[], [(6, 8)]]


def test_two_predictions_for_an_item_in_one_file_are_a_conflict(assay):
    add(assay, [ITEM])
    rows = [{"id": "o1", "pred_spans": [[6, 8]]}, {"id": "o1", "pred_spans": []}]
    assert "conflict" in add(assay, rows).stderr
    assert "0 verdicts added" in add(assay, rows).stdout
    assert ranges(assay.verdicts("s.assay", "more")) == [[], [(6, 8)]]


def test_predictions_must_say_whose_and_for_what(assay):
    add(assay, [ITEM], "--set", "one")
    add(assay, [{**ITEM, "output": "Another."}], "--set", "two")
    rows = [{"id": "o1", "pred_spans": []}]
    assert "(one, two), and --set" in add(assay, rows, status=1).stderr
    assert 'more.jsonl:2: "pred_spans"' in add(assay, [*rows, {"id": "o1"}], "--set", "two", status=1).stderr
    assert "--as" in assay.run("import", "s.assay", "-", stdin='{"id": 1, "pred_spans": []}', status=2).stderr
    add(assay, rows, "--set", "two")
    assert ["verdicts" in item for item in assay.items("s.assay")] == [False, True]


def test_a_run_gets_its_record_and_keeps_its_name_to_itself(assay):
    add(assay, [{**ITEM, "verdicts": [marks("mine", (6, 8), run=RUN)]}])
    assert assay.export("s.assay")[0] == {"record": "run", "name": "mine", "version": 1, "run": RUN}
    assert ranges(assay.verdicts("s.assay", "mine")) == [[(6, 8)]]
    assert "--as" in add(assay, [{"id": "o1", "pred_spans": []}], name="mine.jsonl", status=1).stderr
    assert "kept as history" in add(assay, [{"id": "o1", "verdicts": [marks("mine", run="cd" * 16)]}]).stderr
    late_record = [{"id": "o1", "verdicts": [marks("late")]}, {"record": "run", "name": "late", "run": RUN}]
    assert "--as" in add(assay, late_record, status=1).stderr


def test_offsets_may_be_strings_and_a_misspelt_task_is_pointed_out(assay):
    result = add(assay, [{**ITEM, "verdicts": [marks("a1", ("6", "8"), task="Spans")]}])
    assert '"Spans" is taken as a task of its own' in result.stderr
    assert ranges(assay.verdicts("s.assay", "a1")) == [[(6, 8)]]


def test_the_sample_folder_imports_whole(assay):
    assay.run("import", "s.assay", SAMPLES)
    assert all(assay.count("s.assay", f"kind:{kind}") for kind in ("output", "question", "entity", "probe"))


def test_a_language_among_the_values_is_not_taken_for_a_header(assay):
    assay.write("data/rows.jsonl", [ITEM])
    (assay.folder / "data/notes.csv").write_text(
        "template,category,lang\nA {x} asks.,folk,en\nA {x} waits.,folk,en\n"
    )
    assert "skipped data/notes.csv" in assay.run("import", "s.assay", "data").stderr
