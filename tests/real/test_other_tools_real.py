"""Real files of other annotation tools land on the right words, and RAGTruth survives each export."""

import json

import pytest


def marked(assay, path, rater):
    assay.run("import", "s.assay", path)
    return [
        sorted((item["output"][s["start"] : s["end"]], s["label"]) for s in verdict["spans"])
        for item in assay.items("s.assay")
        for verdict in item["verdicts"]
        if verdict["rater"] == rater
    ]


def test_label_studio(assay, data):
    folder = data("annotation-tools") / "label-studio"
    assert marked(assay, folder / "export_labels_relation.json", "annotator-1") == [
        [("27 ", "Datetime"), ("Jerusalem", "Organization")]
    ]
    [predicted] = marked(assay, folder, "two")
    assert [words for words, _ in predicted] == ["27", "Easter", "Jerusalem", "Passover", "the weekend"]
    [choice] = assay.verdicts("s.assay", "annotator@example.org")
    assert choice["task"] == "uri_selection" and choice["label"].startswith("Yes")
    for name in ["ranker_buckets_annotation.json", "ranker_legacy_annotation.json"]:
        assert "has no text" in assay.run("import", "s.assay", folder / name, status=1).stderr


def test_doccano(assay, data):
    assert marked(assay, data("annotation-tools") / "doccano", "gold") == [
        [
            ("Google", "ORG"),
            ("Larry Page", "PERSON"),
            ("September 4, 1998", "DATE"),
            ("Sergey Brin", "PERSON"),
        ],
        [("EU", "ORG"), ("German", "MISC")],
        [("Peter Blackburn", "PERSON")],
        [("Obama", "PERSON")],
    ]


@pytest.mark.parametrize("name", ["ner_manual_first20.jsonl", "rel_manual_es.jsonl"])
def test_prodigy_spans_cover_their_tokens(assay, data, name):
    path = data("annotation-tools") / "prodigy" / name
    rows = [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]

    def words(row, span):
        return row["text"][
            row["tokens"][span["token_start"]]["start"] : row["tokens"][span["token_end"]]["end"]
        ]

    assert marked(assay, path, "gold") == [
        sorted((words(row, span), span["label"]) for span in row.get("spans", [])) for row in rows
    ]
    kept = sum(len(s.get("relations", [])) for v in assay.verdicts("s.assay", "gold") for s in v["spans"])
    assert kept == sum(len(row.get("relations", [])) for row in rows)


def test_brat(assay, data):
    folder = data("annotation-tools") / "brat"
    lines = [line.split("\t") for line in (folder / "000-introduction.ann").read_text().splitlines()]
    quoted = sorted((line[2], line[1].split()[0]) for line in lines if line[0].startswith("T"))
    assert marked(assay, folder, "gold") == [quoted] and len(quoted) == 7


def test_ragtruth_comes_back_from_each_layout(assay, data):
    def view(study, *where):
        return [
            (i["uid"], [(s["start"], s["end"], s["label"]) for s in i["verdicts"][0]["spans"]])
            for i in assay.items(study, *where)
        ]

    where = ["--where", "split:train"]
    assay.run("import", "s.assay", data("ragtruth"))
    before = view("s.assay", *where)
    assert len(before) > 300
    for layout, path in [("label-studio", "a.json"), ("doccano", "b.jsonl"), ("ragtruth", "c/")]:
        assay.run("export", "s.assay", *where, "--format", layout, "-o", path)
        assay.run("import", f"{layout}.assay", path)
        assert view(f"{layout}.assay") == before
