"""A published tagger gives, and highlights in the workbench, the spans that transformers' pipeline gives."""

import json

import pytest
from support.assay import BINARY, SAMPLES
from support.classifiers import about, expectations, highlighted
from support.screen import Screen

ORIGIN, *EXPECTED = expectations("bert-base-NER")
SPANS = {case["id"]: case["spans"] for case in EXPECTED}
ROWS = [json.loads(line) for line in (SAMPLES / "outputs.jsonl").read_text().splitlines()]
ROWS = [{key: row[key] for key in ("id", "lang", "output")} for row in ROWS if row.get("id") in SPANS]
SCORER = f"classifier:{ORIGIN['model']}"


@pytest.fixture(autouse=True)
def _cache(assay, model):
    folder = model(ORIGIN["model"])
    if folder.name != ORIGIN["revision"]:
        pytest.skip(f"the stored spans are those of revision {ORIGIN['revision']}")
    assay.env["HF_HUB_CACHE"] = str(folder.parents[2])


def test_every_sample_gets_the_pipelines_spans(assay):
    study = assay.study(ROWS)
    assay.run("score", study, SCORER, "--jobs", 2)
    found = {item["id"]: item["verdicts"][0]["spans"] for item in assay.items(study)}
    assert found == {name: about(spans) for name, spans in SPANS.items()}


def test_the_workbench_highlights_them(assay):
    rows = [row for row in ROWS if row["lang"] == "en" and SPANS[row["id"]]][:5]
    assert len(rows) == 5
    command = [BINARY, "open", assay.study(rows), "--scorer", SCORER]
    # So wide that no span is broken across lines.
    with Screen(command, cwd=assay.folder, env=assay.env, rows=12, cols=700) as screen:
        screen.wait_for(rows[0]["id"])
        screen.press("Enter")
        for number, row in enumerate(rows, 1):
            screen.wait_for(f"{number} of 5")
            screen.wait_runs([SCORER, *highlighted(row["output"], SPANS[row["id"]])], underline=True)
            screen.press("n")
