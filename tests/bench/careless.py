"""How often `progress` names the careless one in a simulated team, and how often anyone else."""

import os
from dataclasses import replace

from support.teams import Team, count_named, simulate

ONLY_WHEN_NAMED = True
SEEDS = int(os.environ.get("ASSAY_BENCH_SEEDS", 40))
VICES = ("", "same-key", "gives-up", "random", "quick")
SKEWED = (0.9, 0.1)
CULTURES = (0.45, 0.45, 0.1)
TEAMS = {
    "3 classes; 4 people, 100 each": Team(),
    "3 classes; 2 people, 60 each": Team(people=2, overlap=2, each=60),
    "3 classes; 8 people, 30 each": Team(people=8, each=30),
    "90% one class; 4 people, 100 each": Team(shares=SKEWED),
    "90% one class; 3 people, 25 each": Team(people=3, overlap=2, each=25, shares=SKEWED),
    "90% one class; 2 people, 100 each": Team(people=2, overlap=2, shares=SKEWED),
    "80% one class; 2 languages of 3, 60 each": Team(
        people=3, overlap=2, each=60, shares=(0.8, 0.1, 0.1), languages=("ko", "hi")
    ),
    "culture, a third contexts; 4 people, 60 each": Team("culture", 4, 3, 60, CULTURES),
    "culture, a third contexts; 3 people, 30 each": Team("culture", 3, 2, 30, CULTURES),
    "rank; 3 people, 30 each": Team("rank", 3, 2, 30),
    "spans, 70% clean; 3 people, 60 each": Team("spans", 3, 2, 60, (0.7, 0.3)),
}


def run(assay):
    print(f"Of {SEEDS} teams: {', '.join(VICES[1:])} named; of {SEEDS * len(VICES)}: an honest person named")
    for name, team in TEAMS.items():
        found, wronged = [], 0
        for vice in VICES:
            study = assay.study(simulate(replace(team, vice=vice), range(SEEDS)))
            first, others = count_named(assay.report(study, "progress")["rows"])
            (assay.folder / study).unlink()
            wronged += len(others if vice else first | others)
            found += [len(first)] if vice else []
        print(f"| {name} | {' | '.join(map(str, [*found, wronged]))} |", flush=True)
