"""`assay train STUDY verifier` on a team's own labels: where it starts, and what it says and keeps."""

import json
import re
import shutil

import pytest
from support.aligners import copy_model
from support.assay import BUILD, ROOT, Assay
from support.telltales import MULTILINGUAL_MODEL, USUAL_MODEL, answers, calm, install

LONG = "--option=epochs=25"
COMPARISON = re.compile(
    r"The new weights (?P<word>.+?) (?:than|as well as|from) (?P<old>.+): "
    r"F1 (?P<new_f1>\S+) against (?P<old_f1>\S+) "
    r"on (?P<count>\d+) held-out outputs \((?P<gain>\S+)(?:, 95% interval (?P<low>\S+) to (?P<high>\S+))?\)"
)
GERMAN = "Die Brücke ist alt, und der Turm wurde von dem König gebaut. "
POLISH = "Stary most nad rzeką zbudowano bardzo dawno temu, gdy miasto było jeszcze małe oraz biedne. "


def use_shipped(assay, folder):
    assay.program = BUILD / "tests/drivers/tiny_verifier"
    assay.env["VERIFIER_WEIGHTS"] = str(folder)


@pytest.fixture(scope="module")
def shipped(tmp_path_factory):
    """Weights that stand for the shipped ones. They learnt from other sources than any test's."""
    assay = Assay(tmp_path_factory.mktemp("shipped"))
    use_shipped(assay, "none")
    install(assay, USUAL_MODEL)
    assay.run("train", assay.study(answers(240, 3000)), "verifier", "-o", "w", "--option=start=none", LONG)
    return assay.folder


@pytest.fixture
def team(assay, shipped):
    owner = USUAL_MODEL.split("/")[0]
    shutil.copytree(shipped / owner, assay.folder / owner)
    use_shipped(assay, shipped / "w")
    return assay


def relabelled(rows, change):
    for row in rows:
        row["verdicts"][0]["spans"] = [change(row, span) for span in row["verdicts"][0]["spans"]]
    return rows


def apart(count):
    """Each has a source of its own, so that 120 hold out the 30 that a comparison needs."""
    return [answers(1, 3 * number + number % 3)[0] for number in range(count)]


def sentence_wide(rows):
    return relabelled(rows, lambda row, span: {"start": 0, "end": len(row["output"]) - 1})


def train(assay, *arguments, scorer="verifier", status=0):
    return assay.run("train", "s.assay", scorer, "-o", "w", *arguments, status=status)


def comparisons(result):
    return [match.groupdict() for match in COMPARISON.finditer(result.stdout)]


def files(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


def fitted(assay):
    return json.loads((assay.folder / "w/calibration.json").read_text())


def f1(assay, rater, *flags):
    text = assay.run("report", "s.assay", "spans", "--rater", rater, "--format=json", *flags).stdout
    return json.loads(text)["rows"][0]["f1"]


def test_it_goes_on_from_the_shipped_weights_unless_told_not_to(team):
    team.study(answers(60))
    assert "starting from the shipped verifier" in train(team, "--option=epochs=1").stdout
    going_on, sources = f1(team, "verifier.oof"), set(fitted(team)["fitted_on"].split())
    shutil.rmtree(team.folder / "w")
    assert f"starting from {USUAL_MODEL}" in train(team, "--option=start=none").stdout
    assert going_on > f1(team, "verifier.oof") + 0.1
    assert sources > set(fitted(team)["fitted_on"].split()), "it also knows what the shipped ones learnt from"


def test_it_learns_a_width_of_span_and_compares_as_the_report_does(team):
    team.study(sentence_wide(apart(120)))
    [said] = comparisons(train(team))
    assert (said["word"], said["old"], said["count"]) == ("are better", "the shipped verifier", "30")
    assert 0.05 < float(said["low"]) <= float(said["gain"]) <= float(said["high"])
    held_out = "--where=rater:verifier.oof"
    team.run("score", "s.assay", "verifier", held_out)
    assert float(said["old_f1"]) == pytest.approx(f1(team, "verifier", held_out), abs=0.001)
    assert float(said["new_f1"]) == pytest.approx(f1(team, "verifier.oof"), abs=0.001)


def test_too_few_held_out_sources_tell_nothing(team):
    team.study(answers(60))
    result = train(team)
    [said] = comparisons(result)
    assert (said["word"], said["low"]) == ("cannot yet be told", None)
    assert "5 sources, too few to tell" in result.stdout
    assert "Label about 360 outputs in all, from 120 sources" in result.stdout
    assert "about 20 outputs" in train(team, "--where=id:1 OR id:2", status=1).stderr


def test_too_few_held_out_sources_do_not_advise_against_the_new_weights(team):
    team.study(answers(60))
    result = train(team, "--option=start=none", "--option=examples=4")
    [said] = comparisons(result)
    assert float(said["new_f1"]) < float(said["old_f1"])
    assert "too few to tell" in result.stdout and "Keep using" not in result.stdout


def test_better_weights_are_never_replaced_and_worse_ones_are(team):
    team.study(apart(120))
    poor = ["--option=start=none", "--option=examples=4"]
    assert "Keep using the shipped verifier" in train(team, *poor).stdout
    first = files(team.folder / "w")
    result = train(team, LONG)
    good = files(team.folder / "w")
    assert "To use them" in result.stdout
    assert good["adapter_model.safetensors"] != first["adapter_model.safetensors"]
    result = train(team, *poor)
    assert "The weights in w are left as they were" in result.stdout
    assert files(team.folder / "w") == good
    assert comparisons(result)[1]["old"] == "the weights in w"
    assert float(comparisons(result)[1]["gain"]) < 0


def test_older_weights_are_compared_by_what_they_said_out_of_fold(team):
    team.study(sentence_wide(answers(60)))
    [first] = comparisons(train(team))
    result = train(team, "--weights=w", "--seed=7")
    [second] = comparisons(result)
    assert (second["old"], second["old_f1"]) == ("the weights in w", first["new_f1"])
    assert "flatters" not in result.stdout
    (team.folder / "w/held-out.json").unlink()
    assert "flatters" in train(team, "--weights=w").stdout


def test_after_more_labels_nothing_that_the_old_weights_learnt_from_is_held_out(team):
    def held_out():
        items = team.items("s.assay", "--where=rater:verifier.oof")
        return {int(item["id"]) for item in items}

    team.study(answers(60))
    train(team)
    learnt = set(range(60)) - held_out()
    team.study(answers(60, 60))
    train(team, "--weights=w")
    assert len(held_out()) == 30
    assert not held_out() & learnt


def test_four_sources_are_enough_though_one_is_a_quarter(team):
    team.study(answers(12))
    assert "held-out verdicts on 6 of 12 items" in train(team).stdout


def test_the_types_of_other_schemes_are_understood(team):
    names = {"conflict": "EntE/intrinsic", "baseless": "Invented"}
    team.study(
        relabelled(answers(120), lambda _, span: {"type": names[span.pop("label")]} | span),
    )
    train(team)
    items = team.items("s.assay", "--where=rater:verifier.oof")
    found = {
        (int(item["id"]) % 3, span["label"])
        for item in items
        for verdict in item["verdicts"]
        for span in verdict["spans"]
        if verdict["rater"] == "verifier.oof" and int(item["id"]) % 3
    }
    # By its length alone, "since Friday" would be a conflict.
    assert found == {(1, "conflict"), (2, "baseless")}


@pytest.mark.parametrize("model", ["two-way", "xlm-roberta-worded-masked"])
def test_any_encoder_learns_and_its_weights_remember_it(assay, model):
    if model == "two-way":
        folder = copy_model(assay, model)
    else:
        folder = shutil.copytree(ROOT / "tests/fixtures/models" / model, assay.folder / model)
        shutil.copy(ROOT / "tests/fixtures/classifiers/tagger/tokenizer.json", folder)
    calm(folder / "model.safetensors")
    assay.study(apart(120))
    [said] = comparisons(train(assay, LONG, scorer=f"verifier:{model}"))
    assert (said["word"], said["old"]) == ("are better", "lexical")
    assay.run("score", "s.assay", "verifier", "--weights=w", "--as=tuned")
    assert f1(assay, "tuned") > float(said["old_f1"])


def foreign(opening, lang):
    rows = relabelled(
        answers(60), lambda _, span: span | {key: span[key] + len(opening) for key in ("start", "end")}
    )
    return [
        row | {"lang": lang, "output": opening + row["output"], "source": opening + row["source"]}
        for row in rows
    ]


@pytest.mark.parametrize(("opening", "lang"), [("", "de"), (GERMAN * 2, None), (POLISH * 3, None)])
def test_another_language_gets_a_multilingual_model(team, opening, lang):
    team.study(foreign(opening, lang))
    assert f"assay model get {MULTILINGUAL_MODEL}" in train(team, status=1).stderr
    assert "another language" in train(team, scorer=f"verifier:{USUAL_MODEL}", status=1).stderr
    assert not (team.folder / "w").exists()
    install(team, MULTILINGUAL_MODEL)
    result = train(team)
    assert f"starting from {MULTILINGUAL_MODEL}" in result.stdout
    if opening != POLISH * 3:
        assert comparisons(result)[0]["old"] == "lexical"
    assert "60 items scored" in team.run("score", "s.assay", "verifier", "--weights=w").stdout


def test_a_few_outputs_in_another_language_are_left_out(team):
    team.study([row | {"lang": "de"} if int(row["id"]) < 6 else row for row in answers(60)])
    printed = train(team).stdout
    assert "starting from the shipped verifier" in printed
    assert "6 that it cannot score" in printed
    assert re.search("Left out for their language.*: 6 labelled outputs", printed.split("\n\n")[-1])


@pytest.mark.parametrize(
    ("scorer", "arguments", "status", "message"),
    [
        ("verifier", ["--weights=nowhere"], 1, "nowhere is not a directory with an adapter"),
        ("verifier", ["--weights=nowhere", "--option=start=none"], 2, "leave one out"),
        ("lexical", ["--weights=nowhere"], 2, "always trained from scratch"),
        ("verifier", ["--output=other"], 1, "holds weights of masked"),
    ],
)
def test_a_bad_start_is_refused(team, scorer, arguments, status, message):
    (team.folder / "other").mkdir()
    (team.folder / "other/calibration.json").write_text('{"weights_of": "masked"}')
    result = team.run("train", team.study(answers(30)), scorer, *arguments, status=status)
    assert message in result.stderr
