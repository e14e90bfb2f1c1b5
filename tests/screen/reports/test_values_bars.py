"""A model's bar beside the populations', and the questions behind it."""

from support.values import SURVEY, options, write_table


def test_a_models_bar_opens_into_the_questions_where_it_differs_most(assay, launch):
    assay.run("import", "s.assay", SURVEY / "questions.jsonl")
    settings = options(groups=SURVEY / "groups.csv", reference="Coast")
    assay.run("train", "s.assay", "values", SURVEY / "survey.csv", *settings)
    answers = write_table(assay, "a.csv", ["model", "V1", "V2", "V3", "V4"], [["m", 2, 1, 1, 1]])
    assay.run("import", "s.assay", answers, "--format=valeu")
    screen = launch("open", "s.assay")
    screen.wait_for("Offensive material")
    screen.press("Enter")
    screen.wait_for("filter")
    screen.press("b")
    screen.wait_for("Highlands")
    screen.press("Enter")
    screen.wait_for("worst first")
    screen.wait_for("trust your neighbours")
    questions = [line for line in screen.lines if "Do you" in line or "How " in line]
    assert "work should come" in questions[0]
