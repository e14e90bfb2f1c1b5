"""`assay demo` on a terminal."""

STUDY = "home/.local/share/assay/sample.assay"


def test_the_tour_from_start_to_end_keeps_the_grades(assay, launch):
    screen = launch("demo")
    for prompt, keys in [
        ("model-written and model-labelled", ["Down", "Down"]),
        ("Tour 2/5", ["f", "Enter"]),
        ("Tour 3/5", ["Enter"]),
        ("watch the input", ["Right"] * 4),
        ("goes back to the list", ["q"]),
        ("How good are the raters?", ["r", "Enter"]),
        ("measured against gold", ["Enter"]),
        ("Tour 5/5", ["t", "Enter"]),
        ("Grade three words", ["3", "2", "1"]),
        ("That is the tour", ["Ctrl-C"]),
    ]:
        screen.wait_for(prompt)
        screen.press(*keys)
    assert screen.wait_exit() == 0
    again = launch("demo")
    again.wait_for("Tour 1/5")
    assert sorted(verdict["grade"] for verdict in assay.verdicts(STUDY, "tester")) == [1, 2, 3]


def test_steps_can_be_skipped_and_the_tour_ended(launch):
    screen = launch("demo")
    screen.wait_for("Tour 1/5")
    screen.press("Ctrl-T")
    screen.wait_for("Tour 2/5")
    screen.press("Ctrl-X")
    screen.wait_gone("Tour")
    assert screen.find("bridge-1")


def test_without_a_data_folder_the_study_is_temporary(assay, launch):
    (assay.folder / "home").write_text("a file, so no folder can be made in it")
    (assay.folder / "tmp").mkdir()
    screen = launch("demo", env={"TMPDIR": str(assay.folder / "tmp")})
    screen.wait_for("will not be kept")
    screen.press("q")
    assert screen.wait_exit() == 0
    assert not list((assay.folder / "tmp").iterdir())
