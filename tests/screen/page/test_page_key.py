"""A page that is written from a task's screen brings its answers home."""

import pytest


@pytest.mark.parametrize("in_pack", [False, True])
def test_answers_come_back_from_a_page_that_a_key_wrote(assay, launch, visit, in_pack):
    study = assay.study(
        [{"id": f"e{n}", "kind": "entity", "lang": "hi", "text": f"पनीर {n}"} for n in range(4)]
    )
    opened = "a1.assay" if in_pack else study
    if in_pack:
        assay.run("pack", study, "--for", "a1", "--task", "culture", "-o", opened)
    screen = launch("open", opened, "--as", "a1", "--task", "culture")
    screen.wait_for("item 1 of 4")
    screen.press("1", "W")
    screen.wait_for("assay merge")
    screen.press("Ctrl-C", "q")
    screen.wait_exit()
    (page,) = assay.folder.glob("*-culture.html")
    tab = visit(page.name)
    tab.press("2")
    tab.press("3")
    assay.run("merge", opened, tab.send_back())
    if in_pack:
        assay.run("merge", study, opened)
    labels = [verdict["label"] for item in assay.items(study) for verdict in item.get("verdicts", [])]
    assert sorted(labels) == ["irrelevant", "native", "western"]
