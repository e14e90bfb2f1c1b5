"""Makes the tiny classifiers in tests/fixtures/classifiers, and stores the spans that transformers gives.

Run it with a Python that has torch and transformers 5. With `real`, it stores what the pipeline gives for the
published tagger that tests/real/test_classifier_real.py compares with.
"""

import json
import math
import sys
from itertools import groupby
from pathlib import Path

import torch
import transformers
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors, trainers

ROOT = Path(__file__).resolve().parents[2]
FOLDER = ROOT / "tests/fixtures/classifiers"
SAMPLES = [json.loads(line) for line in (ROOT / "sample-data/outputs.jsonl").read_text().splitlines()]
SAMPLES = [row for row in SAMPLES if "output" in row]
SPECIALS = {"pad_token": "[PAD]", "unk_token": "[UNK]", "cls_token": "[CLS]", "sep_token": "[SEP]"}
SIZES = {"hidden_size": 16, "intermediate_size": 20, "num_attention_heads": 2, "num_hidden_layers": 2}
REAL_NAME, REAL_REVISION = "dslim/bert-base-NER", "d1a3e8f13f8c3566299d95fcfc9a8d2382a9affc"

FERRY = "The ferry leaves Marlow Quay at nine and reaches Port Ellery by ten. "
ROWS = [
    {
        "id": "qa",
        "question": "When did it open?",
        "source": ["The bridge opened in 1932.", "It carries four lanes."],
        "output": "The bridge opened in 1923 and carries eight lanes of traffic.",
    },
    {"id": "summary", "source": FERRY, "output": "A ferry links two ports, and takes an hour to cross."},
    {
        "id": "scripts",
        "source": "橋は1932年に開通した。",
        "output": "🚀 橋は1923年に開通した。 Café  au lait\r\nnext",
    },
]
LONG_ROWS = [
    {"id": "long-source", "question": "When?", "source": FERRY * 12, "output": "It leaves at noon."},
    {"id": "long-both", "source": "Trams cross it too. " + FERRY * 9, "output": FERRY * 8 + "It is free."},
]
WINDOW = 256


def train_tokenizer(is_bytes):
    common = {"vocab_size": 500, "special_tokens": list(SPECIALS.values()), "show_progress": False}
    if is_bytes:
        tokenizer = Tokenizer(models.BPE())
        tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
        trainer = trainers.BpeTrainer(initial_alphabet=pre_tokenizers.ByteLevel.alphabet(), **common)
    else:
        tokenizer = Tokenizer(models.WordPiece(unk_token="[UNK]"))
        tokenizer.normalizer = normalizers.BertNormalizer(lowercase=False)
        tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
        trainer = trainers.WordPieceTrainer(**common)
    tokenizer.train_from_iterator([row["output"] for row in SAMPLES if row["lang"] == "en"], trainer)
    tokenizer.post_processor = processors.TemplateProcessing(
        "[CLS] $A [SEP]", "[CLS] $A [SEP] $B:1 [SEP]:1", [("[CLS]", 2), ("[SEP]", 3)]
    )
    return tokenizer


def make(name, config, tokenizer):
    torch.manual_seed(1)
    model = transformers.AutoModelForTokenClassification.from_config(config).eval()
    # Trained weights are larger than fresh ones, whose tokens would hardly attend to the prompt.
    for parameter in model.parameters():
        if parameter.dim() == 2:
            torch.nn.init.normal_(parameter, std=0.3)
    model.save_pretrained(FOLDER / name)
    tokenizer.save(str(FOLDER / name / "tokenizer.json"), pretty=False)
    return model, transformers.PreTrainedTokenizerFast(tokenizer_object=tokenizer, **SPECIALS)


def prompt_parts(row):
    """LettuceDetect's input format (KR Labs), as what stands before the passages, they, and the rest."""
    passages = row["source"] if isinstance(row["source"], list) else [row["source"]]
    block = "\n".join(f"passage {number}: {text}" for number, text in enumerate(passages, 1))
    if "question" not in row:
        return "Summarize the following text:\n", block, "\noutput:"
    return (
        f"Briefly answer the following question:\n{row['question']}\nBear in mind that your response should "
        f"be strictly based on the following {len(passages)} passages:\n",
        block,
        "\nIn case the passages do not contain the necessary information to answer the question, please "
        'reply with: "Unable to answer based on given passages."\noutput:',
    )


def wrong_chances(model, ids, count):
    return model(input_ids=torch.tensor([ids])).logits[0].softmax(-1)[-count - 1 : -1, 1].tolist()


def describe(row, offsets, chances):
    spans = []
    for is_wrong, run in groupby(zip(offsets, chances, strict=True), lambda token: token[1] > 0.5):
        ranges, scores = zip(*run, strict=True)
        if is_wrong:
            spans.append({"start": ranges[0][0], "end": ranges[-1][1], "score": round(max(scores), 5)})
    tokens = [[*offset, round(chance, 5)] for offset, chance in zip(offsets, chances, strict=True)]
    assert min(abs(chance - 0.5) for chance in chances) > 1e-4, "rounding could decide a token"
    return {"row": row, "spans": spans, "tokens": tokens}


def detect(model, tokenizer, row):
    pair = tokenizer("".join(prompt_parts(row)), row["output"], return_offsets_mapping=True)
    count = pair.sequence_ids().count(1)
    return describe(row, pair.offset_mapping[-count - 1 : -1], wrong_chances(model, pair.input_ids, count))


def window_starts(count, size):
    steps = math.ceil(max(count - size, 0) / (size - size // 4))
    return [0] + [(count - size) * step // steps for step in range(1, steps + 1)]


def detect_in_windows(model, tokenizer, row):
    """LettuceDetect's procedure, with overlapping windows for long inputs."""
    head, block, tail = prompt_parts(row)
    bare = {"add_special_tokens": False, "return_offsets_mapping": True}
    prompt, output = tokenizer(head + block + tail, **bare), tokenizer(row["output"], **bare)
    first = sum(end <= len(head) for _, end in prompt.offset_mapping)
    last = sum(start < len(head + block) for start, _ in prompt.offset_mapping)
    before, body, after = prompt.input_ids[:first], prompt.input_ids[first:last], prompt.input_ids[last:]
    count, room = len(output.input_ids), WINDOW - 3
    size = min(count, room - room // 2)
    if len(before + after) > (room - size) // 2:
        before, body, after = [], prompt.input_ids, []
    body_size = room - size - len(before + after)
    assert len(body) > body_size
    readings = {}
    for start in window_starts(count, size):
        answer = output.input_ids[start : start + size]
        prompts = [before + body[at : at + body_size] + after for at in window_starts(len(body), body_size)]
        rows = [wrong_chances(model, [2, *ids, 3, *answer, 3], size) for ids in prompts]
        readings[start] = [min(column) for column in zip(*rows, strict=True)]
    nearest = [min(readings, key=lambda s, i=i: abs(s + size / 2 - i - 0.75)) for i in range(count)]
    chances = [readings[start][i - start] for i, start in enumerate(nearest)]
    return describe(row, output.offset_mapping, chances)


def tag(pipeline, row):
    return [
        {
            "start": e["start"],
            "end": e["end"],
            "label": e["entity_group"],
            "score": round(float(e["score"]), 5),
        }
        for e in pipeline(row["output"], aggregation_strategy="simple")
    ]


def write(path, lines):
    path.write_text("".join(json.dumps(line, ensure_ascii=False) + "\n" for line in lines))


def make_tiny():
    ids = {"pad_token_id": 0, "bos_token_id": 2, "cls_token_id": 2, "eos_token_id": 3, "sep_token_id": 3}
    config = transformers.ModernBertConfig(vocab_size=500, local_attention=16, **SIZES, **ids)
    detector = make("detector", config, train_tokenizer(True))
    write(FOLDER / "detector.jsonl", [detect(*detector, row) for row in ROWS])
    write(FOLDER / "windows.jsonl", [detect_in_windows(*detector, row) for row in LONG_ROWS])

    labels = dict(enumerate(["B-PER", "I-PER", "O", "B-LOC", "I-LOC"]))
    config = transformers.BertConfig(vocab_size=500, max_position_embeddings=64, id2label=labels, **SIZES)
    model, tokenizer = make("tagger", config, train_tokenizer(False))
    pipeline = transformers.pipeline("token-classification", model=model, tokenizer=tokenizer)
    write(FOLDER / "tagger.jsonl", [{"row": row, "spans": tag(pipeline, row)} for row in ROWS])


def store_real():
    pipeline = transformers.pipeline("token-classification", model=REAL_NAME, revision=REAL_REVISION)
    lines = [{"id": row["id"], "spans": tag(pipeline, row)} for row in SAMPLES]
    write(FOLDER / "bert-base-NER.jsonl", [{"model": REAL_NAME, "revision": REAL_REVISION}, *lines])


if __name__ == "__main__":
    with torch.no_grad():
        store_real() if sys.argv[1:] == ["real"] else make_tiny()
