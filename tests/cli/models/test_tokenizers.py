"""The tiny tokenizers against what the `tokenizers` library gave, older folders, and files that are wrong."""

import json
import random

import pytest
from support import tokens


def stored(name):
    return [json.loads(line) for line in (tokens.TINY / name).read_text(encoding="utf-8").splitlines()]


CASES, DIGESTS, VARIANTS = stored("cases.jsonl"), dict(stored("digests.jsonl")), tokens.variants()


def assert_as_the_library(folder, name):
    assert tokens.digests(tokens.assay_tokens(folder, CASES)) == DIGESTS[name]


def refusal(folder):
    result = tokens.run_driver(folder)
    assert result.returncode == 1, result.stderr
    return result.stderr


@pytest.mark.parametrize("name", VARIANTS)
def test_ids_and_offsets_equal_the_librarys(tmp_path, name):
    assert_as_the_library(tokens.save(tmp_path, tokens.describe(*VARIANTS[name])), name)


def test_a_pair_is_laid_out_with_places_in_the_original_texts(tmp_path):
    description = tokens.read_tiny("bert")
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "cafe", "##s", "!"]
    description["model"]["vocab"] = {word: i for i, word in enumerate(words)}
    [line] = tokens.assay_tokens(tokens.save(tmp_path, description), [["\0 CAF\xc9S!", "tea [MASK]"]])
    first, second = [[5, 2, 6, 0, 0], [6, 6, 7, 0, 0], [7, 7, 8, 0, 0]], [[1, 0, 3, 1, 1], [4, 4, 10, 1, 1]]
    assert json.loads(line) == [[2, 0, 0, 0, -1], *first, [3, 0, 0, 0, -1], *second, [3, 0, 0, 1, -1]]


@pytest.mark.parametrize(
    ("family", "facts"),
    [
        ("bert", {"size": 500, "mask": 4, "unknown": 1, "start": 2, "end": 3, "added": [2, 3]}),
        ("roberta", {"size": 500, "mask": 4, "unknown": 3, "start": 0, "end": 2, "added": [2, 4]}),
        ("modernbert", {"size": 503, "mask": 4, "unknown": 1, "start": 2, "end": 3, "added": [2, 3]}),
        ("gpt2", {"size": 500, "mask": -1, "unknown": -1, "start": 0, "end": 0, "added": [0, 0]}),
    ],
)
def test_special_tokens_are_found(family, facts):
    assert json.loads(tokens.run_driver(tokens.TINY / family).stdout) == facts


def test_the_settings_name_a_special_token(tmp_path):
    tokens.save(tmp_path, tokens.read_tiny("bert"))
    (tmp_path / "tokenizer_config.json").write_text('{"mask_token": {"content": "[PAD]"}}')
    assert json.loads(tokens.run_driver(tmp_path).stdout)["mask"] == 0


def test_older_spellings_of_the_file_and_its_truncation_change_nothing(tmp_path):
    description = tokens.read_tiny("roberta") | {"truncation": {"max_length": 4}, "padding": {"pad_id": 1}}
    description["model"]["merges"] = [" ".join(pair) for pair in description["model"]["merges"]]
    del description["model"]["type"]
    (tmp_path / "tokenizer.json").write_text(json.dumps(description, indent=2, sort_keys=True))
    assert_as_the_library(tmp_path, "roberta")


def test_a_folder_with_only_berts_vocabulary(tmp_path):
    ids = tokens.read_tiny("bert")["model"]["vocab"]
    (tmp_path / "vocab.txt").write_text("\r\n".join(sorted(ids, key=ids.get)), encoding="utf-8")
    assert_as_the_library(tmp_path, "bert")
    (tmp_path / "tokenizer_config.json").write_text('{"do_lower_case": false}')
    assert json.loads(tokens.assay_tokens(tmp_path, [["The"]])[0])[1][0] == ids["[UNK]"]


@pytest.mark.parametrize("family", ["roberta", "gpt2"])
def test_a_folder_with_only_tokens_and_merges(tmp_path, family):
    model = tokens.read_tiny(family)["model"]
    (tmp_path / "vocab.json").write_text(json.dumps(model["vocab"]))
    merges = "".join(f"{left} {right}\n" for left, right in model["merges"])
    (tmp_path / "merges.txt").write_text("#version: 0.2\n" + merges, encoding="utf-8")
    assert_as_the_library(tmp_path, family)


@pytest.mark.parametrize("family", tokens.FAMILIES)
def test_a_huge_word_after_a_huge_run_of_spaces_is_read_to_its_end(family):
    text = " " * 100_000 + "the" * 30_000
    found = json.loads(tokens.assay_tokens(tokens.TINY / family, [[text]])[0])
    assert max(end for _, _, end, _, _ in found) == len(text)


@pytest.mark.parametrize(
    ("family", "changes", "message"),
    [
        ("bert", {"normalizer": {"type": "Nmt"}}, 'the normalizer "Nmt" is not supported'),
        ("bert", {"pre_tokenizer": {"type": "UnicodeScripts"}}, '"UnicodeScripts" is not supported'),
        ("bert", {"post_processor": {"type": "Other"}}, 'the post-processor "Other" is not supported'),
        ("bert", {"model": {"type": "WordLevel"}}, 'the tokenizer model "WordLevel" is not supported'),
        ("gpt2", {"model": {"dropout": 0.1}}, '"dropout" is not supported'),
        ("bert", {"model": {"vocab": {"a": 0}}}, 'the unknown token "[UNK]" is not in the vocabulary'),
        ("bert", {"model": {"vocab": {"a": -1}}}, "the vocabulary is damaged at byte"),
        ("bert", {"model": {"vocab": {}}}, "there is no vocabulary; get the model again"),
        ("gpt2", {"model": {"merges": [["a", "no such"]]}}, "merge 1 has a token that is not in the"),
        ("gpt2", {"model": {"merges": ["ab"]}}, "the list of merges is damaged"),
        ("xlm-roberta", {"model": {"unk_id": 9000}}, '"unk_id" is not in the vocabulary'),
        ("bert", {"normalizer": {"type": "Precompiled", "precompiled_charsmap": "/////w=="}}, "is damaged"),
        ("bert", {"pre_tokenizer": {"type": "Split", "pattern": {"Regex": "("}}}, "regular expression"),
        ("bert", {"post_processor": {"type": "BertProcessing", "cls": ["a", 900], "sep": ["b", 3]}}, "900"),
    ],
)
def test_what_is_unsupported_or_wrong_is_named(tmp_path, family, changes, message):
    said = refusal(tokens.save(tmp_path, tokens.describe(family, changes)))
    assert message in said
    assert "tokenizer.json" in said


def test_a_missing_or_cut_file_is_refused(tmp_path):
    assert "has no tokenizer.json" in refusal(tmp_path)
    whole = (tokens.TINY / "roberta/tokenizer.json").read_bytes()
    for size in [0, 100, len(whole) // 2, len(whole) - 50]:
        (tmp_path / "tokenizer.json").write_bytes(whole[:size])
        assert "cut short; get the model again" in refusal(tmp_path)


@pytest.mark.parametrize("family", ["bert", "gemma", "llama3", "xlm-roberta"])
def test_a_changed_byte_never_crashes(tmp_path, family):
    chance, whole = random.Random(1), (tokens.TINY / family / "tokenizer.json").read_bytes()
    for _ in range(25):
        damaged = bytearray(whole)
        damaged[chance.randrange(chance.choice([2500, len(whole)]))] = chance.choice(b'\0"\\,:[]{}9A \xff')
        (tmp_path / "tokenizer.json").write_bytes(damaged)
        result = tokens.run_driver(tmp_path, CASES[:10])
        assert result.returncode == 0 or (result.returncode == 1 and result.stderr.count("\n") == 1)
