"""The manual's links lead somewhere, and the commands, flags and files that it names exist."""

import functools
import re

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
