"""A model as the inspector's live scorer."""

import os
import shutil

import pytest
from support.classifiers import FOLDER, expectations, highlighted

QA, SUMMARY, _ = expectations("detector")


@pytest.fixture(autouse=True)
def folder(assay):
    return shutil.copytree(FOLDER / "detector", assay.folder / "d-en")


def inspect(launch, study, *flags):
    screen = launch("open", study, *flags, cols=200)
    screen.wait_for("A ferry links")
    screen.press("Enter")
    return screen


def wait_for_spans(screen, case):
    """The border names the rater in the same style."""
    screen.wait_runs(["classifier:d-en", *highlighted(case["row"]["output"], case["spans"])], underline=True)


def test_it_highlights_the_spans_that_transformers_gives(assay, launch):
    study = assay.study([QA["row"], SUMMARY["row"]])
    screen = inspect(launch, study, "--scorer", "classifier:d-en")
    for case in QA, SUMMARY:
        wait_for_spans(screen, case)
        screen.press("n")
    assert assay.verdicts(study, "classifier:d-en") == []


def test_it_warns_once_of_another_language(assay, launch):
    rows = [case["row"] | {"lang": "de"} for case in (QA, SUMMARY)]
    screen = inspect(launch, assay.study(rows), "--scorer", "classifier:d-en")
    screen.wait_for("qa is in German")
    screen.press("n")
    screen.wait_for("2 of 2")
    assert "summary is in German" not in screen.text


def test_damaged_weights_show_on_its_line_and_can_be_mended(assay, launch, folder):
    os.truncate(folder / "model.safetensors", 9000)
    screen = inspect(launch, assay.study([SUMMARY["row"]]), "--scorer", "classifier:d-en")
    screen.wait_for("model.safetensors")
    shutil.copy(FOLDER / "detector/model.safetensors", folder)
    screen.press("r")
    wait_for_spans(screen, SUMMARY)


def test_browsing_never_loads_a_model_that_the_study_names(assay, launch, folder):
    study = assay.study([QA["row"], SUMMARY["row"]])
    assay.run("score", study, "classifier:d-en", "--where", "id:qa")
    # Whoever opened this would wait for a writer, and so be found out below.
    (folder / "tokenizer.json").unlink()
    os.mkfifo(folder / "tokenizer.json")
    screen = inspect(launch, study)
    screen.wait_for("classifier:d-en")
    screen.press("n")
    screen.wait_for("2 of 2")
    screen.wait_for("lexical")
    screen.wait_gone("scoring…")
    with pytest.raises(OSError, match="No such device"):
        os.open(folder / "tokenizer.json", os.O_WRONLY | os.O_NONBLOCK)
