"""The HTML view, read back with Python's own parser."""

import random
from html.parser import HTMLParser

MARKUP = '</p><script>alert("x")</script> &amp; <img src=x>'


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.texts, self.paragraph, self.mark = set(), [], None, {}
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        if ("class", "text") in attributes:
            self.paragraph = dict(attributes, text="", marks=[])
            self.texts.append(self.paragraph)
        elif tag == "mark":
            self.mark = dict(attributes)

    def handle_endtag(self, tag):
        if tag == "p":
            self.paragraph = None
        elif tag == "mark":
            self.mark = {}

    def handle_data(self, data):
        if self.paragraph:
            self.paragraph["text"] += data
            self.paragraph["marks"].append((data, self.mark.get("class", ""), self.mark.get("data-ends")))


def export(assay, rows, *arguments):
    return assay.run("export", assay.study(rows), "--format", "html", *arguments).stdout


def marked(output, spans, rater="gold", **more):
    return {"output": output, "verdicts": [{"rater": rater, "task": "spans", "spans": spans}], **more}


def test_markup_in_any_field_stays_text(assay):
    span = {"start": 2, "end": 9, "label": MARKUP, "note": MARKUP}
    page = Page(
        export(
            assay, [marked(MARKUP, [span], id=MARKUP, lang='"><img>', source=MARKUP, meta={MARKUP: MARKUP})]
        )
    )
    assert not page.tags & {"script", "img", "link", "a"}
    assert [text["text"] for text in page.texts] == [MARKUP, MARKUP]


def test_each_text_has_its_language_and_direction(assay):
    rows = [
        {"kind": "context", "lang": "ur", "text": "[MASK] اچھا ہے", "english": "[MASK] is good"},
        {"kind": "entity", "lang": "ur", "text": "Pizza"},
        {"kind": "entity", "text": "چائے"},
    ]
    html = export(assay, rows)
    assert [(t["lang"], t["dir"]) for t in Page(html).texts] == [
        ("ur", "rtl"),
        ("en", "ltr"),
        ("ur", "ltr"),
        ("", "rtl"),
    ]
    assert html.count('<bdi class="mask" dir="ltr">[MASK]</bdi>') == 2


def test_a_span_and_its_evidence_share_a_number_and_keep_clusters_whole(assay):
    span = {"start": 0, "end": 1, "label": "conflict", "evidence": [{"start": 3, "end": 6}]}
    output, source = Page(export(assay, [marked("किला", [span], source="यह महल", lang="hi")])).texts
    assert output["marks"] == [("कि", "conflict", "1"), ("ला", "", None)]
    assert source["marks"] == [("यह ", "", None), ("महल", "evidence", "1")]


def test_any_overlapping_spans_mark_exactly_their_characters(assay):
    draw = random.Random(1)
    text = "ab<c>&寿司😀 de"
    cases = [{tuple(sorted(draw.sample(range(len(text) + 1), 2))) for _ in range(3)} for _ in range(40)]
    rows = [
        marked(text, [{"start": a, "end": b} for a, b in case], id=str(i)) for i, case in enumerate(cases)
    ]
    for case, shown in zip(cases, Page(export(assay, rows)).texts, strict=True):
        depths = [len(style.split()) for piece, style, _ in shown["marks"] for _ in piece]
        assert depths == [min(2, sum(a <= i < b for a, b in case)) for i in range(len(text))]


def test_only_the_chosen_items_and_raters_are_shown(assay):
    labels = [
        {"rater": r, "task": "label", "label": label} for r, label in (("a1", "tasty"), ("a2", "bland"))
    ]
    rows = [{"id": "e1", "output": "tea", "verdicts": labels}, {"id": "e2", "output": "jam"}]
    html = export(assay, rows, "--where", "id:e1", "--rater", "a1")
    assert [text["text"] for text in Page(html).texts] == ["tea"]
    assert "tasty" in html and "bland" not in html


def test_a_span_does_not_borrow_the_evidence_of_one_that_overlaps_it(assay):
    spans = [{"start": 0, "end": 2, "evidence": [{"start": 0, "end": 3}]}, {"start": 1, "end": 3}]
    _, source = Page(export(assay, [marked("tea", spans, source="jam")])).texts
    assert source["marks"] == [("jam", "evidence", "1")]


def test_a_file_named_html_gets_a_page(assay):
    assay.run("export", assay.study([{"output": "It opened in 1923."}]), "-o", "view.html")
    page = Page((assay.folder / "view.html").read_text())
    assert [each["text"] for each in page.texts] == ["It opened in 1923."]
