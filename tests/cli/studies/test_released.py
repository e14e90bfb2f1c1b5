"""A study from each released version of the file format opens whole. The fixtures are never made again:
N.assay.gz was saved by version N from rows.jsonl and some work, and N.jsonl is what it exported then."""

import gzip
import json
import re

import pytest
from support.assay import ROOT

STUDIES = ROOT / "tests/fixtures/studies"
VERSIONS = re.findall(
    r"^\| [\d.]+ \| `\w+` \| (\d+) \|", (ROOT / "docs/development.md").read_text(), re.MULTILINE
)
VERSIONS = [str(version) for version in range(1, max(map(int, VERSIONS)) + 1)]


@pytest.mark.parametrize("version", VERSIONS)
def test_a_released_study_opens_whole_and_keeps_its_ids(assay, version):
    (assay.folder / "s.assay").write_bytes(gzip.decompress((STUDIES / f"{version}.assay.gz").read_bytes()))
    expected = [json.loads(line) for line in (STUDIES / f"{version}.jsonl").read_text().splitlines()]
    assert assay.export("s.assay") == expected
    for query in "bridge", "北京", "model:m1", "label:a1=1", "is:conflict":
        assert assay.count("s.assay", query) == 1, query
    assay.run("import", "s.assay", STUDIES / "rows.jsonl")
    assert assay.export("s.assay") == expected
    assay.run("check", "s.assay")
    assay.run("import", "copy.assay", STUDIES / f"{version}.jsonl")
    assert assay.export("copy.assay") == expected
