"""RAGTruth and two detectors' predictions, checked against their own files."""

import json


def rows(path):
    with open(path, encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def test_ragtruth_has_its_spans_on_the_quoted_text(assay, data):
    assay.run("import", "s.assay", data("ragtruth"))
    items = assay.items("s.assay")
    marked = {i["id"]: [i["output"][s["start"] : s["end"]] for s in i["verdicts"][0]["spans"]] for i in items}
    assert (len(items), sum(map(len, marked.values()))) == (2103, 1195)
    responses = rows(data("ragtruth") / "response.jsonl")
    assert marked == {row["id"]: [label["text"] for label in row["labels"]] for row in responses}
    assert {s["label"] for item in items for s in item["verdicts"][0]["spans"]} == {"conflict", "baseless"}
    assert {len(item["source_passages"]) for item in items if item["meta"]["task_type"] == "QA"} == {3}


def test_both_detectors_join_and_the_study_comes_back_the_same(assay, data):
    assay.run("import", "s.assay", data("ragtruth-predictions"), data("ragtruth"))
    items = assay.items("s.assay")
    for rater in ("modernbert-base", "modernbert-large"):
        found = {
            item["id"]: [[span["start"], span["end"]] for span in verdict["spans"]]
            for item in items
            for verdict in item["verdicts"]
            if verdict["rater"] == rater
        }
        assert len(found) == 1712
        assert found == {
            r["id"]: r["pred_spans"] for r in rows(data("ragtruth-predictions") / f"{rater}.jsonl")
        }
    assay.run("export", "s.assay", "-o", "first.jsonl")
    assay.run("import", "copy.assay", "first.jsonl")
    assert assay.run("export", "copy.assay").stdout == (assay.folder / "first.jsonl").read_text(
        encoding="utf-8"
    )
