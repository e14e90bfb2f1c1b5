"""`plan --option disagree=`: the most disputed items as a plan, which is no random sample."""

import json

import pytest

OUTPUT = "one two six ten"


def spans(rater, end):
    return {"rater": rater, "task": "spans", "spans": [{"start": 0, "end": end}] if end else []}


@pytest.fixture
def study(assay):
    """`a` and `b` differ on as many characters of an item as its number says."""
    rows = [
        {"id": f"o{i}", "source": f"s{i}", "output": OUTPUT, "verdicts": [spans("a", 0), spans("b", i)]}
        for i in range(10)
    ]
    return assay.study([*rows, {"id": "alone", "output": OUTPUT, "verdicts": [spans("a", 15)]}])


def entries(assay, study):
    lines = map(json.loads, assay.run("export", study).stdout.splitlines())
    plan = [line for line in lines if line.get("record") == "plan"][-1]
    return plan.get("body", plan)["entries"]


def queue(assay, study, *flags, raters="a,b", status=0):
    return assay.run("plan", study, "spans", "--option", f"disagree={raters}", *flags, status=status)


def judge(assay, study, ends, rater="p"):
    rows = [{"id": id, "verdicts": [spans(rater, end)]} for id, end in ends.items()]
    assay.run("import", study, assay.write("p.jsonl", rows), "--set", assay.items(study)[0]["set"])


def rate(assay, study, ref="p"):
    text = assay.run("report", study, "rate", "--rater", "b", "--ref", ref, "--format", "json").stdout
    return json.loads(text)["rows"][0], " ".join(json.loads(text)["notes"])


def test_the_most_disputed_come_first_and_are_shared_out(assay, study):
    result = queue(assay, study, "--sample", "3", "--annotators", "p,q")
    assert "3 items (3 queued by disagreement)" in result.stdout
    assert "only 10 items of 11" in result.stderr
    assert [entry["id"] for entry in entries(assay, study)] == ["o9", "o8", "o7"]
    assert {name for entry in entries(assay, study) for name in entry["for"]} == {"p", "q"}
    assert assay.count(study, "is:todo") == 3


def test_queueing_again_adds_only_what_is_new_and_never_an_agreed_item(assay, study):
    queue(assay, study, "--sample", "2", "--where", "-id:o9")
    queue(assay, study)
    assert [entry["id"] for entry in entries(assay, study)] == [f"o{i}" for i in (8, 7, 9, 6, 5, 4, 3, 2, 1)]


def test_a_later_random_sample_is_the_one_that_it_would_have_been(assay, study):
    assay.run("plan", study, "spans", "--sample", "5")
    alone = {entry["id"] for entry in entries(assay, study)}
    queue(assay, study, "--option", "fresh=true")
    assay.run("plan", study, "spans", "--sample", "5")
    assert {entry["id"] for entry in entries(assay, study) if not entry.get("queued")} == alone
    assert len({entry["id"] for entry in entries(assay, study)}) == len(entries(assay, study))


def test_the_corrected_rate_leaves_the_queue_out_even_after_a_fresh_plan(assay, study):
    queue(assay, study, "--sample", "2")
    judge(assay, study, {"o9": 15, "o8": 15, "o3": 3})
    row, notes = rate(assay, study)
    assert (row["sample"], row["corrected"]) == (1, pytest.approx(row["rate"]))
    assert "no random sample" in notes
    assay.run("plan", study, "spans", "--where", "id:o3", "--option", "fresh=true")
    row, notes = rate(assay, study)
    assert (row["sample"], row["corrected"]) == (1, None), "one chosen item says nothing of the others"
    assert "no random sample" in notes


@pytest.mark.parametrize(
    ("raters", "flags", "status", "message"),
    [
        ("a", [], 2, "two raters at least"),
        ("a,bb", [], 1, 'did you mean "b"'),
        ("a,b", ["--where", "id:o0"], 1, "agree on the 1 item"),
        ("a,b", ["--where", "id:alone"], 1, "no item has spans from all of a, b"),
        ("a,b", ["--stratify", "lang"], 2, "leave one out"),
    ],
)
def test_what_cannot_be_queued_says_why(assay, study, raters, flags, status, message):
    assert message in queue(assay, study, *flags, raters=raters, status=status).stderr


@pytest.fixture
def doubted(assay):
    """Each item is named for its source and for the percent support that `m` gives its first word."""

    def row(name):
        words = [{"start": 0, "end": 3, "support": int(name[1:]) / 100}]
        verdicts = [spans("b", 3) | {"origin": "machine"}, spans("m", 0) | {"words": words}]
        return {"id": name, "source": name[0], "output": f"{OUTPUT} {name}", "verdicts": verdicts}

    return assay.study(
        [row(name) for name in ["a50", "a55", "a40", "b30", "c80", "d99", "e98", "f01", "g97"]]
    )


def queue_doubts(assay, study, count, *flags, scorer="m", status=0):
    return assay.run(
        "plan", study, "spans", f"--option=uncertain={scorer}", f"--sample={count}", *flags, status=status
    )


def test_the_least_sure_come_first_and_sources_take_turns(assay, doubted):
    assert "3 items (3 queued by uncertainty)" in queue_doubts(assay, doubted, 3).stdout
    assert [entry["id"] for entry in entries(assay, doubted)] == ["a50", "b30", "c80"]


def test_what_is_labelled_or_planned_is_passed_over(assay, doubted):
    judge(assay, doubted, {"b30": 3})
    queue_doubts(assay, doubted, 1, "--ref=p")
    queue_doubts(assay, doubted, 1, "--ref=p")
    assert [entry["id"] for entry in entries(assay, doubted)] == ["a50", "c80"]
    queue_doubts(assay, doubted, 50)
    assert "labelled or planned already" in queue_doubts(assay, doubted, 1, status=1).stderr


@pytest.mark.parametrize("rater", ["p", "gold"])
def test_imported_labels_are_passed_over_and_stay_in_the_sample(assay, doubted, rater):
    judge(assay, doubted, {"a50": 3, "b30": 0}, rater)
    queue_doubts(assay, doubted, 50)
    assert {entry["id"] for entry in entries(assay, doubted)} == {
        "a55",
        "a40",
        "c80",
        "d99",
        "e98",
        "f01",
        "g97",
    }
    assert rate(assay, doubted, rater)[0]["sample"] == 2


def test_a_disputed_item_that_is_labelled_gives_way_to_the_next(assay, study):
    judge(assay, study, {"o9": 3, "o7": 0})
    assert "labelled already (by p)" in queue(assay, study, "--where=id:o9", status=1).stderr
    queue(assay, study, "--sample=2")
    assert [entry["id"] for entry in entries(assay, study)] == ["o8", "o6"]
    assert rate(assay, study)[0]["sample"] == 2


def test_only_labels_from_before_the_queue_stay_in_the_sample(assay, study):
    judge(assay, study, {"o9": 3})
    queue(assay, study, "--sample=2", "--annotators=q")
    assert [entry["id"] for entry in entries(assay, study)] == ["o9", "o8"]
    judge(assay, study, {"o8": 3})
    judge(assay, study, {"o9": 3, "o3": 3}, "q")
    assert [rate(assay, study, ref)[0]["sample"] for ref in "pq"] == [1, 1]
    queue(assay, study, "--sample=2", "--annotators=r", "--option=fresh=true")
    assert [rate(assay, study, ref)[0]["sample"] for ref in "pq"] == [1, 1]


def test_the_corrected_rate_leaves_the_uncertain_out(assay, doubted):
    queue_doubts(assay, doubted, 2)
    judge(assay, doubted, {"a50": 15, "b30": 15, "d99": 3})
    row, notes = rate(assay, doubted)
    assert row["sample"] == 1
    assert "no random sample" in notes


@pytest.mark.parametrize(("scorer", "message"), [("verifier", "assay score"), ("b", "probabilities from b")])
def test_uncertainty_needs_stored_probabilities(assay, doubted, scorer, message):
    assert message in queue_doubts(assay, doubted, 1, scorer=scorer, status=1).stderr
