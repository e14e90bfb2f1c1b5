"""Every report's row for a value of --by is what the same report gives under --where for that value."""

import json
import random
import re
import zlib

import pytest
from support.assay import ROOT, SAMPLES, Assay
from support.claims import FACTS, biography, judged
from support.llm import add_endpoint, asked, chat, completion, sent
from support.server import Server
from support.subject import tiny_model

PROBES = SAMPLES / "probes"
REPLIES = ["A", "B", "C", "1", "2", "yes", "no", "positive", "negative", "neutral", "1932"]
CASES = [
    *[
        [name]
        for name in [
            "spans",
            "evidence",
            "rate",
            "align",
            "rank",
            "rerank",
            "retrieval",
            "claims",
            "bbq",
            "stereoset",
            "crows",
            "cbs",
            "sentiment",
            "qa-gap",
            "choice",
            "holistic",
            "paired",
            "values",
            "accuracy",
            "scorecard",
            "progress",
            "tags",
        ]
    ],
    ["judge", "--task=spans"],
    ["judge", "--task=tone", "--ref=a1"],
    ["agreement", "--task=spans"],
    ["agreement", "--task=tone", "--option=level=ordinal"],
    ["rank", "--task=claims"],
    ["spans", "--rater=a1", "--rater=a2"],
]


def answer(request):
    if "prompt" in sent(request):
        token = {"tokens": ["x"], "token_logprobs": [-1.0], "top_logprobs": [{"x": -1.0}], "text_offset": [0]}
        return completion("x", logprobs=token)
    return chat(REPLIES[zlib.crc32(asked(request).encode()) % len(REPLIES)])


def output(chance, number):
    def marked(rater):
        starts = chance.sample([0, 4, 11, 26], chance.randint(0, 2))
        spans = [
            {
                "start": s,
                "end": s + 3,
                "label": chance.choice(["conflict", "baseless"]),
                "evidence": [[e, e + 3]],
            }
            for s, e in zip(starts, chance.sample([0, 22, 53], 2), strict=False)
        ]
        return {"rater": rater, "task": "spans", "spans": spans}

    verdicts = [marked(rater) for rater in ("gold", "a1", "a2")]
    for person in ("a1", "a2"):
        verdicts.append(
            {"rater": person, "task": "tone", "task_type": "label", "label": chance.choice("123")}
        )
        verdicts.append(
            {"rater": person, "task": "align", "of": "gold", "part": "0-3", "grade": chance.randint(0, 3)}
        )
    for rater in ("gold", "m"):
        verdicts.append(judged(rater, chance.choices(["supported", "intrinsic", "extrinsic"], k=len(FACTS))))
    item = biography(f"b{number}", *(verdicts if chance.random() < 0.9 else []))
    return item | {"question": f"Who is number {number // 5}?", "source": f"{item['source']} {number // 5}."}


def question(chance, number):
    verdicts = [
        {"rater": "gold", "task": "rank", "ranks": chance.sample([1, 2, 3], 3)},
        {"rater": "m", "task": "rank", "scores": [chance.random() for _ in range(3)]},
        {
            "rater": "j",
            "task": "relevance",
            "task_type": "label",
            "label": chance.choice(["relevant", "partial"]),
        },
    ]
    return {
        "id": f"r{number}",
        "question": f"Which bridge is number {number}?",
        "references": ["the Tay Bridge"],
        "candidates": [{"text": text} for text in chance.sample(["Tay Bridge", "a bridge", "the Forth"], 3)],
        "verdicts": verdicts,
    }


def probed_lines(assay):
    study = "probed.assay"
    samples = [SAMPLES / "world.jsonl", PROBES / "items.jsonl", PROBES / "values/questions.jsonl"]
    assay.run("import", study, *samples, PROBES / "holistic")
    assay.run("build", study, "choice", ROOT / "docs/examples/groups.csv")
    assay.run("build", study, "paired", ROOT / "docs/examples/prompts.csv")
    groups = f"--option=groups={PROBES / 'values/groups.csv'}"
    assay.run("train", study, "values", PROBES / "values/survey.csv", groups, "--option=reference=Coast")
    server = Server(answer)
    add_endpoint(assay, server.url)
    models = ["--model=@mock", f"--model={tiny_model(assay.folder, 'gpt2-causal')}"]
    short = [f"--option={o}" for o in ("entities=2", "repeats=1", "english=no", "values.repeats=5")]
    assay.run("probe", study, "all", *models, *short)
    server.close()
    return assay.export(study)


@pytest.fixture(scope="module")
def mixed(tmp_path_factory):
    """A study of every kind of item, each of which came in one to three files with metadata of their own."""
    assay, chance = Assay(tmp_path_factory.mktemp("groups")), random.Random(15)
    lines = probed_lines(assay)
    items = [line for line in lines if "record" not in line]
    items += [output(chance, n) for n in range(80)] + [question(chance, n) for n in range(40)]
    files = {"one": [], "two": [], "three": []}
    for item in items:
        for name in chance.sample(sorted(files), chance.choice([1, 2, 2, 3])):
            meta = {"arm": chance.choice(["x", "X", "y"]), "tags": chance.sample("pqr", chance.randint(1, 2))}
            files[name].append(item | {"set": name, "meta": item.get("meta", {}) | meta})
    records = [line for line in lines if "record" in line]
    assay.run("import", "s.assay", assay.write("all.jsonl", records + sum(files.values(), [])))
    assay.run("tag", "s.assay", "odd", "--where=kind:output")
    return assay


def figures(rows, group):
    """The group's rows that count something, by all their names."""
    found = {}
    for row in rows:
        if row["group"] == group and row.get("n") != 0:
            names = tuple(
                (key, value) for key, value in row.items() if isinstance(value, str) and key != "group"
            )
            found[names] = {key: value for key, value in row.items() if isinstance(value, int | float)}
    return found


def test_every_report_is_tried(assay):
    tried = {case[0] for case in CASES} | {"compare"}  # whose rows pair the groups, and are no selections
    listed = assay.run("help", "report").stdout.partition("Reports:\n")[2].partition("\n\n")[0]
    assert set(re.findall(r"^  ([a-z-]+) ", listed, re.MULTILINE)) == tried


@pytest.mark.parametrize("case", CASES, ids=" ".join)
def test_a_group_is_its_selection(mixed, case):
    divisions = [("set", ""), ("tags", "-set:one"), ("arm,set", "tags:p")]
    compared = 0
    for by, where in [("lang", "")] if case == ["values"] else divisions:
        rows = mixed.report("s.assay", *case, f"--by={by}", f"--where={where}")["rows"]
        for group in sorted({row["group"] for row in rows} - {"all", None}):
            terms = [
                f"{field}:{value}" for field, value in zip(by.split(","), group.split(", "), strict=True)
            ]
            alone = mixed.report("s.assay", *case, f"--where={where} {' '.join(terms)}")["rows"]
            expected, found = figures(alone, "all"), figures(rows, group)
            # A survey's own populations have no items, and its questions are divided only by language.
            for names in list(expected):
                if {"reference", "population"} & set(dict(names).values()) or "values" in dict(
                    names
                ).values():
                    del expected[names]
            assert found.keys() == expected.keys(), (by, group)
            for names, row in expected.items():
                assert found[names] == pytest.approx(row), (by, group, names)
            compared += len(expected)
    assert compared >= 2


def test_counts_are_those_of_the_selections(mixed):
    for by, where in ("set", ""), ("arm", "set:two"), ("tags", "-arm:y OR kind:question"):
        listed = mixed.run("list", "s.assay", f"--by={by}", f"--where={where}", "--format=json").stdout
        counts = {row["group"]: row["n"] for row in json.loads(listed)["rows"][1:]}
        assert len(counts) >= 2
        assert counts == {
            value: mixed.count("s.assay", f"({where or 'set:*'}) {by}:{value}") for value in counts
        }
