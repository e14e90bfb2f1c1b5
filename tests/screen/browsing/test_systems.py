"""Two systems side by side."""

import pytest
from support.assay import ROOT
from support.systems import answer, metric

# The hallucinations of a and of b, for each input.
FAULTS = [(0, 0), (1, 0), (0, 1), (1, 1), (0, 3), (0, None)]


@pytest.fixture
def study(assay):
    return assay.study(
        [answer(name, n, pair[side]) for side, name in enumerate("ab") for n, pair in enumerate(FAULTS)]
    )


def wait_pair(screen, position, number):
    screen.wait_until(
        lambda _: position in screen.lines[0] and f"Question {number}?" in screen.text, position
    )


def test_regressions_come_worst_first_and_then_the_rest(launch, study):
    screen = launch("open", study, "--compare", "model=a,b")
    wait_pair(screen, "worse 1 of 2", 4)
    assert " ".join(screen.lines[1].split()) == "[2 worse] 1 better 1 still faulty 1 clean 1 unjudged by gold"
    assert screen.find("Reply 4 by a.")[0] == screen.find("Reply 4 by b.")[0]
    screen.wait_runs(["R", "p", "y"], underline=True)
    for position, number in (
        ("worse 2 of 2", 2),
        ("better 1", 1),
        ("still faulty 1", 3),
        ("clean 1", 0),
        ("unjudged 1", 5),
    ):
        screen.press("n")
        wait_pair(screen, position, number)
    screen.press("N")
    wait_pair(screen, "worse 1 of 2", 4)
    screen.press("x")
    wait_pair(screen, "worse 1 of 1", 1)


def test_the_list_asks_only_what_is_open_to_choice(launch, assay, study):
    screen = launch("open", study)
    screen.wait_for("12 outputs")
    screen.press("=")
    wait_pair(screen, "worse 1 of 2", 4)
    assay.run("import", study, assay.write("c.jsonl", [answer("c", 1, 2), answer("c", 0, 1)]))
    screen = launch("open", study, "--compare", "model")
    screen.wait_for("Which model is the baseline?")
    screen.press("Down", "Enter")
    screen.wait_for("Compare with b")
    screen.press("Down", "Enter")
    wait_pair(screen, "worse 1 of 2", 1)
    assert "b → c" in screen.lines[0]


def test_the_report_and_the_pairs_lead_to_each_other(launch, study):
    screen = launch("open", study, "--compare", "model=b,a")
    wait_pair(screen, "worse 1 of 1", 1)
    screen.press("r")
    screen.wait_for("Each model against b")
    screen.press("Enter")
    wait_pair(screen, "worse 1 of 1", 1)
    screen.press("q", "q", "q", "r")
    screen.type("compare")
    screen.press("Enter")
    screen.wait_for("Each model against a")
    screen.press("Ctrl-O")
    screen.wait_for("10 outputs")


def test_unjudged_outputs_are_scored_and_show_their_evidence(launch, assay):
    assay.run("import", "shop.assay", *sorted((ROOT / "sample-data/systems").iterdir()))
    screen = launch("open", "shop.assay", "--compare", "set=v1,v2")
    screen.wait_for("by lexical")
    screen.wait_for("worse 1 of 3")
    screen.wait_for("evidence: lexical")


def test_a_metric_judges_with_its_reason_and_another_rater_is_one_key_away(launch, assay):
    def scored(name, number, score, reason):
        row = answer(name, number, 0)
        row["verdicts"].append(metric("faith", score, higher_is="better", threshold=0.5, reason=reason))
        return row

    study = assay.study([scored("a", 0, 0.9, "Fine"), scored("b", 0, 0.25, "Invents a date")])
    screen = launch("open", study, "--compare", "model=a,b", "--rater", "faith")
    screen.wait_for("Invents a date")
    assert "fail 0.25" in screen.text and "pass 0.90" in screen.text
    screen.press("c")
    screen.type("gold")
    screen.press("Enter")
    wait_pair(screen, "clean 1 of 1", 0)


def test_tags_go_on_the_output_with_the_cursor_and_onto_the_page(launch, assay, study):
    screen = launch("open", study, "--compare", "model=a,b")
    wait_pair(screen, "worse 1 of 2", 4)
    for keys, name in ((["#"], "invented"), (["Tab", "#"], "terse")):
        screen.press(*keys)
        screen.type(name)
        screen.press("Enter")
        screen.wait_for(f"#{name}")
    screen.press("w")
    screen.wait_for("s-compare.html")
    assert [assay.count(study, query) for query in ("tagged:invented id:b-4", "tagged:terse id:a-4")] == [
        1,
        1,
    ]
    page = (assay.folder / "s-compare.html").read_text()
    assert page.index("#terse") < page.index("#invented") < page.index("Question 2?")


def test_a_saved_view_keeps_the_systems_and_how_they_pair(launch, assay):
    others = [{**answer("b", 0, 1, source=f"Passage {name}."), "id": name} for name in ("one", "two")]
    study = assay.study([answer("a", 0, 0), *others])
    screen = launch("open", study, "--compare", "model=a,b")
    screen.wait_for("No input has an output of both")
    screen.press("o")
    screen.wait_for("Input of b")
    screen.press("v")
    screen.type("retrievers")
    screen.press("Enter")
    screen.wait_for("Saved the view")
    wait_pair(launch("open", study, "--view", "retrievers"), "worse 1 of 1", 0)
    assert [row["worse"] for row in assay.report(study, "compare", "--view", "retrievers")["rows"]] == [1]


def test_finding_goes_through_both_outputs_and_the_input(launch, study):
    screen = launch("open", study, "--compare", "model=a,b", rows=12, cols=40)
    screen.wait_for("worse 1 of 2")
    screen.resize(48, 160)
    screen.press("Ctrl-G")
    screen.type("by a")
    screen.press("Enter")
    screen.wait_for("a · a-4")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["model=a"], "as in model=old,new"),
        (["model=a,c"], 'unknown model "c"'),
        (["model=a,A"], "two different values"),
        (["modle=a,b"], 'did you mean "model"'),
        (["model=a,b", "--rater", "gould"], 'did you mean "gold"'),
        (["model=a,b", "--task", "spans"], "leave one out"),
    ],
)
def test_a_mistake_is_named_before_any_screen(launch, study, arguments, message):
    screen = launch("open", study, "--compare", *arguments, cols=200)
    assert screen.wait_exit() != 0
    assert message in screen.text


def test_an_annotator_is_not_shown_a_comparison(assay, study):
    assay.run("plan", study, "spans", "--annotators", "ana")
    assert "--unblind" in assay.run("open", study, "--as", "ana", "--compare", "model=a,b", status=2).stderr


def test_every_metric_has_its_say_on_the_screen_and_the_page(launch, assay):
    failures = {"relevancy": [2], "truth": [0, 1]}
    rows = [
        answer(
            name,
            n,
            source=f"Found by {name}.",
            verdicts=[
                metric(rater, 0.5, label="fail" if name == "b" and n in own else "pass")
                for rater, own in failures.items()
            ],
        )
        for name in "ab"
        for n in range(4)
    ]
    screen = launch("open", assay.study(rows), "--compare", "model=a,b")
    wait_pair(screen, "worse 1 of 2", 0)
    for text in "by truth", "relevancy both pass", "sources differ", "Found by a.", "Found by b.":
        assert text in screen.text
    screen.press("w")
    screen.wait_for("Wrote the comparison")
    assert "Question 2?" in next(assay.folder.glob("*.html")).read_text()
    screen.press("c")
    screen.wait_for("1 worse, 0 better")


def test_renaming_a_tag_completes_a_name_with_spaces(launch, assay, study):
    assay.run("tag", study, "Wrong num", "--where", "model:a")
    assay.run("tag", study, "wrong number", "--where", "id:b-0")
    screen = launch("open", study)
    screen.wait_for("12 outputs")
    screen.press("%")
    screen.wait_for("wrong number")
    screen.press("r")
    screen.type("Wrong numb")
    screen.press("Tab", "Enter")
    screen.wait_for("Merged “Wrong num” into “wrong number”")


def test_a_large_selection_is_tagged_whole(launch, assay):
    study = assay.study([{"output": f"Answer {n}."} for n in range(2100)])
    screen = launch("open", study)
    screen.wait_for("2,100 outputs")
    screen.press("A", "#")
    screen.type("bulk")
    screen.press("Enter")
    screen.wait_for("Tagged 2,100 items")
    assert assay.count(study, "tagged:bulk") == 2100
