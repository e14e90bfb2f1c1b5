"""Makes the tiny tokenizers in tests/fixtures/models/tokenizers, and stores what the library gives for them.

Run it with a Python that has `tokenizers`: PYTHONPATH=tests python3 tests/reference/tiny_tokenizers.py
Training does not repeat exactly, so a tokenizer that is there is kept. Remove its folder to train it anew.
"""

import itertools
import json
import struct

from support import tokens
from support.assay import SAMPLES
from tokenizers import AddedToken, Regex, Tokenizer, models, normalizers, pre_tokenizers, processors, trainers

SIZE = 500
BYTES = [f"<0x{byte:02X}>" for byte in range(256)]
WORDS = (
    r"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|NUMBERS"
    r"| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+"
)
REPLACEMENTS = {
    **dict.fromkeys("\t\n\r\xa0\u200b\u3000", " "),
    **dict.fromkeys("\x01\x7f", ""),
    **{"e\u0301": "\xe9", "\ufb01": "fi", "\u2026": "...", "\xbd": "1\u20442", "\uff21": "A"},
}


def sample_texts():
    rows = map(json.loads, (SAMPLES / "outputs.jsonl").read_text(encoding="utf-8").splitlines())
    texts = [value for row in rows for value in row.values() if isinstance(value, str) and " " in value]
    return [text for text in texts if text.isascii()] + [
        "".join(map(chr, range(32, 127))) + " caf\xe9 \u6c34"
    ]


def charsmap(replacements):
    """SentencePiece's form: a trie with each child at its parent's base XOR its byte, then the strings."""
    root, strings = {}, b""
    for old, new in replacements.items():
        node = root
        for byte in old.encode():
            node = node.setdefault(byte, {})
        node[0] = len(strings)
        strings += new.encode() + b"\0"
    units, bases = {0: 0}, set()

    def place(node, at):
        base = next(b for b in itertools.count(1) if b not in bases and all(b ^ c not in units for c in node))
        bases.add(base)
        units[at] |= (at ^ base) << 10 | (0 in node) << 8
        units.update({base ^ byte: byte or 1 << 31 | child for byte, child in node.items()})
        for byte, child in node.items():
            if byte:
                place(child, base ^ byte)

    place(root, 0)
    count = (max(units) | 255) + 1
    return struct.pack(f"<{count + 1}I", count * 4, *(units.get(i, 0) for i in range(count))) + strings


def template(tokenizer, single, pair):
    names = {word.split(":")[0] for word in pair.split() if word[0] != "$"}
    specials = [(name, tokenizer.token_to_id(name)) for name in sorted(names)]
    return processors.TemplateProcessing(single=single, pair=pair, special_tokens=specials)


def train(model, trainer, specials, normalizer, pre_tokenizer, **options):
    tokenizer = Tokenizer(model)
    tokenizer.normalizer, tokenizer.pre_tokenizer = normalizer, pre_tokenizer
    options = {"vocab_size": SIZE, "special_tokens": specials, "show_progress": False} | options
    tokenizer.train_from_iterator(sample_texts(), trainer(**options))
    return tokenizer


def byte_level(specials, normalizer=None, numbers=None, **options):
    cutter = pre_tokenizers.ByteLevel(add_prefix_space=False, use_regex=not numbers)
    if numbers:
        words = pre_tokenizers.Split(Regex(WORDS.replace("NUMBERS", numbers)), "isolated")
        cutter = pre_tokenizers.Sequence([words, cutter])
    alphabet = pre_tokenizers.ByteLevel.alphabet()
    return train(
        models.BPE(**options), trainers.BpeTrainer, specials, normalizer, cutter, initial_alphabet=alphabet
    )


def bert():
    specials = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"]
    stages = normalizers.BertNormalizer(), pre_tokenizers.BertPreTokenizer()
    tokenizer = train(models.WordPiece(), trainers.WordPieceTrainer, specials, *stages)
    tokenizer.post_processor = template(tokenizer, "[CLS] $A [SEP]", "[CLS] $A [SEP] $B:1 [SEP]:1")
    return tokenizer


def roberta():
    tokenizer = byte_level(["<s>", "<pad>", "</s>", "<unk>", AddedToken("<mask>", lstrip=True, special=True)])
    tokenizer.post_processor = processors.RobertaProcessing(("</s>", 2), ("<s>", 0), add_prefix_space=False)
    return tokenizer


def modernbert():
    mask = AddedToken("[MASK]", lstrip=True, special=True)
    tokenizer = byte_level(["[PAD]", "[UNK]", "[CLS]", "[SEP]", mask], normalizers.NFC())
    tokenizer.add_tokens([" " * count for count in (4, 3, 2)])
    tokenizer.post_processor = template(tokenizer, "[CLS] $A [SEP]", "[CLS] $A [SEP] $B [SEP]")
    return tokenizer


def with_bytes(tokenizer):
    description = json.loads(tokenizer.to_str())
    vocabulary = description["model"]["vocab"]
    if isinstance(vocabulary, list):
        vocabulary += [[name, -20.0] for name in BYTES]
    else:
        vocabulary |= {name: len(vocabulary) + i for i, name in enumerate(BYTES)}
    return Tokenizer.from_str(json.dumps(description))


def xlm_roberta():
    specials = ["<s>", "<pad>", "</s>", "<unk>", "<mask>"]
    cutter = pre_tokenizers.Sequence([pre_tokenizers.WhitespaceSplit(), pre_tokenizers.Metaspace()])
    stages = normalizers.Precompiled(charsmap(REPLACEMENTS)), cutter
    options = {"vocab_size": SIZE - len(BYTES), "unk_token": "<unk>"}
    tokenizer = with_bytes(train(models.Unigram(), trainers.UnigramTrainer, specials, *stages, **options))
    tokenizer.post_processor = template(tokenizer, "<s> $A </s>", "<s> $A </s> </s> $B </s>")
    return tokenizer


def gemma():
    model = models.BPE(unk_token="<unk>", fuse_unk=True, byte_fallback=True)
    specials = ["<pad>", "<eos>", "<bos>", "<unk>", "<mask>"]
    stages = normalizers.Replace(" ", "\u2581"), pre_tokenizers.Metaspace()
    tokenizer = with_bytes(train(model, trainers.BpeTrainer, specials, *stages, vocab_size=SIZE - len(BYTES)))
    tokenizer.post_processor = template(tokenizer, "<bos> $A <eos>", "<bos> $A <eos> $B <eos>")
    return tokenizer


def gpt2():
    tokenizer = byte_level(["<|endoftext|>"])
    tokenizer.post_processor = processors.ByteLevel(trim_offsets=False)
    return tokenizer


def llama3():
    tokenizer = byte_level(["<s>", "</s>"], numbers=r"\p{N}{1,3}", ignore_merges=True)
    around = template(tokenizer, "<s> $A", "<s> $A <s>:1 $B:1")
    tokenizer.post_processor = processors.Sequence([processors.ByteLevel(trim_offsets=False), around])
    description = json.loads(tokenizer.to_str())
    # Without its last merges, some tokens can only be found whole.
    del description["model"]["merges"][-60:]
    return Tokenizer.from_str(json.dumps(description))


def qwen2():
    tokenizer = byte_level(["<|endoftext|>"], normalizers.NFC(), r"\p{N}")
    tokenizer.post_processor = processors.ByteLevel(trim_offsets=False)
    return tokenizer


def write_lines(name, rows):
    (tokens.TINY / name).write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")


def main():
    makers = [bert, roberta, modernbert, xlm_roberta, gemma, gpt2, llama3, qwen2]
    for family, make in zip(tokens.FAMILIES, makers, strict=True):
        if not (tokens.TINY / family).exists():
            (tokens.TINY / family).mkdir(parents=True)
            make().save(str(tokens.TINY / family / "tokenizer.json"), pretty=False)
    cases, expected = tokens.random_cases(seed=1, count=200), []
    for name, variant in tokens.variants().items():
        tokenizer = Tokenizer.from_str(json.dumps(tokens.describe(*variant)))
        expected.append([name, tokens.digests(list(tokens.library_tokens(tokenizer, cases)))])
    write_lines("cases.jsonl", cases)
    write_lines("digests.jsonl", expected)


if __name__ == "__main__":
    main()
