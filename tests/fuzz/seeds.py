"""Where each target starts from: the inputs kept under inputs/, and others made from the fixtures."""

import json
import re
from itertools import cycle

from support.assay import ROOT

HERE = ROOT / "tests/fuzz"
MODELS = ROOT / "tests/fixtures/models"
TARGETS = sorted(path.stem for path in (HERE / "targets").glob("*.c"))
TEXT = " Héllo  wörld's 12345, [MASK]<mask> <|endoftext|>\r\n北京 ﬁ한글 İ\u0301\U0001f680\0...".encode()


def bundle(parts, settings=""):
    return settings.encode() + b"".join(b"\n==> %s <==\n%s" % (n.encode(), d) for n, d in parts.items())


def compact(value):
    return json.dumps(value, ensure_ascii=False, separators=(",", ":")).encode()


def model_parts(folder):
    parts = {path.name: compact(json.loads(path.read_bytes())) for path in sorted(folder.glob("*.json"))}
    for path in sorted(folder.glob("*.safetensors")):
        data = path.read_bytes()
        parts[f"{path.name}.header"] = data[8 : 8 + int.from_bytes(data[:8], "little")]
    return parts


def checkpoints():
    for folder, settings in zip(
        sorted(p.parent for p in MODELS.glob("*/config.json")), cycle(["", "int8=1"])
    ):
        yield bundle(model_parts(folder), settings)
    for name in ("bert-new-head", "bert-headless", "modernbert", "deberta-v2"):
        adapter = model_parts(MODELS.parent / "adapters" / name)
        base = json.loads(adapter["adapter_config.json"])["base_model_name_or_path"]
        yield bundle(adapter | model_parts(MODELS / base), "adapter=1")


def tokenizers():
    """With few tokens, so that more of the mutations fall on the stages and the text."""
    for path in sorted(MODELS.glob("tokenizers/*/tokenizer.json")):
        tokenizer = json.loads(path.read_bytes())
        model = tokenizer["model"]
        if isinstance(model["vocab"], list):
            model["vocab"] = model["vocab"][:16]
        else:
            model["merges"] = model.get("merges", [])[:6]
            pairs = [merge.split(" ") if isinstance(merge, str) else merge for merge in model["merges"]]
            kept = [*list(model["vocab"])[:8], *(token for a, b in pairs for token in (a, b, a + b))]
            model["vocab"] = {token: model["vocab"][token] for token in kept}
        yield bundle({"tokenizer.json": compact(tokenizer), "text": TEXT})


def samples():
    for path in sorted((ROOT / "sample-data").rglob("*.jsonl")):
        yield bundle({path.name: min(path.read_bytes().splitlines(), key=len)})


def write_seeds(target, folder):
    seeds = {path.name: path.read_bytes() for path in sorted((HERE / "inputs" / target).iterdir())}
    made = {"safetensors": checkpoints, "tokenizers": tokenizers, "readers": samples}.get(target, list)
    seeds |= {f"fixture-{number}": seed for number, seed in enumerate(made())}
    folder.mkdir(parents=True, exist_ok=True)
    for name, seed in seeds.items():
        (folder / name).write_bytes(seed)
    return list(seeds)


def dictionary(target):
    """The short strings in the parser's sources, which are its keywords, and those of words.txt."""
    sources = {
        "document": ["text/document/*.c", "text/thoughts.c"],
        "layout": ["text/*.c"],
        "queries": ["core/query.c"],
        "readers": ["formats/*.c", "core/*json.c", "core/verdict*.c", "tasks/*.c"],
        "safetensors": ["models/transformer/*.c"],
        "tags": ["core/tags.c"],
        "tokenizers": ["models/tokenizer/*.c"],
    }[target]
    code = "".join(path.read_text() for pattern in sources for path in (ROOT / "src").glob(pattern))
    words = set(re.findall(r'"([\w.\[\]<>|-]{2,32})"', code))
    for line in (HERE / "words.txt").read_text().splitlines():
        names, _, rest = line.partition(": ")
        if target in names.split():
            words |= set(json.loads(f"[{rest}]"))
    return "".join(
        '"' + "".join(f"\\x{byte:02x}" for byte in word.encode()) + '"\n' for word in sorted(words)
    )
