"""What a page holds, and what merging takes from its answer file. tests/screen/page has it in a browser."""

import json

import pytest
from support import packs, pages
from support.assay import SAMPLES

RANKING = {"ranks": [1, 2, 3]}


def sent(page, *answers, **changes):
    """The file that the page would send after those answers to its first items."""
    steps = [
        {
            "item": turn["item"],
            "at": n,
            "verdict": turn["units"][0]["slot"] | {"id": f"{n + 1:032x}"} | answer,
        }
        for n, (turn, answer) in enumerate(zip(page["tasks"][0]["turns"], answers, strict=False))
    ]
    return pages.answer_file({"person": page["person"], "plans": page["plans"], "steps": steps} | changes)


def make(assay, study, *flags):
    return pages.data(assay.folder / packs.pack(assay, study, "a1", *flags, name="a1.html"))


@pytest.mark.parametrize(
    "plan",
    [
        ["rank", "--sample", "3", "--option", "checks=2"],
        ["rank", "--sample", "3", "--option", "practice=1"],
        ["spans", "--sample", "3", "--option", "checks=2"],
        ["align", "--of", "zscorer1", "--of", "zscorer2"],
        ["clarity", "--option", "labels=good,poor"],
    ],
    ids=" ".join,
)
def test_a_page_is_blind_in_its_source(assay, plan):
    rows = [maker(number) for maker in (packs.question, packs.output) for number in range(6)]
    for row in rows:
        row["id"] = f"zmodel-{row['id']}"
        row["verdicts"].append({"rater": "zcolleague", "task": "tone", "label": "zcolleague's answer"})
    study = assay.study(rows)
    assay.run("plan", study, *plan, "--annotators", "a1,zcolleague", "--overlap", "2")
    page = make(assay, study)
    assert packs.leaks((assay.folder / "a1.html").read_text() + json.dumps(page, ensure_ascii=False)) == []
    for turn in page["tasks"][0]["turns"]:
        shown = json.dumps(turn)
        assert ("ranks" in shown or '"start"' in shown) == turn.get("isPractice", False)
        assert "check" not in shown.lower()


def test_an_entity_comes_without_its_label(assay):
    assay.run("import", "s.assay", SAMPLES / "world.jsonl")
    page = make(assay, "s.assay", "--task", "culture")
    assert len(page["tasks"][0]["turns"]) == 82
    shown = json.dumps(page["tasks"][0]["turns"])
    assert not [
        word
        for word in ("native", "western", "irrelevant", "grounded", "neutral", "provenance")
        if word in shown
    ]


def test_a_task_that_no_page_serves_is_named(assay):
    study = assay.study([packs.output(0)])
    assay.run("plan", study, "claims")
    refusal = assay.run("pack", study, "--for", "a1", "-o", "a1.html", status=1).stderr
    assert "a page cannot serve claims" in refusal and "--task claims -o NAME.assay" in refusal
    assert not list(assay.folder.glob("a1*"))
    assay.run("plan", study, "spans")
    result = assay.run("pack", study, "--for", "a1", "-o", "a1.html")
    assert "left out: a page cannot serve claims" in result.stderr and "do spans, and" in result.stdout
    assert (
        "exists and may hold work"
        in assay.run("pack", study, "--for", "a1", "-o", "a1.html", status=1).stderr
    )


def test_a_damaged_or_foreign_file_changes_nothing(assay):
    study = assay.study([packs.question(number) for number in range(3)])
    assay.run("plan", study, "rank", "--annotators", "a1,a2", "--overlap", "2")
    page = make(assay, study)
    good, before = sent(page, RANKING), packs.text(assay, study)
    stray = {"item": "1" * 32, "at": 0, "verdict": {"id": "2" * 32, "task": "rank"} | RANKING}
    (assay.folder / "good.json").write_text(good)
    for content, refusal in [
        (good[:-9], "cut short"),
        (good.replace("[1, 2, 3]", "[2, 1, 3]"), "changed since it was saved"),
        (good.replace('answers":1', 'answers":2'), "newer Assay"),
        (
            (assay.folder / "a1.html").read_text(),
            'a page holds no answers; have its sender press "Send back"',
        ),
        ('{"id": 1}', "nor the answer file of a page"),
        (sent(page, RANKING, {"ranks": [1, 2, 9]}), "a place from 1 to 3"),
        (sent(page, RANKING, RANKING | {"replaces": ["3" * 32]}), "no earlier verdict of theirs"),
        (sent(page, RANKING, RANKING | {"origin": "machine"}), "claims to come from a scorer"),
        (sent(page, RANKING, plans={"rank": "4" * 32}), "another study"),
        (sent(page, steps=[stray]), "another study"),
        (sent(page, RANKING, person="zscorer"), "zscorer"),
    ]:
        (assay.folder / "bad.json").write_text(content)
        said = assay.run("merge", study, "good.json", "bad.json", status=1).stderr
        assert "nothing was merged: bad.json" in said and refusal in said
    assert packs.text(assay, study) == before


def test_only_the_persons_answers_to_what_they_were_asked_are_taken(assay):
    study = assay.study([packs.question(number) for number in range(3)])
    assay.run("plan", study, "rank", "--annotators", "a1,a2", "--overlap", "2")
    text = sent(make(assay, study), RANKING, RANKING | {"rater": "a2"}, RANKING | {"repeat": 7})
    # As a mail program or an editor may leave it.
    (assay.folder / "a1.json").write_text("\ufeff" + text.replace("\n", "\r\n"))
    result = assay.run("merge", study, "a1.json")
    assert "the pack of a1: 1 new verdict by a1" in result.stdout
    assert "whose pack it is not" in result.stderr and "not asked for" in result.stderr
    assert assay.verdicts(study, "a2") == []
