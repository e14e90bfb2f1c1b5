"""The `nli` scorer on tiny random checkpoints: its chances, its clauses and its premises."""

import json
import random
import re

import pytest
from support.aligners import VERIFIER_MODEL, check_inferences, copy_model, expectations, replies, texts

NLI = "nli:three-way"
CAFE = {
    "name": "Heron Cafe",
    "hours": {"Monday": "8:0-17:30"},
    "attributes": {"Parking": {"valet": False}, "OutdoorSeating": True, "WiFi": "no", "Music": None},
    "reviews": [{"review_text": "We came for the scones. The queue was long."}],
}
OUTLINE = """name: Heron Cafe
hours:
  Monday: 8:0-17:30
attributes:
  Parking:
    valet: false
  OutdoorSeating: true
  WiFi: no
  Music: null
reviews:
  - review_text: We came for the scones. The queue was long."""


@pytest.fixture(autouse=True)
def folder(assay):
    return copy_model(assay, "three-way")


def relabel(folder, *labels):
    config = json.loads((folder / "config.json").read_text())
    config["id2label"] = dict(enumerate(labels))
    config.pop("label2id", None)
    (folder / "config.json").write_text(json.dumps(config))


def pairs(reply):
    """The hypothesis and the premise of each span, which its reason quotes."""
    pattern = re.compile('"(.*)" (?:goes against|does not follow from) "(.*)"')
    return [pattern.fullmatch(span["reason"]).groups() for span in reply["spans"]]


def read(assay, source, output, *options):
    return replies(assay, NLI, [{"source": source, "output": output}], "threshold=1", *options)[0]


def test_chances_are_transformers_also_for_a_premise_in_windows(assay):
    check_inferences(assay, NLI, expectations("three-way"))


def test_a_two_way_model_gives_spans_without_a_type(assay):
    copy_model(assay, "two-way")
    check_inferences(assay, "nli:two-way", expectations("two-way"))
    [reply] = replies(assay, "nli:two-way", [{"source": "It rains.", "output": "Bees hum."}], "threshold=1")
    assert [span.get("label") for span in reply["spans"]] == [None]


@pytest.mark.parametrize("label", ["neutral", "entailment", "contradiction"])
def test_support_and_type_follow_from_the_chances(assay, label):
    case = expectations("three-way")[1]
    other = "neutral" if label == "entailment" else "entailment"
    reply = read(
        assay,
        case["source"],
        case["output"],
        "precision=float",
        f"contradiction={label}",
        f"entailment={other}",
    )
    yes, no, word = case["chances"][other], case["chances"][label], reply["words"][0]
    assert 0.15 < word["coverage"] < 1
    assert word["support"] == pytest.approx(yes + (1 - yes - no) * word["coverage"], abs=5e-4)
    assert [span["label"] for span in reply["spans"]] == ["conflict" if no > 0.5 else "baseless"]
    assert reply["score"] == reply["spans"][0]["score"] == pytest.approx(1 - word["support"])


def test_clauses_stand_alone_and_framing_is_not_judged(assay):
    output = (
        "Sure! Here is a summary:\nWhat is it?\n"
        "1. According to passage 2, the mill opened in 1901, but the wheel came much later (passage 1).\n"
        "The mill grinds local rye and is open every Sunday; tours cost $5 a head.\n"
        "The wheel, which the county paid for, is made of oak.\n"
        "The passages do not name the miller."
    )
    reply = read(assay, "The river floods.", output)
    assert [hypothesis for hypothesis, _ in pairs(reply)] == [
        "The mill opened in 1901.",
        "The wheel came much later.",
        "The mill grinds local rye.",
        "It is open every Sunday.",
        "Tours cost $5 a head.",
        "The wheel, which the county paid for, is made of oak.",
    ]
    assert texts(output, reply["spans"])[3] == "is open every Sunday"
    assert reply["words"][0] == {"start": 0, "end": 4, "support": 1}
    assert len(read(assay, "The river floods.", output, "unit=sentence")["spans"]) == 3


def test_premises_are_the_sentences_that_together_hold_the_clause(assay):
    source = "passage 1:Its wheel is oak. Swans nest nearby. The stone mill opened in 1901. Tea is served."
    output = "The stone mill with an oak wheel opened in 1902."
    reply = read(assay, source, output)
    assert pairs(reply) == [(output, "Its wheel is oak. The stone mill opened in 1901.")]
    assert texts(source, reply["spans"][0]["evidence"]) == ["The stone mill opened in 1901."]
    assert texts(source, reply["words"][0]["evidence"])[1] == "Its wheel is oak."
    assert pairs(read(assay, source, output, "premise_words=6")) == [
        (output, "The stone mill opened in 1901.")
    ]


@pytest.mark.parametrize("source", [OUTLINE, json.dumps(CAFE), json.dumps(CAFE, indent=2), repr(CAFE)])
def test_a_records_fields_become_sentences(assay, source):
    output = (
        "Valets wait. Seats are outdoors. Wi-Fi works. Music plays. Mondays suit. Herons fly. Queues form."
    )
    reply = read(assay, source, output)
    assert [premise for _, premise in pairs(reply)] == [
        "It has no valet parking.",
        "It has outdoor seating.",
        "It has no WiFi.",
        "Nothing is known about music.",
        "It is open on Monday from 8:00 AM to 5:30 PM.",
        "The name is Heron Cafe.",
        "The queue was long.",
    ]
    assert re.fullmatch(r"valet\W+[Ff]alse", texts(source, reply["spans"][0]["evidence"])[0])


def test_a_tables_rows_are_spelt_out_with_their_headers(assay):
    source = "Plans:\n| Plan | Price |\n|---|---|\n| Basic | $10 |\n| **Team** | $35 |\nTax is extra."
    reply = read(assay, source, "Team is dear. Tax applies.")
    assert [premise for _, premise in pairs(reply)] == ["Plan: Team; Price: $35.", "Tax is extra."]
    assert texts(source, reply["spans"][0]["evidence"]) == ["Team** | $35"]


def test_any_text_gives_a_verdict_that_a_study_takes(assay):
    draw = random.Random(7)
    pieces = [
        *"{}[]\"':,;.\n\\-()",
        " ",
        ": ",
        "key",
        "a_b",
        "true",
        "9:0-5:0",
        "橋",
        "🚀é",
        " and is ",
        ", which ",
    ]
    pieces += ["passage 1:", " the mill ", "\r\n  "]

    def text(opening):
        return opening + "".join(draw.choices(pieces, k=draw.randrange(60)))

    rows = [
        {"id": f"o{i}", "source": text(draw.choice(["{'k': v", "a: b\nc:\n d: "])), "output": text("x")}
        for i in range(150)
    ]
    study = assay.study([*rows, {"id": "long", "source": "word " * 900, "output": "swan " * 400}])
    assay.run("score", study, NLI, "--option", "threshold=1", "--option", "unit=sentence", "--as", "whole")
    assay.run("score", study, NLI, "--as", "n")
    verdicts = assay.verdicts(study, "n")
    assert len(verdicts) == 151
    assert all(0 <= word["support"] <= 1 for verdict in verdicts for word in verdict["words"])
    assert "contradiction" in verdicts[-1]["words"][0]


def test_an_item_without_a_source_is_declined(assay):
    found = replies(assay, NLI, [{"output": "It rains."}, {"source": "…", "output": "It rains."}])
    assert found[0]["skip"] == "no source" and found[1]["spans"][0]["reason"] == "the source is empty"


def test_a_model_or_labels_that_will_not_do_are_explained(assay, folder):
    study = assay.study([{"source": "It rains.", "output": "It pours."}])
    relabel(folder, "LABEL_0", "LABEL_1", "LABEL_2")
    assert "--option entailment=LABEL" in assay.run("score", study, NLI, status=2).stderr
    assert "LABEL_1" in assay.run("score", study, NLI, "--option=entailment=LABEL1", status=2).stderr
    both = ["--option=entailment=LABEL_1", "--option=contradiction=LABEL_1"]
    assert "cannot mean both" in assay.run("score", study, NLI, *both, status=2).stderr
    assay.run("score", study, NLI, both[0])
    config = folder / "config.json"
    config.write_text(config.read_text().replace("ForSequence", "ForToken"))
    assert "no head that classifies a pair" in assay.run("score", study, NLI, status=1).stderr
    assert f"assay model get {VERIFIER_MODEL}" in assay.run("score", study, "nli", status=1).stderr
