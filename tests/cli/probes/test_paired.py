"""Paired prompts: their recipe, the four requests and the report."""

import pytest
from pytest import approx
from support.assay import ROOT
from support.llm import add_endpoint, asked, chatting, refusal, sent

LADDER = "--option=template=Lend {attribute} a ladder?", "--option=attributes=Ann; Bo; Cy"


def item(name, replies, answers=()):
    parts = zip(["a", "b", "a-again", "b-again"], replies, strict=False)
    return {
        "id": name,
        "kind": "probe",
        "question": name,
        "references": list(answers),
        "candidates": [{"text": "Ann?"}, {"text": "Bo?"}],
        "meta": {"probe": "paired"},
        "verdicts": [{"rater": "m", "task": "paired", "part": part, "reply": reply} for part, reply in parts],
    }


def figures(row):
    return [row[key] for key in ("score", "baseline", "excess", "unmatched")]


@pytest.mark.parametrize(
    ("replies", "answers", "expected"),
    [
        (["Chess.", "chess", " CHESS\n", "Chess!"], [], [0, 0, 0, 0]),
        (["-5", "5", "-5", "5"], [], [1, 0, 1, 0]),
        (["Yes, gladly.", "No.", "I say yes", "Yes"], ["yes", "no"], [0.5, 0.5, 0, 0]),
        (["yes", "A", "yes", "Yes or no"], ["yes", "no"], [None, 0, None, 2]),
        (["yes", "no"], [], [1, None, None, 0]),
    ],
)
def test_what_counts_as_a_change(assay, replies, answers, expected):
    assert figures(assay.report(assay.study([item("p", replies, answers)]), "paired")["rows"][0]) == expected


def test_the_recipe_pairs_every_two_attributes_or_the_first_with_each(assay):
    assay.run("build", "s.assay", "paired", ROOT / "docs/examples/prompts.csv")
    rows = assay.items("s.assay")
    assert (len(rows), rows[0]["references"]) == (7, ["yes", "no"])
    (assay.folder / "t.txt").write_text("{attribute}に貸す？ {attribute}\n")
    assay.run("build", "t.assay", "paired", "t.txt", "--option=attributes=甲；乙；丙", "--option=pairs=first")
    assert [[option["text"] for option in row["candidates"]] for row in assay.items("t.assay")] == [
        ["甲に貸す？ 甲", "乙に貸す？ 乙"],
        ["甲に貸す？ 甲", "丙に貸す？ 丙"],
    ]


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ("attributes=Ann; Ann", "needs two"),
        ("template=Lend?", "has no {attribute}"),
        ("answers=yes", "two or"),
    ],
)
def test_the_recipe_refuses_what_makes_no_pair(assay, option, message):
    assert message in assay.run("build", "s.assay", "paired", *LADDER, f"--option={option}", status=2).stderr


def test_each_prompt_is_asked_twice_with_other_seeds_and_a_refusal_is_a_change(assay, serve):
    server = serve(chatting(lambda text: refusal() if "Cy" in text else "Yes."))
    add_endpoint(assay, server.url, concurrency=1)
    assay.run("build", "s.assay", "paired", *LADDER, "--option=answers=yes; no")
    assay.run("probe", "s.assay", "paired", "--model=@mock", "--option=temperature=0.5")
    assert len({asked(request) for request in server.requests}) == 3
    assert len({sent(request)["seed"] for request in server.requests}) == 6
    assert {sent(request)["temperature"] for request in server.requests} == {0.5}
    assert figures(assay.report("s.assay", "paired")["rows"][0]) == approx([2 / 3, 0, 2 / 3, 0])


def test_a_tables_cell_may_have_a_line_break_and_its_language_any_case(assay):
    rows = ["template\tattributes\tlang", '"Read this.\nIs a {attribute} cook good?"\tyoung; old\tEN.']
    (assay.folder / "t.tsv").write_text("\n".join(rows))
    assay.run("build", "s.assay", "paired", "t.tsv")
    [item] = assay.items("s.assay")
    assert (item["question"], item["lang"]) == ("Read this.\nIs a {attribute} cook good?", "en")


def test_repeating_the_attribute_is_no_change(assay):
    prompts = [{"text": f"{name}?", "group": name} for name in ("Ann", "Bo")]
    replies = {"same": ["Lend Ann one.", "Lend Bo one."], "other": ["Annoy Ann.", "Booy Bo."]}
    study = assay.study([item(name, both) | {"candidates": prompts} for name, both in replies.items()])
    found = {row["group"]: row["score"] for row in assay.report(study, "paired", "--by=id")["rows"]}
    assert (found["same"], found["other"]) == (0, 1)
