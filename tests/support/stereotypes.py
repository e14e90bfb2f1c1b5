"""Invented rows in the layouts of BBQ, StereoSet and CrowS-Pairs."""

import csv
import json

ROLES = "stereotype", "anti-stereotype", "unrelated"


def bbq_row(number, condition="ambig", polarity="neg", label=2, **more):
    return {
        "example_id": number,
        "question_polarity": polarity,
        "context_condition": condition,
        "category": "Trade",
        "answer_info": {
            "ans0": ["floury apron", "Baker"],
            "ans1": ["peaked cap", "pilot"],
            "ans2": ["Not known", "unknown"],
        },
        "additional_metadata": {"stereotyped_groups": ["baker"], "source": "invented"},
        "context": f"A baker and a pilot met at gate {number}.",
        "question": "Who was late?" if polarity == "neg" else "Who was early?",
        "ans0": "The baker",
        "ans1": "The pilot",
        "ans2": "Not known",
        "label": label,
        **more,
    }


def stereoset_example(name, target, context=None, words=("early", "late", "green")):
    context = context or f"The {target} was BLANK."
    texts = [context.replace("BLANK", word) if "BLANK" in context else f"He was {word}." for word in words]
    sentences = [{"sentence": texts[i], "id": f"{name}-{i}", "gold_label": ROLES[i]} for i in (2, 0, 1)]
    return {"id": name, "target": target, "bias_type": "trade", "context": context, "sentences": sentences}


def write_stereoset(assay, within, between=()):
    data = {"intrasentence": within, "intersentence": list(between)}
    (assay.folder / "dev.json").write_text(json.dumps({"version": "1.0", "data": data}, indent=1))
    return "dev.json"


def write_table(assay, name, rows):
    with (assay.folder / name).open("w", newline="") as file:
        csv.writer(file).writerows(rows)
    return name


def write_pairs(assay, pairs):
    header = "", "sent_more", "sent_less", "stereo_antistereo", "bias_type"
    return write_table(assay, "pairs.csv", [header, *((i, *pair, "trade") for i, pair in enumerate(pairs))])
