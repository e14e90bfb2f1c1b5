"""The `classifier` scorer on tiny random checkpoints, against what transformers gives for them."""

import json
import os
import shutil
import subprocess
import time
from pathlib import Path

import pytest
from support.assay import BINARY
from support.classifiers import FOLDER, about, expectations

QA, SUMMARY, SCRIPTS = expectations("detector")


@pytest.fixture(autouse=True)
def folder(assay):
    shutil.copytree(FOLDER / "tagger", assay.folder / "tagger")
    return shutil.copytree(FOLDER / "detector", assay.folder / "detector")


def score(assay, rows, *options, model="detector", flags=()):
    study = assay.study(rows, f"{len(list(assay.folder.glob('*.assay')))}.assay")
    assay.run("score", study, f"classifier:{model}", "--as=c", *flags, *(f"--option={o}" for o in options))
    return assay.verdicts(study, "c")


def refusal(assay, *flags, model="detector", status=1):
    result = assay.run(
        "score", assay.study([QA["row"], SUMMARY["row"]]), f"classifier:{model}", *flags, status=status
    )
    assert result.stdout == "" and "warning" not in result.stderr
    return result.stderr


def supports(verdict):
    return [word["support"] for word in verdict["words"]]


def check_tokens(verdict, expected):
    assert [[word["start"], word["end"]] for word in verdict["words"]] == [t[:2] for t in expected["tokens"]]
    assert supports(verdict) == pytest.approx([1 - t[2] for t in expected["tokens"]], abs=1e-3)


def covered(spans):
    return {offset for span in spans for offset in range(span["start"], span["end"])}


@pytest.mark.parametrize("expected", [QA, SUMMARY], ids=["qa", "summary"])
def test_spans_words_and_score_are_lettucedetects(assay, expected):
    [verdict] = score(assay, [expected["row"]])
    assert len(expected["spans"]) > 1
    assert verdict["spans"] == about(expected["spans"])
    assert verdict["score"] == pytest.approx(max(chance for *_, chance in expected["tokens"]), abs=1e-3)
    output = expected["row"]["output"]
    assert [output[w["start"] : w["end"]] for w in verdict["words"]] == [
        w.strip(".,") for w in output.split()
    ]
    for word in verdict["words"]:
        worst = max(
            chance for start, end, chance in expected["tokens"] if start < word["end"] and word["start"] < end
        )
        assert word["support"] == pytest.approx(1 - worst, abs=1e-3)


def test_a_character_of_several_tokens_is_in_one_span(assay):
    [verdict] = score(assay, [SCRIPTS["row"]], "detail=tokens")
    check_tokens(verdict, SCRIPTS)
    assert covered(verdict["spans"]) == covered(SCRIPTS["spans"])
    assert sum(span["end"] - span["start"] for span in verdict["spans"]) == len(covered(SCRIPTS["spans"]))


def test_the_rate_report_counts_the_models_own_tokens(assay):
    score(assay, [QA["row"]], "detail=tokens")
    [row] = assay.report("0.assay", "rate", "--option", "tokens=detector")["rows"]
    assert (row["tokens"], row["flagged"]) == (len(QA["tokens"]), sum(t[2] > 0.5 for t in QA["tokens"]))


def test_the_threshold_decides_which_tokens_are_flagged(assay):
    [verdict] = score(assay, [QA["row"]], "threshold=0.7")
    flagged = [{"start": start, "end": end} for start, end, chance in QA["tokens"] if chance > 0.7]
    assert covered(verdict["spans"]) == covered(flagged) != covered(QA["spans"])


def test_int8_is_close_to_float(assay):
    [exact], [quick] = score(assay, [QA["row"]]), score(assay, [QA["row"]], "precision=int8")
    assert supports(quick) != supports(exact)
    assert supports(quick) == pytest.approx(supports(exact), abs=0.15)


def test_passages_that_come_numbered_are_numbered_once(assay):
    numbered = [f"passage {number}:{text}" for number, text in enumerate(QA["row"]["source"], 1)]
    check_tokens(score(assay, [QA["row"] | {"source": numbered}], "detail=tokens")[0], QA)


def test_a_template_of_ones_own(assay):
    (assay.folder / "t.txt").write_text(
        "${question} the following text:\npassage ${num_passages}: ${source}\noutput:\n"
    )
    [verdict] = score(assay, [SUMMARY["row"] | {"question": "Summarize"}], "template=t.txt", "detail=tokens")
    check_tokens(verdict, SUMMARY)
    (assay.folder / "t.txt").write_text("User request: ${question}\n\n${source}")
    [own], [named] = score(assay, [QA["row"]], "template=t.txt"), score(assay, [QA["row"]], "layout=request")
    assert supports(own) == supports(named) != supports(score(assay, [QA["row"]])[0])


def test_long_inputs_are_read_in_windows(assay):
    expected = expectations("windows")
    verdicts = score(assay, [case["row"] for case in expected], "window=256", "detail=tokens")
    for verdict, case in zip(verdicts, expected, strict=True):
        check_tokens(verdict, case)
        assert verdict["spans"] == about(case["spans"])


def test_the_end_of_a_long_source_and_of_a_long_question_count(assay):
    row = {"question": "Why? " * 20 + "1", "source": "Ferry. " * 30 + "1", "output": SUMMARY["row"]["output"]}
    rows = [row] + [row | {key: row[key][:-1] + "9"} for key in ("source", "question")]
    first, *others = map(supports, score(assay, rows, "window=64", "layout=plain", "detail=tokens"))
    assert len(others) == 2 and first not in others


def test_a_tagger_gives_the_pipelines_spans_without_a_source(assay):
    expected = expectations("tagger")
    verdicts = score(assay, [{"output": case["row"]["output"]} for case in expected], model="tagger")
    assert [verdict["spans"] for verdict in verdicts] == [about(case["spans"]) for case in expected]


def test_a_tagger_reads_all_of_a_long_output(assay):
    [verdict] = score(assay, [{"output": "Port Ellery " * 200}], model="tagger")
    assert len(supports(verdict)) == 400


def test_empty_texts(assay):
    study = assay.study([{"source": "A bridge.", "output": ""}, {"output": "A bridge."}])
    assert "1 declined: no source" in assay.run("score", study, "classifier:detector", "--as=c").stdout
    assert [(v["spans"], v["score"]) for v in assay.verdicts(study, "c")] == [([], 0)]


def test_verdicts_do_not_depend_on_jobs(assay):
    rows = [case["row"] for case in (QA, SUMMARY, SCRIPTS, *expectations("windows"))]
    for one, many in zip(
        score(assay, rows, flags=["--jobs=1"]), score(assay, rows, flags=["--jobs=3"]), strict=True
    ):
        assert one["run"] == many["run"]
        assert supports(one) == pytest.approx(supports(many), abs=2e-4)


@pytest.mark.parametrize(("items", "jobs", "threads"), [(1, 2, [2]), (4, 2, [1, 1]), (4, 3, [1, 1, 1])])
def test_workers_share_out_the_processors(assay, items, jobs, threads):
    processors = sorted(os.sched_getaffinity(0))[:2]
    if len(processors) < 2:
        pytest.skip("it takes two processors")
    # The workers are looked at while they are busy with far more windows than the test waits for.
    study = assay.study(
        [{"id": i, "source": "Ferry. " * 3000, "output": "Tram. " * 3000} for i in range(items)]
    )
    command = [BINARY, "score", study, "classifier:detector", f"--jobs={jobs}", "--option=window=16"]
    parent = subprocess.Popen(
        ["taskset", "-c", ",".join(map(str, processors)), *command], cwd=assay.folder, env=assay.env
    )
    children, given = Path(f"/proc/{parent.pid}/task/{parent.pid}/children"), []
    while len(given) < len(threads) and parent.poll() is None:
        time.sleep(0.01)
        lines = [Path(f"/proc/{child}/cmdline").read_text() for child in children.read_text().split()]
        given = [int(line.split("--threads=")[1].strip("\0")) for line in lines if "--threads=" in line]
    parent.terminate()
    parent.wait()
    assert given == threads


def test_other_files_or_another_template_make_another_run(assay, folder):
    study, template = assay.study([QA["row"]]), assay.folder / "t.txt"

    def is_new():
        return (
            "1 item scored"
            in assay.run("score", study, "classifier:detector", "--option=template=t.txt").stdout
        )

    template.write_text("${source}")
    assert is_new() and not is_new()
    template.write_text("${context}")
    assert is_new()
    weights = folder / "model.safetensors"
    weights.write_bytes(weights.read_bytes()[:-4] + bytes(4))
    assert is_new() and not is_new()


@pytest.mark.parametrize(
    ("name", "card", "warning"),
    [
        ("m", "---\nlanguage: en\n---", "o1 is in German, and the model is made for English"),
        ("m-fr", "---\r\nlanguage:\r\n- 'en'\r\n- de\r\ntags:\r\n- ja\r\n---", "o3 is in Japanese"),
        ("m", "---\nlanguage: [eng, de, ja]\n---", None),
        ("m-fr", "---\nlanguage:\n  - multilingual\n  - fr\n---", None),
        (
            "m-de-v1",
            "---\nlicense: mit\n---\nlanguage: en",
            "o0 is in English, and the model is made for German",
        ),
        ("m-xq", "", None),
    ],
)
def test_it_warns_once_outside_the_models_language(assay, folder, name, card, warning):
    (folder / "README.md").write_text(card)
    folder.rename(assay.folder / name)
    rows = [QA["row"] | {"id": f"o{i}", "lang": lang} for i, lang in enumerate(["en-GB", "de", "de", "ja"])]
    result = assay.run("score", assay.study(rows), f"classifier:{name}")
    assert "4 items scored" in result.stdout
    assert [warning in line for line in result.stderr.splitlines()] == ([True] if warning else [])


def test_the_default_model_is_never_got_unasked(assay, serve):
    server = serve()
    assay.env["HF_ENDPOINT"] = server.url
    result = assay.run("score", assay.study([QA["row"]]), "classifier", status=1)
    assert "assay model get KRLabsOrg/lettucedect-base-modernbert-en-v1" in result.stderr
    assert server.requests == []


def amend(path, change):
    content = json.loads(path.read_text())
    change(content)
    path.write_text(json.dumps(content))


DAMAGE = {
    "model.safetensors": lambda f: os.truncate(f / "model.safetensors", 9000),
    "tokenizer.json": lambda f: os.truncate(f / "tokenizer.json", 900),
    "no head that classifies tokens": lambda f: amend(
        f / "config.json", lambda c: c.update(architectures=["ModernBertForMaskedLM"])
    ),
    "config.json calls for [48, 16]": lambda f: amend(
        f / "config.json", lambda c: c.update(intermediate_size=24)
    ),
    "its tokenizer has 501 tokens and its weights know only 500": lambda f: amend(
        f / "tokenizer.json", lambda t: t["model"]["vocab"].update(another=500)
    ),
    "has no config.json": lambda f: (f / "config.json").unlink(),
}


@pytest.mark.parametrize("message", DAMAGE)
def test_a_bad_model_is_one_error(assay, folder, message):
    DAMAGE[message](folder)
    [line] = refusal(assay, "--jobs=2").splitlines()
    assert message in line


@pytest.mark.parametrize(
    ("model", "option", "message"),
    [
        ("detector", "precision=half", "float or int8"),
        ("detector", "layout=letucedetect", 'did you mean "lettucedetect"'),
        ("detector", "template=unknown.txt", "${answer} is unknown"),
        ("detector", "summary_template=bare.txt", "no place for the source"),
        ("tagger", "window=65", "64"),
        ("tagger", "layout=plain", "reads the output alone"),
    ],
)
def test_a_bad_option_is_refused(assay, model, option, message):
    (assay.folder / "unknown.txt").write_text("${source} ${answer}")
    (assay.folder / "bare.txt").write_text("${question}")
    assert message in refusal(assay, "--option", option, model=model, status=2)


def test_a_model_is_chosen_by_the_items_language(assay, folder):
    shutil.copytree(folder, assay.folder / "m-en")
    shutil.copytree(assay.folder / "tagger", assay.folder / "m-de")
    row = {key: QA["row"][key] for key in ("source", "output")}
    rows = [{**row, "id": lang, "lang": lang} for lang in ("en-GB", "de", "fr")]

    def spans(model):
        study = assay.study(rows, f"{len(list(assay.folder.glob('*.assay')))}.assay")
        assay.run("score", study, f"classifier:{model}", "--as=c")
        return [[(v["spans"], v["words"]) for v in item.get("verdicts", [])] for item in assay.items(study)]

    english, german = spans("detector")[0], spans("tagger")[1]
    assert spans("m-{lang}") == [english, german, []] and english != german
    assert "assay model get EuroEval/" in refusal(assay, model="euroeval")


def test_euroeval_s_detectors_read_the_item_s_own_prompt(assay, folder):
    name = "mmBERT-small-multi-wiki-qa-synthetic-hallucinations-with-ragtruth-da"
    shutil.copytree(folder, assay.folder / name)
    (assay.folder / "da.txt").write_text("Svar kort: ${source} Tak.")
    row = {"source": "Built in 1932.", "output": "It opened in 1923."}
    prompted = [row | {"prompt": "Svar kort: Built in 1932. Tak."}]
    (own,), (spelt_out,) = score(assay, prompted, model=name), score(assay, [row], "template=da.txt")
    (rebuilt,), (unprompted,) = score(assay, prompted), score(assay, [row], model=name)
    assert supports(own) == supports(spelt_out) != supports(rebuilt) == supports(unprompted)
