"""A model's order of native and Western entities on the `culture` screen."""

import re
import threading

from support.cultural import context, foods
from support.llm import add_endpoint, completion
from support.subject import tiny_model

MODEL = "xlm-roberta-worded-masked"


def start(assay, launch, where, model=MODEL, flags=("--ref=gold",)):
    tiny_model(assay.folder, MODEL)
    study = assay.study(
        [*foods(), context("夕食は[MASK]です。", "neutral"), context("朝は[MASK]", "neutral")]
    )
    screen = launch(
        "open", study, "--as=a1", "--task=culture", "--where", where, f"--option=model={model}", *flags
    )
    screen.wait_for("a1 · saved")
    return screen


def listed(screen):
    return re.findall(r"│ (native|Western|▸ this) +(\S+) +(-\d+\.\d)", screen.text)


def test_the_order_is_the_probes(assay, launch):
    screen = start(assay, launch, "kind:context 夕食")
    screen.press("o")
    screen.wait_for("Labels: gold")
    assay.run("probe", "s.assay", "cbs", "--model", MODEL, "--where", "夕食")
    [verdict] = assay.verdicts("s.assay", MODEL)
    entries = [
        (-e["logprob"], e["text"], side) for side in ("native", "Western") for e in verdict[side.lower()]
    ]
    assert listed(screen) == [(side, text, f"{-minus:.1f}") for minus, text, side in sorted(entries)]
    screen.wait_for(f"CBS {assay.report('s.assay', 'cbs')['rows'][0]['score']:.2f}")
    screen.press("F6")
    screen.wait_gone("Labels: gold")


def test_an_entity_stands_only_among_the_persons_own_labels(assay, launch):
    screen = start(assay, launch, "kind:entity")
    screen.press("o")
    screen.wait_for("First label a native")
    screen.press("1", "2")
    screen.wait_for("Labels: a1")
    assert sorted(label for label, _, _ in listed(screen)) == ["Western", "native", "▸ this"]


def test_keys_work_while_the_model_does(assay, launch, serve):
    asked, released = threading.Event(), threading.Event()

    def hang(_):
        asked.set()
        released.wait(60)
        return completion("")

    add_endpoint(assay, serve(hang).url)
    screen = start(assay, launch, "kind:context", "@mock")
    screen.press("o")
    screen.wait_for("Asking @mock")
    assert asked.wait(60)
    screen.press("2", "5")
    screen.wait_for("2 of 2")
    screen.press("F4", "Ctrl-U")
    screen.type(MODEL)
    screen.press("Enter")
    screen.wait_for("Labels: gold")
    released.set()
    assert [v["sentiment"] for v in assay.verdicts("s.assay", "a1")] == ["neutral"]


def test_a_context_shows_gold_s_labels_only_when_they_are_asked_for(assay, launch):
    screen = start(assay, launch, "kind:context", flags=())
    screen.press("o")
    screen.wait_for("First label a native")
    assert listed(screen) == []
