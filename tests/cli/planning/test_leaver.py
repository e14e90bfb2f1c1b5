"""`assay plan --option leaver=NAME`."""

from collections import Counter

import pytest
from support.packs import work

X = {"label": "x"}


def entries(assay, study):
    return [line for line in assay.export(study) if line.get("record") == "plan"][-1]["entries"]


def shares(assay, study):
    return {e["id"]: e["for"] for e in entries(assay, study) if not e.get("repeat") and not e.get("check")}


@pytest.fixture
def study(assay):
    gold = [{"rater": "gold", "task": "label", "label": "x"}]
    name = assay.study(
        {"id": f"{lang}{n}", "kind": "unit", "lang": lang, "verdicts": gold}
        for lang in ("ko", "hi")
        for n in range(15)
    )
    options = [f"--option={o}" for o in ("labels=x,y", "practice=1", "checks=2", "repeats=0.2")]
    for lang, team in [("ko", "anna,bo,cy"), ("hi", "dev,esha")]:
        assay.run(
            "plan", name, "label", "--where", f"lang:{lang}", "--annotators", team, "--overlap", 2, *options
        )
    return name


@pytest.mark.parametrize("heirs", [{"bo", "cy"}, {"anne"}])
def test_the_unfinished_share_is_handed_on(assay, study, heirs):
    assay.run("pack", study, "--for", "anna", "-o", "anna.assay")
    work(assay, "anna.assay", "anna", "label", X, X, X, X)
    assay.run("merge", study, "anna.assay")
    done = {i["id"] for i in assay.items(study) if any(v["rater"] == "anna" for v in i["verdicts"])}
    before = shares(assay, study)
    named = ["--annotators", "anne"] if "anne" in heirs else []
    said = assay.run("plan", study, "label", "--option", "leaver=anna", *named).stderr
    assert said.startswith("anna has left")
    after = shares(assay, study)
    moved = {name for name, people in before.items() if "anna" in people and name not in done}
    assert moved and {name for name in before if before[name] != after[name]} == moved
    assert all(len(set(people)) == len(people) == 2 for people in after.values())
    assert {person for name in moved for person in set(after[name]) - set(before[name])} == heirs
    for heir in heirs:
        theirs = [e for e in entries(assay, study) if heir in e["for"]]
        kinds = Counter((e.get("repeat"), e.get("check")) for e in theirs)
        assert (kinds[1000, None], kinds[None, True]) == (1, 2) and kinds[1, None] > 0
        assert all(e["id"].startswith("ko") for e in theirs)
    assay.run("plan", study, "label")
    assert shares(assay, study) == after
    row = assay.report(study, "progress", "--rater", "anna")["rows"][0]
    assert (row["assigned"], row["done"], row["unplanned"]) == (4, 4, 0)
    work(assay, "anna.assay", "anna", "label", X, X)
    assert "taken to be" not in assay.run("merge", study, "anna.assay").stderr
    assert len(assay.verdicts(study, "anna")) == 6
    said = " ".join(assay.run("report", study, "progress", "--rater", "anna").stdout.split())
    assert "anna on label: 2 verdicts beyond their present share" in said and "left out" not in said
    assert "Extra" in said or "Unplanned" in said


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("leaver=dev", "name a newcomer"),
        ("leaver=anna --annotators dev", "another team"),
        ("leaver=ana", 'did you mean "anna"'),
        ("leaver=anna --annotators Bo", 'did you mean "bo"'),
    ],
)
def test_what_cannot_be_done_changes_nothing(assay, study, arguments, message):
    before = assay.export(study)
    assert message in assay.run("plan", study, "label", "--option", *arguments.split(), status=1).stderr
    assert assay.export(study) == before


def test_a_lower_overlap_can_be_accepted(assay, study):
    assay.run("plan", study, "label", "--option", "leaver=dev", "--overlap", 1)
    assert {tuple(people) for name, people in shares(assay, study).items() if "hi" in name} == {("esha",)}
