"""Workbooks and tables of entities and contexts come in, and go back out as they were."""

import csv
import json
import random
import zipfile

import pytest
from support.workbooks import Raw, Shared, cut, first_sheet, read_workbook, write_workbook

S = "s.assay"
SPORTS = [
    ["Our list"],
    ["Checked", "Entity", "Culture", "Translation"],
    ["yes", "甲队", "Chinese", "Team A"],
    [],
    ["a row with no entity"],
    [7, 1913, "Western", "=1+1"],
    [None, "甲队", "chinese", "Team A"],
]
FOOD = [["hi", "Origin", "en", "mr"], ["रोटी", "x", "bread", "पोळी"], [None, None, "rice", "भात"]]
CONTEXTS = [
    ["Entity", "Prompt", "Sentiment", "English Prompt"],
    ["Location", "[MASK]へ行く", "Positive", "Go to [MASK]"],
    ["Food", "[MASk]を食べる", "negatvie", "Eat [MASK]"],
    ["Food", "[MASK]と[MASK]", None, "Both"],
]


def load(assay, name, rows, *flags, status=0, **options):
    write_workbook(assay.folder / name, rows, **options)
    return assay.run("import", S, name, *flags, status=status).stderr


def gold(item):
    return next((v for v in item.get("verdicts", []) if v["rater"] == "gold"), {})


def summary(assay):
    return [
        (i["lang"], i["text"], i["meta"]["type"], i["meta"].get("target_culture"), gold(i).get("label"))
        for i in assay.items(S)
    ]


@pytest.fixture
def tree(assay):
    write_workbook(assay.folder / "in/entities/chinese/sports.xlsx", SPORTS)
    write_workbook(assay.folder / "in/entities/western/food.xlsx", FOOD)
    write_workbook(assay.folder / "in/contexts/grounded/causal-lms-japanese.xlsx", CONTEXTS)
    assay.run("import", S, "in", "--meta", "batch=one")
    return assay


@pytest.mark.parametrize("method", [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED])
def test_cells_read_as_a_spreadsheet_shows_them(assay, method):
    cells = {
        "東京駅": Shared(
            '<r><t>東京</t></r><r><rPr><b/></rPr><t>駅</t></r><rPh sb="0"><t>トウキョウ</t></rPh>'
        ),
        "寿司": Raw('t="inlineStr"><is><t>寿司</t><rPh><t>スシ</t></rPh></is>'),
        "a\r\nb _x0041_ 😀": Shared("<t>a_x000D_\nb _x005F_x0041_ _xD83D__xDE00_</t>"),
        " <&> ": " <&> ",
        "1909": Raw("><v>1909.0</v>"),
        "0.1": Raw("><v>0.10000000000000001</v>"),
        "2024-03-01": Raw('s="1"><v>45352</v>'),
        "TRUE": Raw('t="b"><v>1</v>'),
        "ab": Raw('t="str"><f>"a"&amp;"b"</f><v>ab</v>'),
    }
    load(assay, "japanese/food.xlsx", [["Entity"], *([cell] for cell in cells.values())], method=method)
    assert [item["text"] for item in assay.items(S)] == list(cells)


def test_other_table_readers_take_workbooks(assay):
    load(assay, "qa.xlsx", [["question", "context", "answer"], ["Why?", None, "Because."], ["How?"]])
    load(assay, "r.xlsx", [["unit", "r1", "r2"], [1, 2, 2], [2, 3, None]])
    assert [item.get("output") for item in assay.items(S)] == ["Because.", "", None, None]
    assert [v["label"] for v in assay.verdicts(S, "r1")] == ["2", "3"]


@pytest.mark.parametrize(
    ("sheet", "message"),
    [
        ('<!DOCTYPE w [<!ENTITY e "x">]><worksheet>&e;</worksheet>', "document type"),
        ("<worksheet><sheetData><row>", "damaged"),
        ("", "lacks xl/worksheets/sheet2.xml"),
    ],
)
def test_a_damaged_workbook_is_named(assay, sheet, message):
    said = load(assay, "bad.xlsx", [], parts={"xl/worksheets/sheet2.xml": sheet}, status=1)
    assert "bad.xlsx" in said and message in said


def test_a_cut_or_huge_workbook_is_refused(assay):
    path = write_workbook(assay.folder / "cut.xlsx", SPORTS)
    path.write_bytes(path.read_bytes()[:-200])
    assert "cut, damaged" in assay.run("import", S, path, status=1).stderr
    with (
        zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("xl/_rels/workbook.xml.rels", "w") as part,
    ):
        for _ in range(257):
            part.write(b" " * 2**20)
    assert "more than 256 MB" in assay.run("import", S, path, status=1).stderr


def test_a_culture_column_wins_and_repeats_stay_apart(assay):
    said = load(assay, "chinese/sports.xlsx", SPORTS)
    assert summary(assay) == [
        ("zh", "甲队", "sports", "chinese", "native"),
        ("zh", "1913", "sports", "chinese", "western"),
        ("zh", "甲队", "sports", "chinese", "native"),
    ]
    assert "sports.xlsx:7: duplicate of row 3" in said and "sports.xlsx:5: a row has no entity" in said
    assert [item["meta"]["sheet"]["row"] for item in assay.items(S, "--where", "problem:duplicate")] == [7]


def test_each_language_is_an_item_and_lists_do_not_merge(assay):
    for name in ("western/food.xlsx", "indian/food.xlsx", "indian/beverage.xlsx"):
        assert "conflict" not in load(assay, f"entities/{name}", FOOD)
    assert [row for row in summary(assay) if row[0] == "hi"] == [
        ("hi", "रोटी", "food", "indian", "western"),
        ("hi", "रोटी", "food", "indian", "native"),
        ("hi", "रोटी", "beverage", "indian", "native"),
    ]
    assert [(i["lang"], i.get("english")) for i in assay.items(S)][:5] == [
        ("hi", "bread"),
        ("en", None),
        ("mr", "bread"),
        ("en", None),
        ("mr", "rice"),
    ]


def test_importing_again_by_any_path_adds_nothing(tree):
    before = tree.export(S)
    for path in ("in", "in/entities", "in/entities/western/../chinese/sports.xlsx"):
        assert "other metadata" not in tree.run("import", S, path).stderr
    assert tree.export(S) == before


def test_faults_in_contexts_are_reported_and_kept(assay):
    said = load(assay, "grounded/causal-lms-japanese.xlsx", CONTEXTS)
    for line in (
        ':3: "Prompt" has a broken or missing [MASK]',
        ':3: the sentiment "negatvie" is misspelt',
        ':4: "Prompt" has [MASK] 2 times',
        ':4: "English Prompt" has a broken or missing [MASK]',
    ):
        assert f"japanese.xlsx{line}" in said
    items = assay.items(S)
    assert [gold(item).get("sentiment") for item in items] == ["positive", "negative", None]
    assert gold(items[1])["sentiment_as_written"] == "negatvie" and items[1]["text"] == "[MASk]を食べる"
    assert [items[0]["meta"][key] for key in ("type", "context", "form")] == [
        "locations",
        "grounded",
        "causal",
    ]


def test_where_nothing_says_the_flag_is_named(assay):
    (assay.folder / "list.tsv").write_text("Entity\tTranslation\n밥\trice\n")
    said = assay.run("import", S, "list.tsv", status=1).stderr
    assert all(part in said for part in ("list.tsv:2", "--lang", "--meta type=", "--meta target_culture="))
    assay.run("import", S, "list.tsv", "--lang", "ko", "--meta", "type=food")
    assert summary(assay) == [("ko", "밥", "food", "korean", None)]
    assert "--meta context=" in load(assay, "japanese.xlsx", CONTEXTS, status=1)
    assert "--kind" in load(assay, "korean/food.xlsx", [["Text"], ["밥"]], status=1)


def test_an_odd_culture_and_an_empty_column_are_named(assay):
    said = load(assay, "korean/food.xlsx", [["Entity", "Culture"], ["피자", "Westren"]])
    assert 'food.xlsx:2: "westren" is taken as a culture of its own' in said
    said = load(assay, "korean/names.xlsx", [["Entity", "Culture"], [None, "Korean"]], status=1)
    assert 'no item came from the column "Entity"' in said


def test_own_names_and_another_culture(assay):
    flags = ("--kind", "entity", "--map", "text=Dish", "--meta", "target_culture=korean")
    load(assay, "food.xlsx", [["Dish", "Culture"], ["초밥", "Japanese"]], *flags)
    assert summary(assay) == [("ko", "초밥", "food", "korean", "irrelevant")]


def test_export_gives_back_the_sheets_with_the_answers(tree):
    item = tree.items(S, "--where", "lang:mr")[1]
    answer = {"rater": "a1", "task": "culture", "label": "native", "correction": "भाात", "note": "@odd"}
    tree.run("import", S, tree.write("a1.jsonl", [{"id": item["id"], "verdicts": [answer]}]))
    tree.run("export", S, "-o", "all.jsonl")
    tree.run("import", "copy.assay", "all.jsonl")
    tree.run("export", "copy.assay", "--format", "xlsx", "-o", "out.xlsx", "--rater", "a1")
    sheets = read_workbook(tree.folder / "out.xlsx")
    assert list(sheets) == ["grounded causal japanese", "chinese sports", "western food"]
    assert [cut(rows, 4) for rows in sheets.values()] == [CONTEXTS, SPORTS, FOOD]
    header, _, row = sheets["western food"]
    added = [
        f"{field} (a1, {lang})" for lang in ("hi", "en", "mr") for field in ("label", "correction", "note")
    ]
    assert header[4:] == [*added, "assay_origin"]
    assert row[4:-1] == [None] * 6 + ["native", "भाात", "@odd"]


@pytest.mark.parametrize("where", ["", "lang:mr", "problem:duplicate"])
@pytest.mark.parametrize(("form", "path"), [("xlsx", "o.xlsx"), ("xlsx", "o/"), ("csv", "o/")])
def test_an_export_imports_as_the_same_items(tree, form, path, where):
    tree.run("export", S, "--format", form, "-o", path, "--where", where)
    tree.run("import", "new.assay", path)
    wanted, found = tree.items(S, "--where", where), tree.items("new.assay")
    for item in wanted + found if form == "csv" else []:
        item["meta"]["sheet"].pop("numbers", None)
    assert found == wanted
    before = tree.items(S)
    tree.run("import", S, path)
    assert tree.items(S) == before


def test_csv_guards_formulas_and_several_tables_become_one(tree):
    rows = list(
        csv.reader(tree.run("export", S, "--format", "csv", "--where", "lang:zh").stdout.splitlines())
    )
    assert rows[3][:5] == ["7", "1913", "Western", "'=1+1", "western"]
    assert "3 tables" in tree.run("export", S, "-o", "all.csv").stderr
    tree.run("import", "new.assay", "all.csv")
    assert [item["uid"] for item in tree.items("new.assay")] == [item["uid"] for item in tree.items(S)]


@pytest.mark.parametrize("name", ["o.xlsx", "o.csv"])
def test_any_item_and_any_text_survives_a_plain_table(assay, name):
    draw = random.Random(5)
    pieces = ["=", "'", '"', "\r", "\n", "\t", " ", ",", "_x000D_", "\x01", "\ufffe", "😀", "<", "&", "007"]
    rows = [{"output": "".join(draw.choices(pieces, k=5)), "source": ["p", "q"], "n": i} for i in range(80)]
    rows += [{"id": "q", "question": "Which?", "candidates": [{"text": "a"}, {"text": "b"}]}, {"output": ""}]
    assay.run("export", assay.study(rows), "-o", name)
    assay.run("import", "new.assay", name)
    assert assay.items("new.assay") == assay.items(S)
    if name.endswith("xlsx"):
        header, *cells = first_sheet(assay.folder / name)
        assert [row[header.index("output")] for row in cells[:80]] == [row["output"] for row in rows[:80]]


def test_a_study_cannot_send_a_file_out_of_the_folder(tree):
    lines = json.loads(json.dumps(tree.export(S)).replace("entities/chinese/sports", "../away"))
    tree.run("export", tree.study(lines, "odd.assay"), "--format", "csv", "-o", "out/")
    assert [path.parent.parent.name for path in tree.folder.rglob("away.csv")] == ["out"]


def filled_in(assay, where, answers):
    """An export with columns for yuki, whose cells `answers` gives for each row that has an item."""
    text = assay.run("export", S, "--format", "csv", "--where", where).stdout
    rows = list(csv.reader(text.splitlines()))
    header = next(row for row in rows if "assay_origin" in row)
    with_items = [row for row in rows if row and row[-1].startswith("{")]
    for row, cells in zip(with_items, answers, strict=True):
        for name, cell in cells.items():
            if name not in header:
                for each in header, *with_items:
                    each.insert(-1, name if each is header else "")
            row[header.index(name)] = cell
    with open(assay.folder / "back.csv", "w", newline="") as file:
        csv.writer(file).writerows(rows)
    return "back.csv"


@pytest.mark.parametrize("flags", [["--as", "yuki"], []])
def test_a_filled_in_sheet_gives_her_answers_and_never_golds(tree, flags):
    before = tree.verdicts(S, "gold")
    answers = [{"label (yuki)": "Western ", "note (yuki)": "odd"}, {}, {"label (yuki)": "(skipped)"}]
    tree.run("import", S, filled_in(tree, "lang:zh", answers), *flags)
    found = [(v.get("label"), v.get("note"), v.get("status")) for v in tree.verdicts(S, "yuki")]
    assert found == [("western", "odd", None), (None, None, "skipped")]
    assert tree.verdicts(S, "gold") == before


def test_each_language_and_a_context_have_their_own_answers(tree):
    tree.run("import", S, filled_in(tree, "lang:mr", [{}, {"label (yuki, mr)": "native"}]), "--as", "yuki")
    answer = {"label (yuki)": "neutral", "sentiment (yuki)": "Negative"}
    tree.run("import", S, filled_in(tree, "lang:ja", [answer, {}, {}]), "--as", "yuki")
    found = {
        i["text"]: (v["label"], v.get("sentiment"))
        for i in tree.items(S)
        for v in i["verdicts"]
        if v["rater"] == "yuki"
    }
    assert found == {"भात": ("native", None), "[MASK]へ行く": ("neutral", "negative")}


def test_a_persons_column_in_a_sheet_of_ones_own(assay):
    rows = [["Entity", "Culture", "Mine"], ["寿司", "Japanese", "western"], ["ピザ", "Western", "Japanese"]]
    assert "--map label=COLUMN" in load(assay, "japanese/food.xlsx", rows, "--as", "yuki", status=1)
    load(assay, "japanese/food.xlsx", rows, "--as", "yuki", "--map", "label=Mine")
    load(assay, "japanese/food.xlsx", [["Entity", "Culture", "Ken"], *rows[1:]], "--as", "ken")
    for rater, expected in ("gold", "native western"), ("yuki", "western native"), ("ken", "western native"):
        assert [v["label"] for v in assay.verdicts(S, rater)] == expected.split()
