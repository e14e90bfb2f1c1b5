"""FaithBench, Mu-SHROOM, LettuceDetect and quoted strings, checked against their own files."""

import json

import pytest
from support.assay import BINARY
from support.marks import bold_output, letters, open_item
from support.screen import Screen


def rows(*paths):
    return [json.loads(line) for path in paths for line in path.read_bytes().splitlines()]


def ranges(verdict):
    return [[span["start"], span["end"]] for span in verdict["spans"]]


def test_faithbench_has_all_its_spans_and_links(assay, data):
    assay.run("import", "s.assay", data("faithbench"))
    pooled = [span for verdict in assay.verdicts("s.assay", "pooled") for span in verdict["spans"]]
    assert (assay.count("s.assay"), len(pooled), sum("evidence" in s for s in pooled)) == (600, 1693, 730)
    samples = [
        s for path in data("faithbench").glob("*.json") for s in json.loads(path.read_bytes())["samples"]
    ]
    unwanted = [
        a for s in samples for a in s["annotations"] if any(x.startswith("Unwanted") for x in a["label"])
    ]
    assert sum(len(verdict["spans"]) for verdict in assay.verdicts("s.assay", "gold")) == len(unwanted)
    assert "0 items added" in assay.run("import", "s.assay", data("faithbench") / "batch_7.json").stdout


def test_mushroom_needs_no_flag(assay, data):
    assert "95 times" in assay.run("import", "s.assay", data("mushroom")).stderr
    items = assay.items("s.assay")
    assert (len(items), len({item["lang"] for item in items})) == (499, 10)
    gold = {item["id"]: ranges(v) for item in items for v in item["verdicts"] if v["rater"] == "gold"}
    assert gold == {row["id"]: row["hard_labels"] for row in rows(*data("mushroom").glob("*.jsonl"))}


@pytest.mark.parametrize("lang", ["ar", "hi", "zh"])
def test_mushroom_is_highlighted_on_the_right_letters(assay, data, lang):
    path = data("mushroom") / f"mushroom.{lang}-val.v2.extra.jsonl"
    assay.run("import", "s.assay", path)

    def launch(*arguments):
        return Screen([BINARY, *arguments], cwd=assay.folder, env=assay.env, rows=100, cols=160)

    for row in [row for row in rows(path) if row["hard_labels"]][:8]:
        marked = "".join(row["model_output_text"][start:end] for start, end in row["hard_labels"])
        with open_item(launch, "s.assay", row["id"]) as screen:
            assert letters(bold_output(screen)) == letters(marked), row["id"]


def test_lettucedetect_has_a_known_layout_in_every_prompt(assay, data):
    path = data("annotation-tools") / "lettucedetect/ragtruth_sample.json"
    assert assay.run("import", "s.assay", path).stderr == ""
    items, given = assay.items("s.assay"), json.loads(path.read_bytes())
    assert [ranges(i["verdicts"][0]) for i in items] == [
        [[x["start"], x["end"]] for x in r["labels"]] for r in given
    ]
    assert ["question" in item for item in items] == [row["task_type"] == "QA" for row in given]


def test_ragtruths_spans_are_found_again_from_their_quotes(assay, data):
    responses = rows(data("ragtruth") / "response.jsonl")
    quotes = [
        {"id": row["id"], "pred_spans": [x["text"].lower() for x in row["labels"]]} for row in responses
    ]
    assay.run("import", "s.assay", data("ragtruth"), assay.write("quoted.jsonl", quotes))
    assert assay.report("s.assay", "spans")["rows"][0]["f1"] > 0.98
