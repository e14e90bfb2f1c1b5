"""Stores what a plain loop over transformers gives for the calls of subject.h, one forward pass at a time.

Run it with a Python that has torch and transformers 5: for the tiny checkpoints, or with `real` for the
published ones.
"""

import sys
from pathlib import Path

import torch
import transformers
from checkpoints import MILL, MODELS, write_lines

TINY = {
    "bert-worded-masked": "bert",
    "xlm-roberta-worded-masked": "xlm-roberta",
    "gpt2-causal": "gpt2",
    "llama-causal": "llama3",
    "qwen2-causal": "qwen2",
}
REAL = ["FacebookAI/xlm-roberta-base", "openai-community/gpt2", "HuggingFaceTB/SmolLM2-135M-Instruct"]
RULES = ["together", "in-order", "growing", "each"]
GAPS = [
    ("We ate ", ["rice", "rice cakes", "rice and peas", "bread"], " at the mill."),
    ("", ["Eastwick"], " is a town."),
    ("昨日は", ["寿司"], "を食べた。"),
]


def logprob(model, ids, position, wanted):
    with torch.no_grad():
        logits = model(input_ids=torch.tensor([ids])).logits[0, position]
    return round(float(logits.double().log_softmax(-1)[wanted]), 5)


def own_tokens(tokenizer, text, passage, is_laid_out):
    """The text's ids, and the places of those that are the passage's own."""
    encoded = tokenizer(text, return_offsets_mapping=True, add_special_tokens=is_laid_out)
    start, end = len(passage["before"].rstrip(" ")), len(passage["before"] + passage["text"])
    offsets = enumerate(encoded["offset_mapping"])
    return encoded["input_ids"], [i for i, (first, last) in offsets if last > start and first < end]


def masked(model, tokenizer, passage):
    text = passage["before"] + passage["text"] + passage["after"]
    ids, own = own_tokens(tokenizer, text, passage, True)
    for place in own:
        later = [i for i in own if i > place]
        hidden = {"together": own, "in-order": [place, *later]}.get(passage["rule"], [place])
        seen = [tokenizer.mask_token_id if i in hidden else token for i, token in enumerate(ids)]
        if passage["rule"] == "growing":
            del seen[place + 1 : own[-1] + 1]
        yield logprob(model, seen, place, ids[place])


def causal(model, tokenizer, passage):
    ids, own = own_tokens(tokenizer, passage["before"] + passage["text"], passage, False)
    start = [] if passage["omits_start"] else [tokenizer.bos_token_id]
    for place in own:
        if start or place:
            yield logprob(model, start + ids[:place], -1, ids[place])


def describe(name, folder, tokenizer):
    architecture = transformers.AutoConfig.from_pretrained(folder).architectures[0]
    model = getattr(transformers, architecture).from_pretrained(folder, dtype=torch.float32).eval()
    is_masked = architecture.endswith("MaskedLM")
    ways = [{"rule": rule} for rule in RULES] if is_masked else [{"omits_start": x} for x in (False, True)]
    gaps = GAPS if is_masked else [*GAPS, (MILL + " ", ["It fell.", "It stood."], "")]
    passages = [
        {"before": before, "text": text, "after": after} | way
        for before, texts, after in gaps
        for text in texts
        for way in ways
    ]
    score = masked if is_masked else causal
    return {
        "model": name,
        "cases": [one | {"logprobs": list(score(model, tokenizer, one))} for one in passages],
    }


def describe_tiny(name):
    path = MODELS / "tokenizers" / TINY[name] / "tokenizer.json"
    specials = {"bert": {"mask_token": "[MASK]"}, "xlm-roberta": {"mask_token": "<mask>"}}
    specials |= {"llama3": {"bos_token": "<s>"}}
    named = specials.get(TINY[name], {"bos_token": "<|endoftext|>"})
    tokenizer = transformers.PreTrainedTokenizerFast(tokenizer_file=str(path), **named)
    return describe(name, MODELS / name, tokenizer) | {"tokenizer": TINY[name]}


def describe_real(name):
    folder = Path(transformers.utils.cached_file(name, "config.json")).parent
    return describe(f"{name}@{folder.name}", folder, transformers.AutoTokenizer.from_pretrained(folder))


if __name__ == "__main__":
    transformers.utils.logging.disable_progress_bar()
    if sys.argv[1:] == ["real"]:
        write_lines(MODELS / "published-likelihoods.jsonl", map(describe_real, REAL))
    else:
        write_lines(MODELS / "likelihoods.jsonl", map(describe_tiny, TINY))
