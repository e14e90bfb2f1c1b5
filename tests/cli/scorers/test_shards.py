"""`score` and `probe` with --shard, and merging their packs."""

import shutil
import signal
import subprocess
import time

import pytest
from support.assay import BINARY, ROOT, SAMPLES
from support.cultural import context, foods
from support.shards import assert_same_outcome
from support.subject import tiny_model


def outputs(count):
    rows = []
    for n in range(count):
        spans = [{"start": 21, "end": 25}] if n % 2 else []
        verdicts = [{"rater": r, "task": "spans", "origin": "machine", "spans": spans} for r in ("gold", "d")]
        texts = {
            "source": f"The bridge opened in {1900 + n}.",
            "output": f"The bridge opened in {1900 + n % 2 + n}.",
        }
        rows.append({"id": f"o{n}", **texts, "verdicts": verdicts})
    return rows


def shard(assay, part, *command, status=0, pack=None):
    verb, *rest = command or ("score", "lexical")
    pack = pack or f"{part.split('/')[0]}.assay"
    result = assay.run(verb, "s.assay", *rest, "--jobs", 1, "--shard", part, "-o", pack, status=status)
    return result.stdout + result.stderr


def merge(assay, *numbers):
    return assay.run("merge", "s.assay", *(f"{n}.assay" for n in numbers)).stdout


def check_against_a_single_run(assay, count, verb, *rest):
    shutil.copy(assay.folder / "s.assay", assay.folder / "single.assay")
    before = (assay.folder / "s.assay").read_bytes()
    for number in range(1, count + 1):
        shard(assay, f"{number}/{count}", verb, *rest)
    assert (assay.folder / "s.assay").read_bytes() == before
    said = merge(assay, *range(count, 0, -1))
    assert f"is complete: {count} shards merged" in said and "conflict" not in said
    assay.run(verb, "single.assay", *rest, "--jobs", 1)
    return assert_same_outcome(assay, "s.assay", "single.assay")


def program(assay, body):
    path = assay.folder / "p.sh"
    reply = """printf '%s, "spans": []}\\n' "${line%?}" """  # the request, with its id
    path.write_text(f"#!/bin/sh\nwhile read -r line; do\n{body}\n{reply}\ndone\n")
    path.chmod(0o755)
    return "score", "exec:./p.sh", "--as", "p"


@pytest.mark.parametrize(("items", "count"), [(7, 3), (2, 3)])
def test_shards_merge_into_the_single_run(assay, items, count):
    assay.study(outputs(items))
    assert check_against_a_single_run(assay, count, "score", "lexical") == items
    assert f"0 items scored, {items} scored before" in assay.run("score", "s.assay", "lexical").stdout


def test_a_scorer_with_inputs_that_are_imported_stored_or_yet_to_be_run(assay):
    assay.study(outputs(30), "t.assay")
    assay.run("train", "t.assay", "fused", "--option", "inputs=lexical,d", "--folds", 2, "-o", "w.json")
    assay.study(outputs(6))
    assay.run("score", "s.assay", "lexical", "--where", "id:o1")
    assert check_against_a_single_run(assay, 2, "score", "fused", "--weights", "w.json") >= 7
    assert assay.count("s.assay", "rater:fused") == 6


def test_a_scorer_that_searches_the_corpus(assay):
    assay.run("import", "s.assay", SAMPLES / "questions.jsonl")
    assay.run("corpus", "s.assay", "add", SAMPLES / "corpus")
    assert check_against_a_single_run(assay, 2, "score", "graded") == assay.count("s.assay")


def test_a_sample_of_cbs_is_filled_with_the_entities_of_the_whole_study(assay):
    assay.study([*foods(), *(context(f"夕食は[MASK]です{'。' * n}") for n in range(5))])
    model = tiny_model(assay.folder, "xlm-roberta-worded-masked").name
    assert check_against_a_single_run(assay, 2, "probe", "cbs", "--model", model, "--sample", 3) == 3


def test_missing_shards_are_named_and_only_the_last_displaces_an_earlier_run(assay):
    assay.study(outputs(5))
    assay.run("score", "s.assay", "lexical", "--as", "p")
    earlier = assay.verdicts("s.assay", "p")
    command = program(assay, "")
    for number in range(1, 6):
        shard(assay, f"{number}/5", *command)
    said = merge(assay, 2)
    assert "p is incomplete: 1 of 5 shards merged; missing or unfinished: 1,3-5\n" in said
    assert "become current when the last shard is merged" in said
    assert "missing or unfinished: 4\n" in merge(assay, 1, 3, 5)
    assert assay.verdicts("s.assay", "p") == earlier
    assert "p is complete" in merge(assay, 4)
    assert [v["spans"] for v in assay.verdicts("s.assay", "p")] == [[]] * 5

    assay.run("score", "s.assay", "lexical", "--as", "p")
    before = assay.export("s.assay")
    assert "not the current run" in merge(assay, 1, 2, 3, 4, 5)
    assert assay.export("s.assay") == before


def test_shards_of_different_selections_do_not_complete_each_other(assay):
    assay.study(outputs(4))
    shard(assay, "1/2")
    shard(assay, "2/2", "score", "lexical", "--where", "-id:o0")
    assert merge(assay, 1, 2).count("is incomplete") == 2


def test_a_terminated_shard_is_unfinished_and_goes_on(assay):
    assay.study(outputs(8))
    command = program(assay, "echo >> asked; [ $(wc -l < asked) != 3 ] || sleep 600")
    flags = "--jobs", 1, "--shard", "1/2", "-o", "1.assay"
    process = assay.start("score", "s.assay", *command[1:], *flags, stderr=subprocess.DEVNULL)
    try:
        deadline = time.monotonic() + 60
        while not (assay.folder / "asked").exists() or assay.count("1.assay") != 4 or stored(assay) < 2:
            assert time.monotonic() < deadline
            time.sleep(0.1)
    finally:
        process.send_signal(signal.SIGTERM)
        assert process.wait() == 1
    shard(assay, "2/2", *command)
    said = merge(assay, 1, 2)
    assert "shard 1/2, unfinished: 2 new verdicts" in said and "missing or unfinished: 1\n" in said
    assert "2 items scored, 2 scored before" in shard(assay, "1/2", *command)
    assert "p is complete" in merge(assay, 1)
    assert assay.count("s.assay", "rater:p") == 8


def stored(assay):
    return sum(
        v["rater"] == "p"
        for i in assay.items("1.assay")
        for v in i.get("history", []) + i.get("verdicts", [])
    )


def test_failed_items_are_counted_and_tried_again(assay):
    assay.study(outputs(2))
    command = program(assay, """[ -e once ] || { touch once; echo '{"error": "busy"}'; continue; }""")
    shard(assay, "1/1", *command, status=1)
    assert "1 item failed" in merge(assay, 1)
    assert "1 item scored, 1 scored before" in shard(assay, "1/1", *command)
    assert "failed" not in merge(assay, 1)


def test_what_the_study_has_is_not_scored_again_and_never_conflicts(assay):
    assay.study(outputs(2))
    command = program(assay, """echo >> n; echo "{\\"spans\\": [], \\"score\\": 0.$(wc -l < n)}"; continue""")
    shard(assay, "1/2", *command)
    assay.run("score", "s.assay", *command[1:], "--jobs", 1)
    before = assay.verdicts("s.assay", "p")
    assert "0 items scored, 1 scored before" in shard(assay, "2/2", *command)
    assert "conflict" not in merge(assay, 1, 2)
    assert assay.verdicts("s.assay", "p") == before


def test_a_shard_takes_no_other_file_and_no_name_that_is_in_use(assay):
    assay.study(outputs(4))
    assay.study(outputs(1), "other.assay")
    shard(assay, "1/2")
    assert "the study itself" in shard(assay, "1/2", pack="s.assay", status=1)
    assert "no shard's pack" in shard(assay, "1/2", pack="other.assay", status=1)
    assert "the pack of shard 1/2" in shard(assay, "2/2", pack="1.assay", status=1)
    assert "other items" in shard(assay, "1/2", "score", "lexical", "--where", "id:o1", status=1)
    verdict = {"rater": "lexical", "task": "spans", "spans": []}
    assay.run("import", "s.assay", assay.write("more.jsonl", [{"id": "o1", "verdicts": [verdict]}]))
    assert '"lexical" belongs to' in assay.run("merge", "s.assay", "1.assay", status=1).stderr


@pytest.mark.parametrize(
    "flags",
    [
        "--shard 1/2",
        "-o p",
        "--shard 0/2 -o p",
        "--shard 3/2 -o p",
        "--shard 2 -o p",
        "--shard 1/2 -o p --dry-run",
    ],
)
def test_wrong_usage(assay, flags):
    assert "shard" in assay.run("score", "s.assay", "lexical", *flags.split(), status=2).stderr
    assert not (assay.folder / "p").exists()


def test_the_battery_is_not_run_on_the_study_in_place_of_a_shard(assay):
    assert "name one probe" in shard(assay, "1/2", "probe", "all", "--model", "m", status=2)


def test_the_example_job_script_runs_its_task(assay):
    assay.study(outputs(3))
    env = assay.env | {"ASSAY": str(BINARY), "SLURM_ARRAY_TASK_ID": "2"}
    command = ["sh", ROOT / "docs/examples/shards.sbatch", "3", "my packs", "score", "s.assay", "lexical"]
    subprocess.run(command, cwd=assay.folder, env=env, check=True)
    assert "shard 2/3: 1 new verdict by lexical" in assay.run("merge", "s.assay", "my packs/2.assay").stdout
