"""The shared step that finds what in an output is a claim."""

import json
import random
import subprocess

import pytest
from support.assay import BUILD


def read_all(rows):
    lines = "".join(json.dumps(row) + "\n" for row in rows)
    result = subprocess.run(
        [BUILD / "tests/drivers/assertions"], input=lines, capture_output=True, text=True, check=True
    )
    return [json.loads(line) for line in result.stdout.split("\n") if line]


def read(output, **more):
    return read_all([{"output": output, **more}])[0]


@pytest.mark.parametrize(
    ("output", "texts"),
    [
        ("It opens at **9 am** [1]. It costs `$5`【4:0†source】.", ["It opens at 9 am.", "It costs $5."]),
        ("<think>\nMaybe 10? No.\n</think>\nIt opens at 9.", ["It opens at 9."]),
        ("Maybe 10.</think>It opens at 9.", ["It opens at 9."]),
        ("## Hours\n**Good to know**\nSee [the map](https://a.example/1).", ["See the map."]),
        ("Run it twice.\n\n```sh\nmake all\n```", ["Run it twice."]),
        ("The box holds:\n- a cable\n- two plugs", ["The box holds: a cable.", "The box holds: two plugs."]),
        (
            "Plans:\n| Plan | Price |\n|---|---|\n| Pro | $49 |\nTax is extra.",
            ["Plan: Pro; Price: $49.", "Tax is extra."],
        ),
        ('{"city": "Oslo", "kind": "short_answer"}', ["City: Oslo."]),
        ("It opened in 1932.\n\nSources:\n- [1] The guide", ["It opened in 1932."]),
        ("I don't know, but it may be 1923.", ["It may be 1923."]),
        ("The fee is $5, but the guide doesn't say when it is due.", ["The fee is $5."]),
        ("Here's the catch: it costs extra.", ["It costs extra."]),
        ("By the data, it doesn't offer Wi-Fi.", ["It doesn't offer Wi-Fi."]),
        ("The plan doesn't include support.", ["The plan doesn't include support."]),
        ('She said, "I don\'t know him."', ['She said, "I don\'t know him."']),
        ("Check with a doctor after 3 days.", ["Check with a doctor after 3 days."]),
        ("It fell (by 2) in [2019].", ["It fell (by 2) in [2019]."]),
    ],
)
def test_a_claim_is_worded_to_stand_alone(output, texts):
    assert [claim["text"] for claim in read(output)] == texts


def test_courtesies_advice_disclaimers_and_refusals_are_no_claims():
    outputs = {
        "en": [
            "Sure! Great question. Here is a summary in 50 words:",
            "Let me know if you'd like the 2024 figures. Shall I go on?",
            "*This isn't medical advice; please talk to your doctor.*",
            "The report doesn't give a reason, so you may want to ask them.",
            "I'm sorry, but the provided context does not contain information about parking.",
            "<think>It may be 1932",
        ],
        "de": ["Dazu enthält der Kontext leider keine Informationen."],
        "fr": ["Le document ne précise pas le prix."],
        "es": ["Lo siento, no tengo información sobre eso."],
        "ru": ["К сожалению, в тексте нет информации об этом."],
        "zh": ["抱歉，根据提供的资料，我无法回答这个问题。"],
        "ja": ["資料には駐車場についての記載がありません。"],
    }
    rows = [{"output": output, "lang": lang} for lang in outputs for output in outputs[lang]]
    assert [row for row, claims in zip(rows, read_all(rows), strict=True) if claims] == []


def test_a_bare_reply_comes_after_the_question():
    (claim,) = read("**Yes.**", question="Are dogs allowed?")
    assert (claim["text"], claim["start"], claim["end"]) == ("Are dogs allowed? Yes.", 2, 5)


def test_markers_go_with_their_claim_and_name_their_passages():
    output = (
        "Ask me [9]? It is red [1][3-5]. It is old.[^2] It is big (passage 2, page 7) [doc4] (Source: a.pdf)."
    )
    assert [[marker["passages"] for marker in claim["markers"]] for claim in read(output)] == [
        [[1], [3, 4, 5]],
        [[2]],
        [[2], [4], []],
    ]


def test_any_text_gives_ordered_claims_that_map_back_to_it():
    draw = random.Random(1)
    pieces = [
        *'|*`#>[](){}":,.?\\\t\r\0😀橋é',
        "\n",
        "\n",
        " ",
        " ",
        "\n- ",
        "\n1. ",
        "\n|---|---|\n",
        "**",
        "[1]",
        "```",
    ]
    pieces += [
        "<br>",
        "&amp;",
        "yes",
        " but ",
        " and is ",
        "I don't know",
        "mill ",
        "wheel turns fast ",
        "12",
        "</think>",
    ]
    outputs = ["".join(draw.choices(pieces, k=draw.randrange(80))) for _ in range(1500)]
    for output, claims in zip(
        outputs, read_all([{"output": o, "question": "Is it?"} for o in outputs]), strict=True
    ):
        clauses = [clause for claim in claims for clause in claim["clauses"]]
        for places in (claims, clauses):
            ends = [0, *(place[key] for place in places for key in ("start", "end")), len(output)]
            assert ends == sorted(ends)
            for place in places:
                assert place["start"] < place["end"]
                pairs = zip(place["text"], place["origins"], strict=True)
                assert all(at < 0 or output[at].lower() == letter.lower() for letter, at in pairs)
