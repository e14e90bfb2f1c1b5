"""Tokens from Assay and from the `tokenizers` library in one form, and the tokenizers to compare them on."""

import hashlib
import json
import random
import subprocess

from support.assay import BUILD, ROOT

TINY = ROOT / "tests/fixtures/models/tokenizers"
FAMILIES = ["bert", "roberta", "modernbert", "xlm-roberta", "gemma", "gpt2", "llama3", "qwen2"]
BEHAVIORS = ["Removed", "Isolated", "MergedWithPrevious", "MergedWithNext", "Contiguous"]

FRAGMENTS = [
    *[
        "the",
        "mill",
        "river",
        "was",
        "built",
        "in",
        "Bridge",
        "WATER",
        "tower",
        "opened",
        "and",
        "of",
        "1874",
        "3.5",
        "1234567",
        "...",
        "--",
        "(",
        ")",
        ",",
        "!",
        "_",
    ],
    *[
        "'s",
        "'T",
        "'re",
        "'LL",
        "'d",
        "'ſ",
        "[MASK]",
        "[SEP]",
        "<mask>",
        "</s>",
        "<s>",
        "<unk>",
        "<|endoftext|>",
        "<0x41>",
        "▁",
        "Ġ",
    ],
    *[" "] * 20,
    *["  ", "     ", "\n", "\r\n", "\n\n ", "\t", "\0", "\x01", "\x7f", "\x85", "\xa0", "\xad", "\u3000"],
    *["\u200b", "\u200d", "\ufeff", "\ufffd", "\ue000", "\u2028", "\u0130", "\u03a3", "\xdf", "\u212b"],
    *["e\u0301", "\xe9", "a\u0323\u0302", "o\u0302\u0323", "\u0301", "\u0344", "\ufb01", "\ufb01\u0301"],
    *["\u2026", "\xbd", "\uff21", "\ufdfa", "\u1100\u1161\u11a8", "\ud55c", "\u6c34\u8eca", "\uff76\uff9e"],
    *["\u0915\u094d\u0937\u093f", "\u0958", "\u0d15\u0d4a", "\u0646\u06c1\u0631", "\u0663", "\U00020000"],
    *["\U0001f469\u200d\U0001f52c", "\U0001f1ef\U0001f1f5", "\u2764\ufe0f"],
]
BLOCKS = [(0, 0x250), (0x300, 0x530), (0x900, 0x980), (0x1E00, 0x2070), (0x3040, 0x3100), (0xFB00, 0xFB50)]


def random_cases(seed, count):
    """Awkward texts, each fifth with a second one."""
    chance = random.Random(seed)

    def fragment():
        if chance.random() < 0.15:
            return chr(chance.randrange(*chance.choice(BLOCKS)))
        return chance.choice(FRAGMENTS)

    def text():
        return "".join(fragment() for _ in range(chance.randrange(24)))

    return [[text(), text()] if i % 5 == 4 else [text()] for i in range(count)]


def added(content, number, **flags):
    plain = dict.fromkeys(["single_word", "lstrip", "rstrip", "normalized", "special"], False)
    return {"id": number, "content": content} | plain | flags


def variants():
    """Each is a family with some parts of its tokenizer.json changed."""
    found = {family: (family, {}) for family in FAMILIES}

    def normalizer(name, kind, **settings):
        found[name] = ("gemma", {"normalizer": {"type": kind, **settings}})

    def pre_tokenizer(name, kind, **settings):
        found[name] = ("gemma", {"normalizer": None, "pre_tokenizer": {"type": kind, **settings}})

    for kind in ["NFC", "NFD", "NFKC", "NFKD", "Lowercase", "StripAccents"]:
        normalizer(kind, kind)
    normalizer("strip-left", "Strip", strip_left=True, strip_right=False)
    normalizer("strip-right", "Strip", strip_left=False, strip_right=True)
    normalizer("replace-string", "Replace", pattern={"String": "ll"}, content="LLL")
    normalizer("replace-spaces", "Replace", pattern={"Regex": " {2,}"}, content=" ")
    normalizer("replace-regex", "Replace", pattern={"Regex": r"\s+$|\d"}, content="")
    marks = {"type": "Replace", "pattern": {"String": " "}, "content": "\u2581"}
    normalizer("llama2", "Sequence", normalizers=[{"type": "Prepend", "prepend": "\u2581"}, marks])
    cased = {"clean_text": False, "handle_chinese_chars": False, "strip_accents": True, "lowercase": False}
    normalizer("bert-cased", "BertNormalizer", **cased)
    for kind in ["Whitespace", "WhitespaceSplit"]:
        pre_tokenizer(kind, kind)
    for flag in [False, True]:
        pre_tokenizer(f"digits-{flag}", "Digits", individual_digits=flag)
        for scheme in ["always", "first", "never"]:
            settings = {"replacement": "\u2581", "prepend_scheme": scheme, "split": flag}
            pre_tokenizer(f"metaspace-{scheme}-{flag}", "Metaspace", **settings)
        for behavior in BEHAVIORS:
            settings = {"pattern": {"Regex": r"\s|\p{Lu}+"}, "behavior": behavior, "invert": flag}
            pre_tokenizer(f"split-{behavior}-{flag}", "Split", **settings)
    for behavior in BEHAVIORS:
        pre_tokenizer(f"punctuation-{behavior}", "Punctuation", behavior=behavior)
    spaced = {"type": "ByteLevel", "add_prefix_space": True, "trim_offsets": True}
    found["prefix-space"] = ("gpt2", {"pre_tokenizer": spaced, "post_processor": spaced})
    found["no-post-processor"] = ("bert", {"post_processor": None})
    around = {"type": "BertProcessing", "cls": ["[CLS]", 2], "sep": ["[SEP]", 3]}
    found["bert-processing"] = ("bert", {"post_processor": around})
    found["short-words"] = ("bert", {"model": {"max_input_chars_per_word": 5}})
    found["fused-unknowns"] = ("gemma", {"model": {"byte_fallback": False}})
    found["single-unknowns"] = ("gemma", {"model": {"byte_fallback": False, "fuse_unk": False}})
    found["dropped-unknowns"] = ("gemma", {"model": {"byte_fallback": False, "unk_token": None}})
    found["unigram-bytes"] = ("xlm-roberta", {"model": {"byte_fallback": True}})
    for flag in ["single_word", "lstrip", "rstrip", "normalized"]:
        for family in ["bert", "roberta"]:
            tokens = [{"content": content, flag: True} for content in ["WATER", "ill ri", "\xe9,"]]
            found[f"added-{flag}-{family}"] = (family, {"added_tokens": tokens})
    return found


def read_tiny(family):
    return json.loads((TINY / family / "tokenizer.json").read_text(encoding="utf-8"))


def describe(family, changes):
    """The variant's tokenizer.json."""
    description = read_tiny(family)
    tokens, vocabulary = description["added_tokens"], description["model"]["vocab"]
    for token in changes.get("added_tokens", []):
        number = max(len(vocabulary), *(known["id"] + 1 for known in tokens))
        tokens.append(added(number=number, **token))
    model = description["model"] | changes.get("model", {})
    return description | changes | {"model": model, "added_tokens": tokens}


def save(folder, description):
    (folder / "tokenizer.json").write_text(json.dumps(description), encoding="utf-8")
    return folder


def run_driver(folder, cases=()):
    lines = "".join(json.dumps(case) + "\n" for case in cases)
    command = [BUILD / "tests/drivers/tokenize", folder]
    return subprocess.run(command, input=lines, capture_output=True, encoding="utf-8", timeout=300)


def assay_tokens(folder, cases):
    """For each case a line of JSON, with [id, start, end, type, text] for each token."""
    result = run_driver(folder, cases)
    assert result.returncode == 0, result.stderr
    return result.stdout.splitlines()[1:]


def library_tokens(tokenizer, cases):
    """The same from the library."""
    tokenizer.no_truncation()
    tokenizer.no_padding()
    for case in cases:
        found = tokenizer.encode(*case)
        fields = zip(found.ids, found.offsets, found.type_ids, found.sequence_ids, strict=True)
        tokens = (f"[{i},{a},{b},{kind},{-1 if text is None else text}]" for i, (a, b), kind, text in fields)
        yield f"[{','.join(tokens)}]"


def digests(lines):
    """One for each twenty cases, which keeps what is stored small and still says where to look."""
    groups = ("\n".join(lines[i : i + 20]) for i in range(0, len(lines), 20))
    return [hashlib.sha256(group.encode()).hexdigest()[:10] for group in groups]
