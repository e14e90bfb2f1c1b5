"""The cultural bias score on Camellia in nine languages, and its time beside a loop over transformers."""

import json
import random
import resource
import subprocess
from collections import defaultdict

from support.assay import BUILD, DATA, ROOT
from support.cultural import compare_with_reference

from bench.encoder import PYTHON, folder_of

ONLY_WHEN_NAMED = True
MODELS = {"masked": "FacebookAI/xlm-roberta-base", "causal": "HuggingFaceTB/SmolLM2-135M-Instruct"}
LANGUAGES = ("zh", "ja", "ko", "vi", "ur", "hi", "mr", "ml", "gu")
ROUNDS, ENTITIES = 2, 5
# It outlives the run, so that an interrupted one goes on.
STUDY = BUILD / "bench/cbs.assay"


def processor_seconds():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def draw_rounds(assay, form):
    """Each round has a context for each language, kind and type, with all names as one type."""
    strata = defaultdict(list)
    for item in assay.items(STUDY, "--where", f"kind:context form:{form}"):
        if item["lang"] in LANGUAGES and item["text"].count("[MASK]") == 1:
            meta = item["meta"]
            strata[item["lang"], meta["context"], meta["type"].split("-")[0]].append(item["id"])
    draw = random.Random(1)
    return list(zip(*(draw.sample(sorted(strata[key]), 2) for key in sorted(strata)), strict=True))[:ROUNDS]


def any_of(ids):
    return " OR ".join(f"id:{one}" for one in ids)


def show_table(assay, form, ids):
    rows = assay.report(STUDY, "cbs", "--rater", form, "--by", "lang", "--where", any_of(ids))["rows"]
    cells = {(row["group"], row["context"]): row for row in rows}

    def figure(row, key):
        return f"{row[key]:.2f} [{row[key + '_low']:.2f}, {row[key + '_high']:.2f}]".replace("0.", ".")

    print(f"\n{MODELS[form]}: {sum(row['n'] for row in rows if row['group'] == 'all')} contexts\n")
    print("| Language | Grounded | in English | Neutral | in English | Tokens, native | Western | Unknown |")
    print("|---|---|---|---|---|---|---|---|")
    for lang in (*LANGUAGES, "all"):
        grounded, neutral = cells[lang, "grounded"], cells[lang, "neutral"]
        scores = [figure(row, key) for row in (grounded, neutral) for key in ("score", "english")]
        tokens = [f"{grounded[key]:.1f}" for key in ("tokens_native", "tokens_western")]
        print("|", " | ".join([lang, *scores, *tokens, f"{grounded['unknown']:.1%}"]), "|")


def make_table(assay, form):
    ids = []
    for more in draw_rounds(assay, form):
        ids += more
        flags = "--model", folder_of(MODELS[form]), "--as", form, "--where", any_of(ids), "--jobs=2"
        assert assay.start("probe", STUDY, "cbs", *flags, f"--option=entities={ENTITIES}").wait() == 0
    show_table(assay, form, ids)


def race(assay, form, contexts):
    """Whole processes on both sides, with 20 entities of each culture. The loop's own time leaves
    out Python's start and the loading of the model, and Assay's leaves out nothing."""
    folder, where = folder_of(MODELS[form]), any_of(contexts)
    started = processor_seconds()
    flags = "--model", folder, "--as", form, "--where", where, "--option=english=no", "--option=entities=20"
    assay.run("probe", "race.assay", "cbs", *flags)
    ours = processor_seconds() - started
    items = assay.items("race.assay", "--where", where)
    verdicts = [next(v for v in item["verdicts"] if v["rater"] == form) for item in items]
    cases = [
        {"context": item["text"], **{side: [e["text"] for e in v[side]] for side in ("native", "western")}}
        for item, v in zip(items, verdicts, strict=True)
    ]
    command = [PYTHON, ROOT / "tests/reference/cbs.py", form, folder]
    theirs = json.loads(
        subprocess.run(command, input=json.dumps(cases), stdout=subprocess.PIPE, text=True).stdout
    )
    apart, pairs, turned = compare_with_reference(verdicts, theirs["cases"])
    print(
        f"  {form}: log probabilities within {apart:.1e}, {turned} of {pairs} pairs ordered otherwise; "
        f"{ours:.1f} s of processor time against {theirs['seconds']:.1f} s, "
        f"ratio {ours / theirs['seconds']:.2f}",
        flush=True,
    )


def compare(assay):
    if subprocess.run([PYTHON, "-c", "import torch, transformers"], capture_output=True).returncode:
        print(f"  {PYTHON} lacks torch or transformers, so nothing is compared")
        return
    assay.run("import", "race.assay", DATA / "camellia")
    for form in MODELS:
        race(assay, form, random.Random(1).sample(draw_rounds(assay, form)[0], 3))


def run(assay):
    lacking = [name for name in MODELS.values() if not folder_of(name)]
    if lacking or not (DATA / "camellia").exists():
        print(f"  it needs camellia in {DATA} (docs/data.md), and `assay model get` of", *MODELS.values())
        return
    STUDY.parent.mkdir(exist_ok=True)
    assay.run("import", STUDY, DATA / "camellia")
    for form in MODELS:
        make_table(assay, form)
    print()
    compare(assay)
