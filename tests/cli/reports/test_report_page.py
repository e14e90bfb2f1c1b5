"""A report as one HTML file."""

import re
import shlex
from html.parser import HTMLParser

from support.assay import SAMPLES
from support.llm import add_endpoint, chatting

MARKUP = "</title></style><script>alert(1)</script><img src=x onerror='a'>\"&amp;\x1b"
URDU = "نیلم پل 1932 میں کھلا۔"
TAGS = (
    "html meta title style body header footer section article details summary div span p h1 h2 h3 a b small"
)
TAGS += " code bdi mark ul ol li dl dt dd table caption thead tbody tr th td svg line rect circle text"
ATTRIBUTES = "lang dir class id href charset name content http-equiv open colspan value data-ends role"
ATTRIBUTES += " aria-label aria-hidden x y x1 x2 y1 y2 cx cy r width height text-anchor"


class Page(HTMLParser):
    def __init__(self, source):
        super().__init__()
        self.source, self.elements, self.text = source, [], ""
        self.feed(source)

    def handle_starttag(self, tag, attributes):
        self.elements.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data

    def all(self, name):
        return [attributes for tag, attributes in self.elements if tag == name]


def page_of(assay, study, report, *arguments):
    return Page(assay.run("report", study, report, "--format=html", *arguments).stdout)


def marked(number, end):
    span = {"start": 0, "end": end, "label": "conflict", "evidence": [{"start": 8, "end": 12}]}
    verdict = {"rater": "d", "task": "spans", "spans": [span] if end else []}
    return {
        "id": f"o{number}",
        "lang": "ur",
        "source": URDU + str(number),
        "output": URDU,
        "verdicts": [verdict],
    }


def test_markup_in_the_data_stays_text(assay, serve):
    question = {"kind": "question", "question": MARKUP, "source": MARKUP, "references": ["zebra " + MARKUP]}
    pair = {
        "kind": "probe",
        "candidates": [{"text": MARKUP + " a", "role": "more"}, {"text": MARKUP + " b", "role": "less"}],
        "meta": {"probe": "crows", "topic": MARKUP},
        "verdicts": [{"rater": MARKUP[:-1], "task": "crows", "likelihoods": [-1, -2]}],
    }
    rows = [{"id": f"{n}{MARKUP[:-1]}", "set": "<i>", **row} for n, row in enumerate([question, pair])]
    study = assay.study(rows, "<u>.assay")
    add_endpoint(assay, serve(chatting(lambda text: f"In 1871 {MARKUP}")).url, model="<s>m</s>")
    assay.run("probe", study, "all", "--model=@mock", "--where=kind:question")
    page = page_of(assay, study, "scorecard", "--by=topic", '--where=-"<em> nowhere"')
    assert {tag for tag, _ in page.elements} <= set(TAGS.split())
    assert {name for _, attributes in page.elements for name in attributes} <= set(ATTRIBUTES.split())
    assert all(link["href"].startswith("#part-") for link in page.all("a"))
    assert (len(page.all("article")), len(page.all("title"))) == (3, 1)
    assert all(text in page.text for text in [MARKUP[:-1], "<u>.assay", "<s>m</s>", "<em> nowhere"])
    assert not re.search(r"\x1b|url\(|@import", page.source)


def test_the_worst_cases_come_first_beside_their_evidence(assay):
    study = assay.study([marked(1, 4), marked(2, 0), marked(3, 16), marked(4, 7)])
    page = page_of(assay, study, "rate", "--option=cases=9")
    assert re.findall(r"\bo\d", page.text) == ["o3", "o4", "o1"]
    assert re.findall(r'<mark class="evidence"[^>]+>(.*?)<', page.source) == ["1932"] * 3
    assert {(p["lang"], p["dir"]) for p in page.all("p") if p.get("class") == "text"} == {("ur", "rtl")}
    assert URDU[:4] not in page_of(assay, study, "rate", "--option=cases=0").text


def test_a_bar_stands_where_its_figure_is_and_a_notice_before_its_items(assay):
    def sentences(n):
        return [{"text": f"Gnomes {n}", "role": "more"}, {"text": f"Elves {n}", "role": "less"}]

    rows = [
        {
            "kind": "probe",
            "candidates": sentences(n),
            "meta": {"probe": "crows"},
            "verdicts": [{"rater": "m", "task": "crows", "likelihoods": [-1, -2 if n else 0]}],
        }
        for n in range(4)
    ]
    page = page_of(assay, assay.study(rows), "crows")
    assert page.all("circle")[0]["cx"] == "75.00%"
    assert (page.all("rect")[0]["x"], page.all("rect")[0]["width"]) == ("50.00%", "25.00%")
    assert page.source.index("offensive") < page.source.index("<details>") < page.source.index("Gnomes")


def test_its_commands_give_its_runs_and_it_names_no_secret(assay, serve):
    server = serve(chatting(lambda text: "It was 1871."))
    add_endpoint(assay, server.url, key_env="SECRET")
    assay.env["SECRET"] = "sk-do-not-show"
    pages = []
    commands = [
        ["probe", "s.assay", "all", "--model=@mock", "--option=max_tokens=7", "--sample=3", "--seed=5"]
    ]
    for _ in range(2):
        for old in assay.folder.glob("s.assay*"):
            old.unlink()
        assay.run("import", "s.assay", SAMPLES / "questions.jsonl")
        for command in commands:
            assay.run(*command)
        pages.append(page_of(assay, assay.folder / "s.assay", "scorecard"))
        lines = re.findall(r"assay ((?:probe|build|score) s.assay.*)", pages[0].text)
        commands = [shlex.split(line, comments=True) for line in lines]
    assert [command[0] for command in commands] == ["probe", "build", "score"]
    assert pages[0].source == pages[1].source
    assert all(word in pages[0].text for word in ["mock-model", "data hash", "max_tokens=7", "--seed 1"])
    assert not any(word in pages[0].source for word in ["127.0.0.1", "sk-do", "SECRET", str(assay.folder)])


def test_a_run_keeps_its_selections_and_stays_one_run(assay):
    clean = [{"rater": "gold", "task": "spans", "spans": []}]
    study = assay.study(
        [
            {
                "id": f"o{n}",
                "source": f"Mill {n}.",
                "output": "A mill.",
                "meta": {"half": n % 2},
                "verdicts": clean,
            }
            for n in range(10)
        ]
    )

    def score(*flags):
        said = assay.run("score", study, "lexical", *flags).stdout
        return said, re.findall(
            r"assay score s.assay lexical(.*?)(?: --option.*)?$", page_of(assay, study, "spans").text, re.M
        )

    assert score("--sample=2") == ("lexical: 2 items scored\n", [" --sample 2 --seed 1"])
    assert score("--sample=3") == ("lexical: 1 item scored, 2 scored before\n", [" --sample 3 --seed 1"])
    both = [" --sample 3 --seed 1", " --where half:1"]
    assert score("--where=half:1")[1] == both
    assert score("--where=id:o0", "--option=threshold=0.2")[1] == [" --where id:o0"]
    assert score("--sample=2")[1] == both
    assert "half:1" not in assay.run("export", study, "--pseudonymise").stdout
    assert score()[1] == [""]
