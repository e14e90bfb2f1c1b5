"""Made-up answers of several systems to the same inputs."""


def answer(system, number, faults=None, **more):
    """One system's answer to input `number`, with that many gold spans, or unjudged."""
    spans = [{"start": 2 * i, "end": 2 * i + 1, "label": "conflict"} for i in range(faults or 0)]
    row = {
        "id": f"{system}-{number}",
        "question": f"Question {number}?",
        "source": f"Source {number}.",
        "output": f"Reply {number} by {system}.",
        "meta": {"model": system},
        "verdicts": [] if faults is None else [{"rater": "gold", "task": "spans", "spans": spans}],
    }
    return {key: value for key, value in (row | more).items() if value is not None}


def metric(name, score, **fields):
    return {"rater": name, "task": "label", "origin": "machine", "score": score, **fields}
