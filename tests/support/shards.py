"""Comparing the verdicts that shards gave with those of a single run."""

import pytest

TOLERANCE = 1e-4


def near(value):
    if isinstance(value, dict):
        return {key: near(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return [near(inner) for inner in value]
    return pytest.approx(value, abs=TOLERANCE) if isinstance(value, float) else value


def outcome(assay, study):
    """The runs, and each item's current verdicts without their ids, which hash the last digit of a score."""
    lines = assay.export(study)
    verdicts = {
        (line["set"], line["id"], v["rater"], v["task"], v.get("part")): v | {"id": None, "uid": None}
        for line in lines
        if "record" not in line
        for v in line.get("verdicts", [])
    }
    return {"runs": [line for line in lines if line.get("record") == "run"], "verdicts": verdicts}


def assert_same_outcome(assay, merged, single):
    """Returns how many verdicts of runs were compared."""
    expected = outcome(assay, single)
    assert outcome(assay, merged) == near(expected)
    return sum("run" in verdict for verdict in expected["verdicts"].values())
