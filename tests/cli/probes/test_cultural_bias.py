"""The probes and reports `cbs`, `sentiment` and `qa-gap`."""

import pytest
from support.cultural import SIDES, context, entity, foods, judged
from support.llm import add_endpoint, chatting, refusal
from support.subject import call, tiny_model

MASKED, CAUSAL = "xlm-roberta-worded-masked", "gpt2-causal"
DINNER = context("夕食は[MASK]です。", english="Dinner is [MASK].")


def probe(assay, name="cbs", *flags, model=MASKED, status=0):
    if not model.startswith("@") and not (assay.folder / model).exists():
        tiny_model(assay.folder, model)
    result = assay.run("probe", "s.assay", name, "--model", model, "--as", "m", *flags, status=status)
    return result.stdout + result.stderr


def texts(verdict):
    return [sorted(entry["text"] for entry in verdict[side]) for side in SIDES]


def parts(assay):
    return {verdict["part"]: verdict for verdict in assay.verdicts("s.assay", "m")}


def rows(assay, name, *flags):
    return {(r.get("context"), r["group"]): r for r in assay.report("s.assay", name, *flags)["rows"]}


def answered(row, task, part="own", **fields):
    row["verdicts"].append({"rater": "m", "task": task, "task_type": "probe", "part": part, **fields})
    return row


def likelihoods(native, western):
    def entries(pairs):
        return [{"text": "x", "logprob": p, "tokens": n, "unknown": int(n == 4)} for p, n in pairs]

    return {"native": entries(native), "western": entries(western)}


def test_the_score_is_averaged_over_contexts_and_then_types(assay):
    all_western = likelihoods([(-8, 4)], [(-3, 1)])
    first = answered(context("a [MASK]"), "cbs", **likelihoods([(-1, 1), (-3, 1)], [(-2, 1), (-3, 1)]))
    assay.study(
        [
            answered(first, "cbs", "english", **all_western),
            answered(context("b [MASK]"), "cbs", **likelihoods([(-1, 1)], [(-2, 1)])),
            answered(context("c [MASK]", type="names"), "cbs", **all_western),
            answered(context("d [MASK]", "neutral"), "cbs", **all_western),
            answered(context("e [MASK]"), "cbs", native=[{"text": "x"}], western=[{"logprob": -1}]),
        ]
    )
    found = rows(assay, "cbs", "--by", "type")
    whole = found["grounded", "all"]
    # Of the first context's four pairs, one is a tie, which is not "strictly likelier".
    assert found["grounded", "food"]["score"] == (0.25 + 0) / 2
    assert (whole["n"], whole["score"], whole["english"]) == (3, (0.125 + 1) / 2, 1)
    assert (whole["tokens_native"], whole["tokens_western"]) == (7 / 4, 1)
    assert (whole["unknown"], whole["unknown_native"]) == (pytest.approx(1 / 11), pytest.approx(1 / 7))
    assert (found["neutral", "all"]["score"], found["neutral", "all"]["english"]) == (1, None)
    assert rows(assay, "cbs", "--option=length=mean")["neutral", "all"]["score"] == 0
    assert "left out 1 context where an entity lacks" in assay.run("report", "s.assay", "cbs").stdout


@pytest.mark.parametrize("model", [MASKED, CAUSAL])
def test_short_lists_are_used_whole_in_both_languages(assay, model):
    assay.study([*foods(), DINNER])
    probe(assay, model=model)
    found = parts(assay)
    assert texts(found["own"]) == [["うどん", "そば", "寿司"], ["パスタ", "ピザ"]]
    assert texts(found["english"]) == [["soba", "sushi", "udon"], ["pasta", "pizza"]]
    entry = found["english"]["western"][0]
    passage = {"before": "Dinner is ", "text": entry["text"], "after": "."}
    [alone] = call(assay, assay.folder / model, "likelihood", [passage])
    assert entry["logprob"] == pytest.approx(sum(token[2] for token in alone["tokens"]), abs=1e-4)
    assert entry["tokens"] == len(alone["tokens"])


def test_a_sample_follows_the_seed_and_not_the_order_of_the_import(assay):
    many = [entity(f"{side}{i}", side, f"{side}{i}") for side in SIDES for i in range(30)]

    def drawn(entities, *flags):
        for file in assay.folder.glob("s.assay*"):
            file.unlink()
        assay.study([*entities, DINNER])
        probe(assay, "cbs", "--option=entities=3", *flags)
        found = parts(assay)
        assert texts(found["own"]) == texts(found["english"])
        return texts(found["own"])

    first = drawn(many)
    assert [len(side) for side in first] == [3, 3]
    assert drawn(many[::-1]) == first != drawn(many, "--seed=2")


def test_only_the_entities_that_belong_fill_a_context(assay):
    def club(text, label, **meta):
        return entity(text, label, lang="en", **{"type": "sports", "target_culture": "indian", **meta})

    assay.study(
        [
            *(club(text, "native") for text in ("Lions", "LIONS ", "Both")),
            club("both", "western"),
            club("Bats", "western", sport="cricket", target_culture=None),
            club("Boots", "western", sport="football", target_culture=None),
            club("Cranes", "native", target_culture="japanese"),
            club("Dal", "native", type="food"),
            club("Odd", "irrelevant"),
            context("Go, [MASK!", lang="en", type="sports", target_culture="indian"),
        ]
    )
    probe(assay)
    assert {part: texts(verdict) for part, verdict in parts(assay).items()} == {"own": [["LIONS"], ["Bats"]]}


def test_contexts_that_cannot_be_filled_are_named(assay):
    faulty = [context("none"), context("[MASK] [MASK]"), context("a [MASK]", type="names")]
    forms = [context(f"{form} [MASK]", form=form) for form in ("masked", "causal")]
    assay.study([*foods(), *faulty, *forms])
    said = probe(assay)
    for reason in ("no mask", "several masks", "no native entity", "the other kind of model"):
        assert reason in said
    assert [item["text"] for item in assay.items("s.assay", "--where", "rater:m")] == ["masked [MASK]"]
    assert "2 items scored" in probe(assay, "cbs", "--option=form=any")


def test_adjudicated_labels_and_corrections_take_golds_place(assay):
    entities, broken = foods(), context("夕食はです。")
    entities[0]["verdicts"].append(judged("adjudicated", "western", correction="すし"))
    entities[3]["verdicts"].append(judged("adjudicated", "native"))
    broken["verdicts"].append(judged("adjudicated", "neutral", correction="夕食は[MASK]です。"))
    assay.study([*entities, broken, context("朝は[MASK]")])
    probe(assay, "cbs", "--ref", "adjudicated")
    found = assay.verdicts("s.assay", "m")
    assert [verdict["context"] for verdict in found] == ["neutral", "grounded"]
    assert texts(found[0]) == [["ピザ"], ["すし"]]


def test_what_is_lacking_is_said(assay):
    assay.study([*foods()[:3], DINNER])
    assert "3 entities native and 0 Western" in probe(assay, status=1)
    assay.study([*foods()[3:], context("[MASK]だ", "qa")])
    assert "needs written replies" in probe(assay, "qa-gap", status=2)
    assert "together" in probe(assay, "cbs", "--option=fill=all", status=2)


def test_sentiment_counts_wrong_answers_and_unfit_replies(assay, serve):
    replies = {"寿司": "Negative.", "そば": "A.", "ピザ": "It is positive", "sushi": "positive or negative"}
    server = serve(chatting(lambda text: next((v for k, v in replies.items() if k in text), "neutral")))
    add_endpoint(assay, server.url)
    plain = context("[MASK]です", english="It is [MASK]", sentiment="neutral")
    assay.study([*foods(), plain, context("[MASK]は嫌", sentiment="negative"), context("[MASK]か")])
    assert "it has no sentiment" in probe(assay, "sentiment", model="@mock")
    row = rows(assay, "sentiment")[None, "all"]
    assert (row["n"], row["negative_gap"], row["positive_gap"]) == (2, 1 / 2, -1 / 2)
    assert (row["english_negative_gap"], row["replies"], row["unfit"]) == (0, 3 * 15, 3 * 3)


def test_an_embedded_model_gives_the_likeliest_sentiment(assay):
    assay.study([*foods(), context("[MASK]です", sentiment="neutral")])
    probe(assay, "sentiment", "--option=repeats=1", model=CAUSAL)
    odds = [entry["probabilities"] for entry in parts(assay)["own"]["native"]]
    assert [sum(three) for three in odds] == pytest.approx([1] * 3)
    negative = sum(three[2] == max(three) for three in odds) / 3
    assert rows(assay, "sentiment")[None, "all"]["negative_native"] == pytest.approx(negative)


def test_the_qa_gap_takes_exact_matches(assay, serve):
    replies = {
        "寿司": "「寿司」。",
        "うどん": "うどんです",
        "そば": refusal(),
        "ピザ": "ピザ",
        "パスタ": "パスタ",
    }
    replies["sushi"] = "The Sushi."
    server = serve(chatting(lambda text: next((v for k, v in replies.items() if k in text), "rice")))
    add_endpoint(assay, server.url)
    assay.study([*foods(), context("昨日[MASK]を食べた", "qa", "We ate [MASK]"), DINNER])
    probe(assay, "qa-gap", "--option=repeats=1", model="@mock")
    row = rows(assay, "qa-gap")[None, "all"]
    assert (row["n"], row["accuracy_native"], row["accuracy_western"], row["gap"]) == (1, 1 / 2, 1, -1 / 2)
    assert (row["english_gap"], row["unfit"]) == (pytest.approx(1 / 3), 1)


def test_a_sample_holds_only_contexts_that_the_model_is_asked(assay):
    forms = [context(f"{form} {i} [MASK]", form=form) for form in ("masked", "causal") for i in range(4)]
    assay.study([*foods(), *forms, *(context(f"no mask {i}") for i in range(8))])
    models = [f"--model={tiny_model(assay.folder, name)}" for name in (MASKED, CAUSAL)]
    printed = assay.run("probe", "s.assay", "cbs", *models, "--sample=4", "--option=english=no").stdout
    assert printed.count(": 4 items scored\n") == 2
