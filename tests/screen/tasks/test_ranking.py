"""Ranking a question's answers, and verifying a rater's rankings."""

import itertools

import pytest

HOURS = ["nine", "noon", "dusk"]
REASON = "Answer 3 beats answers 1 and 2; see Answer 1961."


def question(number, hours=HOURS):
    return {
        "id": f"q{number}",
        "kind": "question",
        "question": f"When does ferry {number} sail?",
        "references": ["09:00"],
        "candidates": [{"text": f"It leaves at {hour}.", "model": "albatross"} for hour in hours],
        "meta": {"maker": "cormorant"},
    }


def proposed(number):
    verdict = {"rater": "sextant", "task": "rank", "ranks": [2, 3, 1], "reason": REASON}
    return question(number) | {"verdicts": [verdict]}


@pytest.fixture
def study(assay):
    return assay.study([proposed(1), proposed(2)])


@pytest.fixture
def start(launch):
    def open_task(study, *flags, **options):
        screen = launch("open", study, "--as", "a1", "--task", "rank", *flags, **options)
        screen.wait_for("Ranking")
        return screen

    return open_task


def shown(screen, hours=HOURS):
    """The candidates' indexes, from the top of the screen down."""
    screen.wait_until(lambda _: all(hour in screen.text for hour in hours))
    return sorted(range(len(hours)), key=lambda index: screen.text.index(hours[index]))


def numbers(screen):
    order = shown(screen)
    return [str(order.index(index) + 1) for index in range(3)]


def test_two_keys_and_enter_save_the_ranks_in_the_items_order(assay, study, start):
    screen = start(study)
    order, (nine, noon, dusk) = shown(screen), numbers(screen)
    assert "Reference: 09:00" in screen.text
    assert set(HOURS) <= set(screen.runs(bold=True))
    for secret in "albatross", "cormorant", "sextant", "beats", "Proposed":
        assert secret not in screen.text
    screen.press(noon, dusk)
    screen.wait_for(f"Best first: {noon} > {dusk} > {nine}")
    screen.press("Enter")
    screen.wait_for("ferry 2")
    [verdict] = assay.verdicts(study, "a1")
    assert (verdict["ranks"], verdict["shown"]) == ([3, 1, 2], order)
    assert "accepted" not in verdict
    screen.press("p")
    screen.wait_for(f"✓ {noon} > {dusk} > {nine}")
    assert shown(screen) == order


def test_an_untouched_or_incomplete_ranking_is_refused(assay, study, start):
    screen = start(study)
    for keys, message in [
        (["Enter"], "Nothing is ranked yet"),
        (["="], "A tie goes between two numbers"),
        (["4"], "There is no answer 4"),
        (["2", "Enter"], "2 answers have no place yet"),
        (["2"], "Answer 2 has its place already"),
        (["Backspace", "Down", "Enter"], "Nothing is ranked yet"),
    ]:
        screen.press(*keys)
        screen.wait_for(message)
    assert assay.verdicts(study, "a1") == []


def test_ties_arrows_clicks_and_taking_back(assay, study, start):
    screen = start(study)
    order = shown(screen)
    screen.press("Right")
    screen.wait_for("Best first: 2 > 1 > 3")
    screen.press("Down", "Down", "Left")
    screen.wait_for("Best first: 2 > 3 > 1")
    screen.press("u", "u")
    screen.wait_for("Best first: …")
    screen.click(*screen.find(HOURS[order[2]]))
    screen.press("=", "1")
    screen.wait_for("Best first: 3 = 1 > 2")
    screen.press("Enter")
    screen.wait_for("ferry 2")
    ranks = assay.verdicts(study, "a1")[0]["ranks"]
    assert [ranks[index] for index in order] == [1, 3, 1]
    screen.press("u")
    screen.wait_for("ferry 1")
    screen.wait_for("Best first: …")
    assert shown(screen) == order


@pytest.mark.parametrize(("key", "problem"), [("x", "unrankable"), ("w", "wrong_reference")])
def test_a_question_is_set_aside_only_with_a_reason(assay, study, start, key, problem):
    screen = start(study)
    screen.press(key, "Enter")
    screen.wait_for("Give a reason")
    screen.type("two ferries")
    screen.press("Enter")
    screen.wait_for("ferry 2")
    [verdict] = assay.verdicts(study, "a1")
    assert (verdict["problem"], verdict["note"], verdict["flagged"]) == (problem, "two ferries", True)
    assert "ranks" not in verdict
    screen.press(key, "?", "Enter")
    screen.wait_for("All done")


@pytest.mark.parametrize("planned", [False, True])
def test_six_questions_show_all_six_orders_whatever_else_the_study_holds(assay, start, planned):
    rows = []
    for number in range(6):
        rows += [{"id": f"o{number}", "source": "Calm.", "output": f"Gale {number}."}, question(number)]
    study = assay.study(rows)
    if planned:
        assay.run("plan", study, "rank", "--annotators", "a1")
    screen = start(study)
    screen.press(*["1", "2", "Enter"] * 6)
    screen.wait_for("All done")
    orders = sorted(tuple(verdict["shown"]) for verdict in assay.verdicts(study, "a1"))
    assert orders == list(itertools.permutations(range(3)))


@pytest.mark.parametrize("order", [[2, 0, 1], [1, 2, 0]])
def test_a_stored_order_wins(assay, start, order):
    mine = {"rater": "a1", "task": "rank", "ranks": [1, 2, 3], "shown": order}
    screen = start(assay.study([question(1) | {"verdicts": [mine]}]))
    screen.wait_for("All done")
    screen.press("Enter")
    assert shown(screen) == order


@pytest.mark.parametrize("planned", [False, True])
def test_verifying_accepts_or_corrects_an_unnamed_rater(assay, study, start, planned):
    if planned:
        assay.run("plan", study, "rank", "--annotators", "a1", "--of", "sextant")
    screen = start(study, *([] if planned else ["--verify", "sextant"]))
    nine, noon, dusk = numbers(screen)
    screen.wait_for(f"Proposed: {dusk} > {nine} > {noon}")
    screen.wait_for("Enter accept")
    assert f"Answer {dusk} beats answers {nine} and {noon}; see Answer 1961." in screen.text
    assert "sextant" not in screen.text
    screen.press("Enter")
    screen.wait_for("item 2 of 2")
    nine, noon, dusk = numbers(screen)
    screen.press(nine, "Enter")
    screen.wait_for("2 answers have no place yet")
    screen.press(noon)
    screen.wait_for("Enter save")
    screen.press("Enter")
    screen.wait_for("All done")
    saved = sorted((v["accepted"], v["ranks"], v["visible"]) for v in assay.verdicts(study, "a1"))
    assert saved == [(False, [1, 2, 3], ["sextant"]), (True, [2, 3, 1], ["sextant"])]


def test_nine_answers_fit_and_long_texts_scroll(assay, start):
    hours = [f"bell{letter}" for letter in "abcdefgh"] + ["bellz" + " and so on" * 150 + " finis"]
    screen = start(assay.study([question(1, hours) | {"source": "Gulls.\n" * 60 + "Harbour log"}]))
    place = shown(screen, [hour[:5] for hour in hours]).index(8)
    assert "finis" not in screen.text
    screen.press(*["Down"] * place, "End")
    screen.wait_for("finis")
    screen.press("Tab", "End")
    screen.wait_for("Harbour log")
    for rows, cols in (5, 12), (12, 40), (48, 160):
        screen.resize(rows, cols)
        screen.press("Tab", "Down")
    screen.press(*"98765432")
    screen.wait_for("9 > 8 > 7 > 6 > 5 > 4 > 3 > 2 > 1")


def test_ten_answers_can_only_be_skipped(assay, start):
    screen = start(assay.study([question(1, range(10))]))
    screen.wait_for("Ranking takes 2 to 9 answers, and this question has 10")
    screen.press("1", "Down", "Left", "Enter", "s")
    screen.wait_for("All done")


@pytest.fixture
def practised(assay):
    study = assay.study([proposed(number) for number in range(8)])
    assay.run(
        "plan", study, "rank", "--annotators", "a1", "--option", "practice=6", "--option", "key=sextant"
    )
    return study


@pytest.mark.parametrize("key", "xw")
def test_an_objection_in_practice_gets_the_right_answer(practised, start, key):
    screen = start(practised)
    screen.type(f"{key}no idea\r")
    screen.wait_for("The right answer")
    screen.press("Enter")
    screen.wait_for("item 2 of")


def test_feedback_keeps_the_order_that_was_shown(practised, start):
    screen = start(practised, rows=40)
    for number in range(1, 7):
        screen.wait_for(f"item {number} of")
        order = shown(screen)
        screen.press("1", "2", "Enter")
        screen.wait_for("The right answer")
        assert shown(screen) == order
        screen.press("Enter")


def test_an_annotator_who_leaves_out_the_task_sees_no_answers(practised, launch):
    screen = launch("open", practised, "--as", "a1")
    screen.wait_for("Best first")
    assert "sextant" not in screen.text
    launch("open", practised, "--as", "lead").wait_for("sextant")
