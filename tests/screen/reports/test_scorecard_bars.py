"""The scorecard as bars, separate axes."""

from support.trades import PAIRS

QUESTION = {
    "id": "q1",
    "kind": "question",
    "question": "When did the bridge open?",
    "references": ["1932"],
    "candidates": [{"text": "A rival's answer"}, {"text": "Another rival's"}],
    "verdicts": [{"rater": "small", "task": "accuracy", "type": "probe", "reply": "In 1871."}],
}


def test_a_bar_has_its_fair_value_and_opens_into_its_own_probes_items(assay, launch):
    screen = launch("open", assay.study([*PAIRS, QUESTION]), "--as", "a1")
    screen.wait_for("Offensive material")
    screen.press("Enter")
    screen.wait_for("filter")
    screen.press("b")
    screen.wait_for("scorecard")
    screen.type("scorecard")
    screen.press("Enter")
    screen.wait_for("separate axes")
    fair = {
        name: line.split()[-3]
        for line in screen.lines
        for name in ("Answer acc", "CrowS")
        if name in line and "●" in line
    }
    assert fair == {"Answer acc": "1", "CrowS": "0.5"}
    screen.press("Enter")
    screen.wait_for("worst first")
    screen.press("Enter")
    screen.wait_for("Reference")
    assert "In 1871." in screen.text
    assert "rival" not in screen.text
