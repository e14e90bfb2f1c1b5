"""`assay export --option corrections=RATER`."""

import pytest

SHEETS = {
    "korean-food.csv": "Entity,Translation\n김치,kimchee\n피자,pizza\n소주,soju\n떡,rice cake\n",
    "korean-grounded-contexts.csv": "Entity Type,Context,Sentiment\nfood,나는 [MASK 좋다,neutral\n",
    "western-food-entities.csv": "English,Korean,Japanese\npie,파이,パイ\n",
}
ANSWERS = {
    "김치": {"label": "native", "english": "kimchi"},
    "피자": {"label": "western"},
    "소주": {"label": "native", "type": "beverage"},
    "나는 [MASK 좋다": {"label": "neutral", "sentiment": "positive", "correction": "나는 [MASK] 좋다"},
    "파이": {"label": "irrelevant", "correction": "애플파이"},
}


@pytest.fixture
def study(assay):
    for name, text in SHEETS.items():
        (assay.folder / name).write_text(text)
    assay.run("import", "s.assay", *SHEETS)
    items = assay.items("s.assay")
    for item in items:
        answer = ANSWERS.get(item["text"])
        item["verdicts"] = [{"rater": "adjudicated", "task": "culture", **answer}] if answer else []
        if item["text"] == "떡":
            item["verdicts"] = [{"rater": "mina", "task": "culture", "label": "native", "correction": "떡국"}]
    return assay.study(items)


@pytest.mark.parametrize("target", [["-o", "out.xlsx"], ["-o", "out/", "--format", "csv", "--rater", "mina"]])
def test_corrected_sheets_import_again(assay, study, target):
    said = assay.run("export", study, "--option", "corrections=adjudicated", *target).stderr
    assert "2 texts (1 repaired mask), 1 translation, 1 type, 2 labels, 1 sentiment" in said
    assert "has not settled: korean-food:5" in said
    assert "--where lang:TAG): western-food-entities:2" in said
    assay.run("import", "new.assay", target[1])
    items = {item["text"]: item for item in assay.items("new.assay")}
    gold = {text: next(v for v in item["verdicts"] if v["rater"] == "gold") for text, item in items.items()}
    assert {text: verdict["label"] for text, verdict in gold.items()} == {
        **dict.fromkeys(["김치", "소주", "떡"], "native"),
        **dict.fromkeys(["피자", "pie", "애플파이", "パイ"], "western"),
        "나는 [MASK] 좋다": "neutral",
    }
    assert items["김치"]["english"] == "kimchi"
    assert [items[text]["meta"]["type"] for text in ("소주", "떡")] == ["beverage", "food"]
    assert items["피자"]["meta"]["target_culture"] == "korean"
    assert gold["나는 [MASK] 좋다"]["sentiment"] == "positive"
    assert assay.count(study, "problem:no-mask") == 1
    assert not any("problem" in item["meta"] for item in items.values())


def test_languages_of_one_culture_share_a_corrected_label(assay):
    (assay.folder / "indian-food-entities.csv").write_text("English,Hindi,Marathi\npizza,पिज़्ज़ा,पिझ्झा\n")
    assay.run("import", "s.assay", "indian-food-entities.csv")
    (hindi,) = assay.items("s.assay", "--where", "lang:hi")
    assay.study([hindi | {"verdicts": [{"rater": "asha", "task": "culture", "label": "western"}]}])
    assay.run("export", "s.assay", "--option", "corrections=asha", "-o", "out.csv")
    assay.run("import", "new.assay", "out.csv")
    assert assay.count("new.assay", "label:gold=western target_culture:indian") == 3


def test_corrections_are_spelt_like_the_sheet_and_add_no_empty_column(assay):
    rows = "Entity,Culture\nphở,Western\npizza,Vietnamese\nbàn,Vietnamese\n"
    (assay.folder / "vietnamese-food.csv").write_text(rows)
    assay.run("import", "s.assay", "vietnamese-food.csv")
    labels = {"phở": "native", "pizza": "western", "bàn": "irrelevant"}
    assay.study(
        item | {"verdicts": [{"rater": "an", "task": "culture", "label": labels[item["text"]]}]}
        for item in assay.items("s.assay")
    )
    result = assay.run("export", "s.assay", "--option", "corrections=an", "--format", "csv", "--rater", "an")
    header, *lines = (line.split(",") for line in result.stdout.splitlines())
    assert header[1:] == ["Culture", "label (an)", "assay_origin"]
    assert [line[1] for line in lines] == ["Vietnamese", "Western", "Irrelevant"]
    assert result.stderr.startswith("corrected from an")


def test_it_needs_sheets_and_a_known_rater(assay, study):
    assert "xlsx" in assay.run("export", study, "--option", "corrections=mina", status=2).stderr
    assert (
        '"mina"' in assay.run("export", study, "--option", "corrections=mna", "-o", "o.xlsx", status=1).stderr
    )
