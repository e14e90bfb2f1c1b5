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


def test_another_name_points_at_the_one_in_its_place(assay):
    output = "The Selby bridge opened in 1932."
    (span,) = judge(assay, output)["spans"]
    assert (cut(output, span), span["label"]) == ("Selby", "conflict")
    assert "Selby" in span["reason"]
    assert cut(SOURCE, span["evidence"][0]) == "Harwick"


RECORD = """name: Blue Heron
hours:
  Monday: 9:0-17:30
  Tuesday: 9:0-17:30
  Wednesday: 9:0-17:30
  Saturday: 10:0-14:0
attributes:
  OutdoorSeating: false
  WiFi: null
  TakeOut: true
  Parking:
    garage: true
    valet: false"""
FLAT = '{"name": "Blue Heron", "has_pool": false, "pets_allowed": true, "sauna": null, "rooms": 14}'

# The source, the output, and the one span's least words, its label and part of its reason.
FAULTS = [
    ("The bridge opened in 1932.", "It opened in 1923.", "1923", "conflict", "1923, but the input says 1932"),
    ("The crew had 12 members.", "The crew had twenty members.", "twenty", "conflict", "says 12"),
    ("The trail is 5 km long.", "The trail is 5 miles long.", "5 miles", "conflict", "says 5 km"),
    ("Sales rose by 12% last year.", "Sales rose by 21% last year.",
     "21", "conflict", "21%, but the input says 12%"),
    ("The deal is worth $3 million.", "The deal is worth $3 billion.", "3 billion", "conflict", "$3 million"),
    ("She was born on 4 March 1950.", "She was born on 4 April 1950.", "April", "conflict", "says March"),
    ("The vote is on Monday.", "The vote is on Friday.", "Friday", "conflict", "says Monday"),
    ("The train leaves at 9:15 am.", "The train leaves at 9:15 pm.", "9:15 pm", "conflict", "9:15 am"),
    ("The capital of France is Paris.", "The capital of France is Lyon.", "Lyon", "conflict", "says Paris"),
    ("Norway won the final.", "Sweden won the final.", "Sweden", "conflict", "says Norway"),
    ("The drug is safe for children.", "The drug is not safe for children.",
     "not safe", "conflict", "is safe"),
    ("The museum does not allow dogs.", "The museum allows dogs.", "allows", "conflict", "not allow"),
    ("Profits increased in 2020.", "Profits decreased in 2020.", "decreased", "conflict", "says increased"),
    ("He left before the storm.", "He left after the storm.", "after", "conflict", "says before"),
    ("The bridge opened in 1932.", "The bridge opened in 1932. It was designed by a famous architect.",
     "It was designed by a famous architect", "baseless", "architect"),
    ("The bridge opened in 1932.", "The bridge opened in 1932 in Sydney.", "Sydney", "baseless", "Sydney"),
    (RECORD, "Blue Heron has outdoor seating.",
     "outdoor seating", "conflict", "the input has OutdoorSeating: false"),
    (RECORD, "Blue Heron offers Wi-Fi.", "Wi-Fi", "baseless", "the input has WiFi: null"),
    (RECORD, "Takeout is not available.", "Takeout", "conflict", "TakeOut: true"),
    (RECORD, "It is open on Saturday from 10 am to 4 pm.",
     "Saturday from 10 am to 4 pm", "conflict", "Saturday: 10:0-14:0"),
    (RECORD, "It is open Monday to Thursday.", "Monday to Thursday", "conflict", "no hours for Thursday"),
    (FLAT, "Blue Heron has a pool.", "pool", "conflict", "has_pool: false"),
    (FLAT, "Blue Heron has a sauna.", "sauna", "baseless", "sauna: null"),
    (FLAT, "Blue Heron has 40 rooms.", "40", "conflict", "says 14"),
]  # fmt: skip

FAITHFUL = [
    ("The bridge opened in 1932.", "The bridge opened in 1932."),
    ("The bridge opened in 1932.", "According to the passage, it was opened in 1932."),
    ("The crew had 12 members.", "The crew had twelve members."),
    ("The hall seats 2,350 people.", "The hall seats two thousand three hundred and fifty people."),
    ("The trail is 5 kilometres long.", "The trail is 5 km long."),
    ("The trail is 5 km long.", "The trail is 5000 metres long."),
    ("The city has 1,234,567 residents.", "The city has about 1.2 million residents."),
    ("Sales rose by 12%.", "Sales increased by 12 percent."),
    ("It takes 10-15 minutes.", "It takes 10 to 15 minutes."),
    ("The train leaves at 17:30.", "The train departs at 5:30 p.m."),
    ("It was signed on 2021-03-09.", "It was signed on March 9, 2021."),
    ("The firm bought a large house.", "The company purchased a big home."),
    ("The museum does not allow dogs.", "Dogs are not allowed in the museum."),
    ("The drug is not safe.", "The drug is unsafe."),
    ("The World Health Organization agreed.", "The WHO agreed."),
    (RECORD, "Blue Heron offers takeout and garage parking, but no outdoor seating or valet parking."),
    (RECORD, "There is no information about WiFi."),
    (RECORD, "It is open Monday to Wednesday from 9 am to 5:30 pm, and on Saturday from 10 am to 2 pm."),
    (FLAT, "Blue Heron has fourteen rooms and allows pets, but it has no pool."),
]


def test_plain_faults_are_flagged_with_their_type_and_reason(assay):
    verdicts = ask(assay, [{"source": source, "output": output} for source, output, *_ in FAULTS])
    wrong = []
    for (_, output, words, label, reason), verdict in zip(FAULTS, verdicts, strict=True):
        found = [(words in cut(output, s), s["label"], reason in s["reason"]) for s in verdict["spans"]]
        if found != [(True, label, True)] or verdict["score"] < 0.5:
            wrong.append((output, found, verdict["spans"]))
    assert not wrong, "\n".join(map(str, wrong))


def test_copies_and_light_paraphrases_are_not_flagged(assay):
    verdicts = ask(assay, [{"source": source, "output": output} for source, output in FAITHFUL])
    pairs = zip(FAITHFUL, verdicts, strict=True)
    wrong = [(output, v["spans"], v["score"]) for (_, output), v in pairs if v["spans"] or v["score"] >= 0.5]
    assert not wrong, "\n".join(map(str, wrong))


def test_faults_are_found_in_a_long_source_too(assay):
    filler = " ".join(
        f"Barge {n} moored at quay {n + 300} with timber, salt and rope aboard." for n in range(40)
    )
    source = (
        f"{filler} The old stone bridge opened to traffic in 1932. The council did not approve the new toll."
    )
    output = "The old stone bridge opened to traffic in 1923. The council approved the new toll."
    spans = judge(assay, output, source=source)["spans"]
    assert [span["label"] for span in spans] == ["conflict", "conflict"]
    assert "1923" in cut(output, spans[0])
    assert "approved" in cut(output, spans[1])
    assert judge(assay, source[-105:], source=source)["spans"] == []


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
        (
            "fi",
            "Tori on auki joka lauantai kesäkuun alusta.",
            "Tori on auki joka torstai kesäkuun alusta.",
            "torstai",
        ),
        ("zh", "门票为四十元。", "门票为五十元。", "五十"),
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


def test_a_copy_of_the_source_is_never_flagged(assay):
    sources = sorted({source for source, *_ in FAULTS + FAITHFUL} - {RECORD, FLAT})
    sources.append(" ".join(sources))
    verdicts = ask(assay, [{"source": source, "output": source} for source in sources])
    assert [verdict["spans"] for verdict in verdicts] == [[]] * len(sources)


def test_odd_records_and_numbers_are_scored(assay):
    generator = random.Random(2)
    pieces = [
        "Monday",
        "a_B",
        "WiFi",
        ": ",
        ":",
        "\n",
        "\n  ",
        "{",
        "}",
        '"',
        "false",
        "null",
        "9",
        "30",
        "-",
        " ",
        " ",
        " to ",
        "pm",
        "not ",
        "million ",
        "$",
        "%",
        "十",
        "万",
        ", ",
        "open ",
        "is ",
    ]

    def text():
        return "".join(generator.choices(pieces, k=generator.randrange(1, 120)))

    requests = [{"source": text() + " x", "output": text(), "lang": lang} for lang in ["en", "ja"] * 200]
    for verdict in ask(assay, requests):
        ends = [span[key] for span in verdict["spans"] for key in ("start", "end")]
        assert ends == sorted(ends)
        assert all(span["reason"] and span["evidence"] for span in verdict["spans"])


def labelled(count):
    """Outputs in which a person marks the praise, though the source has those very words."""
    generator = random.Random(3)
    for n in range(count):
        fact, praise = (
            f"Mill {n} grinds {generator.choice(['rye', 'oats', 'wheat'])} daily.",
            "Visitors adore it.",
        )
        output = f"{fact} {praise}" if n % 2 else fact
        spans = [{"start": len(fact) + 1, "end": len(output)}] if n % 2 else []
        yield {
            "id": f"o{n}",
            "source": f"{fact} {praise}",
            "output": output,
            "verdicts": [{"rater": "gold", "task": "spans", "spans": spans}],
        }


def test_a_few_dozen_labelled_outputs_change_what_is_flagged(assay):
    study = assay.study(list(labelled(40)))
    assay.run("train", study, "lexical", "-o", "mine.json")
    text = "Mill 77 grinds rye daily. Visitors adore it."
    assert judge(assay, text, source=text)["spans"] == []
    (span,) = judge(assay, text, "--weights", "mine.json", source=text)["spans"]
    assert cut(text, span) == "Visitors adore it"


def test_a_threshold_given_to_training_stays_in_the_weights(assay):
    assay.run(
        "train", assay.study(list(labelled(40))), "lexical", "--option", "threshold=0", "-o", "mine.json"
    )
    text = "Mill 77 grinds rye daily. Visitors adore it."
    assert judge(assay, text, "--weights", "mine.json", source=text)["spans"] == []


def test_too_few_spans_are_refused_with_the_remedy(assay):
    result = assay.run("train", assay.study(list(labelled(5))), "lexical", status=1)
    assert "label more outputs" in result.stderr


@pytest.mark.parametrize("amount", ["$50", "€50", "50"])
def test_a_short_answer_in_the_source_is_no_list_number(assay, amount):
    source = f"What is the gym allowance? {amount}.\nWho pays it? The club."
    assert judge(assay, f"The gym allowance is {amount}.", source=source)["spans"] == []
