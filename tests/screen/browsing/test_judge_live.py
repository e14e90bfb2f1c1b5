"""The judge in the inspector."""

from support.llm import add_endpoint, chat


def test_an_endpoint_is_offered_and_asked_only_once_it_is_chosen(assay, launch, serve):
    server = serve(chat({"hallucinations": [{"text": "1923", "label": "conflict"}]}))
    add_endpoint(assay, server.url)
    gold = {"rater": "gold", "task": "spans", "spans": [{"start": 13, "end": 17}]}
    row = {"id": "o1", "source": "It opened in 1932.", "output": "It opened in 1923.", "verdicts": [gold]}
    screen = launch("open", assay.study([row]), "--scorer=lexical", cols=110, rows=30)
    screen.wait_for("o1")
    screen.press("Enter")
    screen.wait_for("Raters")
    screen.press("c")
    screen.wait_for("judge:@mock")
    assert not server.requests
    screen.type("judge:@mock\r")
    screen.wait_until(lambda s: any("judge:@mock" in line and "F1 1.00" in line for line in s.lines))
