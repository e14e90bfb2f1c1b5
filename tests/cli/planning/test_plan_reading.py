"""A person gets their part of a plan, however its record is spelled."""

import random
import sqlite3
from contextlib import closing

import pytest

# Names and ids that look like the JSON around them.
PEOPLE = ["a", "ab", 'a"]', "b\\", "7", "ゆき"]
IDS = ['"entries":[{', "}],", "\\", '\\"', '","for":["a"]', "é"]


def planned_study(assay, seed, is_spaced):
    """Returns the items' ids and the plan's entries."""
    chance = random.Random(seed)
    ids = [f"{n}{chance.choice(IDS)}" for n in range(300)]
    assay.study({"id": name, "output": f"Text {n}.", "meta": {"lot": n % 20}} for n, name in enumerate(ids))
    with closing(sqlite3.connect(assay.folder / "s.assay")) as db:
        uids = {name: uid.hex() for name, uid in db.execute("SELECT name, uid FROM item")}
    entries = []
    for name in chance.sample(ids, 280):
        members = [("id", name), ("uid", uids[name]), ("for", chance.sample(PEOPLE, chance.randrange(1, 3)))]
        entries.append(dict(chance.sample(members, 3)))
    body = {"note": {"entries": [{}]}, "entries": entries, "type": "spans", "annotators": PEOPLE}
    assay.run("import", "s.assay", assay.write("plan.jsonl", [{"record": "plan", "name": "round", **body}]))
    if is_spaced:
        with closing(sqlite3.connect(assay.folder / "s.assay")) as db, db:
            db.execute("UPDATE record SET body = replace(body, '},{\"uid\"', '}, {\"uid\"')")
    return ids, entries


@pytest.mark.parametrize(("seed", "is_spaced"), [(1, False), (2, True)])
def test_a_pack_has_the_persons_entries_in_the_plans_order(assay, seed, is_spaced):
    ids, entries = planned_study(assay, seed, is_spaced)
    for number, person in enumerate(PEOPLE):
        share = [entry["id"] for entry in entries if person in entry["for"]]
        lots = [name for name in share if ids.index(name) % 20 < 3]
        for name, where, expected in (
            (f"{number}.assay", [], share),
            (f"{number}w.assay", ["--where", "lot<3"], lots),
        ):
            assay.run("pack", "s.assay", "--for", person, *where, "-o", name)
            assert [item["id"] for item in assay.items(name)] == expected
    answers = [
        {"id": lots[-1], "verdicts": [{"rater": person, "task": "round", "type": "spans", "spans": []}]}
    ]
    assay.run("import", name, assay.write("answers.jsonl", answers))
    assert "1 new verdict" in assay.run("merge", "s.assay", name).stdout


@pytest.mark.parametrize(("seed", "is_spaced"), [(3, False), (4, True)])
def test_todo_is_what_someone_has_yet_to_answer(assay, seed, is_spaced):
    ids, entries = planned_study(assay, seed, is_spaced)
    answers = [
        {
            "id": entry["id"],
            "verdicts": [{"rater": entry["for"][0], "task": "round", "type": "spans", "spans": []}],
        }
        for entry in entries[::2]
    ]
    assay.run("import", "s.assay", assay.write("answers.jsonl", answers))
    waiting = {entry["id"] for n, entry in enumerate(entries) if n % 2 or len(entry["for"]) > 1}
    found = assay.items("s.assay", "--where", "is:todo")
    assert [item["id"] for item in found] == [name for name in ids if name in waiting]
