"""Removing and renaming sets, raters, labels and selections, and undoing that."""

import gzip
import sqlite3
from contextlib import closing

import pytest
from support import packs, pages
from support.amending import answers, bring, label, marked, rated, row, shown, state
from support.faults import FIXTURES

S = "s.assay"


@pytest.fixture
def study(assay):
    bring(assay, S, "first", rated(range(6)))
    bring(assay, S, "second", rated(range(4, 9)), "--set", "second", "--meta", "batch=late")
    return S


def planned(assay, names="ana,bo"):
    bring(assay, S, "first", [row(n) for n in range(4)])
    assay.run(
        "plan", S, "clarity", "--option", "labels=poor,fair,good", "--annotators", names, "--overlap", 2
    )
    return S


def plan_of(assay, study):
    return [line for line in assay.export(study, "--publish") if line.get("record") == "plan"][-1]


def stored(assay, study):
    with closing(sqlite3.connect(assay.folder / study)) as db:
        return db.execute("SELECT id, uid, body FROM verdict").fetchall()


@pytest.mark.parametrize(
    ("flags", "first", "second", "raters"),
    [
        (["--set", "second"], range(6), [], ("ana", "bo")),
        (["--set", "first"], [], range(4, 9), ("ana", "bo")),
        (["--where", "id:o1 OR id:o5"], [0, 2, 3, 4], [4, 6, 7, 8], ("ana", "bo")),
        (["--where", "batch:late"], range(6), [], ("ana", "bo")),
        (["--set", "first", "--where", "id:o5"], range(5), range(4, 9), ("ana", "bo")),
        (["--rater", "bo"], range(6), range(4, 9), ("ana",)),
        (["--rater", "bo", "--task", "clarity"], range(6), range(4, 9), ("ana",)),
    ],
)
def test_a_study_equals_one_that_never_had_it_until_the_undo(assay, study, flags, first, second, raters):
    if first:
        bring(assay, "n.assay", "first", rated(first, raters))
    if second:
        bring(assay, "n.assay", "second", rated(second, raters), "--set", "second", "--meta", "batch=late")
    before, bodies = shown(assay, study), stored(assay, study)
    assay.run("remove", study, *flags)
    assert shown(assay, study) == shown(assay, "n.assay")
    assert stored(assay, study) == bodies
    assay.run("check", study)
    assay.run("remove", study, *flags, "--undo")
    assert shown(assay, study) == before
    assay.run("check", study)


def test_each_says_what_it_did_and_is_listed(assay, study):
    before = packs.text(assay, study)
    said = assay.run("remove", study, "--set", "second", "--dry-run").stdout
    assert 'Removed the set "second": 3 items and 9 verdicts removed.\n2 items are also in another' in said
    assert "dry run" in assay.run("rename", study, "--rater", "bo", "--to", "cy", "--dry-run").stdout
    assert packs.text(assay, study) == before
    assert "5 verdicts removed" in assay.run("remove", study, "--rater", "bo", "--set", "second").stdout
    assert "4 verdicts changed" in assay.run("rename", study, "--rater", "bo", "--to", "cy").stdout
    assert "5 verdicts restored" in assay.run("remove", study, "--undo").stdout
    assert assay.count(study, "rater:cy") == 9
    assert assay.run("rename", study, "--list").stdout.splitlines() == [
        'Removed the verdicts by "bo" in the set "second" (undone)',
        'Renamed the rater "bo" to "cy"',
    ]


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ("remove --set secnd", 1, 'did you mean "second"'),
        ("remove --rater nobody", 1, "unknown rater"),
        ("remove --where id:none", 1, "nothing was removed"),
        ("remove --rater gold --task clarity", 1, "nothing was removed"),
        ("remove --where=", 2, "--where is empty"),
        ("remove --task clarity", 2, "needs --rater"),
        ("remove --set first --set second", 2, "once"),
        ("remove", 2, "needs --set"),
        ("remove --set first --undo", 1, "no removal of"),
        ("rename --label god --to fine", 1, 'did you mean "good"'),
        ("rename --label good --task spans --to fine", 1, "unknown label"),
        ("rename --rater ana --to ana", 1, "already"),
        ("rename --rater ana --to a,b", 2, "comma"),
        ("rename --rater ana --set first --to x", 2, "needs one"),
    ],
)
def test_what_matches_nothing_is_refused(assay, study, arguments, status, message):
    command, *flags = arguments.split()
    assert message in assay.run(command, study, *flags, status=status).stderr
    assert "Nothing has been" in assay.run("remove", study, "--list").stdout


def test_importing_a_removed_set_again_gives_the_new_metadata_and_keeps_the_work(assay):
    bring(assay, S, "run", [row(n, label("gold", "good")) for n in range(3)], "--meta", "model=wrong")
    bring(assay, S, "work", [{"id": "o1", "verdicts": [label("ana", "fair")]}])
    old = packs.copy(assay, S, "old.assay")
    assay.run("remove", S, "--set", "run")
    rows = [row(0, label("gold", "poor")), row(1, label("gold", "good")), row(2) | {"output": "Corrected."}]
    said = bring(assay, S, "run", rows, "--meta", "model=right").stderr
    assert "2 items that had been removed came back" in said
    assay.run("merge", S, old)
    assert [(i["id"], i["set"], i["meta"]) for i in assay.items(S, "--publish")] == [
        (f"o{n}", "run", {"model": "right"}) for n in range(3)
    ]
    assert answers(assay, S) == [("o0", "gold", "poor"), ("o1", "ana", "fair"), ("o1", "gold", "good")]
    assert "two items with different texts" in assay.run("remove", S, "--undo", status=1).stderr
    assay.run("check", S)


def test_a_selection_is_of_what_matched_then_and_stays_out_of_later_imports(assay):
    bring(assay, S, "log", rated(range(3)))
    assay.run("export", S, "-o", "old.jsonl")
    assay.run("remove", S, "--where", "label:gold=conflict")
    assert "left out 1 item" in bring(assay, S, "log", rated(range(5)), "--meta", "day=2").stderr
    assert "left out 1 item" in assay.run("import", S, "old.jsonl").stderr
    assert [i["id"] for i in assay.items(S, "--publish")] == ["o0", "o2", "o3", "o4"]


@pytest.mark.parametrize("change", ["rename --to old", "remove", "remove --task spans"])
def test_a_raters_name_can_be_used_again_for_the_same_answers(assay, change):
    bring(assay, S, "first", rated(range(3)))
    assay.run("score", S, "lexical")
    command, *flags = change.split()
    for rater in "gold", "lexical":
        assay.run(command, S, "--rater", rater, *(f"{f}-{rater}" if f == "old" else f for f in flags))
        assay.run("list", S, "--where", f"rater:{rater}", status=1)
    bring(assay, S, "first", rated(range(3)))
    assay.run("score", S, "lexical")
    assert (
        assay.count(S, "rater:gold rater:lexical" + " rater:old-gold rater:old-lexical" * ("old" in flags))
        == 3
    )
    before = packs.text(assay, S)
    bring(assay, S, "first", rated(range(3)))
    assay.run("score", S, "lexical")
    assert packs.text(assay, S) == before
    assay.run("check", S)


def test_merged_raters_conflict_where_they_differ_and_part_again(assay):
    bring(
        assay,
        S,
        "r",
        [
            row(0, label("ana", "good"), label("Ana", "good")),
            row(1, label("ana", "good"), label("Ana", "poor")),
        ],
    )
    said = assay.run("rename", S, "--rater", "Ana", "--to", "ana").stdout
    assert "Merged" in said
    assert "1 item now with two different answers" in said
    assert (assay.count(S, "is:conflict"), len(answers(assay, S))) == (1, 3)
    bring(assay, S, "w", [{"id": "o1", "verdicts": [label("ana", "fair")]}], "--replace")
    assert answers(assay, S) == [("o0", "ana", "good"), ("o1", "ana", "fair")]
    assay.run("rename", S, "--rater", "Ana", "--undo")
    assert [a for a in answers(assay, S) if a[0] == "o1"] == [("o1", "Ana", "poor"), ("o1", "ana", "fair")]
    for name, flags in ("whole", []), ("public", ["--publish"]):
        assay.run("export", S, "-o", f"{name}.jsonl", *flags)
        assay.run("import", f"{name}.assay", f"{name}.jsonl")
        assert state(assay, f"{name}.assay") == state(assay, S)


def test_sets_merge_unless_an_id_would_mean_two_items(assay, study):
    assay.run("rename", study, "--set", "first", "--to", "second")
    assert assay.count(study, "set:second") == 9
    bring(assay, study, "third", [row(1) | {"output": "Another."}])
    assert "second/o1" in assay.run("rename", study, "--set", "third", "--to", "second", status=1).stderr


def test_labels_are_renamed_in_verdicts_spans_and_plans(assay):
    study = planned(assay)
    bring(
        assay,
        S,
        "w",
        [{"id": "o0", "verdicts": [label("ana", "poor"), label("bo", "fair"), marked("gold", "poor")]}],
    )
    assay.run("rename", study, "--label", "poor", "--task", "clarity", "--to", "fair")
    assert plan_of(assay, study)["labels"] == ["fair", "good"]
    assert assay.count(study, "label:ana=fair label:gold=poor -disagree:ana,bo") == 1
    assay.run("rename", study, "--label", "poor", "--undo")
    assay.run("rename", study, "--label", "poor", "--to", "bad")
    assert assay.count(study, "label:ana=bad label:gold=bad") == 1
    assay.run("rename", study, "--undo")
    assert assay.count(study, "label:ana=poor label:gold=poor") == 1


def test_importing_a_file_again_after_a_rename_makes_no_conflict_and_names_what_is_back(assay, study):
    assay.run("rename", study, "--label", "poor", "--to", "bad")
    before = packs.text(assay, study)
    assert "renamed" not in bring(assay, study, "first", rated(range(6))).stderr
    assert packs.text(assay, study) == before
    assay.run("rename", study, "--rater", "bo", "--to", "cy")
    assert '"bo" had been renamed to "cy"' in bring(assay, study, "first", rated(range(6))).stderr
    assert (assay.count(study, "rater:bo"), assay.count(study, "rater:cy")) == (6, 9)


def test_an_annotators_old_name_does_not_open_the_list(assay):
    study = planned(assay)
    assay.run("rename", study, "--rater", "ana", "--to", "Zoe")
    assay.run("remove", study, "--rater", "bo")
    for name, message in ("ana", "use --as Zoe"), ("bo", "bo was an annotator"):
        assert message in assay.run("open", study, "--as", name, "--sort=id", status=1).stderr


def test_a_pack_that_is_out_merges_under_the_new_names(assay):
    study = planned(assay)
    out = packs.pack(assay, study, "ana")
    packs.work(assay, out, "ana", "clarity", {"label": "poor"})
    assay.run("merge", study, out)
    other = packs.copy(assay, study, "other.assay")
    assay.run("rename", study, "--rater", "ana", "--to", "anna")
    assay.run("rename", study, "--label", "poor", "--to", "bad")
    assay.run("rename", study, "--rater", "bo", "--to", "ana")
    assert plan_of(assay, study)["annotators"] == ["anna", "ana"]
    later = packs.pack(assay, study, "ana", name="later.assay")
    assert b"anna" not in (assay.folder / later).read_bytes()
    packs.work(assay, out, "ana", "clarity", {"label": "poor"})
    packs.work(assay, later, "ana", "clarity", {"label": "good"})
    assert "merged as anna's" in assay.run("merge", study, out, later).stderr
    assay.run("merge", other, out)
    assay.run("merge", study, other, out, later)
    assert sorted(a[1:] for a in answers(assay, study)) == [("ana", "good"), ("anna", "bad"), ("anna", "bad")]
    for _ in range(3):
        assay.run("rename", study, "--undo")
    assert {a[1:] for a in answers(assay, study)} >= {("ana", "poor")}
    assay.run("check", study)


def test_a_page_knows_which_bearer_of_a_name_it_is_for(assay):
    study = planned(assay)
    uid = assay.items(study, "--where", "id:o0")[0]["uid"]
    files = []
    for number, value in enumerate(["poor", "good"], 1):
        page = pages.data(assay.folder / packs.pack(assay, study, "ana", name=f"{number}.html"))
        steps = [{"item": uid, "verdict": {"id": f"{number:032x}", "task": "clarity", "label": value}}]
        content = {key: page[key] for key in ("person", "plans", "after") if key in page} | {"steps": steps}
        files.append(f"{number}.json")
        (assay.folder / files[-1]).write_text(pages.answer_file(content))
        if number == 1:
            assay.run("rename", study, "--rater", "ana", "--to", "cy")
            assay.run("rename", study, "--rater", "bo", "--to", "ana")
    assay.run("merge", study, *files)
    assert answers(assay, study) == [("o0", "ana", "good"), ("o0", "cy", "poor")]
    assay.run("remove", study, "--where", "id:o0")
    assert "items that were removed" in assay.run("merge", study, files[0]).stderr


def test_a_removed_raters_items_wait_for_nobody_until_the_next_planning(assay):
    bring(assay, S, "first", [row(n) for n in range(6)])
    assay.run("plan", S, "clarity", "--option", "labels=poor,good", "--annotators", "ana,bo,cy")
    before = {e["id"]: e["for"] for e in plan_of(assay, S)["entries"]}
    assay.run("remove", S, "--rater", "bo")
    assert {r["rater"]: r["assigned"] for r in assay.report(S, "progress")["rows"]} == {"ana": 2, "cy": 2}
    assay.run("plan", S, "clarity", "--annotators", "di")
    assert {e["id"]: e["for"] for e in plan_of(assay, S)["entries"]} == {
        name: ["di"] if people == ["bo"] else people for name, people in before.items()
    }


def test_an_old_pack_brings_nothing_removed_back(assay):
    study = planned(assay)
    out = packs.pack(assay, study, "ana")
    packs.work(assay, out, "ana", "clarity", {"label": "poor"})
    assay.run("merge", study, out)
    assay.run("remove", study, "--rater", "ana", "--task", "clarity")
    assert "answers that were removed" in assay.run("merge", study, out).stderr
    packs.work(assay, out, "ana", "clarity", {"label": "good"})
    assay.run("remove", study, "--rater", "ana")
    assert "ana was removed" in assay.run("merge", study, out).stderr
    assert answers(assay, study) == []
    assay.run("remove", study, "--where", "id:o2")
    assert [(e["id"], e["for"]) for e in sorted(plan_of(assay, study)["entries"], key=lambda e: e["id"])] == [
        (f"o{n}", ["bo"]) for n in (0, 1, 3)
    ]
    assert assay.count(study, "is:todo") == 3


def test_views_plans_and_pseudonyms_follow(assay, study):
    view = {
        "record": "view",
        "name": "v",
        "where": '-set:second label:bo="fair" (rater:bo)',
        "sort": "-score:bo",
    }
    bring(assay, study, "view", [view])
    assay.run("plan", study, "clarity", "--annotators", "bo,cy")
    before = assay.items(study, "--pseudonymise"), assay.run("list", study, "--view", "v").stdout
    assay.run("rename", study, "--rater", "bo", "--to", "Bo Ek")
    assert assay.items(study, "--pseudonymise") == before[0]
    assay.run("rename", study, "--set", "second", "--to", "2nd")
    assay.run("rename", study, "--label", "fair", "--to", "so so")
    assert assay.run("list", study, "--view", "v", "--count").stdout.strip() == str(
        len(before[1].splitlines())
    )
    assert plan_of(assay, study)["annotators"] == ["Bo Ek", "cy"]


@pytest.mark.parametrize(
    "flags", ["--publish", "--pseudonymise", "--format flat", "--format html", "--format csv"]
)
def test_what_is_published_has_no_trace(assay, flags):
    seen = label("ana", "zlabel", visible=["zspammer", "zold"])
    bring(
        assay, S, "zsetname", [row(1, seen, label("zspammer", "good", note="znote"), label("zold", "good"))]
    )
    bring(assay, S, "zgone", [row(2) | {"id": "zid2", "output": "ztext", "meta": {"zkey": "zvalue"}}, row(1)])
    (assay.folder / "ztable.csv").write_text("id,output\nzid3,ztext three\n")
    assay.run("import", S, "ztable.csv")
    bring(assay, S, "views", [{"record": "view", "name": "v", "where": "id:zid2"}])
    assay.run(
        "plan", S, "clarity", "--annotators", "ana,zspammer,zold", "--overlap", 3, "--where=ferry OR id:zid*"
    )
    assay.run("tag", S, "--where", "id:o1", "ztag", "--as", "zold")
    ids = [v["id"] for v in assay.verdicts(S, "zspammer")] + [assay.items(S, "--where", "id:zid2")[0]["uid"]]
    for change in (
        "remove --set zgone",
        "remove --where id:zid3",
        "remove --rater zspammer",
        "rename --rater zold --to new",
        "rename --set zsetname --to kept",
        "rename --label zlabel --to fine",
        "rename --tag ztag --to seen",
    ):
        assay.run(change.split()[0], S, *change.split()[1:])
    secrets = [
        "zgone",
        "zid",
        "ztext",
        "zkey",
        "ztable",
        "zspammer",
        "znote",
        "zold",
        "zsetname",
        "zlabel",
        "ztag",
        *ids,
    ]
    assert all(secret in packs.text(assay, S) for secret in secrets if secret != "ztable")
    text = packs.text(assay, S, *flags.split()) + (assay.folder / packs.pack(assay, S, "ana")).read_text(
        "latin-1"
    )
    assert "ferry sails" in text
    assert [secret for secret in [*secrets, '"removal"', '"rename"'] if secret in text] == []


@pytest.mark.parametrize("fixture", ["1", "2", "2-two-sets"])
def test_a_released_study_migrates(assay, fixture):
    (assay.folder / S).write_bytes(gzip.decompress((FIXTURES / f"{fixture}.assay.gz").read_bytes()))
    before, name = state(assay, S), assay.items(S)[0]["set"]
    assay.run("remove", S, "--set", name)
    assert assay.count(S, f'set:"{name}"') == 0
    assay.run("check", S)
    assay.run("remove", S, "--undo")
    assert state(assay, S) == before
