"""The `verifier` scorer and its training, on a tiny random checkpoint that can learn only a plain rule."""

import json
import random
import shutil
import signal
import time

import pytest
from support.aligners import copy_model, texts
from support.assay import Assay
from support.telltales import BASELESS, CONFLICT, answer, make_study

VERIFIER = "verifier:three-way"
FLAG_ALL = ["--option=baseless_threshold=0.001", "--option=conflict_threshold=0.001"]
QUICK = ["--option=examples=400", "--option=epochs=25", "--option=validation=60"]


def train(assay, *arguments, status=0):
    return assay.run("train", "s.assay", VERIFIER, *arguments, status=status)


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    assay = Assay(tmp_path_factory.mktemp("verifier"))
    make_study(assay)
    assay.printed = train(assay, "-o", "w", *QUICK).stdout
    return assay


@pytest.fixture
def trained(assay, original):
    """A copy of the directory in which it was trained."""
    shutil.copytree(original.folder, assay.folder, dirs_exist_ok=True)
    return assay


def replies(assay, rows, *arguments):
    requests = "".join(json.dumps({"id": "o", "kind": "output"} | row) + "\n" for row in rows)
    result = assay.run("worker", VERIFIER, "--weights=w", *arguments, stdin=requests)
    return [json.loads(line) for line in result.stdout.splitlines()]


def test_it_learns_typed_spans_and_a_score(original):
    rows = [answer(random.Random(1000 + number), number) for number in range(30)]
    found = replies(original, [{key: row[key] for key in ("source", "output")} for row in rows])
    wrong = flagged = 0
    for row, reply in zip(rows, found, strict=True):
        expected = row["verdicts"][0]["spans"]
        assert (reply["score"] > 0.5) == bool(expected)
        assert all(span["reason"] for span in reply["spans"])
        flagged += sum(span["end"] - span["start"] for span in reply["spans"])
        for error in expected:
            wrong += error["end"] - error["start"]
            over = [s for s in reply["spans"] if s["start"] < error["end"] and error["start"] < s["end"]]
            assert {span["label"] for span in over} == {error["label"]}
    # Flagging the whole of each faulty sentence would give less than 0.3.
    assert wrong / flagged > 0.5


def test_an_invented_clause_does_not_swallow_the_conflict_beside_it(original):
    output = f"The bridge is {CONFLICT} old, and it is a tower {BASELESS}."
    [reply] = replies(original, [{"source": "The bridge is old.", "output": output}], *FLAG_ALL)
    assert [span["label"] for span in reply["spans"]] == ["conflict", "baseless"]
    conflict, baseless = texts(output, reply["spans"])
    assert CONFLICT in conflict and BASELESS in baseless


def test_whole_clusters_are_held_out_and_reported(original):
    items = original.items("s.assay")
    judged = {item["id"] for item in items if any(v["rater"] == f"{VERIFIER}.oof" for v in item["verdicts"])}
    sources = {item["source"] for item in items if item["id"] in judged}
    assert len(judged) == 60
    assert {item["id"] for item in items if item["source"] in sources} == judged
    assert "held-out verdicts on 60 of 240 items" in original.printed
    assert "fine-tuned on 180 claims" in original.printed
    assert "Conflict recall" in original.printed


def test_the_weights_are_a_peft_directory(original):
    config = json.loads((original.folder / "w/adapter_config.json").read_text())
    assert (config["peft_type"], config["r"]) == ("LORA", 8)
    weights = (original.folder / "w/adapter_model.safetensors").read_bytes()
    header = json.loads(weights[8 : 8 + int.from_bytes(weights[:8], "little")])
    assert header["base_model.model.token_classifier.weight"]["shape"] == [3, 16]
    assert {tensor["dtype"] for name, tensor in header.items() if name != "__metadata__"} == {"F16"}


def test_calibrating_again_gives_the_same_even_from_a_cut_cache(trained):
    before = (trained.folder / "w/calibration.json").read_text()
    [cache] = (trained.folder / "w/checkpoint").glob("logits-*")
    whole = cache.read_bytes()
    cache.write_bytes(whole[: len(whole) // 2 + 1])
    printed = train(trained, "-o", "w", "--option=calibrate=w", "--option=validation=60").stdout
    assert "fine-tuned" not in printed
    assert (
        json.loads((trained.folder / "w/calibration.json").read_text())["fitted"]
        == json.loads(before)["fitted"]
    )


def test_an_interrupted_training_ends_with_the_same_adapter(assay):
    make_study(assay)
    train(assay, "-o", "whole")
    process = assay.start("train", "s.assay", VERIFIER, "-o", "w")
    while not (assay.folder / "w/checkpoint").exists() and process.poll() is None:
        time.sleep(0.005)
    process.send_signal(signal.SIGINT)
    process.wait()
    train(assay, "-o", "w")
    name = "adapter_model.safetensors"
    assert (assay.folder / "w" / name).read_bytes() == (assay.folder / "whole" / name).read_bytes()


def test_sets_are_balanced_within_the_budget(assay):
    copy_model(assay, "three-way")
    rows = [answer(random.Random(number // 3), number) for number in range(360)]
    assay.study([row | {"set": "a" if int(row["id"]) < 180 else "b"} for row in rows])
    result = train(assay, "--option=examples=40", "--option=validation=36", "--option=balance=a:3")
    assert "fine-tuned on 40 claims" in result.stdout
    assert [assay.count("s.assay", f'set:{name} rater:"{VERIFIER}.oof"') for name in "ab"] == [27, 9]


@pytest.mark.parametrize(
    ("argument", "status", "message"),
    [
        ("--option=balance=rowz:1", 2, 'did you mean "rows"'),
        ("--option=balance=rows:0", 2, "balance takes SET:N"),
        ("--folds=3", 2, "--option validation=N"),
        ("--output=rows.jsonl", 1, "are a directory"),
        ("--where=id:1 OR id:2", 1, "label more"),
        ("--option=calibrate=nowhere", 1, "nowhere/adapter_config.json"),
    ],
)
def test_a_bad_training_is_refused(assay, argument, status, message):
    make_study(assay, 30)
    assert message in train(assay, argument, status=status).stderr


def test_weights_that_do_not_belong_together_are_refused(trained):
    def refusal(weights):
        return trained.run("score", "s.assay", VERIFIER, f"--weights={weights}", status=1).stderr

    assert "-o DIR" in refusal("three-way")
    path = trained.folder / "w/calibration.json"
    weights = json.loads(path.read_text())
    path.write_text(json.dumps(weights | {"fitted": weights["fitted"] | {"conflict": [1]}}))
    assert "damaged" in refusal("w")
    path.write_text(json.dumps(weights | {"fitted": weights["fitted"] | {"adapter": "other"}}))
    assert "another adapter" in refusal("w")


def test_a_model_without_weights_is_refused(trained):
    assert "train" in trained.run("score", "s.assay", VERIFIER, status=1).stderr


def test_other_languages_and_missing_sources_are_declined(original):
    row = {"source": "Die Brücke ist alt.", "output": "Die Brücke ist neu."}
    german, british, named, missing, empty = replies(
        original,
        [
            row | {"lang": "de"},
            row | {"lang": "en-GB"},
            row | {"lang": "english"},
            {"output": "It is old."},
            {"source": "", "output": "It is old."},
        ],
    )
    assert "German" in german["skip"]
    assert "spans" in british
    assert "spans" in named
    assert missing["skip"] == "no source"
    assert [(span["label"], span["reason"]) for span in empty["spans"]] == [
        ("baseless", "the source is empty")
    ]


@pytest.mark.parametrize(
    ("output", "is_declined"),
    [
        ("Die Brücke ist alt, und der Turm wurde von dem König gebaut.", True),
        ("Мост был построен в 1900 году.", True),
        ("这座桥建于1900年。", True),
        ("The book is called Der Tod in Venedig.", False),
        ("It is in 東京.", False),
        ("1900", False),
    ],
)
def test_an_output_without_a_language_is_declined_if_plainly_foreign(original, output, is_declined):
    [reply] = replies(original, [{"source": "The bridge is old.", "output": output}])
    assert ("skip" in reply) == is_declined


def test_only_claims_are_flagged(original):
    output = "## Answer\n\nThe **tower** is made of glass [1]. Let me know if you have any other questions."
    row = {"source": "The tower is old.", "output": output}
    [reply] = replies(original, [row], *FLAG_ALL)
    assert reply["spans"]
    for span in reply["spans"]:
        assert output.index("The") <= span["start"] < span["end"] <= output.index(" [1]")


def test_nothing_is_cut_from_a_long_claim_or_source(original):
    filler = " ".join(f"The market sold {number} boats." for number in range(2000))
    source = f"{filler} The tower is old. {filler}"
    output = "The tower is " + "old and " * 150 + f"{CONFLICT} old."
    [reply] = replies(
        original, [{"source": source, "question": "Is it old? " * 200, "output": output}], *FLAG_ALL
    )
    [span] = [span for span in reply["spans"] if span["start"] <= output.index(CONFLICT) < span["end"]]
    place = source.index("The tower")
    assert place <= span["evidence"][0]["start"] < place + len("The tower is old.")


@pytest.mark.parametrize(
    "source",
    [
        "| Place | State |\n|---|---|\n| café | new |\n| tower | old |\n| school | small |",
        "Place,State,Year\ncafé,new,1900\ntower,old,1800\nschool,small,1950",
        '[{"place": "café", "state": "new"}, {"place": "tower", "state": "old"}]',
    ],
)
def test_a_span_points_at_its_row(original, source):
    [reply] = replies(original, [{"source": source, "output": f"The tower is {CONFLICT} old."}], *FLAG_ALL)
    [evidence] = texts(source, reply["spans"][0]["evidence"][:1])
    assert "old" in evidence or "tower" in evidence
    assert "café" not in evidence
    assert "school" not in evidence
