"""`assay report spans`, and what the engine does for every report."""

import csv
import io
import json
import random
import statistics

import pytest
from support.mills import MILLS, mill

FIGURES = ["precision", "recall", "f1", "example_f1", "conflict_recall", "baseless_recall", "iou"]


def marks(rater, *spans, **more):
    listed = [dict(zip(("start", "end", "label"), span, strict=False)) for span in spans]
    return {"rater": rater, "task": "spans", "spans": listed, **more}


def item(number, *verdicts, source=None, **meta):
    source = f"Source {number if source is None else source}."
    return {
        "id": f"o{number}",
        "source": source,
        "output": "x" * 40,
        "meta": meta,
        "verdicts": list(verdicts),
    }


def random_items(count, raters=("gold", "a", "b", "c")):
    rng = random.Random(7)

    def spans():
        starts = [rng.randrange(30) for _ in range(rng.randrange(4))]
        return [(s, s + rng.randint(1, 10), rng.choice(["conflict", "baseless", "other"])) for s in starts]

    return [
        item(i, *(marks(r, *spans()) for r in raters), source=i // 3, topic="xyz"[i % 3])
        for i in range(count)
    ]


def characters(row, rater, label=None):
    spans = next(v["spans"] for v in row["verdicts"] if v["rater"] == rater)
    return {c for s in spans if label in (None, s["label"]) for c in range(s["start"], s["end"])}


def by_the_definitions(rows, rater):
    def recall(of, by, label=None):
        wanted = [characters(row, of, label) for row in rows]
        return sum(len(w & characters(row, by)) for w, row in zip(wanted, rows, strict=True)) / sum(
            map(len, wanted)
        )

    pairs = [(characters(row, rater), characters(row, "gold")) for row in rows]
    return {
        "precision": recall(rater, "gold"),
        "recall": recall("gold", rater),
        "f1": statistics.harmonic_mean([recall(rater, "gold"), recall("gold", rater)]),
        "example_f1": 2 * sum(bool(a and b) for a, b in pairs) / sum(bool(a) + bool(b) for a, b in pairs),
        "conflict_recall": recall("gold", rater, "conflict"),
        "baseless_recall": recall("gold", rater, "baseless"),
        "iou": statistics.mean(len(a & b) / len(a | b) if a | b else 1 for a, b in pairs),
    }


def test_figures_follow_their_definitions_in_every_group(assay):
    rows = random_items(120)
    report = assay.report(assay.study(rows), "spans", "--by", "topic")
    assert [(r["rater"], r["group"]) for r in report["rows"]] == [
        (r, g) for r in "abc" for g in ["all", *"xyz"]
    ]
    for row in report["rows"]:
        chosen = [r for r in rows if row["group"] in ("all", r["meta"]["topic"])]
        assert row["n"] == len(chosen)
        assert {key: row[key] for key in FIGURES} == pytest.approx(by_the_definitions(chosen, row["rater"]))
        assert all(row[f"{key}_low"] < row[key] < row[f"{key}_high"] for key in FIGURES)
    assert report["notes"] == []


def test_an_interval_depends_on_its_own_row_and_the_seed_alone(assay):
    study = assay.study(random_items(90))
    grouped = assay.report(study, "spans", "--by", "topic")["rows"]
    [alone] = assay.report(study, "spans", "--rater", "b")["rows"]
    [filtered] = assay.report(study, "spans", "--rater", "b", "--where", "topic:y")["rows"]
    [reseeded] = assay.report(study, "spans", "--rater", "b", "--seed", 2)["rows"]
    assert alone in grouped
    assert filtered | {"group": "y"} in grouped
    assert reseeded["f1"] == alone["f1"]
    assert reseeded["f1_low"] != alone["f1_low"]


def test_outputs_of_one_source_are_resampled_together(assay):
    def width(name, source_of):
        rows = [
            item(
                i, marks("gold", (0, 5)), marks("a", (0, 5) if i // 16 % 2 else (5, 10)), source=source_of(i)
            )
            for i in range(320)
        ]
        [row] = assay.report(assay.study(rows, name), "spans")["rows"]
        return row["f1_high"] - row["f1_low"]

    assert 3 < width("shared.assay", lambda i: i // 16) / width("apart.assay", lambda i: i) < 5


def test_a_difference_is_paired_on_the_items_that_both_judged(assay):
    rows = random_items(90)
    for row in rows:
        row["verdicts"].append(row["verdicts"][1] | {"rater": "twin"})
    for row in rows[:30]:
        del row["verdicts"][2]
    study = assay.study(rows)
    first, second, difference = assay.report(study, "spans", "--rater", "b", "--rater", "a")["rows"]
    assert (first["n"], second["n"], first["minuend"]) == (60, 90, None)
    assert [difference[key] for key in ("rater", "minuend", "subtrahend", "n")] == ["b - a", "b", "a", 60]
    of_b, of_a = by_the_definitions(rows[30:], "b"), by_the_definitions(rows[30:], "a")
    assert [difference[key] for key in FIGURES] == pytest.approx([of_b[key] - of_a[key] for key in FIGURES])
    assert difference["f1_low"] < difference["f1"] < difference["f1_high"]

    *plain, same = assay.report(study, "spans", "--option", "difference=a,twin")["rows"]
    assert [row["rater"] for row in plain] == ["a", "b", "c", "twin"]
    assert (same["f1_low"], same["f1"], same["f1_high"]) == (0, 0, 0)


def test_what_is_left_out_is_counted(assay):
    gold, skipped = marks("gold", (0, 4)), {"task": "spans", "status": "skipped"}
    rows = [
        item(1, gold, marks("a", (0, 2)), marks("a", (0, 4), repeat=1)),
        item(2, gold),
        item(3, gold, marks("a", (0, 4), repeat=1)),
        item(4, marks("a", (0, 4))),
        item(5, gold, skipped | {"rater": "a"}),
        item(6, skipped | {"rater": "gold"}, marks("a")),
        item(7, gold, marks("a", id="1" * 32), marks("a", (0, 4), id="2" * 32)),
    ]
    report = assay.report(assay.study(rows), "spans")
    assert [(row["n"], row["recall"], row["recall_low"]) for row in report["rows"]] == [(1, 0.5, None)]
    assert {
        "a: left out 2 items that it has not judged.",
        "a: left out 1 item that the reference has not judged.",
        "a: left out 1 item that it skipped.",
        "a: left out 1 item that the reference skipped.",
        "a: left out 1 item where its verdicts are in conflict.",
    } <= set(report["notes"])
    assert any(note.startswith("An interval is undefined") for note in report["notes"])


def test_undefined_figures_are_null_with_a_reason(assay):
    study = assay.study([item(1, marks("gold", (0, 4)), marks("silent")), item(2, marks("apart"))])
    report = assay.report(study, "spans")
    apart, silent = report["rows"]
    assert (silent["precision"], silent["recall"], silent["f1"]) == (None, 0, 0)
    assert "precision is undefined where the rater marked nothing." in report["notes"]
    assert (apart["n"], apart["f1"], apart["iou"]) == (0, None, None)
    assert any("n is 0" in note for note in report["notes"])


def test_groups_sort_naturally_and_never_pass_for_all(assay):
    sizes = [{"size": 10}, {}, {"size": "all"}, {"size": 9}]
    study = assay.study([item(i, marks("gold"), marks("a"), **meta) for i, meta in enumerate(sizes)])
    groups = [(row["group"], row["n"]) for row in assay.report(study, "spans", "--by", "size")["rows"]]
    assert groups == [("all", 4), ("9", 1), ("10", 1), ("size=all", 1), ("(none)", 1)]


def test_any_rater_can_be_the_reference(assay):
    study = assay.study([item(1, marks("a1", (0, 4)), marks("a2", (0, 8)))])
    assert "--ref (a1, a2)" in assay.run("report", study, "spans", status=1).stderr
    [row] = assay.report(study, "spans", "--ref", "a2")["rows"]
    assert (row["rater"], row["precision"], row["recall"]) == ("a1", 1, 0.5)


@pytest.mark.parametrize("name", ["spans", "align"])
def test_a_study_with_nothing_to_report_says_so(assay, name):
    report = assay.report(assay.study([item(1, marks("gold"))]), name)
    assert report["rows"] == []
    assert "nothing to report" in report["notes"][0]


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ("span", 2, 'did you mean "spans"'),
        ("spans --format jsno", 2, 'did you mean "json"'),
        ("spans --option diference=a,b", 2, 'did you mean "difference"'),
        ("spans --option difference=mine", 2, "two raters"),
        ("spans --option difference=mine,golf", 1, 'did you mean "gold"'),
        ("spans --rater mien", 1, 'did you mean "mine"'),
        ("align --rater mien", 1, 'did you mean "mine"'),
        ("spans --ref gol", 1, 'did you mean "gold"'),
        ("spans --by topik", 1, 'did you mean "topic"'),
        ("spans --task spns", 1, 'did you mean "spans"'),
        ("spans -o s.assay", 1, "would overwrite"),
        ("spans -o missing/out.csv", 1, "cannot write missing/out.csv"),
    ],
)
def test_mistakes_get_a_remedy(assay, arguments, status, message):
    study = assay.study(random_items(3, ("gold", "mine")))
    result = assay.run("report", study, *arguments.split(), status=status)
    assert message in result.stderr
    assert result.stdout == ""


@pytest.mark.parametrize("raters", ["a", "abcdefgh"])
def test_a_wide_latex_table_is_one_tabular_that_loses_no_figure(assay, raters):
    study = assay.study(random_items(30, ("gold", *raters)))
    text = assay.run("report", study, "spans", "--format", "latex").stdout
    for once in [r"\begin{table}", r"\begin{tabular}", r"\caption{", r"\label{tab:spans}", r"\midrule"]:
        assert text.count(once) == 1
    body = text[text.index(r"\midrule") : text.index(r"\bottomrule")].splitlines()[1:]
    assert len({line.count("&") for line in body}) == 1
    assert all(line.count("scriptsize") <= 6 for line in body)
    for row in assay.report(study, "spans")["rows"]:
        assert f"{row['f1']:.3f}" in "".join(body)
        assert all(f"{row[key]:.3f}" in text for key in ("precision", "recall", "example_f1"))


def test_every_format_gives_the_same_figures(assay):
    study = assay.study([*random_items(30, ("gold", "a")), item(99, marks("gold"))])
    report = assay.report(study, "spans")
    [row] = report["rows"]
    for name in ["table", "markdown", "latex", "html"]:
        text = assay.run("report", study, "spans", "--format", name).stdout
        assert f"{row['f1']:.3f} [" in text.replace(r"& {\scriptsize ", "")
        assert report["notes"][0] in text
    result = assay.run("report", study, "spans", "--format", "csv")
    [cells] = csv.DictReader(io.StringIO(result.stdout))
    assert list(cells) == list(row)
    assert float(cells["f1_low"]) == row["f1_low"]
    assert report["notes"][0] in result.stderr
    assert assay.run("report", study, "spans", "-o", "out.json").stdout == ""
    assert json.loads((assay.folder / "out.json").read_text()) == report


def test_help_lists_the_reports_and_options(assay):
    text = assay.run("help", "report").stdout
    assert all(word in text for word in ["spans", "align", "difference=A,B", "latex"])


def test_a_table_for_people_leaves_out_rows_where_nothing_counts(assay):
    study = assay.study([*MILLS, mill("apart", "m3", gold=[], other=[])])
    flags = "spans", "--where=-id:apart -id:overlooked", "--by=model"
    table = assay.run("report", study, *flags).stdout
    assert [line.split()[:2] for line in table.split("\n")[4:] if line[:1].isalpha()] == [
        ["det", "all"],
        ["det", "m1"],
    ]
    assert "Nothing counts here for other" in table
    assert len(assay.report(study, *flags)["rows"]) == 6


def test_by_may_be_given_twice(assay):
    rows = assay.report(assay.study(MILLS), "spans", "--by=model", "--by=kind")["rows"]
    assert [row["group"] for row in rows] == ["all", "m1, output", "m2, output"]


def test_an_equals_sign_for_a_colon_is_pointed_out(assay):
    study = assay.study(MILLS)
    assert "a field is written model:m1" in assay.run("report", study, "spans", "--where=model=m1").stderr
    assert assay.run("report", study, "spans", "--where=label:gold=conflict").stderr == ""


@pytest.mark.parametrize("clusters", [3, 29, 30])
def test_an_interval_over_few_clusters_is_called_too_narrow(assay, clusters):
    rows = [
        {"source": f"Source {n % clusters}.", "output": f"Answer {n}", "spans": [[0, 6]] * (n % 7 < 3)}
        for n in range(60)
    ]
    notes = [note for note in assay.report(assay.study(rows), "rate")["notes"] if "too narrow" in note]
    assert [f"as few as {clusters} independent" in note for note in notes] == [True] * (clusters < 30)
