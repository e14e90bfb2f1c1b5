"""Settling disagreements, for each type of task."""

import re

import pytest
from support.packs import copy, pack, work

PEOPLE = ["rater-x", "rater-y", "rater-z"]
FERRY = {"lang": "en", "source": "The ferry sails at nine.", "output": "Ferry leaves at noon."}
NOON = {"start": 16, "end": 20, "label": "conflict"}
LEAVES = {"start": 6, "end": 12, "label": "baseless"}
SCORED = {
    "rater": "sextant",
    "task": "spans",
    "spans": [NOON],
    "words": [{"start": 16, "end": 20, "support": 0.1, "evidence": [{"start": 19, "end": 23}]}],
}
GOLD = {"rater": "gold", "task": "spans", "spans": [NOON]}
WORD = {"of": "sextant", "part": "16-20", "type": "conflict"}
CANDIDATES = [{"text": text, "model": "albatross"} for text in ("At nine.", "At noon.", "Never.")]

# The item, the key that holds the answer, the majority's answer and the other.
CASES = {
    "label": ({"kind": "unit", "text": "A calm sea."}, "label", "warm", "cold"),
    "rank": (
        {"kind": "question", "question": "When?", "candidates": CANDIDATES},
        "ranks",
        [1, 2, 3],
        [3, 1, 1],
    ),
    "spans": (FERRY, "spans", [NOON], [LEAVES]),
    "align": (FERRY | {"verdicts": [GOLD, SCORED]}, "grade", 3, 1),
}


def row(task, name, *answers):
    item, key = CASES[task][:2]
    given = [
        {"rater": person, "task": task, key: answer} | (WORD if task == "align" else {})
        for person, answer in zip(PEOPLE, answers, strict=False)
    ]
    return item | {"id": name, "verdicts": item.get("verdicts", []) + given}


def disputed(assay, task):
    common, other = CASES[task][2:]
    rows = [row(task, "calm", common, common), row(task, "torn", common, other, common)]
    rows[1]["verdicts"][-2]["note"] = "a close call"
    return assay.study(rows)


def outcome(assay, study, task):
    return {
        item["id"]: verdict[CASES[task][1]]
        for item in assay.items(study)
        for verdict in item["verdicts"]
        if verdict["rater"] == "adjudicated" and "status" not in verdict
    }


def key_of(screen, votes):
    return re.search(rf"\[(\d)\] {votes} vote", screen.text)[1]


@pytest.fixture
def start(launch):
    def adjudicate(study, task, **options):
        screen = launch("open", study, "--as", "lead", "--adjudicate", "--task", task, **options)
        screen.wait_for("lead · saved")
        return screen

    return adjudicate


@pytest.mark.parametrize("task", CASES)
def test_choosing_an_unnamed_answer_and_taking_it_back(assay, start, task):
    common, other = CASES[task][2:]
    study = disputed(assay, task)
    screen = start(study, task)
    for text in "1 agreed", "2 votes", "a close call":
        assert text in screen.text
    minority = key_of(screen, 1)
    screen.press(minority)
    screen.wait_for("All done")
    assert outcome(assay, study, task) == {"calm": common, "torn": other}
    screen.press("u")
    screen.wait_for("Undone")
    assert outcome(assay, study, task) == {"calm": common}
    screen.press(key_of(screen, 2))
    screen.wait_for("All done")
    screen.press("q")
    assert screen.wait_exit() == 0
    assert not re.search(b"rater-|albatross|sextant", screen.output)
    assert "1 agreed, 1 settled" in assay.run("open", study, "--adjudicate", "--task", task).stdout
    assert outcome(assay, study, task) == {"calm": common, "torn": common}


@pytest.mark.parametrize(
    ("task", "keys", "is_expected"),
    [
        ("label", ["Enter", *"cold", "Enter"], lambda label: label == "cold"),
        ("rank", ["1", "2", "Enter"], lambda ranks: sorted(ranks) == [1, 2, 3]),
        ("spans", ["1", "Enter"], lambda spans: spans == [{"start": 0, "end": 5, "label": "conflict"}]),
        ("align", ["2"], lambda grade: grade == 2),
    ],
)
def test_writing_a_new_answer_on_the_tasks_own_screen(assay, start, task, keys, is_expected):
    study = disputed(assay, task)
    screen = start(study, task)
    screen.press("e")
    screen.wait_gone("2 votes")
    screen.press("q")
    screen.wait_for("2 votes")
    screen.press("e", *keys)
    screen.wait_for("1 disagreement judged")
    assert is_expected(outcome(assay, study, task)["torn"])
    screen.press("Enter")
    screen.wait_for("✓ settled")


def test_spans_are_highlighted_and_can_be_amended(assay, start):
    study = disputed(assay, "spans")
    screen = start(study, "spans")
    first, second = screen.runs(underline=True)
    assert {first, second} == {"noon", "leaves"}
    screen.press("Tab", "a", "Home", "1", "Enter")
    screen.wait_for("All done")
    spans = outcome(assay, study, "spans")["torn"]
    assert [FERRY["output"][span["start"] : span["end"]] for span in spans] == ["Ferry", second]


def test_the_cards_wrap_their_text_alike(assay, start):
    text = " ".join("tide"[: 1 + n % 4] + "s" * (n % 3) for n in range(60))
    screen = start(assay.study([row("spans", "torn", [NOON], []) | {"output": text}]), "spans")
    halves = [re.split("[│┃]", line)[1:3] for line in screen.text.splitlines() if "tide" in line]
    assert len(halves) > 3 and all(left.strip() == right.strip() for left, right in halves)


def test_a_ranking_is_shown_in_order_and_an_alignment_with_its_evidence(assay, start):
    screen = start(disputed(assay, "rank"), "rank")
    for line in r"1\. . At nine", r"2\. . At noon", r"3\. . Never", r"1= . Never", r"3\. . At nine":
        assert re.search(line, screen.text)
    screen = start(assay.study([row("align", "torn", 3, 1)], "t.assay"), "align")
    for text in "noon  predicted: hallucinated", "¹nine", "grade 3", "grade 1":
        assert text in screen.text


@pytest.mark.parametrize("task", CASES)
def test_a_later_verdict_reopens_what_was_unanimous(assay, start, task):
    common, other = CASES[task][2:]
    study = assay.study([row(task, "calm", common, common)])
    for _ in range(2):
        assert "Nothing to settle" in assay.run("open", study, "--adjudicate", "--task", task).stdout
    assert outcome(assay, study, task) == {"calm": common}
    assay.study([row(task, "calm", common, common, other)])
    screen = start(study, task)
    assert "0 agreed" in screen.text
    assert outcome(assay, study, task) == {}
    screen.press(key_of(screen, 1))
    screen.wait_for("All done")
    screen.press("u")
    screen.wait_for("Undone")
    screen.press("u")
    screen.wait_for("Nothing to undo")
    assert outcome(assay, study, task) == {}


def test_a_merged_pack_reopens_what_was_unanimous(assay, launch, start):
    study = assay.study([row("label", "calm", "warm", "warm")])
    assay.run("plan", study, "label", "--option=labels=warm,cold", "--annotators", PEOPLE[2])
    assay.run("pack", study, "--for", PEOPLE[2], "-o", "z.assay")
    assert "1 agreed" in assay.run("open", study, "--adjudicate").stdout
    screen = launch("open", "z.assay")
    screen.wait_for(f"{PEOPLE[2]} · saved")
    screen.press("2", "q")
    assert screen.wait_exit() == 0
    assay.run("merge", study, "z.assay")
    assert "2 votes" in start(study, "label").text
    assert outcome(assay, study, "label") == {}


def test_skip_flag_note_and_filter(assay, start):
    study = assay.study([row("label", name, "warm", "cold") for name in ("one", "two")])
    screen = start(study, "label")
    screen.press("!", "m", *"ask", "Enter", "s")
    screen.wait_for("item 2 of 2")
    screen.press("/", *"is:flagged", "Enter")
    screen.wait_for("item 1 of 1")
    assert "✓ skipped  ! flagged  note: ask" in screen.text
    assert "[2] 1 vote" in screen.text
    assert outcome(assay, study, "label") == {}


def test_named_raters_alone_are_weighed(assay):
    study = disputed(assay, "label")
    result = assay.run("open", study, "--adjudicate", "--rater", PEOPLE[0], "--rater", PEOPLE[2])
    assert "1 agreed, 0 settled or skipped, 1 with a single answer" in result.stdout


def test_imported_predictions_are_no_ones_vote(assay):
    scores = {"rater": "sextant", "task": "rank", "scores": [0.1, 0.2, 0.9]}
    rows = [row("rank", "q", [1, 2, 3]), row("spans", "o", [LEAVES])]
    rows[0]["verdicts"].append(scores)
    rows[1]["verdicts"].append(SCORED)
    study = assay.study(rows)
    for task in "rank", "spans":
        assert "1 with a single answer" in assay.run("open", study, "--adjudicate", "--task", task).stdout


def test_bad_requests_say_what_to_change(assay):
    study = assay.study([row("label", "one", "warm"), row("rank", "two", [1, 2, 3])])
    assert "label, rank" in assay.run("open", study, "--adjudicate", status=2).stderr
    assert "leave one out" in assay.run("open", study, "--adjudicate", "--verify", "x", status=2).stderr
    assert "add --adjudicate" in assay.run("open", study, "--rater", "x", status=2).stderr
    empty = assay.study([row("label", "one")], "t.assay")
    assert "no one has answered" in assay.run("open", empty, "--adjudicate", status=1).stderr
    assert "0 agreed" in assay.run("open", empty, "--adjudicate", "--task", "label").stdout


@pytest.mark.parametrize("way", ["merge", "import", "screen"])
@pytest.mark.parametrize("is_decided", [False, True])
def test_new_work_withdraws_at_once_what_it_disputes(assay, start, way, is_decided):
    answers = ["warm", "mild" if is_decided else "warm"]
    study = assay.study([row("label", name, *answers) for name in ("held", "torn")])
    assay.run("plan", study, "label", "--option=labels=warm,mild,cold", "--annotators", PEOPLE[2])
    name = pack(assay, study, PEOPLE[2])
    if is_decided:
        screen = start(study, "label")
        screen.press("1", "1")
        screen.wait_for("All done")
    assay.run("open", study, "--adjudicate")
    before = outcome(assay, study, "label")
    later = {"held": before["held"], "torn": "cold"}
    if way == "import":
        rows = [row("label", item, *answers, label) for item, label in later.items()]
        assert (
            "reopens 1 adjudicated answer" in assay.run("import", study, assay.write("z.jsonl", rows)).stderr
        )
    else:
        steps = [{"label": later[item["id"]]} for item in assay.items(name)]
        work(assay, name if way == "merge" else study, PEOPLE[2], "label", *steps)
    if way == "merge":
        assert "reopens 1 adjudicated answer" in assay.run("merge", study, name).stderr
    assert outcome(assay, study, "label") == {"held": before["held"]}
    screen = start(study, "label")
    screen.press("1")
    screen.wait_for("All done")
    assert "reopens" not in assay.run("merge", study, copy(assay, name, "again.assay")).stderr
    assay.run("import", "p.assay", assay.write("p.jsonl", assay.export(study, "--pseudonymise")))
    assert len(outcome(assay, study, "label")) == len(outcome(assay, "p.assay", "label")) == 2


def test_a_single_answer_is_not_called_agreed(assay, start):
    common, other = CASES["rank"][2:]
    study = assay.study([row("rank", "alone", common), row("rank", "calm", common, common)])
    summary = assay.run("open", study, "--adjudicate").stdout
    assert "1 agreed" in summary and "1 with a single answer" in summary
    assert "On 1 item, adjudicated is" in " ".join(
        assay.report(study, "rank", "--ref", "adjudicated")["notes"]
    )
    assay.study([row("rank", "torn", common, other)])
    assert "1 agreed · 1 single" in start(study, "rank").text
