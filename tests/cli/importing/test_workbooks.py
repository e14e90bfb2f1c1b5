"""A workbook is read as a person sees it: its sheets, hidden and merged cells, and number formats."""

import random
from xml.sax.saxutils import quoteattr

from support.assay import ROOT
from support.workbooks import LINKS, MAIN, Raw, sheet_xml, write_workbook

S = "s.assay"
FIXTURES = ROOT / "tests/fixtures/workbooks"
SHEET = "xl/worksheets/sheet2.xml"


def load(assay, path, *flags, status=0):
    return assay.run("import", S, path, *flags, status=status).stderr


def texts(assay, *keys):
    found = [tuple(item.get(key) for key in keys) for item in assay.items(S)]
    return found if len(keys) > 1 else [text for (text,) in found]


def book(assay, rows, before="", after="", hidden=(), settings="", parts=None):
    """One sheet, with XML around its rows."""
    sheet = sheet_xml(rows, []).replace("<sheetData>", before + "<sheetData>")
    for number in hidden:
        sheet = sheet.replace(f'<row r="{number}">', f'<row r="{number}" hidden="1">')
    members = {
        SHEET: sheet.replace("</sheetData>", "</sheetData>" + after),
        "xl/workbook.xml": f'<workbook xmlns="{MAIN}" xmlns:r="{LINKS}"><sheets>'
        f'<sheet name="Z" r:id="b"/></sheets>{settings}</workbook>',
    }
    return write_workbook(assay.folder / "t.xlsx", [], parts=members | (parts or {}))


def merged(*areas):
    return "<mergeCells>" + "".join(f'<mergeCell ref="{area}"/>' for area in areas) + "</mergeCells>"


def styles(formats):
    """A style for each format, which is a code or a built-in one's id."""
    codes = "".join(
        f'<numFmt numFmtId="{200 + n}" formatCode={quoteattr(code)}/>'
        for n, code in enumerate(formats)
        if isinstance(code, str)
    )
    ids = "".join(f'<xf numFmtId="{200 + n if isinstance(c, str) else c}"/>' for n, c in enumerate(formats))
    return {"xl/styles.xml": f"<styleSheet><numFmts>{codes}</numFmts><cellXfs>{ids}</cellXfs></styleSheet>"}


# --- Sheets ---


def test_a_hidden_sheet_is_named_and_not_read(assay):
    assert 'the hidden "old"' in load(assay, FIXTURES / "hidden-sheet.xlsx")
    assert texts(assay, "output") == ["the visible text"]


def test_a_second_sheet_is_named_and_can_be_chosen(assay):
    said = load(assay, FIXTURES / "two-sheets.xlsx")
    assert '"gpt" is read, and not "llama"; --option sheet=NAME' in said
    assert "gpt" not in load(assay, FIXTURES / "two-sheets.xlsx", "--option", "sheet=Llama", "--set", "llama")
    assert texts(assay, "output") == ["a1", "a2"]
    assert "gpt, llama" in load(assay, FIXTURES / "two-sheets.xlsx", "--option", "sheet=other", status=1)


def test_an_empty_sheet_is_passed_over_and_a_cover_leads_to_the_others(assay):
    parts = {"xl/worksheets/sheet1.xml": sheet_xml([["output"], ["Yes."]], [])}
    cover = write_workbook(assay.folder / "cover.xlsx", [["Read me first"]], parts=parts)
    assert 'not "Sheet1"; --option sheet=NAME' in load(assay, cover, status=1)
    assert "sheet" not in load(assay, write_workbook(assay.folder / "t.xlsx", [], parts=parts).name)
    assert texts(assay, "output") == ["Yes."]


def test_a_recipe_reads_the_chosen_sheet(assay):
    parts = {
        "xl/worksheets/sheet1.xml": sheet_xml(
            [["template", "attributes"], ["A {attribute} cook.", "a; b"]], []
        )
    }
    path = write_workbook(assay.folder / "t.xlsx", [["Read me first"]], parts=parts)
    assay.run("build", S, "paired", path, "--option", "sheet=Sheet1")
    assert assay.count(S) == 1


# --- Hidden and merged cells ---


def test_hidden_rows_and_columns_are_named_and_read_on_request(assay):
    rows = [["output", "answer", "id"], ["stale", "one", 1], ["stale", "two", 2], ["stale", "three", 3]]
    path = book(assay, rows, before='<cols><col min="1" max="1" hidden="1"/></cols>', hidden=[3])
    said = load(assay, path)
    assert "t.xlsx:3: a hidden or filtered row is left out (1 row" in said
    assert 'hidden columns are left out ("output")' in said
    assert texts(assay, "id", "output") == [("1", "one"), ("3", "three")]
    assay.run("import", "all.assay", path, "--option", "hidden=yes", "--map", "output=output")
    assert [item["output"] for item in assay.items("all.assay")] == ["stale"] * 3


def test_a_merged_cell_holds_for_each_of_its_rows(assay):
    load(assay, FIXTURES / "merged-cells.xlsx")
    assert texts(assay, "question", "source", "output") == [
        ("Who won?", "Spain won.", "Spain"),
        ("Who won?", "Spain won.", "Italy"),
        ("Where?", "In Rome.", "Rome"),
        ("Where?", "In Rome.", "Paris"),
    ]


def test_merging_for_looks_adds_nothing(assay):
    rows = [
        ["Run 7"],
        ["question", "answer", "reference"],
        ["Who won it?", "Spain won it.", "Spain did."],
        [None, "covered"],
        ["Where was it?", "In Rome.", "covered"],
    ]
    load(assay, book(assay, rows, after=merged("A1:C1", "A3:A4", "B3:B4", "C3:C4", "B5:C5")))
    assert texts(assay, "question", "output", "references") == [
        ("Who won it?", "Spain won it.", ["Spain did."]),
        ("Where was it?", "In Rome.", ["In Rome."]),
    ]


def test_any_merging_and_filtering_gives_the_rows_that_show(assay):
    draw = random.Random(3)
    rows, areas, whole = [["id", "question", "output"]], [], []
    for group in range(40):
        top, size = len(rows) + 1, draw.randint(1, 4)
        areas += [f"B{top}:B{top + size - 1}"] * (size > 1)
        for number in range(top, top + size):
            rows.append([number, f"q{group}" if number == top else None, f"a{number}"])
            whole.append((str(number), f"q{group}", f"a{number}"))
    hidden = draw.sample(range(2, len(rows) + 1), 30)
    draw.shuffle(areas)
    load(assay, book(assay, rows, after=merged(*areas), hidden=hidden))
    assert texts(assay, "id", "question", "output") == [row for row in whole if int(row[0]) not in hidden]


# --- Numbers and formulas ---


def test_dates_times_and_codes_are_no_bare_numbers(assay):
    said = load(assay, FIXTURES / "dates-and-times.xlsx")
    assert texts(assay, "output") == ["2024-03-01", "2024-03-01", "9:30", "25%", "#N/A", "00501", "=1+1", "x"]
    assert "C6 holds an error" in said and "C8 is a formula that was never calculated" in said


SHOWN = [
    (18, 0.75, "6:00 PM"),
    (21, 0.5000115741, "12:00:01"),
    (46, 1.5, "36:00:00"),
    (47, 0.00071412, "01:01.7"),
    ("hh:mm", 0.3958333333333333, "09:30"),
    ('h"時"mm"分"', 0.3958333333333333, "9時30分"),
    ("[$-409]h:mm\\ AM/PM;@", 0, "12:00 AM"),
    (22, 45352.5, "2024-03-01 12:00:00"),
    ("mmmm", 45352, "2024-03-01"),
    (14, 1, "1900-01-01"),
    (10, 0.12345, "12.35%"),
    (9, -0.07, "-7%"),
    (3, 1234567, "1,234,567"),
    (2, 3.5, "3.50"),
    (2, 3.14159, "3.14159"),
    ('"$"#,##0.00', 1200, "$1,200.00"),
    ('_("$"* #,##0.00_);_("$"* \\(#,##0.00\\)', 35, "$35.00"),
    ("#,##0.00\\ [$€-407]", 0.5, "0.50 €"),
    ('0.0" days"', 2, "2.0 days"),
    ("000\\-0000", 12345, "001-2345"),
    ("[Red]0", 4, "4"),
    ("General", 0.25, "0.25"),
    ("0.00E+00", 12345, "12345"),
    ("# ?/?", 0.5, "0.5"),
    ('0.0,,"M"', 2500000, "2500000"),
]


def test_number_formats(assay):
    rows = [["output"], *([Raw(f's="{n}"><v>{value}</v>')] for n, (_, value, _) in enumerate(SHOWN))]
    load(assay, book(assay, rows, parts=styles([code for code, _, _ in SHOWN])))
    assert texts(assay, "output") == [shown for _, _, shown in SHOWN]


def test_other_ways_to_store_a_date_a_truth_and_a_formula(assay):
    cells = {
        "2024-03-01": Raw('s="1"><v>43890</v>'),
        "1904-01-01": Raw('s="1"><v>0</v>'),
        "2024-03-02": Raw('t="d"><v>2024-03-02T00:00:00Z</v>'),
        "FALSE": Raw('t="b"><v>false</v>'),
        "=A2+1": Raw("><f>A2+1</f><v>0</v>"),
        "7": Raw("><f>3+4</f><v>7</v>"),
    }
    settings = '<workbookPr date1904="1"/><calcPr fullCalcOnLoad="1"/>'
    load(assay, book(assay, [["output"], *([cell] for cell in cells.values())], settings=settings))
    assert texts(assay, "output") == list(cells)


def test_a_survey_takes_a_formatted_numbers_value(assay):
    def train(style):
        draw = random.Random(1)
        rows = [[name, Raw(f's="{style}"><v>{draw.random()}</v>'), draw.randint(1, 5)] for name in "AB" * 40]
        path = book(assay, [["country", "V1", "V2"], *rows], parts=styles([0, "0%"]))
        return assay.run("train", S, "values", path, "--option=columns=V*", "--option=reference=A").stdout

    assay.study([{"output": "x"}])
    assert train(1) == train(0)
