"""Parquet files from Hugging Face's datasets and from pandas, read by the real DuckDB."""

import os
import shutil
import subprocess

import pytest
from support.assay import BUILD
from support.results import RESULTS, expected, texts


@pytest.fixture(autouse=True)
def duckdb(assay):
    """Puts duckdb on PATH, and gives a function that writes a query's result as a.parquet."""
    assay.env["PATH"] += f"{os.pathsep}{BUILD / 'reference/duckdb/bin'}"
    program = shutil.which("duckdb", path=assay.env["PATH"])
    if not program:
        pytest.skip("there is no duckdb on PATH, and pip could not install duckdb-cli")

    def write(query):
        sql = f"COPY ({query}) TO 'a.parquet' (COMPRESSION zstd)"
        subprocess.run([program, "-init", os.devnull, "-c", sql], cwd=assay.folder, check=True)
        return "a.parquet"

    return write


@pytest.mark.parametrize(
    "name", ["datasets-A", "datasets-nested-A", "datasets-chat-A", "datasets-types-A", "ragas-A"]
)
def test_a_file_gives_its_texts(assay, name):
    assay.run("import", "s.assay", RESULTS / f"{name}.parquet")
    assert texts(assay.items("s.assay")) == expected("A")


def test_phoenixs_spans_are_joined(assay):
    assay.run("import", "s.assay", RESULTS / "phoenix-A.parquet")
    assert sorted(texts(assay.items("s.assay"))) == sorted(expected("A"))


def test_a_wide_table_gives_both_systems(assay):
    assay.run("import", "s.assay", RESULTS / "datasets-wide.parquet")
    assert sorted(texts(assay.items("s.assay"))) == sorted(expected("A") + expected("B"))


def test_shards_are_one_set_as_a_directory_or_by_name(assay):
    folder = RESULTS / "datasets-shards-B"
    for study, paths in [("a.assay", [folder]), ("b.assay", sorted(folder.glob("data/*")))]:
        assay.run("import", study, *paths)
        assert texts(assay.items(study)) == expected("B")
        assert len({item["set"] for item in assay.items(study)}) == 1


def test_a_file_gives_the_same_items_as_its_json_lines(assay):
    for name in ("datasets-nested-A.jsonl", "datasets-nested-A.parquet"):
        assay.run("import", "s.assay", RESULTS / name)
    assert assay.count("s.assay") == 3


def test_each_type_of_column_comes_out_as_plain_json(assay):
    assay.env["TZ"] = "Asia/Tokyo"
    result = assay.run("import", "s.assay", RESULTS / "datasets-types-A.parquet")
    assert 'left out of "image", "sound"' in result.stderr
    first, second, third = (item["meta"] for item in assay.items("s.assay"))
    assert first == {
        "verdict": "right",
        "big": 2**63 - 1,
        "ratio": 0.1,
        "single": 0.1,
        "price": 1.5,
        "time": "2024-03-01 09:30:00",
        "zoned": "2024-03-01 09:30:00+00",
        "day": "2024-03-01",
        "image": {"bytes": None, "path": "bridge.png"},
        "sound": None,
        "counts": {"a": 1},
        'it\'s "odd"': True,
    }
    assert (second["verdict"], second["big"], second["ratio"]) == ("wrong", -(2**53) - 1, None)
    assert set(third.values()) == {None}


def test_text_stays_as_it_is_even_when_stored_as_bytes(assay, duckdb):
    name = duckdb(
        "SELECT encode('寿司' || chr(13) || chr(10) || chr(27) || '|\"') AS output, 1 AS \"a'); --\""
    )
    assay.run("import", "s.assay", name)
    (item,) = assay.items("s.assay")
    assert (item["output"], item["meta"]) == ('寿司\r\n\x1b|"', {"a'); --": 1})


def test_a_name_is_no_pattern_and_the_users_duckdb_settings_are_not_read(assay):
    (assay.folder / "home").mkdir()
    (assay.folder / "home/.duckdbrc").write_text(".exit 1\n")
    (assay.folder / "k=v").mkdir()
    for name in ("k=v/it's *.parquet", "k=v/it's more.parquet"):
        shutil.copy(RESULTS / "datasets-A.parquet", assay.folder / name)
    assay.run("import", "s.assay", "k=v/it's *.parquet")
    assert [item.get("meta") for item in assay.items("s.assay")] == [None] * 3
    assert os.listdir(assay.folder / "home") == [".duckdbrc"]


def test_a_pipe_is_read(assay):
    process = assay.start("import", "s.assay", "-", stdin=subprocess.PIPE)
    process.communicate((RESULTS / "datasets-A.parquet").read_bytes())
    assert texts(assay.items("s.assay")) == expected("A")


def test_a_corpus_is_read(assay, duckdb):
    duckdb("SELECT 'Page ' || i AS title, 'The text of page ' || i AS text FROM range(5) AS pages(i)")
    assay.study([{"output": "one"}])
    assert "5 passages" in assay.run("corpus", "s.assay", "add", "a.parquet").stdout


def test_a_damaged_file_is_refused(assay):
    data = (RESULTS / "datasets-A.parquet").read_bytes()
    (assay.folder / "a.parquet").write_bytes(data[:5] + b"\xff" * 200 + data[205:])
    assert "the file is damaged" in assay.run("import", "s.assay", "a.parquet", status=1).stderr


def test_a_bomb_is_refused(assay, duckdb):
    name = duckdb("SELECT repeat('a', 10000) AS output FROM range(30000)")
    assert "300 times its size" in assay.run("import", "s.assay", name, status=1).stderr
