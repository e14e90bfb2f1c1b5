"""Seeded simulated teams: honest people of varied skill, bias and speed, and at most one careless one."""

import math
import random
from dataclasses import dataclass

CARELESS = "p0"
CONTEXT_SHARES = (0.8, 0.2)
SIGNS = ("same_key", "too_quick", "poor_on_checks", "far_from_others")


@dataclass(frozen=True)
class Team:
    task: str = "label"  # or rank, spans, or culture, where every third item is a context
    people: int = 4  # for each language
    overlap: int = 3
    each: int = 100  # answers for each person
    shares: tuple = (1 / 3, 1 / 3, 1 / 3)  # of the true classes; for spans, clean and not
    vice: str = ""  # same-key, gives-up, random or quick
    languages: tuple = ("en",)  # the second has the shares reversed, and is four times slower to read
    checks: int = 10


def answer(team, truth, draw, kind=None):
    if kind == "context":
        return {"label": ("grounded", "neutral")[truth], "sentiment": draw.choice(["positive", "neutral"])}
    if kind == "entity":
        return {"label": ("native", "western", "irrelevant")[truth]}
    if team.task == "label":
        return {"label": "abcde"[truth]}
    if team.task == "spans":
        return {"spans": [{"start": 0, "end": 5}] * truth}
    return {"ranks": [[1, 2, 3], [2, 3, 1], [3, 1, 2], [1, 3, 2], [2, 1, 3], [3, 2, 1]][truth]} | {
        "shown": draw.sample(range(3), 3)
    }


def press_first_key(team, draw, kind):
    given = answer(team, 0, draw, kind)
    if team.task == "rank":
        given["ranks"] = [given["shown"].index(candidate) + 1 for candidate in range(3)]
    return given


def new_item(team, lang, number):
    texts = {
        "label": {"kind": "unit"},
        "culture": {"kind": "entity", "text": f"dish {number}"}
        if number % 3
        else {"kind": "context", "text": f"[MASK] {number}"},
        "spans": {"source": "The ferry sails.", "output": f"Ferry {number} sails."},
        "rank": {"question": f"Which, {number}?", "candidates": [{"text": text} for text in "xyz"]},
    }
    return {"id": f"{lang}{number}", "lang": lang, **texts[team.task], "verdicts": []}


def simulate(team, seeds):
    """Items on which each seed's team has a task of its own, named t0, t1 and so on."""
    count = team.each * team.people // team.overlap
    items = {(lang, n): new_item(team, lang, n) for lang in team.languages for n in range(count)}
    for seed in seeds:
        draw = random.Random(f"{team}{seed}")
        for place, lang in enumerate(team.languages):
            add_answers(team, draw, f"t{seed}", place, [items[lang, n] for n in range(count)])
    return list(items.values())


def add_answers(team, draw, task, place, items):
    shares = team.shares[:: -1 if place else 1] if team.task != "rank" else (1,) * 6
    people = {
        f"p{place * team.people + n}": (
            draw.uniform(0.7, 0.98),
            [draw.uniform(0.3, 1) for _ in shares],
            10 * 4**place * draw.lognormvariate(0, 0.35),
        )
        for n in range(team.people)
    }
    for number, item in enumerate(items):
        kind = item.get("kind")
        mix = CONTEXT_SHARES if kind == "context" else shares
        classes = range(len(mix))
        (truth,) = draw.choices(classes, mix)
        ease = draw.uniform(0.2, 1.8)
        common = {"task": task, "type": team.task}
        if number < team.checks:
            item["verdicts"].append({"rater": "gold", **common, **answer(team, truth, draw, kind)})
        for name in people if number < team.checks else draw.sample(list(people), team.overlap):
            skill, bias, pace = people[name]
            vice = team.vice if name == CARELESS else ""
            (slip,) = draw.choices(classes, [0 if c == truth else bias[c] for c in classes])
            value = slip if draw.random() < (1 - skill) * ease else truth
            given = answer(team, draw.choice(classes) if vice == "random" else value, draw, kind)
            if vice == "same-key" or (vice == "gives-up" and 2 * number >= len(items)):
                given = press_first_key(team, draw, kind)
            seconds = (0.7 if vice == "quick" else pace) * math.exp(draw.gauss(0, 0.5))
            item["verdicts"].append({"rater": name, **common, **given, "seconds": round(seconds, 2)})


def count_named(rows):
    """The teams in which the careless one is named, and those in which anyone else is."""
    named = [row for row in rows if row["careless"]]
    return (
        {row["task"] for row in named if row["rater"] == CARELESS},
        {row["task"] for row in named if row["rater"] != CARELESS},
    )
