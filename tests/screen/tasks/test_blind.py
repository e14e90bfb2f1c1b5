"""No key and no filter on a task's screen shows an answer or a name, in the study or in a pack."""

import pytest
from support.packs import leaks, output, pack, question, work

ANSWERS = {"rank": {"ranks": [1, 2, 3]}, "align": {"grade": 3}, "spans": {"spans": []}}
# Queries that would tell the answers apart, if they worked.
PRYING = [
    "origin:x",
    "meta.model:x",
    "set:x",
    "rater:x",
    "label:x=y",
    "score:x>0",
    "missed:x",
    "verfy_resul:x",
    "sett:x",
]


@pytest.mark.parametrize("packed", [False, True])
@pytest.mark.parametrize("task", ANSWERS)
def test_nothing_gives_a_secret_away(assay, launch, task, packed):
    study = assay.study([(question if task == "rank" else output)(n) for n in range(4)])
    flags = ["--of", "zscorer1", "--of", "zscorer2", "--words", 2] if task == "align" else []
    assay.run("plan", study, task, "--annotators", "a1,zcolleague", "--overlap", 2, *flags)
    work(assay, study, "zcolleague", task, *[ANSWERS[task]] * 4)
    screen = launch(
        "open", pack(assay, study) if packed else study, "--as", "a1", "--task", task, rows=50, cols=160
    )
    screen.wait_for("a1 · saved")
    shown = []

    def look(*keys, typed=""):
        screen.press(*keys)
        screen.type(typed)
        # A resize waits for a whole frame, and so for the keys before it.
        screen.resize(50, 321 - screen.cols)
        shown.append(screen.text)

    for key in "?", "i", ":", "m", "/", *(["x", "w"] if task == "rank" else []):
        look(key)
        look("F10" if key in "?i" else "Esc")
    for key in "Tab", "Tab", "Tab", "Tab", "e", "n", "p", "!", "1", "2", "Enter", "u", "s":
        look(key)
    for query in PRYING:
        look("/", "Ctrl-U", typed=query + "\r")
        look("Ctrl-U", "Enter")
    # These would match, and the screen would echo them, so they come after the search for secrets.
    seen = list(shown)
    for query in "origin:zmeta1", "set:zset", "rater:gold", "rater:zcolleague", "zreason", "zprompt":
        look("/", "Ctrl-U", typed=query + "\r")
        assert query not in screen.lines[0]
        look("Ctrl-U", "Enter")
    look("/", "Ctrl-U", typed="tide OR ferry\r")
    assert "tide OR ferry" in screen.lines[0]
    assert len(set(seen)) > 15
    assert leaks("\n".join(seen)) == []


@pytest.fixture
def planned(assay):
    study = assay.study([output(n) for n in range(2)])
    assay.run("plan", study, "spans", "--annotators", "alice")
    return study


@pytest.mark.parametrize("name", ["Alice", "alice ", "alise", "Alice Smith"])
def test_a_near_name_is_queried(assay, planned, name):
    assert "did you mean --as alice?" in assay.run("open", planned, "--as", name, status=1).stderr


def test_a_name_in_another_case_starts_no_second_person(assay):
    study = assay.study([output(1)])
    work(assay, study, "alice", "spans", {"spans": []})
    assert 'mean "alice"' in assay.run("pack", study, "--for", "Alice", "-o", "a.assay", status=1).stderr


@pytest.mark.parametrize(
    "way", ["open s.assay --as alice", "s.assay --as alice", "open s.assay", "s.assay rows.jsonl"]
)
def test_an_annotator_who_has_finished_sees_their_own_work(assay, launch, planned, way):
    work(assay, planned, "alice", "spans", {"spans": []}, {"spans": []})
    screen = launch(*way.split(), env={"USER": "alice"})
    screen.wait_for("All done")
    screen.press("Enter")
    screen.wait_for("Ferry leaves")
    assert leaks(screen.text) == []


@pytest.mark.parametrize("flag", ["--sort=id", "--scorer=lexical"])
def test_the_lists_flags_do_not_unblind(assay, planned, flag):
    assert "add --unblind" in assay.run("open", planned, "--as", "alice", flag, status=2).stderr


def test_unblinding_is_asked_for_and_recorded(assay, launch, planned):
    work(assay, planned, "alice", "spans", {"spans": []})
    launch("open", planned, "--as", "alice", "--unblind", cols=140).wait_for("gold")
    assert (
        "alice was unblinded with 1 item of spans left to do." in assay.report(planned, "progress")["notes"]
    )
    assert "alice" not in assay.run("export", planned, "--pseudonymise").stdout


@pytest.mark.parametrize("people", [[], ["--annotators", "a1"]])
def test_grading_waits_for_the_marking_of_the_same_item(assay, launch, people):
    study = assay.study([output(n) for n in range(2)])
    assay.run("plan", study, "align", "--of", "zscorer1", "--words", 1, *people)
    assay.run("plan", study, "spans", *people)
    screen = launch("open", study, "--as", "a1", "--task", "align")
    assert screen.wait_exit() == 1 and b"do that first with --task spans" in screen.output
    made = assay.run("pack", study, "--for", "a1", "-o", "a1.assay")
    assert "left out 2 items of align" in made.stderr
    assert "conflict" not in assay.run("export", "a1.assay").stdout
    work(assay, study, "a1", "spans", {"spans": []})
    screen = launch("open", study, "--as", "a1")
    screen.wait_for("· spans")
    screen = launch("open", study, "--as", "a1", "--task", "align")
    screen.wait_for("item 1 of 1")
    screen.press("3")
    screen.wait_for("wait until you have done the task spans")


def test_what_another_task_has_shown_is_recorded(assay):
    study = assay.study([output(1)])
    assay.run("plan", study, "align", "--of", "zscorer1", "--words", 1)
    work(assay, study, "a1", "align", {"grade": 3})
    work(assay, study, "a1", "spans", {"spans": []})
    assert [sorted(v["visible"]) for v in assay.verdicts(study, "a1")] == [["gold", "zscorer1"]] * 2


def test_nobody_adjudicates_what_they_have_yet_to_answer(assay, launch):
    study = assay.study([question(1)])
    assay.run("plan", study, "rank", "--annotators", "a1,a2,a3", "--overlap", 3)
    work(assay, study, "a1", "rank", {"ranks": [1, 2, 3]})
    work(assay, study, "a2", "rank", {"ranks": [3, 2, 1]})
    screen = launch("open", study, "--as", "a3", "--adjudicate")
    assert screen.wait_exit() == 1 and b"a3 has yet to do" in screen.output


def entity(text, english):
    return {"kind": "entity", "lang": "vi", "text": text, "english": english, "meta": {"type": "food"}}


@pytest.mark.parametrize("packed", [False, True])
def test_an_entitys_case_gives_nothing_away(assay, launch, packed):
    study = assay.study([entity("bánh mì", "Bread Roll "), entity("Bánh táo", "apple pie")])
    screen = launch("open", pack(assay, study) if packed else study, "--as", "a1", "--task", "culture")
    screen.wait_for("a1 · saved")
    screen.press("Tab")
    for shown in "Bánh Mì", "Bread Roll", "Bánh Táo", "Apple Pie":
        screen.wait_for(shown)


def test_a_context_that_is_yet_to_be_labelled_is_no_example(assay, launch):
    contexts = [
        {
            "id": name,
            "kind": "context",
            "lang": "vi",
            "text": f"{name} [MASK].",
            "meta": {"type": "food", "context": "neutral"},
        }
        for name in ("Mine", "Spare")
    ]
    study = assay.study([entity("phở", "pho"), *contexts])
    assay.run("plan", study, "culture", "--where", "-id:Spare", "--annotators", "a1")
    screen = launch("open", study, "--as", "a1", "--task", "culture", "--where", "kind:entity")
    screen.wait_for("In a context")
    assert "Spare" in screen.text and "Space: 1 of 2" not in screen.text


@pytest.mark.parametrize("verified", ["gold", "a2"])
def test_verifying_waits_for_the_blind_ranking(assay, launch, verified):
    study = assay.study([question(1), question(2)])
    assay.run("plan", study, "rank", "--annotators", "a1,a2", "--overlap", 2)
    work(assay, study, "a2", "rank", {"ranks": [1, 2, 3]}, {"ranks": [1, 2, 3]})
    command = "open", study, "--as", "a1", "--task", "rank", "--verify", verified
    screen = launch(*command)
    assert screen.wait_exit() == 1 and b"a1 has yet to do" in screen.output
    work(assay, study, "a1", "rank", {"ranks": [3, 2, 1]})
    launch(*command).wait_for("1 of 1")


def test_a_verifier_has_not_begun_a_plan_that_is_for_anyone(assay, launch):
    study = assay.study([question(1), question(2)])
    assay.run("plan", study, "rank")
    work(assay, study, "a2", "rank", {"ranks": [1, 2, 3]}, {"ranks": [1, 2, 3]})
    command = "open", study, "--as", "a1", "--verify", "a2"
    screen = launch(*command)
    screen.wait_for("1 of 2")
    screen.press("Enter")
    screen.wait_for("2 of 2")
    launch(*command).wait_for("2 of 2")


def test_an_answer_changed_after_adjudicating_is_not_blind(assay, launch):
    study = assay.study([question(1)])
    work(assay, study, "a1", "rank", {"ranks": [1, 2, 3]})
    work(assay, study, "a2", "rank", {"ranks": [3, 2, 1]})
    settled = {
        "rater": "adjudicated",
        "task": "rank",
        "ranks": [3, 2, 1],
        "by": "a1",
        "visible": ["a1", "a2"],
    }
    assay.run("import", study, assay.write("settled.jsonl", [question(1) | {"verdicts": [settled]}]))
    work(assay, study, "a1", "rank", {"ranks": [3, 2, 1]})
    assert assay.verdicts(study, "a1")[-1]["visible"] == ["a2"]
    notes = assay.report(study, "agreement")["notes"]
    assert "a1: left out 1 verdict given after seeing another rater's, and so not blind." in notes


@pytest.mark.parametrize("typed", [["--as", "alice"], []])
def test_someone_who_has_left_the_plan_stays_blind(assay, launch, planned, typed):
    assay.run("plan", planned, "spans", "--annotators", "robert", "--option", "fresh=true")
    screen = launch("open", planned, *typed, env={"USER": "alice"})
    assert screen.wait_exit() == 1 and b"alice was an annotator" in screen.output
    launch("open", planned, *typed, "--unblind", env={"USER": "alice"}, cols=140).wait_for("gold")
    assert [line["name"] for line in assay.export(planned) if line.get("record") == "unblinding"] == ["alice"]
