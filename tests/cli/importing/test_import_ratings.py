"""Ratings tables, wide and long."""

import pytest

LABELS = [{"a1": "2", "a2": "2"}, {"a1": "1.5"}, {"a1": "2", "a2": "2"}]


def load(assay, text, *flags, name="t.csv", status=0):
    (assay.folder / name).write_text(text, encoding="utf-8")
    return assay.run("import", "s.assay", name, *flags, status=status)


def labels(assay):
    return [{v["rater"]: v["label"] for v in item.get("verdicts", [])} for item in assay.items("s.assay")]


@pytest.mark.parametrize(
    "text",
    [
        "a1,a2\n2,2.0\n1.5,\n2,2.0\n",
        "Our ratings\n\nUnit;a1;a2\n7;2,0;2\n8;1,5;NA\n9;2;2\n",
        '"","a1","a2"\n"1",2,2\n"2",1.5,NA\n"3",2,2\n',
        "text\ta1\ta2\nSame.\t2\t2\nOther.\t1.50\t\nSame.\t2\t2\n",
        "Item ID,Annotator,Rating\nx,a1,2\ny,a1,1.5\nz,a1,2\nz,a2,2\nx,a2,2.0\ny,a2,\n",
        "id,a1,a2\n-,-,-\n1,\uff12,2\u00a0\n2,1.5,\n3,2,2\nTotal,5.5,4\n",
        "item,rater,label\n1,a1,2\n1.0,a2,2\n2,a1,1.5\n3,a1,2\n3,a2,2\n",
        "task,worker,answer\nx,a1,2\nx,a2,2\ny,a1,1.5\nz,a1,2\nz,a2,2\n",
        "text,coder,label\nOne.,a1,2\nOne.,a2,2\nTwo.,a1,1.5\nSix.,a1,2\nSix.,a2,2\n",
    ],
)
def test_every_layout_gives_the_same_labels_once(assay, text):
    load(assay, text)
    load(assay, text)
    assert labels(assay) == LABELS
    assert assay.count("s.assay", "kind:unit") == 3


def test_raters_are_told_by_their_shared_labels(assay):
    result = load(assay, "left,right,ward\nmild,mild,east\nmild,bad,west\nbad,bad,east\n")
    assert labels(assay)[1] == {"left": "mild", "right": "bad"}
    assert "not as raters: ward" in result.stderr


def test_two_tables_share_units_only_within_one_set(assay):
    for name in ["a1", "a2"]:
        load(assay, f"item,rater,label\n1,{name},yes\n", name=f"{name}.csv")
    for name in ["a1", "a2"]:
        assay.run("import", "s.assay", f"{name}.csv", "--set", "both")
    assert labels(assay) == [{"a1": "yes"}, {"a2": "yes"}, {"a1": "yes", "a2": "yes"}]


def test_tasks_and_a_second_rating(assay):
    result = load(assay, "item,rater,task,label\n1,a1,tone,3\n1,a1,style,4\n1,a1,tone,5\n")
    found = [(v["task"], v["label"], v.get("repeat", 0)) for v in assay.verdicts("s.assay", "a1")]
    assert sorted(found) == [("style", "4", 0), ("tone", "3", 0), ("tone", "5", 1)]
    assert "t.csv:4: a rater rates an item again" in result.stderr


def test_flags_name_the_columns(assay):
    load(
        assay,
        "what,who,said\n1,a1,NA\n",
        "--map",
        "item=what",
        "--map",
        "rater=who",
        "--map",
        "label=said",
        "--option",
        "missing=-",
    )
    load(assay, "question,p,q\nWhy?,1,2\n", "--option", "raters=p,q", name="u.csv")
    assert labels(assay) == [{"a1": "NA"}, {"p": "1", "q": "2"}]


@pytest.mark.parametrize(
    "text", ["question,answer,a1,a2\nWhy?,So.,1,1\n", "id,annotator,question,answer\n1,a1,Why?,So.\n"]
)
def test_questions_and_answers_stay_outputs(assay, text):
    load(assay, text)
    assert assay.items("s.assay")[0]["output"] == "So."


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("item,rater,said\n1,a1,x\n", "--map label=COLUMN"),
        ("item,rater,label\n1,,x\n", "t.csv:2: the row does not say who"),
        ("yes,no\nno,no\nyes,yes\n", "header seems to be missing"),
    ],
)
def test_a_fault_names_its_remedy(assay, text, message):
    assert message in load(assay, text, status=1).stderr
