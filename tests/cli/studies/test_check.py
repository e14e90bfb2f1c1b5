"""`check` finds each kind of damage and its advice works; `backup` copies a study that is in use."""

import gzip
import re
import shlex
import shutil
import signal
import sqlite3
import subprocess
from contextlib import closing

import pytest
from support import packs
from support.assay import BUILD, Assay
from support.faults import FIXTURES, STUDY, shimmed


def edit(assay, sql):
    with closing(sqlite3.connect(assay.folder / STUDY)) as study:
        study.executescript(sql)


@pytest.fixture(scope="module")
def sound(tmp_path_factory):
    """Has a row in every table, and two segments in its corpus."""
    assay = Assay(tmp_path_factory.mktemp("sound"))
    assay.study([packs.output(1), packs.output(2), packs.question(1)])
    assay.run("plan", STUDY, "rank", "--annotators", "a1")
    packs.work(assay, STUDY, "a1", "rank", {"ranks": [1, 2, 3]}, "undo", {"ranks": [3, 2, 1]})
    for name in "neap", "spring":
        (assay.folder / f"{name}.txt").write_text(f"A {name} tide comes twice in a month.")
        assay.run("corpus", STUDY, "add", f"{name}.txt")
    return assay.folder / STUDY


@pytest.fixture
def study(assay, sound):
    shutil.copy(sound, assay.folder)
    return assay.folder / STUDY


@pytest.mark.parametrize("journal", ["wal", "delete"])
def test_a_sound_study_is_counted_and_left_as_it_is(assay, study, journal):
    edit(assay, f"PRAGMA journal_mode = {journal}")
    before = study.read_bytes()
    assert "is sound: 3 items, 11 verdicts, 1 record and 2 passages" in assay.run("check", STUDY).stdout
    assert study.read_bytes() == before


def test_a_pack_is_sound(assay, study):
    assay.run("check", packs.pack(assay, STUDY))


@pytest.mark.parametrize("fixture", sorted(path.name for path in FIXTURES.glob("*.assay.gz")))
def test_a_released_study_is_checked_and_copied_without_an_upgrade(assay, fixture):
    content = gzip.decompress((FIXTURES / fixture).read_bytes())
    (assay.folder / STUDY).write_bytes(content)
    assay.run("backup", STUDY, "b.assay")
    for name in STUDY, "b.assay":
        assay.run("check", name)
    assert (assay.folder / STUDY).read_bytes() == content


@pytest.mark.parametrize(
    ("sql", "finding"),
    [
        ("UPDATE item_text SET output = 'Ferry leaves at dusk.' WHERE item = 2", "zset/o2: its text is not"),
        ("UPDATE item_text SET meta = '{' WHERE item = 1", "zset/o1: a row's JSON cannot be read\n"),
        ("DELETE FROM item_text WHERE item = 1", "row 1: an item is missing"),
        ("DELETE FROM item WHERE id = 1", "verdicts whose item is missing: 3"),
        ("DELETE FROM verdict WHERE id = 1", "whose verdict is missing: 1"),
        ("UPDATE shared_text SET content = 'other' WHERE content = 'zprompt'", "prompts: a hash"),
        ("UPDATE verdict SET body = replace(body, '20', '99') WHERE id = 1", "ends past"),
        ("UPDATE verdict_words SET packed = x'ff'", "a verdict cannot be read"),
        ("UPDATE record SET body = replace(body, 'a1', 'a2')", "records: a hash"),
        ("UPDATE passage SET text = 'Other.' WHERE id = 2", "spring.txt is not what was added"),
        ("UPDATE passage SET url = 'other'", "corpus: a hash"),
        ("DELETE FROM passage WHERE id = 1", "a passage of the corpus is missing"),
        ("INSERT INTO batch VALUES (77, 1, 9, 9)", "wrongly claims: 3"),
    ],
)
def test_damage_to_what_is_kept_is_named(assay, study, sql, finding):
    edit(assay, sql)
    shown = assay.run("check", STUDY, status=1).stdout
    assert finding in shown and "Continue from a backup" in shown


@pytest.mark.parametrize(
    ("sql", "index"),
    [
        ("UPDATE item SET source_key = 5", "clusters"),
        ("UPDATE verdict SET flagged = 1 WHERE id = 2", "verdicts"),
        ("UPDATE span SET end_char = 19", "spans"),
        ("DELETE FROM replacement", "replaced verdicts"),
        ("DELETE FROM rater WHERE name = 'a1'", "raters"),
        ("DELETE FROM item_facet WHERE item = 2", "fields"),
        ("INSERT INTO item_search (rowid, tokens) VALUES (1, 'stray')", "search index of items"),
        ("INSERT INTO source_search (source_search) VALUES ('delete-all')", "search index of sources"),
        ("UPDATE segment SET lengths = x'0100'", "corpus's lengths"),
        ("DELETE FROM posting WHERE term = 'neap'", "corpus's index"),
    ],
)
def test_a_wrong_index_is_named_and_the_advice_mends_it(assay, study, sql, index):
    before = packs.text(assay, STUDY)
    edit(assay, sql)
    shown = assay.run("check", STUDY, status=1).stdout
    assert f"{index}: it disagrees" in shown and shown.count("disagrees") == 1
    for command in re.findall(r"^  assay (.*)", shown, re.MULTILINE):
        assay.run(*shlex.split(command, comments=True))
    assert "2 passages" in assay.run("check", "repaired.assay").stdout
    assert packs.text(assay, "repaired.assay") == before


def test_newer_work_is_brought_from_a_damaged_study_into_its_backup(assay, study):
    assay.run("backup", STUDY, "b.assay")
    packs.work(assay, STUDY, "a2", "spans", {"spans": []}, {"spans": []})
    edit(assay, "UPDATE item_text SET meta = '{' WHERE item = 1")
    assay.run("export", STUDY, "--where=-id:o1", "-o", "rest.jsonl")
    assay.run("import", "b.assay", "rest.jsonl")
    assay.run("check", "b.assay")
    assert len(assay.verdicts("b.assay", "a2")) == 1 and assay.count("b.assay") == 3


def test_a_ruined_page_a_cut_file_and_a_changed_schema_are_found(assay, study):
    with closing(sqlite3.connect(study)) as database:
        (page,) = database.execute("SELECT rootpage FROM sqlite_schema WHERE name = 'verdict'").fetchone()
    whole = study.read_bytes()
    study.write_bytes(whole[: (page - 1) * 4096] + bytes(4096) + whole[page * 4096 :])
    assert "the file: " in assay.run("check", STUDY, status=1).stdout
    study.write_bytes(whole[: len(whole) // 2])
    assert "damaged" in assay.run("check", STUDY, status=1).stderr
    study.write_bytes(whole)
    edit(assay, "DROP INDEX verdict_by_rater")
    assert "schema" in assay.run("check", STUDY, status=1).stderr


@pytest.mark.parametrize("journal", ["wal", "delete"])
def test_check_and_backup_run_while_someone_saves(assay, journal):
    assay.study([{"id": f"u{number}", "kind": "unit"} for number in range(1000)])
    edit(assay, f"PRAGMA journal_mode = {journal}")
    command = [BUILD / "tests/drivers/saver", STUDY, "a1", "0.005"]
    with subprocess.Popen(
        command, cwd=assay.folder, env=assay.env, stdout=subprocess.PIPE, text=True
    ) as saver:
        try:
            acknowledged = {saver.stdout.readline().split()[0] for _ in range(5)}
            assay.run("backup", STUDY, "b.assay")
            assay.run("check", STUDY)
        finally:
            saver.terminate()
        saver.communicate()
    assert saver.returncode == 0
    assert [path.name for path in assay.folder.glob("b.*")] == ["b.assay"]
    assay.run("check", "b.assay")
    assert acknowledged <= {item["id"] for item in assay.items("b.assay") if item.get("verdicts")}


def test_a_backup_is_whole_and_as_private_as_its_study(assay, study):
    study.chmod(0o600)
    assay.run("backup", STUDY, "file:b?.assay")
    assert (assay.folder / "file:b?.assay").stat().st_mode & 0o777 == 0o600
    assert packs.text(assay, "file:b?.assay") == packs.text(assay, STUDY)
    assert "2 passages" in assay.run("check", "file:b?.assay").stdout


@pytest.mark.parametrize("taken", ["b.assay", "b.assay-wal"])
def test_a_backup_replaces_nothing(assay, study, taken):
    (assay.folder / taken).write_text("earlier")
    assert f"{taken} exists" in assay.run("backup", STUDY, "b.assay", status=1).stderr
    assert (assay.folder / taken).read_text() == "earlier"
    assert "cannot create" in assay.run("backup", STUDY, "absent/b.assay", status=1).stderr


def test_a_backup_that_is_cut_short_leaves_no_half_file(assay, study):
    assert "disk is full" in shimmed(assay, FAULT="full:20").run("backup", STUDY, "b.assay", status=1).stderr
    assert not list(assay.folder.glob("b.*"))
    shimmed(assay, FAULT="kill:20").run("backup", STUDY, "b.assay", status=-signal.SIGKILL)
    assert not (assay.folder / "b.assay").exists()
