"""The inspector starts with `lexical`, offers the verifier's model, and then prefers `verifier`."""

import shutil
import threading

import pytest
from support.assay import BUILD, Assay
from support.hub import Hub
from support.server import Server
from support.verifiers import make_model, train_briefly

MODEL, OFFER = "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli", "d gets verifier"
ENGLISH = {"id": "o1", "lang": "en", "source": "The library is free.", "output": "The library is not free."}
GERMAN = {"id": "o2", "lang": "de", "source": "Die Brücke ist alt.", "output": "Die Brücke ist neu."}


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    """A home with the tiny model under the usual name, and weights for it."""
    assay, hub = Assay(tmp_path_factory.mktemp("shipped")), Hub()
    assay.files = hub.files = make_model(assay, "neutral")
    with Server(hub) as server:
        assay.env["HF_ENDPOINT"] = server.url
        assay.run("model", "get", MODEL)
    train_briefly(assay, "verifier")
    return assay


@pytest.fixture
def hub(assay, serve, trained):
    hub = Hub()
    hub.files = trained.files
    hub.server = serve(hub)
    assay.env["HF_ENDPOINT"] = hub.server.url
    return hub


@pytest.fixture
def inspect(assay, launch, trained, hub):
    def start(*flags, has_model=False, weights="w"):
        if has_model:
            shutil.copytree(trained.folder / "home", assay.folder / "home", symlinks=True, dirs_exist_ok=True)
        screen = launch(
            "open",
            assay.study([ENGLISH, GERMAN]),
            *flags,
            program=BUILD / "tests/drivers/tiny_verifier",
            env={"VERIFIER_WEIGHTS": str(trained.folder / weights)},
        )
        screen.wait_for("o1")
        screen.press("Enter")
        screen.wait_for("Raters")
        return screen

    return start


def test_one_key_downloads_the_model_while_lexical_shows(inspect, hub):
    may_finish = threading.Event()
    hub.mishaps = [lambda: may_finish.wait(60) and {}]
    screen = inspect()
    screen.wait_for(OFFER)
    screen.wait_for("evidence: lexical")
    assert not hub.server.requests
    screen.press("d")
    screen.wait_for("downloading")
    assert "▸1 lexical" in screen.text
    assert OFFER not in screen.text
    may_finish.set()
    screen.wait_for("▸2 verifier")
    screen.wait_for("evidence: verifier")


def test_a_failed_download_leaves_lexical_and_can_be_tried_again(inspect, hub):
    hub.mishaps = [{"status": 404}]
    screen = inspect()
    screen.press("F5")
    screen.wait_for("failed: the download stopped")
    assert "▸1 lexical" in screen.text
    screen.press("r")
    screen.wait_for("▸2 verifier")


def test_it_is_used_when_it_is_there_except_where_it_declines(inspect, hub):
    screen = inspect(has_model=True)
    screen.wait_for("▸2 verifier")
    assert OFFER not in screen.text
    screen.press("n")
    screen.wait_for("does not know German")
    screen.wait_for("▸1 lexical")
    screen.press("p")
    screen.wait_for("▸2 verifier")
    screen.press("1")
    screen.wait_for("▸1 lexical")
    assert not hub.server.requests


def test_it_is_not_offered_for_another_language(inspect):
    screen = inspect()
    screen.wait_for(OFFER)
    screen.press("n")
    screen.wait_for("2 of 2")
    assert OFFER not in screen.text


@pytest.mark.parametrize(("flags", "weights"), [(["--scorer=lexical"], "w"), ([], "nowhere")])
@pytest.mark.parametrize("has_model", [False, True])
def test_it_stays_out_with_other_scorers_or_without_weights(inspect, flags, weights, has_model):
    screen = inspect(*flags, weights=weights, has_model=has_model)
    screen.wait_for("evidence: lexical")
    assert "verifier" not in screen.text
