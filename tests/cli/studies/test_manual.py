"""The manual's links lead somewhere, and the commands, flags and files that it names exist."""

import functools
import re

import pytest
from support.assay import ROOT

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_link_leads_to_a_page_and_a_heading():
    broken = []
    for page in PAGES:
        prose = re.sub(r"`+[^`]*`+", "", page.read_text())
        for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose):
            target = page.parent / name if name else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {name}#{anchor}")
    assert not broken


def test_the_readme_lists_every_page():
    listed = re.findall(r"^\| \[.*?\]\(docs/(.*?)\)", PAGES[0].read_text(), re.M)
    assert sorted(listed) == [page.name for page in PAGES[1:]]


def test_every_source_file_that_is_named_exists():
    text = "".join(page.read_text() for page in PAGES)
    paths = re.findall(r"`((?:src|tests|assets|docs|sample-data|\.ci)/[a-z0-9_/.-]+)`", text)
    assert paths and [path for path in paths if not (ROOT / path).exists()] == []


def test_every_example_gives_its_command_only_flags_that_it_takes(assay):
    @functools.cache
    def flags(command):
        return re.findall(r"^  (?:-., )?(--\S+)", assay.run("help", command).stdout, re.M)

    used = [
        (page.name, command, flag)
        for page in PAGES
        for command, rest in re.findall(r"(?:^|`|\$ )assay ([a-z]+) ([^`#|\n]*)", page.read_text(), re.M)
        for flag in re.findall(r" (--(?!help)[a-z-]+)", re.sub(r"'.*?'|\".*?\"", "", f" {rest}"))
    ]
    assert used and [use for use in used if use[2] not in flags(use[1])] == []


def test_the_page_of_keys_is_current(assay):
    page = (ROOT / "docs/keys.md").read_text()
    assert assay.run("help", "--format", "keys").stdout == page, "run `make docs`"
    assert "| `=` `F6` | Tie the next choice with the previous |" in page
    assert "`8` `9` | Give answer N the next place |" in page


# Each topic of release 0.1.0, and words from the place that it must lead to.
RELEASED_TOPICS = {
    "adjudication": "--adjudicate",
    "agreement": "Krippendorff",
    "bars": "behind a bar",
    "browsing": "A rater's column",
    "building": "assay build",
    "claims": "FActScore",
    "classifier": "LettuceDetect",
    "clusters": "--shard",
    "comparing": "--scorer",
    "corpus": "BM25",
    "cultural-bias": "qa-gap",
    "culture": "--task culture",
    "data": "ParticleMedia/RAGTruth",
    "development": "make test",
    "endpoints": "key_env",
    "exec": "sys.stdin",
    "formats": "assay import",
    "fused": "inputs=",
    "graded": "AEScorer",
    "grading": "--task align",
    "hallucinations": "--where set:answers",
    "html": "self-contained",
    "inspecting": "underlined",
    "judge": "relevance",
    "labelling": "labels=",
    "lexical": "synonyms",
    "marking": "draft",
    "masked": "cosine",
    "models": "safetensors",
    "network": "https_proxy",
    "nli": "entailment",
    "ot": "OTAlign",
    "other-tools": "doccano",
    "packs": "merge",
    "probes": "assay probe",
    "queries": "missed:",
    "ranking": "--task rank",
    "reports": "bootstrap",
    "scorecard": "probe all",
    "scorers": "assay score",
    "social-bias": "SeeGULL",
    "speed": "jq",
    "spreadsheets": "workbook",
    "stereotypes": "icat",
    "studies": "SQLite",
    "tasks": "guideline",
    "terminals": "assay doctor",
    "training": "assay train",
    "values": "ValEU",
}


def test_every_released_topic_leads_to_its_subject(assay):
    lost = [topic for topic, words in RELEASED_TOPICS.items() if words not in assay.run("help", topic).stdout]
    assert not lost


def test_every_topic_that_a_message_or_a_page_names_exists(assay):
    text = "".join(path.read_text() for path in [*ROOT.glob("src/**/*.c"), *PAGES])
    topics = set(re.findall(r"`assay help ([a-z][a-z-]*)`", text))
    assert "endpoints" in topics
    for topic in topics:
        assay.run("help", topic)


@pytest.mark.parametrize("words", ["worker", "Worker Protocol", "the-worker-protocol"])
def test_a_section_is_found_by_any_words_of_its_heading(assay, words):
    said = assay.run("help", words).stdout
    assert said.startswith("From `assay help scorers`:\n\n### The worker protocol\n")
    assert "sys.stdin" not in said


def test_a_section_has_its_subsections_and_its_code_and_ends_before_the_next(assay):
    said = assay.run("help", "exec").stdout
    assert "#!/usr/bin/env python3" in said
    assert said.count("### The worker protocol") == 1
    assert "## Backups" not in assay.run("help", "queries").stdout


def test_part_of_a_word_finds_nothing_and_a_slip_gets_a_suggestion(assay):
    assert 'did you mean "queries"' in assay.run("help", "querie", status=2).stderr
    assert "unknown topic" in assay.run("help", "?", status=2).stderr
