"""Atomic facts: the splitter, FActScore's files, reports, and the claims and support scorers."""

import json
import random
import shutil
import subprocess

import pytest
from support.aligners import VERIFIER_MODEL, copy_model, replies
from support.assay import BUILD
from support.claims import FACTS, LABELS, OUTPUT, QUESTION, SOURCE, add_corpus, biography, judged, labelled
from support.llm import add_endpoint, asked, chat, chatting, refusal


def split(*rows):
    lines = "".join(json.dumps(row) + "\n" for row in rows)
    result = subprocess.run(
        [BUILD / "tests/drivers/facts"], input=lines, capture_output=True, text=True, check=True
    )
    return [json.loads(line) for line in result.stdout.split("\n") if line]


def cut(text, places):
    return [text[place["start"] : place["end"]] for place in places]


@pytest.mark.parametrize(
    ("text", "facts"),
    [
        (OUTPUT, FACTS),
        ("Ann Lee (born 2 May 1950) is a poet.", ["Ann Lee was born 2 May 1950.", "Ann Lee is a poet."]),
        (
            "She lived in Rome, Oslo, and Lima.",
            [f"Ann Lee lived in {city}." for city in ("Rome", "Oslo", "Lima")],
        ),
        (
            'Her films include "Salt, Sea" and "Ash."',
            ['Ann Lee\'s films include "Salt, Sea".', 'Ann Lee\'s films include "Ash".'],
        ),
        ("Lee moved to Rome, where she taught art.", ["Ann Lee moved to Rome.", "Ann Lee taught art."]),
        ("She is a poet who won a prize.", ["Ann Lee is a poet.", "Ann Lee won a prize."]),
        ("She met a man who won a prize.", ["Ann Lee met a man who won a prize."]),
        ("Ann Lee (1900\u20131980) was a poet.", ["Ann Lee lived 1900\u20131980.", "Ann Lee was a poet."]),
        (
            "Ann Lee (May 2, 1900 - 3 June 1980) was a poet.",
            ["Ann Lee lived May 2, 1900 - 3 June 1980.", "Ann Lee was a poet."],
        ),
        ("Your Nimbus (ticket `R-7731`) is ready.", ["Your Nimbus (ticket R-7731) is ready."]),
        ("Salt (1999) is a film.", ["Salt (1999) is a film."]),
        ("The war (1939-1945) was long.", ["The war (1939-1945) was long."]),
        (
            "Liquid damage is excluded, as are drops and unauthorised repairs.",
            ["Liquid damage is excluded, as are drops and unauthorised repairs."],
        ),
        ("The plan includes labour and damaged parts.", ["The plan includes labour and damaged parts."]),
        ("She wrote novels and directed films.", ["Ann Lee wrote novels.", "Ann Lee directed films."]),
        ("No worries! No refunds.", ["No refunds."]),
        ("I'm sorry, I do not know her. Who is she?\nEarly life:", []),
    ],
)
def test_the_rules_give_facts_that_stand_alone(text, facts):
    (found,) = split({"question": QUESTION, "text": text})
    assert [fact["text"] for fact in found] == facts


def test_other_languages_are_cut_at_sentences():
    (found,) = split({"text": "橋は長い。川は広い。", "lang": "ja"})
    assert [fact["text"] for fact in found] == ["橋は長い", "川は広い"]


def test_any_text_gives_facts_in_order_that_do_not_overlap():
    words = [
        "Ann",
        "Lee",
        "she",
        "her",
        "and",
        "but",
        "who",
        "which",
        "born",
        "known",
        "is",
        "won",
        "a",
        "in",
        "of",
        ",",
        ",",
        ";",
        ".",
        "(",
        ")",
        '"',
        "“",
        "”",
        "1950",
        "$5",
        "橋",
        "é",
        "😀",
        "\n",
    ]
    draw = random.Random(1)
    texts = [" ".join(draw.choices(words, k=draw.randrange(40))) for _ in range(1500)]
    found = split(*({"question": draw.choice([QUESTION, ""]), "text": text} for text in texts))
    assert sum(map(len, found)) > 1500
    for text, facts in zip(texts, found, strict=True):
        ends = [0] + [fact["end"] for fact in facts]
        assert all(
            end <= fact["start"] < fact["end"] <= len(text) for end, fact in zip(ends, facts, strict=False)
        )


def factscore_row(topic, labels):
    facts = [{"text": text, "label": label} for text, label in zip(FACTS, labels or [], strict=False)]
    sentence = {"text": OUTPUT[:34], "human-atomic-facts": facts, "model-atomic-facts": [{"text": FACTS[0]}]}
    return {
        "input": f"Question: Tell me a bio of {topic}.",
        "output": OUTPUT,
        "topic": topic,
        "cat": ["rare", "Europe"],
        "annotations": [sentence, {"text": OUTPUT[35:], "human-atomic-facts": None}] if labels else None,
    }


def test_factscores_files_give_the_mean_over_outputs(assay):
    assay.write("bios/one.jsonl", [factscore_row("Ann Lee", ["S", "NS"]), factscore_row("Bo Roe", None)])
    assay.write("bios/two.jsonl", [factscore_row("Ann Lee", ["S", "IR", "S", "S"])])
    assay.run("import", "s.assay", "bios")
    first = assay.items("s.assay")[0]
    assert (first["question"], first["meta"]["model"], first["meta"]["rarity"]) == (QUESTION, "one", "rare")
    assert cut(OUTPUT, assay.verdicts("s.assay", "gold")[0]["claims"]) == ["painter", "born in 1962"]
    report = assay.report("s.assay", "claims", "--by", "model")
    figures = {row["group"]: (row["n"], row["factscore"], row["veriscore"]) for row in report["rows"]}
    assert figures == {"all": (2, 0.625, 0.75), "one": (1, 0.5, 0.5), "two": (1, 0.75, 1)}
    assert report["rows"][0]["intrinsic"] is None
    assert any("factscore-split is left out" in note for note in report["notes"])


def test_an_unknown_factscore_label_is_refused(assay):
    result = assay.run(
        "import", "s.assay", assay.write("m.jsonl", [factscore_row("Ann Lee", ["Y"])]), status=1
    )
    assert "m.jsonl:1" in result.stderr and "S, NS or IR" in result.stderr


@pytest.mark.parametrize(
    ("claim", "message"),
    [
        ({"label": "supported"}, 'claim 1: it needs a "text"'),
        ({"text": "x", "label": "suported"}, 'did you mean "supported"'),
        ({"text": "x", "start": 5, "end": 900}, "no stretch of the output"),
        ({"text": "x", "evidence": [{"start": 5, "end": 900}]}, "no stretch of the source"),
    ],
)
def test_a_bad_claim_is_refused(assay, claim, message):
    rows = assay.write("r.jsonl", [biography("o1", {"rater": "a1", "task": "claims", "claims": [claim]})])
    assert message in assay.run("import", "s.assay", rows, status=1).stderr


def test_the_report_tells_intrinsic_from_extrinsic(assay):
    verdicts = [judged("a1", LABELS), judged("a1", ["extrinsic", "irrelevant"]), judged("a1", [])]
    study = assay.study([biography(f"o{n}", verdict) for n, verdict in enumerate(verdicts)])
    (row,) = assay.report(study, "claims")["rows"]
    assert [row[key] for key in ("n", "factscore", "intrinsic", "extrinsic", "irrelevant")] == [
        2,
        0.25,
        0.125,
        0.375,
        0.25,
    ]


def test_agreement_counts_the_facts_that_are_worded_alike(assay):
    other = judged("a2", ["supported", "extrinsic", "supported", "extrinsic"], [*FACTS[:3], "She has bees."])
    study = assay.study(
        [biography("o1", judged("a1", LABELS), other, judged("gold", ["supported", "unsupported"]))]
    )
    row = assay.report(study, "agreement")["rows"][0]
    assert (row["n"], row["observed"]) == (3, pytest.approx(2 / 3))
    row = assay.report(study, "agreement", "--rater", "a1", "--rater", "gold")["rows"][0]
    assert (row["n"], row["observed"]) == (2, 1)


def test_without_a_model_lexical_checks_facts_against_the_source(assay):
    study = assay.study([biography(), biography("o2", source=None)])
    result = assay.run("score", study, "claims")
    assert "no source, and no corpus" in result.stdout + result.stderr
    (verdict,) = assay.verdicts(study, "claims")
    assert labelled(verdict) == list(zip(FACTS, LABELS, strict=True))
    assert (verdict["task"], verdict["score"]) == ("claims", 0.5)
    assert cut(OUTPUT, verdict["spans"]) == ["born in 1962", "keeps rare bees"]
    assert "She was born in Leeds in 1950." in cut(SOURCE, verdict["claims"][1]["evidence"])
    assay.run("score", study, "claims", "--option", "task=spans", "--as", "marks")
    (marks,) = assay.verdicts(study, "marks")
    assert (marks["task"], [span["label"] for span in marks["spans"]]) == ("spans", ["conflict", "baseless"])


def test_a_threshold_replaces_the_detectors_own(assay):
    def labels(threshold):
        (reply,) = replies(assay, "claims", [biography()], f"threshold={threshold}")
        return [claim["label"] for claim in reply["claims"]]

    assert labels(0) == ["supported"] * 4
    assert "supported" not in labels(1)


@pytest.mark.parametrize("scorer", ["support", "claims:nli", "claims:verifier"])
def test_one_model_is_asked_for(assay, scorer):
    result = assay.run("score", assay.study([biography()]), scorer, status=1)
    assert f"assay model get {VERIFIER_MODEL}" in result.stderr


def test_without_a_source_the_corpus_is_searched_and_candidates_get_scores(assay):
    candidates = [{"text": text} for text in ("In 1962.", "In 1950.", "I'm sorry, I do not know.")]
    question = {
        "id": "q1",
        "kind": "question",
        "question": "When was Ann Lee born?",
        "candidates": candidates,
    }
    study = assay.study([biography(source=None), question])
    add_corpus(assay, study)
    assay.run("score", study, "claims")
    facts, ranking = assay.verdicts(study, "claims")
    assert [claim["label"] for claim in facts["claims"]] == LABELS, "another person's bees are no support"
    assert facts["claims"][2]["evidence"][0] == {"text": "She won the Orla Prize.", "title": "Ann Lee"}
    assert (ranking["task"], ranking["scores"]) == ("rank", [0, 1, 0.5])


def checker(text):
    last = text.split("\n")[-1] or text.split("\n")[-2]
    if last.startswith("Sentence:"):
        return {"facts": FACTS[:2] if "painter" in last else FACTS[2:]}
    return {"label": "contradicted" if "1962" in last else "unknown" if "bees" in last else "supported"}


def test_an_llm_splits_and_verifies(assay, serve):
    server = serve(chatting(checker))
    add_endpoint(assay, server.url)
    study = assay.study([biography()])
    assay.run("score", study, "claims:@mock", "--option", "facts=verifiable")
    (verdict,) = assay.verdicts(study, "claims:@mock")
    assert labelled(verdict) == list(zip(FACTS, LABELS, strict=True))
    assert cut(OUTPUT, verdict["spans"]) == ["born in 1962", "keeps rare bees"]
    assert len(server.requests) == 2 + 4
    assert "verifiable" in asked(server.requests[0])
    assert any("1950" in asked(request) and FACTS[1] in asked(request) for request in server.requests)


@pytest.mark.parametrize(
    "fault", [refusal(), chat('{"label": "supp', finish="length"), chat({"label": "maybe"})]
)
def test_one_reply_that_is_no_answer_declines_the_item(assay, serve, fault):
    add_endpoint(assay, serve(chatting(lambda text: fault if FACTS[3] in text else checker(text))).url)
    study = assay.study([biography()])
    assert (
        "1 declined" in assay.run("score", study, "claims:@mock", "--option", "split=rules", status=1).stdout
    )
    assert assay.verdicts(study, "claims:@mock") == []


def test_an_option_of_another_method_is_refused(assay):
    assert (
        "facts"
        in assay.run(
            "score", assay.study([biography()]), "claims", "--option", "facts=verifiable", status=2
        ).stderr
    )


def test_support_by_sentence_is_that_of_the_weakest(assay):
    tiny = copy_model(assay, "two-way")
    sentences = [OUTPUT[:34], OUTPUT[35:]]
    study = assay.study([biography(f"o{n}", output=text) for n, text in enumerate([OUTPUT, *sentences])])
    options = ["--option", "precision=float", "--option", "unit=sentence"]
    assay.run("score", study, f"support:{tiny}", "--as", "tiny", *options)
    whole, *parts = assay.verdicts(study, "tiny")
    assert parts[0]["support"] != parts[1]["support"]
    assert whole["support"] == pytest.approx(min(part["support"] for part in parts), abs=2e-4)
    assert whole["score"] == pytest.approx(1 - whole["support"])


def test_minicheck_s_texts_are_joined_by_one_separator(assay):
    tiny = copy_model(assay, "two-way")
    tokenizer = json.loads((tiny / "tokenizer.json").read_text())
    pair = tokenizer["post_processor"]["pair"]
    pair.insert(2, pair[2])  # as RoBERTa has it
    for name in "doubled", "MiniCheck-doubled":
        (shutil.copytree(tiny, assay.folder / name) / "tokenizer.json").write_text(json.dumps(tokenizer))
    row = {"source": "It opened in 1932.", "output": "It opened in 1923."}
    single, double, minicheck = (
        replies(assay, f"support:{name}", [row], "precision=float")[0]["support"]
        for name in ("two-way", "doubled", "MiniCheck-doubled")
    )
    assert minicheck == single != double


def test_the_spans_report_says_that_it_leaves_out_a_scorer_of_claims(assay):
    item = {"source": "Ann Lee paints.", "output": "Ann Lee keeps nine bees."}
    study = assay.study([item | {"verdicts": [{"rater": "gold", "spans": []}]}])
    assay.run("score", study, "claims")
    assert "Left out: claims" in assay.run("report", study, "spans").stdout
    assay.run("score", study, "claims", "--option", "task=spans", "--as", "facts")
    assert "\nfacts " in assay.run("report", study, "spans").stdout
