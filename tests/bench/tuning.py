"""A step of fine-tuning with LoRA beside PyTorch with PEFT: its time, its memory, and what int8 changes."""

import json
import os
import subprocess
from pathlib import Path

from support.assay import BUILD

from bench.encoder import PYTHON, folder_of, outputs

MODEL = "cross-encoder/nli-deberta-v3-base"


def run(assay):
    folder = folder_of(MODEL)
    if not folder:
        print(f"  {MODEL} is missing; run `assay model get {MODEL}`")
        return
    if subprocess.run([PYTHON, "-c", "import torch, transformers, peft"], capture_output=True).returncode:
        print(f"  this needs `{PYTHON} -m pip install torch transformers peft`,")
        print("  or ASSAY_REFERENCE_PYTHON set to a Python that has them")
        return
    origin, texts = outputs()
    (assay.folder / "texts.json").write_text(json.dumps(texts))
    print(f"  {MODEL}, rank 8 on the upper half, on texts from {origin}", flush=True)
    environment = os.environ | {"HF_HUB_OFFLINE": "1", "TUNER": str(BUILD / "tests/drivers/tuner")}
    command = [PYTHON, Path(__file__).with_name("_tuning_reference.py"), folder, "texts.json"]
    subprocess.run(command, cwd=assay.folder, env=environment, check=True)
