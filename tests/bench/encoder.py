"""Base encoders beside PyTorch and ONNX Runtime, what int8 loses, and the time to a first score."""

import json
import os
import subprocess
import time
from pathlib import Path

from support.assay import BINARY, BUILD, DATA, SAMPLES

PYTHON = os.environ.get("ASSAY_REFERENCE_PYTHON", "python3")
PACKAGES = ("torch", "transformers", "onnx", "onnxruntime")
ENCODERS = ("google-bert/bert-base-uncased", "answerdotai/ModernBERT-base")
TAGGER = "dslim/bert-base-NER"
SOURCE, OUTPUT = "The bridge opened in 1932.", "The Kestrel Bridge in Port Ellery opened in 1932."

FIRST_SCORE = """
import sys, torch
from transformers import AutoModelForTokenClassification, AutoTokenizer
folder, source, output = sys.argv[1:]
tokens = AutoTokenizer.from_pretrained(folder)(source, output, return_tensors="pt")
with torch.no_grad():
    print(AutoModelForTokenClassification.from_pretrained(folder)(**tokens).logits.softmax(-1).max())
"""


def folder_of(name):
    """The model's folder in the standard cache, or None."""
    caches = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"))
    hub = os.environ.get("HF_HUB_CACHE") or Path(os.environ.get("HF_HOME", caches / "huggingface")) / "hub"
    files = Path(hub).glob(f"models--{name.replace('/', '--')}/snapshots/*/model.safetensors")
    return next((file.parent for file in files), None)


def outputs():
    real = DATA / "ragtruth/response.jsonl"
    if real.exists():
        with open(real, encoding="utf-8") as lines:
            return "RAGTruth", [json.loads(line)["response"] for line in lines][::21]
    with open(SAMPLES / "outputs.jsonl", encoding="utf-8") as lines:
        return "the samples", [row["output"] for row in map(json.loads, lines) if "output" in row]


def seconds_and_megabytes(command, **options):
    """The memory is the peak of the largest process, with the pages that it maps from files."""
    started = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, **options)
    with process.stderr:
        complaints = process.stderr.read()
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    assert process.returncode == 0, complaints.decode()
    return time.perf_counter() - started, usage.ru_maxrss * 1024 / 1e6


def first_score(assay, folder, environment):
    ours, theirs = [], []
    for attempt in range(5):
        study = assay.study([{"id": "1", "source": SOURCE, "output": OUTPUT}], f"{attempt}.assay")
        command = [BINARY, "score", study, f"classifier:{TAGGER}"]
        with_cache = assay.env | {"HF_HUB_CACHE": str(folder.parents[2])}
        ours.append(seconds_and_megabytes(command, cwd=assay.folder, env=with_cache))
        theirs.append(
            seconds_and_megabytes([PYTHON, "-c", FIRST_SCORE, folder, SOURCE, OUTPUT], env=environment)
        )
    (seconds, size), (python_seconds, python_size) = min(ours), min(theirs)
    print(
        f"    from start to first score: {seconds:.2f} s and {size:.0f} MB; "
        f"Python {python_seconds:.2f} s and {python_size:.0f} MB; {python_seconds / seconds:.1f}x quicker"
    )


def has_reference():
    try:
        return (
            subprocess.run([PYTHON, "-c", f"import {', '.join(PACKAGES)}"], capture_output=True).returncode
            == 0
        )
    except OSError:
        return False


def run(assay):
    if not has_reference():
        print(f"  this needs `{PYTHON} -m pip install {' '.join(PACKAGES)}`,")
        print("  or ASSAY_REFERENCE_PYTHON set to a Python that has them")
        return
    environment = os.environ | {"HF_HUB_OFFLINE": "1", "ENCODER": str(BUILD / "tests/drivers/encoder")}
    origin, texts = outputs()
    (assay.folder / "texts.json").write_text(json.dumps(texts))
    print(f"  the texts are {len(texts)} outputs from {origin}")
    for name in (*ENCODERS, TAGGER):
        folder = folder_of(name)
        if not folder:
            print(f"  {name} is missing; run `assay model get {name}`")
            continue
        print(f"  {name}", flush=True)
        for task in ("speed", "agreement") if name in ENCODERS else ("agreement",):
            command = [PYTHON, Path(__file__).with_name("_encoder_reference.py"), task, folder, "texts.json"]
            subprocess.run(command, cwd=assay.folder, env=environment, check=True)
        if name == TAGGER:
            first_score(assay, folder, environment)
