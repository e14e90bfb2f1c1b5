#!/usr/bin/env python3
"""A detector as an `exec` scorer. It flags the numbers of an output that its source lacks.

To wrap a detector of your own, change `detect` and keep the rest.
"""

import json
import os
import re
import sys
from contextlib import redirect_stdout
from typing import Any, TypedDict

NUMBER = re.compile(r"\d+(?:[.,]\d+)*")
# `--option label=conflict` arrives here.
LABEL = os.environ.get("ASSAY_OPTION_LABEL", "baseless")


class Span(TypedDict, total=False):
    start: int  # in code points, as Python counts them
    end: int
    label: str
    score: float
    reason: str


def detect(question: str | None, source: str, output: str) -> list[Span]:
    known = set(NUMBER.findall(source))
    return [
        Span(start=match.start(), end=match.end(), label=LABEL, reason=f"the input has no {match[0]}")
        for match in NUMBER.finditer(output)
        if match[0] not in known
    ]


def answer(item: dict[str, Any]) -> dict[str, Any]:
    if "source" not in item:
        return {"skip": "no source"}
    try:
        # Standard output is for replies, whatever a library may print.
        with redirect_stdout(sys.stderr):
            return {"spans": detect(item.get("question"), item["source"], item["output"])}
    except Exception as error:  # one bad item should not cost a restart
        return {"error": f"{type(error).__name__}: {error}"}


def main() -> None:
    for line in sys.stdin:
        item = json.loads(line)
        print(json.dumps({"id": item["id"], **answer(item)}), flush=True)


if __name__ == "__main__":
    main()
