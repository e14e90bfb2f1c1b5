"""Made-up outputs in any number, for tests and benchmarks of size."""

import itertools
import json
import random


def write_outputs(path, count, *, prefix="o", seed=1, per_source=6, second_rater=None):
    """Writes `count` outputs of about 300 characters, with sources of about 1,000 and gold spans.

    A second rater marks every other output, and so misses half of gold's spans.
    """
    rng = random.Random(seed)
    words = ["".join(rng.choices("etaoinshrdlucmfw", k=rng.randint(2, 9))) for _ in range(30000)]
    weights = list(itertools.accumulate(1 / rank for rank in range(1, len(words) + 1)))
    sentences = [
        " ".join(rng.choices(words, cum_weights=weights, k=15)).capitalize() + "." for _ in range(20000)
    ]
    span = {"start": 4, "end": 19, "label": "conflict"}
    periods = {"gold": 3} | ({second_rater: 2} if second_rater else {})
    verdicts = [
        json.dumps(
            [
                {"rater": rater, "task": "spans", "spans": [] if number % period else [span]}
                | ({} if rater == "gold" else {"score": number / 6})
                for rater, period in periods.items()
            ]
        )
        for number in range(6)
    ]
    with open(path, "w") as file:
        for number in range(count):
            if number % per_source == 0:
                picked = rng.choices(sentences, k=10)
                source = " ".join(picked)
            output = " ".join([*rng.sample(picked, 2), rng.choice(sentences)])
            file.write(
                f'{{"id": "{prefix}{number}", "lang": "en", "source": "{source}", "output": "{output}", '
                f'"meta": {{"model": "m{number % 6}"}}, "verdicts": {verdicts[number % 6]}}}\n'
            )
    return path
