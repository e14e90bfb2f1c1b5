"""Saved views, and reopening a study where it was left."""

import shutil

import pytest
from support.mills import MILLS, NAMES, wait_listed


@pytest.fixture
def study(assay):
    return assay.study(MILLS)


@pytest.fixture
def browse(launch, study):
    def start(*arguments, **options):
        screen = launch("open", study, *arguments, **options)
        screen.wait_for("help")
        return screen

    return start


def enter(screen, key, text):
    screen.type(key + text)
    screen.press("Enter")


def leave(screen):
    screen.press("Ctrl-C")
    assert screen.wait_exit() == 0


def bodies(assay, study):
    return [line for line in assay.export(study) if line.get("record") == "view"]


def test_a_view_is_saved_opened_replaced_and_deleted(assay, study, browse):
    screen = browse("--where", "model:m1", "--sort", "-id")
    enter(screen, "v", "first model")
    screen.wait_for('Saved the view "first model"')
    screen.press("Esc", "-")
    wait_listed(screen, sorted(NAMES))
    enter(screen, "'", "first")
    wait_listed(screen, ["invented", "clean", "agreed"])
    assert assay.run("list", study, "--view", "first model").stdout.split()[0] == "invented"

    enter(screen, "/", "spans:gold>0")
    screen.press("v", "Enter")
    enter(screen, "", "first model")
    screen.wait_for("There is a view")
    assert assay.run("list", study, "--view", "first model", "--count").stdout == "3\n"
    screen.press("Enter")
    screen.wait_for("Saved the view")
    assert assay.run("list", study, "--view", "first model", "--count").stdout == "1\n"

    enter(screen, "v", "delete")
    screen.press("Enter")
    screen.wait_for("Deleted the view")
    assert "no saved view" in assay.run("list", study, "--view", "first model", status=1).stderr


def test_a_new_name_typed_in_the_menu_saves_a_view(assay, study, browse):
    screen = browse()
    for name in "one", "another":
        enter(screen, "v", name)
        screen.wait_for(f'Saved the view "{name}"')
    assert [view["name"] for view in bodies(assay, study)] == ["another", "one"]


def test_a_view_keeps_the_reference_and_the_compared_rater(assay, study, browse):
    screen = browse("--ref", "det")
    screen.press("Enter")
    screen.wait_for("lexical")
    screen.press("3", "q")
    enter(screen, "v", "mine")
    screen.wait_for("Saved")
    assert bodies(assay, study) == [
        {"record": "view", "name": "mine", "version": 1, "ref": "det", "rater": "lexical"}
    ]
    browse("--view", "mine", "--as", "other").wait_for("ref det")


def test_a_view_starts_no_scorer_and_a_stale_one_changes_nothing(assay, study, browse):
    views = [
        {"record": "view", "name": "run", "version": 1, "rater": "exec:touch ran"},
        {"record": "view", "name": "stale", "version": 1, "where": "colour:red", "ref": "det"},
    ]
    assay.run("import", study, assay.write("views.jsonl", views))
    screen = browse("--view", "run")
    enter(screen, "v", "stale")
    screen.wait_for('the view "stale"')
    assert "ref det" not in screen.text
    screen.press("Enter")
    screen.wait_for("lexical")
    assert "exec" not in screen.text
    leave(screen)
    assert not (assay.folder / "ran").exists()


def test_a_study_reopens_where_each_person_left_it_and_is_unchanged(assay, study, browse):
    before = (assay.folder / study).read_bytes()
    screen = browse("--sort", "-id")
    enter(screen, "/", "model:m1")
    screen.press("Down", "Enter")
    screen.wait_for("2 of 3")
    leave(screen)

    wait_listed(browse("--as", "other"), NAMES)
    screen = browse()
    screen.wait_for("2 of 3 · model:m1")
    assert "clean" in screen.lines[0]
    screen.press("q", "q")
    screen.wait_exit()

    screen = browse()
    screen.wait_for("your last filter is on: Esc drops it")
    assert screen.find("▸clean")
    screen.press("Esc")
    wait_listed(screen, sorted(NAMES, reverse=True))
    assert "last filter" not in screen.text
    leave(screen)
    wait_listed(browse("--where", "model:m2"), ["overlooked", "unrated"])
    assert (assay.folder / study).read_bytes() == before


def test_a_read_only_study_reopens_too(assay, study, browse):
    (assay.folder / study).chmod(0o444)
    leave(browse("--where", "model:m2"))
    wait_listed(browse(), ["overlooked", "unrated"])


@pytest.mark.parametrize("stale", ["no match", "another study", "damaged"])
def test_a_stale_place_is_dropped_quietly(assay, study, browse, stale):
    leave(browse("--where", "model:m3" if stale == "no match" else "model:m2"))
    names = NAMES
    if stale == "another study":
        shutil.copyfile(assay.folder / assay.study(MILLS[::-1], "other.assay"), assay.folder / study)
        names = NAMES[::-1]
    elif stale == "damaged":
        (bookmark,) = (assay.folder / "home/.local/share/assay/bookmarks").iterdir()
        bookmark.write_text('{"where": ')
    screen = browse()
    wait_listed(screen, names)
    assert "✗" not in screen.text


def test_someone_who_is_planned_later_gets_their_task_and_not_their_place(assay, study, browse):
    screen = browse("--where", "spans:gold>1")
    screen.press("Enter")
    screen.wait_for("1 of 1")
    leave(screen)
    assay.run("plan", study, "spans", "--annotators", "tester")
    screen = browse()
    assert "gold" not in screen.text
    assert "of 5" in screen.lines[0]


def two_systems(assay, name, *, judged):
    def row(number, model):
        spans = [{"start": 0, "end": 4}] if model == "new" else []
        return {
            "id": f"{model}-{number}",
            "source": f"Mill {number} opened.",
            "output": f"Barn {number} of {model} opened.",
            "meta": {"model": model},
            "verdicts": [{"rater": "gold", "task": "spans", "spans": spans}] if judged else [],
        }

    view = {"record": "view", "name": "ab", "version": 1, "field": "model", "baseline": "old", "other": "new"}
    return assay.study([*(row(n, model) for n in range(3) for model in ("old", "new")), view], name)


def test_the_list_hints_at_a_comparison_which_reopens_on_its_pair(assay, launch):
    study = two_systems(assay, "ab.assay", judged=True)
    screen = launch("open", study)
    screen.wait_for("= compares old with new")
    screen.press("=")
    screen.wait_for("Mill 0 opened")
    screen.press("n")
    screen.wait_for("Mill 1 opened")
    leave(screen)
    screen = launch("open", study)
    screen.wait_for("Mill 1 opened")
    screen.press("q", "q")
    screen.wait_exit()
    launch("open", study).wait_for("▸old-0")


def test_a_saved_comparison_scores_nothing(assay, launch):
    study = two_systems(assay, "ab.assay", judged=False)
    screen = launch("open", study, "--view", "ab")
    screen.wait_for("Mill 0 opened")
    assert "scoring" not in screen.text.lower()
    leave(screen)
    assert assay.verdicts(study, "lexical") == []
