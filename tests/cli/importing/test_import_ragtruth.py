"""RAGTruth's layout, on made-up rows."""

import pytest

PASSAGES = "passage 1:Crème is whipped cold. See passage 2: below.\n\npassage 2:It takes 5 minutes.\n\n"
SHOP = {
    "name": "Corner Oven",
    "hours": None,
    "attributes": {"WiFi": False, "Parking": {"lot": True}, "Music": {}},
    "stars": 4.5,
    "reviews": [{"stars": 5, "text": "Warm.\nCheap."}, {"stars": 1, "text": ""}],
}
SHOP_TEXT = """\
name: Corner Oven
hours: null
attributes:
  WiFi: false
  Parking:
    lot: true
  Music: {}
stars: 4.5
reviews:
  - stars: 5
    text: Warm.
Cheap.
  - stars: 1
    text: \"\""""
SOURCES = [
    {
        "source_id": "1",
        "task_type": "Summary",
        "source": "News",
        "source_info": "Rain fell.",
        "prompt": "Sum up",
    },
    {"source_id": 2, "task_type": "QA", "source_info": {"question": "how long", "passages": PASSAGES}},
    {"source_id": "3", "task_type": "Data2txt", "source_info": SHOP},
]
LABELS = [
    {
        "start": 0,
        "end": 4,
        "text": "Snow",
        "label_type": "Evident Conflict",
        "meta": "rain",
        "due_to_null": False,
    },
    {"start": 0, "end": 15, "text": "Snow fell today", "label_type": "Subtle Baseless Info", "meta": None},
]
RESPONSES = [
    {
        "id": "10",
        "source_id": 1,
        "model": "m1",
        "temperature": 0.7,
        "labels": LABELS,
        "response": "Snow fell today.",
    },
    {"id": 11, "source_id": "2", "labels": [], "response": "Five minutes."},
    {"id": "12", "source_id": "3", "response": "It has WiFi."},
]


@pytest.fixture
def corpus(assay):
    assay.write("ragtruth/source_info.jsonl", SOURCES)
    assay.write("ragtruth/response.jsonl", RESPONSES)
    return assay


def test_each_task_keeps_its_texts_labels_and_metadata(corpus):
    assert '1 response without "labels"' in corpus.run("import", "s.assay", "ragtruth").stderr
    summary, answer, shop = corpus.items("s.assay")
    assert [summary[key] for key in ("id", "lang", "source", "prompt")] == [
        "10",
        "en",
        "Rain fell.",
        "Sum up",
    ]
    assert summary["meta"] == {
        "task_type": "Summary",
        "source": "News",
        "model": "m1",
        "temperature": 0.7,
        "source_id": "1",
    }
    assert summary["verdicts"][0]["rater"] == "gold"
    assert summary["verdicts"][0]["spans"] == [
        {
            "start": 0,
            "end": 4,
            "label": "conflict",
            "fine_label": "Evident Conflict",
            "reason": "rain",
            "due_to_null": False,
        },
        {"start": 0, "end": 15, "label": "baseless", "fine_label": "Subtle Baseless Info"},
    ]
    assert (answer["question"], answer["source"]) == ("how long", PASSAGES)
    assert [PASSAGES[p["start"] : p["end"]] for p in answer["source_passages"]] == PASSAGES.split("\n\n")[:2]
    assert answer["verdicts"][0]["spans"] == []
    assert shop["source"] == SHOP_TEXT and "verdicts" not in shop


@pytest.mark.parametrize("names", [["response"], ["response", "source_info"], ["source_info", "response"]])
def test_naming_the_files_is_the_same_as_naming_the_folder(corpus, names):
    corpus.run("import", "folder.assay", "ragtruth")
    corpus.run("import", "s.assay", *(f"ragtruth/{name}.jsonl" for name in names))
    assert corpus.export("s.assay") == corpus.export("folder.assay")


def test_each_file_asks_for_the_other(assay):
    assert (
        "response.jsonl" in assay.run("import", "s.assay", assay.write("a.jsonl", SOURCES), status=1).stderr
    )
    assert (
        "source_info.jsonl"
        in assay.run("import", "s.assay", assay.write("b.jsonl", RESPONSES), status=1).stderr
    )
    assert "3 items added" in assay.run("import", "s.assay", "b.jsonl", "a.jsonl").stdout


def test_faults_are_named_in_the_file_that_has_them(corpus):
    sources = [
        {**SOURCES[2], "source": "Yelp", "source_info": None},
        *SOURCES[:2],
        {**SOURCES[0], "source_info": "Other."},
    ]
    corpus.write("ragtruth/source_info.jsonl", sources)
    corpus.write(
        "ragtruth/response.jsonl", [{**RESPONSES[0], "response": "Hail fell today."}, *RESPONSES[1:]]
    )
    warnings = corpus.run("import", "s.assay", "ragtruth", "--skip-bad").stderr
    assert 'source_info.jsonl:1: "source_info" must be' in warnings
    assert "source_info.jsonl:4: the source_id 1 occurs twice" in warnings
    assert 'response.jsonl:1: span 0-4 covers "Hail" but quotes "Snow"' in warnings
    assert "response.jsonl:3: no source has the source_id 3" in warnings
    assert [item["id"] for item in corpus.items("s.assay")] == ["11"]
