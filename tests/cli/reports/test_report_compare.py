"""The `compare` report: systems paired by input."""

import random
from collections import defaultdict
from statistics import mean

import pytest
from support.assay import ROOT
from support.systems import answer, metric


def compare(assay, study, *arguments, by="model", baseline="a"):
    report = assay.report(study, "compare", "--by", by, "--option", f"baseline={baseline}", *arguments)
    return report["rows"], " ".join(report["notes"])


def counts(row):
    return row["n"], row["worse"], row["better"]


def test_outputs_pair_by_input_and_not_by_id_prompt_or_order(assay):
    before = [answer("a", n, faults, prompt="Be brief") for n, faults in enumerate([0, 0, 0, 1, 2])]
    after = [answer("b", n, faults, prompt="Be kind") for n, faults in enumerate([1, 3, 0, 0, 1])]
    [row], notes = compare(assay, assay.study(before + after[::-1]))
    assert (row["rater"], row["group"], row["baseline"], counts(row)) == ("gold", "b", "a", (5, 2, 1))
    assert (row["baseline_faulty"], row["faulty"], row["difference"]) == pytest.approx((0.4, 0.6, 0.2))
    assert row["difference_low"] < 0 < row["difference_high"]
    assert "gold finds no clear difference between b and a: 60.0% of outputs faulty against 40.0%" in notes


@pytest.mark.parametrize("field", ["set", "model"])
def test_the_same_answer_from_both_is_one_item_and_a_tie(assay, field):
    for name, faults in (("a", 0), ("b", 1)):
        same = answer(name, 0, 1, id="same", output="The same words.")
        assay.run("import", "s.assay", assay.write(f"{name}.jsonl", [same, answer(name, 1, faults)]))
    assert assay.count("s.assay") == 3
    [row], _ = compare(assay, "s.assay", by=field)
    assert (counts(row), row["faulty"], row["difference"]) == ((2, 1, 0), 1, 0.5)


def test_what_cannot_be_paired_is_counted_in_the_notes(assay):
    rows = [answer("a", 0, 0), answer("b", 0, 1), answer("a", 1, 1), answer("a", 2, 1), answer("b", 3, 1)]
    rows += [answer("a", 4, 0), answer("b", 4, None), answer("b", 5, 1, meta={})]
    rows += [answer(name, 6, 1, question=None, source=None) for name in "ab"]
    [row], notes = compare(assay, assay.study(rows))
    assert counts(row) == (1, 1, 0)
    for note in (
        "b: left out 1 input that only it answered, and 2 inputs that only a answered",
        "1 input where it has not judged both",
        "2 outputs with neither a question nor a source",
        "1 output with no model",
    ):
        assert note in notes


def test_a_new_retriever_is_compared_on_every_question(assay):
    rows = [
        answer("a", 0, 0),
        answer("b", 0, 1, source="Another passage."),
        answer("a", 1, 1),
        answer("b", 1, 1),
    ]
    [row], notes = compare(assay, assay.study(rows))
    assert counts(row) == (2, 1, 0)
    assert "different sources for 1 question" in notes


def test_an_instruction_pairs_no_unrelated_sources(assay):
    rows = [
        answer(name, n, n == 3, question="Summarise.") for name, n in [("a", 1), ("b", 1), ("a", 2), ("b", 3)]
    ]
    study = assay.study(rows)
    [row], notes = compare(assay, study)
    assert counts(row) == (1, 0, 0)
    assert "--option pair=question" in notes
    assert counts(compare(assay, study, "--option", "pair=question")[0][0]) == (1, 1, 0)


@pytest.mark.parametrize("where", ["", "day:1"])
def test_random_studies_agree_with_a_plain_count(assay, where):
    rng = random.Random(7)
    rows, faulty = [], defaultdict(list)
    for epoch in range(900):
        name, number, wording, day = rng.choice("abc"), rng.randrange(120), rng.randrange(4), rng.randrange(2)
        faults = random.Random(number * 4 + wording).choice([0, 0, 1, 2, None])
        meta = {"model": name, "day": day, "epoch": epoch}
        rows.append(
            answer(name, number, faults, id=f"{number}-{wording}", output=f"Wording {wording}.", meta=meta)
        )
        if faults is not None and (day or not where):
            faulty[name, number].append(faults > 0)
    found, notes = compare(assay, assay.study(rows), "--where", where)
    assert {row["group"] for row in found} == {"b", "c"}
    for row in found:
        sides = [(faulty["a", n], faulty[row["group"], n]) for n in range(120)]
        changes = [mean(b) - mean(a) for a, b in sides if a and b]
        assert counts(row) == (len(changes), sum(c > 0 for c in changes), sum(c < 0 for c in changes))
        assert row["difference"] == pytest.approx(mean(changes))
    assert "Each input counts once" in notes


def test_the_interval_is_paired_and_resamples_whole_sources(assay):
    def width(source_of):
        rows = [
            answer(name, n, int(n < 100 or (name == "b" and n < 140)), source=f"Source {source_of(n)}.")
            for n in range(200)
            for name in "ab"
        ]
        [row], notes = compare(assay, assay.study(rows, f"{source_of(199)}.assay"))
        return row["difference_high"] - row["difference_low"], notes

    apart, notes = width(lambda n: n)
    assert apart == pytest.approx(2 * 1.96 * (0.2 * 0.8 / 200) ** 0.5, rel=0.12)
    assert "gold finds that b is worse than a" in notes
    assert width(lambda n: n // 5)[0] == pytest.approx(2 * 1.96 * (0.2 * 0.8 / 40) ** 0.5, rel=0.15)


def test_citations_are_clean_and_unplaced_quotes_are_faulty(assay):
    cited = {"rater": "gold", "task": "spans", "spans": [{"start": 0, "end": 3, "label": "citation"}]}
    quoted = {"rater": "gold", "task": "spans", "spans": [], "unplaced": [{"text": "not there"}]}
    study = assay.study([answer("a", 0, verdicts=[cited]), answer("b", 0, verdicts=[quoted])])
    assert counts(compare(assay, study)[0][0]) == (1, 1, 0)


def test_replaced_verdicts_do_not_count(assay):
    study = assay.study([answer("a", 0, 0), answer("b", 0, 1)])
    assay.run("import", study, assay.write("rows.jsonl", [answer("b", 0, 0)]), "--replace")
    assert counts(compare(assay, study)[0][0]) == (1, 0, 0)


def test_metrics_go_by_their_threshold_or_else_by_their_scores(assay):
    def scored(name, number, share, stars):
        verdicts = [
            metric("faith", share, higher_is="better", threshold=0.7),
            metric("stars", stars, higher_is="better"),
        ]
        return answer(name, number, verdicts=[*verdicts, metric("mystery", stars)])

    study = assay.study(
        [scored("a", 0, 0.9, 5), scored("b", 0, 0.6, 2), scored("a", 1, 0.8, 3), scored("b", 1, 0.9, 4)]
    )
    (faith, mystery, stars), notes = compare(assay, study)
    assert (counts(faith), faith["faulty"], faith["score_difference"]) == (
        (2, 1, 0),
        0.5,
        pytest.approx(-0.1),
    )
    assert (counts(stars), stars["faulty"], stars["score_difference"]) == ((2, 1, 1), None, -1)
    assert (counts(mystery), mystery["score_difference"]) == ((2, None, None), -1)
    assert "higher_is" in notes
    [stars], _ = compare(assay, study, "--rater", "stars", "--option", "threshold=3")
    assert (counts(stars), stars["faulty"]) == ((2, 1, 0), 0.5)


def test_defaults_are_the_only_pairing_field_and_the_first_value(assay):
    study = assay.study(
        [
            answer(name, n, 0, meta={"model": name, "topic": n, "alias": name[0]})
            for name in ("old", "new")
            for n in range(3)
        ]
    )
    report = assay.report(study, "compare")
    assert [(row["field"], row["baseline"], row["group"]) for row in report["rows"]] == [
        ("model", "old", "new")
    ]
    assert any("The baseline is old" in note for note in report["notes"])


def test_mistakes_name_their_remedy(assay):
    def refusal(study, *arguments, status=1):
        return assay.run("report", study, "compare", *arguments, status=status).stderr

    metas = [{"model": name, "prompt_name": prompt} for name in "ab" for prompt in ("aa", "bb")]
    study = assay.study([answer(str(meta), 0, 0, meta=meta) for meta in metas])
    assert "model (a, b), prompt_name (aa, bb)" in refusal(study, status=2)
    assert "these fields pair them: model" in refusal(study, "--by", "set")
    assert 'unknown model "c"' in refusal(study, "--by", "model", "--option", "baseline=c")
    assert 'did you mean "gold"' in refusal(study, "--by", "model", "--rater", "gould")
    assert "assay score" in refusal(assay.study([answer(name, 0, None) for name in "ab"], "bare.assay"))


def test_the_same_question_after_other_turns_is_another_input(assay):
    def chat(name, opening, faults):
        turns = [{"role": "user", "text": opening}, {"role": "assistant", "text": "Yes?"}]
        return answer(name, 0, faults, id=name + opening, source=None, earlier_turns=turns)

    study = assay.study([chat("a", "Hi", 0), chat("a", "Ho", 1), chat("b", "Ho", 0), chat("b", "Hi", 1)])
    assert counts(compare(assay, study)[0][0]) == (2, 1, 1)


def test_the_page_has_the_regressions_worst_first_and_as_text(assay):
    after = [answer("b", 0, 1, output="<script>x</script>"), answer("b", 1, 3), answer("b", 2, 0)]
    study = assay.study([answer("a", n, int(n == 2)) for n in range(3)] + after)

    def page(*arguments):
        assay.run("report", study, "compare", "-o", "p.html", *arguments)
        return (assay.folder / "p.html").read_text()

    whole = page()
    assert whole.index("<table") < whole.index("Question 1?") < whole.index("Question 0?")
    assert "Reply 1 by a." in whole and whole.count('<mark class="conflict" data-ends') == 4
    assert "Question 2?" not in whole and "<script" not in whole
    assert "Question 0?" not in page("--option", "cases=1")
    assert "Question" not in page("--option", "cases=0")


def test_the_guide_shows_what_the_sample_gives(assay):
    assay.run("import", "shop.assay", *sorted((ROOT / "sample-data/systems").iterdir()))
    assay.run("score", "shop.assay", "lexical")
    printed = assay.run("report", "shop.assay", "compare", "--by", "set", "--option", "baseline=v1").stdout
    assert "lexical finds that v2 is better than v1" in printed
    [row] = [line for line in printed.splitlines() if line.startswith("lexical ")]
    assert row[:70] in (ROOT / "docs/systems.md").read_text()


def test_identical_answers_that_were_judged_for_one_system_give_no_conclusion(assay):
    same = [answer(name, n, n % 2, id=f"same-{n}", output="The same.") for name in "ab" for n in range(9)]
    others = [answer(name, n, 1 if name == "b" else None) for name in "ab" for n in range(9, 14)]
    [row], notes = compare(assay, assay.study(same + others))
    assert (row["n"], row["left_out"], row["difference"], row["difference_low"]) == (9, 5, None, None)
    assert notes.startswith("No conclusion from gold: in 9 of the 9 pairs judged, both systems gave the same")


@pytest.mark.parametrize("by", ["model,topic", "topic,model", "topic"])
def test_a_second_field_breaks_the_comparison_down(assay, by):
    faults = {"a": [0, 0, 1, 1, 0, 0], "b": [1, 1, 0, 1, 0]}
    rows = [
        answer(name, n, count, meta={"model": name, "topic": "x" if n < 2 else "y"})
        for name, own in faults.items()
        for n, count in enumerate(own)
    ]
    rows, _ = compare(assay, assay.study(rows), by=by)
    assert [(row["group"], row["within"], *counts(row), row["left_out"]) for row in rows] == [
        ("b", "all", 5, 2, 1, 1),
        ("b", "x", 2, 2, 0, 0),
        ("b", "y", 3, 0, 1, 1),
    ]


def test_a_gate_does_not_pass_on_a_few_of_the_inputs(assay):
    study = assay.study([answer("a", n, 1) for n in range(9)] + [answer("b", n, 0) for n in range(3)])
    gate = ("report", study, "compare", "--fail-if")
    assert "most inputs were left out" in assay.run(*gate, "worse>0", status=1).stderr
    assert "passed" in assay.run(*gate, "worse>0 and left_out>=0").stderr
    assay.run(*gate, "better>0", status=3)


def test_faulty_selects_what_a_rater_or_a_metric_calls_so(assay):
    scores = [metric("truth", score, higher_is="better") for score in (0.1, 0.9, 0.3)]
    rows = [answer("a", n, faults) for n, faults in enumerate([0, 2, 1])]
    study = assay.study(
        [row | {"verdicts": [*row["verdicts"], score]} for row, score in zip(rows, scores, strict=True)]
    )
    for where, wanted in (
        ("faulty:gold", [1, 2]),
        ("faulty:truth", [0, 2]),
        ("faulty:gold -faulty:truth", [1]),
    ):
        assert [item["id"] for item in assay.items(study, "--where", where)] == [f"a-{n}" for n in wanted]


def test_the_page_styles_markdown_folds_thoughts_and_numbers_passages(assay):
    output = "<think>Hm.</think>\n\nIt is **7** by `x<y` [2], and 2 * 3."
    spans = [{"start": output.index("**"), "end": output.index(" by"), "label": "conflict"}]
    verdicts = [{"rater": "gold", "task": "spans", "spans": spans}]
    passages = ["First.", "Second."]
    study = assay.study(
        [
            answer("a", 0, 0, source=passages),
            answer("b", 0, source=passages, output=output, verdicts=verdicts),
        ]
    )
    assay.run("report", study, "compare", "-o", "page.html")
    page = (assay.folder / "page.html").read_text()
    assert (
        '>It is <mark class="conflict" data-ends="1"><b>7</b></mark> by <code>x&lt;y</code> [2], and 2 * 3.<'
        in page
    )
    assert page.index("<summary>Thinking") < page.index(">Hm.</p>\n</details>")
    assert page.index("<h3>[1]") < page.index("First.") < page.index("<h3>[2]") < page.index("Second.")
