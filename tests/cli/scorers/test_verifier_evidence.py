"""The verifier's evidence by meaning, and its check of citations."""

import json

import pytest
from support.aligners import texts
from support.assay import Assay
from support.verifiers import FLAG_ALL, FLAG_NOTHING, make_model, train_briefly

PASSAGES = [
    "The library stays open until seven each night.",
    "A bicycle costs five each weekday.",
    "The sauna will take twelve tablets.",
]
BICYCLE = "Each weekday a bicycle costs five"


def make_verifier(folder, finding):
    assay = Assay(folder)
    (folder / "tiny").mkdir()
    for name, data in make_model(assay, finding).items():
        (folder / "tiny" / name).write_bytes(data)
    train_briefly(assay, "verifier:tiny")

    def judge(source, output, flags=FLAG_NOTHING, **rest):
        request = json.dumps({"id": "o", "kind": "output", "source": source, "output": output} | rest) + "\n"
        return json.loads(assay.run("worker", "verifier:tiny", "--weights=w", *flags, stdin=request).stdout)

    return judge


@pytest.fixture(scope="module")
def judge(tmp_path_factory):
    """Its model finds no support in any cited passage."""
    return make_verifier(tmp_path_factory.mktemp("doubting"), "neutral")


def first_evidence(source, output, reply):
    return {texts(output, [word])[0]: texts(source, word["evidence"])[0] for word in reply["words"]}


@pytest.mark.parametrize(
    "source",
    [
        "The café will open in June. Each week the library will review hours, water, space and sand.",
        "| library | review |\n|---|---|\n| water | hours |\n| space | sand |",
        '{"library": {"water": "sand", "review": "hours", "June": "space"}}',
    ],
)
def test_a_word_finds_its_synonym_and_nothing_wider(judge, source):
    output = "The plots and the times are under library review."
    found = first_evidence(source, output, judge(source, output))
    assert [found[word] for word in ("plots", "times", "review")] == ["space", "hours", "review"]


def test_a_repeated_word_is_found_in_the_sentence_that_fits(judge):
    source = "The sauna is free in June. The library is free on Friday. The park is free in March."
    output = "On Friday the library is free."
    word = judge(source, output)["words"][-1]
    assert word["evidence"][0]["start"] == source.index("free on")
    scores = [place["score"] for place in word["evidence"]]
    assert scores == sorted(scores, reverse=True)


def sentence_of_evidence(sentences, word):
    return sentences[" ".join(sentences).count(". ", 0, word["evidence"][0]["start"])]


@pytest.mark.parametrize("reason", PASSAGES)
def test_a_bare_reply_points_where_its_reason_does(judge, reason):
    sentences = [part for passage in PASSAGES for part in (passage, "Water and sand are under review.")]
    reply = judge(" ".join(sentences), f"Yes. {reason}", question="Is that so?")["words"][0]
    assert sentence_of_evidence(sentences, reply) == reason


@pytest.mark.parametrize(("subject", "value", "right"), [("sauna", "five", 0), ("library", "twelve", 1)])
def test_a_value_of_another_subject_points_at_the_claims_own(judge, subject, value, right):
    sentences = ["The sauna costs twelve.", "The library costs five."]
    reply = judge(" ".join(sentences), f"The {subject} costs {value}.", question=f"And the {subject}?")
    assert sentence_of_evidence(sentences, reply["words"][-1]) == sentences[right]


def test_a_conflict_points_at_the_phrase_with_its_negation(judge):
    sentence = "From March until June, and after that only each Friday night, there are no free hours."
    source = f"The sauna will take twelve tablets. {sentence}"
    [span] = judge(source, "Free times.", FLAG_ALL)["spans"]
    assert (span["label"], texts(source, span["evidence"])) == ("conflict", ["no free hours"])
    assert "no free hours" in span["reason"]


@pytest.mark.parametrize(
    ("output", "marked"),
    [
        (f"{BICYCLE} [1].", ["[1]"]),
        (f"{BICYCLE} [1][3].", ["[1][3]"]),
        (f"{BICYCLE} [3], and the library stays open until seven [1].", ["[3]"]),
        (f"{BICYCLE} [2].", []),
        (f"{BICYCLE} [1][2].", []),
        (f"{BICYCLE} [1, 2].", []),
        (f"{BICYCLE}.", []),
        (f"{BICYCLE} [1]. The library stays open until seven [0].", []),
        (f"{BICYCLE} [7].", []),
    ],
)
def test_only_a_marker_that_names_the_wrong_passage_is_marked(judge, output, marked):
    spans = judge(PASSAGES, output)["spans"]
    assert texts(output, spans) == marked
    for span in spans:
        assert span["label"] == "citation"
        assert texts("\n\n".join(PASSAGES), span["evidence"]) == [PASSAGES[1]]
        assert "passage 2" in span["reason"]


@pytest.mark.parametrize(
    "source",
    [
        [f"{PASSAGES[0]} {PASSAGES[1]}", PASSAGES[1]],
        [f"[2] {PASSAGES[0]}", f"[1] {PASSAGES[1]}"],
        " ".join(PASSAGES),
    ],
    ids=["both say it", "numbered otherwise", "no passages"],
)
def test_a_marker_that_may_be_right_is_left_alone(judge, source):
    assert judge(source, f"{BICYCLE} [1].")["spans"] == []


def test_a_hallucination_is_not_a_wrong_citation_too(judge):
    spans = judge(PASSAGES, f"{BICYCLE} [1].", FLAG_ALL)["spans"]
    assert spans
    assert "citation" not in {span["label"] for span in spans}


def test_a_passage_that_the_model_accepts_is_not_wrong(tmp_path):
    assert make_verifier(tmp_path, "entailment")(PASSAGES, f"{BICYCLE} [1].")["spans"] == []
