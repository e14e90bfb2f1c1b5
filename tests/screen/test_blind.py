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
