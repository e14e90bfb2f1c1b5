"""Stores scipy's Mann-Whitney p for seeded samples: small and large, with ties and without."""

import json
import random
from pathlib import Path

from scipy.stats import mannwhitneyu

PATH = Path(__file__).resolve().parents[1] / "fixtures/mann_whitney.json"
SIZES = [(1, 1), (1, 33), (1, 45), (3, 4), (4, 4), (8, 8), (8, 33), (9, 9), (33, 5), (13, 33), (33, 33)]

draw = random.Random(1)
cases = [([2, 2, 2], [2, 2])]
for m, n in SIZES:
    for spread, shift in [(5, 0), (5, 2), (1000, 0), (1000, 300), (1000, 2000)]:
        if spread == 5:
            values = draw.choices(range(spread), k=m + n)
        else:
            values, shift = draw.sample(range(spread), m + n), shift + 0.5
        cases.append((values[:m], [value + shift for value in values[m:]]))
lines = [json.dumps({"a": a, "b": b, "p": float(mannwhitneyu(a, b).pvalue)}) for a, b in cases]
PATH.write_text("[\n" + ",\n".join(lines) + "\n]\n")
