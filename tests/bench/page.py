"""Opens pages of 2,000 items in Chromium, new and half done, and times their keys."""

import statistics

from support.browser import Browser, Computer
from support.generated import write_outputs

ITEMS, KEYS = 2000, 200
# The handler, and the layout that it leads to.
TIME_KEYS = """
window.costs = [];
let started = 0;
addEventListener("keydown", () => { started = performance.now(); }, true);
addEventListener("keydown", () => { document.body.offsetHeight; costs.push(performance.now() - started); });
"""


def entities():
    words = {"ur": "بریانی", "hi": "कुज़ीमंडी", "ml": "പായസം", "ja": "天ぷら"}
    for number in range(ITEMS):
        lang = list(words)[number % len(words)]
        text = f"{words[lang]} {number}"
        yield {"kind": "entity", "lang": lang, "text": text, "english": "dish", "meta": {"type": "food"}}


def processor_seconds(tab):
    return next(
        m["value"] for m in tab.call("Performance.getMetrics")["metrics"] if m["name"] == "ThreadTime"
    )


def open_page(tab):
    before = processor_seconds(tab)
    tab.load()
    drawn = tab.evaluate("new Promise((done) => requestAnimationFrame(() => done(performance.now())))")
    after = processor_seconds(tab)
    return f"{drawn:.0f} ms ({1000 * (after - before if after > before else after):.0f} ms)"


def measure(assay, browser, task, keys):
    assay.run("pack", f"{task}.assay", "--for", "a1", "--task", task, "-o", f"{task}.html")
    path = assay.folder / f"{task}.html"
    tab = Computer(browser, assay.folder).open(path, before=TIME_KEYS)
    tab.call("Performance.enable")
    new = open_page(tab)
    tab.press("Enter", *keys * (ITEMS // 2))
    resumed = open_page(tab)
    before = processor_seconds(tab)
    tab.press(*keys * (KEYS // len(keys)))
    each = 1000 * (processor_seconds(tab) - before) / KEYS
    costs = tab.evaluate("costs")
    print(
        f"  {task}, {path.stat().st_size / 1e6:.1f} MB: opens in {new}, half done in {resumed}; a key takes "
        f"{statistics.median(costs):.1f} ms ({each:.1f} ms with painting), "
        f"95% within {statistics.quantiles(costs, n=20)[-1]:.1f} ms"
    )
    tab.computer.close()


def run(assay):
    assay.study(entities(), "culture.assay")
    assay.run("import", "spans.assay", write_outputs(assay.folder / "rows.jsonl", ITEMS))
    browser = Browser(assay.folder)
    print("  times are by the clock, with the main thread's processor time in brackets")
    measure(assay, browser, "culture", ["1"])
    measure(assay, browser, "spans", ["1", "Enter"])
    browser.close()
