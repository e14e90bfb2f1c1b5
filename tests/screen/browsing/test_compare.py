"""The live comparison: several scorers at once, thresholds, scratch edits and the queue."""

import json
import os
import shutil
import sys
import threading
from itertools import groupby
from pathlib import Path

import pytest
from support.aligners import VERIFIER_MODEL, copy_model
from support.classifiers import FOLDER
from support.hub import NAME, Hub
from support.masked import AS_IS

# Flags the word that it is given. It logs each request, and never finishes an item about a glacier.
FLAGGER = """
import json, sys, time
for line in sys.stdin:
    item = json.loads(line)
    with open("asked.txt", "a") as log:
        print(sys.argv[1], item["id"], file=log)
    if "glacier" in item["output"]:
        time.sleep(600)
    start = item["output"].find(sys.argv[1])
    is_flagged = start >= 0 and sys.argv[1] not in item["source"]
    spans = [{"start": start, "end": start + len(sys.argv[1]), "label": "conflict"}] * is_flagged
    print(json.dumps({"spans": spans}))
"""
OUTPUT = "Nine ships left Oslo today"
SUPPORTS = {"Nine": 0.1, "ships": 0.9, "left": 0.7, "Oslo": 0.3, "today": 0.29}


def at(word, **more):
    return {"start": OUTPUT.index(word), "end": OUTPUT.index(word) + len(word), **more}


def verdict(rater, *words, **more):
    return {"rater": rater, "task": "spans", "spans": [at(word, label="conflict") for word in words], **more}


GOLD = verdict("gold", "Nine", "Oslo")
MINE = verdict("mine", "Nine", words=[at(word, support=support) for word, support in SUPPORTS.items()])


def row(number, *verdicts, **more):
    source = f"Two ships left port {number}."
    return {"id": f"o{number}", "source": source, "output": OUTPUT, "verdicts": list(verdicts), **more}


@pytest.fixture
def inspect(assay, launch):
    (assay.folder / "flagger.py").write_text(FLAGGER)
    config = assay.folder / "home/.config/assay/config.ini"
    config.parent.mkdir(parents=True, exist_ok=True)
    sections = [f"[scorer {word}]\ncommand = {sys.executable} -S flagger.py {word}\n" for word in SUPPORTS]
    config.write_text("".join(sections) + "[scorer ranker]\ncommand = true\ntask = rank\n")

    def start(rows, *scorers, flags=(), **options):
        flags = [*(f"--scorer={scorer}" for scorer in scorers), *flags]
        screen = launch("open", assay.study(rows), *flags, **({"cols": 110, "rows": 30} | options))
        screen.wait_for(rows[0]["id"])
        screen.press("Enter")
        screen.wait_for("Raters")
        return screen

    return start


def wait_line(screen, *texts):
    screen.wait_until(lambda s: any(all(text in line for text in texts) for line in s.lines), repr(texts))


def wait_flagged(screen, *expected):
    """In the output's first line."""

    def flagged(screen):
        cells = screen.cells[2][: screen.cols // 2]
        runs = groupby(cells, lambda cell: cell.underline)
        return tuple("".join(cell.text for cell in run) for is_underlined, run in runs if is_underlined)

    screen.wait_until(lambda s: flagged(s) == expected, f"{expected} underlined")


def test_scorers_fill_in_with_their_times_and_scores(assay, inspect):
    screen = inspect([row(1, GOLD)], "exec:Nine", "exec:sleep 600", "exec:today")
    wait_line(screen, "exec:Nine", "F1 0.67", "s │")
    wait_line(screen, "exec:today", "F1 0.00")
    wait_line(screen, "exec:sleep 600", "scoring…")
    assert len(assay.items("s.assay")[0]["verdicts"]) == 1


def test_scorers_are_started_and_stopped_from_the_menu(inspect):
    screen = inspect([row(1, GOLD, MINE)])
    screen.press("c")
    wait_line(screen, "classifier", "to compare with", "start")
    recommended = [line for line in screen.lines if "recommended" in line]
    assert [("lexical" in line, "verifier" in line) for line in recommended] == [(True, False), (False, True)]
    assert "ranker" not in screen.text
    screen.type("exec:Oslo\r")
    wait_line(screen, "▸4 exec:Oslo", "F1 0.67")
    wait_flagged(screen, "Oslo")
    screen.type("x2x")
    screen.wait_for("mine is hidden")
    assert "exec:Oslo" not in screen.text
    screen.type("cmine\r")
    screen.wait_for("▸2 mine")
    screen.type("canother\rlexicl\r")
    screen.wait_for('did you mean "lexical"')


def test_any_person_can_be_the_reference(inspect):
    screen = inspect([row(1, GOLD, verdict("a1", "today"))], "exec:today")
    wait_line(screen, "exec:today", "F1 0.00")
    screen.type("Ra1\r")
    wait_line(screen, "1 a1", "reference")
    wait_line(screen, "exec:today", "F1 1.00")


def test_the_next_items_are_prefetched_and_a_slow_one_is_cancelled(assay, inspect):
    screen = inspect([row(1, GOLD), row(2, output="A glacier"), row(3, GOLD)], "exec:Nine")
    log = assay.folder / "asked.txt"
    screen.wait_until(lambda _: log.exists() and "Nine o2" in log.read_text(), "the prefetch")
    screen.press("n", "n")
    screen.wait_for("3 of 3")
    wait_line(screen, "exec:Nine", "F1 0.67")
    assert log.read_text().splitlines() == ["Nine o1", "Nine o2", "Nine o3"]


def test_workers_give_way_to_the_screen(inspect):
    screen = inspect([row(1, GOLD)])
    wait_line(screen, "lexical", "F1")
    parent = screen.process.pid
    (worker,) = map(int, Path(f"/proc/{parent}/task/{parent}/children").read_text().split())
    assert os.getpriority(os.PRIO_PROCESS, worker) == min(os.getpriority(os.PRIO_PROCESS, parent) + 10, 19)


def test_an_option_goes_to_the_scorers_that_take_it(assay, launch):
    study = assay.study([row(1, GOLD)])
    program = """exec:read -r line; echo '{"error": "'$ASSAY_OPTION_THRESHOLD$ASSAY_OPTION_UNIT'"}'"""
    flags = ["--scorer=lexical", f"--scorer={program}", "--option=threshold=0", "--option=unit=km"]
    screen = launch("open", study, *flags)
    screen.wait_for("o1")
    screen.press("Enter")
    screen.wait_for("failed: 0km")
    wait_line(screen, "lexical", "F1 0.00")


def test_a_scorer_with_options_runs_beside_its_stored_verdict(assay, launch):
    study = assay.study([row(1, GOLD)])
    assay.run("score", study, "lexical", "--option=threshold=1")
    screen = launch("open", study, "--scorer=lexical", "--option=threshold=0")
    screen.wait_for("o1")
    screen.press("Enter")
    wait_line(screen, "lexical (live)", "F1 0.00")
    wait_line(screen, "2 lexical ", "F1 0.47")


def test_resting_on_a_word_gives_its_exact_support(assay, inspect):
    # Any encoder will do, once it has a mask token.
    tokenizer = shutil.copytree(FOLDER / "detector", assay.folder / "tiny") / "tokenizer.json"
    tokenizer.write_text(tokenizer.read_text().replace("[PAD]", "[MASK]"))
    item = {"id": "o1", "source": "Two ships left port. The ferry stayed.", "output": OUTPUT}
    reply = assay.run("worker", "masked:tiny", *AS_IS, "--option=mode=exact", stdin=json.dumps(item) + "\n")
    words = json.loads(reply.stdout)["words"]
    assert len(words) == len(SUPPORTS)
    screen = inspect([item], "masked:tiny", flags=AS_IS)
    screen.press("Home")
    for word in words[:3]:
        screen.wait_runs([item["output"][word["start"] : word["end"]]], reverse=True)
        label = "exact ◆" if word["support"] < 0.68 else "exact"
        wait_line(screen, f"{label:9}{word['support']:.2f}")
        screen.press("Right")


def test_a_threshold_moves_the_highlights_and_the_curves(inspect):
    screen = inspect([row(1, GOLD, MINE), row(2, verdict("gold", "today"), MINE), row(3, MINE)], "exec:left")
    screen.press("2")
    screen.press("t")
    screen.wait_for("2 items ")
    wait_line(screen, "own spans")
    wait_flagged(screen, "Nine")
    # Its own spans are those of any threshold from 0.11 to 0.29.
    screen.press("}")
    screen.wait_for("mine <0.30")
    wait_flagged(screen, "Nine", "today")
    screen.wait_for("◆ below 0.30")
    screen.press("}")
    wait_flagged(screen, "Nine", "Oslo today")
    # 8 of 14 flagged characters here, and 8 + 5 of 28 in the two items.
    wait_line(screen, "precision 0.57", "precision 0.46")
    wait_line(screen, "recall    1.00")
    wait_line(screen, "mine <0.31", "F1 0.73")
    assert any("⠁" <= char <= "⣿" for char in screen.text)
    screen.press("n")
    wait_line(screen, "mine <0.31", "F1 0.53")
    screen.press("0")
    wait_flagged(screen, "Nine")
    screen.press("3", "+")
    screen.wait_for("exec:left gives no support for each word")


def test_spans_that_a_threshold_joins_keep_their_own_labels(inspect):
    spans = [at("Oslo", label="conflict"), at("today", label="baseless")]
    screen = inspect([row(1, GOLD, MINE | {"spans": spans})], "exec:left")
    screen.press("2")
    screen.press("+", "End")
    wait_flagged(screen, "Nine", "Oslo today")
    wait_line(screen, "mine <", "baseless 0.29")


def test_the_curve_of_a_live_scorer_grows_with_the_items_seen(inspect):
    screen = inspect([row(number, GOLD) for number in range(5)])
    screen.press("t")
    for number in range(1, 6):
        screen.wait_for(f"{number} of 5")
        wait_line(screen, "lexical", "F1")
        screen.press("n")
    screen.wait_for("5 items ")


def test_every_scorer_responds_to_a_scratch_edit_and_nothing_is_stored(assay, inspect):
    screen = inspect([row(1, GOLD), row(2)], "exec:Nine", "exec:Oslo")
    before = assay.run("export", "s.assay").stdout
    screen.press("e", "Ctrl-U")
    screen.type("Två\r")
    screen.wait_for("Två ships left")
    screen.wait_for("scratch copy, not stored")
    wait_line(screen, "exec:Nine", "0 spans")
    wait_line(screen, "exec:Oslo", "1 span")
    assert "gold" not in screen.text
    screen.press("Tab", "E")
    screen.type(" From Oslo.\r")
    wait_line(screen, "exec:Oslo", "0 spans")
    screen.press("u")
    wait_line(screen, "exec:Oslo", "1 span")
    screen.press("n", "p")
    wait_line(screen, "exec:Nine", "F1 0.67")
    assert assay.run("export", "s.assay").stdout == before


def test_a_stored_scorer_is_asked_about_a_scratch_copy(assay, launch):
    study = assay.study([row(1, output="Two ships left port 1.")])
    assay.run("score", study, "lexical")
    screen = launch("open", study)
    screen.wait_for("o1")
    screen.press("Enter", "End", "e")
    screen.type("987\r")
    wait_line(screen, "lexical", "1 span")


def test_the_most_disputed_items_are_queued(assay, inspect):
    rows = [row(1, MINE), row(2, verdict("mine", "ships", "today")), row(3, verdict("mine"))]
    screen = inspect(rows, "exec:Nine")
    for number in 1, 2, 3:
        screen.wait_for(f"{number} of 3")
        wait_line(screen, "exec:Nine", "1 span")
        screen.press("n")
    screen.press("Q")
    screen.wait_for("mine, exec:Nine disagree most")
    screen.type("\r")
    screen.wait_for("Plan for spans: 2 items (2 queued by disagreement)")
    lines = map(json.loads, assay.run("export", "s.assay").stdout.splitlines())
    (plan,) = [line for line in lines if line.get("record") == "plan"]
    assert [entry["id"] for entry in plan.get("body", plan)["entries"]] == ["o2", "o3"]


def test_a_missing_model_is_downloaded_after_asking_while_keys_work(assay, inspect, serve):
    hub, may_finish = Hub(), threading.Event()
    hub.files = {path.name: path.read_bytes() for path in (FOLDER / "detector").iterdir()}
    hub.mishaps = [lambda: may_finish.wait(60) and {}]
    server = serve(hub)
    assay.env["HF_ENDPOINT"] = server.url
    screen = inspect([row(1, GOLD), row(2, GOLD)])
    screen.type(f"canother\rclassifier:{NAME}\r")
    wait_line(screen, "Download", NAME)
    screen.press("Down", "Enter")
    screen.wait_gone("Download")
    assert not server.requests
    screen.type(f"canother\rclassifier:{NAME}\r\r")
    wait_line(screen, f"classifier:{NAME}", "downloading")
    screen.press("n")
    screen.wait_for("2 of 2")
    may_finish.set()
    wait_line(screen, f"▸3 classifier:{NAME}", "F1")


def test_a_scorer_offers_its_default_model_and_then_runs(assay, inspect, serve):
    hub = Hub()
    hub.files = {path.name: path.read_bytes() for path in copy_model(assay, "three-way").iterdir()}
    assay.env["HF_ENDPOINT"] = serve(hub).url
    screen = inspect([row(1, GOLD)])
    screen.type("cfused\r")
    screen.wait_for("fused needs a model")
    wait_line(screen, "Download", VERIFIER_MODEL)
    screen.press("Down", "Enter")
    screen.wait_gone("Download")
    screen.type("cnli\r")
    screen.wait_for("nli needs a model")
    wait_line(screen, "Download", VERIFIER_MODEL)
    screen.press("Enter")
    wait_line(screen, "▸3 nli", "F1")


def test_a_long_failure_is_given_in_full_below_the_strip(inspect):
    reason = "this takes many words to tell, " * 3 + "and the cause comes last"
    screen = inspect([row(1, GOLD)], f"""exec:read -r line; echo '{{"error": "{reason}"}}'""", cols=80)
    screen.wait_for("failed: this takes")
    screen.press("2")
    screen.wait_for("comes last")


def test_a_failed_download_says_why_and_can_be_tried_again(assay, inspect, serve):
    hub = Hub()
    hub.files = {path.name: path.read_bytes() for path in (FOLDER / "detector").iterdir()}
    hub.mishaps = [{"status": 404}]
    assay.env["HF_ENDPOINT"] = serve(hub).url
    screen = inspect([row(1, GOLD)])
    screen.type(f"canother\rclassifier:{NAME}\r\r")
    wait_line(screen, f"classifier:{NAME}", "failed: the download stopped")
    screen.press("r")
    wait_line(screen, f"classifier:{NAME}", "F1")


def test_the_curves_fit_any_size(inspect):
    screen = inspect([row(1, GOLD, MINE)])
    screen.press("+")
    for rows, cols in (5, 10), (18, 20), (24, 45), (60, 200), (24, 80):
        screen.resize(rows, cols)
    screen.wait_for("Nine ships left")
    screen.wait_for("best F1")


def test_the_scorer_that_was_asked_for_is_compared_though_many_are_stored(inspect):
    stored = [verdict(f"r{number}", "Nine") for number in range(9)]
    screen = inspect([row(1, GOLD, *stored)], "exec:ships", cols=80)
    wait_line(screen, "▸", "exec:ships")


def test_a_narrow_list_keeps_the_main_raters_and_counts_the_rest(assay, launch):
    names = [
        "claims",
        "detector1",
        "detector2",
        "detector3",
        "detector4",
        "fused",
        "lexical",
        "nli",
        "support",
        "verifier",
    ]
    scorers = [verdict(name, "Nine", origin="machine") for name in names]
    screen = launch("open", assay.study([row(1, GOLD, verdict("zoe"), *scorers)]), cols=80, rows=24)
    wait_line(screen, "gold", "lexical", "verifier", "zoe")
    titles = next(line for line in screen.lines if "lexical" in line)
    wait_line(screen, f"{sum(name not in titles for name in names)} raters not shown")
