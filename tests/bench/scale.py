"""Screens, keys, saves and filters, at a thousand outputs and at a million, and saves beside an import."""

import json
import os
import statistics
import subprocess
import time
from collections import Counter
from contextlib import ExitStack
from functools import partial
from itertools import count, islice

from support.assay import BUILD
from support.generated import write_outputs

from bench._timing import LEGEND, TimedSession, import_afresh, mean, median, take_turns

SIZES = (1000, int(os.environ.get("ASSAY_BENCH_ITEMS", 1_000_000)))
STUDIES = [f"{size}.assay" for size in SIZES]
TASK = ("--as", "a1", "--task", "spans")
# A filter has to pass over the whole study to find this one.
LAST = {
    "id": "last",
    "lang": "en",
    "source": "A quokka sleeps.",
    "output": "A zebra sleeps.",
    "meta": {"model": "rare"},
    "verdicts": [{"rater": "mine", "score": 2, "spans": [{"start": 2, "end": 7, "label": "animal"}]}],
}
A_ROW, NO_ROW = "▸", "No item matches"


def make_studies(assay):
    costs = []
    for size in SIZES[0], SIZES[1] // 10, SIZES[1]:
        rows = write_outputs(assay.folder / "rows.jsonl", size - 1, second_rater="mine")
        with open(rows, "a") as file:
            print(json.dumps(LAST), file=file)
        os.sync()
        runs = 1 if size == SIZES[1] else 5
        costs.append(mean(import_afresh(assay, f"{size}.assay", rows) for _ in range(runs)))
        rows.unlink()
        print(f"  {size:,} outputs are imported in {costs[-1]} and {costs[-1].megabytes:.0f} MB", flush=True)
    print(f"  the last takes {costs[2].over(costs[1])} the time of the one before")
    os.sync()


def compare(name, costs):
    small, large = map(median, costs)
    print(f"  {name:<44}{small!s:>22}{large!s:>22}  {large.over(small)}", flush=True)


def first_screens(assay):
    def opening(study, *arguments, text):
        with TimedSession(assay, study, *arguments, text=text) as session:
            return session.opening

    for name, arguments, text in ("list", (), "o9 "), ("task", TASK, "item 1 of"):
        contestants = [partial(opening, study, *arguments, text=text) for study in STUDIES]
        compare(f"first screen of the {name}", take_turns(15, *contestants))


def open_both(stack, assay, *arguments, text):
    sessions = [stack.enter_context(TimedSession(assay, s, *arguments, text=text)) for s in STUDIES]
    for session in sessions:
        session.settle()
    return sessions


def next_items(assay):
    def stepper(session, key, first=2):
        numbers = count(first)
        return lambda: session.answer(key, f" {next(numbers)} of ")

    with ExitStack() as stack:
        sessions = open_both(stack, assay, text="o9 ")
        for session in sessions:
            session.answer("Enter", " 1 of ")
        compare("next item in the inspector", take_turns(100, *(stepper(s, "n") for s in sessions)))
    with ExitStack() as stack:
        sessions = open_both(stack, assay, "--as", "a3", "--task", "spans", text="item 1 of")
        compare("next item in the task", take_turns(100, *(stepper(s, "n") for s in sessions)))
        compare("a save and the next item", take_turns(100, *(stepper(s, "0", 102) for s in sessions)))
    with TimedSession(assay, STUDIES[1], *TASK, text="item 1 of") as session:
        (early,) = take_turns(20, stepper(session, "n"))
    print(f"  the slowest of 20 keys while the large task is still counted: {max(early)}")


def filters(assay):
    outputs = [item["output"].lower().split() for item in islice(assay.items(STUDIES[0]), 500)]
    common = Counter(word for words in outputs for word in words).most_common(1)[0][0]
    queries = [
        ("the commonest word", common, A_ROW),
        ("a word of the last output", "zebra", "▸last"),
        ("a word of the last source", "quokka", "▸last"),
        ("a phrase", f'"{" ".join(outputs[0][:3])}"', A_ROW),
        ("a phrase of the last output", '"zebra sleeps"', "▸last"),
        ("a word's first three letters", f"{outputs[0][0][:3]}*", A_ROW),
        ("the commonest word's first letter", f"{common[0]}*", A_ROW),
        ("a phrase that ends in that letter", f'"{outputs[0][0]} {common[0]}"*', A_ROW),
        ("the start of a word of the last output", "zeb*", "▸last"),
        ("", "model:m3", A_ROW),
        ("", "model:rare", "▸last"),
        ("", "label:gold=conflict", A_ROW),
        ("", "missed:mine", A_ROW),
        ("", "is:todo", A_ROW),
        ("a word that no text has", "unicorn", NO_ROW),
        ("", "model:m1 model:m2", NO_ROW),
        ("", "missed:mine zebra", NO_ROW),
        ("", "is:flagged", NO_ROW),
        ("a label that no verdict has", "label:gold=other", NO_ROW),
        ("a label of the last output", "label:mine=animal", "▸last"),
        ("a label that only another rater gave", "label:gold=animal", NO_ROW),
        ("", "score:mine>0.5", A_ROW),
        ("a score of the last output", "score:mine>1.5", "▸last"),
        ("a score that no verdict has", "score:mine<-1", NO_ROW),
    ]

    def first_rows(session, query, text):
        session.answer("/", "Filter")
        session.type(query)
        session.settle()
        cost = session.answer("Enter", f"· {query} ", text)
        session.answer("Esc", "▸o0 ")
        return cost

    print("  a filter's first rows, or the news that there are none (the target is 100 ms):")
    with ExitStack() as stack:
        sessions = open_both(stack, assay, text="o9 ")
        for name, query, text in queries:
            compare(
                f"  {name or query}", take_turns(3, *(partial(first_rows, s, query, text) for s in sessions))
            )
        sessions[1].settle()
        opening, closing = sessions[1].answer("c", "outputs by"), sessions[1].answer("q", "Enter open")
        print(
            f"  opening the large list's counts by a field: {opening}; a key while they are made: {closing}"
        )


def save_ms(assay, study, person, meanwhile):
    """The times of the saves that one person makes, twenty a second, while `meanwhile` runs."""
    log = assay.folder / "saves.txt"
    with open(log, "w") as file:
        saver = subprocess.Popen(
            [BUILD / "tests/drivers/saver", study, person, "0.05"], cwd=assay.folder, stdout=file
        )
        meanwhile()
        saver.terminate()
        assert saver.wait() == 0
    return [1000 * float(line.split()[1]) for line in log.read_text().splitlines()]


def saves(assay):
    contestants = [partial(save_ms, assay, study, "a2", partial(time.sleep, 1)) for study in STUDIES]
    small, large = (statistics.median(sum(times, [])) for times in take_turns(3, *contestants))
    print(f"  {'a save alone':<44}{small:>19.2f} ms{large:>19.2f} ms  {large / small:.2f}x", flush=True)


def saves_beside_import(assay):
    rows = write_outputs(assay.folder / "rows.jsonl", SIZES[1] // 4, prefix="p", seed=2)
    beside = save_ms(assay, STUDIES[1], "a4", lambda: assay.run("import", STUDIES[1], rows))
    print(
        f"  {len(beside)} saves beside an import of {rows.stat().st_size / 1e6:.0f} MB: "
        f"median {statistics.median(beside):.0f} ms, slowest {max(beside):.0f} ms"
    )


def run(assay):
    print(LEGEND)
    make_studies(assay)
    print(f"  {'medians; the target is 1.5x':<44}{SIZES[0]:>22,}{SIZES[1]:>22,}")
    for part in first_screens, next_items, saves, filters, saves_beside_import:
        part(assay)
