"""Writing the listed items as a web page."""


def test_the_page_has_the_listed_items_in_their_order_and_replaces_no_file(assay, launch):
    rows = [
        {"id": name, "output": name, "meta": {"model": model}}
        for name, model in (("tea", "m1"), ("jam", "m2"), ("pie", "m1"))
    ]
    (assay.folder / "s.html").write_text("mine")
    screen = launch("open", assay.study(rows))
    screen.wait_for("failures")
    screen.type("/model:m1")
    screen.press("Enter")
    screen.wait_gone("jam")
    screen.type("w")
    screen.wait_for("Wrote 2 items to ./s-2.html")
    page = (assay.folder / "s-2.html").read_text()
    assert page.index(">tea<") < page.index(">pie<") and ">jam<" not in page
    assert (assay.folder / "s.html").read_text() == "mine"
