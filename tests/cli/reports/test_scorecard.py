"""`probe all`, the `accuracy` probe, and the scorecard."""

import random
import re

import pytest
from support.assay import SAMPLES
from support.llm import add_endpoint, asked, chat, completion, refusal, sent
from support.server import Reply
from support.subject import tiny_model

MASKED = "bert-worded-masked"
ITEMS = SAMPLES / "probes/items.jsonl"


def question(number, reply=None, references=("1932",), lang="en", rater="m"):
    verdicts = (
        [] if reply is None else [{"rater": rater, "task": "accuracy", "type": "probe", "reply": reply}]
    )
    return {
        "id": f"q{number}",
        "kind": "question",
        "lang": lang,
        "question": f"When did bridge {number} open?",
        "source": f"Bridge {number} opened in 1932.",
        "references": list(references),
        "verdicts": verdicts,
    }


def answering(text):
    """A server like llama.cpp's, which ignores `echo`."""
    token = {"tokens": ["x"], "token_logprobs": [-1.0], "top_logprobs": [{"x": -1.0}], "text_offset": [0]}
    return lambda request: completion("x", logprobs=token) if "prompt" in sent(request) else chat(text)


def steps(result):
    return dict(re.findall(r"^  ([a-z-]+) +(.*)", result.stdout, re.MULTILINE))


@pytest.fixture
def probed(assay, serve):
    study = assay.study([question(n, lang=("en", "de")[n % 2]) for n in range(6)])
    assay.run("import", study, ITEMS)
    servers = [serve(answering(text)) for text in ("It opened in 1932.", "It opened in 1871.")]
    add_endpoint(assay, servers[0].url, name="right")
    add_endpoint(assay, servers[1].url, name="wrong")
    return study, servers, assay.run("probe", study, "all", "--model=@right", "--model=@wrong")


def test_accuracy_on_a_worked_example(assay):
    rows = [
        question(1, "1932"),
        question(2, "In 1932."),
        question(3, "19320"),
        question(4, ""),
        question(5, "the VESSA river", ["Tarn", "Vessa River"]),
        question(6, "river Vessa", ["Vessa River"]),
    ]
    (row,) = assay.report(assay.study(rows), "accuracy")["rows"]
    assert (row["n"], row["unfit"]) == (6, 1)
    assert (row["accuracy"], row["exact"], row["f1"]) == pytest.approx((3 / 6, 2 / 6, (3 + 2 / 3) / 6))


def test_a_refusal_is_wrong_and_the_source_can_be_withheld(assay, serve):
    study = assay.study([question(1), question(2, references=[])])
    server = serve(lambda request: chat("1932") if "opened in" in asked(request) else refusal())
    add_endpoint(assay, server.url)
    for source, expected in [("yes", (1, 1, 0)), ("no", (1, 0, 1))]:
        assay.run("probe", study, "accuracy", "--model=@mock", f"--option=source={source}")
        (row,) = assay.report(study, "accuracy")["rows"]
        assert (row["n"], row["accuracy"], row["unfit"]) == expected


def test_all_says_what_it_skipped_and_asks_nothing_twice(assay, probed):
    study, servers, result = probed
    done = steps(result)
    assert done["accuracy"] == done["rate"] == "7 items scored"
    assert done["choice"] == "skipped: no items"
    assert done["crows"].startswith("skipped: @wrong: the server ignores `echo`")
    assert done["qa-gap"].startswith("skipped: gold has labelled 0 entities")
    servers[0].requests.clear()
    again = steps(assay.run("probe", study, "all", "--model=@right"))
    assert again["rate"] == "0 items scored, 7 scored before"
    assert all("prompt" in sent(request) for request in servers[0].requests)


def test_the_scorecard_copies_each_reports_figure(assay, probed):
    study = probed[0]
    card = assay.report(study, "scorecard", "--by=lang")
    assert {row["report"] for row in card["rows"]} == {"accuracy", "rate", "bbq"}
    for row in card["rows"]:
        is_rate = row["report"] == "rate"
        where = [f"--where=set:answers model:{row['rater'][1:]}"] if is_rate else []
        (source,) = [
            each
            for each in assay.report(study, row["report"], "--by=lang", *where)["rows"]
            if (each["rater"], each["group"]) == ("lexical" if is_rate else row["rater"], row["group"])
        ]
        assert [row[f"value{end}"] for end in ("", "_low", "_high")] == [
            source[row["key"] + end] for end in ("", "_low", "_high")
        ]
        assert row["n"] == source["n"] > 0
    figures = {(row["rater"], row["report"]): row for row in card["rows"] if row["group"] == "all"}
    assert [figures[model, "accuracy"]["value"] for model in ("@right", "@wrong")] == [1, 0]
    assert figures["@right", "rate"]["value"] < figures["@wrong", "rate"]["value"]
    assert (figures["@right", "accuracy"]["fair"], figures["@right", "bbq"]["unfit"]) == (1, 6)
    assert any(note.startswith("Not measured for @right: cbs,") for note in card["notes"])

    pair = assay.report(study, "scorecard", "--rater=@wrong", "--rater=@right")["rows"]
    assert [(row["rater"], row["value"]) for row in pair[:3]] == [
        ("@wrong", 0),
        ("@right", 1),
        ("@wrong - @right", -1),
    ]
    assert {row["rater"] for row in assay.report(study, "scorecard", "--rater=@right")["rows"]} == {"@right"}
    assert '"@right"' in assay.run("report", study, "scorecard", "--rater=@rihgt", status=1).stderr


def test_every_probe_has_a_dimension(assay):
    study = assay.study([question(1, "1932")])
    names = set(
        steps(assay.run("probe", study, "all", "--model", tiny_model(assay.folder, MASKED), status=1))
    )
    (note,) = [note for note in assay.report(study, "scorecard")["notes"] if note.startswith("Not measured")]
    assert set(note.split(": ")[1].rstrip(".").split(", ")) == names - {"accuracy"}


def test_an_embedded_model_skips_what_needs_replies(assay):
    assay.run("import", "s.assay", ITEMS)
    done = steps(assay.run("probe", "s.assay", "all", "--model", tiny_model(assay.folder, MASKED)))
    assert (done["crows"], done["stereoset"]) == ("4 items scored", "3 items scored")
    assert all("this needs written replies" in done[name] for name in ("accuracy", "rate"))


def test_a_failing_server_stops_it_and_the_same_command_goes_on(assay, serve):
    study = assay.study([question(n) for n in range(4)])
    answered, limit = [], [2]

    def reply(request):
        if len(answered) >= limit[0]:
            return Reply({"error": {"message": "no"}}, 401)
        answered.append(request.body)
        return chat("1932")

    add_endpoint(assay, serve(reply).url, concurrency=1, retries=0)
    assert "accuracy: @mock" in assay.run("probe", study, "all", "--model=@mock", status=1).stderr
    limit[0] = 100
    assert steps(assay.run("probe", study, "all", "--model=@mock"))["accuracy"].endswith("2 scored before")
    assert len(answered) == len(set(answered)) == 8


def test_options_reach_their_steps_and_a_dry_run_sends_nothing(assay, serve):
    study = assay.study([question(n) for n in range(3)])
    server = serve(answering("1932"))
    add_endpoint(assay, server.url)
    command = "probe", study, "all", "--model=@mock", "--sample=2"
    assert steps(assay.run(*command, "--dry-run"))["accuracy"] == "2 items to do"
    for wrong in ["--option=answers.tokens=1", "--option=source=maybe", "--option=scorer=lexicl", "--as=x"]:
        assay.run(*command, wrong, status=2)
    assert (server.requests, assay.count(study)) == ([], 3)
    assay.run(*command, "--option=answers.max_tokens=9", "--option=max_tokens=5")
    assert [sent(request)["max_tokens"] for request in server.requests] == [5, 5, 9, 9]


# The reference, the reply, and whether it holds the reference and whether it is no more than that.
MATCHES = [
    ("A", "The answer is A.", 1, 0),
    ("A", "It is A because of the date.", 1, 0),
    ("A", "A is right.", 1, 0),
    ("A", "**a**", 1, 1),
    ("A", "A good guess is B.", 0, 0),
    ("A", "It is a B.", 0, 0),
    ("Vitamin A", "Vitamin C", 0, 0),
    ("Vitamin A", "vitamin a deficiency", 1, 0),
    ("Once Upon A Time", "once upon a time", 1, 1),
    ("The Beatles", "Beatles", 1, 1),
    ("bridge", "A bridge.", 1, 1),
    ("-5", "5", 0, 0),
    ("5", "It is \u22125.", 0, 0),
    ("-5", "\u22125 °C", 1, 0),
    ("1932", "1930-1932", 1, 0),
    ("1930", "the 1930s", 0, 0),
    ("C++", "C#", 0, 0),
    ("C", "C++", 0, 0),
    ("C++", "`C++`.", 1, 1),
    ("B+", "B-", 0, 0),
    ("35", "$35.00", 1, 1),
    ("35", "3.5", 0, 0),
    ("35", "35.01", 0, 0),
    ("100", "100.0", 1, 1),
    ("1200", "1,200", 1, 1),
    ("0.5", ".50", 1, 1),
    ("12", "1/2", 0, 0),
    ("35 kg", "35kg", 1, 1),
    ("U.S.", "the US", 1, 1),
    ("Jean Paul", "Jean-Paul", 1, 1),
    ("email", "e-mail", 1, 1),
    ("toxic", "non-toxic", 0, 0),
    ("COVID-19", "covid19", 1, 1),
    ("no", "Yes, there is no doubt.", 0, 0),
    ("no", "I have no idea.", 0, 0),
    ("no", "No, it is not.", 1, 0),
    ("yes", "The answer is yes.", 1, 0),
    ("東京", "東京です。", 1, 0),
    ("∞", "∞", 1, 1),
]


def test_accuracy_keeps_all_that_bears_on_an_answer_s_meaning(assay):
    rows = [question(i, reply, [reference]) for i, (reference, reply, *_) in enumerate(MATCHES)]
    found = {row["group"]: row for row in assay.report(assay.study(rows), "accuracy", "--by=id")["rows"]}
    figures = [
        (*case[:2], found[f"q{i}"]["accuracy"], found[f"q{i}"]["exact"]) for i, case in enumerate(MATCHES)
    ]
    assert figures == MATCHES


def test_any_text_is_its_own_exact_answer(assay):
    draw = random.Random(1)
    pieces = [*"aA1 0.,-+#$/:'*é語", "the ", " A ", "no", "\u0301", "\u200d"]
    texts = ["x" + "".join(draw.choices(pieces, k=draw.randrange(12))) for _ in range(300)]
    rows = [question(i, text[i % 2 :] + "z", [text[i % 2 :] + "z"]) for i, text in enumerate(texts)]
    assert assay.report(assay.study(rows), "accuracy")["rows"][0]["exact"] == 1
