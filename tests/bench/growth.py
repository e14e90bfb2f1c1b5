"""What ten times the input costs: ten times the items, and one text that is ten times as long."""

import os
import random
import shutil
from functools import partial
from itertools import accumulate

from support.assay import BINARY
from support.generated import write_outputs

from bench._timing import LEGEND, TimedSession, import_afresh, mean, run_command

ITEMS = int(os.environ.get("ASSAY_BENCH_ITEMS", 10_000))
TEXT_BYTES = int(os.environ.get("ASSAY_BENCH_BYTES", 1_000_000))
ROUNDS, SMALL_RUNS, TARGET = 3, 5, 12

# Each is run on a new copy of the study that the row names.
ITEM_COMMANDS = [
    ("export", "s", "export copy.assay"),
    ("the HTML view", "s", "export copy.assay --format html"),
    ("list", "s", "list copy.assay"),
    ("list, filtered and sorted", "s", "list copy.assay --where missed:mine --sort text"),
    ("score lexical", "s", "score copy.assay lexical"),
    ("report spans", "s", "report copy.assay spans --by model"),
    ("report agreement", "s", "report copy.assay agreement --rater gold --rater mine"),
    ("plan", "s", "plan copy.assay spans --annotators a1,a2,a3 --overlap 2"),
    ("pack", "planned", "pack copy.assay --for a1 -o out.assay"),
    ("merge", "planned", "merge copy.assay {size}-pack.assay"),
    ("check", "s", "check copy.assay"),
]
TEXT_COMMANDS = [
    ("show", "s", "show copy.assay long"),
    ("the HTML view", "s", "export copy.assay --format html"),
    ("score lexical", "s", "score copy.assay lexical"),
]

LATIN, HAN = "etaoinshrdlucmfw", [chr(code) for code in range(0x4E00, 0x4E00 + 2500)]
# The letters, a word's least and greatest length, and what stands between words and between sentences.
SHAPES = {
    "prose": (LATIN, 2, 9, " ", ". "),
    "no full stops": (LATIN, 2, 9, " ", " "),
    "no spaces": (LATIN, 2, 9, "", ""),
    "Chinese": (HAN, 1, 3, "", "。"),
    "Chinese, no stops": (HAN, 1, 3, "", ""),
}


def take_turns(small, large):
    """A machine's pace drifts. A long run averages that out, so the short one is run more often."""
    rounds = [([small() for _ in range(SMALL_RUNS)], large()) for _ in range(ROUNDS)]
    return [cost for costs, _ in rounds for cost in costs], [cost for _, cost in rounds]


def compare(name, costs):
    small, large = map(mean, costs)
    verdict = "" if large.seconds <= TARGET * small.seconds else "  over the target"
    print(f"    {name:<28}{small!s:>22}{large!s:>22}  {large.over(small)}{verdict}", flush=True)


def run_on_copy(assay, size, study, command):
    (assay.folder / "out.assay").unlink(missing_ok=True)
    with open(shutil.copy(assay.folder / f"{size}-{study}.assay", assay.folder / "copy.assay")) as copy:
        os.fsync(copy.fileno())
    return run_command(assay, BINARY, *command.format(size=size).split())


def compare_imports(assay, sizes):
    contestants = [partial(import_afresh, assay, f"{size}-s.assay", f"{size}.jsonl") for size in sizes]
    compare("import", take_turns(*contestants))


def compare_commands(assay, sizes, commands):
    for name, study, command in commands:
        compare(name, take_turns(*(partial(run_on_copy, assay, s, study, command) for s in sizes)))


def make_answered_pack(assay, size):
    planned, pack = f"{size}-planned.assay", f"{size}-pack.assay"
    shutil.copy(assay.folder / f"{size}-s.assay", assay.folder / planned)
    assay.run("plan", planned, "spans", "--annotators", "a1,a2,a3", "--overlap", "2")
    assay.run("pack", planned, "--for", "a1", "-o", pack)
    verdicts = [{"rater": "a1", "task": "spans", "spans": [{"start": 4, "end": 19}]}]
    answers = [{"id": item["id"], "verdicts": verdicts} for item in assay.items(pack)]
    assay.run("import", pack, assay.write("answers.jsonl", answers))


def many_items(assay):
    sizes = ITEMS // 10, ITEMS
    print(f"  {'outputs':<30}{sizes[0]:>22,}{sizes[1]:>22,}")
    for size in sizes:
        write_outputs(assay.folder / f"{size}.jsonl", size, second_rater="mine")
    compare_imports(assay, sizes)
    for size in sizes:
        make_answered_pack(assay, size)
    compare_commands(assay, sizes, ITEM_COMMANDS)


def long_item(shape, size_byte):
    """Two in three sentences of the output are the source's. Two raters mark a span in 100 characters."""
    letters, shortest, longest, space, stop = SHAPES[shape]
    chance = random.Random(1)
    words = ["".join(chance.choices(letters, k=chance.randint(shortest, longest))) for _ in range(30000)]
    weights = list(accumulate(1 / rank for rank in range(1, len(words) + 1)))

    def new_sentence():
        sentence = space.join(chance.choices(words, cum_weights=weights, k=15))
        return (sentence.capitalize() if stop.strip() else sentence) + stop

    def fill(next_sentence):
        sentences, filled_byte = [], 0
        while filled_byte < size_byte:
            sentences.append(next_sentence())
            filled_byte += len(sentences[-1].encode())
        return sentences

    sentences = fill(new_sentence)
    source = "".join(sentences)
    output = "".join(fill(lambda: new_sentence() if chance.randrange(3) == 0 else chance.choice(sentences)))

    def verdict(rater, shift):
        starts = range(shift, min(len(source), len(output)) - 20, 100)
        ranges = [{"start": start, "end": start + 15} for start in starts]
        spans = [{**where, "label": "conflict", "evidence": [where]} for where in ranges]
        return {"rater": rater, "task": "spans", "spans": spans}

    return {
        "id": "long",
        "source": source,
        "output": output,
        "verdicts": [verdict("gold", 5), verdict("mine", 15)],
    }


def inspect(assay, shape, size):
    """The costs of opening the inspector, and of a key in it."""
    with TimedSession(assay, f"{size}-s.assay", text="long") as session:
        opening = session.answer("Enter", " 1 of ")
        while session.shows("scoring"):
            session.settle()
        # Within one word the cursor has nowhere to go, and a key that changes nothing gets no frame.
        moves = [] if shape == "no spaces" else ["Right", "]", "Down"]
        keys = [session.answer(key) for key in [*moves, "Tab", "Tab"] * 3]
    return session.opening, opening, mean(keys)


def long_text(assay, shape):
    sizes = TEXT_BYTES // 10, TEXT_BYTES
    print(f"  {shape + ', bytes':<30}{sizes[0]:>22,}{sizes[1]:>22,}")
    for size in sizes:
        assay.write(f"{size}.jsonl", [long_item(shape, size)])
    compare_imports(assay, sizes)
    compare_commands(assay, sizes, TEXT_COMMANDS)
    sessions = take_turns(*(partial(inspect, assay, shape, size) for size in sizes))
    for step, name in enumerate(["opening the list", "opening the inspector", "a key in the inspector"]):
        compare(name, [[costs[step] for costs in rounds] for rounds in sessions])


def run(assay):
    print(f"{LEGEND}; means of {ROUNDS * SMALL_RUNS} and {ROUNDS} runs; the target is {TARGET}x")
    many_items(assay)
    for shape in SHAPES:
        long_text(assay, shape)
