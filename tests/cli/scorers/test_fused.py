"""The `fused` scorer: its inputs, what it refuses to read, its runs, and honest folds."""

import json
import random

import pytest
from support.aligners import VERIFIER_MODEL, copy_model
from support.masked import AS_IS, install

THINGS = ["bridge", "tunnel", "tower", "library", "harbour", "museum", "station", "theatre"]
NLI = "nli:three-way"


def output_with_fault(number):
    """Both sentences are the source's own, so only the rater `detector` can tell which one gold marks."""
    thing = THINGS[number % len(THINGS)]
    first, second = f"The {thing} opened in {1800 + number}.", f"It employs {number + 20} local people."
    draw = random.Random(number)
    start, end = draw.choice([(0, len(first)), (len(first) + 1, len(first) + 1 + len(second))])
    label = draw.choice(["conflict", "baseless", None])
    spans = [{"start": start, "end": end, "label": label}] if label else []
    told = [span | {"reason": "it saw so", "evidence": [{"start": 0, "end": 3}]} for span in spans]
    return {
        "id": f"o{number}",
        "source": f"{first} {second}",
        "output": f"{first} {second}",
        "verdicts": [
            {"rater": "gold", "task": "spans", "spans": spans},
            {"rater": "detector", "task": "spans", "origin": "machine", "spans": told},
        ],
    }


def rows(numbers):
    return [output_with_fault(number) for number in numbers]


def train(assay, study, inputs, *arguments, status=0):
    options = ["--option", f"inputs={inputs}", "--folds", 2, "-o", "w.json"]
    return assay.run("train", study, "fused", *options, *arguments, status=status)


def score(assay, study, *arguments, status=0):
    return assay.run("score", study, "fused", "--weights", "w.json", *arguments, status=status)


def answer(verdict):
    return {key: verdict[key] for key in ("spans", "words", "score")}


def shared_out(items):
    """Each of the detector's spans goes to one of two raters, so that neither is enough."""
    for number, item in enumerate(items):
        gold, detector = item["verdicts"]
        halves = [detector["spans"], []][:: random.Random(-number - 1000).choice([1, -1])]
        item["verdicts"] = [gold, *(detector | {"rater": f"half{i}", "spans": halves[i]} for i in (0, 1))]
    return items


def with_noise(items):
    """Adds the rater `noise`, which flags at random."""
    draw = random.Random(1)
    for item in items:
        start = draw.randrange(30)
        spans = [{"start": start, "end": start + 12}] * draw.randrange(2)
        item["verdicts"].append({"rater": "noise", "task": "spans", "origin": "machine", "spans": spans})
    return items


def f1_of(assay, study, rater):
    return assay.report(study, "spans", "--rater", rater)["rows"][0]["f1"]


def test_learns_spans_types_and_reasons_from_inputs_with_spans_alone(assay):
    study = assay.study(shared_out(rows(range(120))))
    assert "Combining helps" in train(assay, study, "lexical,half0,half1").stdout
    assert f1_of(assay, study, "fused.oof") > 0.95
    items = shared_out(rows(range(120, 140)))
    score(assay, assay.study(items, "new.assay"))
    for item, verdict in zip(items, assay.verdicts("new.assay", "fused"), strict=True):
        spans = [{key: span[key] for key in ("start", "end", "label")} for span in verdict["spans"]]
        assert spans == item["verdicts"][0]["spans"]
        for span in verdict["spans"]:
            assert span["reason"][:-1].endswith("flagged by half") and span["evidence"]
            assert span["reason"].startswith("it saw so") == (span["label"] == "conflict")


@pytest.mark.parametrize("seed", range(3))
def test_beside_a_useless_input_it_is_as_good_as_an_excellent_one(assay, seed):
    def exact_but_for_a_few(numbers):
        """Spans start inside a word, which trees over words cannot match."""
        items, draw = with_noise(rows(numbers)), random.Random(seed)
        for item in items:
            gold, detector, _ = item["verdicts"]
            for span in gold["spans"] + detector["spans"]:
                span["start"] += 9
            detector["spans"] *= draw.random() < 0.9
        return items

    study = assay.study(exact_but_for_a_few(range(60)))
    printed = train(assay, study, "detector,noise", "--seed", seed).stdout
    assert "does not clearly help" in printed and "gives the verdicts of detector" in printed
    new = assay.study(exact_but_for_a_few(range(60, 100)), "new.assay")
    score(assay, new)
    for name, rater in (study, "fused.oof"), (new, "fused"):
        assert f1_of(assay, name, rater) >= f1_of(assay, name, "detector") > 0.8
        assert f1_of(assay, name, "noise") < 0.4


def test_with_only_a_useless_input_it_is_lexical(assay):
    def wrong_years(numbers):
        items = rows(numbers)
        for number, item in zip(numbers, items, strict=True):
            year, start = str(1800 + number), item["output"].index(str(1800 + number))
            item["output"] = item["output"].replace(year, "1492" if number % 2 else year)
            item["verdicts"][0]["spans"] = [{"start": start, "end": start + 4}] * (number % 2)
        return with_noise(items)

    assert (
        "gives the verdicts of lexical" in train(assay, assay.study(wrong_years(range(40))), "noise").stdout
    )
    new = assay.study(wrong_years(range(40, 60)), "new.assay")
    score(assay, new)
    assay.run("score", new, "lexical")
    fused, lexical = ([answer(v) for v in assay.verdicts(new, rater)] for rater in ("fused", "lexical"))
    assert fused == lexical and f1_of(assay, new, "fused") > 0.9
    runs = {line["name"]: line for line in assay.export(new) if line.get("record") == "run"}
    assert set(runs["lexical"]["fitted_on"].split()) < set(runs["fused"]["fitted_on"].split())


def test_a_conflict_weight_flags_more_conflicts_and_leaves_the_supports(assay):
    study = assay.study(rows(range(60)))
    train(assay, study, "detector")
    score(assay, study, "--option", "threshold=0", "--as", "plain")
    score(assay, study, "--option", "threshold=0", "--option", "conflict_weight=1.2")
    plain, weighed = (assay.verdicts(study, rater) for rater in ("plain", "fused"))
    assert not any(verdict["spans"] for verdict in plain)
    (row,) = assay.report(study, "spans", "--rater", "fused")["rows"]
    assert row["conflict_recall"] > 0.95 and row["precision"] > 0.95
    assert [verdict["words"] for verdict in plain] == [verdict["words"] for verdict in weighed]


def test_an_item_without_an_inputs_verdict_is_declined_until_that_comes(assay):
    items = rows(range(24))
    late = {"id": "o23", "verdicts": [items[23]["verdicts"].pop()]}
    study = assay.study(items)
    assert "1 without a verdict by every input" in train(assay, study, "detector").stdout
    assert "1 declined: no verdict by detector" in score(assay, study).stdout
    assert "23 scored before" in score(assay, study).stdout
    before = assay.verdicts(study, "fused")[0]["run"]
    assay.run("import", study, assay.write("rows.jsonl", [late]))
    assert "24 items scored" in score(assay, study).stdout
    assert assay.verdicts(study, "fused")[0]["run"] != before


@pytest.mark.parametrize(
    ("inputs", "arguments", "words"),
    [
        ("gold", [], "holds the labels to learn from"),
        ("detector", ["--ref", "detector"], "holds the labels to learn from"),
        ("gold", ["--ref", "detector"], "no scorer may see"),
        ("pooled", [], "no scorer may see"),
        ("a1", [], "may hold a person's labels"),
        ("detectr", [], 'did you mean "detector"'),
        ("nli", [], "assay model get"),
        ("exec:true", [], "only a study can supply"),
    ],
)
def test_an_unfit_input_is_refused_and_nothing_changes(assay, inputs, arguments, words):
    items = rows(range(8))
    items[0]["verdicts"].append({"rater": "a1", "task": "spans", "spans": []})
    study = assay.study(items)
    before = assay.export(study)
    assert words in train(assay, study, inputs, *arguments, status=1).stderr
    assert assay.export(study) == before


def test_weights_keep_to_their_inputs_and_cannot_name_gold(assay):
    study = assay.study(rows(range(24)))
    train(assay, study, "detector")
    score(assay, study, "--option", "inputs=detector,lexical")
    assert "inputs lexical,detector" in score(assay, study, "--option", "inputs=other", status=1).stderr
    path = assay.folder / "w.json"
    text = path.read_text()
    path.write_text(text.replace('"detector"', '"gold"'))
    assert "no scorer may see" in score(assay, study, status=1).stderr
    path.write_text(text.replace('"linear":[', '"linear":[1,'))
    assert "damaged" in score(assay, study, status=1).stderr
    path.write_text(text.replace('"best":"detector"', '"best":"other"'))
    assert "damaged" in score(assay, study, status=1).stderr
    unweighted = assay.run("score", study, "fused", "--option", "inputs=detector", status=1)
    assert "assay train STUDY fused --option inputs=detector" in unweighted.stderr


def test_an_input_that_has_seen_the_labels_is_refused(assay):
    study = assay.study(rows(range(48)))
    assay.run("train", study, "lexical", "--folds", 2, "-o", "all.json")
    assert "held-out verdicts" in train(assay, study, "lexical.oof", status=1).stderr
    assay.run("score", study, "lexical", "--weights", "all.json", "--as", "tuned")
    assert "tuned was fitted on the sources of 48 items" in train(assay, study, "tuned", status=1).stderr


def test_fitted_on_takes_in_the_inputs_and_a_new_input_run_is_a_new_run(assay):
    assay.run(
        "train", assay.study(rows(range(24)), "other.assay"), "lexical", "--folds", 2, "-o", "other.json"
    )
    study = assay.study(rows(range(24, 48)))
    tune = ["score", study, "lexical", "--weights", "other.json", "--as", "tuned"]
    assay.run(*tune)
    train(assay, study, "tuned")
    ours, theirs = (
        set(json.loads((assay.folder / name).read_text())["fitted_on"].split())
        for name in ("w.json", "other.json")
    )
    assert theirs < ours and len(ours) == 48
    score(assay, study)
    assay.run(*tune, "--option", "threshold=0.2")
    assert "24 items scored" in score(assay, study).stdout


def test_an_items_own_labels_never_reach_its_held_out_verdict(assay):
    def held_out(name, spans):
        items = shared_out(rows(range(80)))
        items[0]["verdicts"][0]["spans"] = spans
        train(assay, assay.study(items, name), "half0,half1")
        return [answer(verdict) for verdict in assay.verdicts(name, "fused.oof")]

    clean, marked = (
        held_out("a.assay", []),
        held_out("b.assay", [{"start": 0, "end": 40, "label": "conflict"}]),
    )
    assert clean[0] == marked[0] and clean != marked


def test_a_scorer_as_input_is_run_once_and_gives_the_same_without_a_study(assay):
    folder = copy_model(assay, "three-way")
    items = rows(range(24))
    study = assay.study(items)
    train(assay, study, NLI)
    assert "24 scored before" in assay.run("score", study, NLI).stdout

    # Another run under the input's name stays current, and is not what the weights were fitted with.
    assay.run("score", study, NLI, "--option", "threshold=1")
    current = assay.verdicts(study, NLI)
    score(assay, study)
    assert assay.verdicts(study, NLI) == current
    stored = [answer(verdict) for verdict in assay.verdicts(study, "fused")]

    worker = ["worker", "fused", "--weights", "w.json"]
    requests = "".join(json.dumps({key: i[key] for key in ("source", "output")}) + "\n" for i in items)
    replies = assay.run(*worker, stdin=requests).stdout.splitlines()
    assert [answer(json.loads(reply)) for reply in replies] == stored

    # With the right run stored, the model is not needed.
    assay.run("score", study, NLI)
    folder.rename(assay.folder / "away")
    assert "24 items scored" in score(assay, study, "--as", "again", "--option", "threshold=0.5").stdout
    assert "the input nli:three-way" in assay.run(*worker, stdin=requests).stdout


def test_masked_and_ot_are_inputs_too_with_a_study_or_without(assay):
    inputs = [install(assay), f"ot:{install(assay, 'bert').split(':')[1]}"]
    items = rows(range(24))
    study = assay.study(items)
    assay.run("score", study, inputs[0], *AS_IS)
    train(assay, study, ",".join(inputs))
    assert list(json.loads((assay.folder / "w.json").read_text())["inputs"]) == inputs
    assert "24 items scored" in score(assay, study).stdout
    assert [len(assay.verdicts(study, name)) for name in inputs] == [24, 24]
    requests = "".join(json.dumps({key: i[key] for key in ("source", "output")}) + "\n" for i in items)
    replies = assay.run("worker", "fused", "--weights", "w.json", stdin=requests).stdout.splitlines()
    stored = assay.verdicts(study, "fused")
    assert [answer(json.loads(reply)) for reply in replies] == [answer(verdict) for verdict in stored]


def test_without_the_default_model_the_error_says_what_to_run(assay):
    study = assay.study(rows(range(2)))
    for command in "score", "train":
        assert f"assay model get {VERIFIER_MODEL}" in assay.run(command, study, "fused", status=1).stderr
