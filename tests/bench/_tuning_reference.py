"""The part of the tuning benchmark that needs PyTorch. Every contestant takes the same batches, in turns."""

import ctypes
import json
import os
import random
import subprocess
import sys
import time
from pathlib import Path

import peft
import torch
import transformers
from safetensors.torch import load_file
from torch.nn.functional import cosine_similarity, cross_entropy
from torch.nn.utils.rnn import pad_sequence

BATCH_SIZE, TIMED_STEPS = 8, 2
THREADS = len(os.sched_getaffinity(0))


def make_examples(folder, texts):
    """Each is 80 to 130 words of a source, and a sentence of 15 to 30 whose tokens have labels."""
    tokenizer, draw, examples = transformers.AutoTokenizer.from_pretrained(folder), random.Random(1), []
    words = " ".join(texts).split()
    for _ in range(BATCH_SIZE * (TIMED_STEPS + 1)):
        start = draw.randrange(len(words) - 130)
        source = words[start : start + draw.randint(80, 130)]
        pair = tokenizer(" ".join(source), " ".join(source[-draw.randint(15, 30) :]))
        labels = [draw.randrange(3) if text == 1 else -1 for text in pair.sequence_ids()]
        examples.append({"ids": pair["input_ids"], "token_labels": labels, "label": draw.randrange(3)})
    return examples


def tuner_command(mode, folder, examples, name, **settings):
    settings |= {"token.class_weights": [1] * 3, "sequence.class_weights": [1] * 3, "threads": THREADS}
    Path(f"{name}.json").write_text(json.dumps({"settings": settings, "examples": examples}))
    return [os.environ["TUNER"], mode, folder, f"{name}.json", name]


class Ours:
    def __init__(self, folder, examples, is_int8):
        command = tuner_command("time", folder, examples, f"time{is_int8}", is_int8=is_int8)
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        self.pid = self.process.pid

    def step(self, number):
        print(number, file=self.process.stdin, flush=True)
        assert self.process.stdout.readline()


class Theirs:
    """Without dropout, as Assay is. A batch runs in parts of `together` examples, each part padded."""

    def __init__(self, model, examples, together, is_bf16=False):
        self.model, self.examples, self.together, self.is_bf16 = model, examples, together, is_bf16
        self.weights = [weight for weight in model.parameters() if weight.requires_grad]
        self.optimizer = torch.optim.AdamW(self.weights, lr=5e-4, fused=True)
        self.pid = os.getpid()

    def loss(self, part):
        ids = pad_sequence([torch.tensor(example["ids"]) for example in part], True)
        labels = pad_sequence([torch.tensor(example["token_labels"]) for example in part], True, -1)
        result = self.model(input_ids=ids, attention_mask=ids != 0, output_hidden_states=True)
        token_logits = self.model.token_classifier(result.hidden_states[-1])
        loss = cross_entropy(token_logits.flatten(0, 1), labels.flatten(), ignore_index=-1)
        return loss + cross_entropy(result.logits, torch.tensor([example["label"] for example in part]))

    def step(self, number):
        batch = self.examples[number * BATCH_SIZE : (number + 1) * BATCH_SIZE]
        batch.sort(key=lambda example: len(example["ids"]))
        for first in range(0, BATCH_SIZE, self.together):
            with torch.autocast("cpu", torch.bfloat16, enabled=self.is_bf16):
                loss = self.loss(batch[first : first + self.together]) * self.together / BATCH_SIZE
            loss.backward()
        torch.nn.utils.clip_grad_norm_(self.weights, 1)
        self.optimizer.step()
        self.optimizer.zero_grad()


def load_with_lora(folder):
    model = transformers.AutoModelForSequenceClassification.from_pretrained(folder, dtype=torch.float32)
    model.token_classifier = torch.nn.Linear(model.config.hidden_size, 3)
    layers = model.config.num_hidden_layers
    config = peft.LoraConfig(
        task_type="SEQ_CLS",
        r=8,
        lora_alpha=16,
        target_modules=["query_proj", "key_proj", "value_proj", "dense"],
        layers_to_transform=list(range(layers // 2, layers)),
        modules_to_save=["token_classifier"],
    )
    return peft.get_peft_model(model, config).eval()


def clocks(pid):
    clock = ctypes.c_int()
    assert ctypes.CDLL(None).clock_getcpuclockid(pid, ctypes.byref(clock)) == 0
    return torch.tensor([time.perf_counter(), time.clock_gettime(clock.value)], dtype=torch.float64)


def peak_gigabytes(pid):
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith("VmHWM")) * 1024 / 1e9


def race(folder, examples):
    model = load_with_lora(folder)
    ours = {"Assay in int8": Ours(folder, examples, 1), "Assay in float": Ours(folder, examples, 0)}
    theirs = {f"PEFT, {size} at a time": Theirs(model, examples, size) for size in (4, BATCH_SIZE)}
    if "bf16" in Path("/proc/cpuinfo").read_text():
        theirs["PEFT in bf16"] = Theirs(model, examples, BATCH_SIZE, is_bf16=True)
    costs = dict.fromkeys(ours | theirs, 0)
    for number in range(TIMED_STEPS + 1):
        for name, contestant in (ours | theirs).items():
            started = clocks(contestant.pid)
            contestant.step(number)
            costs[name] += (clocks(contestant.pid) - started) / TIMED_STEPS * (number > 0)
    best = torch.stack([costs[name] for name in theirs]).amin(0)
    tokens = sum(len(example["ids"]) for example in examples[BATCH_SIZE:]) / TIMED_STEPS
    print(f"  a step has {BATCH_SIZE} examples, {tokens:.0f} tokens; threads: {THREADS}; (CPU time)")
    for name, contestant in (ours | theirs).items():
        cost, ratio = costs[name], costs[name] / best
        print(
            f"    {name:18} {cost[0]:.2f} s ({cost[1]:.2f} s), {ratio[0]:.2f}x ({ratio[1]:.2f}x) "
            f"of PEFT's best; peak {peak_gigabytes(contestant.pid):.2f} GB"
        )
    for contestant in ours.values():
        contestant.process.communicate()


def compare_gradients(folder, examples):
    gradients = []
    for is_int8 in (0, 1):
        command = tuner_command("gradients", folder, examples[:BATCH_SIZE], "gradients", is_int8=is_int8)
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        tensors = load_file("gradients/adapter_model.safetensors")
        gradients.append(torch.cat([tensors[name].flatten() for name in sorted(tensors) if "lora" in name]))
    print(
        f"  cosine of LoRA's first gradients in int8 and in float: {cosine_similarity(*gradients, dim=0):.4f}"
    )


if __name__ == "__main__":
    transformers.utils.logging.disable_progress_bar()
    torch.set_num_threads(THREADS)
    all_examples = make_examples(sys.argv[1], json.loads(Path(sys.argv[2]).read_text()))
    race(sys.argv[1], all_examples)
    compare_gradients(sys.argv[1], all_examples)
