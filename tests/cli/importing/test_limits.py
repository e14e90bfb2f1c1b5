"""A file past a limit is refused with the limit named, and what is within them comes back from an export."""

import gzip
import resource
import subprocess

import pytest
from support.assay import IS_SANITIZED, SAMPLES
from support.workbooks import write_workbook

MB = 2**20
HEADER = '<row><c t="inlineStr"><is><t>output</t></is></c></row>'
SHARED = '<c t="s"><v>0</v></c>'
COMMANDS = {
    "import": ["import", "s.assay"],
    "corpus": ["corpus", "s.assay", "add"],
    "recipe": ["build", "s.assay", "choice"],
    "survey": ["train", "s.assay", "values", "--option", "columns=V1"],
}


def refusal(assay, command, path):
    study = assay.study([{"id": "1", "output": "kept"}])
    before = assay.export(study)
    said = assay.run(*COMMANDS[command], path, status=1).stderr
    assert assay.export(study) == before
    return said


def workbook(assay, rows):
    parts = {
        "xl/worksheets/sheet2.xml": f"<worksheet><sheetData>{HEADER}{rows}</sheetData></worksheet>",
        "xl/sharedStrings.xml": f"<sst><si><t>{'w' * MB}</t></si></sst>" if SHARED in rows else "<sst/>",
    }
    return write_workbook(assay.folder / "t.xlsx", [], parts=parts)


def limited(assay, kind, size, *arguments):
    process = assay.start(
        *arguments,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: resource.setrlimit(kind, (size, size)),
    )
    return process.communicate(timeout=600)[1], process.returncode


@pytest.mark.parametrize(
    ("command", "header", "row"),
    [
        ("import", b'{"output": "a"}\n', b"\n"),
        ("import", b"output\n", b"a\n"),
        ("corpus", b"A first line.\n", b"\n"),
        ("recipe", b"group,template\n", b"\n"),
        ("survey", b"country,V1\n", b"\n"),
    ],
)
def test_a_small_gzip_without_end_is_refused(assay, command, header, row):
    (assay.folder / "t.gz").write_bytes(gzip.compress(header) + gzip.compress(row * MB) * 4000)
    assert "more than 128 MB and 300 times its size" in refusal(assay, command, "t.gz")


def test_a_gzip_that_packs_as_well_and_ends_is_read(assay):
    (assay.folder / "t.gz").write_bytes(gzip.compress(b'{"output": "a"}' + b"\n" * MB + b'{"output": "b"}'))
    assay.run("import", "s.assay", "t.gz")
    assert assay.count("s.assay") == 2


@pytest.mark.parametrize("command", ["import", "recipe", "survey"])
def test_too_many_columns_are_refused(assay, command):
    (assay.folder / "t.csv").write_text("output,group,country" + ",x" * 16382 + "\na,b,c\n")
    assert "limit of 16,384 columns" in refusal(assay, command, "t.csv")


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("<row>" + SHARED * 70 + "</row>", "row 2 is larger than the limit of 64 MB"),
        (f"<row>{SHARED}</row>" * 5000, "more than 4 GB of text"),
        ("<x>" * 300 + "</x>" * 300, "256 levels"),
    ],
    ids=["row", "sheet", "depth"],
)
def test_a_small_workbook_that_holds_too_much_is_refused(assay, rows, cause):
    assert cause in refusal(assay, "import", workbook(assay, rows))


def test_a_formatted_cell_in_the_last_corner_is_no_row(assay):
    rows = HEADER.replace("output", "a") + '<row r="1048576"><c r="XFD1048576" s="1"/></row>'
    assay.run("import", "s.assay", workbook(assay, rows))
    assert [item["output"] for item in assay.items("s.assay")] == ["a"]


@pytest.mark.parametrize(
    ("value", "cause"),
    [
        ("[" * 200 + "]" * 200, "200 levels"),
        ("[0" + ",0" * 5_000_000 + "]", "5 million values"),
        ("0" + "".join(f', "{n}": 0' for n in range(16383)), "16,384 keys"),
    ],
    ids=["deep", "many", "wide"],
)
def test_a_row_too_deep_or_with_too_many_values_is_refused(assay, value, cause):
    (assay.folder / "t.jsonl").write_text(f'{{"output": "a"}}\n{{"output": "b", "x": {value}}}\n')
    assert cause in refusal(assay, "import", "t.jsonl")


def test_the_deepest_rows_come_back_from_an_export_on_a_small_stack(assay):
    deep = "[" * 199 + "]" * 199
    (assay.folder / "a.jsonl").write_text(f'{{"id": "1", "output": "a", "x": {deep}}}\n')
    (assay.folder / "b.jsonl").write_text(f'{{"id": "1", "pred_spans": [], "x": {deep}}}\n')
    for arguments in [
        ("import", "s.assay", "a.jsonl", "b.jsonl"),
        ("export", "s.assay", "-o", "out.jsonl"),
        ("import", "t.assay", "out.jsonl"),
    ]:
        assert limited(assay, resource.RLIMIT_STACK, MB // 2, *arguments) == ("", 0)
    assert assay.run("export", "t.assay").stdout == (assay.folder / "out.jsonl").read_text()


def test_an_exported_line_may_be_longer_than_a_row(assay):
    line = b'{"record":"note","name":"n","a":1' + b" " * (65 * MB) + b"}\n"
    (assay.folder / "t.jsonl").write_bytes(b'{"output": "a"}\n' + line)
    assay.run("import", "s.assay", "t.jsonl")
    assert assay.export("s.assay")[0] == {"record": "note", "name": "n", "version": 1, "a": 1}


@pytest.mark.skipif(IS_SANITIZED, reason="ASan cannot start under a limit on the address space")
def test_running_out_of_memory_is_named_and_changes_nothing(assay):
    assay.run("import", "s.assay", SAMPLES / "outputs.jsonl")
    before = assay.export("s.assay")
    (assay.folder / "t.jsonl").write_text(
        '{"output": "a"}\n' * 50 + '{"output": "b", "x": [0' + ",0" * 4_000_000 + "]}\n"
    )
    said, status = limited(assay, resource.RLIMIT_AS, 200 * MB, "import", "s.assay", "t.jsonl")
    assert status == 1 and "out of memory; all that was saved is safe" in said
    assert assay.export("s.assay") == before
    assay.run("check", "s.assay")


def test_a_query_too_deep_is_refused(assay):
    study = assay.study([{"output": "a"}])
    assert assay.count(study, "(" * 60 + "a" + ")" * 60) == 1
    said, status = limited(
        assay, resource.RLIMIT_STACK, MB // 2, "list", study, "--where", "(" * 10_000 + "a"
    )
    assert status and "more than 64 levels" in said
