"""Search and sort in the scripts of the `culture` task."""

import unicodedata

import pytest
from support.assay import SAMPLES

CHILLU, LEGACY_CHILLU = "അവിയ\u0d7d", "അവിയ\u0d32\u0d4d\u200d"
URDU, ARABIC_LETTERS = "کشمیری", "كشميري"


def entities(assay, *pairs):
    return assay.study([{"id": text, "kind": "entity", "lang": lang, "text": text} for lang, text in pairs])


@pytest.mark.parametrize(
    ("lang", "stored", "typed", "other"),
    [
        ("zh", "我喜欢吃北京烤鸭", "北京", "京北"),
        ("ja", "ﾗｰﾒﾝ屋", "ラーメン", "ソーメン"),
        ("ko", "비빔밥을 먹었다", unicodedata.normalize("NFD", "비빔밥"), "김밥"),
        ("ml", CHILLU, LEGACY_CHILLU, "അവിയം"),
        ("ml", LEGACY_CHILLU, CHILLU, "അവിയം"),
        ("vi", unicodedata.normalize("NFD", "Phở bò"), "phở", "phố"),
        ("vi", "Phở bò", unicodedata.normalize("NFD", "PHỞ"), "phố"),
        ("ur", f"{URDU} چائے", ARABIC_LETTERS, "کشمکش"),
        ("ur", "اُردُو", "اردو", "اروی"),
        ("hi", "खिच\u095cी", "खिच\u0921\u093cी", "खीर"),
    ],
)
def test_a_word_is_found_however_it_is_spelt(assay, lang, stored, typed, other):
    study = entities(assay, (lang, stored), (lang, other))
    assert [item["text"] for item in assay.items(study, "--where", typed)] == [stored]


def test_each_language_sorts_as_its_dictionary_does(assay):
    ordered = [
        *(("ja", text) for text in ["あんみつ", "カレー", "さしみ"]),
        *(("ur", text) for text in ["بریانی", "پلاؤ", "تکہ", "ٹماٹر", "جلیبی"]),
        *(("vi", text) for text in ["an", "ăn", "ân", "dừa", "đậu", "em"]),
        *(("zh", text) for text in ["包子", "饺子", "面条", "粽子"]),
    ]
    study = entities(assay, *sorted(ordered, key=lambda pair: pair[1]))
    listed = [line.split("\t")[0] for line in assay.run("list", study, "--sort", "text").stdout.splitlines()]
    assert listed == [text for _, text in ordered]


def test_the_samples_cover_nine_languages_and_say_that_they_are_unchecked(assay):
    assay.run("import", "s.assay", SAMPLES / "world.jsonl")
    items = assay.items("s.assay")
    for kind in "entity", "context":
        languages = {item["lang"] for item in items if item["kind"] == kind}
        assert languages == {"zh", "ja", "ko", "vi", "ur", "hi", "mr", "ml", "gu"}
    assert all("not checked by native speakers" in item["meta"]["provenance"] for item in items)
