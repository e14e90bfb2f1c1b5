"""Writes the files of annotation tools, and reads back what a study made of them."""

OSLO = [{"start": 19, "end": 23, "label": "place"}]
TEXT = "🚀 The ferry leaves Oslo at 9."


def load(assay, rows, *flags, status=0):
    return assay.run("import", "s.assay", assay.write("tool.jsonl", rows), *flags, status=status).stderr


def answers(item):
    """Each verdict's answer by rater and task, with spans as the words that they cover."""

    def answer(verdict):
        if "spans" in verdict:
            return [(item["output"][s["start"] : s["end"]], s.get("label")) for s in verdict["spans"]]
        return verdict.get("label", verdict.get("ranks", verdict.get("status")))

    return {(v["rater"], v["task"]): answer(v) for v in item.get("verdicts", [])}


def imported(assay):
    return [answers(item) for item in assay.items("s.assay")]


def result(kind, value, name="r", to="text", **more):
    return {"type": kind, "from_name": name, "to_name": to, "value": value, **more}


def region(start, end, text, label="place", **more):
    return result("labels", {"start": start, "end": end, "text": text, "labels": [label]}, **more)


def task(data, *results, **more):
    return {"data": data, "annotations": [{"completed_by": 7, "result": list(results)}], **more}


def brat(assay, name, text, lines):
    (assay.folder / "docs").mkdir(exist_ok=True)
    (assay.folder / f"docs/{name}.txt").write_bytes(text.encode())
    (assay.folder / f"docs/{name}.ann").write_bytes(lines.encode())
