"""However a file is spelt, packed or delivered, it gives the same items, or a message with its line."""

import gzip
import json
import os
import random
import signal
import subprocess

import pytest

ROWS = [
    {"id": "a", "source": "Le café ouvre à 8 h.\r\nFermé l'été.", "output": 'Le "café" {ouvre} à 9 h. \\'},
    {"id": "b", "question": "Où ?", "output": "Près de la forêt, déjà [là].", "meta": {"n": [1, {"m": 2}]}},
    {"id": "c", "output": ""},
]
LINES = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in ROWS)
SPELLINGS = {
    "bom": LINES.encode("utf-8-sig"),
    "crlf-and-blank-lines": ("\r\n" + LINES.replace("\n", "\r\n \r\n")).encode(),
    "cr": LINES.replace("\n", "\r").encode(),
    "no-last-newline": LINES.strip().encode(),
    "joined-with-cat": b"".join(line.encode("utf-8-sig") for line in LINES.splitlines(keepends=True)),
    "utf-16": LINES.encode("utf-16"),
    "utf-16-be-without-bom": LINES.encode("utf-16-be"),
    "utf-32": LINES.encode("utf-32"),
    "windows-1252": LINES.encode("cp1252"),
    "array": json.dumps(ROWS).encode(),
    "pretty-array": json.dumps(ROWS, indent=2).encode(),
    "pretty-objects": "\n".join(json.dumps(row, indent=4) for row in ROWS).encode(),
    "flat-pretty-objects": "\n".join(json.dumps(row, indent=0) for row in ROWS).encode(),
    "objects-on-one-line": "".join(map(json.dumps, ROWS)).encode(),
    "gzip": gzip.compress(LINES.encode()),
    "gzip-members-and-padding": gzip.compress(LINES[:50].encode())
    + gzip.compress(LINES[50:].encode())
    + bytes(512),
    "gzip-utf-16": gzip.compress(LINES.encode("utf-16")),
}


def put(assay, data, name="in.jsonl"):
    (assay.folder / name).write_bytes(data if isinstance(data, bytes) else data.encode())
    return name


def as_given(items):
    return [{k: v for k, v in item.items() if k not in ("uid", "set", "kind")} for item in items]


def ids(assay):
    return [item["id"] for item in assay.items("s.assay")]


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_each_spelling_gives_the_same_items(assay, spelling):
    result = assay.run("import", "s.assay", put(assay, SPELLINGS[spelling]))
    assert as_given(assay.items("s.assay")) == ROWS
    assert ("--option encoding=" in result.stderr) == (spelling == "windows-1252")


def test_a_named_encoding_is_used_without_a_warning(assay):
    name = put(assay, '{"output": "Привет"}\n'.encode("koi8-r"))
    assert assay.run("import", "s.assay", name, "--option", "encoding=koi8-r").stderr == ""
    assert assay.items("s.assay")[0]["output"] == "Привет"
    assert "klingon" in assay.run("import", "s.assay", name, "--option", "encoding=klingon", status=2).stderr


@pytest.mark.parametrize(
    ("encoding", "text"),
    [("cp1252", "déjà vu, très chère"), ("shift_jis", "これは日本語の文章です。"), ("utf-8", "é")],
)
def test_the_first_accent_may_be_far_into_the_file(assay, encoding, text):
    rows = [{"output": "x" * 1000}] * 200 + [{"output": text}]
    lines = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)
    assay.run("import", "s.assay", put(assay, lines.encode(encoding)))
    assert assay.items("s.assay")[-1]["output"] == text


def test_one_stray_byte_spoils_only_its_row(assay):
    name = put(assay, LINES.encode() + b'{"id": "d", "output": "\xff"}\n{"id": "e", "output": "ok"}\n')
    assert "in.jsonl:4: the byte 0xFF" in assay.run("import", "s.assay", name, "--skip-bad").stderr
    assert ids(assay) == list("abce")


def test_what_python_writes_is_taken_with_a_warning_for_lone_surrogates(assay):
    rows = [{"output": "a\0b", "n": float("nan"), "big": 2**63 + 1}, {"output": "cut \ud83d"}]
    result = assay.run("import", "s.assay", put(assay, "\n".join(map(json.dumps, rows))))
    assert "in.jsonl:2: half a surrogate pair" in result.stderr
    first, second = assay.items("s.assay")
    assert (first["output"], first["meta"]) == ("a\0b", {"n": None, "big": 2**63 + 1})
    assert second["output"] == "cut \ufffd"


BAD_LINES = [
    '{"id": "x", "output": "cut in a stri',
    '{"id": "x", "output": "cut",',
    '{"id": "x", "output":',
    '{"id": "x", "meta": {"n": [1,',
    '{"id": "x", "output": "no brace"',
    '{"id": "x" "output": "no comma"}',
    "{'id': 'x', 'output': 'Python'}",
    "[INFO] a log line",
    "42",
    '{"id": "x", "output": "deep", "n": ' + "[" * 300 + "]" * 300 + "}",
]


@pytest.mark.parametrize("bad", BAD_LINES, ids=range(len(BAD_LINES)))
def test_a_bad_line_is_named_and_can_be_skipped(assay, bad):
    lines = LINES.splitlines()
    name = put(assay, "\n".join([lines[0], "", bad, *lines[1:]]))
    message = assay.run("import", "s.assay", name, status=1).stderr
    assert message.startswith("assay: in.jsonl:3: ") and message.endswith("; fix it, or pass --skip-bad\n")
    assert not (assay.folder / "s.assay").exists()
    result = assay.run("import", "s.assay", name, "--skip-bad")
    assert "in.jsonl:3: " in result.stderr and "1 bad row skipped" in result.stdout
    assert ids(assay) == list("abc")


@pytest.mark.parametrize("seed", range(5))
def test_cutting_lines_anywhere_never_costs_another_line(assay, seed):
    generator = random.Random(seed)
    lines, kept, cut = [], [], []
    for number in range(1, 300):
        line = json.dumps(
            {**generator.choice(ROWS), "id": str(number), "pad": "x" * generator.randrange(600)}
        )
        is_cut = number > 1 and generator.random() < 0.3
        lines.append(" " * (seed % 2) + (line[: generator.randrange(1, len(line))] if is_cut else line))
        (cut if is_cut else kept).append(str(number))
    result = assay.run("import", "s.assay", put(assay, "\n".join(lines)), "--skip-bad")
    assert ids(assay) == kept
    assert [line.split(":")[2] for line in result.stderr.splitlines()] == cut


@pytest.mark.parametrize("spelling", ["pretty-array", "pretty-objects"])
def test_a_fault_in_pretty_json_has_its_own_line(assay, spelling):
    text = SPELLINGS[spelling].decode().replace('"question":', "question:")
    line = text[: text.index("question:")].count("\n") + 1
    result = assay.run("import", "s.assay", put(assay, text), "--skip-bad")
    assert f"in.jsonl:{line}: " in result.stderr and "1 bad row skipped" in result.stdout
    assert ids(assay) == list("ac")


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (SPELLINGS["gzip"][:-3], "cut short"),
        (SPELLINGS["gzip"][:-8] + bytes(8), "damaged"),
        (SPELLINGS["array"][:-1], "no closing ]"),
        (SPELLINGS["array"][:-9], "the rest of the array"),
        (SPELLINGS["utf-16"][:-1], "middle of a"),
        (b"", "it is empty"),
        (b"id,reply\n1,hello\n", "not JSON"),
        (b'{"id": 1, "reply": "hello"}\n', "it has: id, reply"),
    ],
    ids=range(8),
)
def test_a_broken_file_is_refused_even_with_skip_bad(assay, data, cause):
    message = assay.run("import", "s.assay", put(assay, data), "--skip-bad", status=1).stderr
    assert "in.jsonl" in message and cause in message
    assert not (assay.folder / "s.assay").exists()


def test_a_row_past_the_limit_is_refused(assay):
    name = put(assay, gzip.compress(LINES.encode() + b'{"output": "' + b"x" * (65 << 20), compresslevel=1))
    assert (
        "in.jsonl:4: the row is larger than the limit of 64 MB"
        in assay.run("import", "s.assay", name, status=1).stderr
    )


def test_standard_input(assay):
    assay.run("import", "s.assay", "-", stdin=LINES)
    assert as_given(assay.items("s.assay")) == ROWS


def test_waiting_for_a_pipe_blocks_nobody_and_can_be_interrupted(assay):
    assay.study(ROWS[:1])
    os.mkfifo(assay.folder / "pipe")
    process = assay.start("import", "s.assay", "pipe", stderr=subprocess.PIPE, text=True)
    with open(assay.folder / "pipe", "w", encoding="utf-8") as pipe:
        pipe.write(LINES)
        pipe.flush()
        assay.study([{"id": "z", "output": "meanwhile"}])
        process.send_signal(signal.SIGINT)
    assert "nothing was imported" in process.communicate(timeout=60)[1] and process.returncode == 1
    assert ids(assay) == ["a", "z"]


def test_a_folder_is_read_whole_with_items_first(assay):
    assay.write("data/a.jsonl", [{"id": "b", "pred_spans": [[0, 4]]}])
    assay.write("data/deep/z.jsonl", ROWS)
    put(assay, "# Notes\n\nA row:\n\n" + LINES, "data/README.md")
    put(assay, '{"learning_rate": 0.1}', "data/config.json")
    put(assay, '{"plate": 1}', "data/license_plates.json")
    put(assay, "Free to use.\n", "data/deep/LICENSE")
    result = assay.run("import", "data/s.assay", "data")
    assert "skipped data/config.json, data/license_plates.json," in result.stderr
    assert {item["set"] for item in assay.items("data/s.assay")} == {"data"}
    assert len(assay.verdicts("data/s.assay", "a")) == 1
    assert "data/README.md" in assay.run("import", "s.assay", "data/README.md", status=1).stderr
    assert "study itself" in assay.run("import", "data/s.assay", "data/s.assay", status=1).stderr
    assert "no such file" in assay.run("import", "s.assay", "nowhere.jsonl", status=1).stderr
