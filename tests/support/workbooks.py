"""Builds and reads xlsx files with the standard library alone."""

import re
import zipfile
from xml.etree import ElementTree
from xml.sax.saxutils import escape

MAIN = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
LINKS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"


class Shared(str):
    """The inner XML of a shared string."""


class Raw(str):
    """A cell's XML after its reference, without the closing tag."""


def sheet_xml(rows, shared):
    lines = []
    for number, row in enumerate(rows, 1):
        cells = ""
        for letter, value in zip("ABCDEFGHIJKLMNOP", row, strict=False):
            if isinstance(value, Shared):
                shared.append(value)
                rest = f't="s"><v>{len(shared) - 1}</v>'
            elif isinstance(value, Raw):
                rest = value
            elif isinstance(value, str):
                rest = f't="inlineStr"><is><t>{escape(value)}</t></is>'
            else:
                rest = f"><v>{value}</v>"
            cells += "" if value is None else f'<c r="{letter}{number}" {rest}</c>'
        lines += [f'<row r="{number}">{cells}</row>'] if cells else []
    return f'<worksheet xmlns="{MAIN}"><sheetData>{"".join(lines)}</sheetData></worksheet>'


def write_workbook(path, rows, method=zipfile.ZIP_DEFLATED, parts=None):
    """The rows are the first sheet by the workbook's order, and the second by every name and number."""
    shared = []
    links = [
        ("a", "worksheet", "worksheets/sheet1.xml"),
        ("b", "worksheet", "/xl/worksheets/sheet2.xml"),
        ("c", "sharedStrings", "sharedStrings.xml"),
        ("d", "styles", "styles.xml"),
    ]
    members = {
        "xl/worksheets/sheet1.xml": sheet_xml([["Entity"], ["from the other sheet"]], shared),
        "xl/worksheets/sheet2.xml": sheet_xml(rows, shared),
        "xl/sharedStrings.xml": f'<sst xmlns="{MAIN}">{"".join(f"<si>{s}</si>" for s in shared)}</sst>',
        "xl/styles.xml": '<styleSheet><cellXfs><xf numFmtId="0"/><xf numFmtId="14"/></cellXfs></styleSheet>',
        "xl/workbook.xml": f'<workbook xmlns="{MAIN}" xmlns:r="{LINKS}"><sheets>'
        '<sheet name="Z" sheetId="2" r:id="b"/>'
        '<sheet name="Sheet1" sheetId="1" r:id="a"/></sheets></workbook>',
        "xl/_rels/workbook.xml.rels": "<Relationships>"
        + "".join(f'<Relationship Id="{i}" Type="{LINKS}/{t}" Target="{p}"/>' for i, t, p in links)
        + "</Relationships>",
    }
    path.parent.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(path, "w", method) as archive:
        for name, text in (members | (parts or {})).items():
            archive.writestr(name, text)
    return path


def text_of(element):
    runs = element.findall("{*}t") + element.findall("{*}r/{*}t")
    return re.sub("_x([0-9A-F]{4})_", lambda m: chr(int(m[1], 16)), "".join(t.text or "" for t in runs))


def read_rows(sheet, shared):
    rows = []
    for cell in sheet.iterfind(".//{*}c"):
        value, kind = cell.findtext("{*}v"), cell.get("t", "n")
        if kind == "inlineStr":
            value = text_of(cell.find("{*}is"))
        elif value and kind in ("s", "n"):
            value = shared[int(value)] if kind == "s" else float(value)
        if value in (None, ""):
            continue
        letters, number = re.fullmatch("([A-Z]+)([0-9]+)", cell.get("r")).groups()
        column = sum((ord(c) - 64) * 26**i for i, c in enumerate(reversed(letters)))
        rows += [[] for _ in range(int(number) - len(rows))]
        rows[-1] += [None] * (column - 1 - len(rows[-1])) + [value]
    return rows


def read_workbook(path):
    """Each sheet's rows by its name, with None for an empty cell and none of those at a row's end."""
    with zipfile.ZipFile(path) as archive:

        def part(name):
            return ElementTree.fromstring(archive.read(f"xl/{name}"))

        has_shared = "xl/sharedStrings.xml" in archive.namelist()
        shared = [text_of(each) for each in part("sharedStrings.xml")] if has_shared else []
        targets = {e.get("Id"): e.get("Target").removeprefix("/xl/") for e in part("_rels/workbook.xml.rels")}
        return {
            sheet.get("name"): read_rows(part(targets[sheet.get(f"{{{LINKS}}}id")]), shared)
            for sheet in part("workbook.xml").iterfind(".//{*}sheet")
        }


def first_sheet(path):
    return next(iter(read_workbook(path).values()))


def cut(rows, width):
    """The rows' first columns, without empty cells and rows at the ends."""
    rows = [row[:width] for row in rows]
    for row in rows:
        while row and row[-1] is None:
            row.pop()
    while rows and not rows[-1]:
        rows.pop()
    return rows
