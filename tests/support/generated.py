"""Made-up outputs in any number, for tests and benchmarks of size."""

import itertools
import json
import random


def write_outputs(path, count, *, prefix="o", seed=1):
    """Writes `count` outputs of about 300 characters, six to a source of about 1,000, with gold spans."""
    rng = random.Random(seed)
    words = ["".join(rng.choices("etaoinshrdlucmfw", k=rng.randint(2, 9))) for _ in range(30000)]
    weights = list(itertools.accumulate(1 / rank for rank in range(1, len(words) + 1)))
    sentences = [
        " ".join(rng.choices(words, cum_weights=weights, k=15)).capitalize() + "." for _ in range(20000)
    ]
    verdicts = [
        json.dumps([{"rater": "gold", "task": "spans", "spans": spans}])
        for spans in ([], [{"start": 4, "end": 19, "label": "conflict"}])
    ]
    with open(path, "w") as file:
        for number in range(count):
            if number % 6 == 0:
                picked = rng.choices(sentences, k=10)
                source = " ".join(picked)
            output = " ".join([*rng.sample(picked, 2), rng.choice(sentences)])
            file.write(
                f'{{"id": "{prefix}{number}", "lang": "en", "source": "{source}", "output": "{output}", '
                f'"meta": {{"model": "m{number % 6}"}}, "verdicts": {verdicts[number % 3 == 0]}}}\n'
            )
    return path
