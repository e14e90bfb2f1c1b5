"""The part of the encoder benchmark that needs PyTorch. It takes speed|agreement FOLDER TEXTS.json."""

import json
import logging
import os
import subprocess
import sys
import time
import warnings
from pathlib import Path

import torch
import transformers

THREADS = len(os.sched_getaffinity(0))
LENGTHS = (128, 512)
ROUNDS = 6


class Ours:
    def __init__(self, folder, precision):
        command = [os.environ["ENCODER"], folder, precision, str(THREADS)]
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)

    def ask(self, request, ids):
        print(request, *ids, file=self.process.stdin, flush=True)
        answer = self.process.stdout.readline()
        if not answer:
            sys.exit("the encoder stopped")
        return [float(number) for number in answer.split()]

    def seconds(self, ids):
        return self.ask("time", ids[0].tolist())[0]


class LastStates(torch.nn.Module):
    def __init__(self, folder):
        super().__init__()
        self.model = transformers.AutoModel.from_pretrained(folder, dtype=torch.float32)

    def forward(self, ids):
        return self.model(input_ids=ids).last_hidden_state


def timed(function):
    def seconds(ids):
        started = time.perf_counter()
        function(ids)
        return time.perf_counter() - started

    return seconds


def onnx_contestants(model, ids):
    """The model as exported for this length, with the runtime's default optimisations."""
    import onnxruntime
    from onnxruntime.quantization import quantize_dynamic

    torch.onnx.export(model, (ids,), "float.onnx", input_names=["ids"], dynamo=False)
    quantize_dynamic("float.onnx", "int8.onnx", op_types_to_quantize=["MatMul"], per_channel=True)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = THREADS

    def contestant(file):
        session = onnxruntime.InferenceSession(file, options, providers=["CPUExecutionProvider"])
        return timed(lambda ids: session.run(None, {"ids": ids.numpy()}))

    return {f"ONNX Runtime {precision}": contestant(f"{precision}.onnx") for precision in ("float", "int8")}


def best_times(contestants, ids):
    best = dict.fromkeys(contestants, float("inf"))
    for _ in range(ROUNDS):
        for name, seconds in contestants.items():
            # The last contestant's threads spin for a while.
            time.sleep(0.1)
            best[name] = min(best[name], seconds(ids), seconds(ids))
    return best


def speed(folder, texts):
    model = LastStates(folder).eval()
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    ours = {precision: Ours(folder, precision) for precision in ("float", "int8")}
    for length in LENGTHS:
        ids = tokenizer(" ".join(texts), truncation=True, max_length=length, return_tensors="pt").input_ids
        assert ids.shape == (1, length)
        contestants = {"PyTorch": timed(model)} | {f"Assay {name}": one.seconds for name, one in ours.items()}
        best = best_times(contestants | onnx_contestants(model, ids), ids)
        states = torch.tensor(ours["float"].ask("states", ids[0].tolist()))
        difference = (states - model(ids).flatten()).abs().max()
        print(f"    {length} tokens; float states differ from PyTorch's by at most {difference:.1e}")
        for name, seconds in best.items():
            print(f"      {name:<20}{1000 * seconds:6.0f} ms {seconds / best['PyTorch']:6.2f}x", flush=True)


def agreement(folder, texts):
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    config = transformers.AutoConfig.from_pretrained(folder)
    is_masked = "Masked" in config.architectures[0]
    exact, rounded = Ours(folder, "float"), Ours(folder, "int8")
    pairs = []
    for text in texts:
        ids = tokenizer(text, truncation=True, max_length=max(LENGTHS)).input_ids
        places = range(1, len(ids) - 1, 7 if is_masked else 1)
        if is_masked:
            ids = [tokenizer.mask_token_id if i in places else token for i, token in enumerate(ids)]
        first, second = exact.ask("top", ids), rounded.ask("top", ids)
        pairs += [(int(first[i]), int(second[i])) for i in places]
    groups = {"masked words": pairs}
    if not is_masked:
        named = [pair for pair in pairs if any(config.id2label[label] != "O" for label in pair)]
        groups = {"tokens": pairs, "tokens that either puts in an entity": named}
    for name, group in groups.items():
        same = sum(first == second for first, second in group) / len(group)
        print(f"    int8 chooses as float does for {same:.2%} of {len(group):,} {name}", flush=True)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    logging.disable(logging.WARNING)
    transformers.logging.disable_progress_bar()
    torch.set_num_threads(THREADS)
    task, folder, file = sys.argv[1:]
    with torch.no_grad():
        {"speed": speed, "agreement": agreement}[task](folder, json.loads(Path(file).read_text()))
