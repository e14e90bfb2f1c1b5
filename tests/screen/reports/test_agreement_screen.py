"""Agreement and progress on the report screen."""

import pytest


@pytest.fixture
def screen(assay, launch):
    def verdicts(*raters):
        tasks = [{"task": task, "task_type": "label"} for task in ["tone", "topic"]]
        return [{"rater": rater, "label": "x", **task} for rater in raters for task in tasks]

    panels = [["a1", "a2"], ["a1", "a2"], ["a2", "a3"]]
    rows = [
        {"id": f"o{i}", "output": f"Text {i}.", "verdicts": verdicts(*raters)}
        for i, raters in enumerate(panels)
    ]
    screen = launch("open", assay.study(rows))
    screen.wait_for("filter")
    return screen


def test_a_task_is_chosen_and_a_pair_leads_to_its_items(screen):
    screen.type("ragreement of topic\r")
    screen.wait_for("Agreement on topic")
    screen.press("Down", "Enter")
    screen.wait_for("2 outputs · a1 & a2")


def test_progress_covers_every_task(screen):
    screen.type("rprogress\r")
    screen.wait_for("Progress by person")
    screen.press("Down", "Enter")
    screen.wait_for("2 outputs · a1 · topic")
