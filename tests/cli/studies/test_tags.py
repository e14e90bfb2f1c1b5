"""Tags are verdicts that judge nothing: they are found, counted, merged, renamed, exported and undone."""

import csv
import gzip
import io
import random
import sqlite3
from contextlib import closing

import pytest
from support import packs
from support.faults import FIXTURES
from support.mills import MILLS, NAMES, mill


@pytest.fixture
def study(assay):
    return assay.study(MILLS)


def tag(assay, study, where, *arguments):
    assay.run("tag", study, "--where", where, *arguments)


def rename(assay, study, old, new):
    return assay.run("rename", study, "--tag", old, "--to", new).stdout


def found(assay, study, where):
    return [line.split("\t")[0] for line in assay.run("list", study, "--where", where).stdout.splitlines()]


def counts(assay, study, *flags):
    return {row["tag"]: row["items"] for row in assay.report(study, "tags", *flags)["rows"]}


def tags_by_item(assay, study):
    rows = csv.DictReader(io.StringIO(packs.text(assay, study, "--format", "flat")))
    return {(row["id"], row["value"]) for row in rows if row["task"] == "tags"}


def test_tags_of_any_script_are_found_by_name_and_prefix(assay, study):
    tag(assay, study, "model:m2", "wrong date", "#日付")
    tag(assay, study, "id:clean", "Wrong  Date, wrong place、تاریخ", "--as", "ana")
    assert counts(assay, study) == {"wrong date": 3, "日付": 2, "wrong place": 1, "تاریخ": 1}
    assert counts(assay, study, "--rater", "ana") == {"wrong date": 1, "wrong place": 1, "تاریخ": 1}
    assert found(assay, study, 'tagged:"WRONG date"') == ["overlooked", "clean", "unrated"]
    assert found(assay, study, "tagged:日*") == ["overlooked", "unrated"]
    assert found(assay, study, "tagged:wrong") == []
    assert found(assay, study, "-tagged:*") == ["agreed", "invented"]
    assert found(assay, study, "tag:تاریخ model:m1") == ["clean"]
    tag(assay, study, "id:agreed", *(f"t{number}" for number in range(20)))
    assert found(assay, study, "tagged:t*") == ["agreed"]
    assert assay.run("list", study, "--sort", "tag").stdout.splitlines()[-1].startswith("invented")


def test_the_report_and_by_count_items_and_spans(assay):
    def tags(rater, names, **more):
        return {"rater": rater, "task": "tags", "tags": names, **more}

    rows = [mill("a", "m1", gold=[]), mill("b", "m1", gold=[]), mill("c", "m2", gold=[])]
    rows[0]["verdicts"] += [tags("ana", ["date"], part="19-23"), tags("bo", ["date"], part="19-23")]
    rows[0]["verdicts"] += [tags("bo", ["date", "place"], part="29-34", note="a <b>slip")]
    rows[2]["verdicts"] += [tags("ana", ["date"])]
    study = assay.study(rows)
    keys = "tag", "group", "n", "items", "spans", "share"
    assert [tuple(r[k] for k in keys) for r in assay.report(study, "tags", "--by", "model")["rows"]] == [
        ("date", "all", 3, 2, 2, pytest.approx(2 / 3)),
        ("date", "m1", 2, 1, 2, 0.5),
        ("date", "m2", 1, 1, 0, 1),
        ("place", "all", 3, 1, 1, pytest.approx(1 / 3)),
        ("place", "m1", 2, 1, 1, 0.5),
        ("place", "m2", 1, 0, 0, 0),
    ]
    unread = assay.report(assay.study([*rows, mill("d", "m3")], "more.assay"), "tags", "--by", "model")
    assert {row["group"] for row in unread["rows"]} == {"all", "m1", "m2"}
    assert "Left out, since nothing there is tagged: m3." in unread["notes"]
    by_tag = {row["group"]: row["n"] for row in assay.report(study, "rate", "--by", "tag")["rows"]}
    assert by_tag == {"all": 3, "date": 2, "place": 1, "(none)": 1}
    listed = assay.run("list", study, "--count", "--by", "tag", "--format", "csv").stdout
    assert listed.split() == ["group,n", "all,3", "date,2", "place,1"]
    assert "29-34 “Ashby” #date #place · a <b>slip" in assay.run("show", study, "a").stdout
    page = packs.text(assay, study, "--format", "html")
    assert "<h3>Tags</h3>" in page and "place" in page and "a &lt;b&gt;slip" in page


@pytest.mark.parametrize("field", ["tag", "tags", "tagged"])
def test_metadata_keeps_its_name(assay, field):
    study = assay.study([{"id": n, "output": n, "meta": {field: n + "x"}} for n in "ab"])
    tag(assay, study, "id:b", "mine")
    assert found(assay, study, f"{field}:ax") == ["a"]
    assert found(assay, study, "tagged:mine") == ["b"]
    assert "ax,1" in assay.run("list", study, "--by", field, "--format", "csv").stdout
    by = "tagged" if field == "tag" else "tag"
    assert "mine,1" in assay.run("list", study, "--by", by, "--format", "csv").stdout


def test_a_label_task_may_still_be_called_tags(assay):
    study = assay.study(
        [{"id": "a", "output": "x", "verdicts": [{"rater": "ana", "task": "tags", "label": "ok"}]}]
    )
    tag(assay, study, "", "odd", "--as", "ana")
    assert found(assay, study, "label:ana=ok tagged:odd -is:conflict") == ["a"]
    assay.run("check", study)


def test_tags_are_no_judgment_and_stay_out_of_packs(assay, study):
    def results():
        reports = [assay.report(study, name) for name in ("spans", "rate", "agreement", "progress")]
        return reports, assay.count(study, "is:todo"), assay.count(study, "is:conflict")

    before = results()
    tag(assay, study, "", "ztag", "zother", "--note", "znote", "--as", "zperson")
    tag(assay, study, "", "ztag", "--as", "a1")
    rename(assay, study, "zother", "zrenamed")
    assert results() == before
    assert "unknown rater" in assay.run("list", study, "--where", "rater:zperson", status=1).stderr
    assay.run("plan", study, "spans", "--annotators", "a1", "--where", "tagged:ztag")
    assert assay.count(study, "is:todo") == len(MILLS)
    content = (assay.folder / packs.pack(assay, study)).read_bytes()
    assert not [word for word in (b"ztag", b"zother", b"zrenamed", b"znote", b"zperson") if word in content]


def test_tags_made_in_a_pack_come_back_with_it(assay, study):
    assay.run("plan", study, "spans", "--annotators", "a1")
    pack = packs.pack(assay, study)
    tag(assay, pack, "id:clean", "own", "--as", "a1")
    tag(assay, pack, "id:clean", "forged", "--as", "a2")
    assay.run("merge", study, pack)
    assert counts(assay, study) == {"own": 1}


def test_tags_under_a_scorers_name_leave_its_run_alone(assay, study):
    assay.run("score", study, "lexical")
    for name in "lexical", "gold":
        tag(assay, study, "id:clean", "odd", "--as", name)
    assay.run("export", study, "--pseudonymise", "-o", "all.jsonl")
    assay.run("import", "copy.assay", "all.jsonl")
    assert assay.count("copy.assay", "rater:lexical rater:gold") == len(MILLS)
    assert counts(assay, "copy.assay") == {"odd": 1}


def test_search_finds_the_notes_that_stand(assay):
    rows = [mill(name, "m1", ana=[{"start": 0, "end": 3}]) for name in "abc"]
    rows[0]["verdicts"][0]["note"] = "Unsure about 北京市"
    rows[1]["verdicts"][0]["spans"][0]["note"] = "quite unsure"
    study = assay.study(rows)
    tag(assay, study, "id:c", "--note", "ask Priya, unsure")
    assert found(assay, study, "UNSURE") == ["a", "b", "c"]
    assert found(assay, study, '"quite uns"* OR 北京') == ["a", "b"]
    assert found(assay, study, "pri*") == ["c"] and found(assay, study, "pri") == []
    assay.run("tag", study, "--undo")
    assert found(assay, study, "priya") == []


@pytest.mark.parametrize("version", "12")
def test_an_older_study_is_searched_and_then_migrated(assay, version):
    path = assay.folder / "s.assay"
    path.write_bytes(gzip.decompress((FIXTURES / f"{version}.assay.gz").read_bytes()))
    with closing(sqlite3.connect(path)) as old:
        old.executescript("UPDATE verdict SET body = json_set(body, '$.note', 'zebra') WHERE rater = 'gold'")
    noted = found(assay, "s.assay", "rater:gold")
    assert noted and found(assay, "s.assay", "zebra") == noted and counts(assay, "s.assay") == {}
    tag(assay, "s.assay", "zebra", "noted")
    assert found(assay, "s.assay", "zebra tagged:noted") == noted
    assay.run("check", "s.assay")


@pytest.mark.parametrize(
    ("sql", "index"),
    [
        ("UPDATE tag SET name = 'other'", "tags"),
        ("DELETE FROM note", "notes"),
        ("UPDATE verdict SET step = NULL", "tagging steps"),
    ],
)
def test_check_covers_the_indexes(assay, study, sql, index):
    tag(assay, study, "model:m1", "date", "--note", "why")
    with closing(sqlite3.connect(assay.folder / study)) as file:
        file.executescript(sql)
    result = assay.run("check", study, status=1)
    assert f"the index of {index}" in result.stdout + result.stderr


def test_steps_are_undone_whole_and_in_order_even_after_an_export(assay, study):
    states = [set()]
    for where, *change in [("model:m1", "a", "b"), ("id:clean", "--remove", "a"), ("", "a", "--remove", "b")]:
        tag(assay, study, where, *change)
        states.append(tags_by_item(assay, study))
    assert states[-1] == {(name, "a") for name in NAMES}
    assay.run("export", study, "-o", "all.jsonl")
    for _ in range(2):
        assay.run("import", "copy.assay", "all.jsonl")
    assert assay.export("copy.assay") == assay.export(study)
    assay.run("tag", "copy.assay", "--undo", "--as", "ana", status=1)
    for state in reversed(states[:-1]):
        assay.run("tag", "copy.assay", "--undo")
        assert tags_by_item(assay, "copy.assay") == state
    assert "no tagging to undo" in assay.run("tag", "copy.assay", "--undo", status=1).stderr
    assay.run("merge", study, "copy.assay")
    assert counts(assay, study) == {}


def test_a_large_selection_is_one_step(assay):
    study = assay.study([{"id": str(number), "output": "x"} for number in range(2100)])
    tag(assay, study, "", "all")
    assert assay.count(study, "tagged:all") == 2100
    assay.run("tag", study, "--undo")
    assert assay.count(study, "tagged:*") == 0


def test_two_copies_keep_each_others_additions_and_removals(assay, study):
    tag(assay, study, "id:clean", "old")
    other = packs.copy(assay, study, "other.assay")
    tag(assay, study, "id:clean", "here", "--remove", "old")
    tag(assay, other, "id:clean", "there")
    tag(assay, other, "id:clean", "hers", "--as", "ana")
    assert "conflict" not in assay.run("merge", study, other).stdout
    tag(assay, study, "", "--remove", "hers")
    assert counts(assay, study) == {"here": 1, "there": 1, "hers": 1}


def test_a_rename_holds_against_old_copies_and_frees_the_name(assay, study):
    tag(assay, study, "id:agreed", "a")
    tag(assay, study, "id:clean", "b")
    old = packs.copy(assay, study, "old.assay")
    tag(assay, old, "id:unrated", "a")
    for names in ("a", "spare"), ("b", "a"), ("spare", "b"):
        assert rename(assay, study, *names).startswith("Renamed")
    assay.run("merge", study, old)
    tag(assay, study, "id:invented", "a")
    swapped = {("agreed", "b"), ("unrated", "b"), ("clean", "a"), ("invented", "a")}
    assert tags_by_item(assay, study) == swapped
    assert rename(assay, study, "a", "b").startswith("Merged")
    assert counts(assay, study) == {"b": 4} and found(assay, study, "tagged:a") == []
    assay.run("rename", study, "--tag", "a", "--undo")
    assert tags_by_item(assay, study) == swapped


def test_opposite_renames_in_two_copies_end_in_one_tag_that_can_be_renamed(assay, study):
    tag(assay, study, "id:agreed", "a")
    tag(assay, study, "id:clean", "b")
    other = packs.copy(assay, study, "other.assay")
    rename(assay, study, "a", "b")
    rename(assay, other, "b", "a")
    assay.run("merge", study, other)
    assert counts(assay, study) == {"a": 2}
    rename(assay, study, "a", "b")
    assert counts(assay, study) == {"b": 2}


@pytest.mark.parametrize("seed", range(3))
def test_merging_is_idempotent_and_free_of_order(assay, study, seed):
    rng = random.Random(seed)
    for name, item in zip("abcd", NAMES, strict=False):
        tag(assay, study, f"id:{item}", name)
    copies = [packs.copy(assay, study, f"{number}.assay") for number in range(3)]
    for copy in copies:
        state = tags_by_item(assay, copy)
        for _ in range(4):
            item, name = rng.choice(NAMES), rng.choice("abcd")
            others = sorted({used for _, used in state} - {name})
            if others and rng.random() < 0.6:
                old = rng.choice(others)
                rename(assay, copy, old, name)
                state = {(id_, name if used == old else used) for id_, used in state}
            else:
                removes = (item, name) in state
                tag(assay, copy, f"id:{item}", *(["--remove"] if removes else []), name)
                state ^= {(item, name)}
        assert tags_by_item(assay, copy) == state
    results = []
    for number, order in enumerate([copies, [*reversed(copies), study, *copies]]):
        merged = packs.copy(assay, order[0], f"merged{number}.assay")
        assay.run("merge", merged, *order[1:])
        results.append((assay.export(merged), tags_by_item(assay, merged)))
    assert results[0] == results[1]
    state = results[0][1]
    old = min(used for _, used in state)
    rename(assay, merged, old, "z")
    assert tags_by_item(assay, merged) == {(id_, "z" if used == old else used) for id_, used in state}


def test_pseudonyms_cover_taggers_notes_and_renames(assay, study):
    tag(assay, study, "id:clean", "ask priya", "--note", "priya is unsure", "--as", "priya")
    rename(assay, study, "ask priya", "for priya")
    exported = packs.text(assay, study, "--pseudonymise")
    assert "priya" not in exported
    (assay.folder / "public.jsonl").write_text(exported)
    assay.run("import", "public.assay", "public.jsonl")
    (name,) = counts(assay, "public.assay")
    assert name in ("for p1", "for p2")
    assert counts(assay, "public.assay", "--rater", name.split()[1]) == {name: 1}


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["tag", "x"], 2, "--where"),
        (["tag", "--where", "", "x" * 81], 1, "at most 80 characters"),
        (["rename", "--tag", "dat", "--to", "x"], 1, 'did you mean "date"'),
        (["rename", "--tag", "date", "--to", "a,b"], 1, "comma"),
        (["rename", "--tag", "date"], 2, "--to NEW"),
        (["rename", "--tag", "date", "--undo"], 1, "has not been renamed"),
        (["plan", "spans", "--stratify", "tag"], 2, "--where tagged:NAME"),
    ],
)
def test_a_mistake_is_named_and_changes_nothing(assay, study, arguments, status, message):
    tag(assay, study, "id:clean", "date")
    before = assay.export(study)
    assert message in assay.run(arguments[0], study, *arguments[1:], status=status).stderr
    assert assay.export(study) == before


@pytest.mark.parametrize("more", [{"tags": "date"}, {"tags": [" x"]}, {"part": "3-99"}, {"score": 1}])
def test_bad_tags_in_a_file_are_refused(assay, more):
    row = {"output": "short", "verdicts": [{"rater": "ana", "task": "tags", "tags": ["x"], **more}]}
    assert "ana's tags" in assay.run("import", "s.assay", assay.write("rows.jsonl", [row]), status=1).stderr
