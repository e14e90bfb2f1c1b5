"""What a pack holds, and what it must not."""

import pytest
from support.packs import leaks, output, pack, question, text, work

ANSWERS = {"rank": {"ranks": [1, 2, 3]}, "align": {"grade": 3}, "spans": {"spans": []}}


def raw(assay, name):
    return (assay.folder / name).read_bytes().decode("latin-1")


def plan_of(assay, study):
    return [line for line in assay.export(study) if line.get("record") == "plan"][-1]


@pytest.mark.parametrize("task", ANSWERS)
def test_no_byte_gives_a_secret_away(assay, task):
    make = question if task == "rank" else output
    study = assay.study([make(n) for n in range(12)] + [make(99) | {"question": "zunpacked"}])
    flags = ["--of", "zscorer1", "--of", "zscorer2", "--words", 2] if task == "align" else []
    flags += ["--option", "checks=2"] if task != "align" else []
    flags += ["--where", "set:zset -zunpacked", "--stratify", "origin", "--overlap", 2]
    assay.run("plan", study, task, "--annotators", "a1,zcolleague,zcolleague2", *flags)
    work(assay, study, "zcolleague", task, ANSWERS[task], ANSWERS[task])
    work(assay, study, "a1", task, *(["see=zscorer1"] if task == "spans" else []), ANSWERS[task])
    assert len(leaks(raw(assay, study))) >= 8

    name = pack(assay, study)
    assert leaks(raw(assay, name)) == []
    assert '"check"' not in raw(assay, name)
    assert "[3,1,2]" not in raw(assay, name)
    mine = {e["id"] for e in plan_of(assay, study)["entries"] if "a1" in e.get("for", ["a1"])}
    items = assay.items(name)
    assert {item["id"] for item in items} == mine
    lent = [v for item in items for v in item.get("verdicts", []) if v["rater"] != "a1"]
    assert {v["rater"] for v in lent} == ({"hidden-1", "hidden-2"} if task == "align" else set())
    assert all(v["spans"] == [] and len(v["words"]) == 2 for v in lent)
    assert len(assay.verdicts(name, "a1")) == 1


def test_only_practice_items_have_answers_and_checks_look_like_the_rest(assay):
    study = assay.study([question(n) for n in range(9)])
    assay.run(
        "plan", study, "rank", "--annotators", "a1,a2", "--option", "practice=2", "--option", "checks=2"
    )
    name = pack(assay, study)
    practice = {e["id"] for e in plan_of(assay, study)["entries"] if e.get("repeat") == 1000}
    answered = {item["id"]: item["verdicts"] for item in assay.items(name) if "verdicts" in item}
    assert len(practice) == 2
    assert set(answered) == practice
    assert [(v["rater"], v["ranks"]) for (v,) in answered.values()] == [("hidden-key", [3, 1, 2])] * 2
    assert {tuple(e) for e in plan_of(assay, name)["entries"] if e["id"] not in practice} == {("id", "uid")}

    work(assay, name, "a1", "rank", ANSWERS["rank"], "previous", {"ranks": [3, 1, 2]})
    assay.run("merge", study, name)
    assert [(v["repeat"], v["visible"]) for v in assay.verdicts(study, "a1")] == [(1000, ["gold"])]


def test_a_ranking_to_verify_travels_under_an_alias(assay):
    study = assay.study([question(1)])
    assay.run("plan", study, "rank", "--annotators", "a1", "--of", "zscorer")
    name = pack(assay, study)
    assert leaks(raw(assay, name)) == []
    work(assay, name, "a1", "rank", ANSWERS["rank"])
    assay.run("merge", study, name)
    (verdict,), (judged,) = assay.verdicts(study, "a1"), assay.verdicts(study, "zscorer")
    assert (verdict["of"], verdict["of_rater"], verdict["visible"]) == (judged["id"], "zscorer", ["zscorer"])


def test_it_stays_one_file_with_a_rollback_journal(assay):
    name = pack(assay, assay.study([question(1)]), "a1", "--task", "rank")
    work(assay, name, "a1", "rank", ANSWERS["rank"])
    assert raw(assay, name)[18:20] == "\1\1"
    assert [path.name for path in assay.folder.glob("a1*")] == [name]


def test_the_guideline_the_labels_and_the_shown_metadata_go_along(assay):
    study = assay.study([output(1)])
    assay.run("plan", study, "tone", "--option", "labels=calm,curt", "--option", "show=origin")
    for version in "First.", "Second.":
        assay.run("guideline", study, "tone", "-", stdin=version)
    name = pack(assay, study)
    assert assay.run("guideline", name, "tone").stdout == "Second.\n"
    assert plan_of(assay, name)["labels"] == ["calm", "curt"]
    assert assay.items(name)[0]["meta"] == {"origin": "zmeta1"}
    work(assay, name, "a1", "tone", {"label": "curt"})
    assert assay.run("merge", study, name).stderr == ""
    assert [(v["label"], v["guideline"]) for v in assay.verdicts(study, "a1")] == [("curt", 2)]


def test_an_id_that_two_sets_share_comes_back_to_the_right_item(assay):
    study = assay.study([question(1), question(2) | {"id": "q1", "set": "other"}, question(3)])
    name = pack(assay, study, "a1", "--task", "rank", "--where", "id:q1")
    work(assay, name, "a1", "rank", {"ranks": [1, 2, 3]}, {"ranks": [3, 2, 1]})
    assay.run("merge", study, name)
    ranks = [[v["ranks"] for v in item["verdicts"] if v["rater"] == "a1"] for item in assay.items(study)]
    assert ranks == [[[1, 2, 3]], [[3, 2, 1]], []]


def test_grading_needs_no_plan(assay):
    study = assay.study([output(1)])
    name = pack(assay, study, "a1", "--task", "align")
    work(assay, name, "a1", "align", {"grade": 1}, {"grade": 2})
    assay.run("merge", study, name)
    graded = sorted((v["part"], v["of_rater"], v["visible"]) for v in assay.verdicts(study, "a1"))
    assert graded == [("0-5", scorer, [scorer, "gold"]) for scorer in ("zscorer1", "zscorer2")]


def test_refusals_say_why_and_leave_nothing_behind(assay):
    study = assay.study([question(1), question(2)])
    assay.run("plan", study, "rank", "--annotators", "a1,a2")
    before, files = text(assay, study), sorted(assay.folder.iterdir())
    for flags, message in [
        (["--for", "a9", "-o", "p.assay"], "one of a1, a2"),
        (["--for", "gold", "-o", "p.assay"], "a reference"),
        (["--for", "a1", "-o", study], "may hold work"),
        (["--for", "a1", "-o", "nowhere/p.assay"], "cannot create nowhere/p.assay"),
        (["--for", "a1", "-o", "p.assay", "--where", "id:q7"], "nothing to pack"),
    ]:
        assert message in assay.run("pack", study, *flags, status=1).stderr
    assert (text(assay, study), sorted(assay.folder.iterdir())) == (before, files)


def test_the_study_cannot_be_merged_into_a_pack(assay):
    study = assay.study([question(n) for n in range(3)])
    name = pack(assay, study)
    assert "the pack of a1; the study comes first" in assay.run("merge", name, study, status=1).stderr
    assert leaks(raw(assay, name)) == []
