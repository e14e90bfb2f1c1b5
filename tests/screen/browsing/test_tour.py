"""`assay demo` on a terminal."""

STUDY = "home/.local/share/assay/sample.assay"


def test_the_tour_from_start_to_end_keeps_the_answers(assay, launch):
    screen = launch("demo")
    screen.wait_runs(["1923"], reverse=True)
    screen.wait_for("¹1932")
    for prompt, keys in [
        ("Tour 1/7", ["]", "Right"]),
        ("go back to the list", ["q"]),
        ("model-written and model-labelled", ["="]),
        ("is the baseline?", ["Enter"]),
        ("Compare with m1", ["Enter"]),
        ("What kind of failure", ["#", *"date", "Enter"]),
        ("counts the tags", ["q"]),
        ("Tour 4/7  For evaluators", ["r", "Enter"]),
        ("measured against gold", ["q"]),
        ("Tour 5/7", ["f", "Enter"]),
        ("For benchmark builders", ["t", *"rank", "Enter"]),
        ("the best first", ["Enter"]),
        ("Nothing is ranked yet", []),
        ("Tour 6/7", ["2", "3", "1", "Enter"]),
        ("Next: For native speakers", ["q", "t", *"culture", "Enter"]),
        ("Label two", ["1", "2"]),
        ("That is the tour", ["Ctrl-C"]),
    ]:
        screen.wait_for(prompt)
        assert "…" not in "".join(screen.lines[-4:-1])
        screen.press(*keys)
    assert screen.wait_exit() == 0
    launch("demo").wait_for("Tour 1/7")
    assert {verdict["task"] for verdict in assay.verdicts(STUDY, "tester")} >= {"rank", "culture"}
    assert assay.count(STUDY, "tagged:date") == 1


def test_running_ahead_never_turns_the_counter_back(launch):
    screen = launch("demo")
    screen.wait_for("Tour 1/7")
    screen.press("q", "t", *"rank", "Enter")
    screen.wait_for("Best first")
    assert screen.find("Tour 2/7")
    screen.press("2", "3", "1", "Enter", "q", *["Ctrl-T"] * 4)
    screen.wait_for("Tour 7/7")
    screen.press("Ctrl-X")
    screen.wait_gone("Tour")
    assert screen.find("bridge-1")


def test_without_a_data_folder_the_study_is_temporary(assay, launch):
    (assay.folder / "home").write_text("a file, so no folder can be made in it")
    (assay.folder / "tmp").mkdir()
    screen = launch("demo", env={"TMPDIR": str(assay.folder / "tmp")})
    screen.wait_for("will not be kept")
    screen.press("q", "q")
    assert screen.wait_exit() == 0
    assert not list((assay.folder / "tmp").iterdir())
