"""A user's program as the inspector's live scorer."""

from support.assay import ROOT

ROWS = [{"id": f"o{i}", "source": "Built in 1932.", "output": f"Opened in 192{i}."} for i in range(2)]


def inspect(launch, *arguments):
    screen = launch("open", *arguments, cols=120)
    screen.wait_for("Opened in 1921")
    screen.press("Enter")
    return screen


def wait_for_line(screen, *texts):
    screen.wait_until(lambda s: any(all(text in line for text in texts) for line in s.lines), repr(texts))


def test_its_spans_are_shown_and_not_stored(assay, launch):
    study = assay.study(ROWS)
    (assay.folder / "d").symlink_to(ROOT / "docs/examples/detector.py")
    screen = inspect(launch, study, "--scorer=exec:./d", "--option", "label=odd")
    wait_for_line(screen, "exec:./d")
    screen.press("Home", "Right", "Right")
    wait_for_line(screen, "exec:./d", "odd")
    assert "lexical" not in screen.text
    assert assay.verdicts(study, "exec:./d") == []


def test_a_failure_shows_on_its_line(assay, launch):
    screen = inspect(launch, assay.study(ROWS), "--scorer", "exec:exit 3")
    wait_for_line(screen, "exec:exit 3", "failed", "status 3")
    screen.press("n")
    screen.wait_for("2 of 2")


def test_a_program_that_hangs_holds_up_no_key(assay, launch):
    screen = inspect(launch, assay.study(ROWS), "--scorer", "exec:sleep 600")
    wait_for_line(screen, "exec:sleep 600", "scoring…")
    screen.press("n")
    screen.wait_for("2 of 2")
    screen.press("q", "q")
    assert screen.wait_exit() == 0


def test_browsing_never_runs_a_rater(assay, launch):
    study = assay.study(ROWS)
    rater = """exec:touch ran; read -r line; echo '{"spans": []}'"""
    assay.run("score", study, rater, "--where", "id:o0")
    (assay.folder / "ran").unlink()
    screen = inspect(launch, study)
    screen.wait_for("exec:touch")
    screen.press("n")
    screen.wait_for("2 of 2")
    screen.wait_for("lexical")
    screen.wait_gone("scoring…")
    assert not (assay.folder / "ran").exists()


def test_a_scorer_of_another_task_is_refused(assay, launch):
    screen = launch("open", assay.study(ROWS), "--scorer", "exec:x", "--option", "task=label")
    assert screen.wait_exit() == 2
    assert "the inspector shows spans" in screen.text


def test_its_note_is_on_the_progress_bar(assay, launch):
    program = """exec:echo '{"progress": {"note": "loss 0.31"}}'; sleep 600"""
    screen = launch("score", assay.study(ROWS), program, "--as", "m", cols=160)
    wait_for_line(screen, "0%  loss 0.31")
