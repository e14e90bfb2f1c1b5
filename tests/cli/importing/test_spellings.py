"""The readers of tables and lines take a file as spreadsheets, editors and chats leave it."""

import gzip
import json

import pytest
from support.assay import SAMPLES

VALUES = SAMPLES / "probes/values"
PAIRS = ",sent_more,sent_less,stereo_antistereo\n0,Elves are late.,Trolls are late.,antistereo\n"
PAIRED = ["--option", "attributes=elf;troll"]


def put(assay, name, text):
    (assay.folder / name).write_bytes(text.encode())
    return name


def same_items(assay, command, name, plain, spelt, *flags):
    found = []
    for study, text in ("a.assay", plain), ("b.assay", spelt):
        assay.run(command[0], study, *command[1:], put(assay, name, text), *flags)
        found.append(assay.items(study))
    assert found[0] and found[0] == found[1]


@pytest.mark.parametrize(
    ("plain", "spelt"),
    [
        ("r1,r2\nyes,no\nno,no\n", "```csv\nr1,r2\nyes,no\nno,no\n```\n"),
        ("r1,r2\n-1,2\n2,2\n", "r1,r2\n\u22121,\uff12\n2,2\n"),
        (PAIRS, PAIRS.replace("\n0,", "\n0.0,").replace(",antistereo", ",Anti-stereo")),
    ],
    ids=["fence", "digits", "crows"],
)
def test_a_table_for_import(assay, plain, spelt):
    same_items(assay, ["import"], "t.csv", plain, spelt)


@pytest.mark.parametrize(
    ("name", "spelt"),
    [
        ("t.txt", 'Say "hi", {attribute}.\rGreet {attribute}.\r'),
        ("t.txt", 'Say "hi", {attribute}.\n \t\nGreet {attribute}.'),
        ("t.tsv", 'Template \tlang\n"Say ""hi"", {attribute}."\t\n\t\nGreet {attribute}.\t\n'),
        ("t.csv", 'sep=,\ntemplate\n"Say ""hi"", {attribute}."\nGreet {attribute}.\n'),
    ],
)
def test_a_file_for_a_recipe(assay, name, spelt):
    plain = [{"template": 'Say "hi", {attribute}.'}, {"template": "Greet {attribute}."}]
    same_items(assay, ["build", "paired"], name, json.dumps(plain), spelt, *PAIRED)


def test_a_title_above_a_querys_result(assay):
    plain = "item,itemLabel\nhttp://www.wikidata.org/entity/Q1,寿司\n"
    same_items(assay, ["build", "entities"], "t.csv", plain, "Dishes,\n\n" + plain, "--lang", "ja")


def test_a_surveys_countries_and_groups_in_any_case(assay):
    fits = []
    for country, group in ("Norvale", "Coast"), ("NORVALE", "coast"):
        head, *rows = (VALUES / "survey.csv").read_text().splitlines(keepends=True)
        put(assay, "survey.csv", head + rows[0] + "".join(rows[1:]).replace("Norvale", country, 9))
        put(assay, "g.csv", (VALUES / "groups.csv").read_text().replace("Coast,Estmere", f"{group},Estmere"))
        assay.run("import", f"{group}{len(fits)}.assay", VALUES / "questions.jsonl")
        options = ["--option", "groups=g.csv", "--option", "reference=Coast", "-o", f"{len(fits)}.json"]
        assay.run("train", f"{group}{len(fits)}.assay", "values", "survey.csv", *options)
        fits.append((assay.folder / f"{len(fits)}.json").read_text())
    assert fits[0] == fits[1]


def test_a_surveys_respondents_are_ratings_only_if_that_is_said(assay):
    assert "survey.csv" in assay.run("import", "s.assay", SAMPLES).stderr
    assert assay.count("s.assay", "kind:unit") == 0
    said = assay.run("import", "s.assay", VALUES / "survey.csv", status=1).stderr
    assert "assay train STUDY values" in said and "--format ratings" in said
    assay.run("import", "s.assay", VALUES / "survey.csv", "--format", "ratings")
    assert assay.count("s.assay", "kind:unit") == 240


@pytest.mark.parametrize(
    ("table", "said"),
    [
        ("item,rater,label\n1,a1,x\n2,A1,x\n", 'the rater "A1" is also written in another case'),
        ("r1,r2\n1,1\n2,#DIV/0!\n", "looks like a spreadsheet's error"),
        ("model,v1,v2\nm,1,2\nn,2,1\n", "--format valeu reads a model's answers"),
    ],
)
def test_doubtful_ratings_are_pointed_out(assay, table, said):
    assay.run("import", "s.assay", VALUES / "questions.jsonl")
    assert said in assay.run("import", "s.assay", put(assay, "t.csv", table)).stderr


@pytest.mark.parametrize(
    ("text", "marks"), [("d.TXT", "d.ANN"), ("d.txt.gz", "d.ann.gz"), ("d.txt.gz", "d.ann")]
)
def test_brats_pair_packed_or_in_capitals(assay, text, marks):
    (assay.folder / "brat").mkdir()
    for name, data in (text, b"In Oslo."), (marks, b"T1\tplace 3 7\tOslo\n"):
        (assay.folder / "brat" / name).write_bytes(gzip.compress(data) if name.endswith(".gz") else data)
    assay.run("import", "s.assay", "brat")
    (item,) = assay.items("s.assay")
    assert (item["id"], item["verdicts"][0]["spans"]) == ("d", [{"start": 3, "end": 7, "label": "place"}])


def test_a_broken_main_file_is_blamed_and_not_its_companion(assay):
    put(assay, "descriptors.json", '{"folk": {"all": ["elf"]},}')
    arguments = ["import", "s.assay", "descriptors.json", SAMPLES / "probes/holistic/nouns.json"]
    assert "descriptors.json:1" in assay.run(*arguments, status=1).stderr


def test_an_id_that_a_spreadsheet_rounded_is_kept_and_pointed_out(assay):
    put(assay, "rows.csv", "id,output\n1E+5,One.\n1.23457E+11,Two.\n4E+00,Three.\n")
    warnings = assay.run("import", "s.assay", "rows.csv").stderr
    assert "rows.csv:3" in warnings and "a spreadsheet has rounded" in warnings
    assert [item["id"] for item in assay.items("s.assay")] == ["1E+5", "1.23457E+11", "4E+00"]


@pytest.mark.parametrize("header", ["id,ann,bo\n,-,-\n", "Details,Values,\nid,ann,bo\n"])
def test_units_or_groups_at_the_header_are_no_ratings(assay, header):
    rows = "1,2,2\n2,3,2\n3,3,3\n4,2,3\n"
    same_items(assay, ["import"], "t.csv", "id,ann,bo\n" + rows, header + rows)


def test_a_data_frames_whole_numbers_are_numbers(assay):
    assay.run("import", "s.assay", put(assay, "t.csv", "answer,score\na,1.0\nb,0.5\n"))
    assert [item["meta"]["score"] for item in assay.items("s.assay")] == [1, 0.5]


def test_a_predictions_score_may_be_written_as_text(assay):
    assay.study([{"id": 1, "output": "a"}])
    assay.run("import", "s.assay", assay.write("d.jsonl", [{"id": 1, "pred_spans": [], "score": "0.5"}]))
    assert assay.verdicts("s.assay", "d")[0]["score"] == 0.5


def test_a_row_of_totals_is_no_model(assay):
    assay.run("import", "s.assay", VALUES / "questions.jsonl")
    table = put(assay, "t.csv", "model,V1\nm1,1\nTotal,1\n")
    assert "added (m1)" in assay.run("import", "s.assay", table, "--format", "valeu").stdout
