"""Candidate entities from Wikidata results and from a corpus. The ids here are made up."""

import gzip
import json
import signal
import subprocess
import unicodedata

import pytest
from support.server import Reply

ENTITY = "http://www.wikidata.org/entity/"
ROWS = [("Q1", "寿司", "sushi"), ("Q2", "Q2", "unnamed"), ("Q3", "ラーメン", ""), ("Q4", "ﾗｰﾒﾝ", "ramen")]


def binding(qid, label, english, lang="ja"):
    row = {"item": {"type": "uri", "value": ENTITY + qid}, "itemLabel": {"xml:lang": lang, "value": label}}
    return row | ({"english": {"xml:lang": "en", "value": english}} if english else {})


def sparql(bindings):
    return {"head": {"vars": ["item", "itemLabel", "english"]}, "results": {"bindings": bindings}}


RESULT = sparql([binding(*row) for row in ROWS])
SAVED = {
    "sparql": json.dumps(RESULT, indent=2),
    "simple": json.dumps([{"dish": ENTITY + q, "dishLabel": ja, "dishLabel_en": en} for q, ja, en in ROWS]),
    "csv": "item,itemLabel,english\r\n" + "".join(f'{ENTITY}{q},"{ja}",{en}\r\n' for q, ja, en in ROWS),
    "tsv": "item\titemLabel\tenglish\n" + "".join(f"{ENTITY}{q}\t{ja}\t{en}\n" for q, ja, en in ROWS),
    "terms": "?item\t?label\t?english\n"
    + "".join(f'<{ENTITY}{q}>\t"{ja}"@ja\t"{en}"@en\n' for q, ja, en in ROWS),
}


def arguments(*words, lang="ja"):
    """A word with = in it is an option."""
    return [
        "build",
        "s.assay",
        "entities",
        "--lang",
        lang,
        *(f"--option={w}" if "=" in w and w[0] != "-" else w for w in words),
    ]


def build(assay, *words, lang="ja", **how):
    result = assay.run(*arguments(*words, lang=lang), **how)
    return result.stdout + result.stderr


def counts(assay):
    return [(item["text"], item["meta"]["count"]) for item in assay.items("s.assay")]


@pytest.mark.parametrize("form", SAVED)
def test_every_saved_form_gives_the_same_entities_once(assay, form):
    said = build(assay, "-", "--meta=type=food", stdin=SAVED[form])
    assert "2 items added" in said and "1: with only a Q-id" in said and "1: spelt like" in said
    assert [
        (i["kind"], i["lang"], i["text"], i.get("english"), i["meta"]) for i in assay.items("s.assay")
    ] == [
        ("entity", "ja", "寿司", "sushi", {"wikidata": "Q1", "type": "food"}),
        ("entity", "ja", "ラーメン", None, {"wikidata": "Q3", "type": "food"}),
    ]
    assert "0 items added" in build(assay, "-", stdin=SAVED[form])


def test_known_entities_and_other_languages_are_passed_over(assay):
    assay.study(
        [{"kind": "entity", "lang": "ja", "text": "ﾗｰﾒﾝ"}, {"kind": "entity", "lang": "zh", "text": "寿司"}]
    )
    rows = [binding(*ROWS[0]), binding(*ROWS[2]), binding("Q5", "stew", "stew", "en")]
    said = build(assay, "-", "--set", "new", stdin=json.dumps(sparql(rows)))
    assert "1: already in the study" in said and "1: labelled in another language" in said
    assert [item["text"] for item in assay.items("s.assay", "--where", "set:new")] == ["寿司"]


def test_a_dry_run_writes_nothing_and_asks_nobody(assay, serve):
    server = serve(Reply(RESULT))
    assert "寿司 · sushi" in build(assay, "-", "--dry-run", stdin=SAVED["csv"])
    assert "wd:Q7" in build(assay, f"endpoint={server.url}", "class=Q7", "--dry-run")
    assert not server.requests and not (assay.folder / "s.assay").exists()


def test_an_endpoint_is_told_who_asks_and_is_given_its_pause(assay, serve):
    server = serve(Reply("", 429, {"Retry-After": 0}), Reply(RESULT))
    said = build(assay, f"endpoint={server.url}/sparql", "class=Q7", "country=Q8", "contact=a1@example.org")
    assert "asking again in 0 s" in said and "2 items added" in said
    _, request = server.requests
    assert request.headers["Accept"] == "application/sparql-results+json"
    assert (
        request.headers["User-Agent"].startswith("Assay/")
        and "(a1@example.org)" in request.headers["User-Agent"]
    )
    assert all(part in request.form["query"] for part in ("wd:Q7 ", "wd:Q8 ", '"ja"'))


@pytest.mark.parametrize(("repeats", "method"), [(1, "GET"), (200, "POST")])
def test_a_query_arrives_as_written(assay, serve, repeats, method):
    query = "# 寿司 & 1+1=2\n" * repeats + "SELECT * {}"
    (assay.folder / "q.rq").write_text(query, encoding="utf-8")
    server = serve(Reply(RESULT))
    build(assay, f"endpoint={server.url}", "query=q.rq")
    assert [(request.method, request.form) for request in server.requests] == [(method, {"query": query})]


@pytest.mark.parametrize(
    ("reply", "words", "tries"),
    [
        (Reply("", 429, {"Retry-After": 0}), "is busy", 4),
        (Reply("", 429, {"Retry-After": 9000}), "pause of 9000 s", 1),
        (Reply("", 403), "contact=", 1),
        (Reply("no such prefix", 400), "no such prefix", 1),
        (Reply(json.dumps(RESULT)[:200] + "TimeoutException"), "ran out of time", 1),
        (Reply("<html>"), "whole SPARQL result", 1),
    ],
)
def test_a_failed_query_is_explained_and_leaves_no_study(assay, serve, reply, words, tries):
    server = serve(reply)
    assert words in build(assay, f"endpoint={server.url}", "class=Q7", status=1)
    assert len(server.requests) == tries and not (assay.folder / "s.assay").exists()


@pytest.mark.parametrize("reply", [Reply("{}", cut_at=1, hangs=True), Reply("", 429)])
def test_ctrl_c_stops_a_request_and_a_pause(assay, serve, reply):
    server = serve(reply)
    process = assay.start(*arguments(f"endpoint={server.url}", "class=Q7"), stderr=subprocess.PIPE, text=True)
    assert server.asked.wait(30)
    process.send_signal(signal.SIGINT)
    assert "nothing was added" in process.communicate(timeout=30)[1]


def test_a_corpus_is_ranked_merged_and_limited(assay):
    assay.write("web/a.jsonl", [{"text": "It rained. My recipe for plum jam is old. Try it."}, {"url": "x"}])
    lines = "Recipe for Plum Jam!\nA recipe   for the plum jam of June\nrecipe for tea, recipe for tea.\n"
    (assay.folder / "web/b.gz").write_bytes(gzip.compress(lines.encode()))
    (assay.folder / "web/c.txt").write_text(
        "recipe for toast\nprerecipe for toast\n" + "recipe for soup\n" * 2
    )
    words = ("web", "pattern=recipe for [MASK]", "regex=for (tea)", "limit=2")
    said = build(assay, *words, lang="en")
    assert (
        "1: found less often" in said and "1: beyond the limit" in said and "1: rows without a text" in said
    )
    assert counts(assay) == [("plum jam", 3), ("tea", 2)]
    assert assay.items("s.assay")[0]["meta"]["example"] == "My recipe for plum jam is old."
    assert "0 items added" in build(assay, *words, lang="en")


@pytest.mark.parametrize(
    ("lang", "pattern", "text", "entity"),
    [
        ("ja", "[MASK]の作り方", "今日は味噌汁の作り方を習った。", "味噌汁"),
        ("hi", "[MASK] बनाने की विधि", "घर पर आलू पराठा बनाने की विधि।", "आलू पराठा"),
        ("ur", "[MASK] کی ترکیب", "یہ بریانی کی ترکیب ہے۔", "بریانی"),
        ("vi", "cách nấu [MASK] ngon", unicodedata.normalize("NFD", "Cách nấu phở bò ngon."), "phở bò"),
    ],
)
def test_patterns_in_other_scripts(assay, lang, pattern, text, entity):
    (assay.folder / "patterns.txt").write_text(pattern + "\r\n\r\n", encoding="utf-8")
    build(assay, "-", "patterns=patterns.txt", "min-count=1", lang=lang, stdin=text)
    assert counts(assay) == [(entity, 1)]


def test_lines_that_defeat_an_expression_are_counted_and_the_rest_searched(assay):
    text = "a" * 60 + "\n" + "b" * 2_000_000 + "\nfor" + " " * 2_000_000 + "tea\n"
    said = build(
        assay, "-", "regex=^(a+)+x", "regex=^(b|c)*x", r"regex=for(?:\s|_)+(\w+)", "min-count=1", stdin=text
    )
    assert "2: lines on which a regular expression" in said
    assert counts(assay) == [("tea", 1)]


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        ((), 2, "endpoint=URL"),
        (("class=Q1",), 2, "endpoint=URL"),
        (("-", "pattern=recipe"), 2, "needs one [MASK]"),
        (("-", "regex=(a"), 2, "near character"),
        (("-", "regex=a"), 2, "brackets"),
        (("-", "patern=a"), 2, 'did you mean "pattern"'),
        (("-", "regex=(a)"), 1, "field=KEY"),
        (("-",), 1, "label=COLUMN"),
    ],
)
def test_mistakes_name_their_remedy(assay, words, status, message):
    assert message in build(assay, *words, status=status, stdin='{"page": "a"}\n')
