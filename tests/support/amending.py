"""A small labelled study for removals and renames, and what it shows."""

import json
import subprocess

LABELS = "poor", "fair", "good"


def label(rater, value, **more):
    return {"rater": rater, "task": "clarity", "label": value, **more}


def row(number, *verdicts, **more):
    text = f"The ferry sails at {number} and costs {number * 3} crowns."
    return {"id": f"o{number}", "source": "The ferry sails.", "output": text, "verdicts": [*verdicts], **more}


def marked(rater, name):
    return {"rater": rater, "task": "spans", "spans": [{"start": 4, "end": 9, "label": name}]}


def rated(numbers, raters=("ana", "bo")):
    """Rows with gold spans, and labels that depend only on the number and the rater."""
    return [
        row(
            n,
            marked("gold", "conflict" if n % 2 else "baseless"),
            *(label(r, LABELS[(n + n // 3 * len(r)) % 3]) for r in raters),
        )
        for n in numbers
    ]


def bring(assay, study, name, rows, *flags):
    return assay.run("import", study, assay.write(f"{name}.jsonl", rows), *flags)


def answers(assay, study):
    """The current labels as (id, rater, label), sorted."""
    items = assay.items(study, "--publish")
    return sorted(
        (i["id"], v["rater"], v["label"]) for i in items for v in i.get("verdicts", []) if "label" in v
    )


def state(assay, study):
    """All that a study publishes, whatever the order in which it came."""
    lines = []
    for line in assay.export(study, "--publish"):
        if "record" not in line:
            first = {"set": line.pop("set"), "meta": line.pop("meta", None)}
            line.pop("other_sets", None)
            others = line.pop("other_memberships", [])
            line["in"] = sorted(
                json.dumps([m["set"], m.get("meta")], sort_keys=True) for m in [first, *others]
            )
        lines.append(json.dumps(line, sort_keys=True))
    return sorted(lines)


def shown(assay, study):
    """What lists, filters and reports say, or how they fail."""
    commands = [
        ["list", study],
        ["list", study, "--where", "label:ana=good OR label:gold=conflict ferry"],
        ["list", study, "--where", "disagree:ana,bo"],
        ["list", study, "--where", "nosuchfield:1"],
        ["report", study, "rate", "--by", "set", "--format", "json"],
        ["report", study, "agreement", "--task", "clarity", "--format", "json"],
        ["report", study, "progress", "--format", "json"],
        ["export", study, "--format", "flat"],
    ]
    return [attempt(assay, *command)[1].replace(study, "STUDY") for command in commands]


def attempt(assay, *arguments):
    """Runs a command that may be refused, and returns whether it ran and what it printed."""
    process = assay.start(*arguments, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, encoding="utf-8")
    printed = process.communicate(timeout=60)[0]
    assert process.returncode in (0, 1, 2), printed
    return process.returncode == 0, printed
