"""The lexical scorer, through the line protocol."""

import json
import random

import pytest

SOURCE = "The Harwick bridge opened in 1932, after 8 years of work. It carries trams and costs 1,200 a day."


def ask(assay, requests, *arguments):
    lines = "".join(json.dumps(request) + "\n" for request in requests)
    replies = assay.run("worker", "lexical", *arguments, stdin=lines).stdout
    return [json.loads(line) for line in replies.split("\n")[:-1]]


def judge(assay, output, *arguments, source=SOURCE, **more):
    return ask(assay, [{"source": source, "output": output, **more}], *arguments)[0]


def cut(text, place):
    return text[place["start"] : place["end"]]


def test_a_faithful_output_has_no_spans(assay):
    output = "1. The bridge opens in 1932.\n2. It is carrying a tram, costing 1200 a day."
    verdict = judge(assay, output)
    assert verdict["spans"] == []
    assert verdict["score"] < 0.5
    evidence = {cut(output, word): cut(SOURCE, word["evidence"][0]) for word in verdict["words"]}
    assert [evidence[word] for word in ("opens", "tram", "1200")] == ["opened", "trams", "1,200"]


@pytest.mark.parametrize("number", ["1923", "1200"])
def test_another_number_in_the_same_place_is_a_conflict(assay, number):
    output = f"The bridge opened in {number}."
    (span,) = judge(assay, output)["spans"]
    assert (cut(output, span), span["label"]) == (number, "conflict")
    assert span["reason"] == f"{number}, but the input says 1932"
    assert cut(SOURCE, span["evidence"][0]) == "1932"


def test_an_invented_name_points_at_where_support_would_stand(assay):
    output = "The Selby bridge opened in 1932."
    (span,) = judge(assay, output)["spans"]
    assert (cut(output, span), span["label"]) == ("Selby", "baseless")
    assert "Selby" in span["reason"]
    assert cut(SOURCE, span["evidence"][0]) == "Harwick"


def test_neighbours_choose_between_equal_words(assay):
    source = "The red boat sank. The blue boat won the race."
    verdict = judge(assay, "A blue boat won.", source=source)
    assert verdict["words"][2]["evidence"][0]["start"] == source.rindex("boat")


def test_the_threshold_decides_the_spans(assay):
    output = "It carries trams. Painters adore its silhouette."
    assert [cut(output, span) for span in judge(assay, output)["spans"]] == ["Painters adore its silhouette"]
    assert judge(assay, output, "--option", "threshold=0")["spans"] == []


@pytest.mark.parametrize(
    ("lang", "source", "output", "wrong"),
    [
        ("ja", "😀その橋は1932年に開通した。", "😀橋は1923年に開通した。", "1923"),
        ("ar", "افتتح الجسر عام ١٩٣٢", "افتتح الجسر عام ١٩٢٣", "١٩٢٣"),
        ("fi", "Silta avattiin vuonna 1932.", "Silta avattiin vuonna 1923.", "1923"),
    ],
)
def test_other_languages(assay, lang, source, output, wrong):
    (span,) = judge(assay, output, source=source, lang=lang)["spans"]
    assert (cut(output, span), span["label"]) == (wrong, "conflict")


def test_each_request_gets_one_reply(assay):
    requests = [{"id": "a", "output": "Yes."}, [], {"id": "c", "source": "Yes.", "output": ""}]
    skipped, failed, empty = ask(assay, requests)
    assert skipped == {"id": "a", "skip": "no source"}
    assert "object" in failed["error"]
    assert empty == {"id": "c", "spans": [], "score": 0}


def test_any_text_gives_ordered_words_with_ranked_evidence(assay):
    generator = random.Random(1)
    pieces = ["the", "Bridge", "bridges", "12", "3.5", "1,000", ".", "\n", "橋", "😀", "\0", "جسر", "it's"]

    def text():
        return " ".join(generator.choices(pieces, k=generator.randrange(150)))

    requests = [{"source": "word " + text(), "output": text()} for _ in range(60)]
    for request, verdict in zip(requests, ask(assay, requests), strict=True):
        for places in (verdict["spans"], verdict.get("words", [])):
            ends = [0, *(place[key] for place in places for key in ("start", "end")), len(request["output"])]
            assert ends == sorted(ends)
        for word in verdict.get("words", []):
            scores = [place["score"] for place in word["evidence"]]
            assert 0 <= word["support"] == round(word["support"], 4) <= 1
            assert 1 <= len(scores) <= 3
            assert scores == sorted(scores, reverse=True)
            assert all(cut(request["source"], place).strip() for place in word["evidence"])
