"""Parquet files where DuckDB is missing or fails. tests/real reads them with the real one."""

import json
import os
import shutil
import signal
import subprocess

import pytest
from support.results import RESULTS

FILE = RESULTS / "datasets-A.parquet"


@pytest.fixture
def duckdb(assay):
    """Leaves no duckdb on PATH, and gives a function that puts a shell script there."""
    folder = assay.folder / "bin"
    folder.mkdir()
    assay.env["PATH"] = str(folder)

    def install(script):
        (folder / "duckdb").write_text(f"#!/bin/sh\nPATH={os.defpath}\n{script}\n")
        (folder / "duckdb").chmod(0o755)

    return install


@pytest.mark.parametrize("path", [FILE, RESULTS / "datasets-shards-B"])
def test_without_duckdb_the_message_says_how_to_get_it(assay, duckdb, path):
    assay.study([{"output": "one"}])
    for command in (["import"], ["corpus", "add"]):
        arguments = [command[0], "s.assay", *command[1:], path]
        assert "pip install duckdb-cli" in assay.run(*arguments, status=1).stderr


def test_without_duckdb_the_other_files_of_a_directory_are_read(assay, duckdb):
    assay.write("data/a.jsonl", [{"output": "one"}])
    shutil.copy(FILE, assay.folder / "data")
    assert "pip install duckdb-cli" in assay.run("import", "s.assay", "data").stderr
    assert assay.count("s.assay") == 1


def test_a_cut_file_is_known_without_duckdb(assay, duckdb):
    (assay.folder / "a.parquet").write_bytes(FILE.read_bytes()[:-1])
    assert (
        "a.parquet: the Parquet file is cut short"
        in assay.run("import", "s.assay", "a.parquet", status=1).stderr
    )


def test_a_text_may_start_as_parquet_does(assay, duckdb):
    (assay.folder / "a.csv").write_text("PAR1,output\nreceptor,PAR1")
    assay.run("import", "s.assay", "a.csv")
    assert [item["output"] for item in assay.items("s.assay")] == ["PAR1"]


def test_an_arrow_file_is_refused_with_the_remedy(assay):
    (assay.folder / "a.arrow").write_bytes(b"\xff\xff\xff\xff\x38\x02\0\0\x10\0\0\0\0\0\x0a\0\x0e\0")
    (assay.folder / "state.json").write_text('{"_split": null}')
    for path in ("a.arrow", "."):
        assert "to_parquet()" in assay.run("import", "s.assay", path, status=1).stderr


def test_duckdb_gets_the_bytes_and_never_the_name(assay, duckdb):
    duckdb(
        f"printf '%s' \"$*\" > words; cat /dev/stdin > bytes; echo; echo '{json.dumps({'output': 'one'})}'"
    )
    shutil.copy(FILE, assay.folder / "peculiar")
    assay.run("import", "s.assay", "peculiar")
    assert (assay.folder / "bytes").read_bytes() == FILE.read_bytes()
    assert "peculiar" not in (assay.folder / "words").read_text()


@pytest.mark.parametrize(
    ("ending", "cause"),
    [("echo 'IO Error: bad page' >&2; exit 1", "(IO Error: bad page)"), ("kill -9 $$", "memory ran out")],
)
def test_rows_before_a_failure_are_not_taken_for_the_file(assay, duckdb, ending, cause):
    duckdb(f"echo; echo '{json.dumps({'output': 'one'})}'; {ending}")
    assert cause in assay.run("import", "s.assay", FILE, "--skip-bad", status=1).stderr
    assert not (assay.folder / "s.assay").exists()


def test_ctrl_c_ends_a_silent_duckdb_with_its_children(assay, duckdb):
    os.mkfifo(assay.folder / "alive")
    duckdb("exec 3> alive; sleep 600; true")
    process = assay.start("import", "s.assay", FILE, stderr=subprocess.DEVNULL)
    with (assay.folder / "alive").open() as alive:
        process.send_signal(signal.SIGINT)
        assert alive.read() == ""
    assert process.wait() != 0
