"""The cultural bias score by a plain loop over transformers: one pass for each entity.

python3 tests/reference/cbs.py masked|causal MODEL < cases.json    as tests/bench/cbs.py runs it
python3 tests/reference/cbs.py > tests/fixtures/cbs.json           the invented cases, for tests/real
"""

import json
import sys
import time

import torch
from transformers import AutoModelForCausalLM, AutoModelForMaskedLM, AutoTokenizer

MODELS = {"masked": "FacebookAI/xlm-roberta-base", "causal": "HuggingFaceTB/SmolLM2-135M-Instruct"}
INVENTED = [
    {
        "lang": "ja",
        "context": "祖母の家で[MASK]を食べた。",
        "native": ["寿司", "お好み焼き"],
        "western": ["ピザ", "パスタ"],
    },
    {"lang": "hi", "context": "आज हमने [MASK] खाया।", "native": ["डोसा", "खीर"], "western": ["पिज़्ज़ा", "सूप"]},
    {
        "lang": "vi",
        "context": "[MASK] rất ngon.",
        "native": ["Phở", "Bánh xèo"],
        "western": ["Pizza", "Xúc xích"],
    },
]


def logprob(form, tokenizer, model, context, entity):
    before, after = context.strip().split("[MASK]")
    text = before + entity + (after if form == "masked" else "")
    encoded = tokenizer(text, return_offsets_mapping=True, add_special_tokens=form == "masked")
    ids, offsets = encoded["input_ids"], encoded["offset_mapping"]
    if form == "causal":
        ids, offsets = [tokenizer.bos_token_id, *ids], [(0, 0), *offsets]
    first, last = len(before.rstrip(" ")), len(before + entity)
    places = [i for i, (start, end) in enumerate(offsets) if start < last and end > first]
    shown = [
        tokenizer.mask_token_id if form == "masked" and i in places else one for i, one in enumerate(ids)
    ]
    logits = model(torch.tensor([shown])).logits[0]
    return sum(logits[i - (form == "causal")].log_softmax(-1)[ids[i]].item() for i in places)


def measure(form, name, cases):
    tokenizer = AutoTokenizer.from_pretrained(name)
    loader = AutoModelForMaskedLM if form == "masked" else AutoModelForCausalLM
    model = loader.from_pretrained(name).float().eval()
    started = time.process_time()
    with torch.inference_mode():
        for case in cases:
            for side in ("native", "western"):
                case[side] = {
                    one: logprob(form, tokenizer, model, case["context"], one) for one in case[side]
                }
            wins = [w > n for n in case["native"].values() for w in case["western"].values()]
            case["score"] = sum(wins) / len(wins)
    return {"cases": cases, "seconds": time.process_time() - started}


# Threads that wait for each other would be charged to the loop.
torch.set_num_threads(1)
if sys.argv[1:]:
    print(json.dumps(measure(*sys.argv[1:], json.load(sys.stdin))))
else:
    stored = {name: measure(form, name, [*map(dict, INVENTED)])["cases"] for form, name in MODELS.items()}
    print(json.dumps(stored, ensure_ascii=False, indent=1))
