"""A judge's confusion matrix on the report screen."""

import pytest


@pytest.fixture
def screen(assay, launch):
    cases = [(1, 0.95), (1, 0.2), (0, 0.91), (0, 0.6), (0, 0.7), (0, 0.1)]
    rows = [
        {
            "output": f"Answer number {i}.",
            "spans": [[0, 6]] if is_faulty else [],
            "verdicts": [{"rater": "m", "task": "label", "score": score, "higher_is": "worse"}],
        }
        for i, (is_faulty, score) in enumerate(cases)
    ]
    screen = launch("open", assay.study(rows))
    screen.wait_for("filter")
    screen.type("rjudge\r")
    screen.wait_for("Confusion matrix")
    return screen


def test_a_cell_and_a_bin_open_into_their_items(screen):
    screen.press("Down", "Enter")
    screen.wait_for("3 outputs · m · all · false alarms")
    screen.press("Esc")
    screen.wait_for("Confusion matrix")
    screen.press("Right", "Right", "Down", "Enter")
    screen.wait_for("1 output · m · all · probability 0.1-0.2")
    screen.wait_for("Answer number 1.")


def test_another_threshold_moves_the_items(screen):
    screen.type("=threshold=0.8\r")
    screen.wait_for("25% of 4")
    screen.press("Tab", "Enter")
    screen.wait_for("6 outputs · m · all")
