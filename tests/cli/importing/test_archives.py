"""Inspect's .eval logs as zip files: their order, their damage and their limits."""

import json
import random
import struct
import warnings
import zipfile
import zlib

import pytest
from support.results import RESULTS

REAL = RESULTS / "inspect-plain-A.eval"
HEADER = {"version": 2, "status": "success", "eval": {"task": "t", "model": "m"}}


def sample(id, text, epoch=1, **more):
    row = {"id": id, "epoch": epoch, "input": "Why?", "output": {"completion": text}} | more
    return f"samples/{id}_epoch_{epoch}.json", row


def write_log(assay, members, name="a.eval", method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(assay.folder / name, "w", method) as log, warnings.catch_warnings():
        warnings.simplefilter("ignore")
        for member, value in members:
            log.writestr(member, value if isinstance(value, str) else json.dumps(value))
    return name


def claim_sizes(path, size):
    """Sets the unpacked size of every member, in its own header and in the directory."""
    data = bytearray(path.read_bytes())
    for mark, offset in [(b"PK\x03\x04", 22), (b"PK\x01\x02", 24)]:
        at = -1
        while (at := data.find(mark, at + 1)) >= 0:
            struct.pack_into("<I", data, at + offset, size)
    path.write_bytes(data)


def outputs(assay, *arguments):
    assay.run("import", "s.assay", *arguments)
    return [item["output"] for item in assay.items("s.assay")]


def refusal(assay, name):
    message = assay.run("import", "s.assay", name, status=1).stderr
    assert "a.eval" in message
    assert not (assay.folder / "s.assay").exists()
    return message


@pytest.mark.parametrize("method", [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED])
def test_samples_come_by_epoch_and_id_and_a_rerun_replaces_its_sample(assay, method):
    members = [sample(1, "again", 2), sample(10, "ten"), sample(2, "stale"), sample(2, "two")]
    name = write_log(assay, [*members, ("summaries.json", []), ("header.json", HEADER)], method=method)
    assert outputs(assay, name) == ["two", "ten", "again"]


def test_a_zstd_member_of_exactly_128_kb_is_read(assay):
    """Python cannot write zstd, so each member is a raw block and a run of spaces, in a zip made by hand."""
    files, directory = b"", b""
    members = [sample(1, "one"), sample(2, "two"), ("header.json", HEADER)]
    for name, value in members:
        start = json.dumps(value).encode()
        text = start.ljust(2**17)
        frame = b"\x28\xb5\x2f\xfd\x00\x38" + (len(start) << 3).to_bytes(3, "little") + start
        frame += ((len(text) - len(start)) << 3 | 3).to_bytes(3, "little") + b" "
        fields = struct.pack(
            "<5H3I2H", 63, 0, 93, 0, 33, zlib.crc32(text), len(frame), len(text), len(name), 0
        )
        directory += (
            b"PK\x01\x02\x3f\0" + fields + struct.pack("<3H2I", 0, 0, 0, 0, len(files)) + name.encode()
        )
        files += b"PK\x03\x04" + fields + name.encode() + frame
    end = struct.pack(
        "<4s4H2IH", b"PK\x05\x06", 0, 0, len(members), len(members), len(directory), len(files), 0
    )
    (assay.folder / "a.eval").write_bytes(files + directory + end)
    assert outputs(assay, "a.eval") == ["one", "two"]


def test_a_log_of_a_killed_run_is_read_under_any_name(assay):
    name = write_log(assay, [("_journal/start.json", {"eval": HEADER["eval"]}), sample(1, "one")], "log")
    assert outputs(assay, name) == ["one"]


def test_a_sample_with_a_japanese_id_is_read_in_any_locale_and_encoding(assay):
    assay.env["LANG"] = "C"
    name = write_log(assay, [("header.json", HEADER), sample("寿司", "寿司です")])
    assert outputs(assay, name, "--option", "encoding=windows-1252") == ["寿司です"]


@pytest.mark.parametrize("kept", [0.01, 0.5, 0.999])
def test_a_cut_log_is_refused_also_in_a_directory(assay, kept):
    data = REAL.read_bytes()
    assay.write("logs/good.jsonl", [{"output": "fine"}])
    (assay.folder / "logs/a.eval").write_bytes(data[: int(len(data) * kept)])
    assert "cut, damaged or locked zip" in refusal(assay, "logs")


def test_a_changed_byte_is_refused_or_changes_nothing(assay):
    expected, data, chance = outputs(assay, REAL), REAL.read_bytes(), random.Random(1)
    refused = 0
    for number in range(12):
        damaged = bytearray(data)
        damaged[chance.randrange(4, len(data))] ^= 0x10
        (assay.folder / "a.eval").write_bytes(damaged)
        status = assay.start("import", f"{number}.assay", "a.eval").wait()
        refused += status == 1
        assert status == 1 or [item["output"] for item in assay.items(f"{number}.assay")] == expected
    assert refused


@pytest.mark.parametrize(
    ("members", "cause"),
    [
        ([sample(1, "one")], "has no header.json"),
        (
            [("header.json", HEADER), ("samples/1_epoch_1.json", '{"id": ')],
            "samples/1_epoch_1.json in it is damaged",
        ),
        ([("header.json", [])], "header.json in it is damaged"),
        ([("header.json", HEADER), ("samples/1_epoch_1/sample.json", {})], "stored in chunks"),
    ],
)
def test_a_zip_that_is_no_whole_log_says_why(assay, members, cause):
    assert cause in refusal(assay, write_log(assay, members))


@pytest.mark.parametrize(
    ("size", "cause"),
    [(2**31, "limit of 256 MB"), (2**27, "300 times its size"), (10, "damaged or locked zip")],
)
def test_a_bomb_is_refused_whatever_size_it_claims(assay, size, cause):
    name = write_log(assay, [sample(i, " " * 200_000) for i in range(3)])
    claim_sizes(assay.folder / name, size)
    assert cause in refusal(assay, name)


def test_too_many_members_are_refused(assay):
    count = 250_001
    local = struct.pack("<4s5H3I2H", b"PK\x03\x04", 20, 0, 0, 0, 33, 0, 0, 0, 1, 0) + b"x"
    entry = struct.pack("<4s6H3I5HI", b"PK\x01\x02", 20, 20, 0, 0, 0, 33, 0, 0, 0, 1, 0, 0, 0, 0, 0)
    directory = b"".join(entry + struct.pack("<I", i * len(local)) + b"x" for i in range(count))
    end = struct.pack("<4s4H2IH", b"PK\x05\x06", 0, 0, 0xFFFF, 0xFFFF, len(directory), count * len(local), 0)
    (assay.folder / "a.eval").write_bytes(local * count + directory + end)
    assert "limit of 250,000 files" in refusal(assay, "a.eval")
