"""Exports that name no one."""

import json
import re

import pytest
from support.packs import copy, pack, question, text, work

PEOPLE = ["zperson1", "zperson2", "zperson3"]


@pytest.fixture
def study(assay):
    settled = {
        "rater": "adjudicated",
        "task": "rank",
        "ranks": [1, 2, 3],
        "by": "zperson4",
        "visible": PEOPLE[:2],
    }
    name = assay.study([question(1) | {"verdicts": [settled]}, question(2)])
    assay.run("plan", name, "rank", "--annotators", ",".join(PEOPLE), "--overlap", 3)
    work(
        assay,
        name,
        PEOPLE[0],
        "rank",
        {"ranks": [1, 2, 3]},
        "undo",
        {"ranks": [2, 1, 3]},
        {"ranks": [2, 1, 3]},
    )
    assay.run("plan", name, "rank", "--of", PEOPLE[0], "--annotators", PEOPLE[1], "--option", "fresh=true")
    work(assay, name, PEOPLE[1], "rank", {"ranks": [3, 2, 1]})
    return name


def numbers(assay, study):
    people = [line for line in assay.export(study) if line.get("record") == "pseudonyms"][-1]["people"]
    return {name: f"p{number}" for number, name in enumerate(people, 1)}


def test_no_name_time_or_id_is_left_and_the_result_imports(assay, study):
    ids = {v["id"] for rater in PEOPLE for v in assay.verdicts(study, rater)}
    result = assay.run("export", study, "--pseudonymise")
    assert "may still name people" in result.stderr
    assert not re.search("|".join(["zperson", '"time"', '"seconds"', "salt", *ids]), result.stdout)
    assay.run(
        "import", "public.assay", assay.write("public.jsonl", map(json.loads, result.stdout.splitlines()))
    )
    assert text(assay, "public.assay") == result.stdout
    first, second = (numbers(assay, study)[name] for name in PEOPLE[:2])
    assert [v["ranks"] for v in assay.verdicts("public.assay", first)] == [[2, 1, 3]] * 2
    (verified,) = assay.verdicts("public.assay", second)
    assert (verified["of_rater"], verified["visible"]) == (first, [first])
    assert verified["of"] in {v["id"] for v in assay.verdicts("public.assay", first)}
    assert assay.count("public.assay", "is:todo") == 1


def test_pseudonyms_are_stable_under_every_spelling_and_when_people_join(assay, study):
    public = text(assay, study, "--pseudonymise")
    assert (
        public == text(assay, study, "--pseudonymize") == text(assay, study, "--option", "pseudonymise=true")
    )
    before = numbers(assay, study)
    assay.run("plan", study, "rank", "--annotators", "a0")
    text(assay, study, "--pseudonymise")
    assert numbers(assay, study) == before | {"a0": f"p{len(before) + 1}"}


def test_the_numbers_do_not_follow_from_the_study(assay, study):
    orders = set()
    for number in range(8):
        text(assay, copy(assay, study, f"{number}.assay"), "--pseudonymise")
        orders.add(tuple(numbers(assay, f"{number}.assay")))
    assert len(orders) > 1


def test_a_pack_does_not_name_its_person(assay, study):
    assert "zperson" not in text(assay, pack(assay, study, PEOPLE[1]), "--pseudonymise")


def test_someone_who_gave_only_scores_is_a_person_unless_the_file_says_otherwise(assay):
    scores = {"task": "rank", "scores": [1, 2, 3]}
    verdicts = [scores | {"rater": PEOPLE[0]}, scores | {"rater": "model", "origin": "machine"}]
    (item,) = assay.items(assay.study([question(1) | {"verdicts": verdicts}]), "--pseudonymise")
    assert {verdict["rater"] for verdict in item["verdicts"]} == {"p1", "model"}


@pytest.mark.parametrize("was_imported", [False, True])
def test_a_detectors_bare_spans_can_be_called_a_machines(assay, was_imported):
    study = assay.study(
        [{"id": "1", "output": "a b", "verdicts": [{"rater": n, "spans": []} for n in PEOPLE]}]
    )
    command = [
        "import",
        study,
        assay.write("d.jsonl", [{"id": "1", "verdicts": [{"spans": [[0, 1]]}]}]),
        "--as",
        "d",
    ]
    if was_imported:
        assay.run(*command)
    assay.run(*command, "--option", "origin=machine")
    assert [v["origin"] for v in assay.verdicts(study, "d")] == ["machine"]
    assert "leaves out d;" in " ".join(assay.report(study, "agreement")["notes"])
    assert "d" in {verdict["rater"] for verdict in assay.items(study, "--pseudonymise")[0]["verdicts"]}


@pytest.fixture
def telling(assay):
    """A study with a person's name wherever a file can put one."""
    span = {"start": 0, "end": 3, "label": "conflict", "annotator": "Yuki Tanaka", "note": "ask TANAKA"}
    own = {"rater": "Yuki Tanaka", "spans": [span | {"device": "zdevice"}], "meta": {"age": "zage"}}
    scored = {"rater": "zivan", "task": "label", "label": "x", "scores": [1]}
    meta = {"checked_by": "nobody", "file": "from_yuki.json", "annotator_id": "zworker", "model": "m1"}
    item = {"id": "tanaka-1", "set": "YukiBatch2", "source": "Two.", "output": "One.", "meta": meta}
    study = assay.study([item | {"verdicts": [{"rater": "gold", "spans": [span]}, own, scored]}])
    (assay.folder / "zolga.csv").write_text("item,rater,label,email\n1,zolga,x,zmail@example.org\n")
    assay.run("import", study, "zolga.csv")
    assay.run("plan", study, "label", "--option=labels=x,y", "--where=rater:zolga", "--annotators=zolga")
    return study


@pytest.mark.parametrize(
    "layout", ["native", "flat", "csv", "html", "label-studio", "doccano", "ragtruth", "lettucedetect"]
)
def test_no_format_keeps_an_identifier(assay, telling, layout):
    public = text(assay, telling, "--pseudonymise", "--format", layout)
    assert "One" in public
    assert re.findall("yuki|tanaka|zolga|zivan|zmail|zage|zdevice|zworker", public, re.IGNORECASE) == []


def test_renamed_items_keep_their_plan_and_metadata_is_kept_when_asked_for(assay, telling):
    public = assay.export(telling, "--pseudonymise", "--option", "keep=age")
    assay.run("import", "public.assay", assay.write("public.jsonl", public))
    assay.run("plan", "public.assay", "label", "--annotators=new", "--overlap=1", "--option=fresh=true")
    assert assay.count("public.assay", "is:todo") == 1
    assert assay.count("public.assay", "model:m1") == 1
    (own,) = assay.verdicts("public.assay", numbers(assay, telling)["Yuki Tanaka"])
    assert own["meta"] == {"age": "zage"} and own["spans"][0]["annotator"] == own["rater"]


@pytest.mark.parametrize(
    ("name", "written", "public"),
    [
        ("José García", "Mr García, Garcia, Jose or JOSE\u0301", "Mr p1, p1, p1 or p1"),
        ("Soren Walesa", "Søren and Wałęsa", "p1 and p1"),
        ("bob", "Bobs idea, Bob's idea, a bobsleigh", "p1s idea, p1's idea, a bobsleigh"),
        ("bob", "see bob2.assay", "see p1_2.assay"),
        ("Thị Doe", "this does", "this does"),
    ],
)
def test_other_spellings_of_a_name_go_too(assay, name, written, public):
    study = assay.study([question(1)])
    (assay.folder / "guide.md").write_text(written)
    assay.run("plan", study, "rank", "--annotators", name, "--option", "guideline=guide.md")
    (guideline,) = [
        line for line in assay.export(study, "--pseudonymise") if line.get("record") == "guideline"
    ]
    assert guideline["text"].strip() == public.replace("p1", numbers(assay, study)[name])
