"""A file that is written holds what its name promises, or is refused."""

import gzip
import zipfile

import pytest
from support.packs import output


@pytest.mark.parametrize(
    "command",
    [
        "pack --for yuki -o yuki.xlsx",
        "pack --for yuki -o yuki.CSV",
        "backup copy.zip",
        "score lexical --shard 1/2 -o part.jsonl",
        "export -o all.parquet",
        "export -o all.tsv",
        "export -o all.assay",
        "export --format flat -o all.xlsx",
        "export --format xlsx -o all.csv",
        "report rate -o rate.xlsx",
        "report rate -o rate.csv.gz",
        "list -o items.pdf",
        "train lexical -o weights.safetensors",
    ],
)
def test_a_name_of_another_format_is_refused(assay, command):
    verb, *rest = command.split()
    result = assay.run(verb, assay.study([output(1)]), *rest, status=2)
    assert "end the name in ." in result.stderr
    assert not (assay.folder / rest[-1]).exists()


def test_the_name_chooses_the_format_in_any_case_and_under_gzip(assay):
    study = assay.study([output(1)])
    assay.run("export", study, "-o", "all.XLSX")
    assert zipfile.is_zipfile(assay.folder / "all.XLSX")
    assay.run("export", study, "-o", "all.csv.gz")
    assert gzip.decompress((assay.folder / "all.csv.gz").read_bytes()).decode("utf-8-sig").startswith("id,")
    assay.run("report", study, "rate", "-o", "rate.JSON")
    assert (assay.folder / "rate.JSON").read_text().startswith("{")
