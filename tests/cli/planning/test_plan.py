"""`assay plan`: what is drawn, for whom, and that a second draw keeps the first."""

from collections import Counter

import pytest

NOUNS = [
    "apple",
    "bridge",
    "castle",
    "donkey",
    "engine",
    "forest",
    "garden",
    "harbour",
    "island",
    "jacket",
    "kettle",
    "ladder",
]


def output(number):
    """Twelve content words; every tenth item has a conflict on its first."""
    text = " and the ".join(f"{noun}{number}" for noun in NOUNS)
    spans = [{"start": 0, "end": text.index(" "), "label": "conflict"}] if number % 10 == 0 else []
    words = [{"start": 0, "end": 5, "support": 0.5}]
    return {
        "id": f"o{number}",
        "source": text,
        "output": text,
        "meta": {"model": "rare" if number < 6 else "common"},
        "verdicts": [{"rater": "gold", "spans": spans}, {"rater": "mine", "spans": [], "words": words}],
    }


@pytest.fixture
def study(assay):
    return assay.study([output(number) for number in range(60)])


def plan(assay, study, *arguments, task="align"):
    assay.run("plan", study, task, *arguments)
    return [line for line in assay.export(study) if line.get("record") == "plan"][-1]


def words_of(record):
    return {(entry["id"], unit["part"]) for entry in record["entries"] for unit in entry["units"]}


def test_draws_content_words_and_prints_their_types(assay, study):
    printed = assay.run("plan", study, "align", "--sample", 7, "--words", 10, "--of", "mine").stdout
    assert "7 items, 70 words" in printed and "faithful" in printed
    texts = {item["id"]: item["output"] for item in assay.items(study)}
    for name, part in words_of(plan(assay, study)):
        start, end = map(int, part.split("-"))
        assert texts[name][start:end].rstrip("0123456789") in NOUNS


def test_the_built_in_scorer_scores_just_the_sample_and_gets_the_same_words(assay, study):
    first = plan(assay, study, "--sample", 5, "--words", 4, "--of", "mine")
    second = plan(assay, study, "--of", "lexical")
    assert words_of(first) == words_of(second)
    assert all(len(entry["units"]) == 8 for entry in second["entries"])
    assert assay.count(study, "rater:lexical") == 5


def test_the_seed_decides_and_the_order_of_import_does_not(assay, study):
    reverse = assay.study([output(number) for number in reversed(range(60))], "r.assay")
    arguments = ("--sample", 8, "--words", 3, "--option", "fresh=true", "--seed")
    drawn = plan(assay, study, *arguments, 4)
    assert drawn == plan(assay, reverse, *arguments, 4)
    assert words_of(drawn) != words_of(plan(assay, study, *arguments, 5))


def test_a_larger_draw_keeps_the_smaller_and_the_same_one_changes_nothing(assay, study):
    small = plan(assay, study, "--sample", 5, "--words", 3)
    assert plan(assay, study, "--sample", 5, "--words", 3) == small
    large = plan(assay, study, "--sample", 9, "--words", 5)
    assert words_of(small) < words_of(large) and len(words_of(large)) == 45


def test_strata_get_even_shares(assay, study):
    by_type = plan(assay, study, "--sample", 10, "--words", 2, "--stratify", "type")
    assert Counter(unit["type"] for entry in by_type["entries"] for unit in entry["units"])["conflict"] == 5
    by_model = plan(assay, study, "--sample", 10, "--stratify", "model", "--option", "fresh=true")
    assert sum(int(entry["id"][1:]) < 6 for entry in by_model["entries"]) == 5


def test_shares_are_fair_and_every_pair_overlaps(assay, study):
    entries = plan(assay, study, "--annotators", "a1,a2,a3,a4", "--overlap", 2)["entries"]
    assert set(Counter(name for entry in entries for name in entry["for"]).values()) == {30}
    assert len({frozenset(entry["for"]) for entry in entries}) == 6
    assert assay.run("list", study, "--count", "--where", "is:todo", "--as", "a1").stdout == "30\n"


def test_a_repeat_comes_well_after_its_original(assay, study):
    entries = plan(assay, study, "--sample", 30, "--option", "repeats=0.1")["entries"]
    names = [entry["id"] for entry in entries]
    gaps = [place - names.index(entry["id"]) for place, entry in enumerate(entries) if entry.get("repeat")]
    assert len(gaps) == 3 and min(gaps) > 5


@pytest.mark.parametrize(("count", "share"), [(2, 0.5), (4, 0.25), (4, 1), (5, 0.4), (7, 0.6), (12, 1)])
def test_a_small_plan_keeps_repeats_as_far_away_as_it_can(assay, study, count, share):
    for seed in range(3):
        options = ("--option", f"repeats={share}", "--option", "fresh=true", "--seed", seed)
        entries = plan(assay, study, "--sample", count, *options, task="spans")["entries"]
        names = [entry["id"] for entry in entries]
        gaps = [place - names.index(name) for place, name in enumerate(names) if entries[place].get("repeat")]
        assert min(gaps) >= min(count, 6)


def test_each_selection_of_one_person_gets_its_own_practice(assay, study):
    arguments = ("--annotators", "a1", "--sample", 3, "--option", "practice=1", "--where")
    for model in "rare", "common", "rare":
        entries = plan(assay, study, *arguments, f"model:{model}", task="spans")["entries"]
    assert [int(entry["id"][1:]) < 6 for entry in entries if entry.get("repeat")] == [True, False]


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        (["aling"], 2, 'did you mean "align"'),
        (["align", "--of", "mien"], 1, 'did you mean "mine"'),
        (["align", "--sample", "0"], 2, "whole number"),
        (["align", "--overlap", "2", "--annotators", "a1"], 2, "that many people"),
        (["align", "--annotators", "gold"], 1, "name of their own"),
        (["align", "--where", "kind:entity"], 1, "no item matches --where kind:entity"),
        (["spans", "--where", "lang:xx", "--option", "practice=1"], 1, "no item matches --where lang:xx"),
        (["align", "--option", "repeat=1"], 2, 'did you mean "repeats"'),
    ],
)
def test_a_refused_plan_changes_nothing(assay, study, arguments, status, words):
    before = assay.export(study)
    assert words in assay.run("plan", study, *arguments, status=status).stderr
    assert assay.export(study) == before


def test_practice_comes_first_and_checks_are_hidden_in_everyones_work(assay, study):
    arguments = ("--sample", 20, "--annotators", "a1,a2", "--option", "practice=2", "--option", "checks=3")
    entries = plan(assay, study, *arguments, task="spans")["entries"]
    checks = [entry for entry in entries if entry.get("check")]
    assert [bool(entry.get("repeat")) for entry in entries] == [True] * 2 + [False] * 23
    assert len({entry["id"] for entry in entries}) == 25 and len(checks) == 3 and checks != entries[-3:]
    assert all(entry["for"] == ["a1", "a2"] for entry in [*entries[:2], *checks])
    assert plan(assay, study, *arguments, task="spans")["entries"] == entries


def test_people_and_items_are_added_without_moving_anyones_work(assay, study):
    before = plan(assay, study, "--sample", 20, "--annotators", "a1,a2", "--option", "checks=2", task="spans")
    after = plan(assay, study, "--sample", 30, "--annotators", "a3", task="spans")
    assert [entry["id"] for entry in after["entries"][:22]] == [entry["id"] for entry in before["entries"]]
    assert all(
        set(old["for"]) <= set(new["for"])
        for old, new in zip(before["entries"], after["entries"], strict=False)
    )
    assert Counter(name for entry in after["entries"] for name in entry["for"]) == {
        "a1": 12,
        "a2": 12,
        "a3": 12,
    }


def test_a_label_task_takes_any_name_and_keeps_its_labels(assay, study):
    assert "two labels" in assay.run("plan", study, "label", status=2).stderr
    drawn = plan(
        assay, study, "--option", "labels=poor, fair,good", "--option", "level=ordinal", task="fluency"
    )
    assert (drawn["type"], drawn["labels"], drawn["level"]) == ("label", ["poor", "fair", "good"], "ordinal")
    assert (
        plan(assay, study, "--sample", 3, "--option", "fresh=true", task="fluency")["labels"]
        == drawn["labels"]
    )


def test_guidelines_are_versioned(assay, study):
    built_in = assay.run("guideline", study, "align").stdout
    assert "version 0" in assay.run("guideline", study, "align", "-", stdin=built_in).stdout
    for text, version in ("Be strict.\n", 1), ("Be strict.\n", 1), ("Be fair.\n", 2):
        assert f"version {version}" in assay.run("guideline", study, "align", "-", stdin=text).stdout
    assert "empty" in assay.run("guideline", study, "align", "-", stdin=" \n", status=1).stderr
    assert assay.run("guideline", study, "align").stdout == "Be fair.\n"
    assert [line["text"] for line in assay.export(study) if line.get("record") == "guideline"] == [
        "Be strict.\n",
        "Be fair.\n",
    ]


@pytest.fixture
def uneven(assay):
    """Three models with 90, 45 and 15 outputs."""
    models = ["large"] * 90 + ["middle"] * 45 + ["small"] * 15
    return assay.study(
        [{"id": f"{m}-{n}", "output": f"Text {n}.", "meta": {"model": m}} for n, m in enumerate(models)]
    )


def model_of(entry):
    return entry["id"].split("-")[0]


@pytest.mark.parametrize(
    ("people", "overlap", "each"), [("a,b,c", 1, 4), ("a,b,c", 2, 8), ("a,b,c,d,e,f", 2, 4)]
)
def test_everyone_gets_an_even_share_of_each_stratum(assay, uneven, people, overlap, each):
    flags = ["--sample", 36, "--stratify", "model", "--annotators", people, "--overlap", overlap]
    entries = plan(assay, uneven, *flags, task="spans")["entries"]
    shares = Counter((person, model_of(entry)) for entry in entries for person in entry["for"])
    assert len(shares) == 3 * len(people.split(",")) and set(shares.values()) == {each}


def test_an_items_place_does_not_tell_its_stratum_and_the_counts_are_printed(assay, uneven):
    printed = assay.run("plan", uneven, "spans", "--sample", 47, "--stratify", "model").stdout
    assert "By model: large 16, middle 16, small 15" in printed
    models = [model_of(entry) for entry in plan(assay, uneven, task="spans")["entries"]]
    rounds = [tuple(models[start : start + 3]) for start in range(0, 45, 3)]
    assert all(len(set(each)) == 3 for each in rounds)
    assert {each[0] for each in rounds} == {"large", "middle", "small"}


def test_a_newcomer_is_told_of_and_shown_how_to_start(assay, uneven):
    assay.run("plan", uneven, "spans", "--sample", 4, "--annotators", "a")
    assert "b gets no items" in assay.run("plan", uneven, "spans", "--annotators", "b").stderr
    told = assay.run("plan", uneven, "spans", "--sample", 8, "--annotators", "b").stderr
    assert "no items" not in told and "--as b --task spans" in told


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["culture"], "which needs items of the kind entity or context"),
        (["spans", "--where", "lang:urdu"], "no item matches --where lang:urdu"),
    ],
)
def test_a_draw_of_nothing_names_its_cause(assay, uneven, arguments, words):
    assert words in assay.run("plan", uneven, *arguments, status=1).stderr


def test_dropping_a_label_that_was_given_is_warned_of(assay):
    study = assay.study(
        [{"output": "Fine.", "verdicts": [{"rater": "a1", "task": "label", "label": "fair"}]}]
    )
    assert "warning" not in assay.run("plan", study, "label", "--option", "labels=good,fair").stderr
    assert '"fair" is no longer' in assay.run("plan", study, "label", "--option", "labels=good,bad").stderr
