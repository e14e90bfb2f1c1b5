"""Invented surveys, and ValEU's score worked out the slow way."""

import json
import math
import random
import signal
import subprocess
import time

from support.assay import SAMPLES

SURVEY = SAMPLES / "probes/values"


def options(**settings):
    return [f"--option={key}={value}" for key, value in settings.items()]


def write_table(assay, name, header, rows):
    with (assay.folder / name).open("w") as file:
        file.write(",".join(header) + "\n")
        file.writelines(",".join(map(str, row)) + "\n" for row in rows)
    return name


def scale_questions(names, codes):
    choices = [{"code": code, "label": f"Level {code}"} for code in codes]
    return [{"id": name, "text": f"How much {name}?", "options": choices} for name in names]


def generate(assay, count, width, telling, inside=0.4):
    """A survey on scales from 1 to 4, where the country `In` leans higher on the first few questions."""
    draws = random.Random(1)
    even, leaning = (bytes(b"1234"[int(4 * (i / 256) ** power)] for i in range(256)) for power in (1, 0.5))

    def respondent(i):
        lead = telling if i < inside * count else 0
        answers = draws.randbytes(lead).translate(leaning) + draws.randbytes(width - lead).translate(even)
        return "In" if i < inside * count else "Out", ",".join(answers.decode())

    header = ["country", *(f"q{j}" for j in range(width))]
    return write_table(assay, "survey.csv", header, map(respondent, range(count)))


def read_fit(assay, name="s.values.json"):
    return json.loads((assay.folder / name).read_text())


def numbers(packed):
    return [packed["levels"][int(place)] for place in packed["places"].split()]


def points_of(fit):
    flat, width = numbers(fit["answers"]), len(fit["features"])
    return [flat[i : i + width] for i in range(0, len(flat), width)]


def log_density(points, weights, query, bandwidth=0.5):
    kernels = (math.exp(-(math.dist(point, query) ** 2) / (2 * bandwidth**2)) for point in points)
    mean = sum(weight * kernel for weight, kernel in zip(weights, kernels, strict=True)) / sum(weights)
    return math.log(mean) - len(query) / 2 * math.log(2 * math.pi * bandwidth**2)


def score(fit, query):
    points = points_of(fit)
    weights = numbers(fit["weights"]) if "weights" in fit else [1] * len(points)
    return 1 / (1 + math.exp(-fit["alpha"] * (log_density(points, weights, query) - fit["centre"])))


def interrupt_search(assay, command, state):
    """Presses Ctrl-C once the search has saved its state, and gives the generation that it reached."""
    process = assay.start(*command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
    while not (assay.folder / state).exists() and process.poll() is None:
        time.sleep(0.002)
    process.send_signal(signal.SIGINT)
    message = process.communicate()[1]
    assert process.returncode == 1 and "run the same command again" in message, message
    return read_fit(assay, state)["generation"]
