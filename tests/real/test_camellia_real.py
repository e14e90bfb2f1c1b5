"""Camellia's workbooks, against a reading of them by Python's own zip and XML libraries."""

from collections import Counter

import pytest
from support.assay import Assay
from support.workbooks import cut, first_sheet

TEXTS = {
    "Entity",
    "Context",
    "Prompt",
    "QA Context",
    *["zh", "ja", "ko", "vi", "ur", "hi", "mr", "ml", "gu", "en", "fil"],
}


@pytest.fixture(scope="module")
def camellia(data, tmp_path_factory):
    assay, root = Assay(tmp_path_factory.mktemp("camellia")), data("camellia")
    said = assay.run("import", "c.assay", root).stderr
    sheets = {str(path.relative_to(root).with_suffix("")): first_sheet(path) for path in root.rglob("*.xlsx")}
    return assay, said, sheets, assay.items("c.assay")


def test_every_text_is_an_item_and_no_phonetic_run_is_in_one(camellia):
    _, _, sheets, items = camellia
    wanted = Counter(
        (file, number, cell if isinstance(cell, str) else f"{cell:g}")
        for file, (header, *rows) in sheets.items()
        for number, row in enumerate(rows, 2)
        for name, cell in zip(header, row, strict=False)
        if name in TEXTS and cell and str(cell).strip() and not (name == "Entity" and "Context" in header)
    )
    assert len(sheets) == 111
    assert Counter((i["meta"]["file"], i["meta"]["sheet"]["row"], i["text"]) for i in items) == wanted


def test_the_chinese_sports_list_has_both_cultures(camellia):
    labels = [
        i["verdicts"][0]["label"] for i in camellia[3] if i["meta"]["file"] == "entities/chinese/sports"
    ]
    assert Counter(labels) == {"native": 116, "western": 1462}


def test_each_fault_is_reported(camellia):
    faults = ("broken or missing [MASK]", "times, and needs it once", "is misspelt")
    assert [camellia[1].count(fault) for fault in faults] == [20, 13, 3]


def test_the_workbooks_go_back_out_as_they_came(camellia):
    assay, _, sheets, items = camellia
    assay.run("export", "c.assay", "--format", "xlsx", "-o", "out/")

    def without_blanks(rows, width):
        return cut([[cell if str(cell).strip() else None for cell in row] for row in rows], width)

    for file, rows in sheets.items():
        width = len(rows[0])
        written = first_sheet(assay.folder / "out" / f"{file}.xlsx")
        assert without_blanks(written, width) == without_blanks(rows, width), file
    assay.run("import", "again.assay", "out")
    assert assay.items("again.assay") == items
