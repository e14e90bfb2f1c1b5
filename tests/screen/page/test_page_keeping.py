"""A page loses no answer: in the browser's storage, in the file that it sends back, and in merging."""

import itertools

from support import packs, pages
from support.assay import SAMPLES
from support.browser import Browser, Computer

FULL_STORAGE = """
const put = IDBObjectStore.prototype.put;
IDBObjectStore.prototype.put = function (value, key) {
  const request = put.call(this, value, key);
  if (value.verdict && !window.hasRoom) request.onsuccess = () => this.transaction.abort();
  return request;
};"""
NO_STORAGE = "Object.defineProperty(window, 'indexedDB', {get() { throw new DOMException('denied'); }})"


def test_answers_outlast_a_browser_that_is_killed(assay):
    page = assay.folder / packs.pack(assay, pages.labelling(assay), name="a1.html")
    for keys, done in (["Enter", *"123"], 0), ([], 3):
        browser = Browser(assay.folder)
        try:
            tab = Computer(browser, assay.folder / "downloads", uses_profile=True).open(page)
            assert f"{done} of 4 done" in tab.text("header")
            tab.press(*keys)
            tab.wait_until_kept()
            assert "3 not sent yet · kept in this browser" in tab.text("header")
        finally:
            browser.close(kills=True)


def test_older_and_newer_files_merge_in_any_order(assay, visit):
    study = pages.labelling(assay)
    tab = visit(packs.pack(assay, study, name="a1.html"))
    files = []
    for keys in "123", "u1ppp3", "uus":
        tab.press(*keys)
        assert "not sent yet" in tab.text("header")
        files.append(tab.send_back())
        assert "not sent yet" not in tab.text("header")
    for number, order in enumerate(itertools.permutations(files)):
        copy = packs.copy(assay, study, f"{number}.assay")
        assert "conflict" not in assay.run("merge", copy, *order, order[0]).stdout
        assert sorted(pages.answers(assay, copy).values()) == ["fair", "poor", "skipped"]
        assert packs.text(assay, copy) == packs.text(assay, "0.assay")


def test_two_tabs_share_their_work_and_other_pages_do_not(assay, visit):
    study = pages.labelling(assay, people="a1,a2")
    first = visit(packs.pack(assay, study, name="a1.html"))
    second = visit("a1.html", beside=first)
    first.press("1", "1")
    second.wait_for("2 of 4 done")
    second.press("3")
    first.press("p", "p")
    first.wait_for("✓ good")
    assert "conflict" not in assay.run("merge", study, first.send_back()).stdout
    assert sorted(pages.answers(assay, study).values()) == ["good", "poor"]
    assert "0 of 4 done" in visit(packs.pack(assay, study, "a2", name="a2.html"), beside=first).text()


def test_a_page_says_when_it_cannot_keep_answers(assay, visit):
    study = pages.labelling(assay)
    tab = visit(packs.pack(assay, study, name="a1.html"), before=FULL_STORAGE)
    assert "cannot keep" not in tab.text()
    tab.press("1")
    tab.wait_for("cannot keep your answers", "[role=alert]")
    tab.evaluate("window.hasRoom = true")
    tab.press("2")
    tab.wait_until_kept()
    assert "cannot keep" not in tab.text()
    tab.load()
    assert "2 of 4 done" in tab.text()
    assert tab.events("Page.javascriptDialogOpening") == []

    tab.call("Page.addScriptToEvaluateOnNewDocument", source=NO_STORAGE)
    tab.load()
    tab.press("Enter", "3")
    tab.wait_for("cannot keep your answers", "[role=alert]")
    assay.run("merge", study, tab.send_back())
    assert list(pages.answers(assay, study).values()) == ["good"]
    tab.press("1")
    tab.load()
    assert len(tab.events("Page.javascriptDialogOpening")) == 1


def test_another_computer_resumes_only_from_a_whole_file_of_its_page(assay, visit):
    study = pages.labelling(assay, people="a1,a2")
    home = visit(packs.pack(assay, study, name="a1.html"))
    home.press("1", "2")
    sent = home.send_back()
    work = visit("a1.html", starts=False)
    text = sent.read_text()
    for name, content, refusal in [
        ("changed", text.replace("poor", "good"), "is damaged"),
        ("foreign", pages.answer_file(pages.body(text) | {"page": "0" * 32, "person": "a2"}), "someone else"),
        ("cut", text[:-20], "is damaged"),
        ("other", "{}", "no answer file"),
    ]:
        (assay.folder / name).write_text(content)
        work.resume(assay.folder / name)
        work.wait_for(refusal)
        assert "0 of 4 done" in work.text()
    work.resume(sent)
    work.wait_for("Brought back 2 answers")
    work.press("u", "3", "3")
    assert "conflict" not in assay.run("merge", study, work.send_back(), sent).stdout
    assert sorted(pages.answers(assay, study).values()) == ["good", "good", "poor"]


def test_a_second_page_and_the_terminal_go_on_from_the_first(assay, visit):
    study = pages.labelling(assay, count=6, sample=3)
    first = visit(packs.pack(assay, study, name="first.html"))
    first.press("1", "1")
    assay.run("merge", study, first.send_back())
    assay.run("plan", study, "clarity", "--sample", "6")
    second = visit(packs.pack(assay, study, name="second.html"), beside=first)
    assert "2 of 6 done" in second.text()
    second.press("p", "3", "2")
    first.press("2")
    packs.work(assay, study, "a1", "clarity", {"label": "fair"})
    assert "conflict" not in assay.run("merge", study, second.send_back(), first.send_back()).stdout
    assert sorted(pages.answers(assay, study).values()) == ["fair", "good", "poor"]

    first.press("Left", "3")
    assert "1 conflict" in assay.run("merge", study, first.send_back()).stdout
    third = visit(packs.pack(assay, study, name="third.html"), beside=first)
    assert "two answers" in third.text()
    third.press("1")
    assert "conflict" not in assay.run("merge", study, third.send_back()).stdout


# Presses keys and buttons at random, in the page itself, which is many times quicker than sending them.
MONKEY = """((seed, steps) => {
  const pick = (list) => list[(seed = (seed * 48271) % 2147483647) % list.length];
  const keys = [..."0111222333456789=[]{}!%+-suuxvVtaefcbnp ", ..."Enter ".repeat(6).trim().split(" "),
    "Tab", "Escape", "Backspace", "ArrowLeft", "ArrowRight", "ArrowRight", "ArrowUp", "ArrowDown"];
  for (let i = 0; i < steps; i++) {
    const dialog = document.querySelector("dialog[open]");
    for (const input of dialog?.querySelectorAll("textarea") ?? [])
      input.value = pick(["", `w${i}`, `${i} [MASK]`]);
    for (const input of dialog?.querySelectorAll("select") ?? []) input.value = pick(input.options).value;
    const buttons = [...(dialog ?? document).querySelectorAll("button")];
    const key = pick(keys);
    if (dialog || i % 5 === 0)
      pick(buttons.filter((one) => !/Resume|Send back/.test(one.textContent))).click();
    else if (key !== "Enter" || !document.querySelector(".finished"))
      document.activeElement.dispatchEvent(
        new KeyboardEvent("keydown", {key, shiftKey: key === "V", bubbles: true}));
  }
  document.querySelector("dialog").close();
})"""


def test_whatever_is_pressed_merges_without_a_warning(assay, visit):
    assay.run("import", "s.assay", *(SAMPLES / f"{name}.jsonl" for name in ("world", "questions", "outputs")))
    for plan in ["culture"], ["rank"], ["spans"]:
        assay.run(
            "plan", "s.assay", *plan, "--sample", "5", "--option", "practice=1", "--option", "repeats=0.4"
        )
    tab = visit(packs.pack(assay, "s.assay", name="a1.html"))
    tab.evaluate(f"{MONKEY}(7, 400)")
    result = assay.run("merge", "s.assay", tab.send_back())
    assert result.stderr == "" and "conflict" not in result.stdout
    assert len(assay.verdicts("s.assay", "a1")) > 5
    assay.run("check", "s.assay")
