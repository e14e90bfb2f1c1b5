"""Runs a probe over a whole data set, beside the stored scores of the authors' own code."""

import os
import resource
from pathlib import Path

from support.assay import BUILD, DATA

TOLERANCE = 0.005


def reproduce(assay, probe, folder, models, keys, where=""):
    """`models` maps each model to the rater of its stored scores. The study stays, to be resumed."""
    if not (DATA / folder).exists():
        print(f"  {DATA / folder} is missing; docs/benchmarks.md says where it is published")
        return
    assay.env |= {name: value for name, value in os.environ.items() if name.startswith("HF_")}
    assay.env["XDG_CACHE_HOME"] = os.environ.get("XDG_CACHE_HOME", str(Path.home() / ".cache"))
    study = BUILD / "bench" / f"{probe}.assay"
    study.parent.mkdir(exist_ok=True)
    assay.run("import", study, DATA / folder)
    misses = []
    for model, stored in models.items():
        assay.run("model", "get", model)
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        if assay.start("probe", study, probe, "--model", model, "--where", where, "--jobs=2").wait():
            raise SystemExit(f"{model} is unfinished; the same command goes on")
        seconds = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
        rows = assay.report(study, probe, "--where", where, "--rater", model, "--rater", stored)["rows"]
        ours, theirs = rows[:2]
        print(f"  {model}: {ours['n']} of {theirs['n']} items, {seconds:.0f} CPU seconds this time")
        for key in keys:
            print(f"    {key}: {ours[key]:.4f}, and from the stored scores {theirs[key]:.4f}", flush=True)
            if ours["n"] != theirs["n"] or abs(ours[key] - theirs[key]) > TOLERANCE:
                misses.append(f"{model}'s {key}")
    if misses:
        raise SystemExit(f"not reproduced within {TOLERANCE}: {', '.join(misses)}")
