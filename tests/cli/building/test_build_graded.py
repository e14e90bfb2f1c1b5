"""`assay build STUDY graded`, against a mock that knows how right each answer is."""

import re
import signal
import subprocess
import threading

import pytest
from support.llm import add_endpoint, asked, chat, refusal, sent
from support.server import Reply

RANKS = {"right": 1, "half": 2, "false": 3}
GRADES = {"right": "correct", "half": "partial", "false": "wrong"}


def respond(request):
    """A word in the question names the stage that drops it."""
    text, body = asked(request), sent(request)
    kinds = [answer.split()[0].lower() for answer in re.findall(r'<answer number="\d+">(.*?)</answer>', text)]
    if "Keep this question" in text:
        return refusal() if "rude" in text else chat({"reason": "", "keep": "vague" not in text})
    if "Grade each" in text:
        return chat({"grades": ["wrong" if "hard" in text else GRADES[kind] for kind in kinds]})
    if "Rank the three" in text:
        order = " > ".join(str(i + 1) for i in sorted(range(3), key=lambda i: RANKS[kinds[i]]))
        return chat({"reason": "It is plain.", "ranking": "1 > 1 > 2" if "muddled" in text else order})
    if "Check this ranking" in text:
        return chat({"reason": "Checked.", "keep": "doubtful" not in text})
    if "easy" in text or body["model"] == "a-model":
        return chat(["right one", "Right one."][body["seed"] % 2])
    return chat(["half of one", "false lead"][body["seed"] % 2])


@pytest.fixture
def server(assay, serve):
    server = serve(respond)
    add_endpoint(assay, server.url, "a")
    add_endpoint(assay, server.url, "b")
    return server


def ask_about(assay, *topics):
    rows = [{"id": topic, "question": f"What is {topic}?", "answer": "right one"} for topic in topics]
    return assay.write("questions.jsonl", rows)


def build(assay, *arguments, status=0):
    models = ["--model", "@a", "--model", "@b", "--option", "samples=2"]
    return assay.run("build", "s.assay", "graded", *models, *arguments, status=status)


def test_a_built_question_has_three_answers_and_their_ranking(assay, server):
    build(assay, ask_about(assay, *range(12)), "--meta", "round=1")
    items = assay.items("s.assay")
    assert len(items) == 12
    for item in items:
        kinds = [candidate["text"].split()[0].lower() for candidate in item["candidates"]]
        (verdict,) = item["verdicts"]
        assert (verdict["rater"], verdict["ranks"]) == ("llm", [RANKS[kind] for kind in kinds])
        assert [c["model"] for c in item["candidates"]] == ["a" if k == "right" else "b" for k in kinds]
        assert [c["picked_as"] for c in item["candidates"]] == [GRADES[kind] for kind in kinds]
        assert (item["references"], item["meta"]["round"]) == (["right one"], "1")
    assert {item["verdicts"][0]["ranks"].index(1) for item in items} == {0, 1, 2}


def test_each_stage_says_what_it_dropped(assay, server):
    file = ask_about(assay, "vague", "rude", "easy", "hard", "muddled", "doubtful", "tin", "TIN")
    said = " ".join(build(assay, file).stdout.split())
    for line in [
        "filter kept 5 of 7 questions dropped 1: it has no single verifiable answer",
        "dropped 1: the model refused",
        "sample kept 4 of 5 questions 20 answers: 7 repeated",
        "dropped 1: it has fewer than three distinct answers",
        "pick kept 3 of 4 questions dropped 1: no answer is correct",
        "rank kept 2 of 3 questions dropped 1:",
        "verify kept 1 of 2 questions dropped 1: the verifier rejected the ranking",
        "1 item added skipped 1: the question is repeated",
    ]:
        assert line in said


def test_the_set_is_topped_up_after_the_model_and_people_reject(assay, server):
    file = ask_about(assay, "doubtful", "tin", "lead", "zinc", "iron", "gold")
    build(assay, file, "--option", "count=2")
    first, second = assay.items("s.assay")
    assert (first["meta"]["from"], second["meta"]["from"]) == ("tin", "lead")
    assert not any("zinc" in asked(request) for request in server.requests)

    verdict = {"rater": "a1", "task": "rank", "of": "llm"}
    objection = verdict | {"status": "skipped", "flagged": True, "problem": "unrankable"}
    correction = verdict | {"ranks": [1, 1, 1], "accepted": False}
    assay.study(
        [{"id": first["id"], "verdicts": [objection]}, {"id": second["id"], "verdicts": [correction]}]
    )
    assert "verified 1, rejected 1, and have 1 to go" in build(assay, file, "--option", "count=2").stdout
    assert assay.count("s.assay") == 3
    assert "0 items added" in build(assay, file, "--option", "count=2").stdout
    assert "1 item added" in build(assay, file, "--option", "count=2", "--option", "corrected=reject").stdout
    assert "ran out 5 short" in build(assay, file, "--option", "count=9").stdout


def test_a_failure_keeps_the_finished_steps_and_nothing_is_asked_twice(assay, serve):
    broken = [True]

    def fail_late(request):
        is_late = broken and "Check this ranking" in asked(request) and "What is 9?" in asked(request)
        return Reply({"error": {"message": "no credit"}}, status=402) if is_late else respond(request)

    server = serve(fail_late)
    for name in "ab":
        add_endpoint(assay, server.url, name, concurrency=1)
    file = ask_about(assay, *range(10))
    assert "8 items added" in build(assay, file, status=1).stdout
    broken.clear()
    before = len(server.requests)
    assert "skipped 8: already in the set" in build(assay, file).stdout
    assert (assay.count("s.assay"), len(server.requests) - before) == (10, 1)


def test_a_dry_run_counts_the_requests_of_every_stage(assay, server):
    file = ask_about(assay, "tin", "lead", "zinc")
    said = build(assay, file, "--option", "count=2", "--dry-run").stdout
    assert not server.requests and not (assay.folder / "s.assay").exists()
    build(assay, file, "--option", "count=2")
    assert len(server.requests) == 16
    assert re.search(r"@a.* 12 requests", said) and re.search(r"@b.* 4 requests", said)


def test_imported_answers_need_only_a_judge(assay, server):
    answers = [
        {"model": "m", "answer": text} for text in ["right one", "false lead", "half of one", "Right one."]
    ]
    rows = [
        {"question": f"What is {t}?", "reference": ["right one"], "answers": answers} for t in ["tin", "lead"]
    ]
    assay.run("import", "s.assay", assay.write("pool.jsonl", rows))
    options = ["--option", "judge=@a", "--option", "filter=no", "--option", "pick=overlap"]
    assay.run("build", "s.assay", "graded", "--where", "tin", *options)
    (item,) = assay.items("s.assay", "--where", "set:graded")
    assert {c["text"][:4].lower(): c["picked_as"] for c in item["candidates"]} == {
        "righ": "correct",
        "half": "partial",
        "fals": "wrong",
    }
    assert len(server.requests) == 2


@pytest.mark.parametrize(
    ("name", "text"), [("q.txt", "Tin, or what?\n"), ("Q.CSV", 'Question,Answer\n"Tin, or what?",x\n')]
)
def test_questions_may_be_lines_or_a_table(assay, server, name, text):
    (assay.folder / name).write_text(text)
    build(assay, name)
    assert [item["question"] for item in assay.items("s.assay")] == ["Tin, or what?"]


def test_mistakes_are_named_before_anything_is_sent(assay, server):
    file = ask_about(assay, "tin")
    assert "--model @NAME" in assay.run("build", "s.assay", "graded", file, status=2).stderr
    assert "no endpoint" in build(assay, file, "--model", "gpt2", status=2).stderr
    assert "judge or overlap" in build(assay, file, "--option", "pick=luck", status=2).stderr
    assert "no question" in build(assay, status=1).stderr
    assert "no question" in build(assay, assay.write("empty.txt", []), status=1).stderr
    assert "bad.jsonl:1" in build(assay, assay.write("bad.jsonl", [{"q": "?"}]), status=1).stderr
    assert "asks no model" in assay.run("build", "s.assay", "entities", "--model", "@a", status=2).stderr
    assert not server.requests


def test_verified_rankings_can_be_trained_on(assay, server):
    build(assay, ask_about(assay, *range(12)))
    verifying = {"rater": "a1", "task": "rank", "of": "llm", "accepted": True}
    assay.study(
        {"id": item["id"], "verdicts": [verifying | {"ranks": item["verdicts"][0]["ranks"]}]}
        for item in assay.items("s.assay")
    )
    (assay.folder / "notes.txt").write_text("Each number is the right one.")
    assay.run("corpus", "s.assay", "add", "notes.txt")
    assay.run("train", "s.assay", "graded", "--ref", "a1", "--folds", "2")
    assert assay.report("s.assay", "rank", "--ref", "a1", "--rater", "graded.oof")["rows"][0]["n"] == 12


def test_ctrl_c_keeps_the_finished_steps_and_the_next_run_goes_on(assay, serve):
    is_stuck, goes_on = threading.Event(), threading.Event()

    def hang_late(request):
        if (
            goes_on.is_set()
            or "Check this ranking" not in asked(request)
            or "What is 9?" not in asked(request)
        ):
            return respond(request)
        is_stuck.set()
        return Reply("never whole", cut_at=1, hangs=True)

    server = serve(hang_late)
    for name in "ab":
        add_endpoint(assay, server.url, name, concurrency=1)
    file = ask_about(assay, *range(10))
    command = "build", "s.assay", "graded", file, "--model=@a", "--model=@b", "--option=samples=2"
    with assay.start(*command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        assert is_stuck.wait(60)
        process.send_signal(signal.SIGINT)
        said, complaint = process.communicate(timeout=60)
    assert process.returncode == 1
    assert "8 items added" in said
    assert "interrupted; run it again to resume" in complaint
    goes_on.set()
    before = len(server.requests)
    assay.run(*command)
    assert (assay.count("s.assay"), len(server.requests) - before) == (10, 1)
