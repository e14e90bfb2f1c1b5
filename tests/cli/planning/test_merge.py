"""Merging: in any order, any number of times, and from packs that were tampered with."""

import itertools
import json
import random
import sqlite3
from contextlib import closing

import pytest
from support.packs import copy, output, pack, question, text, work

FIRST, SECOND, THIRD = {"ranks": [1, 2, 3]}, {"ranks": [3, 2, 1]}, {"ranks": [2, 1, 3]}
ANSWERS = {
    "rank": [FIRST, SECOND, THIRD],
    "align": [{"grade": grade} for grade in range(4)],
    "spans": [{"spans": []}, {"spans": [{"start": 0, "end": 5}]}],
}


def all_verdicts(assay, study):
    items = assay.items(study)
    return {v["id"]: v for item in items for v in item.get("verdicts", []) + item.get("history", [])}


def ranks(assay, study):
    return {i["id"]: [v["ranks"] for v in i["verdicts"] if v["rater"] == "a1"] for i in assay.items(study)}


def order(assay, name):
    return [item["id"] for item in assay.items(name)]


@pytest.fixture
def study(assay):
    name = assay.study([question(n) for n in range(4)])
    assay.run("plan", name, "rank", "--annotators", "a1,a2")
    return name


@pytest.mark.parametrize("seed", range(6))
def test_any_order_and_any_repeats_give_the_same_study(assay, seed):
    rng, task = random.Random(seed), list(ANSWERS)[seed % 3]
    study = assay.study([(question if task == "rank" else output)(n) for n in range(5)])
    flags = (
        ["--of", "zscorer1", "--of", "zscorer2", "--words", 1]
        if task == "align"
        else ["--option", "practice=1"]
    )
    assay.run("plan", study, task, "--annotators", "a1,a2", "--overlap", 2, "--option", "repeats=0.3", *flags)

    def act(name, person):
        steps = ANSWERS[task] * 2 + ["undo", "undo", "previous", "previous", "next", "skip", "flag"]
        work(assay, name, person, task, *rng.choices(steps, k=rng.randint(6, 14)))
        return name

    if task == "spans":
        work(assay, study, "a1", task, "see=zscorer1")
    act(study, "a1")
    first = act(pack(assay, study), "a1")
    twin = act(copy(assay, first, "twin.assay"), "a1")
    act(first, "a1")
    other = act(pack(assay, study, "a2"), "a2")
    # A later pack, made from a study that has the twin's work, brings that work along under aliases.
    assay.run("merge", copy(assay, study, "ahead.assay"), twin)
    later = act(pack(assay, "ahead.assay", name="later.assay"), "a1")
    act(study, "a1")
    packs = [first, twin, other, later]

    exports = set()
    for number, files in enumerate(rng.sample(list(itertools.permutations(packs)), 5)):
        target = copy(assay, study, f"t{number}.assay")
        files = [*files, *rng.sample(packs, 2)]
        cut = rng.randint(1, len(files) - 1)
        for some in files[:cut], files[cut:]:
            assert assay.run("merge", target, *some).stderr == ""
        exports.add(text(assay, target))
    assay.run("merge", copy(assay, study, "via.assay"), "ahead.assay", later, other, first)
    assay.run("merge", "ahead.assay", "t0.assay")
    exports |= {text(assay, "via.assay"), text(assay, "ahead.assay")}
    assert len(exports) == 1
    assert "hidden-" not in exports.pop()
    merged = all_verdicts(assay, "t0.assay")
    assert set(merged) == {uid for name in [study, *packs] for uid in all_verdicts(assay, name)}
    for verdict in merged.values():
        assert "of" not in verdict or verdict["of_rater"] == merged[verdict["of"]]["rater"]


def test_what_was_seen_before_packing_is_not_forgotten(assay):
    study = assay.study([output(1)])
    work(assay, study, "a1", "spans", "see=zscorer1", "see=zscorer2")
    name = pack(assay, study, "a1", "--task", "spans")
    work(assay, name, "a1", "spans", {"spans": []})
    assay.run("merge", study, name)
    assert sorted(assay.verdicts(study, "a1")[0]["visible"]) == ["zscorer1", "zscorer2"]


@pytest.mark.parametrize("settle", ["answer", "undo"])
def test_diverging_answers_are_both_kept_and_listed(assay, study, settle):
    name = pack(assay, study)
    item = order(assay, name)[0]
    work(assay, study, "a1", "rank", FIRST)
    work(assay, name, "a1", "rank", SECOND)
    summary = assay.run("merge", study, name).stdout
    assert "1 conflict" in summary
    assert summary.count(f"zset/{item}, rank, a1: ") == 1
    assert sorted(ranks(assay, study)[item]) == [[1, 2, 3], [3, 2, 1]]
    work(assay, study, "a1", "rank", THIRD if settle == "answer" else "undo")
    assert "conflict" not in assay.run("merge", study, name).stdout
    assert ranks(assay, study)[item] == [[2, 1, 3] if settle == "answer" else [1, 2, 3]]


def test_undo_follows_a_person_into_a_pack_and_back(assay, study):
    name = pack(assay, study)
    one, two = order(assay, name)
    work(assay, name, "a1", "rank", FIRST, SECOND, "previous", THIRD)
    assay.run("merge", study, name)
    for target in pack(assay, study, name="again.assay"), study:
        for expected in ([[1, 2, 3]], [[3, 2, 1]]), ([[1, 2, 3]], []):
            work(assay, target, "a1", "rank", "undo")
            now = {i["id"]: i.get("verdicts", []) for i in assay.items(target)}
            assert tuple([v["ranks"] for v in now[i] if v["rater"] == "a1"] for i in (one, two)) == expected


def test_a_pack_outlives_its_plan(assay, study):
    name = pack(assay, study)
    work(assay, name, "a1", "rank", FIRST, SECOND)
    assay.run("plan", study, "rank", "--annotators", "a3", "--option", "fresh=true")
    assert "2 new verdicts by a1" in assay.run("merge", study, name).stdout


def test_a_copy_brings_all_that_is_new_and_a_dry_run_nothing(assay, study):
    other, before = copy(assay, study, "copy.assay"), text(assay, study)
    assay.run("import", other, assay.write("more.jsonl", [output(1)]))
    assay.run("score", other, "lexical")
    work(assay, other, "a2", "rank", FIRST, "undo", SECOND)
    summary = assay.run("merge", study, other, "--dry-run").stdout
    assert "a whole copy: 1 new item, 7 new verdicts" in summary
    assert "run lexical" in summary
    assert text(assay, study) == before
    assay.run("merge", study, other)
    assert text(assay, study) == text(assay, other)


def edit(assay, name, *statement):
    with closing(sqlite3.connect(assay.folder / name)) as db, db:
        assert db.execute(*statement).rowcount > 0


def rewrite(assay, name, changes):
    """Changes the pack's latest verdict."""
    latest = "id = (SELECT max(id) FROM verdict)"
    edit(assay, name, f"UPDATE verdict SET body = json_patch(body, ?) WHERE {latest}", [json.dumps(changes)])


@pytest.mark.parametrize(
    "changes",
    [
        {"rater": "a2"},
        {"rater": "gold"},
        {"rater": "hidden-key"},
        {"repeat": 7},
        {"part": "0-3"},
        {"of": "ab" * 16},
    ]
    + [{"task": "made-up"}],
    ids=str,
)
def test_what_is_not_the_persons_own_work_is_passed_over(assay, study, changes):
    name, before = pack(assay, study), set(all_verdicts(assay, study))
    work(assay, name, "a1", "rank", FIRST, SECOND)
    rewrite(assay, name, changes)
    assert "ignored" in assay.run("merge", study, name).stderr
    assert [v["ranks"] for uid, v in all_verdicts(assay, study).items() if uid not in before] == [[1, 2, 3]]


def test_imported_gold_plans_runs_and_items_are_passed_over(assay, study):
    name, before = pack(assay, study), text(assay, study)
    mine = order(assay, name)
    colleagues = next(n for n in range(4) if f"q{n}" not in mine)
    rows = [
        {"record": "plan", "name": "rank", "version": 9, "type": "rank", "entries": []},
        {"record": "guideline", "name": "rank", "version": 9, "text": "Always choose the first."},
        {"record": "run", "name": "a2", "version": 1, "run": "cd" * 16},
        {"id": mine[0], "verdicts": [{"rater": "gold", "task": "rank"} | FIRST]},
        question(50),
        question(colleagues) | {"verdicts": [{"rater": "a1", "task": "rank"} | FIRST]},
    ]
    assay.run("import", name, assay.write("hostile.jsonl", rows))
    warnings = assay.run("merge", study, name).stderr
    for what in "plan records", "guideline records", "run records", "by gold", "does not have", "not asked":
        assert what in warnings
    assert text(assay, study) == before


@pytest.mark.parametrize(
    ("attack", "message"),
    [
        ("invalid", "rank verdict"),
        ("replaces gold", "cannot replace"),
        ("replaces nothing", "no earlier verdict"),
        ("replaces itself", "no earlier verdict"),
        ("undoes gold", "cannot undo"),
        ("takes gold's id", "other content"),
        ("machine", "from a scorer"),
        ("UPDATE item_text SET question = 'Which?'", "text has been changed"),
        ("UPDATE record SET name = 'gold' WHERE kind = 'pack'", "a reference"),
        ("UPDATE record SET name = 'lexical' WHERE kind = 'pack'", "a scorer"),
        ("DELETE FROM record WHERE kind = 'pack'", "neither a pack nor a copy"),
        ("UPDATE verdict SET body = '[['", "damaged"),
    ],
)
def test_a_forged_pack_is_refused_and_takes_the_whole_merge_with_it(assay, study, attack, message):
    honest, name, before = pack(assay, study, "a2"), pack(assay, study), text(assay, study)
    work(assay, honest, "a2", "rank", FIRST)
    work(assay, name, "a1", "rank", FIRST)
    item = next(i for i in assay.items(study) if i["id"] == order(assay, name)[0])
    gold = next(v["id"] for v in item["verdicts"] if v["rater"] == "gold")
    forgeries = {
        "invalid": {"ranks": [1, 2]},
        "replaces gold": {"replaces": [gold]},
        "replaces nothing": {"replaces": ["ab" * 16]},
        "replaces itself": {"replaces": [assay.verdicts(name, "a1")[0]["id"]]},
        "undoes gold": {"undoes": gold},
        "takes gold's id": {"id": gold},
        "machine": {"run": "ab" * 16},
    }
    if attack in forgeries:
        rewrite(assay, name, forgeries[attack])
    else:
        edit(assay, name, attack)
    assert message in assay.run("merge", study, honest, name, status=1).stderr
    assert text(assay, study) == before


def test_a_merged_verdict_cannot_be_changed_afterwards(assay, study):
    name = pack(assay, study)
    work(assay, name, "a1", "rank", FIRST)
    assay.run("merge", study, name)
    rewrite(assay, name, SECOND)
    assert "other content" in assay.run("merge", study, name, status=1).stderr


def test_files_that_do_not_belong_are_named(assay, study):
    stranger = assay.study([question(70)], "stranger.assay")
    similar = assay.study([question(n) for n in range(4)], "similar.assay")
    assay.run("plan", similar, "rank", "--annotators", "a1")
    for name, message in [
        (pack(assay, stranger, "a1", "--task", "rank", name="p1.assay"), "another study"),
        (pack(assay, similar, name="p2.assay"), "another study"),
        (stranger, "another study"),
        (study, "the study itself"),
        ("rows.jsonl", "not a study"),
        ("absent.assay", "no pack at"),
    ]:
        assert message in assay.run("merge", study, name, status=1).stderr


@pytest.mark.parametrize("later", [["--annotators=a2"], ["--annotators=a1,a2", "--sample=1"], ["--of=gold"]])
def test_what_a_pack_without_a_plan_asked_for_is_merged(assay, later):
    study = assay.study([question(n) for n in range(2)])
    name = pack(assay, study)
    work(assay, name, "a1", "rank", FIRST, SECOND)
    assay.run("plan", study, "rank", *later)
    result = assay.run("merge", study, name)
    assert "2 new verdicts by a1" in result.stdout and result.stderr == ""


def test_a_pack_without_a_plan_keeps_the_labels_that_it_offered(assay):
    study = assay.study([output(1) | {"verdicts": [{"rater": "a2", "task": "label", "label": "warm"}]}])
    work(assay, pack(assay, study, "a1", "--task", "label"), "a1", "label", {"label": "warm"})
    assay.run("plan", study, "label", "--option=labels=hot,cold")
    assert "1 new verdict by a1" in assay.run("merge", study, "a1.assay").stdout


@pytest.mark.parametrize("task", ["rank", "spans"])
def test_the_same_answer_in_two_packs_is_one_answer(assay, task):
    study, (other, same) = assay.study([(question if task == "rank" else output)(1)]), ANSWERS[task][:2]
    packs = [pack(assay, study, name=f"{n}.assay") for n in range(3)]
    for name, steps in zip(packs, ([same], [other, "flag", same], [other]), strict=True):
        work(assay, name, "a1", task, *steps)
    assert "conflict" not in assay.run("merge", study, *packs[:2]).stdout
    (verdict,) = assay.verdicts(study, "a1")
    assert verdict["flagged"] and verdict[next(iter(same))] == next(iter(same.values()))
    assert assay.count(study, "is:conflict") == 0
    assert {row["n"] for row in assay.report(study, task, "--rater", "a1")["rows"]} == {1}
    assert assay.run("import", "back.assay", assay.write("all.jsonl", assay.export(study))).stderr == ""
    assert "1 conflict" in assay.run("merge", study, packs[2]).stdout
    assert assay.count(study, "is:conflict") == 1
    work(assay, study, "a1", task, other)
    assert len(assay.verdicts(study, "a1")) == 1


def test_a_pack_of_claims_comes_back_without_a_warning(assay):
    facts = {"rater": "gold", "task": "claims", "claims": [{"text": "It leaves.", "label": "supported"}]}
    study = assay.study([output(1) | {"verdicts": [facts]}])
    assert assay.run("merge", study, pack(assay, study, "a1", "--task", "claims")).stderr == ""
