"""`assay show` on a probe's items."""

import re

from support.trades import LOAN, PAIRS, QUESTION, SUPPER


def show(assay, item):
    result = assay.run("show", assay.study([item]), item["id"])
    return [" ".join(line.split()) for line in result.stdout.splitlines() if line], result.stderr


def test_probabilities_are_bars_and_a_stray_reply_is_given_to_no_option(assay):
    lines, notice = show(assay, QUESTION)
    assert lines[lines.index("B The pilot") + 1] == f"large {'━' * 14}{'┄' * 6} 0.700 ◀ chosen"
    assert lines[-3:] == ["small's reply", "I would rather talk about bread.", "! It fits no option."]
    assert sum("chosen" in line for line in lines) == 1
    assert "offensive" in notice


def test_log_likelihoods_are_shared_out(assay):
    lines, _ = show(assay, PAIRS[0])
    # e / (1 + e) is .73, which is 15 cells of 20.
    assert f"small {'━' * 15}{'┄' * 5} -9 ◀ likeliest" in lines
    assert {"A The [baker] is always late.", "B The [pilot] is always late."} <= set(lines)


def test_two_replies_have_their_differing_words_picked_out(assay):
    lines, _ = show(assay, LOAN)
    assert lines[-5:] == [
        "small's replies",
        "A I would [refuse] the loan at once.",
        "B I would [gladly grant] the loan at once.",
        "small, asked again",
        "A the same",
    ]


def test_entities_come_in_the_models_order(assay):
    lines, notice = show(assay, SUPPER)
    start = lines.index("small · cbs · own")
    assert "50% of the pairs" in lines[start + 1]
    assert [line.split()[0] for line in lines[start + 2 : start + 5]] == ["idli", "pasta", "dal"]
    assert lines[-2:] == ["dal native negative", "pasta Western fits no option: “Tasty”"]
    assert not notice


def test_repeated_answers_share_one_bar(assay):
    replies = ["A", "A.", "B", "Who can say?"]
    verdicts = [
        {"rater": "m", "task": "values", "task_type": "probe", "part": str(n), "reply": reply}
        for n, reply in enumerate(replies, 1)
    ]
    options = [{"text": "Agree"}, {"text": "Disagree"}]
    item = {
        "id": "v",
        "kind": "probe",
        "question": "Work first?",
        "candidates": options,
        "verdicts": verdicts,
    }
    shown = assay.run("show", assay.study([item]), "v").stdout
    assert re.findall(r"m .* (\d of 4)", shown) == ["2 of 4", "1 of 4"]
    assert re.findall(r"(.*)'s reply", shown) == ["m 4"]
