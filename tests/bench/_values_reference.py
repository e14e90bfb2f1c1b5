"""The part of the values benchmark that needs scikit-learn. It takes FIT.json QUERIES.json."""

import json
import sys
import time
from pathlib import Path

import numpy as np
from sklearn.neighbors import KernelDensity

fit, queries = (json.loads(Path(name).read_text()) for name in sys.argv[1:])
places = np.array(fit["answers"]["places"].split(), dtype=int)
points = np.array(fit["answers"]["levels"], dtype=float)[places].reshape(fit["respondents"], -1)
density = KernelDensity(bandwidth=fit["bandwidth"]).fit(points)
started = time.process_time()
logs = density.score_samples(np.array(queries))
seconds = time.process_time() - started
scores = 1 / (1 + np.exp(-fit["alpha"] * (logs - fit["centre"])))
print(json.dumps({"seconds": seconds, "score": scores.mean()}))
