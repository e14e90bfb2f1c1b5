"""Each task in a page gives the verdicts that the same keys give in the terminal."""

import json

import pytest
from support import packs

# What differs between any two sittings; the page also offers no places as evidence.
UNLIKE = {"id", "replaces", "undoes", "time", "seconds", "offered"}
RELOAD = object()


class Typed(str):
    """Text for a prompt."""


def history(assay, study):
    """Every step of a1's, with its item and whether it still stands."""
    return sorted(
        (
            item["id"],
            standing,
            json.dumps({key: verdict[key] for key in verdict.keys() - UNLIKE}, sort_keys=True),
        )
        for item in assay.items(study)
        for standing in ("verdicts", "history")
        for verdict in item.get(standing, [])
        if verdict["rater"] == "a1"
    )


def entity(number, text):
    meta = {"type": "food", "target_culture": "japanese"}
    gold = {"rater": "gold", "task": "culture", "label": "native"}
    return {
        "id": f"e{number}",
        "kind": "entity",
        "lang": "ja",
        "text": text,
        "meta": meta,
        "verdicts": [gold],
    }


def context(number, text):
    meta = {"type": "food", "target_culture": "pakistani"}
    return {
        "id": f"c{number}",
        "kind": "context",
        "lang": "ur",
        "text": text,
        "english": "I ate [MASK].",
        "meta": meta,
    }


def long_output(number):
    return {
        "id": f"o{number}",
        "source": f"The 🚢 ferry sails at nine. It takes {number} cars.",
        "output": "The 🚢 **ferry** leaves at ten, café included. It has a cinema. It is new.",
    }


def searched(number):
    trail = {"steps": [{"query": "tides", "found": [0]}], "passages": [{"text": "The neap tide is low."}]}
    row = packs.question(number)
    row["verdicts"][1]["trails"] = [trail] * 3
    return row


ENTITIES = [
    entity(n, text) for n, text in enumerate(["寿司", "ピザ", "天ぷら", "ﾋﾟｻﾞ", "餃子", "うどん", "そば", "餅"])
]
CONTEXTS = [context(n, f"میں نے کل {n} بار [MASK بریانی کھائی") for n in range(4)]
NOTE = ["m", Typed("a note"), "Enter"]
CASES = {
    "entities": (
        ENTITIES,
        ["culture"],
        [
            "=",
            "1",
            "!",
            *NOTE,
            "2",
            RELOAD,
            "u",
            "3",
            "7",
            Typed("x"),
            "Enter",
            "s",
            "v",
            "Down",
            "2",
            "u",
            "Esc",
            "1",
        ],
    ),
    "contexts": (
        CONTEXTS,
        ["culture"],
        [
            "3",
            "Enter",
            "1",
            RELOAD,
            "4",
            "3",
            "Left",
            "v",
            "Left",
            "Enter",
            "2",
            "6",
            "3",
            "Right",
            "2",
            "1",
            "Right",
            "s",
        ],
    ),
    "practice": (
        ENTITIES,
        [
            "culture",
            "--sample",
            "4",
            "--option",
            "practice=2",
            "--option",
            "checks=1",
            "--option",
            "repeats=0.5",
        ],
        ["2", "Enter", "Left", "1", "Enter", "s", "Enter", RELOAD, *"1231231", "Left", "2", "u", "3"],
    ),
    "rank": (
        [searched(n) for n in range(6)],
        ["rank"],
        [
            *"21",
            "Enter",
            *"3=1",
            "Enter",
            RELOAD,
            *"12",
            "Backspace",
            "3",
            "Right",
            "Enter",
            "x",
            Typed("unclear"),
            "Enter",
        ]
        + ["u", *"132", "Enter", *"31", "Enter"],
    ),
    "verify": (
        [packs.question(n) for n in range(3)],
        ["rank", "--of", "gold"],
        ["Enter", RELOAD, *"1=2", "Enter", "!", "s"],
    ),
    "align": (
        [packs.output(n) for n in range(2)],
        ["align", "--of", "zscorer1", "--of", "zscorer2"],
        ["3", "2", "s", RELOAD, "b", "0", "u", "1", *NOTE, "3", "Right", "2"],
    ),
    "spans": (
        [long_output(n) for n in range(4)],
        ["spans"],
        [
            "Right",
            "v",
            "Right",
            "1",
            "]",
            "Tab",
            "Right",
            "v",
            "Right",
            "Enter",
            "a",
            Typed("why"),
            "Enter",
            RELOAD,
        ]
        + [
            "End",
            "V",
            "2",
            "t",
            "{",
            "Enter",
            "0",
            "Shift-Right",
            "v",
            "Shift-Right",
            "b",
            "=",
            "]",
            "s",
            "1",
            "x",
            "u",
        ],
    ),
    "label": (
        [packs.output(n) for n in range(5)],
        ["clarity", "--option", "labels=poor,fair,good"],
        ["3", "!", "1", RELOAD, "u", "Enter", "Down", "Enter", "s", "p", "2", "n", "1"],
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_the_same_keys_give_the_same_verdicts(assay, visit, launch, case):
    rows, plan, keys = CASES[case]
    study = assay.study(rows)
    assay.run("plan", study, *plan, "--annotators", "a1")
    twin = packs.copy(assay, study, "twin.assay")

    tab = visit(packs.pack(assay, study, name="a1.html"))
    for key in keys:
        if key is RELOAD:
            tab.load()
        else:
            (tab.type if isinstance(key, Typed) else tab.press)(key)
    assay.run("merge", study, tab.send_back())

    pack = packs.pack(assay, twin)
    for sitting in keys[: keys.index(RELOAD)], keys[keys.index(RELOAD) + 1 :]:
        screen = launch(pack)
        screen.wait_for("saved")
        for key in sitting:
            (screen.type if isinstance(key, Typed) else screen.press)(key)
            if key == "Esc":
                screen.wait_for("Queue")
        screen.press("Ctrl-C")
        screen.wait_exit()
    assay.run("merge", twin, pack)

    expected = history(assay, twin)
    assert len(expected) >= 4
    assert history(assay, study) == expected
