"""The list of items: columns, filters, order, counts and failure cases."""

import os

import pytest
from support.assay import BINARY
from support.mills import MILLS, NAMES, listed, mill, row_of, wait_listed


@pytest.fixture
def browse(assay, launch):
    def start(*arguments, rows=MILLS, size=(24, 80)):
        screen = launch("open", assay.study(rows), *arguments, rows=size[0], cols=size[1])
        screen.wait_for("failures")
        return screen

    return start


def enter(screen, key, text):
    screen.type(key + text)
    screen.press("Enter")


def test_columns_tell_no_spans_from_not_judged(browse):
    screen = browse()
    screen.wait_for("5 outputs")
    assert row_of(screen, "model") == ["id", "model", "gold", "det", "output"]
    assert row_of(screen, "overlooked")[:5] == ["overlooked", "m2", "2", "0", "The"]
    assert row_of(screen, "unrated")[:4] == ["unrated", "m2", "1", "The"]
    screen.press("q")
    assert screen.wait_exit() == 0


def test_a_tall_terminal_previews_the_reference_spans(browse):
    screen = browse(size=(48, 160))
    screen.wait_runs(["1923"], underline=True)
    screen.press("n")
    screen.wait_runs(["1923", "Ashby"], underline=True)
    screen.press("Tab")
    screen.wait_gone("Details")


def test_a_bad_filter_stays_in_the_prompt_and_leaves_the_list(browse):
    screen = browse()
    enter(screen, "/", "modle:m1")
    screen.wait_for('did you mean "model"')
    assert listed(screen) == NAMES
    screen.press("Ctrl-U")
    enter(screen, "", "model:m2")
    wait_listed(screen, ["overlooked", "unrated"])
    screen.press("Esc")
    wait_listed(screen, NAMES)


@pytest.mark.parametrize(
    ("typed", "completed"),
    [("mod", "model:"), ("-model:m", "-model:m"), ("missed:d", "missed:det"), ("disagree:det,g", "det,gold")],
)
def test_tab_completes(browse, typed, completed):
    screen = browse()
    screen.type(f"/{typed}\t")
    screen.wait_for("-model:m1  -model:m2" if typed == completed else completed)


def test_a_filter_without_matches_says_what_to_do(browse):
    screen = browse("--where", "zeppelin")
    screen.wait_for("No item matches")
    screen.press("Enter", "c", "Down", "End", "Backspace")
    wait_listed(screen, NAMES)


def test_failure_cases_are_two_or_three_keys_away(browse):
    screen = browse()
    screen.press("f", "Enter")
    screen.wait_for("1 output · missed:det")
    wait_listed(screen, ["overlooked"])
    screen.press("f", "Down", "Enter")
    wait_listed(screen, ["invented"])


def test_another_reference_turns_the_failures_round(browse):
    screen = browse()
    enter(screen, "R", "det")
    screen.wait_for("ref det")
    screen.press("f", "Enter")
    screen.wait_for("missed:gold")
    wait_listed(screen, ["invented"])


def test_sorting_and_reversing(browse):
    screen = browse()
    enter(screen, "s", "spans:gold")
    wait_listed(screen, ["overlooked", "agreed", "unrated", "invented", "clean"])
    screen.press("-")
    wait_listed(screen, ["invented", "clean", "agreed", "unrated", "overlooked"])
    enter(screen, "/", "model:m2")
    wait_listed(screen, ["unrated", "overlooked"])


def test_a_long_list_is_counted_and_sorted_to_its_end(browse):
    rows = [{"id": f"r{i}", "output": f"Row {i}."} for i in range(20_000)]
    screen = browse("--sort=-id", rows=rows)
    screen.wait_for("▸r19999")
    screen.wait_for("20,000 outputs")
    screen.press("c")
    screen.wait_for("100%")
    assert "output 20,000 100%" in " ".join(row_of(screen, "100%"))
    # Another field is chosen, and the pop-up closed, while counts are being made.
    screen.press("Right", "Right", "q")
    # The second reversal, and then the quit, meet a sort that is under way.
    screen.press("-", "-", "-", "q")
    assert screen.wait_exit() == 0


def test_counts_narrow_the_filter_and_backspace_widens_it(browse):
    screen = browse("--where", "id:agreed OR id:unrated OR id:clean")
    screen.press("c")
    screen.wait_for("3 outputs by model")
    assert "m1 2 67%" in " ".join(row_of(screen, "67%"))
    screen.press("Down", "Enter")
    wait_listed(screen, ["unrated"])
    screen.press("Backspace")
    wait_listed(screen, ["agreed", "clean", "unrated"])


def test_the_list_follows_the_inspector_and_its_filter(browse):
    screen = browse()
    screen.press("Enter", "n")
    screen.wait_for("2 of 5")
    enter(screen, "/", "zeppelin")
    screen.wait_for("no item matches")
    screen.press("Ctrl-U")
    enter(screen, "", "model:m1")
    screen.wait_for("1 of 3")
    screen.press("n", "q")
    screen.wait_for("▸invented")


def test_what_another_process_adds_appears_without_moving_the_place(assay, browse):
    screen = browse("--sort", "id")
    screen.press("Down")
    screen.wait_for("▸clean")
    assay.study([mill("aardvark", "m3", newcomer=[])])
    screen.wait_for("6 outputs")
    screen.wait_for("newcomer")
    assert listed(screen)[0] == "aardvark"
    assert screen.find("▸clean")


def test_with_only_a_reference_the_failures_menu_scores_the_study(assay, browse):
    screen = browse(rows=[mill("one", "m1", gold=[]), mill("two", "m1", gold=[])])
    screen.press("f")
    screen.wait_for("▸Score with lexical")
    screen.press("Enter")
    screen.wait_for("lexical has scored")
    screen.wait_for("gold  lexical")
    enter(screen, "f", "spurious")
    screen.wait_for("2 outputs · spurious:lexical")
    assert len(assay.verdicts("s.assay", "lexical")) == 2


def test_a_scorer_that_can_score_nothing_says_so(browse):
    screen = browse(rows=[{"id": "u1", "kind": "unit"}])
    screen.press("S")
    screen.wait_for("could score no item")


def test_a_file_is_imported_and_opened(assay, launch):
    screen = launch(assay.write("data/mills.jsonl", MILLS))
    screen.wait_for("kept in mills.assay")
    wait_listed(screen, NAMES)


@pytest.mark.parametrize("flag", ["--where=modle:m1", "--sort=modle", "--ref=glod"])
def test_a_bad_flag_fails_before_the_screen_opens(assay, launch, flag):
    screen = launch("open", assay.study(MILLS), flag)
    assert screen.wait_exit() == 1
    assert b"did you mean" in screen.output


def test_every_size_is_survived(browse):
    screen = browse()
    for keys in ([], ["c"], ["Enter", "Tab"], ["r", "Enter"]):
        screen.press(*keys)
        for size in [(1, 1), (3, 10), (8, 30), (24, 140), (60, 200), (24, 80)]:
            screen.resize(*size)
    screen.wait_for("Notes")


def test_a_study_that_cannot_be_written_is_browsed_read_only(assay, launch):
    study = assay.study(MILLS)
    (assay.folder / study).chmod(0o444)
    # Root may write anything until it gives that power up.
    command = ["setpriv", "--bounding-set=-dac_override", BINARY] if os.geteuid() == 0 else [BINARY]
    screen = launch(*command[1:], "open", study, program=command[0])
    screen.wait_for("read-only")
    wait_listed(screen, NAMES)
    screen.press("t")
    screen.wait_for("no verdict could be saved")


def test_a_narrow_list_keeps_the_ends_of_ids_and_the_raters_who_answered(assay, launch):
    def row(number, rater):
        verdicts = [{"rater": rater, "task": "label", "label": f"said-{number}"}]
        return {"id": f"Disability_status-{number}", "output": "A mill.", "verdicts": verdicts}

    rows = [row(1000, "zeta"), *(row(1001 + n, f"absent{n}") for n in range(9))]
    screen = launch("open", assay.study(rows), "--where", "id:Disability_status-1000")
    assert "said-1000" in row_of(screen, "▸Disab…s-1000")


def test_a_phrase_that_ends_in_a_words_start_is_found_in_outputs_and_sources(browse):
    texts = [
        ("The red kite.", "No."),
        ("No.", "A red, Kestrel."),
        ("The red owl, kept.", "A kite."),
        ("Red", "Kite"),
    ]
    screen = browse(
        rows=[{"id": f"o{n}", "output": a, "source": b, "spans": []} for n, (a, b) in enumerate(texts)]
    )
    enter(screen, "/", '"red k"*')
    screen.wait_for("2 outputs")
    assert [n for n in range(4) if f"o{n} " in screen.text] == [0, 1]


def test_the_text_gets_most_of_a_narrow_list(assay, launch):
    def row(number):
        scores = {"always_one": 1, "faithfulness": number / 4, "answer_relevancy": number / 8}
        scores |= {f"other_metric_{name}": number for name in "abc"}
        return {
            "id": f"{number}f3a9c2e-77b1-4c55-9d10-5b1e0c6a8f42",
            "output": f"Mill {number} " + "turns " * 30,
            "meta": {"model": "same" if number < 3 else "other"},
            "verdicts": [
                {"rater": r, "task": "label", "origin": "machine", "score": s} for r, s in scores.items()
            ],
        }

    screen = launch("open", assay.study([row(number) for number in range(4)]), "--where", "model:same")
    _, col = screen.wait_for("Mill 2")
    assert col <= 40
    assert row_of(screen, "Mill 2")[:2] == ["0.25", "0.50"]
