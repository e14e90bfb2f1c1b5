"""A page with a mouse, a finger, other keyboards and a screen reader, and with data that looks like code."""

import json

from support import packs, pages
from support.assay import SAMPLES

MARKUP = '</script><img src="http://127.0.0.1:9/x" onerror="window.ran=1"><!-- &amp; <b>PAGE_ID</b>'
OUTPUT, INPUT = "[data-text=output]", "[data-text=input]"


def culture_page(assay, lang):
    assay.run("import", "s.assay", SAMPLES / "world.jsonl")
    return packs.pack(
        assay, "s.assay", "a1", "--task", "culture", "--where", f"lang:{lang} kind:entity", name="a1.html"
    )


def test_markup_in_the_data_stays_text(assay, visit):
    rows = [
        {"id": "o", "question": MARKUP, "source": MARKUP, "output": MARKUP + "\u0000\u202e"},
        {"id": "q", "question": MARKUP, "candidates": [MARKUP, "b"]},
        {
            "id": "e",
            "kind": "entity",
            "lang": MARKUP[:20],
            "text": MARKUP,
            "english": MARKUP,
            "meta": {"type": MARKUP},
        },
    ]
    study = assay.study(rows)
    for task in "spans", "rank", "culture":
        assay.run("plan", study, task)
    (assay.folder / "guide.md").write_text(MARKUP)
    assay.run("guideline", study, "culture", "guide.md")
    tab = visit(packs.pack(assay, study, name="a1.html"), starts=False)
    assert MARKUP in tab.text("#dialog")
    tab.press("Enter", "m")
    tab.type(MARKUP)
    for keys in ["Enter"], ["1", "Enter", "Enter"], ["1", "Enter", "Enter", "Enter"]:
        tab.press(*keys)
        assert MARKUP in tab.text("main")
        assert tab.evaluate("[window.ran, document.querySelectorAll('img').length]") == [None, 0]
    assert "␀\ufffd" in tab.text("main")
    assay.run("merge", study, tab.send_back())
    assert MARKUP in [verdict.get("note") for verdict in assay.verdicts(study, "a1")]


def test_the_policy_forbids_every_request(assay, visit, serve):
    server = serve()
    tab = visit(packs.pack(assay, pages.labelling(assay), name="a1.html"))
    assert tab.evaluate(f"fetch('{server.url}').then(() => 'sent', () => 'refused')") == "refused"
    assert any("Content Security Policy" in str(fault) for fault in tab.faults())
    assert server.requests == []
    tab.browser.events.clear()


def test_a_mouse_and_a_finger_mark_spans_and_evidence(assay, visit):
    source = "🚢 کشتی نو بجے چلتی ہے۔"
    output = "## 🚢 Ferry\n\n| Time | Fare |\n|---|---|\n| **at ten** | two euros |\n\nIt has a cinema."
    study = assay.study([{"id": "o", "source": source, "output": output}])
    tab = visit(packs.pack(assay, study, name="a1.html"))
    assert tab.text(f"{OUTPUT} td") == "at ten"
    assert not set("#*|") & set(tab.text(OUTPUT))
    tab.drag("t te", OUTPUT)
    tab.click("Conflict")
    tab.drag("نو بجے", INPUT)
    tab.swipe("has a cinema", OUTPUT)
    tab.click("Baseless")
    tab.click("euros", OUTPUT)
    tab.click("Baseless")
    tab.click("Done")
    assay.run("merge", study, tab.send_back())
    (verdict,) = assay.verdicts(study, "a1")
    assert [
        (
            output[span["start"] : span["end"]],
            span["label"],
            [source[e["start"] : e["end"]] for e in span.get("evidence", [])],
        )
        for span in verdict["spans"]
    ] == [("at ten", "conflict", ["نو بجے"]), ("euros", "baseless", []), ("has a cinema", "baseless", [])]


def test_keys_work_in_any_layout_and_an_input_method_keeps_its_enter(assay, visit):
    study = pages.labelling(assay, count=7)
    tab = visit(packs.pack(assay, study, name="a1.html"))
    tab.key("१", "Digit1")
    tab.key("۲", "Digit2")
    tab.key("３")
    tab.key("ă", "Digit1")
    tab.key("Process", "Digit2", 229)
    tab.key("س", "KeyS")
    tab.key("1", "Digit1", autoRepeat=True)
    assert "6 of 7 done" in tab.text()
    tab.key("ь", "KeyM")
    tab.call("Input.imeSetComposition", text="にほん", selectionStart=3, selectionEnd=3)
    tab.key("Enter", "Enter", 229, commands=[])
    assert "Note" in tab.text("#dialog")
    tab.press("Esc")
    sent = pages.body(tab.send_back().read_text())["steps"]
    assert [step["verdict"].get("label") for step in sent] == ["poor", "fair", "good", "poor", "fair", None]


def test_a_screen_reader_gets_names_languages_and_each_new_item(assay, visit):
    tab = visit(culture_page(assay, "ur"))
    tab.press("1")
    entity = tab.text(".entity")
    assert tab.evaluate("(({lang, dir}) => [lang, dir])(document.querySelector('.entity'))") == ["ur", "rtl"]
    assert tab.evaluate("document.querySelector('[aria-live] [lang=ur]').textContent") == entity
    nodes = [node for node in tab.call("Accessibility.getFullAXTree")["nodes"] if not node["ignored"]]
    buttons = [node["name"]["value"] for node in nodes if node["role"]["value"] == "button"]
    assert all(buttons) and {"Skip", "Undo", "Send back", "Native Pakistani"} <= set(buttons)
    assert {"main", "banner", "status", "progressbar"} <= {node["role"]["value"] for node in nodes}

    tab.press("Shift-Tab")
    reached = []
    for _ in buttons:
        reached.append(tab.evaluate("document.activeElement.innerText"))
        if "Western" in reached[-1]:
            break
        tab.press("Tab")
    tab.press("Enter")
    assert "Send back" in reached[0] and "Western" in tab.text("#notice")


def test_changing_an_answer_returns_to_the_work_and_the_end_names_the_skipped(assay, visit):
    study = pages.labelling(assay, count=5)
    tab = visit(packs.pack(assay, study, name="a1.html"))
    tab.press("1", "s", "n", "n", "%")
    assert [row.split()[-1] for row in tab.text("tbody").strip().split("\n") if row.strip()][-1] == "skipped"
    tab.press("Up", "Enter", "3")
    assert "Item 5" in tab.text("footer")
    tab.press("2", "2", "2")
    assert "Skipped: 1" in tab.text("main") and "send your answers back" in tab.text("main")
    assay.run("merge", study, tab.send_back())
    assert sorted(pages.answers(assay, study).values()) == ["fair", "fair", "fair", "good", "skipped"]


def test_additions_can_be_corrected_and_withdrawn(assay, visit):
    tab = visit(culture_page(assay, "ja"))

    def add(*texts, kind=(), label=("Down",)):
        tab.press("+", *kind, "Enter")
        for text in texts:
            tab.type(text)
            tab.press("Enter")
        tab.press("Enter", *label, "Enter", *["Enter"] * len(kind))

    add(tab.text(".entity"), "")
    assert "You have this already" in tab.text("#dialog")
    tab.press("Esc")
    add("お好み", "okonomiyaki")
    add("昨日［mask］を食べた。", "", kind=["Down"])
    add("たこ焼き", "")
    assert "3 added items" in assay.run("merge", "s.assay", first := tab.send_back()).stdout
    tab.load()
    tab.press("%", "Enter", "-", "%", "Home", "Enter", "7")
    tab.type("焼き")
    tab.press("Enter")
    assay.run("merge", "s.assay", tab.send_back(), first)
    added = assay.items("s.assay", "--where", "added_by:a1")
    assert sorted(
        (item["text"], item["lang"], item["verdicts"][0]["label"], item["verdicts"][0].get("english"))
        for item in added
    ) == [
        ("お好み焼き", "ja", "native", "okonomiyaki"),
        ("昨日[MASK]を食べた。", "ja", "grounded", None),
    ]


def test_evidence_stays_open_and_seeing_it_is_recorded(assay, visit):
    rows = [packs.question(number) for number in range(3)]
    for row in rows:
        row["verdicts"][1]["trails"] = [
            {"passages": [{"text": "A found passage."}], "reasoning": "zreason"}
        ] * 3
    study = assay.study(rows)
    notes = [
        {"title": "Tides", "text": "The neap tide is low."},
        {"title": "Moon", "text": "A spring tide follows it."},
    ]
    assay.run("corpus", study, "add", assay.write("notes.jsonl", notes))
    tab = visit(packs.pack(assay, study, "a1", "--task", "rank", name="a1.html"))
    tab.press("1", "2", "Enter", "e", "f")
    tab.type("spring")
    tab.press("Enter")
    assert "follows it" in tab.text("main") and "is low" not in tab.text("main")
    tab.press("1", "2", "Enter")
    assert "is low" in tab.text("main")
    tab.press("t")
    assert "A found passage" in tab.text("main")
    tab.press("1", "2", "Enter")
    assay.run("merge", study, tab.send_back())
    assert [verdict["visible"] for verdict in assay.verdicts(study, "a1")] == [
        [],
        ["corpus"],
        ["zscorer", "corpus"],
    ]
    assert packs.leaks(json.dumps(pages.data(assay.folder / "a1.html"))) == []


def test_a_corrected_repeat_corrects_the_answer_that_counts(assay, visit):
    study = pages.labelling(assay, count=2)
    assay.run("plan", study, "clarity", "--option", "repeats=1")
    tab = visit(packs.pack(assay, study, name="a1.html"))
    tab.press("1", "s", "1", "2")
    assert "Skipped: 1" in tab.text("main")
    tab.press("%")
    assert "Skipped 1" in tab.text("main")
    assert tab.evaluate("[...document.querySelectorAll('td:first-child')].map(td => td.innerText)") == [
        *"1234"
    ]
    tab.press("Up", "Enter")
    assert "Item 3" in tab.text("footer")
    tab.press("3", "%", "End", "Enter", "1", "u")
    assay.run("merge", study, tab.send_back())
    counting = [verdict for verdict in assay.verdicts(study, "a1") if not verdict.get("repeat")]
    assert sorted(verdict.get("status") or verdict["label"] for verdict in counting) == ["good", "skipped"]


def test_an_addition_has_the_language_of_its_script(assay, visit):
    meta = {"type": "food"}
    words = {"hi": "समोसा", "ur": "نہاری"}
    study = assay.study(
        [{"kind": "entity", "lang": lang, "text": words[lang], "meta": meta} for lang in words]
    )
    tab = visit(packs.pack(assay, study, "a1", "--task", "culture", name="food.html"))
    assert tab.text(".entity") == words["hi"]
    tab.press("+", "Enter")
    tab.type("حلیم")
    tab.press(*["Enter"] * 4, "Down", "Enter")
    assert "looks like Urdu, not Hindi" in tab.text("#dialog")
    tab.press(*["Shift-Tab"] * 3, "Down", *["Enter"] * 4)
    assay.run("merge", study, tab.send_back())
    assert [item["lang"] for item in assay.items(study, "--where", "added_by:a1")] == ["ur"]
    (download,) = tab.events("Page.downloadWillBegin")
    assert download["suggestedFilename"].startswith("food-a1-culture-answers-")


def test_practice_calls_a_span_with_other_ends_close(assay, visit, launch):
    gold = {"rater": "gold", "spans": [{"start": 0, "end": 2, "label": "conflict"}]}
    study = assay.study([{"source": f"{n} km", "output": "41 km away", "verdicts": [gold]} for n in range(3)])
    assay.run("plan", study, "spans", "--annotators", "a1", "--option", "practice=2")
    tab = visit(packs.pack(assay, study, name="a1.html"))
    screen = launch("open", study, "--as", "a1")
    screen.wait_for("Practice")
    for label, outcome in ("2", "Not right"), ("1", "Close"):
        for surface in tab, screen:
            surface.press("v", "Right", label, "Enter")
            surface.wait_for(outcome)
        assert "“41” (conflict) · Yours: “41 km”" in tab.text("footer")
        for surface in tab, screen:
            surface.press("Enter")
