"""The same answer from two models, prompts or days counts under each set and each value that it came with."""

import csv
import gzip
import io
import json

import pytest
from support.assay import ROOT

S = "s.assay"


def answers(changed, wrong, **more):
    """Ten answers of two words. The first `changed` are a version's own, and `wrong` are marked."""
    return [
        {"id": f"q{n}", "source": f"Source {n}.", "output": f"Answer {n}{'b' if n < changed else ''}"}
        | {"spans": [[0, 6]] if n in wrong else []}
        | more
        for n in range(10)
    ]


@pytest.fixture
def versions(assay):
    """Eight answers are the same in both, and two of those are wrong. v1 has two more faults."""
    assay.run("import", S, assay.write("v1.jsonl", answers(0, {0, 1, 8, 9})), "--meta", "model=m1")
    assay.run("import", S, assay.write("v2.jsonl", answers(2, {8, 9})), "--meta", "model=m2")
    return assay


def rates(assay, *flags):
    return {row["group"]: (row["n"], row["rate"]) for row in assay.report(S, "rate", *flags)["rows"]}


def test_a_rate_keeps_the_unchanged_answers(versions):
    whole = {"all": (12, pytest.approx(4 / 24))}
    assert rates(versions, "--by=set") == whole | {"v1": (10, 0.2), "v2": (10, 0.1)}
    assert rates(versions, "--by=model") == whole | {"m1": (10, 0.2), "m2": (10, 0.1)}
    assert rates(versions, "--by=set,model") == whole | {"v1, m1": (10, 0.2), "v2, m2": (10, 0.1)}
    assert rates(versions, "--by=model", "--where=set:v2") == {"all": (10, 0.1), "m2": (10, 0.1)}
    assert any(
        "8 items, counted once under each" in n for n in versions.report(S, "rate", "--by=set")["notes"]
    )


@pytest.mark.parametrize(
    ("where", "count"),
    [
        ("model:m2", 10),
        ("model:M*", 12),
        ("set:v2 model:m2", 10),
        ("set:v1 model:m2", 0),
        ("-model:m1", 10),
        ("-model:m1 -model:m2", 0),
        ("set:v1 set:v2", 8),
        ("set:v2 -set:v1", 2),
        ("-model:m1 model:m2", 2),
        ("(set:v2 OR set:v3) -set:v1", 2),
        ("model:m2 spans:gold>0", 2),
        ("model:m1 OR id:q0", 11),
    ],
)
def test_a_query_is_put_to_each_membership(versions, where, count):
    assert versions.count(S, where) == count


def test_lists_show_what_was_asked_for(versions):
    def rows(*flags):
        return json.loads(versions.run("list", S, "--format=json", *flags).stdout)["rows"]

    assert {row["group"]: row["n"] for row in rows("--by=model")} == {"all": 12, "m1": 10, "m2": 10}
    assert {row["set"] for row in rows("--where=model:m2")} == {"v2"}
    assert {row["set"] for row in rows()} == {"v1", "v2", "v1, v2"}
    assert "also in v2 · model: m2" in versions.run("show", S, "q5").stdout


@pytest.mark.parametrize("layout", ["flat", "csv"])
def test_a_table_has_each_models_rows(versions, layout):
    rows = list(
        csv.DictReader(io.StringIO(versions.run("export", S, f"--format={layout}").stdout.lstrip("\ufeff")))
    )
    model = next(key for key in rows[0] if key.endswith("model"))
    assert sorted((row["set"], row[model]) for row in rows) == [("v1", "m1")] * 10 + [("v2", "m2")] * 10


def test_an_export_keeps_them_and_a_selection_has_its_own(versions):
    versions.run("export", S, "-o", "all.jsonl")
    versions.run("import", "copy.assay", "all.jsonl")
    assert versions.export("copy.assay") == versions.export(S)
    assert versions.count("copy.assay", "model:m2") == 10
    versions.run("check", "copy.assay")
    chosen = versions.items(S, "--where=model:m2")
    assert [(i["set"], i["meta"], i.get("other_sets")) for i in chosen] == [
        ("v2", {"model": "m2"}, None)
    ] * 10


def test_identical_files_with_other_metadata_both_count(assay):
    for day in "mon", "tue", "mon":
        assay.run("import", S, assay.write("log.jsonl", answers(0, {1}, day=day)))
    assert rates(assay, "--by=day") == dict.fromkeys(["all", "mon", "tue"], (10, 0.05))
    assert [len(item["other_memberships"]) for item in assay.items(S)] == [1] * 10


def test_the_answers_that_stayed_count_in_both_sets(versions):
    assert rates(versions, "--by=set", "--where=set:v1 set:v2") == dict.fromkeys(
        ["all", "v1", "v2"], (8, 0.125)
    )


def test_a_rate_over_runs_that_share_answers_says_so(versions):
    def is_noted(*flags):
        return any(
            "8 outputs came in several sets" in note for note in versions.report(S, "rate", *flags)["notes"]
        )

    assert (is_noted(), is_noted("--by=kind"), is_noted("--by=set"), is_noted("--where=set:v1")) == (
        True,
        True,
        False,
        False,
    )


def test_two_files_of_one_import_are_two_sets_though_nothing_changed(assay):
    assay.run("import", S, *[assay.write(f"{name}.jsonl", answers(0, {1})) for name in ("v1", "v2")])
    assert assay.count(S, "set:v2") == 10
    assert 'no set "copy"; --set' in assay.run("import", S, assay.write("copy.jsonl", answers(0, {1}))).stdout


@pytest.mark.parametrize("paths", [["runs"], ["runs/x/results.jsonl", "runs/y/results.jsonl"]])
def test_versions_that_would_share_a_set_are_a_question(assay, paths):
    for folder in "xy":
        assay.write(f"runs/{folder}/results.jsonl", [{"output": "Same."}, {"output": folder}])
    assert "--set of its own" in assay.run("import", S, *paths, status=1).stderr
    assay.run("import", S, *paths, "--set=all")
    assert assay.count(S) == 3


def test_each_keeps_its_prompt(assay):
    for name, prompt in ("a", "Be brief."), ("b", "Be kind."):
        assay.run(
            "import", S, assay.write(f"{name}.jsonl", [{"id": "1", "output": "Yes.", "prompt": prompt}])
        )
    assert [item["prompt"] for item in assay.items(S, "--where=set:b")] == ["Be kind."]


def test_more_metadata_in_the_same_set_completes_what_was_there(assay):
    name = assay.write("v1.jsonl", answers(0, {1}))
    assay.run("import", S, name)
    assay.run("import", S, name, "--meta", "model=m1")
    assay.run("import", S, name)
    assert set(rates(assay, "--by=model")) == {"all", "m1"}
    assert (assay.count(S, "model:m1"), assay.count(S, "-model:m1")) == (10, 0)
    assert all(item["meta"] == {"model": "m1"} and "other_memberships" not in item for item in assay.items(S))
    assay.run("check", S)


def test_a_set_without_the_field_does_not_borrow_it(assay):
    assay.run("import", S, assay.write("v1.jsonl", answers(0, {})), "--meta", "model=m1")
    assay.run("import", S, assay.write("v2.jsonl", answers(2, {})[::-1]))
    assert (assay.count(S, "set:v2"), assay.count(S, "set:v2 model:m1")) == (10, 0)


def test_a_failed_import_leaves_none(versions):
    before = versions.export(S)
    versions.run("import", S, versions.write("v3.jsonl", [*answers(0, {}, day="tue"), {"id": []}]), status=1)
    assert versions.export(S) == before and versions.count(S, "set:v3") == 0


def test_copies_merge_their_sets_in_any_order(versions):
    versions.run("backup", S, "b.assay")
    for study, name in (S, "v3"), ("b.assay", "v4"):
        versions.run("import", study, versions.write(f"{name}.jsonl", answers(0, {0, 1, 8, 9}, model=name)))
    versions.run("backup", S, "a.assay")
    versions.run("merge", S, "b.assay")
    versions.run("merge", "b.assay", "a.assay")
    assert versions.export(S) == versions.export("b.assay")
    assert [versions.count(S, f"model:{name}") for name in ("v3", "v4")] == [10, 10]


def test_a_stratified_plan_draws_for_each_value(assay):
    rows = [{"id": n, "source": f"Source {n}.", "output": f"Answer {n}"} for n in range(200)]
    assay.run("import", S, assay.write("all.jsonl", rows))
    assay.run("import", S, assay.write("hard.jsonl", rows[:10]), "--set", "hard")
    said = assay.run("plan", S, "spans", "--sample=12", "--stratify=set").stdout
    assert assay.count(S, "is:todo") == 12 and assay.count(S, "is:todo set:hard") >= 6
    assert f"all 12, hard {assay.count(S, 'is:todo set:hard')}" in said


def test_a_pack_shows_none_of_them(versions):
    versions.run("plan", S, "spans", "--annotators=a1")
    versions.run("pack", S, "--for=a1", "-o", "a1.assay")
    packed = (versions.folder / "a1.assay").read_bytes()
    assert b"Answer 5" in packed and b'"m2"' not in packed and b"v2" not in packed


def test_sets_from_format_2_count_and_take_their_metadata_when_imported_again(assay):
    """The study had the two versions imported when it could keep only the name of an item's second set."""
    packed = (ROOT / "tests/fixtures/studies/2-two-sets.assay.gz").read_bytes()
    (assay.folder / S).write_bytes(gzip.decompress(packed))
    before = assay.export(S)
    for _ in "read as it is", "migrated":
        assert {group: n for group, (n, _) in rates(assay, "--by=set").items()} == {
            "all": 12,
            "v1": 10,
            "v2": 10,
        }
        assert (assay.count(S, "set:v2"), assay.count(S, "set:v2 model:m1"), assay.export(S)) == (
            10,
            8,
            before,
        )
        assay.run("check", S)
        assay.run("import", S, assay.write("v1.jsonl", answers(0, {0, 1, 8, 9})), "--meta", "model=m1")
    assay.run("import", S, assay.write("v2.jsonl", answers(2, {8, 9})), "--meta", "model=m2")
    assert rates(assay, "--by=model", "--where=set:v2") == {"all": (10, 0.1), "m2": (10, 0.1)}
    assay.run("check", S)
