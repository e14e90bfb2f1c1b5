"""Export loses nothing, and its bytes depend only on what the study holds."""

import gzip
import json
import os
import random

import pytest


def uid(number):
    return f"{number:032x}"


def grade(number, value, **more):
    slot = {"rater": "a1", "task": "align", "of": uid(1), "of_rater": "mine", "part": "9-11"}
    return {"id": uid(number), **slot, "origin": "person", "grade": value, "seconds": 1.25, **more}


def scored(number, run, support):
    words = [{"start": 9, "end": 11, "support": support, "evidence": [{"start": 18, "end": 20, "score": 1}]}]
    slot = {"rater": "mine", "task": "spans", "origin": "machine", "run": uid(run)}
    return {"id": uid(number), **slot, "spans": [], "words": words}


def labelled(number, label):
    return {"id": uid(number), "rater": "a2", "task": "label", "origin": "person", "label": label}


RECORDS = [
    {"record": "plan", "name": "align", "version": 1, "seed": 1, "annotators": ["a1"]},
    {"record": "run", "name": "mine", "version": 1, "run": uid(101)},
    {"record": "run", "name": "mine", "version": 2, "run": uid(102)},
]
UNDO = {
    k: v for k, v in grade(4, 0, status="unjudged", undoes=uid(3), replaces=[uid(3)]).items() if k != "grade"
}
HISTORY = [scored(1, 101, 0.1), grade(3, 3), UNDO]
CURRENT = [
    scored(2, 102, 1 / 3),
    grade(5, 1, replaces=[uid(4)]),
    grade(6, 0, repeat=1),
    labelled(7, "x"),
    labelled(8, "y"),
]
ITEM = {
    "id": "o1",
    "set": "s",
    "source": "The trail runs 14 km.",
    "output": "It is 41 km long.",
    "meta": {"model": "m1"},
}
STUDY = [*RECORDS, {**ITEM, "verdicts": CURRENT, "history": HISTORY}, {"set": "s", "output": "No id."}]


def by_id(verdicts):
    return sorted(verdicts, key=lambda verdict: verdict["id"])


def assert_round_trip(assay, study):
    assay.run("export", study, "-o", "first.jsonl")
    assay.run("import", "copy.assay", "first.jsonl")
    first = (assay.folder / "first.jsonl").read_text(encoding="utf-8")
    assert assay.run("export", "copy.assay").stdout == first
    assay.run("import", study, "first.jsonl")
    assert assay.run("export", study).stdout == first


def test_an_undo_a_repeat_an_old_run_a_plan_and_a_conflict_come_back(assay):
    lines = assay.export(assay.study(STUDY))
    assert lines[:3] == RECORDS
    assert by_id(lines[3]["verdicts"]) == CURRENT and by_id(lines[3]["history"]) == HISTORY
    assert_round_trip(assay, "s.assay")


def test_the_order_of_arrival_does_not_show(assay):
    late = [{"id": "o1", "history": [verdict]} for verdict in reversed(by_id(HISTORY + CURRENT))]
    other = assay.study([ITEM, *late, STUDY[-1], *reversed(RECORDS)], "other.assay")
    assert assay.run("export", other).stdout == assay.run("export", assay.study(STUDY)).stdout


def test_an_unfinished_run_stays_unfinished(assay):
    study = assay.study([{**ITEM, "history": [scored(1, 101, 0.5)]}])
    assert [line.get("verdicts") for line in assay.export(study)] == [None]
    assert_round_trip(assay, study)


def random_text(generator):
    return "".join(generator.choices('ab "\\\r\n\t\0é寿🚀\u200d\u2028ا', k=generator.randrange(2, 12)))


def random_item(generator, number):
    texts = generator.choice(
        [
            {
                "output": random_text(generator),
                "source": [random_text(generator), {"text": "t", "title": "T"}],
            },
            {"output": "The same each time."},
            {
                "question": random_text(generator),
                "references": ["r"],
                "candidates": [{"text": "c", "model": "m"}],
            },
            {"text": random_text(generator), "english": "e", "lang": "ja"},
        ]
    )
    value = generator.choice([None, 2**60, generator.random(), [1, {"k": random_text(generator)}], False])
    return {**texts, **({"id": number} if number % 3 else {}), random_text(generator): value}


def random_verdict(generator, item):
    verdict = {"rater": generator.choice(["gold", "a1"]), "repeat": generator.choice([0, 0, 1])}
    if "output" not in item:
        return {**verdict, "label": random_text(generator), "skipped": generator.random() < 0.2}
    span = {
        "start": 0,
        "end": generator.randint(1, len(item["output"])),
        "score": generator.random(),
        "x": [1],
    }
    return {**verdict, "spans": [span] * generator.randrange(3), "note": random_text(generator)}


@pytest.mark.parametrize("seed", range(6))
def test_any_study_comes_back_the_same(assay, seed):
    generator = random.Random(seed)
    items = [random_item(generator, number) for number in range(25)]
    for flags in ([], [], ["--replace"], []):
        rows = [
            {**i, "verdicts": [random_verdict(generator, i) for _ in range(generator.randrange(3))]}
            for i in items
        ]
        assay.run("import", "s.assay", assay.write("rows.jsonl", rows), *flags)
    exported = assay.items("s.assay")
    assert [item.get("output") for item in exported] == [item.get("output") for item in items]
    assert any("history" in item for item in exported)
    assert_round_trip(assay, "s.assay")


def test_where_chooses_items_and_rater_chooses_verdicts(assay):
    study = assay.study(STUDY)
    assert [item["id"] for item in assay.items(study, "--where", "model:m1")] == ["o1"]
    lines = assay.export(study, "--rater", "a1", "--rater", "a2")
    assert [line["record"] for line in lines if "record" in line] == ["plan"]
    assert {v["rater"] for v in lines[1]["verdicts"] + lines[1]["history"]} == {"a1", "a2"}
    assert '"mine"' in assay.run("export", study, "--rater", "mien", status=1).stderr
    assert "native" in assay.run("export", study, "--format", "mushroom", status=2).stderr


def test_where_an_export_can_go(assay):
    study = assay.study(STUDY)
    expected = assay.run("export", study).stdout
    assert assay.run("export", study, "-o", "/dev/stdout").stdout == expected
    assay.run("export", study, "-o", "out.jsonl.gz")
    assert gzip.decompress((assay.folder / "out.jsonl.gz").read_bytes()).decode() == expected
    (assay.folder / "link").symlink_to(assay.write("old.jsonl", [{}]))
    (assay.folder / "old.jsonl").chmod(0o600)
    assay.run("export", study, "-o", "link")
    assert (assay.folder / "old.jsonl").read_text() == expected
    assert (assay.folder / "old.jsonl").stat().st_mode & 0o777 == 0o600
    assert "cannot write nowhere/out" in assay.run("export", study, "-o", "nowhere/out", status=1).stderr


def test_a_failed_export_harms_neither_the_study_nor_an_earlier_file(assay):
    study = assay.study(STUDY)
    os.symlink(study, assay.folder / "link")
    for name in (study, "link"):
        assert "study itself" in assay.run("export", study, "-o", name, status=1).stderr
    assay.run("export", study, "-o", assay.write("out.jsonl", [{"old": 1}]), "--where", "nofield:1", status=1)
    assert json.loads((assay.folder / "out.jsonl").read_text()) == {"old": 1}
    assert len(assay.items(study)) == 2


def test_a_selection_of_forty_thousand_items_is_exported(assay):
    study = assay.study({"id": n, "output": "x", "meta": {"keep": int(n > 0)}} for n in range(40_001))
    assert assay.run("export", study, "--where", "keep:1").stdout.count("\n") == 40_000
