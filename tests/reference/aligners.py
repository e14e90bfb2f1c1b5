"""Stores in tests/fixtures/aligners what transformers and POT give for the `nli` and `ot` scorers' tests.

Run it with a Python that has torch, transformers 5 and POT. It makes the tiny checkpoints too; with `real` it
stores the published models' outputs instead.
"""

import re
import sys

import numpy
import ot
import torch
import transformers
from classifier import FERRY, ROOT, SPECIALS, window_starts, write

FOLDER = ROOT / "tests/fixtures/aligners"
TOKENIZER = ROOT / "tests/fixtures/classifiers/tagger/tokenizer.json"
NLI_MODEL, OT_MODEL = "cross-encoder/nli-MiniLM2-L6-H768", "google-bert/bert-base-uncased"
EPSILON, TAU = 0.1, 0.01
LONGEST = 128

# No apostrophes or decimals, so that a plain pattern finds the words that ICU does.
ROWS = [
    {
        "id": "qa",
        "question": "When did it open?",
        "source": "The bridge opened in 1932. It carries four lanes.",
        "output": "The bridge opened in 1932, and penguins adore marmalade.",
    },
    {"id": "summary", "source": FERRY, "output": "A boat departs from Marlow Quay at nine."},
    {"id": "accents", "source": "🚀 Café Müller serves crêpes.", "output": "Crêpes are sold at the café."},
]
LONG_ROW = {
    "id": "long",
    "source": "Trams cross the old bridge too. " + FERRY * 3 + "Tickets cost four pounds.",
    "output": "A ferry links two ports, and takes an hour to cross. "
    "Bicycles and dogs travel free on Sundays.",
}
PAIRS = [
    ("The bridge opened in 1932.", "The bridge opened in the thirties."),
    ("The council opposes the new toll.", "The council supports the new toll."),
    ("The ferry leaves at nine.", "The captain keeps bees."),
]
LONG_PAIR = (
    FERRY[:-2] + " past quizzical jackdaws, zebras and exquisite kumquats" * 4 + ".",
    "It leaves at noon.",
)


def make(name, labels, layers):
    torch.manual_seed(1)
    sizes = {"hidden_size": 16, "intermediate_size": 20, "num_attention_heads": 2, "vocab_size": 500}
    config = transformers.BertConfig(
        max_position_embeddings=LONGEST, id2label=dict(enumerate(labels)), num_hidden_layers=layers, **sizes
    )
    model = transformers.AutoModelForSequenceClassification.from_config(config).eval()
    for parameter in model.parameters():
        if parameter.dim() == 2:
            torch.nn.init.normal_(parameter, std=0.3)
    model.save_pretrained(FOLDER / name)
    return model, transformers.PreTrainedTokenizerFast(tokenizer_file=str(TOKENIZER), **SPECIALS)


def encode(tokenizer, text):
    return tokenizer(text, add_special_tokens=False, return_offsets_mapping=True)


def run_pair(model, tokenizer, first, second):
    """For models that lay out a pair as BERT does."""
    ids = [tokenizer.cls_token_id, *first, tokenizer.sep_token_id, *second, tokenizer.sep_token_id]
    types = [0] * (len(first) + 2) + [1] * (len(second) + 1)
    return model(torch.tensor([ids]), token_type_ids=torch.tensor([types]), output_hidden_states=True)


def name_chances(model, pair, logits):
    chances = zip(model.config.id2label.values(), logits.softmax(-1).tolist(), strict=True)
    return {"source": pair[0], "output": pair[1], "chances": {label: round(p, 5) for label, p in chances}}


def infer(model, tokenizer, pair):
    inputs = tokenizer(*pair, return_tensors="pt", return_token_type_ids=True)
    return name_chances(model, pair, model(**inputs).logits[0])


def infer_in_windows(model, tokenizer, pair):
    premise, hypothesis = (encode(tokenizer, text).input_ids for text in pair)
    size = LONGEST - 3 - len(hypothesis)
    assert len(premise) > size
    starts = window_starts(len(premise), size)
    logits = [run_pair(model, tokenizer, premise[at : at + size], hypothesis).logits[0] for at in starts]
    entailment = list(model.config.id2label.values()).index("entailment")
    return name_chances(model, pair, max(logits, key=lambda row: row.softmax(-1)[entailment]))


def cut(tokenizer, text, size):
    """Each window's ids, and its own words, each with its range and its tokens' places in the window."""
    encoded = encode(tokenizer, text)
    starts = window_starts(len(encoded.input_ids), size)
    windows = {start: (encoded.input_ids[start : start + size], []) for start in starts}
    for word in re.finditer(r"\w+", text):
        places = [i for i, (a, b) in enumerate(encoded.offset_mapping) if a < word.end() and word.start() < b]
        start = min(starts, key=lambda s, at=places[0]: abs(s + size / 2 - at - 0.75))
        windows[start][1].append((word.span(), [i - start for i in places if i - start < size]))
    return list(windows.values())


def distances(model, tokenizer, theirs, ours):
    states = run_pair(model, tokenizer, theirs[0], ours[0]).hidden_states[-3][0].double()
    vectors = [states[1:][places].mean(0) for _, places in theirs[1]]
    vectors += [states[len(theirs[0]) + 2 :][places].mean(0) for _, places in ours[1]]
    centred = (torch.stack(vectors) - torch.stack(vectors).mean(0)).numpy()
    return ot.dist(centred[len(theirs[1]) :], centred[: len(theirs[1])], metric="cosine")


def align(model, tokenizer, row, window=LONGEST):
    """OTAlign with unbalanced transport, on word vectors from the third layer from last."""
    opening = row["question"] + "\n" if "question" in row else ""
    texts = opening + row["source"], row["output"]
    counts, room = [len(encode(tokenizer, text).input_ids) for text in texts], window - 3
    size = min(counts[1], room - min(counts[0], room // 2))
    inputs = cut(tokenizer, texts[0], room - size)
    ranges = [[at - len(opening) for at in span] for _, own in inputs for span, _ in own]
    words = []
    for ours in cut(tokenizer, texts[1], size):
        costs = numpy.hstack([distances(model, tokenizer, theirs, ours) for theirs in inputs])
        costs = (costs - costs.min()) / (costs.max() - costs.min())
        a, b = ot.unif(costs.shape[0]), ot.unif(costs.shape[1])
        plan = ot.sinkhorn_unbalanced(a, b, costs, EPSILON, TAU, reg_type="kl", stopThr=1e-10)
        plan /= plan.sum(1).max()
        for (span, _), masses in zip(ours[1], plan, strict=True):
            best = [j for j in numpy.argsort(-masses) if ranges[j][0] >= 0][:3]
            evidence = [[*ranges[j], round(masses[j], 5)] for j in best]
            words.append({"range": span, "sent": round(masses.sum(), 5), "evidence": evidence})
    return {"row": row, "window": window, "words": words}


def make_tiny():
    three = make("three-way", ["neutral", "entailment", "contradiction"], 4)
    lines = [infer(*three, pair) for pair in PAIRS] + [infer_in_windows(*three, LONG_PAIR)]
    write(FOLDER / "three-way.jsonl", lines)
    write(FOLDER / "ot.jsonl", [align(*three, row) for row in ROWS] + [align(*three, LONG_ROW, 48)])
    two = make("two-way", ["not_entailment", "entailment"], 1)
    write(FOLDER / "two-way.jsonl", [infer(*two, pair) for pair in PAIRS])


def load(kind, name):
    model = kind.from_pretrained(name).eval()
    folder = transformers.utils.cached_file(name, "config.json").split("/")[-2]
    return {"model": name, "revision": folder}, (model, transformers.AutoTokenizer.from_pretrained(name))


def store_real():
    origin, loaded = load(transformers.AutoModelForSequenceClassification, NLI_MODEL)
    write(FOLDER / "nli-real.jsonl", [origin] + [infer(*loaded, pair) for pair in PAIRS])
    origin, loaded = load(transformers.AutoModel, OT_MODEL)
    lines = [align(*loaded, row, 512) for row in ROWS] + [align(*loaded, LONG_ROW, 32)]
    write(FOLDER / "ot-real.jsonl", [origin, *lines])


if __name__ == "__main__":
    with torch.no_grad():
        store_real() if sys.argv[1:] == ["real"] else make_tiny()
