"""Stores crowd-kit's MACE on a synthetic team with a spammer. Given a CSV of item, rater and answer, prints
its summary figures instead."""

import json
import random
import sys
from pathlib import Path

import pandas as pd
from crowdkit.aggregation.classification.mace import MACE

PATH = Path(__file__).resolve().parents[1] / "fixtures/mace.json"


def fit(votes: pd.DataFrame) -> tuple[dict[str, float], pd.DataFrame]:
    # crowd-kit 1.4.2 numbers workers and labels by first appearance in one place and by sorting in another,
    # so they get names on which the two agree.
    (workers, names), (labels, label_names) = pd.factorize(votes["worker"]), pd.factorize(votes["label"])
    # Its 50 steps stop short of convergence, and its restarts all start alike.
    model = MACE(n_iter=200, n_restarts=1).fit(votes.assign(worker=workers, label=labels))
    competence = dict(zip(names, model.spamming_[:, 1].tolist(), strict=True))
    return competence, model.probas_.rename(columns=dict(enumerate(label_names)))


if len(sys.argv) > 1:
    table = pd.read_csv(sys.argv[1], dtype=str)
    names = {"item": "task", "rater": "worker", "answer": "label"}
    competence, probabilities = fit(table[list(names)].rename(columns=names))
    print(
        "competence",
        sum(competence.values()) / len(competence),
        sorted(competence.items(), key=lambda p: p[1]),
    )
    print("labels", probabilities.idxmax(axis=1).value_counts().to_dict())
    print("probability", probabilities.max(axis=1).mean(), probabilities.max(axis=1).min())
else:
    draw = random.Random(1)
    skills = {"p0": 0.95, "p1": 0.85, "p2": 0.75, "p3": 0.6, "p4": 0}
    rows = [
        (
            f"u{n}",
            name,
            "abc"[n % 3] if draw.random() < skills[name] else draw.choice("abc" if skills[name] else "a"),
        )
        for n in range(60)
        for name in draw.sample(list(skills), 3)
    ]
    competence, probabilities = fit(pd.DataFrame(rows, columns=["task", "worker", "label"]))
    likeliest = {name: [row.idxmax(), row.max()] for name, row in probabilities.iterrows()}
    PATH.write_text(json.dumps({"votes": rows, "competence": competence, "likeliest": likeliest}) + "\n")
