"""The lead removes or renames something while an annotator is at work."""

from support.amending import answers, bring, row


def test_answers_follow_a_label_and_a_renamed_person_is_told(assay, launch):
    study = "s.assay"
    bring(assay, study, "first", [row(n) for n in range(3)])
    assay.run("plan", study, "clarity", "--option", "labels=poor,good", "--annotators", "ana")
    screen = launch("open", study, "--as", "ana", cols=140)
    screen.wait_for("0/3 done")
    assay.run("rename", study, "--label", "poor", "--to", "bad")
    screen.press("1")
    screen.wait_for("1/3 done")
    assay.run("rename", study, "--rater", "ana", "--to", "Zoe")
    screen.press("2")
    screen.wait_for("open the study again with --as Zoe")
    assert [answer[1:] for answer in answers(assay, study)] == [("Zoe", "bad")]
