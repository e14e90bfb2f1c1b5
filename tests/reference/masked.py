"""Makes the tiny encoders in tests/fixtures/masked, and stores masked retrieval as transformers computes it.

Run it with a Python that has torch, peft and transformers 5. With `real`, it stores the same for the default
model with the shipped adapter.
"""

import sys

import peft
import torch
import transformers
from classifier import ROOT, SIZES, window_starts, write

FOLDER = ROOT / "tests/fixtures/masked"
REAL_NAME, REAL_REVISION = "answerdotai/ModernBERT-base", "8949b909ec900327062f0ebf497f51aef5e6f0c8"
INPUT, OUTPUT = "Document: ", "Text: "
ROWS = [
    {
        "id": "bridge",
        "source": "The bridge opened in 1932, after eight years of work. It carries four lanes.",
        "output": "Opened in 1923, it carries tramways.",
    },
    {"id": "scripts", "source": "橋は1932年に開通した。 Café open", "output": "🚀 橋 Cafés"},
]
LONG = {
    "id": "long",
    "source": " ".join(f"Ferry {n} leaves the quay at {n + 3}." for n in range(9)),
    "output": "The third ferry leaves at noon. It takes forty cars, and the crossing lasts an hour or two.",
}
WINDOW = 64


def nearest(model, inputs, mask_row, rows):
    """The cosine of the mask's last state with that of each of the rows."""
    states = model(**{key: torch.tensor([value]) for key, value in inputs.items()}).last_hidden_state[0]
    return torch.cosine_similarity(states[rows], states[mask_row][None]).tolist()


def span_of(pair, row, heading):
    return [max(offset - len(heading), 0) for offset in pair.offset_mapping[row]]


def retrieve(model, tokenizer, item, window=None):
    """Gives each subword of the output its cosines with the input's tokens that are parts of words."""
    pair = tokenizer(INPUT + item["source"], OUTPUT + item["output"], return_offsets_mapping=True)
    columns = {"input_ids": pair.input_ids}
    if model.config.model_type == "bert":
        columns["token_type_ids"] = pair.encodings[0].type_ids
    places = list(enumerate(zip(pair.sequence_ids(), pair.offset_mapping, strict=True)))
    inputs = [i for i, (text, (_, end)) in places if text == 0 and end > len(INPUT)]
    outputs = [i for i, (text, (_, end)) in places if text == 1 and end > len(OUTPUT)]
    fixed = [i for i, _ in places if i not in inputs + outputs]
    room = (window or len(places)) - len(fixed)
    size = min(len(outputs), room - min(len(inputs), room // 2)) if window else len(outputs)
    words = [i for i in inputs if any(map(str.isalnum, item["source"][slice(*span_of(pair, i, INPUT))]))]
    tokens = []
    for number, row in enumerate(outputs):
        start = min(window_starts(len(outputs), size), key=lambda s, i=number: abs(s + size / 2 - i - 0.75))
        cosines = {}
        for at in window_starts(len(inputs), room - size):
            seen = inputs[at : at + room - size]
            kept = sorted(fixed + seen + outputs[start : start + size])
            sequence = {key: [values[i] for i in kept] for key, values in columns.items()}
            sequence["input_ids"][kept.index(row)] = tokenizer.mask_token_id
            found = nearest(model, sequence, kept.index(row), [kept.index(i) for i in seen])
            cosines |= {i: max(c, cosines.get(i, -1)) for i, c in zip(seen, found, strict=True)}
        tokens.append([*span_of(pair, row, OUTPUT), [round(cosines[i], 5) for i in words]])
    places = [span_of(pair, i, INPUT) for i in words]
    return {"row": item, "window": window, "places": places, "tokens": tokens}


def make_tiny(name, config_class, **settings):
    file = ROOT / "tests/fixtures/models/tokenizers" / name / "tokenizer.json"
    tokenizer = transformers.PreTrainedTokenizerFast(tokenizer_file=str(file), mask_token="[MASK]")
    torch.manual_seed(1)
    config = config_class(vocab_size=len(tokenizer), max_position_embeddings=256, **SIZES, **settings)
    model = transformers.AutoModel.from_config(config).eval()
    # With weights as small as fresh ones, a mask's state would hardly depend on the text.
    for parameter in model.parameters():
        if parameter.dim() == 2:
            torch.nn.init.normal_(parameter, std=0.3)
    model.save_pretrained(FOLDER / name)
    cases = [retrieve(model, tokenizer, row) for row in ROWS] + [retrieve(model, tokenizer, LONG, WINDOW)]
    write(FOLDER / f"{name}.jsonl", cases)


def store_real():
    model = transformers.AutoModelForMaskedLM.from_pretrained(REAL_NAME, revision=REAL_REVISION)
    model = (
        peft.PeftModel.from_pretrained(model, ROOT / "assets/weights/masked").merge_and_unload().model.eval()
    )
    tokenizer = transformers.AutoTokenizer.from_pretrained(REAL_NAME, revision=REAL_REVISION)
    origin = {"model": REAL_NAME, "revision": REAL_REVISION}
    write(FOLDER / "ModernBERT-base.jsonl", [origin, retrieve(model, tokenizer, ROWS[0])])


if __name__ == "__main__":
    with torch.no_grad():
        if sys.argv[1:] == ["real"]:
            store_real()
        else:
            unused = dict.fromkeys(f"{name}_token_id" for name in ("pad", "bos", "cls", "eos", "sep"))
            make_tiny("modernbert", transformers.ModernBertConfig, local_attention=16, **unused)
            make_tiny("bert", transformers.BertConfig)
