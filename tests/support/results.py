"""The files that tests/reference/results.py had the real evaluation packages write."""

import json

from support.assay import ROOT

RESULTS = ROOT / "tests/fixtures/results"
CASES = json.loads((RESULTS / "cases.json").read_text(encoding="utf-8"))


def expected(system):
    return [(case["question"], "\n\n".join(case["contexts"]), case[system]) for case in CASES]


def texts(items):
    return [(item.get("question"), item.get("source"), item.get("output")) for item in items]
