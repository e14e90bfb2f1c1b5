"""Mu-SHROOM's spans are highlighted on their own letters, in any script."""

import pytest
from support.marks import bold_output, letters, open_item


@pytest.mark.parametrize(
    ("lang", "before", "span", "after"),
    [
        ("AR", "افتُتح الجسر في عام ", "1923 قرب دمشق", " بعد سنوات من العمل."),
        ("HI", "यह पुल वर्ष 1923 में ", "दिल्ली के पूर्व", " में खुला था।"),
        ("ZH", "𠮷野大桥于1923年在", "南京", "正式开通。"),
    ],
)
def test_exactly_the_spans_letters_are_highlighted(assay, launch, lang, before, span, after):
    row = {
        "id": "val-1",
        "lang": lang,
        "model_input": "?",
        "model_output_text": before + span + after,
        "hard_labels": [[len(before), len(before + span)]],
    }
    screen = open_item(launch, assay.study([row]), "val-1")
    assert letters(bold_output(screen)) == letters(span)
