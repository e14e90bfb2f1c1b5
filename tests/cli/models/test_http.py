"""The HTTP layer, against servers on the loopback interface."""

import gzip
import json
import subprocess

import pytest
from support.assay import BUILD
from support.server import Reply, make_certificate


@pytest.fixture
def fetch(assay):
    def run(url, env=None, **settings):
        command = [BUILD / "tests/drivers/fetch", f"url={url}", *(f"{k}={v}" for k, v in settings.items())]
        return json.loads(subprocess.check_output(command, env=assay.env | (env or {}), timeout=60))

    return run


def moved(url, status=302):
    return Reply("moved", status, {"Location": url})


def test_a_key_follows_a_redirect_only_within_its_origin(fetch, serve):
    other = serve(Reply("here"))
    first = serve(moved("/next"), moved(other.url))
    outcome = fetch(first.url, stream=1)
    assert (outcome["streamed"], outcome["body"]) == ("here", "")
    assert [request.headers["X-Api-Key"] for request in first.requests + other.requests] == [
        "secret",
        "secret",
        None,
    ]
    assert other.requests[0].headers["Accept"] == "text/plain"


@pytest.mark.parametrize(("status", "method", "body"), [(307, "POST", b"a=1"), (303, "GET", b"")])
def test_a_redirect_says_whether_a_post_is_repeated(fetch, serve, status, method, body):
    server = serve(moved("/next", status), Reply())
    fetch(server.url, body="a=1")
    assert [(request.method, request.body) for request in server.requests] == [
        ("POST", b"a=1"),
        (method, body),
    ]


def test_redirects_to_files_and_in_circles_are_refused(fetch, serve, tmp_path):
    (tmp_path / "mine").write_text("mine")
    assert "neither http nor https" in fetch(serve(moved((tmp_path / "mine").as_uri())).url)["error"]
    assert "not valid" in fetch((tmp_path / "mine").as_uri())["error"]
    circle = serve(moved("/again"))
    assert "more than 10 times" in fetch(circle.url)["error"]
    assert fetch(circle.url, stays=1)["status"] == 302


def test_a_cut_download_goes_on_whether_or_not_the_server_has_ranges(fetch, serve):
    cut = fetch(serve(Reply("0123456789", cut_at=4)).url, stream=1)
    assert (cut["streamed"], cut["transient"]) == ("0123", True)
    ranged = serve(Reply("456789", 206, {"Content-Range": "bytes 4-9/10"}))
    assert fetch(ranged.url, stream=1, start=4)["streamed"] == "456789"
    assert ranged.requests[0].headers["Range"] == "bytes=4-"
    assert fetch(serve(Reply("0123456789")).url, stream=1, start=4)["streamed"] == "456789"
    wrong = fetch(ranged.url, stream=1, start=5)
    assert (wrong["streamed"], "another part" in wrong["error"]) == ("", True)


def test_a_refusal_never_reaches_the_sink(fetch, serve):
    outcome = fetch(serve(Reply("slow down", 429, {"Retry-After": 7})).url, stream=1)
    assert outcome == {
        "error": "",
        "status": 429,
        "body": "slow down",
        "streamed": "",
        "transient": True,
        "retry": 7,
    }
    assert fetch(serve(Reply("", 503, {"Retry-After": "Mon, 01 Jan 2001 00:00:00 GMT"})).url)["retry"] == 0


def test_the_size_limit_counts_unpacked_bytes(fetch, serve):
    server = serve(Reply(gzip.compress(b"a" * 5000), headers={"Content-Encoding": "gzip"}))
    assert fetch(server.url, limit=5000)["body"] == "a" * 5000
    assert "more than the 4,999 bytes" in fetch(server.url, limit=4999)["error"]


@pytest.mark.parametrize(("limit", "words"), [("stall", "sent nothing"), ("timeout", "timed out")])
def test_silence_ends_in_an_error_with_the_host_and_no_key(fetch, serve, limit, words):
    url = serve(Reply("abc", cut_at=1, hangs=True)).url.replace("//", "//me:secret@") + "/?key=secret"
    error = fetch(url, **{limit: 0.2})["error"]
    assert error.startswith("127.0.0.1") and words in error and "secret" not in error


def test_a_key_with_a_line_break_is_neither_sent_nor_shown(fetch, serve):
    server = serve(Reply())
    error = fetch(server.url, key="secret\r\n")["error"]
    assert "line break" in error and "secret" not in error and not server.requests


@pytest.mark.parametrize("variable", ["http_proxy", "HTTP_PROXY", "ALL_PROXY"])
def test_proxy_variables(fetch, serve, variable):
    proxy, server = serve(Reply("by proxy")), serve(Reply("direct"))
    assert fetch(server.url, {variable: proxy.url})["body"] == "by proxy"
    assert fetch(server.url, {variable: proxy.url, "no_proxy": "127.0.0.1"})["body"] == "direct"


def test_a_certificate_is_trusted_only_when_a_variable_names_it(fetch, serve, tmp_path):
    certificate = make_certificate(tmp_path)
    server = serve(Reply("safe"), certificate=certificate)
    assert "not trusted" in fetch(server.url)["error"]
    for variable in ("CURL_CA_BUNDLE", "REQUESTS_CA_BUNDLE", "SSL_CERT_FILE"):
        assert fetch(server.url, {variable: str(certificate)})["body"] == "safe"
    subprocess.run(["openssl", "rehash", tmp_path], check=True)
    trust = {"SSL_CERT_DIR": str(tmp_path)}
    assert fetch(server.url, trust)["body"] == "safe"
    assert (
        "plain http" in fetch(serve(moved(serve(Reply()).url), certificate=certificate).url, trust)["error"]
    )
