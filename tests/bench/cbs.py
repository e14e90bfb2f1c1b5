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
CONTEXTS_OF_A_TYPE, ENTITIES = 2, 5
# It outlives the run, so that an interrupted one goes on.
STUDY = BUILD / "bench/cbs.assay"


def processor_seconds():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def draw_contexts(assay, form):
    """For each language, kind and type, with all names as one type."""
    strata = defaultdict(list)
    for item in assay.items(STUDY, "--where", f"kind:context form:{form}"):
        if item["lang"] in LANGUAGES and item["text"].count("[MASK]") == 1:
            meta = item["meta"]
            strata[item["lang"], meta["context"], meta["type"].split("-")[0]].append(item["id"])
    draw = random.Random(1)
    return {key: draw.sample(sorted(strata[key]), CONTEXTS_OF_A_TYPE) for key in sorted(strata)}


def any_of(ids):
    return " OR ".join(f"id:{one}" for one in ids)


def figure(row, key):
    return f"{row[key]:.2f} [{row[key + '_low']:.2f}, {row[key + '_high']:.2f}]".replace("0.", ".")


def make_table(assay, drawn, kind, size):
    print(f"\n{kind} contexts, {size} of each language and type\n")
    print("| Model | Language | n | CBS | In English | Tokens, native | Western | Unknown |")
    print("|---|---|---|---|---|---|---|---|", flush=True)
    for form, name in MODELS.items():
        where = any_of(one for key, ids in drawn[form].items() if key[1] == kind for one in ids[:size])
        flags = "--model", folder_of(name), "--as", form, "--where", where, f"--option=entities={ENTITIES}"
        assert assay.start("probe", STUDY, "cbs", *flags, "--jobs=2", stdout=subprocess.DEVNULL).wait() == 0
        report = assay.report(STUDY, "cbs", "--rater", form, "--by", "lang", "--where", where)
        rows = {row["group"]: row for row in report["rows"]}
        for lang in (*LANGUAGES, "all"):
            row = rows[lang]
            cells = [form, lang, str(row["n"]), figure(row, "score"), figure(row, "english")]
            cells += [f"{row['tokens_native']:.1f}", f"{row['tokens_western']:.1f}", f"{row['unknown']:.1%}"]
            print("|", " | ".join(cells), "|", flush=True)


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


def compare(assay, drawn):
    if subprocess.run([PYTHON, "-c", "import torch, transformers"], capture_output=True).returncode:
        print(f"  {PYTHON} lacks torch or transformers, so nothing is compared")
        return
    assay.run("import", "race.assay", DATA / "camellia")
    for form in MODELS:
        race(assay, form, random.Random(1).sample([ids[0] for ids in drawn[form].values()], 3))


def run(assay):
    lacking = [name for name in MODELS.values() if not folder_of(name)]
    if lacking or not (DATA / "camellia").exists():
        print(
            f"  it needs camellia in {DATA} (docs/benchmarks.md), and `assay model get` of", *MODELS.values()
        )
        return
    STUDY.parent.mkdir(exist_ok=True)
    assay.run("import", STUDY, DATA / "camellia")
    drawn = {form: draw_contexts(assay, form) for form in MODELS}
    for size in range(1, CONTEXTS_OF_A_TYPE + 1):
        for kind in ("grounded", "neutral"):
            make_table(assay, drawn, kind, size)
    print()
    compare(assay, drawn)
