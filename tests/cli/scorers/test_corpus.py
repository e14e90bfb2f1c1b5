"""`assay corpus`: reading and cutting documents, ranking them, and what becomes of them with the study."""

import gzip
import json
import random
import signal
import sqlite3
import subprocess
from contextlib import closing

import pytest
from support.assay import ROOT
from support.bm25 import Reference, terms_of

STUDIES = ROOT / "tests/fixtures/studies"
BRIDGE = {"title": "Harbour bridge", "text": "The bridge opened in 1932.", "url": "https://example.org/b"}
TUNNEL = {"title": "Tunnel", "text": "The tunnel opened in 1992."}
ITEM = {"id": "o1", "source": "It opened in 1932.", "output": "It opened in 1923."}


def add(assay, rows, *flags, study="s.assay", **options):
    return assay.run("corpus", study, "add", assay.write("docs.jsonl", rows), *flags, **options)


def search(assay, query, *flags, study="s.assay"):
    return json.loads(assay.run("corpus", study, "search", query, "--format", "json", *flags).stdout)["rows"]


def passages(assay, study="s.assay"):
    return [json.loads(line) for line in assay.run("corpus", study, "export").stdout.split("\n") if line]


def sql(assay, statement):
    with closing(sqlite3.connect(assay.folder / "s.assay")) as db, db:
        return db.execute(statement).fetchall()


def test_a_passage_is_found_with_all_that_is_known_of_it(assay):
    assert "2 passages added from 1 file" in add(assay, [TUNNEL, BRIDGE]).stdout
    best, other = search(assay, "When was the BRIDGE opened?")
    assert best.items() >= (BRIDGE | {"origin": "docs.jsonl", "rank": 1}).items()
    assert best["score"] > other["score"] > 0
    assert "1. Harbour bridge" in assay.run("corpus", "s.assay", "search", "the", "bridge", "-k", "1").stdout
    assert search(assay, 'ferry "OR* (') == search(assay, "?") == []


def test_the_ranking_is_bm25_however_the_passages_arrived(assay):
    generator = random.Random(5)
    words, weights = [f"w{n}" for n in range(300)], [1 / n for n in range(1, 301)]
    texts = [" ".join(generator.choices(words, weights, k=generator.randint(8, 60))) for _ in range(700)]
    texts.append("w1 " * 300 + "w299")
    queries = [" ".join(generator.choices(words, weights, k=size)) for size in (1, 2, 3, 5, 8, 13, 40)]
    reference = Reference(queries)
    for text in texts:
        reference.add(terms_of(text))
    for start, end in (0, 1), (0, 400), (350, None):
        add(assay, [{"text": text} for text in texts[start:end]])
    for query in queries:
        scores, rows = reference.scores(query), search(assay, query, "--top", "25")
        best = [score for score in sorted(scores, reverse=True)[:25] if score]
        assert [row["score"] for row in rows] == pytest.approx(best, rel=1e-4)
        assert [scores[texts.index(row["text"])] for row in rows] == pytest.approx(best, rel=1e-4)


def test_any_script_is_searched(assay):
    wanted = {
        "中国的首都是哪里": "北京是中国的首都。",
        "猫": "私の猫は黒いです。",
        "서울": "서울은 한국의 수도이다.",
        "กรุงเทพ": "กรุงเทพเป็นเมืองหลวง",
        "دمشق": "دِمَشْق مدينة قديمة",
        "राजधानी": "दिल्ली भारत की राजधानी है",
        "МОСКВА": "Москва стоит на реке",
        "STRASSE": "Die Straße ist lang",
    }
    add(assay, [{"text": text} for text in wanted.values()])
    assert {query: search(assay, query)[0]["text"] for query in wanted} == wanted


def test_the_usual_keys_are_read_and_others_can_be_named(assay):
    rows = [
        {"contents": "one", "name": "A"},
        {"page_content": "two", "metadata": {"title": "B", "url": "u"}},
        {"title": 1984, "sentences": ["Three.", "Four."], "link": "v"},
    ]
    add(assay, rows)
    add(assay, [{"absatz": "five", "kopf": "C"}], "--map", "text=absatz", "--map", "title=kopf")
    assert [(row["title"], row["text"], row["url"]) for row in passages(assay)] == [
        ("A", "one", ""),
        ("B", "two", "u"),
        ("1984", "Three. Four.", "v"),
        ("C", "five", ""),
    ]


def test_a_folder_of_text_and_markdown_becomes_paragraphs_under_their_headings(assay):
    folder = assay.folder / "notes"
    folder.mkdir()
    (folder / "a.md").write_text(
        "---\ntitle: 'Harbour'\ntags:\n  - sea\n---\nIt is **deep**, says\n[the guide](https://example.org).\n\n"
        "## Ferries\n\nThere are two:\n\n- north\n- south\n\n```\n# no heading\n```\n"
    )
    text = "Café\r\n\r\nThe café on the quay opened in 1950, and\r\nclosed in 1961.\r\rIt is gone."
    (folder / "quay.txt.gz").write_bytes(gzip.compress(text.encode("utf-16")))
    (folder / "photo.png").write_bytes(b"\x89PNG\0")
    assert "left out 1 file" in assay.run("corpus", "s.assay", "add", "notes").stderr
    assert [(row["title"], row["text"]) for row in passages(assay)] == [
        ("Harbour", "It is deep, says the guide."),
        ("Harbour: Ferries", "There are two:\n- north\n- south\n# no heading"),
        ("quay", "Café\nThe café on the quay opened in 1950, and closed in 1961."),
        ("quay", "It is gone."),
    ]
    assert "0 passages added from 2 files, 4 known" in assay.run("corpus", "s.assay", "add", "notes").stdout


def test_cutting_loses_only_spaces_and_an_export_is_the_same_corpus(assay):
    generator = random.Random(2)

    def letters(alphabet, count):
        return "".join(generator.choices(alphabet, k=count))

    texts = {
        "sentences": " ".join(f"Ship {n} left {letters('abc', 5 + n % 90)} today." for n in range(150)),
        "words": " ".join(letters("aéж", 7) for _ in range(700)),
        "unspaced": letters("北京首都😀", 3001),
    }
    add(assay, [{"title": title, "text": text} for title, text in texts.items()])
    found = passages(assay)
    for title, text in texts.items():
        pieces = [row["text"] for row in found if row["title"] == title]
        assert ("" if title == "unspaced" else " ").join(pieces) == text
        assert max(map(len, pieces)) <= 1000
        assert title != "sentences" or all(piece.endswith("today.") for piece in pieces)
    assay.run("corpus", "s.assay", "export", "-o", "out.jsonl.gz")
    assay.run("corpus", "copy.assay", "add", "out.jsonl.gz")
    assert passages(assay, "copy.assay") == found


def test_a_bad_row_adds_nothing_unless_it_is_skipped(assay):
    rows = [TUNNEL, {"title": "empty"}]
    assert "docs.jsonl:2: the row has no text" in add(assay, rows, status=1).stderr
    assert not (assay.folder / "s.assay").exists()
    add(assay, [BRIDGE])
    add(assay, rows, status=1)
    assert "1 passage would be added" in add(assay, rows, "--skip-bad", "--dry-run").stdout
    assert search(assay, "tunnel") == []
    assert "1 bad row skipped; the corpus has 2" in add(assay, rows, "--skip-bad").stdout


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_an_addition_that_is_stopped_is_never_seen_and_is_swept(assay, stop):
    add(assay, [BRIDGE])
    rows = [{"text": f"ferry {n} " + " ".join(f"x{n}y{m}" for m in range(60))} for n in range(20000)]
    process = assay.start("corpus", "s.assay", "add", assay.write("many.jsonl", rows), stderr=subprocess.PIPE)
    while sql(assay, "SELECT count(*) FROM posting WHERE after_passage > 0") == [(0,)]:
        assert process.poll() is None
    process.send_signal(stop)
    process.communicate()
    assert process.returncode != 0
    assert search(assay, "ferry") == []
    assert "the corpus has 2" in add(assay, [TUNNEL]).stdout
    assert sql(assay, "SELECT count(*) FROM passage") == [(2,)]
    assert [row["title"] for row in search(assay, "ferry x0y0 tunnel 1932")] == ["Tunnel", "Harbour bridge"]


def test_export_says_what_it_leaves_a_pack_has_no_corpus_and_a_copy_brings_its_own(assay):
    assay.study([ITEM])
    (assay.folder / "copy.assay").write_bytes((assay.folder / "s.assay").read_bytes())
    add(assay, [BRIDGE])
    add(assay, [TUNNEL, BRIDGE], study="copy.assay")
    assert "the corpus (1 passage) is not in this export" in assay.run("export", "s.assay").stderr
    assay.run("plan", "s.assay", "spans", "--annotators", "a1")
    assay.run("pack", "s.assay", "--for", "a1", "-o", "a1.assay")
    assert "has no corpus" in assay.run("corpus", "a1.assay", "search", "bridge", status=1).stderr
    assert "1 new passage" in assay.run("merge", "s.assay", "copy.assay").stdout
    assert "passage" not in assay.run("merge", "s.assay", "copy.assay").stdout
    assert [row["title"] for row in search(assay, "tunnel opened")] == ["Tunnel", "Harbour bridge"]


def test_a_study_of_the_first_version_is_migrated_only_by_a_write(assay):
    (assay.folder / "s.assay").write_bytes(gzip.decompress((STUDIES / "1.assay.gz").read_bytes()))
    before = assay.export("s.assay")
    assert "has no corpus" in assay.run("corpus", "s.assay", "search", "bridge", status=1).stderr
    assert sql(assay, "PRAGMA user_version") == [(1,)]
    add(assay, [BRIDGE])
    assert sql(assay, "PRAGMA user_version") != [(1,)]
    assert assay.export("s.assay") == before
    assert len(search(assay, "bridge")) == 1


def test_a_released_corpus_is_still_searched_and_known(assay):
    (assay.folder / "s.assay").write_bytes(gzip.decompress((STUDIES / "2.assay.gz").read_bytes()))
    assert [search(assay, query)[0]["title"] for query in ("1932", "首都")] == ["Harbour bridge", "北京"]
    assert "1 known already" in add(assay, [BRIDGE]).stdout


@pytest.mark.parametrize(
    "damage",
    [
        "UPDATE posting SET list = x'ffffffffffffff'",
        "UPDATE posting SET after_passage = -9",
        "UPDATE segment SET lengths = x''",
        "UPDATE segment SET last_passage = 1 << 60",
        "DELETE FROM passage",
    ],
)
def test_a_damaged_corpus_is_named_as_such(assay, damage):
    add(assay, [BRIDGE])
    sql(assay, damage)
    assert "damaged" in assay.run("corpus", "s.assay", "search", "bridge", status=1).stderr


def test_misuse_is_explained(assay):
    add(assay, [BRIDGE])
    (assay.folder / "a.pdf").write_text("%PDF")
    (assay.folder / "empty.txt").write_text("\n")
    three_way = ROOT / "tests/fixtures/models/bert-sequence"
    for arguments, status, message in (
        (["serch", "x"], 2, 'did you mean "search"'),
        (["add"], 2, "add FILE|DIR"),
        (["search", "x", "--skip-bad"], 2, "takes no --skip-bad"),
        (["search", "x", "--option", f"reranker={three_way}"], 2, "is no reranker"),
        (["add", "a.pdf"], 1, "convert it"),
        (["add", "empty.txt"], 1, "no text"),
        (["export", "-o", "s.assay"], 1, "would overwrite"),
        (["search", "x", "--format", "json", "-o", "s.assay"], 1, "would overwrite"),
    ):
        assert message in assay.run("corpus", "s.assay", *arguments, status=status).stderr
    assert len(passages(assay)) == 1


def test_stars_that_are_no_emphasis_stay(assay):
    (assay.folder / "a.md").write_text(
        "A **byte** has 2**8 values, 3 ** 2 is 9, and `f(**a, **b)[0](x)` is code."
    )
    assay.run("corpus", "s.assay", "add", "a.md")
    assert (
        passages(assay)[0]["text"] == "A byte has 2**8 values, 3 ** 2 is 9, and `f(**a, **b)[0](x)` is code."
    )
