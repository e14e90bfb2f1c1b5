"""Saved views on the command line, and as they travel."""

import json

import pytest
from support.mills import MILLS, YEAR, mill


def view(name, version=1, **body):
    return {"record": "view", "name": name, "version": version, **body}


@pytest.fixture
def study(assay):
    return assay.study(
        [
            *MILLS,
            view("faulty", where="spans:gold>0", sort="-id"),
            view("missed", where="missed:gold", ref="det"),
            view("gone", where="model:m1"),
            view("gone", 2, deleted=True),
        ]
    )


def ids(assay, *arguments):
    return [line.split("\t")[0] for line in assay.run("list", *arguments).stdout.splitlines()]


def test_a_view_stands_for_its_flags(assay, study):
    assert ids(assay, study, "--view", "faulty") == ["unrated", "overlooked", "agreed"]
    assert ids(assay, study, "--view", "faulty", "--where", "model:m2", "--sort", "id") == [
        "overlooked",
        "unrated",
    ]
    assert ids(assay, study, "--view", "missed") == ["invented"]
    assert [item["id"] for item in assay.items(study, "--view", "missed")] == ["invented"]
    assert 'did you mean "faulty"' in assay.run("report", study, "rate", "--view", "falty", status=1).stderr


def test_views_are_listed_and_merged(assay, study):
    copy = assay.study(MILLS, "copy.assay")
    assay.run("merge", copy, study)
    assert assay.run("list", copy, "--views", "--format", "csv").stdout.splitlines() == [
        "view,shows",
        "faulty,spans:gold>0 · by id ↓",
        "missed,missed:gold · ref det",
    ]


def test_a_view_reaches_no_pack_and_no_blind_person(assay, study):
    assay.run("plan", study, "spans", "--annotators", "ann")
    assay.run("pack", study, "--for", "ann", "-o", "ann.assay")
    assert b"faulty" not in (assay.folder / "ann.assay").read_bytes()
    for flags in (["--as", "ann"], ["--task", "spans"]):
        assert "view" in assay.run("open", study, "--view", "faulty", *flags, status=2).stderr


def test_pseudonymised_views_name_nobody_and_still_work(assay):
    rows = [mill("one", "m1", gold=[], yuki=[YEAR]), mill("two", "m1", gold=[], yuki=[])]
    views = [
        view("Yuki's finds", where="secret"),
        view("Yuki's finds", 2, where="spans:yuki>0", sort="-spans:yuki", ref="yuki", rater="yuki"),
        view("theirs", where="worker_id:secret"),
    ]
    text = assay.run("export", assay.study(rows + views), "--pseudonymise").stdout
    assert "yuki" not in text.lower()
    assert "secret" not in text
    copy = assay.study([json.loads(line) for line in text.splitlines()], "copy.assay")
    assert ids(assay, copy, "--view", "p1's finds") == ["one"]
