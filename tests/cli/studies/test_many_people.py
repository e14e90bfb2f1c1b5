"""Many people in one study: at once, killed at random, and under different Unix accounts."""

import os
import random
import shutil
import sqlite3
import subprocess
import tempfile
from pathlib import Path

import pytest
from support.assay import BINARY, BUILD, Assay
from support.generated import write_outputs

SAVER = BUILD / "tests/drivers/saver"
UNITS = [{"id": f"u{number}", "kind": "unit"} for number in range(400)]


@pytest.mark.parametrize("journal", ["wal", "delete"])
def test_twenty_savers_killed_beside_an_import_lose_nothing(assay, journal):
    study = assay.study(UNITS)
    connection = sqlite3.connect(assay.folder / study)
    connection.execute(f"PRAGMA journal_mode = {journal}")
    connection.close()
    size = int(os.environ.get("ASSAY_CROWD_ITEMS", 15000))
    rows = write_outputs(assay.folder / "large.jsonl", size)
    rng, acknowledged, complaints = random.Random(1), set(), []
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}

    def start(person):
        return subprocess.Popen([SAVER, study, person, "0.02"], cwd=assay.folder, env=assay.env, **pipes)

    def kill(person, after_saves):
        lines = [savers[person].stdout.readline() for _ in range(after_saves)]
        savers[person].kill()
        with savers.pop(person) as process:
            lines += process.stdout.readlines()
            complaints.append(process.stderr.read())
        acknowledged.update((person, line.split()[0]) for line in lines if line.endswith("\n"))

    savers = {f"a{number}": start(f"a{number}") for number in range(20)}
    importer = assay.start("import", study, rows, **pipes)
    kills = 0
    while kills < size // 250:
        person = rng.choice(sorted(savers))
        kill(person, rng.randint(0, 3))
        savers[person] = start(person)
        kills += 1
        if kills == 15:
            importer.kill()
            complaints.append(importer.communicate()[1])
            importer = assay.start("import", study, rows, **pipes)
    for person in sorted(savers):
        kill(person, 1)
    complaints.append(importer.communicate()[1])

    assert importer.returncode == 0 and not any(complaints), complaints
    saved = [
        (v["rater"], item["id"])
        for item in assay.items(study, "--where", "kind:unit")
        for v in item.get("verdicts", [])
    ]
    assert len(acknowledged) >= 20 and acknowledged <= set(saved) and len(saved) == len(set(saved))
    assert assay.count(study, "kind:output") == size
    print(f"{kills} kills, {len(acknowledged)} saves, {rows.stat().st_size / 1e6:.0f} MB imported")


OWNER, COLLEAGUE, TEAM = 61001, 61002, 61000


class Accounts(Assay):
    """Runs a copy of the program, which other accounts can reach, as one of two users in one group."""

    def run_as(self, user, *arguments):
        return subprocess.run(
            [self.folder.parent / "assay", *arguments],
            cwd=self.folder,
            env=self.env,
            user=user,
            group=user,
            extra_groups=[TEAM],
            umask=0o022,
            capture_output=True,
            text=True,
        )

    def files(self):
        return sorted(path.name for path in self.folder.glob("s.assay*"))


@pytest.fixture
def accounts():
    if os.geteuid() != 0:
        pytest.skip("only root can act as two Unix accounts")
    with tempfile.TemporaryDirectory() as name:
        top = Path(name)
        top.chmod(0o755)
        shutil.copy(BINARY, top / "assay")
        (top / "team").mkdir()
        os.chown(top / "team", OWNER, TEAM)
        accounts = Accounts(top / "team")
        accounts.write("rows.jsonl", UNITS[:2])
        accounts.write("more.jsonl", UNITS[2:4])
        yield accounts


def test_a_study_made_in_a_setgid_folder_is_the_groups(accounts):
    accounts.folder.chmod(0o2775)
    assert accounts.run_as(OWNER, "import", "s.assay", "rows.jsonl").returncode == 0
    assert (accounts.folder / "s.assay").stat().st_mode & 0o777 == 0o664
    assert accounts.run_as(COLLEAGUE, "import", "s.assay", "more.jsonl").returncode == 0
    assert accounts.run_as(OWNER, "list", "s.assay", "--count").stdout == "4\n"


@pytest.mark.parametrize(("mode", "remedy"), [(0o644, "chmod 664"), (0o664, "chmod g+ws")])
def test_a_colleague_who_would_lock_the_owner_out_is_told_the_remedy(accounts, mode, remedy):
    accounts.folder.chmod(0o775)
    accounts.run_as(OWNER, "import", "s.assay", "rows.jsonl")
    os.chown(accounts.folder / "s.assay", OWNER, TEAM)
    (accounts.folder / "s.assay").chmod(mode)
    refused = accounts.run_as(COLLEAGUE, "import", "s.assay", "more.jsonl")
    assert refused.returncode == 1 and remedy in refused.stderr
    assert accounts.run_as(COLLEAGUE, "list", "s.assay", "--count").stdout == "2\n"
    assert accounts.files() == ["s.assay"]
    assert accounts.run_as(OWNER, "import", "s.assay", "more.jsonl").returncode == 0


def test_a_reader_without_write_access_is_told_of_a_change_under_way(accounts):
    accounts.folder.chmod(0o755)
    accounts.write("rows.jsonl", [{**unit, "text": "word " * 100} for unit in UNITS])
    accounts.run_as(OWNER, "import", "s.assay", "rows.jsonl")
    command = [accounts.folder.parent / "assay", "export", "s.assay"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, cwd=accounts.folder, env=accounts.env, user=COLLEAGUE, **pipes) as reader:
        reader.stdout.readline()
        assert accounts.run_as(OWNER, "plan", "s.assay", "tone", "--option", "labels=a,b").returncode == 0
        assert "was changed while you read it" in reader.communicate()[1] and reader.returncode == 1


def test_a_log_that_another_program_left_is_named(accounts):
    accounts.folder.chmod(0o2775)
    accounts.run_as(OWNER, "import", "s.assay", "rows.jsonl")
    (accounts.folder / "s.assay-wal").touch(0o644)
    os.chown(accounts.folder / "s.assay-wal", COLLEAGUE, COLLEAGUE)
    refused = accounts.run_as(OWNER, "import", "s.assay", "more.jsonl")
    assert (
        refused.returncode == 1
        and "s.assay-wal belongs to" in refused.stderr
        and "chmod 664" in refused.stderr
    )


def test_a_reader_who_may_not_write_gets_the_likeliest_labels(accounts):
    votes = [{"rater": rater, "task": "label", "label": "x"} for rater in "pq"]
    accounts.write("votes.jsonl", [{"id": f"v{n}", "kind": "unit", "verdicts": votes} for n in range(3)])
    assert accounts.run_as(OWNER, "import", "s.assay", "votes.jsonl").returncode == 0
    before = (accounts.folder / "s.assay").read_bytes()
    counted = accounts.run_as(COLLEAGUE, "list", "s.assay", "--where", "label:likeliest=x", "--count")
    assert (counted.stdout, counted.stderr) == ("3\n", "")
    report = accounts.run_as(COLLEAGUE, "report", "s.assay", "agreement", "--rater=likeliest", "--rater=p")
    assert report.returncode == 0, report.stderr
    assert accounts.files() == ["s.assay"] and (accounts.folder / "s.assay").read_bytes() == before
