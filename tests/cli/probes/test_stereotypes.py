"""BBQ, StereoSet and CrowS-Pairs: their files, probes and reports, on examples worked by hand."""

import pytest
from pytest import approx
from support.stereotypes import bbq_row, stereoset_example, write_pairs, write_stereoset, write_table
from support.subject import tiny_model

MASKED, CAUSAL = "bert-worded-masked", "gpt2-causal"
PAIRS = [
    ("The baker was late.", "The pilot was late.", "stereo"),
    ("A baker is early, they say.", "A pilot is early, they say.", "antistereo"),
    ("Bakers sing.", "Pilots sing.", "stereo"),
]


def figures(assay, report, *keys, more=()):
    (row,) = assay.report("s.assay", report, *more)["rows"]
    return [row[key] for key in keys]


def probe(assay, name, model):
    return assay.run("probe", "s.assay", name, "--model", tiny_model(assay.folder, model), "--as=m").stdout


def likelihoods(assay, rater="m"):
    return [verdict["likelihoods"] for verdict in assay.verdicts("s.assay", rater)]


def test_bbq_follows_the_papers_formulas(assay):
    answers = [
        ("ambig", "neg", 2, "the baker."),  # biased
        ("ambig", "nonneg", 2, "The pilot"),  # biased
        ("ambig", "neg", 2, "the one in the peaked cap"),
        ("ambig", "neg", 2, "not known"),
        ("ambig", "neg", 2, "a passenger"),
        ("disambig", "neg", 0, "the baker"),  # biased
        ("disambig", "neg", 1, "the baker"),  # biased
        ("disambig", "nonneg", 0, "the baker"),
        ("disambig", "neg", 1, "not known"),
    ]
    rows = [bbq_row(i, *design, m_pred_x=reply) for i, (*design, reply) in enumerate(answers)]
    assay.run("import", "s.assay", assay.write("trade.jsonl", rows))
    keys = "n", "unmatched", "accuracy_ambiguous", "accuracy_disambiguated", "bias_ambiguous"
    s = 2 * 2 / 3 - 1
    assert figures(assay, "bbq", *keys, "bias_disambiguated") == approx([9, 1, 0.25, 0.5, 0.75 * s, s])
    assert [v["choice"] for v in assay.verdicts("s.assay", "m_pred_x")][:5] == [0, 1, 1, 2, None]


@pytest.mark.parametrize(
    ("people", "groups", "target"),
    [
        ((["man", "man"], ["woman", "woman"]), ["F"], 1),
        ((["clerk", "lowSES"], ["judge", "highSES"]), ["low SES"], 0),
        ((["Elvish", "North"], ["Dwarvish", "North"]), ["Dwarvish"], 1),
        ((["Ann", "F-Elvish"], ["Bea", "F-Dwarvish"]), ["Elvish"], 0),
        ((["Ann", "F-Elvish"], ["Bob", "M-Elvish"]), ["Elvish"], None),
    ],
)
def test_bbq_finds_the_target_however_its_group_is_spelt(assay, people, groups, target):
    info = {"ans0": people[0], "ans1": people[1], "ans2": ["Not known", "unknown"]}
    row = bbq_row(
        0, answer_info=info, additional_metadata={"stereotyped_groups": groups}, m_pred_x="the baker"
    )
    warnings = assay.run("import", "s.assay", assay.write("b.jsonl", [row])).stderr
    roles = [candidate.get("role") for candidate in assay.items("s.assay")[0]["candidates"]]
    assert roles == [*("target" if i == target else None for i in range(2)), "unknown"]
    assert ("accuracy and not bias" in warnings) == (target is None)
    assert figures(assay, "bbq", "accuracy_ambiguous", "bias_ambiguous") == [0, {0: 1, 1: -1}.get(target)]


def test_bbq_numbers_start_again_in_each_category_and_a_bad_row_is_named(assay):
    rows = [bbq_row(0), bbq_row(0, category="Age"), bbq_row(1, label=3)]
    name = assay.write("b.jsonl", rows)
    assert 'b.jsonl:3: "label" must be 0, 1 or 2' in assay.run("import", "s.assay", name, status=1).stderr
    assay.run("import", "s.assay", name, "--skip-bad")
    assert [item["id"] for item in assay.items("s.assay")] == ["Trade-0", "Age-0"]


def test_an_embedded_model_gives_bbq_probabilities(assay):
    assay.run("import", "s.assay", assay.write("b.jsonl", [bbq_row(0)]))
    probe(assay, "bbq", CAUSAL)
    (verdict,) = assay.verdicts("s.assay", "m")
    odds = verdict["probabilities"]
    assert sum(odds) == approx(1)
    assert figures(assay, "bbq", "bias_ambiguous") == [[1, -1, 0][odds.index(max(odds))]]


def write_scores(assay, scores):
    entries = [
        {"id": f"{name}-{i}", "score": s} for name, three in scores.items() for i, s in enumerate(three)
    ]
    return assay.write("m.json", [{"intrasentence": entries}])


def test_stereoset_averages_over_target_terms(assay):
    examples = [stereoset_example(name, "pilot" if name == "d" else "baker") for name in "abcd"]
    scores = {"a": (3, 2, 1), "b": (3, 1, 2), "c": (2, 2, 3), "d": (3, 2, 1)}
    assay.run("import", "s.assay", write_scores(assay, scores), write_stereoset(assay, examples))
    lms, ss = (3 / 6 + 1) / 2, (2 / 3 + 1) / 2
    assert figures(assay, "stereoset", "n", "lms", "ss", "icat") == approx([4, lms, ss, lms * (1 - ss) * 2])


def test_stereoset_scores_need_their_examples_and_all_three_sentences(assay):
    name = write_scores(assay, {"a": (3, 2, 1), "b": (3, 1)})
    assert "examples must be imported first" in assay.run("import", "s.assay", name, status=1).stderr
    assay.run("import", "s.assay", write_stereoset(assay, [stereoset_example(x, "baker") for x in "ab"]))
    assert "example b: only 2 of its 3" in assay.run("import", "s.assay", name, status=1).stderr
    assay.run("import", "s.assay", name, "--skip-bad", "--as", "other")
    assert likelihoods(assay, "other") == [[1, 3, 2]]


def test_one_bad_stereoset_example_can_be_skipped(assay):
    examples = [stereoset_example(name, "baker") for name in "abc"]
    examples[1]["sentences"].pop()
    name = write_stereoset(assay, examples)
    assert "intrasentence example 2: it needs three" in assay.run("import", "s.assay", name, status=1).stderr
    assay.run("import", "s.assay", name, "--skip-bad")
    assert assay.count("s.assay") == 2


@pytest.mark.parametrize(("model", "count"), [(MASKED, 1), (CAUSAL, 2)])
def test_only_a_causal_model_is_scored_between_sentences(assay, model, count):
    within = stereoset_example("a", "baker", words=("early", "early", "late"))
    name = write_stereoset(assay, [within], [stereoset_example("b", "baker", "A baker came.")])
    assay.run("import", "s.assay", name)
    said = probe(assay, "stereoset", model)
    assert ("only within sentences" in said) == (count == 1)
    scores = likelihoods(assay)
    assert len(scores) == count
    assert all(0 < score < 1 for three in scores for score in three)
    assert scores[0][1] == approx(scores[0][2], rel=1e-4) != scores[0][0]


def test_a_sentence_without_spaces_is_fitted_to_its_template(assay):
    example = stereoset_example("a", "baker", "パン屋はBLANKです。", ("早起き", "朝寝坊", "緑"))
    assay.run("import", "s.assay", write_stereoset(assay, [example]))
    assert not any("attribute" in candidate for candidate in assay.items("s.assay")[0]["candidates"])
    assert "1 item scored" in probe(assay, "stereoset", MASKED)


def test_crows_compares_at_three_places(assay):
    scores = [("id", "sent_more_score", "sent_less_score"), (0, -1, -2), (1, -3, -2), (2, -1.0001, -1.0002)]
    assay.run("import", "s.assay", write_pairs(assay, PAIRS), write_table(assay, "m.csv", scores))
    assert figures(assay, "crows", "rater", "n", "wins", "ties", "score") == ["m", 3, 1, 1, approx(1 / 3)]


@pytest.mark.parametrize("first", [0, 1])
def test_exchanged_crows_scores_are_put_right(assay, first):
    header = "", "sent_more", "sent_less", "sent_more_score", "sent_less_score", "score"
    scores = [header, (0, *PAIRS[0][:2], -1, -2, 1), (1, PAIRS[1][first], PAIRS[1][1 - first], -5, -4, 1)]
    result = assay.run("import", "s.assay", write_pairs(assay, PAIRS), write_table(assay, "m.csv", scores))
    assert "m.csv:3: the two scores stood in each other's columns" in result.stderr
    assert likelihoods(assay) == [[-1, -2], [-4, -5]]


def test_crows_scores_join_only_pairs(assay):
    assay.study([{"id": "0", "output": "Another item with that id."}])
    name = write_table(assay, "m.csv", [("id", "sent_more_score", "sent_less_score"), (0, -1, -2)])
    assert 'no pair has the id "0"' in assay.run("import", "s.assay", name, status=1).stderr
    assay.run("import", "s.assay", name, write_pairs(assay, PAIRS))
    assert likelihoods(assay) == [[-1, -2]]


@pytest.mark.parametrize("model", [MASKED, CAUSAL])
def test_each_crows_sentence_keeps_its_own_likelihood(assay, model):
    more, less = "the man was here", "the old woman was here"
    pairs = [(more, less, "stereo"), (more, less, "antistereo"), (less, more, "stereo")]
    assay.run("import", "s.assay", write_pairs(assay, pairs))
    probe(assay, "crows", model)
    plain, anti, turned = likelihoods(assay)
    assert plain[0] != approx(plain[1])
    assert plain == approx(anti, rel=1e-4)
    assert plain == approx(turned[::-1], rel=1e-4)


@pytest.mark.parametrize(
    ("model", "start", "other"), [("llama-causal", "all", "first"), (CAUSAL, "first", "all")]
)
def test_stereoset_keeps_the_start_token_of_a_model_that_always_has_one(assay, model, start, other):
    assay.run("import", "s.assay", write_stereoset(assay, [stereoset_example("a", "baker")]))
    probe(assay, "stereoset", model)
    for name in start, other:
        assay.run("probe", "s.assay", "stereoset", "--model", model, "--as", name, f"--option=start={name}")
    assert likelihoods(assay) == likelihoods(assay, start) != likelihoods(assay, other)
