"""The corpus's passages beside a ranking, in the study and in a pack."""

import json

import pytest

LONG = " and the harbour master has said as much on several occasions, in spring and in autumn alike."
PASSAGES = [
    {"title": "Puffin", "text": "The Puffin sails at dusk.", "url": "https://www.port.example/a/b"},
    {"title": "Gannet", "text": "The Gannet sails at noon."},
    {"title": "Lighthouse", "text": "Its lamp is green."},
    *({"text": f"Puffin log {n}: calm water, and no more to report{LONG}"} for n in range(12)),
]


@pytest.fixture
def study(assay):
    study = assay.study(
        [
            {
                "kind": "question",
                "question": f"When does the {boat} sail?",
                "candidates": [{"text": f"It goes at {hour}{LONG}"} for hour in ("nine", "noon", "dusk")],
            }
            for boat in ("Puffin", "Gannet")
        ]
    )
    (assay.folder / "albatross.jsonl").write_text("\n".join(map(json.dumps, PASSAGES)))
    assay.run("corpus", study, "add", "albatross.jsonl")
    return study


def test_the_evidence_is_marked_stays_open_and_is_recorded(assay, launch, study):
    screen = launch("open", study, "--as", "a1", "--task", "rank")
    screen.wait_for("Puffin sail?")
    screen.press("e")
    screen.wait_for("(port.example)")
    number = sorted(["nine", "noon", "dusk"], key=screen.text.index).index("dusk")
    assert f"sails at {'¹²³'[number]}dusk" in screen.text
    assert "Puffin" in screen.runs(underline=True)
    assert screen.text.split("Evidence")[0].count("autumn alike.") == 3
    assert len(screen.lines) - 3 - screen.find("Evidence")[0] >= 8
    screen.press("PgDn")
    screen.wait_gone("(port.example)")
    screen.press("1", "2", "Enter")
    screen.wait_for("The Gannet sails")
    screen.press("u")
    screen.wait_for("Undone: ranks")
    screen.press("1", "2", "Enter", "e", "s")
    screen.wait_for("All done")
    assert [verdict["visible"] for verdict in assay.verdicts(study, "a1")] == [["corpus"], ["corpus"]]


def test_a_query_ranks_nothing(assay, launch, study):
    screen = launch("open", study, "--as", "a1", "--task", "rank")
    screen.wait_for("Puffin sail?")
    screen.press("3", "f")
    screen.type("lamp 1 2")
    screen.press("Enter")
    screen.wait_for("Its lamp is green")
    assert "Best first: 3 > …" in screen.text
    assert screen.runs(underline=True)[0] == "lamp"
    screen.press("f", "Tab")
    screen.wait_for("› When does the Puffin sail?")
    screen.press("Esc")
    screen.wait_gone("Search the corpus")
    screen.press("f")
    screen.type("zebra")
    screen.press("Enter")
    screen.wait_for("No passage has")
    assert assay.verdicts(study, "a1") == []


def test_a_pack_has_its_questions_passages_alone(assay, launch, study):
    assay.run("pack", study, "--for", "a1", "-o", "a1.assay")
    packed = (assay.folder / "a1.assay").read_bytes()
    assert b"lamp" not in packed
    assert b"albatross" not in packed
    screen = launch("open", "a1.assay")
    screen.wait_for("Puffin sail?")
    screen.press("f")
    screen.type("gannet")
    screen.press("Enter")
    screen.wait_for("The Gannet sails")
    screen.press("1", "2", "Enter")
    screen.wait_for("Gannet sail?")
    assay.run("merge", study, "a1.assay")
    assert assay.verdicts(study, "a1")[0]["visible"] == ["corpus"]


def test_tab_still_reaches_the_items_own_source(assay, launch):
    candidates = [{"text": "Nine."}, {"text": "Noon."}]
    study = assay.study(
        [{"kind": "question", "question": "When?", "source": "By tide.", "candidates": candidates}]
    )
    screen = launch("open", study, "--as", "a1", "--task", "rank")
    screen.wait_for("By tide")
    screen.press("e")
    screen.wait_for("has no corpus")
    screen.press("Tab", "Tab")
    screen.wait_for("By tide")
