"""Searching the web, against mocks that give the services' documented replies."""

import json

import pytest
from support.server import Reply

KEY = "a-key-for-the-mock"
SEARXNG = {
    "query": "bridge",
    "results": [
        {"url": "https://example.org/a", "title": "A", "content": "It opened in 1932.", "engine": "e"},
        {"url": "https://example.org/picture", "title": "No text"},
        {"url": "https://example.org/b", "title": "B", "content": "It has eight lanes.", "score": 0.5},
    ],
    "unresponsive_engines": [["other", "timeout"]],
}


def configure(assay, kind, url, more=""):
    path = assay.folder / "home/.config/assay/config.ini"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"[search web]\nkind = {kind}\nurl = {url}\n{more}")
    assay.run("corpus", "s.assay", "add", assay.write("docs.jsonl", [{"title": "Ours", "text": "A bridge."}]))


def ask(assay, query="bridge", sources="web", status=0):
    options = ["--option", f"sources={sources}"] if sources else []
    return assay.run("corpus", "s.assay", "search", query, "--format", "json", *options, status=status)


def found(assay, **arguments):
    return [
        (row["title"], row["text"], row["url"]) for row in json.loads(ask(assay, **arguments).stdout)["rows"]
    ]


def test_searxng_is_asked_only_when_named_and_only_once(assay, serve):
    server = serve(Reply(SEARXNG))
    configure(assay, "searxng", server.url + "/", "lang = de\n")
    assert found(assay, sources=None) == [("Ours", "A bridge.", "")]
    assert not server.requests
    query = "bridge & 北京?"
    assert found(assay, query=query) == [
        ("A", "It opened in 1932.", "https://example.org/a"),
        ("B", "It has eight lanes.", "https://example.org/b"),
    ]
    assert [row[0] for row in found(assay, query=query, sources="corpus,web")] == ["Ours", "A", "B"]
    (request,) = server.requests
    assert request.target.startswith("/search?")
    assert request.form == {"q": query, "format": "json", "language": "de"}


def test_serper_gets_its_key_from_the_environment_and_no_file_does(assay, serve):
    reply = {
        "searchParameters": {"q": "bridge", "type": "search"},
        "answerBox": {"title": "Bridge / Opened", "answer": "1932"},
        "knowledgeGraph": {"title": "Bridge", "description": "A steel arch.", "descriptionLink": "k"},
        "organic": [{"title": "A", "link": "a", "snippet": "It opened in 1932.", "position": 1}],
    }
    server = serve(Reply(reply))
    configure(assay, "serper", server.url + "/search")
    assert "SERPER_API_KEY" in ask(assay, status=1).stderr
    assay.env["SERPER_API_KEY"] = KEY
    assert found(assay) == [
        ("Bridge / Opened", "1932", ""),
        ("Bridge", "A steel arch.", "k"),
        ("A", "It opened in 1932.", "a"),
    ]
    (request,) = server.requests
    assert (request.method, request.headers["X-API-KEY"]) == ("POST", KEY)
    assert json.loads(request.body) == {"q": "bridge"}
    assert not any(KEY.encode() in path.read_bytes() for path in assay.folder.rglob("*") if path.is_file())


def test_wikipedia_s_pages_come_in_the_order_of_their_index(assay, serve):
    pages = [
        {"pageid": 1, "ns": 0, "title": "Tunnel", "index": 2, "extract": "A tunnel.", "fullurl": "t"},
        {"pageid": 2, "ns": 0, "title": "Bridge", "index": 1, "extract": "A bridge.", "fullurl": "b"},
    ]
    server = serve(Reply({"batchcomplete": True, "query": {"pages": pages}}), Reply({"batchcomplete": True}))
    configure(assay, "wikipedia", server.url + "/w/api.php")
    assert found(assay) == [("Bridge", "A bridge.", "b"), ("Tunnel", "A tunnel.", "t")]
    assert found(assay, query="bridge " * 100) == []
    first, second = (request.form for request in server.requests)
    assert first.items() >= {"generator": "search", "gsrsearch": "bridge", "prop": "extracts|info"}.items()
    assert len(second["gsrsearch"]) <= 300


def test_passing_faults_are_tried_again(assay, serve):
    server = serve(Reply(status=429, headers={"Retry-After": 0}), Reply(SEARXNG, cut_at=9), Reply(SEARXNG))
    configure(assay, "searxng", server.url)
    assert len(found(assay)) == 2
    assert len(server.requests) == 3


@pytest.mark.parametrize(
    ("kind", "reply", "message"),
    [
        ("searxng", Reply(status=403), "add json to search.formats"),
        ("searxng", Reply(status=500, headers={"Retry-After": 0}), "status 500"),
        ("searxng", Reply("<html>"), "not a JSON object"),
        ("searxng", Reply({"results": [], "unresponsive_engines": [["e", "CAPTCHA"]]}), "CAPTCHA"),
        ("wikipedia", Reply({"error": {"code": "busy", "info": "Search is too busy"}}), "too busy"),
        ("wikipedia", Reply(SEARXNG), "api.php"),
    ],
)
def test_a_fault_is_never_taken_for_no_evidence_or_kept(assay, serve, kind, reply, message):
    configure(assay, kind, serve(reply).url)
    assert message in ask(assay, status=1).stderr
    assert not list(assay.folder.glob("home/.cache/assay/searches/*"))


def test_a_source_must_be_in_the_config(assay, serve):
    configure(assay, "serxng", serve(Reply()).url)
    assert "there is no [search other]" in ask(assay, sources="other", status=2).stderr
    assert 'did you mean "searxng"' in ask(assay, status=1).stderr


def test_wikipedia_gets_the_language_and_the_contact(assay, serve):
    server = serve(Reply(status=403), Reply({"batchcomplete": True}))
    configure(assay, "wikipedia", server.url + "/{lang}/api.php")
    assert "set contact to" in ask(assay, status=1).stderr
    configure(assay, "wikipedia", server.url + "/{lang}/api.php", "lang = de\ncontact = me@example.org\n")
    ask(assay)
    assert [request.target.split("?")[0] for request in server.requests] == ["/en/api.php", "/de/api.php"]
    headers = {key.lower(): value for key, value in server.requests[1].headers.items()}
    assert headers["user-agent"].endswith(" (me@example.org)")
