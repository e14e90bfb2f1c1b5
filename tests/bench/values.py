"""Scoring against scikit-learn, and selection at the size of the ValEU paper, on generated surveys."""

import json
import os
import pty
import random
import re
import resource
import subprocess
from pathlib import Path

from support.values import generate, interrupt_search, options, read_fit, scale_questions, write_table

ONLY_WHEN_NAMED = True
PYTHON = os.environ.get("ASSAY_REFERENCE_PYTHON", "python3")
VECTORS, RESPONDENTS, QUESTIONS = 1000, 60_000, 53
PAPER_RESPONDENTS, PAPER_FEATURES, TELLING = 156_658, 182, 53
GENERATIONS = 12
# scikit-learn answers one query at a time, so a part tells the time of the whole.
COMPARED = 100


def cpu_seconds(work):
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    result = work()
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before, result


def compare_scoring(assay):
    if subprocess.run([PYTHON, "-c", "import sklearn"], capture_output=True).returncode:
        print(f"  skipped: scoring needs `{PYTHON} -m pip install scikit-learn`, or ASSAY_REFERENCE_PYTHON")
        return
    names = [f"q{j}" for j in range(QUESTIONS)]
    assay.run("import", "k.assay", assay.write("q.jsonl", scale_questions(names, range(1, 5))))
    survey = generate(assay, RESPONDENTS, QUESTIONS, 10, inside=1)
    assay.run("train", "k.assay", "values", survey, *options(reference="In"))
    draws = random.Random(2)
    vectors = [[draws.randint(1, 4) for _ in names] for _ in range(VECTORS)]
    rows = (["compared" if i < COMPARED else "rest", *vector] for i, vector in enumerate(vectors))
    answers = write_table(assay, "answers.csv", ["model", *names], rows)
    assay.run("import", "k.assay", answers, "--format=valeu")
    seconds, report = cpu_seconds(lambda: assay.report("k.assay", "values"))
    assert [row["n"] for row in report["rows"][:2]] == [COMPARED, VECTORS - COMPARED]

    (assay.folder / "queries.json").write_text(
        json.dumps([[(c - 1) / 3 for c in row] for row in vectors[:COMPARED]])
    )
    command = [PYTHON, Path(__file__).with_name("_values_reference.py"), "k.values.json", "queries.json"]
    theirs = json.loads(subprocess.run(command, cwd=assay.folder, stdout=subprocess.PIPE, check=True).stdout)
    print(f"  {VECTORS:,} answer vectors against {RESPONDENTS:,} respondents and {QUESTIONS} questions")
    print(f"    assay report values, from start to end   {seconds:6.2f} CPU seconds")
    scaled = theirs["seconds"] * VECTORS / COMPARED
    print(
        f"    KernelDensity.score_samples alone        {scaled:6.2f} CPU seconds, scaled up from {COMPARED}"
    )
    difference = abs(theirs["score"] - report["rows"][0]["score"])
    print(f"    {scaled / seconds:.1f}x as quick; on those the means differ by {difference:.1e}", flush=True)


def on_terminal(assay, command):
    """All that the command writes to a terminal."""
    ours, theirs = pty.openpty()
    assay.env["TERM"] = "xterm"
    process = assay.start(*command, stdout=theirs, stderr=theirs)
    os.close(theirs)
    shown = b""
    try:
        while chunk := os.read(ours, 4096):
            shown += chunk
    except OSError:
        os.close(ours)
    assert process.wait() == 0, shown
    return shown.decode()


def select(assay):
    survey = generate(assay, PAPER_RESPONDENTS, PAPER_FEATURES, TELLING)

    def command(name, generations=GENERATIONS):
        settings = options(columns="q*", reference="In", select="yes", generations=generations)
        return "train", f"{name}.assay", "values", survey, *settings

    print(f"  selecting among {PAPER_FEATURES} features of {PAPER_RESPONDENTS:,} respondents, population 50")
    short, _ = cpu_seconds(lambda: assay.run(*command("short", 1)))
    whole, shown = cpu_seconds(lambda: on_terminal(assay, command("whole")))
    print(f"    {GENERATIONS} generations with reading and fitting: {whole:.1f} CPU seconds")
    print(f"    a further generation: {(whole - short) / (GENERATIONS - 1):.2f} CPU seconds")
    bars = re.findall(r"Selecting questions[^\r\n\x1b]*", shown)
    print(f"    progress was drawn {len(bars)} times, such as: {bars[len(bars) // 2]}")
    generation = interrupt_search(assay, command("resumed"), "resumed.values.json.search")
    assert f"going on from generation {generation}" in assay.run(*command("resumed")).stderr
    assert read_fit(assay, "resumed.values.json") == read_fit(assay, "whole.values.json")
    print(f"    interrupted at generation {generation} and run again, it gave the same fit")


def run(assay):
    compare_scoring(assay)
    select(assay)
