"""One study from its plan to its published file: three people, two in the shared file and one by pack."""

import json
import re
from collections import Counter
from itertools import combinations

import pytest

PEOPLE = ["rater-x", "rater-y", "rater-z"]
FRUITS = ["apples", "pears", "plums"]
GOLD = [1, 2, 3]
SAMPLE, PRACTICE, CHECKS = 12, 1, 2


def question(number):
    return {
        "id": f"q{number}",
        "kind": "question",
        "question": f"What is in crate {number}?",
        "references": ["Fruit."],
        "candidates": [{"text": f"It holds {fruit}.", "model": f"albatross-{fruit}"} for fruit in FRUITS],
        "verdicts": [{"rater": "gold", "task": "rank", "ranks": GOLD}],
    }


def opinion(person, number):
    """The ranks that the person gives a question, however often and in whatever order it is shown."""
    if person == "rater-y" and number % 2:
        return [2, 1, 3]
    if person == "rater-z" and number % 3 == 0:
        return [1, 3, 2]
    return GOLD


def crate(screen):
    return int(re.search(r"crate (\d+)", screen.text)[1])


def rank_all(screen, person):
    """Answers one question at each step, and yields its number and whether it was practice."""
    screen.wait_for(f"{person} · saved")
    for turn in range(int(re.search(r"item 1 of (\d+)", screen.text)[1])):
        screen.wait_for(f"item {turn + 1} of")
        number, is_practice = crate(screen), "This one does not count" in screen.text
        shown = re.findall(r"It holds (\w+)", screen.text)
        best_first = [fruit for _, fruit in sorted(zip(opinion(person, number), FRUITS, strict=True))]
        screen.press(*(str(shown.index(fruit) + 1) for fruit in best_first[:2]), "Enter")
        if is_practice:
            screen.wait_for("✓ Right" if opinion(person, number) == GOLD else "✗ Not right")
            screen.press("Enter")
        yield number, is_practice
    screen.wait_for("All done")
    screen.press("q")
    assert screen.wait_exit() == 0
    assert b"albatross" not in screen.output


def orders(ranks):
    return [a < b for a, b in combinations(ranks, 2)]


def mean(values):
    values = list(values)
    return sum(values) / len(values)


def row_of(report, rater):
    return next(row for row in report["rows"] if row["rater"] == rater and row["group"] == "all")


def test_a_whole_study(assay, launch):
    study = assay.study([question(number) for number in range(20)])
    options = [f"practice={PRACTICE}", f"checks={CHECKS}", "repeats=0.25"]
    shares = ["--annotators", ",".join(PEOPLE), "--overlap", 2, "--sample", SAMPLE]
    assay.run("plan", study, "rank", *shares, *(f"--option={option}" for option in options))
    assay.run("pack", study, "--for", "rater-z", "-o", "z.assay")

    # All three are open at once, and take turns.
    screens = [launch("open", study, "--as", person, "--task", "rank") for person in PEOPLE[:2]]
    working = dict(zip(PEOPLE, map(rank_all, [*screens, launch("open", "z.assay")], PEOPLE), strict=True))
    turns = {person: [] for person in PEOPLE}
    while working:
        for person in list(working):
            if turn := next(working[person], None):
                turns[person].append(turn)
            else:
                del working[person]
    assert assay.verdicts(study, "rater-z") == []
    assay.run("merge", study, "z.assay")

    asked = {person: Counter(n for n, is_practice in turns[person] if not is_practice) for person in PEOPLE}
    answers = {n: [opinion(p, n) for p in PEOPLE if n in asked[p]] for n in set().union(*asked.values())}
    checks = [number for number, given in answers.items() if len(given) == 3]
    assert Counter(map(len, answers.values())) == {2: SAMPLE, 3: CHECKS}

    progress = assay.report(study, "progress")
    for person in PEOPLE:
        row = row_of(progress, person)
        assert row["share_done"] == 1
        assert (row["practice_n"], row["gold_n"]) == (PRACTICE, CHECKS)
        assert row["gold_accuracy"] == pytest.approx(mean(opinion(person, n) == GOLD for n in checks))
        assert row["repeat_n"] == asked[person].total() - len(asked[person]) > 0
        assert row["consistency"] == 1

    # A unit is a pair of candidates, and its value says which of them comes first.
    units = [values for given in answers.values() for values in zip(*map(orders, given), strict=True)]
    values = Counter(value for unit in units for value in unit)
    unlike = sum(2 * unit.count(True) * unit.count(False) / (len(unit) - 1) for unit in units)
    alpha = 1 - (values.total() - 1) * unlike / (2 * values[True] * values[False])
    agreement = row_of(assay.report(study, "agreement", "--task", "rank"), "all")
    assert agreement["alpha"] == pytest.approx(alpha, abs=1e-6)
    assert agreement["observed"] == pytest.approx(
        mean(mean(a == b for a, b in combinations(unit, 2)) for unit in units), abs=1e-6
    )

    # The lead always sides with the first card, and notes what it said.
    final = {number: given[0] for number, given in answers.items() if given.count(given[0]) == len(given)}
    agreed = len(final)
    assert 0 < agreed < len(answers)
    screen = launch("open", study, "--as", "lead", "--adjudicate")
    for turn in range(len(answers) - agreed):
        screen.wait_for(f"item {turn + 1} of {len(answers) - agreed}")
        assert f"{agreed} agreed" in screen.text
        places = {
            fruit: int(place) for place, fruit in re.findall(r"(?m)^│ (\d)\. . It holds (\w+)", screen.text)
        }
        final[crate(screen)] = [places[fruit] for fruit in FRUITS]
        assert final[crate(screen)] in answers[crate(screen)]
        screen.press("1")
    screen.wait_for("All done")
    screen.press("q")
    assert screen.wait_exit() == 0
    assert b"rater-" not in screen.output

    ranking = assay.report(study, "rank", "--ref", "adjudicated")
    for person in PEOPLE:
        pairs = [(opinion(person, number), final[number]) for number in asked[person]]
        row = row_of(ranking, person)
        assert row["n"] == len(pairs)
        assert row["p_at_1"] == pytest.approx(mean(a.index(1) == b.index(1) for a, b in pairs), abs=1e-6)
        tau = mean(1 if x == y else -1 for a, b in pairs for x, y in zip(orders(a), orders(b), strict=True))
        assert row["tau"] == pytest.approx(tau, abs=1e-6)

    exported = assay.items(study, "--rater", "adjudicated")
    assert {int(item["id"][1:]): v["ranks"] for item in exported for v in item.get("verdicts", [])} == final
    public = assay.export(study, "--pseudonymise")
    assert not re.search(r'rater-[xyz]|"lead"', json.dumps(public))
    again = row_of(assay.report(assay.study(public, "public.assay"), "agreement", "--task", "rank"), "all")
    assert again["alpha"] == pytest.approx(alpha, abs=1e-6)
