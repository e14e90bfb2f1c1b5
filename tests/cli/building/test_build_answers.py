"""`assay build STUDY answers`, against a mock, and the rate of what it wrote."""

import json

import pytest
from support.llm import add_endpoint, asked, chat, refusal, sent
from support.server import Reply

SOURCE = "The mill opened in 1932."
ROWS = [
    {
        "id": "a1",
        "lang": "en",
        "source": SOURCE,
        "question": "When?",
        "output": "Old.",
        "meta": {"model": "x"},
    },
    {"id": "a2", "lang": "en", "source": SOURCE, "question": "When?", "output": "Older."},
    {"id": "b", "lang": "de", "source": "Die Mühle steht.", "output": "Alt.", "prompt": "Fasse zusammen."},
    {
        "id": "c",
        "lang": "en",
        "source": "The weir is low.",
        "output": "Low.",
        "split": "test",
        "quality": "ok",
    },
    {"id": "q", "kind": "question", "lang": "en", "question": "What is tin?", "references": ["a metal"]},
]


def respond(request):
    text = asked(request)
    if "rude" in text:
        return refusal()
    if "endless" in text:
        return chat("And so", finish="length")
    return chat(f"{sent(request)['model']} says so")


@pytest.fixture
def server(assay, serve):
    server = serve(respond)
    add_endpoint(assay, server.url, "a")
    add_endpoint(assay, server.url, "b")
    assay.run("import", "s.assay", assay.write("old.jsonl", ROWS))
    return server


def build(assay, *arguments, status=0):
    return assay.run("build", "s.assay", "answers", "--model", "@a", *arguments, status=status)


def questions(assay, *texts):
    return assay.write("questions.jsonl", [{"question": text} for text in texts])


def answers(assay):
    return [item for item in assay.items("s.assay") if "generated_with" in item.get("meta", {})]


def test_each_model_answers_each_distinct_prompt_once(assay, server):
    build(assay, "--model", "@b")
    items = {(item["meta"]["model"], item["meta"]["from"]): item for item in answers(assay)}
    assert set(items) == {(model, f"old/{origin}") for model in "ab" for origin in ["a1", "b", "c", "q"]}
    first = items["b", "old/a1"]
    assert (first["kind"], first["source"], first["question"]) == ("output", SOURCE, "When?")
    assert first["output"] == "b-model says so" and not first.get("verdicts")
    assert SOURCE in first["prompt"] and "When?" in first["prompt"] and "Old" not in first["prompt"]
    assert (items["a", "old/b"]["lang"], items["a", "old/b"]["prompt"]) == ("de", "Fasse zusammen.")
    assert items["a", "old/c"]["meta"]["split"] == "test" and "quality" not in items["a", "old/c"]["meta"]
    assert items["a", "old/q"]["references"] == ["a metal"]
    bodies = [sent(request) for request in server.requests]
    assert len(bodies) == 8 and not any("a metal" in asked(request) for request in server.requests)
    assert {(body["max_tokens"], body["temperature"], len(body["messages"])) for body in bodies} == {
        (512, 0, 1)
    }


def test_refusals_are_dropped_and_cut_answers_kept(assay, server):
    said = build(assay, questions(assay, "Be rude?", "Be endless?", "Be brief?")).stdout
    for line in ["@a answered 2 of 3 prompts", "kept 1: cut off", "dropped 1: the model refused"]:
        assert line in said
    assert [(item["output"], item["meta"].get("cut_off")) for item in answers(assay)] == [
        ("And so", True),
        ("a-model says so", None),
    ]


def test_a_dry_run_sends_and_adds_nothing(assay, server):
    assert "@a would be asked 2 of 2 prompts" in build(assay, "--dry-run", "--option", "count=2").stdout
    assert not server.requests and not answers(assay)


def test_it_goes_on_after_a_failure(assay, serve):
    is_down = [True]
    server = serve(lambda r: Reply("no", status=400) if is_down and "Q 30?" in asked(r) else chat("Yes."))
    add_endpoint(assay, server.url, "a", concurrency=1)
    file = questions(assay, *(f"Q {n}?" for n in range(32)))
    build(assay, file, status=1)
    assert len(answers(assay)) == 24
    is_down.clear()
    assert "skipped 24: already in the set" in build(assay, file).stdout
    assert len({item["question"] for item in answers(assay)}) == len(answers(assay)) == 32


def test_other_settings_need_another_set(assay, server):
    build(assay)
    assert "--set" in build(assay, "--option", "max_tokens=9", status=1).stderr
    assert "4 items added" in build(assay, "--option", "max_tokens=9", "--set", "short").stdout


def test_what_cannot_be_asked_is_an_error(assay, server):
    assert "--model @NAME" in assay.run("build", "s.assay", "answers", status=2).stderr
    assert "no endpoint" in build(assay, "--model", "gpt2", status=2).stderr
    assert "no item with a question" in build(assay, "--where", "lang:fr", status=1).stderr


def test_the_rate_is_by_model_and_language(assay, server):
    build(assay, "--model", "@b")
    marks = {"de": [{"start": 0, "end": 1}], "en": []}
    rows = [
        {"id": item["id"], "verdicts": [{"rater": "d", "task": "spans", "spans": marks[item["lang"]]}]}
        for item in answers(assay)
    ]
    assay.run("import", "s.assay", assay.write("marks.jsonl", rows), "--set", "answers")
    said = assay.run("report", "s.assay", "rate", "--by", "model,lang", "--format", "json").stdout
    rates = {row["group"]: (row["tokens"], row["rate"]) for row in json.loads(said)["rows"]}
    assert rates == {
        "all": (32, 0.0625),
        **{f"{model}, de": (4, 0.25) for model in "ab"},
        **{f"{model}, en": (12, 0) for model in "ab"},
    }
    assert "lnag" in assay.run("report", "s.assay", "rate", "--by", "model,lnag", status=1).stderr


def test_a_files_context_is_sent_and_its_usual_names_are_known(assay, server):
    table = f"User Input,Context,Ground Truth,Answer,Language\nWhy then?,{SOURCE},Water.,A guess.,de\n"
    (assay.folder / "q.csv").write_text(table)
    cited = assay.write("q.jsonl", [{"question": "Where?", "source": "wikipedia"}])
    assay.run("build", "new.assay", "answers", "q.csv", cited, "--model", "@a")
    first, second = assay.items("new.assay")
    assert (first["source"], first["references"], first["lang"]) == (SOURCE, ["Water."], "de")
    assert "source" not in second and sum(SOURCE in asked(request) for request in server.requests) == 1
