"""Packs as pages, and their answer files, without a browser."""

import json
import re
import zlib

from support import packs


def labelling(assay, count=4, people="a1", sample=None):
    study = assay.study([packs.output(number) for number in range(count)])
    shares = ["--annotators", people, "--overlap", people.count(",") + 1, "--sample", sample or count]
    assay.run("plan", study, "clarity", "--option", "labels=poor,fair,good", *shares)
    return study


def answers(assay, study, person="a1"):
    """The person's labels and skips, by item."""
    return {
        item["id"]: verdict.get("status") or verdict["label"]
        for item in assay.items(study)
        for verdict in item.get("verdicts", [])
        if verdict["rater"] == person and verdict.get("status") != "unjudged"
    }


def data(path):
    """What the page carries, decoded."""
    return json.loads(re.search(r'<script type="application/json"[^>]*>(.*?)</script>', path.read_text())[1])


def answer_file(content):
    text = json.dumps(content, ensure_ascii=False)
    return f'{{"assay_answers":1,"crc32":"{zlib.crc32(text.encode()):08x}","body":{text}}}\n'


def body(text):
    return json.loads(text)["body"]
