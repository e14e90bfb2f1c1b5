"""The `masked` scorer on tiny random encoders: against transformers, in a plan, and trained."""

import json
import random
import shutil
import statistics

import pytest
from support import masked as tiny
from support.assay import Assay
from support.masked import AS_IS, check_words, expectations, install

EXACT = "--option=mode=exact"
BRIDGE = expectations("modernbert")[0]
ROW = BRIDGE["row"]


@pytest.fixture
def masked(assay):
    return install(assay)


def ask(assay, scorer, request, *flags):
    return tiny.ask(assay, scorer, request, *AS_IS, *flags)


def texts(text, parts):
    return [text[part["start"] : part["end"]] for part in parts]


@pytest.mark.parametrize("name", ["modernbert", "bert"])
def test_the_exact_mode_equals_transformers_in_one_window_and_in_many(assay, name):
    scorer = install(assay, name)
    for case in expectations(name):
        words = ask(assay, scorer, case["row"], EXACT, f"--option=window={case['window'] or 256}")["words"]
        check_words(words, case)
        assert texts(case["row"]["output"], words) == [
            word.strip(".,") for word in case["row"]["output"].split() if word != "🚀"
        ]


def test_a_focus_gets_the_exact_call_on_its_words_alone(assay, masked):
    focus = [{"start": 0, "end": 2}, {"start": 10, "end": 14}]
    reply = ask(assay, masked, ROW | {"focus": focus}, "--option=threshold=1")
    assert texts(ROW["output"], reply["words"]) == texts(ROW["output"], reply["spans"]) == ["Opened", "1923"]
    check_words(reply["words"], BRIDGE)
    reply = ask(assay, masked, ROW | {"focus": [{"start": 3, "end": 99}]})
    assert reply["error"] == "the focus 3-99 is no part of the output"


def test_the_fast_mode_is_the_exact_one_over_seven_words_where_it_has_nothing_to_spare(assay, masked):
    row = {
        "source": "The ferry sails at nine.",
        "output": "A red ferry takes cars, vans and fish to Kent at dusk.",
    }
    exact = {word["start"]: word for word in ask(assay, masked, row, EXACT)["words"]}
    fast = ask(assay, masked, row, "--option=passes=96")["words"]
    assert texts(row["output"], fast) == ["red", "ferry", "takes", "cars", "vans", "fish", "Kent", "dusk"]
    alone = [exact[word["start"]] for word in fast]
    for at, word in enumerate(fast):
        assert word["evidence"] == alone[at]["evidence"]
        mean = statistics.mean(other["support"] for other in alone[max(at - 3, 0) : at + 4])
        assert word["support"] == pytest.approx(mean, abs=2e-4)


def test_the_fast_mode_finds_its_sentence_in_a_long_source(assay, masked):
    sentence = "The old ferry takes forty cars to Marlow."
    source = "Gulls circle above piers. " * 300 + sentence + " Nets dry outside." * 300
    row = {"source": source, "output": "The old ferry takes ninety of the cars to it. Wool."}
    reply = ask(assay, masked, row, "--option=threshold=1")
    words = dict(zip(texts(row["output"], reply["words"]), reply["words"], strict=True))
    assert "the" not in words
    start = source.index(sentence)
    assert start < words["ninety"]["evidence"][0]["end"] <= start + len(sentence)
    assert texts(row["output"], reply["spans"]) == ["The old ferry takes ninety of the cars to it", "Wool"]


@pytest.mark.parametrize("flags", [(), (EXACT,)])
def test_only_claims_are_flagged(assay, masked, flags):
    output = "## Answer\n\nThe **tower** is old [1], and red. Let me know if you have any other questions."
    reply = ask(assay, masked, {"source": "It is old.", "output": output}, "--option=threshold=1", *flags)
    assert texts(output, reply["spans"]) == ["The **tower** is old", "and red"]
    supports = dict(zip(texts(output, reply["words"]), reply["words"], strict=True))
    for word in "Answer", "1", "questions":  # only the exact mode masks them
        assert (supports[word]["support"] < 1) == bool(supports[word].get("evidence")) == bool(flags)


def test_the_question_is_read_and_is_no_evidence(assay, masked):
    plain, asked = (ask(assay, masked, ROW | extra)["words"] for extra in ({}, {"question": "When? " * 300}))
    assert [word["support"] for word in plain] != [word["support"] for word in asked]
    source_words = set(ROW["source"].replace(",", "").replace(".", "").split())
    assert all(set(texts(ROW["source"], word["evidence"])) <= source_words for word in asked)


@pytest.mark.parametrize("flags", [(), (EXACT,), ("--option=window=40",)])
def test_odd_texts_get_valid_verdicts(assay, masked, flags):
    generator = random.Random(1)
    pieces = [
        "ferry",
        " ",
        " ",
        "\n",
        "[MASK]",
        "橋は",
        "🚀",
        "é",
        ". ",
        "1,5",
        "key: no\n",
        "the",
        "x" * 50,
        "[1]",
        "| a |",
    ]

    def text():
        return "".join(generator.choices(pieces, k=generator.randrange(12)))

    rows = [{"id": str(n), "source": text() + "quay", "output": text()} for n in range(30)]
    study = assay.study([*rows, {"output": "No source."}, {"source": " ?", "output": "No words there."}])
    assert "31 items scored, 1 declined" in assay.run("score", study, masked, AS_IS[0], *flags).stdout


def test_what_cannot_work_is_refused(assay, masked):
    study = assay.study([ROW])
    assert (
        "assay model get answerdotai/ModernBERT-base" in assay.run("score", study, "masked", status=1).stderr
    )
    assert "fast or exact" in assay.run("score", study, masked, "--option=mode=slow", status=2).stderr
    assert f"assay train STUDY {masked}" in assay.run("score", study, masked, status=2).stderr
    assert "uses no adapter" in assay.run("score", study, masked, *AS_IS, "--weights=w", status=2).stderr
    projection = assay.write("old.json", [{"weights_of": "masked", "scorer_version": "1", "fitted": {}}])
    assert "-o DIR" in assay.run("score", study, masked, "--weights", projection, status=1).stderr
    file = assay.folder / "modernbert/tokenizer.json"
    file.write_text(file.read_text().replace("[MASK]", "[HOLE]"))
    assert "has no mask token" in assay.run("score", study, masked, *AS_IS, status=1).stderr


def exact_calls(assay, study, rater):
    return {verdict["part"]: verdict for verdict in assay.verdicts(study, rater) if "part" in verdict}


def test_a_plan_grades_exact_calls_and_keeps_them_when_it_grows(assay, masked):
    study = assay.study([ROW])
    assay.run("score", study, masked, *AS_IS)
    assay.run("plan", study, "align", "--of", masked, "--words=2")
    first = exact_calls(assay, study, masked)
    assert len(first) == 2
    assert "only when --of names it" in assay.run("plan", study, "align", "--words=3").stderr
    assert exact_calls(assay, study, masked) == first
    assay.run("plan", study, "align", "--of", masked, "--annotators=a1")
    calls = exact_calls(assay, study, masked)
    assert len(calls) == 3 and first.items() <= calls.items()
    plan = json.dumps([line for line in assay.export(study) if line.get("record") == "plan"][-1])
    for part, call in calls.items():
        assert [f"{word['start']}-{word['end']}" for word in call["words"]] == [part]
        check_words(call["words"], BRIDGE)
        assert call["id"] in plan
    assert "0 items scored" in assay.run("score", study, masked, *AS_IS).stdout


PLACES = ["bridge", "museum", "harbour", "library", "station", "tower", "market", "school"]
INVENTED = "Its zebras juggle with green plates"
TINY = "masked:modernbert"
QUICK = ["--option=examples=200", "--option=epochs=20", "--option=validation=20"]


def labelled(numbers):
    """Every other output ends in the same invention."""
    for n in numbers:
        first, second = random.Random(n).sample(PLACES, 2)
        output = f"The {first} stands near the {second}." + f" {INVENTED}." * (n % 2)
        spans = [{"start": output.index(INVENTED), "end": len(output) - 1}] if n % 2 else []
        yield {
            "source": f"The {first} is near the {second}. It was built in {1700 + n}.",
            "output": output,
            "verdicts": [{"rater": "gold", "task": "spans", "spans": spans}],
        }


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    assay = Assay(tmp_path_factory.mktemp("masked"))
    assay.run("train", assay.study(labelled(range(80))), install(assay), "-o", "w", *QUICK)
    return assay


@pytest.fixture
def trained(assay, original):
    """A copy of the directory in which it was trained."""
    shutil.copytree(original.folder, assay.folder, dirs_exist_ok=True)
    return assay


@pytest.mark.parametrize("mode", ["fast", "exact"])
def test_training_learns_from_spans_for_both_modes(trained, mode):
    study = trained.study(labelled(range(100, 120)), "unseen.assay")
    trained.run("score", study, TINY, "--as=all", *AS_IS, "--option=threshold=1")
    trained.run("score", study, TINY, "--as=trained", "--weights=w", f"--option=mode={mode}")
    f1 = {row["rater"]: row["f1"] for row in trained.report(study, "spans")["rows"]}
    assert f1["all"] < 0.6 and f1["trained"] > 0.8


def test_the_threshold_is_fitted_on_held_out_outputs_and_can_be_fitted_again(trained):
    [row] = trained.report("s.assay", "spans")["rows"]
    assert (row["rater"], row["n"]) == (f"{TINY}.oof", 20) and row["f1"] > 0.8
    trained.run("train", "s.assay", TINY, "-o", "again", "--option=calibrate=w", QUICK[-1])
    for name in "calibration.json", "adapter_model.safetensors":
        assert (trained.folder / "again" / name).read_bytes() == (trained.folder / "w" / name).read_bytes()


def test_an_exact_call_in_a_fast_run_has_the_adapter_and_the_threshold(trained):
    [row] = labelled([101])
    request = {"source": row["source"], "output": row["output"]}
    whole = tiny.ask(trained, TINY, request, "--weights=w", EXACT)
    focus = {"focus": [{"start": 0, "end": len(row["output"])}]}
    assert whole["spans"] and tiny.ask(trained, TINY, request | focus, "--weights=w") == whole


@pytest.mark.parametrize(
    ("damage", "message"), [({"threshold": 7}, "train them again"), ({"adapter": "x"}, "another adapter")]
)
def test_damaged_weights_are_refused(trained, damage, message):
    path = trained.folder / "w/calibration.json"
    weights = json.loads(path.read_text())
    path.write_text(json.dumps(weights | {"fitted": weights["fitted"] | damage}))
    assert message in trained.run("score", "s.assay", TINY, "--weights=w", status=1).stderr


def test_training_needs_wrong_words(assay, masked):
    study = assay.study(labelled(range(0, 24, 2)))
    assert "marked as wrong" in assay.run("train", study, masked, status=1).stderr


def test_training_says_that_the_model_is_damaged(assay, masked):
    weights = assay.folder / "modernbert/model.safetensors"
    data = weights.read_bytes()
    start = 8 + int.from_bytes(data[:8], "little")
    weights.chmod(0o644)
    weights.write_bytes(data[:start] + b"\xff" * (len(data) - start))
    assert (
        "weights are damaged" in assay.run("train", assay.study(labelled(range(12))), masked, status=1).stderr
    )
