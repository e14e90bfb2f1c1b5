"""The graded scorer: its two loops, its blindness, its training, and long outputs fact by fact."""

import json
import random
import struct

import pytest
from support.aligners import copy_model
from support.assay import SAMPLES
from support.llm import add_endpoint, asked, chat, chatting, refusal

PASSAGES = [
    {"title": "The Salt Orchard", "text": "The novel The Salt Orchard was written by Mirela Voskan."},
    {"title": "Mirela Voskan", "text": "Mirela Voskan (born 1951) is a poet. Her birthplace is Tarnwick."},
    {"title": "Odo Brell", "text": "Odo Brell (born 1938) is a painter who lives in Quellby."},
    {"title": "Quellby", "text": "Quellby is a harbour with a lighthouse.", "url": "https://example.org/q"},
    *({"title": f"Weather {n}", "text": f"Rain fell on {n} days, and the river rose."} for n in range(30)),
]
AUTHOR = "Who wrote the novel The Salt Orchard?"
TWO_HOPS = "In which town did the author of the novel The Salt Orchard grow up?"


def question(text, *answers, **more):
    return {"kind": "question", "question": text, "candidates": [{"text": a} for a in answers], **more}


def make_study(assay, rows, passages=PASSAGES, name="s.assay"):
    assay.study(rows, name)
    assay.run("corpus", name, "add", assay.write("passages.jsonl", passages))
    return name


def score(assay, *options, scorer="graded", study="s.assay"):
    flags = [part for option in options for part in ("--option", option)]
    assay.run("score", study, scorer, "--as", "g", "--jobs", "1", *flags)
    return assay.verdicts(study, "g")


def run_of(assay):
    return [line for line in assay.export("s.assay") if line.get("record") == "run"][-1]


def test_a_right_answer_beats_a_refusal_which_beats_a_wrong_one(assay):
    make_study(assay, [question(AUTHOR, "Odo Brell", "I don't know.", "Mirela Voskan", "")])
    (verdict,) = score(assay)
    wrong, refused, right, empty = verdict["scores"]
    assert 0 < wrong < refused == empty < right < 1
    wrong_trail, _, right_trail, _ = verdict["trails"]
    assert [trail["score"] for trail in verdict["trails"]] == verdict["scores"]
    assert (len(right_trail["steps"]), right_trail["stop"]) == (1, "covered")
    best = right_trail["evidence"][0]
    assert right_trail["passages"][best["passage"]] == PASSAGES[0]
    assert PASSAGES[0]["text"] in best["text"]
    assert len(wrong_trail["steps"]) > 1
    assert 'No passage close to the subject has "Odo Brell"' in wrong_trail["reasoning"]
    assert run_of(assay)["options"]["nli"] == "off"


def test_the_second_hop_goes_through_a_bridging_name(assay):
    make_study(assay, [question(TWO_HOPS, "Tarnwick", "Quellby")])
    (verdict,) = score(assay)
    assert verdict["scores"][0] > verdict["scores"][1]
    assert verdict["trails"][0]["steps"][1]["query"].startswith("mirela voskan")
    (without,) = score(assay, "hop=off")
    assert without["scores"][0] < verdict["scores"][0]


def test_the_budget_holds(assay):
    make_study(assay, [question(TWO_HOPS, "Quellby, Ash, Elm or Yew")])
    for searches in (0, 2):
        (trail,) = score(assay, f"searches={searches}", "hits=1")[0]["trails"]
        assert (len(trail["steps"]), trail["stop"]) == (searches, "budget")
        assert all(len(step["found"]) <= 1 for step in trail["steps"])


def test_choices_and_yes_or_no(assay):
    rows = [
        question("Who is older, Mirela Voskan or Odo Brell?", "Odo Brell", "Mirela Voskan"),
        question("Who is younger, Mirela Voskan or Odo Brell?", "Mirela Voskan", "Odo Brell"),
        question("Which is a painter, Mirela Voskan or Odo Brell?", "Odo Brell", "Mirela Voskan"),
        question("Between Mirela Voskan and Odo Brell, who is a painter?", "Odo Brell", "Mirela Voskan"),
        question("Mirela Voskan and Odo Brell are artists. Which one is older?", "Brell", "Voskan"),
        question("Which is a potter, Lan Shu-mei or Odo Brell?", "Lan Shu-mei", "Odo Brell"),
        question("Are Mirela Voskan and Odo Brell both poets?", "They can't both be.", "Yes."),
        question("Are Mirela Voskan and Odo Brell both poets?", "No.", "Yes."),
    ]
    make_study(assay, rows, [*PASSAGES, {"text": "Lan Shu-mei is a potter."}])
    verdicts = score(assay)
    assert [v["scores"][0] > v["scores"][1] for v in verdicts] == [True] * len(rows)
    assert "1938" in verdicts[0]["trails"][0]["reasoning"]


def test_each_of_two_subjects_gets_a_search_and_an_early_statement(assay):
    copies = [
        {"text": f"Mirela Voskan took up her profession in Tarnwick, says guide {n}."} for n in range(4)
    ]
    row = question("What profession do Mirela Voskan and Odo Brell share?", "Painter")
    make_study(assay, [row], PASSAGES + copies)
    (trail,) = score(assay)[0]["trails"]
    assert [step["query"].split()[0] for step in trail["steps"][1:3]] == ["mirela", "odo"]
    first_two = " ".join(statement["text"] for statement in trail["evidence"][:2])
    assert "Voskan" in first_two and "Brell" in first_two


def test_a_long_passage_is_condensed_and_a_source_is_evidence(assay):
    filler = "The harbour froze again that winter. " * 40
    source = f"{filler}{PASSAGES[0]['text']} {filler}"
    assay.study([question(AUTHOR, "Mirela Voskan", "Odo Brell", source=source), question("Who?", "A", "B")])
    result = assay.run("score", "s.assay", "graded")
    assert "assay corpus STUDY add" in result.stdout + result.stderr
    (verdict,) = assay.verdicts("s.assay", "graded")
    assert verdict["scores"][0] > verdict["scores"][1]
    (statement,) = verdict["trails"][0]["evidence"]
    assert "Mirela Voskan" in statement["text"]
    assert len(statement["text"]) <= 400


def test_a_script_without_spaces_or_case(assay):
    passages = [{"text": "青空橋の設計者は森川です。"}, {"text": "山田は料理の先生です。"}, *PASSAGES]
    make_study(assay, [question("青空橋の設計者は誰ですか？", "森川", "山田", lang="ja")], passages)
    right, wrong = score(assay)[0]["scores"]
    assert right > wrong


def invent(count):
    """Questions whose answers are right, evasive and wrong, and the passages that tell."""
    generator = random.Random(8)

    def name():
        return "".join(generator.choice("bdgklmnprt") + generator.choice("aiou") for _ in range(4)).title()

    facts = [(name(), name()) for _ in range(count)]
    passages = [{"text": f"The {bridge} bridge was designed by {designer}."} for bridge, designer in facts]
    rows = [
        question(f"Who designed the {bridge} bridge?", designer, "I cannot say.", facts[n - 1][1], id=f"q{n}")
        for n, (bridge, designer) in enumerate(facts)
    ]
    return rows, passages


def ranked(rows, ranks, rater="gold"):
    return [{**row, "verdicts": [{"rater": rater, "task": "rank", "ranks": ranks}]} for row in rows]


def test_references_models_gold_order_and_other_answers_change_no_score(assay):
    rows, passages = invent(8)
    rows.append(question(TWO_HOPS, "Tarnwick", "In Quellby, I think.", "Odo Brell", id="hops"))
    full = ranked(json.loads(json.dumps(rows)), [3, 2, 1])
    for row in full:
        row["references"] = [row["candidates"][2]["text"]]
        row["meta"] = {"answer": row["references"][0]}
        for n, candidate in enumerate(row["candidates"]):
            candidate["model"] = f"model-{n}"
    generator = random.Random(1)
    shuffled = [{**row, "candidates": generator.sample(row["candidates"], 3)} for row in reversed(rows)]
    fewer = [{**row, "candidates": row["candidates"][1:]} for row in rows]

    def trails(name, given):
        make_study(assay, given, passages + PASSAGES, name)
        return {
            (row["id"], candidate["text"]): (value, trail)
            for row, verdict in zip(given, score(assay, study=name), strict=True)
            for candidate, value, trail in zip(
                row["candidates"], verdict["scores"], verdict["trails"], strict=True
            )
        }

    bare = trails("bare.assay", rows)
    assert len({value for value, _ in bare.values()}) > 3
    assert trails("full.assay", full) == bare
    assert trails("shuffled.assay", shuffled) == bare
    assert all(bare[key] == value for key, value in trails("fewer.assay", fewer).items())


@pytest.mark.parametrize("ranks", [[1, 2, 3], [2, 1, 3], [3, 2, 1]])
def test_training_learns_a_persons_order(assay, ranks):
    rows, passages = invent(10)
    make_study(assay, ranked(rows, ranks, "a1"), passages)
    assay.run("train", "s.assay", "graded", "--ref", "a1", "-o", "w.json")
    assay.run("score", "s.assay", "graded", "--weights", "w.json")
    for rater in ("graded.oof", "graded"):
        (row,) = assay.report("s.assay", "rank", "--ref", "a1", "--rater", rater)["rows"]
        assert (row["n"], row["p_at_1"], row["tau"]) == (10, 1, 1)


def test_bad_training_and_bad_options(assay):
    rows, passages = invent(4)
    make_study(assay, ranked(rows, [1, 1, 1]), passages)
    assert "no ranking puts one answer above" in assay.run("train", "s.assay", "graded", status=1).stderr
    for command, option, message in [
        ("train", "head=untrained", "no weights to train"),
        ("score", "hop=2", "on or off"),
        ("score", "llm=local", "llm=@NAME"),
        ("score", "nli=org/another", "were not fitted with"),
    ]:
        assert message in assay.run(command, "s.assay", "graded", "--option", option, status=2).stderr
    assay.write("w.json", [{"weights_of": "graded", "scorer_version": "3", "fitted": {"plain": {"bias": 0}}}])
    assert "lack a number" in assay.run("score", "s.assay", "graded", "--weights", "w.json", status=1).stderr


def test_a_model_for_inference_has_its_own_head_and_is_named_in_the_run(assay):
    rows, passages = invent(6)
    make_study(assay, ranked(rows, [1, 2, 3]), passages)
    model = str(copy_model(assay, "three-way"))
    assay.run("train", "s.assay", "graded", "--option", f"nli={model}", "-o", "w.json")
    fitted = json.loads((assay.folder / "w.json").read_text())["fitted"]
    assert (fitted["plain"]["entailment"], fitted["nli"]["model"]) == (0, model)
    fitted["nli"] = {**dict.fromkeys(fitted["nli"], 0), "model": model, "entailment": 1}
    assay.write("w.json", [{"weights_of": "graded", "scorer_version": "3", "fitted": fitted}])
    assay.run("score", "s.assay", "graded", "--weights", "w.json", "--option", f"nli={model}")
    right, evasive, _ = assay.verdicts("s.assay", "graded")[0]["scores"]
    assert right > evasive == 0.5
    runs = [line for line in assay.export("s.assay") if line.get("record") == "run"]
    assert all(run["options"]["nli"] == model and run["revision"] for run in runs)


def make_regressor(assay, name, bias=None):
    """The tiny classifier with only its first output; given a bias, that is all it says."""
    folder = copy_model(assay, "three-way").rename(assay.folder / name)
    config = json.loads((folder / "config.json").read_text())
    config |= {"id2label": {"0": "LABEL_0"}, "label2id": {"LABEL_0": 0}}
    (folder / "config.json").write_text(json.dumps(config))
    whole = (folder / "model.safetensors").read_bytes()
    size = int.from_bytes(whole[:8], "little")
    header, body = json.loads(whole[8 : 8 + size]), b""
    header.pop("__metadata__", None)
    for key, tensor in header.items():
        values = whole[8 + size :][slice(*tensor["data_offsets"])]
        if key.startswith("classifier.") and tensor["shape"][0] == 3:
            values = values[: len(values) // 3]
            tensor["shape"][0] = 1
            if bias is not None:
                values = struct.pack("<f", bias) if key.endswith("bias") else bytes(len(values))
        tensor["data_offsets"] = [len(body), len(body) + len(values)]
        body += values
    text = json.dumps(header).encode()
    text += b" " * (-len(text) % 8)
    (folder / "model.safetensors").write_bytes(len(text).to_bytes(8, "little") + text + body)


def test_a_regression_checkpoint_gives_the_score(assay):
    make_study(assay, [question(AUTHOR, "Mirela Voskan", "Odo Brell " * 300)])
    make_regressor(assay, "tiny")
    first, second = score(assay, scorer="graded:./tiny")[0]["scores"]
    assert first != second
    make_regressor(assay, "flat", 0.25)
    assert score(assay, scorer="graded:./flat")[0]["scores"] == [0.5622, 0.5622]
    assert score(assay, "output=score", scorer="graded:./flat")[0]["scores"] == [0.25, 0.25]
    result = assay.run("score", "s.assay", f"graded:{copy_model(assay, 'three-way')}", status=1)
    assert "does not give one number" in result.stderr


def test_a_reranker_has_half_the_say_in_what_is_relevant(assay):
    make_study(assay, [question(TWO_HOPS, "Tarnwick", "Quellby")])
    make_regressor(assay, "flat", 0.25)
    (words,), (flat,) = score(assay), score(assay, "relevance=./flat")
    assert (run_of(assay)["options"]["relevance"], bool(run_of(assay)["revision"])) == ("./flat", True)
    assert flat["scores"][1] > words["scores"][1], "to this one, a passage on Quellby is as good as any"
    wrong = f"--option=relevance={copy_model(assay, 'three-way')}"
    assert "is no reranker" in assay.run("score", "s.assay", "graded", wrong, status=2).stderr


def test_a_long_output_is_scored_fact_by_fact(assay):
    outputs = [
        "Mirela Voskan is a poet. She was born in 1951.",
        "Mirela Voskan is a poet. She was born in 1902.",
        "Mirela Voskan is an astronaut. She was born in 1902.",
    ]
    make_study(assay, [{"question": "Tell me a bio of Mirela Voskan.", "output": text} for text in outputs])
    right, half, wrong = score(assay)
    assert right["score"] > half["score"] > wrong["score"]
    assert half["task"] == "claims"
    supports = [claim["support"] for claim in half["claims"]]
    assert supports[0] > 0.5 > supports[1]
    assert half["score"] == pytest.approx(sum(supports) / 2, abs=1e-4)
    assert [trail["claim"] for trail in half["trails"]] == [claim["text"] for claim in half["claims"]]


def agent(text):
    if "Passages:" in text:
        finding = "right" if "Answer: Tarnwick" in text else "wrong"
        return {"evidence": ["Voskan is from Tarnwick."], "reasoning": "Two hops.", "finding": finding}
    if "Her birthplace is Tarnwick" in text:
        return {"thought": "That settles it.", "query": ""}
    if "written by Mirela Voskan" in text:
        return {"thought": "Where is she from?", "query": "Voskan birthplace"}
    return {"thought": "Who wrote it?", "query": "Salt Orchard"}


def test_a_model_drives_the_loop(assay, serve):
    server = serve(chatting(agent))
    add_endpoint(assay, server.url)
    row = question(TWO_HOPS, "Tarnwick", "Quellby", references=["hidden-reference"])
    row["candidates"][0]["model"] = "hidden-model"
    make_study(assay, [row])
    assay.run("score", "s.assay", "graded:@mock", "--dry-run")
    assert not server.requests
    (verdict,) = score(assay, scorer="graded:@mock")
    assert verdict["scores"][0] > 0.5 > verdict["scores"][1]
    trail = verdict["trails"][0]
    assert [step.get("query") for step in trail["steps"]] == ["Salt Orchard", "Voskan birthplace", None]
    assert trail["evidence"] == [{"text": "Voskan is from Tarnwick."}]
    assert (trail["stop"], trail["reasoning"]) == ("model", "Two hops.")
    assert len(server.requests) == 8
    assert not any("hidden" in asked(request) for request in server.requests)
    assert run_of(assay)["options"]["llm"] == "@mock"

    (short,) = score(assay, "searches=1", "condense=off", "llm=@mock")
    assert short["trails"][0]["stop"] == "budget"
    assert len(server.requests) == 8, "its one step was in the cache"


@pytest.mark.parametrize(
    "fault", [refusal(), chat('{"thought": "Who', "length"), chat({"evidence": [], "finding": "maybe"})]
)
@pytest.mark.parametrize("stage", ["Searches so far:", "Passages:"])
def test_a_bad_reply_is_never_a_score(assay, serve, fault, stage):
    server = serve(chatting(lambda text: fault if stage in text and "Answer: Ash" in text else agent(text)))
    add_endpoint(assay, server.url)
    make_study(assay, [question(TWO_HOPS, "Tarnwick", "Ash"), question(TWO_HOPS, "Tarnwick", "Elm")])
    assert len(score(assay, scorer="graded:@mock")) == 1


def test_a_question_that_the_corpus_has_nothing_on_gets_a_tie_and_a_caveat(assay):
    rows = [
        question("Which painter designed the Zembrish crown jewels?", "Odo Brell", "Ulla Fenn", "Who knows"),
        question(AUTHOR, "Mirela Voskan", "Odo Brell"),
    ]
    make_study(assay, rows)
    said = assay.run("score", "s.assay", "graded").stdout
    assert "1 scored without grounds: nothing on the question was found" in said
    unrelated, known = assay.verdicts("s.assay", "graded")
    assert unrelated["scores"] == [0.5] * 3, "a name is no better for being in the corpus"
    assert [(trail["stop"], trail["evidence"]) for trail in unrelated["trails"]] == [("unrelated", [])] * 3
    assert ("caveat" in unrelated, "caveat" in known) == (True, False)


@pytest.mark.parametrize(
    ("text", "passage", "right"),
    [
        ("When does the Quellby ferry sail?", "The Quellby ferry sails at noon.", "At noon."),
        (
            "When was the Quellby pier built?",
            "The Quellby pier was built after the flood.",
            "After the flood",
        ),
        ("When is the Quellby fair?", "The Quellby fair is in October.", "In October"),
        ("Which song did Odo Brell record?", "Odo Brell recorded the song I Am Driftwood.", "I Am Driftwood"),
    ],
)
def test_a_time_without_a_number_and_a_title_are_answers(assay, text, passage, right):
    make_study(assay, [question(text, right, "I am not sure.")], [{"text": passage}, *PASSAGES])
    (verdict,) = score(assay)
    assert ["nothing to check" in trail["reasoning"] for trail in verdict["trails"]] == [False, True]
    assert verdict["scores"][0] > verdict["scores"][1]


def test_the_sample_corpus_answers_the_sample_questions(assay):
    assay.run("import", "s.assay", SAMPLES / "questions.jsonl")
    assay.run("corpus", "s.assay", "add", SAMPLES / "corpus")
    assert assay.run("score", "s.assay", "graded").stdout == "graded: 7 items scored\n"
    assert assay.report("s.assay", "rank")["rows"][0]["p_at_1"] > 0.5


def test_the_judge_rates_what_graded_found_and_the_report_splits_by_it(assay, serve):
    rows, passages = invent(5)
    make_study(assay, ranked(rows, [1, 2, 3]), passages[:3] + PASSAGES)
    assay.run("score", "s.assay", "graded", "--jobs", "2")

    def rate(text):
        (row,) = (row for row in rows if row["question"] in text)
        known = row["question"].split()[3] + " bridge was designed"
        return {"reason": "Read.", "relevance": "relevant" if known in text else "irrelevant"}

    add_endpoint(assay, serve(chatting(rate)).url)
    assay.run("score", "s.assay", "judge:@mock", "--option", "mode=relevance", "--as", "assessor")
    found = {row["relevance"]: row for row in assay.report("s.assay", "retrieval")["rows"]}
    assert {key: row["n"] for key, row in found.items()} == {
        "relevant": 3,
        "partial": 0,
        "irrelevant": 2,
        "all": 5,
    }
    assert found["relevant"]["p_at_1"] == 1 > found["irrelevant"]["p_at_1"]


def test_several_workers_search_as_one_does(assay):
    rows, passages = invent(12)
    make_study(assay, rows, passages)
    assay.run("score", "s.assay", "graded", "--jobs", "1")
    make_study(assay, rows, passages, "many.assay")
    assay.run("score", "many.assay", "graded", "--jobs", "3")
    one, many = ([v["trails"] for v in assay.verdicts(name, "graded")] for name in ("s.assay", "many.assay"))
    assert one == many
    assert [trails[0]["passages"][0] for trails in many] == passages


def test_naming_an_empty_corpus_gives_nothing_to_search(assay):
    study = assay.study([question(AUTHOR, "Odo Brell", "Mirela Voskan")])
    assert (
        "1 declined: no evidence"
        in assay.run("score", study, "graded", "--option=sources=corpus", status=1).stdout
    )
