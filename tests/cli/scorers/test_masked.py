"""The `masked` scorer on tiny random encoders: against transformers, in a plan, and trained."""

import json
import random

import pytest
from support.masked import ask, check_words, expectations, install

EXACT = "--option=mode=exact"
BRIDGE = expectations("modernbert")[0]
ROW = BRIDGE["row"]


@pytest.fixture
def masked(assay):
    return install(assay)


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


def test_the_fast_mode_is_the_exact_one_where_it_has_nothing_to_spare(assay, masked):
    row = {"source": "The ferry sails at nine.", "output": "A ferry leaves before dusk."}
    exact = {word["start"]: word for word in ask(assay, masked, row, EXACT)["words"]}
    fast = ask(assay, masked, row, "--option=passes=96")["words"]
    assert {"ferry", "leaves", "dusk"} <= set(texts(row["output"], fast))
    assert fast == [exact[word["start"]] for word in fast]


def test_the_fast_mode_finds_its_sentence_and_takes_a_copy_as_supported(assay, masked):
    sentence = "The old ferry takes forty cars to Marlow."
    source = "Gulls circle above piers. " * 300 + sentence + " Nets dry outside." * 300
    row = {"source": source, "output": "The old ferry takes ninety of the vans. Wool."}
    reply = ask(assay, masked, row, "--option=threshold=1")
    words = dict(zip(texts(row["output"], reply["words"]), reply["words"], strict=True))
    assert words["ferry"]["support"] == 1 and "the" not in words
    assert words["ferry"]["evidence"][0]["start"] == source.index("ferry")
    start = source.index(sentence)
    assert all(start < e["end"] <= start + len(sentence) for e in words["ninety"]["evidence"])
    first, second = texts(row["output"], reply["spans"])
    assert first.endswith("ninety of the vans") and "ferry" not in first and second == "Wool"


@pytest.mark.parametrize("flags", [(), (EXACT,), ("--option=precision=int8", "--option=window=40")])
def test_odd_texts_get_valid_verdicts(assay, masked, flags):
    generator = random.Random(1)
    pieces = ["ferry", " ", " ", "\n", "[MASK]", "橋は", "🚀", "é", ". ", "1,5", "key: no\n", "the", "x" * 50]

    def text():
        return "".join(generator.choices(pieces, k=generator.randrange(12)))

    rows = [{"id": str(n), "source": text() + "quay", "output": text()} for n in range(30)]
    study = assay.study([*rows, {"output": "No source."}, {"source": " ?", "output": "No words there."}])
    assert "31 items scored, 1 declined" in assay.run("score", study, masked, *flags).stdout


def test_what_cannot_work_is_refused(assay, masked):
    study = assay.study([ROW])
    assert (
        "assay model get answerdotai/ModernBERT-base" in assay.run("score", study, "masked", status=1).stderr
    )
    assert "fast or exact" in assay.run("score", study, masked, "--option=mode=slow", status=2).stderr
    file = assay.folder / "modernbert/tokenizer.json"
    file.write_text(file.read_text().replace("[MASK]", "[HOLE]"))
    assert "has no mask token" in assay.run("score", study, masked, status=1).stderr


def exact_calls(assay, study, rater):
    return {verdict["part"]: verdict for verdict in assay.verdicts(study, rater) if "part" in verdict}


def test_a_plan_grades_exact_calls_and_keeps_them_when_it_grows(assay, masked):
    study = assay.study([ROW])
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
    assert "0 items scored" in assay.run("score", study, masked).stdout


def labelled(count):
    for n in range(count):
        output = f"Boat {n} goes out at dusk. Its zebras juggle."
        spans = [{"start": output.index("zebras"), "end": len(output) - 1}]
        yield {
            "source": f"Ferry {n} leaves the quay at dusk. It takes cars.",
            "output": output,
            "verdicts": [{"rater": "gold", "task": "spans", "spans": spans}],
        }


def test_training_learns_from_spans_and_keeps_its_examples(assay, masked):
    study = assay.study(labelled(40))
    assay.run("train", study, masked, "-o", "w.json", "--folds=2")
    files = [path for path in (assay.folder / "home/.cache").rglob("*") if path.is_file()]
    times = [path.stat().st_mtime_ns for path in files]
    assay.run("train", study, masked, "-o", "again.json", "--folds=2")
    assert len(files) == 40 and times == [path.stat().st_mtime_ns for path in files]
    assert (assay.folder / "w.json").read_text() == (assay.folder / "again.json").read_text()

    assay.run("score", study, masked, "--as=all", "--option=threshold=1")
    assay.run("score", study, masked, "--as=trained", "--weights=w.json")
    f1 = {row["rater"]: row["f1"] for row in assay.report(study, "spans")["rows"]}
    assert min(f1["trained"], f1[f"{masked}.oof"]) > f1["all"] + 0.1

    weights = json.loads((assay.folder / "w.json").read_text())
    weights["fitted"]["weights"].pop()
    (assay.folder / "w.json").write_text(json.dumps(weights))
    assert "train them again" in assay.run("score", study, masked, "--weights=w.json", status=1).stderr


def test_a_damaged_example_is_made_again_and_changed_labels_get_a_new_one(assay, masked):
    rows = list(labelled(8))
    study = assay.study(rows)
    assay.run("train", study, masked, "-o", "w.json", "--folds=2")
    cache = assay.folder / "home/.cache"
    kept = {path: path.read_bytes() for path in cache.rglob("*") if path.is_file()}
    cut, changed, *_ = kept
    cut.write_bytes(kept[cut][:100])
    changed.write_bytes(b"\xff" * 8 + kept[changed][8:])
    assay.run("train", study, masked, "-o", "again.json", "--folds=2")
    assert (assay.folder / "w.json").read_text() == (assay.folder / "again.json").read_text()
    assert {path: path.read_bytes() for path in kept} == kept

    rows[0]["verdicts"][0]["spans"] = []
    assay.run("train", assay.study(rows, "other.assay"), masked, "--folds=2")
    assert sum(path.is_file() for path in cache.rglob("*")) == len(rows) + 1


def test_an_exact_call_leaves_out_the_fast_modes_projection_and_its_threshold(assay, masked):
    assay.run("train", assay.study(labelled(8)), masked, "-o", "w.json", "--folds=2")
    request = ROW | {"focus": [{"start": 0, "end": 14}]}
    plain = ask(assay, masked, request)
    check_words(plain["words"], BRIDGE)
    for threshold in -1, 1:
        assert ask(assay, masked, request, "--weights=w.json", f"--option=threshold={threshold}") == plain
    assert ask(assay, masked, request, "--weights=w.json", EXACT)["words"] != plain["words"]


def test_training_needs_wrong_words(assay, masked):
    rows = [row | {"verdicts": [{"rater": "gold", "task": "spans", "spans": []}]} for row in labelled(4)]
    assert "no wrong words" in assay.run("train", assay.study(rows), masked, status=1).stderr


def test_training_says_why_an_example_cannot_be_made(assay, masked):
    weights = assay.folder / "modernbert/model.safetensors"
    data = weights.read_bytes()
    start = 8 + int.from_bytes(data[:8], "little")
    weights.chmod(0o644)
    weights.write_bytes(data[:start] + b"\xff" * (len(data) - start))
    assert "weights are damaged" in assay.run("train", assay.study(labelled(4)), masked, status=1).stderr
