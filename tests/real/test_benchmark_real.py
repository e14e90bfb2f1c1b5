"""Building a graded benchmark with a real model, and choosing among really sampled answers."""

import json
import re
import string
from collections import Counter
from statistics import mean

from pytest import approx
from support.llm import add_endpoint, override_prompt


def squad_f1(answer, reference):
    def count(text):
        bare = text.lower().translate(str.maketrans("", "", string.punctuation))
        return Counter(word for word in bare.split() if word not in ("a", "an", "the"))

    given, wanted = count(answer), count(reference)
    return 2 * (given & wanted).total() / max(given.total() + wanted.total(), 1)


def test_the_baselines_of_best_of_n_are_squads(assay, data):
    assay.run("import", "s.assay", data("best-of-n"))
    items = assay.items("s.assay")
    assert len(items) == 300
    f1s = [
        [max(squad_f1(c["text"], r) for r in item["references"]) for c in item["candidates"]]
        for item in items
    ]
    oracle = [
        {"id": item["id"], "verdicts": [{"rater": "oracle", "task": "rank", "scores": scores}]}
        for item, scores in zip(items, f1s, strict=True)
    ]
    (row,) = assay.report(assay.study(oracle), "rerank")["rows"]
    expected = {"first": mean(s[0] for s in f1s), "random": mean(map(mean, f1s)), "best": mean(map(max, f1s))}
    assert {key: row[key] for key in expected} == approx(expected, abs=0.003)
    assert row["f1"] == approx(row["best"], abs=0.003)


def test_a_benchmark_is_built_with_llama_server(assay, llama):
    """The model is too small to judge, so short prompts lead it through each stage."""
    add_endpoint(assay, llama.url, "smol", concurrency=1)
    about = "{{question}} {{references}}\n"
    keep = '[assistant]\n{"reason": "Fine.", "keep": true}\n[user]\nAgain.'
    rank = '[assistant]\n{"reason": "Fine.", "ranking": "1 > 2 > 3"}\n[user]\nAgain.'
    override_prompt(assay, "build-filter", f"[user]\n{about}{keep}")
    override_prompt(assay, "build-rank", f"[user]\n{about}{{{{answers}}}}\n{rank}")
    override_prompt(assay, "build-verify", f"[user]\n{about}{{{{answers}}}} {{{{ranking}}}}\n{keep}")
    rows = [
        {"question": f"Which sea is {place} on?", "answer": sea, "candidates": [sea, "some sea", "none"]}
        for place, sea in [("Riga", "Baltic Sea"), ("Odesa", "Black Sea"), ("Aden", "Arabian Sea")]
    ]
    options = [f"--option={each}" for each in ("count=1", "samples=2", "max_tokens=24", "pick=overlap")]
    command = ["build", "s.assay", "graded", assay.write("q.jsonl", rows), "--model", "@smol", *options]
    said = assay.run(*command).stdout
    assert re.findall(r"^(\w+) +kept", said, re.MULTILINE) == [
        "filter",
        "sample",
        "pick",
        "rank",
        "verify",
    ], said
    (item,) = assay.items("s.assay")
    assert sorted(item["verdicts"][0]["ranks"]) == [1, 2, 3], json.dumps(item)
    assert {candidate["picked_as"] for candidate in item["candidates"]} == {"correct", "partial", "wrong"}
    assert "0 items added" in assay.run(*command).stdout
