"""A researcher's loop on two of RAGTruth's models, from their files to a page to send."""

import json
import re
import shutil

from support.assay import BINARY
from support.screen import Screen

OLD, NEW = "llama-2-13b-chat", "llama-2-70b-chat"
STUDY, TAGS = "two.assay", ["invented detail", "wrong number", "invented detail"]


def count_changes(responses, is_faulty):
    """The pairs, and the ids of the new model's outputs that got worse and better."""
    old = {row["source_id"]: is_faulty(row) for row in responses if row["model"] == OLD}
    paired = [row for row in responses if row["model"] == NEW and row["source_id"] in old]
    worse = {row["id"] for row in paired if is_faulty(row) > old[row["source_id"]]}
    better = {row["id"] for row in paired if is_faulty(row) < old[row["source_id"]]}
    return len(paired), worse, better


def test_import_score_compare_tag_count_save_and_send(assay, data):
    lines = (data("ragtruth") / "response.jsonl").read_text().splitlines()
    responses = [row for row in map(json.loads, lines) if row["model"] in (OLD, NEW)]
    assay.write("two/response.jsonl", responses)
    shutil.copy(data("ragtruth") / "source_info.jsonl", assay.folder / "two")
    n, worse, better = count_changes(responses, lambda row: bool(row["labels"]))

    with Screen([BINARY, "two"], cwd=assay.folder, env=assay.env) as screen:
        screen.wait_for(f"{len(responses)} outputs")
        screen.press("S")
        screen.wait_for("lexical has scored")
        screen.press("=")
        screen.wait_for(f"[{len(worse)} worse]  {len(better)} better")
        assert f"{OLD} → {NEW}" in screen.lines[0]
        shown = []
        for number, tag in enumerate(TAGS, 1):
            screen.wait_for(f"worse {number} of")
            shown.append(re.search(rf"{NEW} · (\d+)", screen.text)[1])
            screen.type(f"#{tag}")
            screen.press("Enter")
            screen.wait_for(f"#{tag}")
            screen.press("n")
        screen.type("vregressions")
        screen.press("Enter")
        screen.wait_for('Saved the view "regressions"')
        screen.press("w")
        screen.wait_for("two-compare.html")

    assert len(set(shown) & worse) == 3
    assert {item["id"] for item in assay.items(STUDY, "--where", "tagged:*")} == set(shown)
    counted = assay.report(STUDY, "tags")["rows"]
    assert {row["tag"]: row["items"] for row in counted} == {"invented detail": 2, "wrong number": 1}

    page = (assay.folder / "two-compare.html").read_text()
    _, by_gold, _by_lexical = page.split("<summary>Where ")
    assert (by_gold.count("#invented detail"), by_gold.count("#wrong number")) == (2, 1)
    assert f"{len(worse)} got worse and {len(better)} better" in page

    [row] = assay.report(STUDY, "compare", "--view", "regressions")["rows"]
    assert (row["rater"], row["n"], row["worse"], row["better"]) == ("gold", n, len(worse), len(better))

    flagged = {
        item["id"]
        for item in assay.items(STUDY, "--rater", "lexical")
        for verdict in item["verdicts"]
        if any(span["label"] != "citation" for span in verdict.get("spans", []))
    }
    n, worse, better = count_changes(responses, lambda row: row["id"] in flagged)
    [row] = assay.report(STUDY, "compare", "--view", "regressions", "--rater", "lexical")["rows"]
    assert (row["n"], row["worse"], row["better"]) == (n, len(worse), len(better))
