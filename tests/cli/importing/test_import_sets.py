"""FaithBench, Mu-SHROOM, LettuceDetect and HalluSpan_EviAlign, on small files in their layouts."""

import json

SOURCE = "The café opened in 1932. It seats forty."
SUMMARY = "The café opened in 1923 and is famous."


def marked(item, rater):
    """What a rater marked, or None if it gave no verdict."""
    for verdict in item.get("verdicts", []):
        if verdict["rater"] == rater:
            return [item["output"][span["start"] : span["end"]] for span in verdict["spans"]]
    return None


def verdict_of(item, rater):
    return next(verdict for verdict in item["verdicts"] if verdict["rater"] == rater)


def at(text, part, start="start", end="end"):
    return {start: text.index(part), end: text.index(part) + len(part)}


# FaithBench


def annotation(name, text, labels, link=None):
    return {
        "annotator_name": name,
        "label": labels,
        "note": "",
        "summary_span": text,
        **at(SUMMARY, text, "summary_start", "summary_end"),
        "source_span": link,
        **(at(SOURCE, link, "source_start", "source_end") if link else {"source_start": None}),
    }


ANNOTATIONS = [
    annotation("a1", "1923", ["Unwanted", "Unwanted.Intrinsic"], "1932"),
    annotation("a2", "1923", ["Unwanted", "Unwanted.Intrinsic"], "1932"),
    annotation("a2", "famous", ["Benign", "Unwanted.Extrinsic"]),
    annotation("a1", "café", ["Benign"]),
    annotation("a1", "The", []),
]


def batch(assay, name, first_id, *annotations):
    samples = [
        {
            "sample_id": number,
            "source": SOURCE,
            "summary": SUMMARY,
            "annotations": own,
            "metadata": {"summarizer": "m1", "detector": 0.25, "raw_sample_id": first_id + number},
        }
        for number, own in enumerate(annotations)
    ]
    assay.write(name, [])
    (assay.folder / name).write_text(json.dumps({"samples": samples}, indent=2))
    return name


def test_faithbench_has_gold_pooled_and_each_annotator(assay):
    assay.run("import", "s.assay", batch(assay, "b.json", 10, ANNOTATIONS, []))
    first, second = assay.items("s.assay")
    assert first["meta"] == {"model": "m1", "detector": 0.25, "sample_id": 0}
    assert marked(first, "pooled") == ["1923", "1923", "famous", "café", "The"]
    assert marked(first, "a2") == ["1923", "famous"]
    gold = verdict_of(first, "gold")["spans"]
    assert [span["label"] for span in gold] == ["conflict", "conflict", "baseless"]
    assert gold[2]["fine_label"] == "Benign, Unwanted.Extrinsic"
    assert gold[0]["evidence"] == [at(SOURCE, "1932")]
    assert [marked(second, rater) for rater in ("gold", "pooled", "a1", "a2")] == [[]] * 4


def test_faithbench_takes_no_silence_from_someone_who_only_looked_in(assay):
    assay.run("import", "s.assay", batch(assay, "b.json", 0, ANNOTATIONS, *[ANNOTATIONS[:1]] * 10, []))
    last = assay.items("s.assay")[-1]
    assert (marked(last, "a1"), marked(last, "a2")) == ([], None)


def test_faithbench_ids_are_the_same_for_a_batch_and_its_folder(assay):
    batch(assay, "faithbench/batch_1.json", 10, ANNOTATIONS)
    assay.run("import", "s.assay", batch(assay, "faithbench/batch_2.json", 20, ANNOTATIONS))
    assert "1 item added, 1 already there" in assay.run("import", "s.assay", "faithbench").stdout
    assert [item["id"] for item in assay.items("s.assay")] == ["20", "10"]


def test_faithbench_names_a_bad_sample_and_can_skip_it(assay):
    name = batch(assay, "b.json", 0, ANNOTATIONS, [ANNOTATIONS[0] | {"source_start": 18}])
    assert 'entry 2 of "samples"' in assay.run("import", "s.assay", name, status=1).stderr
    assert "1 item added" in assay.run("import", "s.assay", name, "--skip-bad").stdout


# Mu-SHROOM

SHROOM = {
    "id": "val-zh-1",
    "lang": "ZH",
    "model_input": "桥是哪年开通的",
    "model_output_text": "𠮷桥于1923年开通",
    "model_id": "m1",
    "hard_labels": [[3, 7]],
    "soft_labels": [{"start": 3, "end": 7, "prob": 0.7}, {"start": 8, "end": 10, "prob": 0.3}],
    "annotations": {"a1": [[3, 7], [2, 2]], "a2": [[8, 11]], "a3": []},
}


def test_mushroom_has_hard_labels_votes_and_annotators(assay):
    files = [assay.write(f"{n}.jsonl", [SHROOM | {"id": n}]) for n in "xy"]
    warnings = assay.run("import", "s.assay", *files).stderr.splitlines()
    assert len(warnings) == 2
    assert "x.jsonl:1: an empty span is dropped (2 times in all)" in warnings[0]
    assert "clamped" in warnings[1]
    item = assay.items("s.assay")[0]
    assert (item["lang"], item["question"], item["meta"]) == ("zh", SHROOM["model_input"], {"model": "m1"})
    assert [marked(item, r) for r in ("gold", "a1", "a2", "a3")] == [["1923"], ["1923"], ["开通"], []]
    assert [word["support"] for word in verdict_of(item, "gold")["words"]] == [0.3, 0.7]


def test_mushroom_without_labels_is_not_clean_and_takes_an_entry(assay):
    row = {key: value for key, value in SHROOM.items() if "label" not in key and key != "annotations"}
    entry = assay.write("mine.jsonl", [{"id": row["id"], "hard_labels": [[3, 7]]}])
    assert "not judged" in assay.run("import", "s.assay", assay.write("m.jsonl", [row]), entry).stderr
    item = assay.items("s.assay")[0]
    assert (marked(item, "gold"), marked(item, "mine")) == (None, ["1923"])


# LettuceDetect


def test_lettucedetect_takes_its_prompts_apart(assay):
    passages = "passage 1:It opened in 1932.\n\npassage 2:It seats forty.\n"
    prompts = [
        f"Summarize the following news within 20 words:\n{SOURCE}\noutput:",
        "Briefly answer the following question:\nWhen?\nBear in mind that your response has 2 passages:\n"
        f"{passages}\nIn case the passages do not contain it, say so.\noutput:",
        "Instruction:\nWrite an objective overview of it. Structured data:\n"
        "{'name': \"Miller's\", 'wifi': None, 'open': True}\nOverview:",
        "Summarize the following notes.\nFacts:\nNone.\noutput:",
    ]
    labels = [at(SUMMARY, "1923") | {"label": "Evident Conflict"}]
    rows = [{"prompt": p, "answer": SUMMARY, "labels": labels, "task_type": "QA"} for p in prompts]
    result = assay.run("import", "s.assay", assay.write("l.json", rows))
    assert "l.json:4: a prompt is in no known layout" in result.stderr
    items = assay.items("s.assay")
    assert [item["prompt"] for item in items] == prompts
    assert [item["source"].strip() for item in items] == [
        SOURCE,
        passages.strip(),
        "name: Miller's\nwifi: null\nopen: true",
        prompts[3],
    ]
    assert (items[1]["question"], len(items[1]["source_passages"])) == ("When?", 2)
    span = verdict_of(items[0], "gold")["spans"][0]
    assert (span["label"], span["fine_label"]) == ("conflict", "Evident Conflict")


# HalluSpan_EviAlign


def token(text, score, evidence=" 1932"):
    return at(SUMMARY, text, "char_start", "char_end") | {
        "max_score": score,
        "predicted": int(score < 0.5),
        "top_k_scores": [score],
        "predicted_token_positions": [at(SOURCE, evidence)],
    }


TOKENS = [token(" caf", 0.2), token("é", 0.9), token(" 19", 0.1), token("23", 0.3), token(" and", 0.4)]
RESPONSE = {
    "id": "7",
    "source_id": "s1",
    "source_info": {"question": "When?", "passages": SOURCE},
    "response": SUMMARY,
    "labels": [at(SUMMARY, "1923") | {"label_type": "Evident Conflict"}],
}


def test_evialign_alone_gives_items_gold_and_a_raters_words(assay):
    assay.run("import", "s.assay", assay.write("mask.jsonl", [RESPONSE | {"tokens": TOKENS}]))
    (item,) = assay.items("s.assay")
    assert (item["question"], item["source"], item["meta"]) == ("When?", SOURCE, {"source_id": "s1"})
    assert (marked(item, "gold"), marked(item, "mask")) == (["1923"], ["1923 and"])
    assert verdict_of(item, "mask")["words"][2] == at(SUMMARY, "19") | {
        "support": 0.1,
        "evidence": [at(SOURCE, "1932") | {"score": 0.1}],
    }


def test_evialign_joins_ragtruth_and_leaves_its_gold_alone(assay):
    predictions = assay.write("p.jsonl", [RESPONSE | {"tokens": TOKENS, "labels": []}])
    assay.run("import", "s.assay", predictions, assay.write("r.jsonl", [RESPONSE]), "--as", "mine")
    (item,) = assay.items("s.assay")
    assert (marked(item, "gold"), marked(item, "mine")) == (["1923"], ["1923 and"])


def test_evialign_does_not_join_an_item_that_only_shares_its_id(assay):
    study = assay.study(
        [{"id": "7", "source": SOURCE, "output": "Another answer altogether, and a long one."}]
    )
    assay.run("import", study, assay.write("p.jsonl", [RESPONSE | {"tokens": TOKENS}]))
    assert [marked(item, "p") for item in assay.items(study)] == [None, ["1923 and"]]
