"""Each option's one declaration gives its check, its default and its line in the manual."""

import re

import pytest
from support.assay import ROOT, SAMPLES

PAGE = ROOT / "docs/options.md"


def rows(heading):
    """(key, values, meaning) for each row under a heading of the manual's page."""
    section = PAGE.read_text().partition(f"# {heading}\n")[2].partition("\n#")[0]
    found = re.findall(r"^\| `([a-z_-]+)=(.*?)` \| (.*) \|$", section, re.M)
    assert found
    return [(key, values.replace("\\|", "|"), meaning) for key, values, meaning in found]


@pytest.fixture
def study(assay):
    assay.run("import", "s.assay", SAMPLES / "outputs.jsonl")
    return "s.assay"


def test_the_manual_is_current(assay):
    assert PAGE.read_text() == assay.run("help", "--format", "options").stdout, "run `make docs`"


@pytest.mark.parametrize(
    "heading", ["score ot", "score judge", "probe cbs", "build corrupt", "report agreement"]
)
def test_what_the_manual_rules_out_is_refused_by_name(assay, study, heading):
    command, name = heading.split()
    model = ["--model", "@none"] if command == "probe" else []
    for key, values, _ in rows(heading):
        limits = re.fullmatch(r"([\d.]+)\.\.([\d.]+)", values)
        if limits:
            wrong = [float(limits[1]) - 1, float(limits[2]) + 1]
        else:
            wrong = ["2.5"] if values == "N" or "|" in values else []
        for value in wrong:
            said = assay.run(command, study, name, *model, "--option", f"{key}={value}", status=2).stderr
            assert f"the option {key} takes" in said and f'not "{value}"' in said


def test_a_default_that_is_spelled_out_is_the_same_run(assay, study):
    assay.run("score", study, "claims", "--sample", "2", "--option=threshold=0.3")
    before = assay.run("export", study).stdout
    spelled = ["--option=task=claims", "--option=threshold=0.30", "--option=premise_words=7e1"]
    assay.run("score", study, "claims", "--sample", "2", *spelled)
    assert '"premise_words"' in before and assay.run("export", study).stdout == before


def test_a_misspelt_key_or_choice_gets_a_suggestion(assay, study):
    for option, nearest in [("tie=share", "ties"), ("ties=postion", "position")]:
        said = assay.run("report", study, "rank", "--option", option, status=2).stderr
        assert f'did you mean "{nearest}"?' in said


def test_a_count_is_never_rounded(assay, study):
    said = assay.run("score", study, "claims", "--option", "premise_words=7.5", status=2).stderr
    assert "a whole number from 1 to 100000" in said
