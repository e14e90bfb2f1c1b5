"""`L` trains the verifier in the background, and then offers its weights."""

import os
import threading

import pytest
from support.assay import BUILD
from support.hub import Hub
from support.telltales import USUAL_MODEL, answers, install
from support.verifiers import make_model


@pytest.fixture
def start(assay, launch):
    def start():
        study = assay.study(answers(60))
        screen = launch("open", study, program=BUILD / "tests/drivers/tiny_verifier")
        screen.wait_for("60 outputs")
        screen.press("L")
        screen.wait_for("Train verifier on the labels of")
        screen.press("Enter")
        screen.wait_for("verifier learns from gold")
        return screen

    return start


def test_it_says_how_it_did_and_offers_the_weights(assay, start):
    install(assay, USUAL_MODEL)
    screen = start()
    screen.wait_for("The new weights")
    assert "too few to tell" in " ".join(screen.text.replace("│", " ").split())
    screen.press("S")
    screen.wait_for("The study is scored")
    assert assay.count("s.assay", "rater:tuned") == 60
    screen.press("Enter")
    screen.wait_until(
        lambda s: any("▸" in line and "verifier (tuned)" in line for line in s.lines), "the choice"
    )


def test_a_missing_model_is_fetched_when_asked(assay, serve, start):
    hub, may_finish = Hub(), threading.Event()
    hub.files, hub.mishaps = make_model(assay, "neutral"), [lambda: may_finish.wait(60) and {}]
    server = serve(hub)
    assay.env["HF_ENDPOINT"] = server.url
    screen = start()
    screen.wait_for("Enter downloads")
    assert not server.requests
    screen.press("Enter")
    screen.wait_for("It goes on while you work")
    screen.press("Esc")
    screen.wait_for("60 outputs")
    may_finish.set()
    screen.wait_for("Training has ended")
    screen.press("L")
    screen.wait_for("The new weights")


def test_it_stops_and_resumes(assay, start):
    """The training waits at the model's card, which is a pipe, until it has been told to stop."""
    card = install(assay, USUAL_MODEL) / "README.md"
    os.mkfifo(card)
    screen = start()
    with card.open("w"):
        screen.press("x")
        screen.wait_for("Stopp")
        card.unlink()
    screen.wait_for("Stopped. Enter goes on")
    assert not (assay.folder / "s.verifier.weights/calibration.json").exists()
    screen.press("Enter")
    screen.wait_for("The new weights")


def test_without_labels_it_says_how_to_get_some(assay, launch):
    screen = launch("open", assay.study([{"source": "It is old.", "output": "It is new."}]))
    screen.wait_for("It is new.")
    screen.press("L")
    screen.wait_for("no labels to learn from")
