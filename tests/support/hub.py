"""A mock of the Hugging Face hub, with one model."""

import hashlib
import random
from urllib.parse import unquote, urlsplit

from support.assay import ROOT
from support.server import Reply

NAME, COMMIT, LATER = "lab/tiny", "c0" * 20, "d1" * 20
DETECTOR = ROOT / "tests/fixtures/classifiers/detector"
WEIGHTS = random.Random(1).randbytes(200_000)
FILES = {name: (DETECTOR / name).read_bytes() for name in ("config.json", "tokenizer.json")}
FILES |= {"README.md": b"---\nlanguage: de\n---\n", "model.safetensors": WEIGHTS}
UNWANTED = {"pytorch_model.bin": b"pickle", "modeling.py": b"print()", "../outside.json": b"{}"}


def sum_of(name, data):
    if name.endswith(".safetensors"):
        return hashlib.sha256(data).hexdigest()
    return hashlib.sha1(b"blob %d\0" % len(data) + data).hexdigest()


class Hub:
    """`mishaps` change the next replies for the weights, one each."""

    def __init__(self):
        self.files, self.commit, self.sums = FILES | UNWANTED, COMMIT, {}
        self.mishaps, self.fetched, self.has_ranges = [], [], True

    def entry(self, name, data):
        content = {"oid": self.sums.get(name, sum_of(name, data)), "size": len(data)}
        large = {"oid": "0" * 40, "lfs": content} if name.endswith(".safetensors") else {}
        return {"type": "file", "path": name} | content | large

    def __call__(self, request):
        address = urlsplit(request.target)
        if "/revision/" in address.path:
            return Reply({"sha": self.commit})
        if "/tree/" in address.path:
            entries = [self.entry(*file) for file in self.files.items()]
            link = {"Link": f'<http://{request.headers["Host"]}/elsewhere?cursor=2>; rel="next"'}
            return Reply(entries[2:]) if address.query == "cursor=2" else Reply(entries[:2], headers=link)
        name = unquote(address.path.split(f"/resolve/{self.commit}/")[1])
        data, wanted = self.files[name], request.headers["Range"]
        self.fetched.append((name, wanted))
        reply = Reply(data)
        if wanted and self.has_ranges:
            start = int(wanted[6:-1])
            reply = Reply(data[start:], 206, {"Content-Range": f"bytes {start}-{len(data) - 1}/{len(data)}"})
        if name == "model.safetensors" and self.mishaps:
            mishap = self.mishaps.pop(0)
            vars(reply).update(mishap() if callable(mishap) else mishap)
        return reply

    @property
    def ranges(self):
        return [wanted for name, wanted in self.fetched if name == "model.safetensors"]
