"""Whom `progress` points out, in simulated teams."""

from dataclasses import replace

import pytest
from support.teams import CARELESS, SIGNS, Team, count_named, simulate

SEEDS = range(2)


def rows_of(assay, team):
    return assay.report(assay.study(simulate(team, SEEDS)), "progress")["rows"]


@pytest.mark.parametrize(
    ("team", "sign"),
    [
        (Team(each=40, vice="same-key"), "same_key"),
        (Team(people=2, overlap=2, each=40, vice="same-key"), "same_key"),
        (Team(people=3, overlap=1, each=40, vice="same-key"), "same_key"),
        (Team(people=3, each=250, shares=(0.9, 0.1), vice="same-key"), "same_key"),
        (Team("culture", 4, 3, 60, (0.45, 0.45, 0.1), "same-key"), "same_key"),
        (Team("culture", 3, 3, 120, (0.45, 0.45, 0.1), "gives-up"), "same_key"),
        (Team("rank", 3, 2, 30, vice="same-key"), "same_key"),
        (Team("spans", 3, 3, 60, (0.6, 0.4), "same-key"), "same_key"),
        (
            Team(people=3, each=50, shares=(0.6, 0.3, 0.1), languages=("ko", "hi"), vice="same-key"),
            "same_key",
        ),
        (Team(people=3, each=80, vice="gives-up"), "same_key"),
        (Team(people=3, each=30, vice="quick"), "too_quick"),
        (Team("rank", 3, 3, 60, vice="random", checks=60), "poor_on_checks"),
        (Team("rank", 4, 4, 90, vice="random"), "far_from_others"),
    ],
)
def test_the_careless_one_is_named_and_nobody_else(assay, team, sign):
    rows = rows_of(assay, team)
    assert {(row["rater"], row["task"]) for row in rows if row[sign]} == {(CARELESS, f"t{s}") for s in SEEDS}
    assert count_named(rows)[1] == set()


@pytest.mark.parametrize(
    "team", [Team(people=3, each=60, shares=(0.95, 0.05)), Team(people=3, each=8, languages=("ko", "hi"))]
)
def test_honest_people_are_not_named(assay, team):
    assert {row["careless"] for row in rows_of(assay, team)} == {0}


def test_without_checks_the_reference_is_named(assay):
    study = assay.study(simulate(Team("rank", 3, 3, 60, vice="random", checks=60), [0]))
    assert any(n.startswith("p0 is poor against gold") for n in assay.report(study, "progress")["notes"])


def test_of_two_people_neither_is_far_from_the_others_or_has_a_competence(assay):
    rows = rows_of(assay, Team(people=2, overlap=2, vice="random"))
    assert {(row["far_from_others"], row["competence"]) for row in rows} == {(0, None)}


def test_items_sorted_by_class_are_no_giving_up(assay):
    def unit(n):
        truth, other = "xy" if n < 100 else "yx"
        given = {"exact": truth, "sloppy": other if n % 5 == 0 else truth}
        verdicts = [{"rater": name, "task": "label", "label": label} for name, label in given.items()]
        return {"id": f"u{n}", "kind": "unit", "verdicts": verdicts}

    rows = assay.report(assay.study(map(unit, range(200))), "progress")["rows"]
    assert [row["careless"] for row in rows] == [0, 0]


def test_the_text_fits_80_columns_with_the_evidence_and_a_gate_can_use_it(assay):
    team = replace(Team(each=45), vice="same-key")
    study = assay.study(simulate(team, [0]))
    assay.run("plan", study, "t0", "--annotators", "p0,p1,p2,someone-with-a-long-name", "--overlap", 3)
    result = assay.run("report", study, "progress", "--fail-if", "careless>0", status=3)
    lines = result.stdout.splitlines()
    assert max(map(len, lines)) <= 80
    assert sum(line.startswith("Person") for line in lines) == 1
    count = sum(v["task"] == "t0" for v in assay.verdicts(study, "p0"))
    assert f'p0 keeps pressing the same key in t0: answered "a" {count} of {count} times' in " ".join(
        result.stdout.split()
    )
    assert "rater=p0" in result.stderr and "rater=p1" not in result.stderr
    (alone,) = assay.report(study, "progress", "--rater", "p0")["rows"]
    assert alone["same_key"] == 1 and alone["careless"] == sum(alone[sign] for sign in SIGNS)
