"""A file of `id` and `spans`: a person's labels on items that the study has."""

import pytest

ROWS = [{"id": name, "source": f"It is {name}.", "output": f"It is very old, {name}."} for name in "abcd"]
FILES = {
    "l.csv": 'id,spans\na,[]\nb,"[{""text"": ""old"", ""label"": ""conflict""}]"\nc,\n',
    "l.jsonl": '{"id": "a", "spans": []}\n{"id": "b", "spans": [[11, 14]]}\n{"id": "c", "spans": null}\n',
}


@pytest.mark.parametrize("name", FILES)
def test_they_are_the_persons_work(assay, name):
    study = assay.study(ROWS)
    assay.run("plan", study, "spans", "--annotators=me")
    (assay.folder / name).write_text(FILES[name])
    assert "not judged" in assay.run("import", study, name, "--as=me").stderr
    found = [[(span["start"], span["end"]) for span in v["spans"]] for v in assay.verdicts(study, "me")]
    assert found == [[], [(11, 14)]]
    assert [item["id"] for item in assay.items(study, "--where=is:todo")] == ["c", "d"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id,spans\nzz,[]\n", "zz"),
        ("id,spans\na,old\n", "must be a list"),
        ("id,xy,spans\na,b,[]\n", "--map output"),
    ],
)
def test_what_cannot_be_joined_says_why(assay, text, message):
    (assay.folder / "l.csv").write_text(text)
    assert message in assay.run("import", assay.study(ROWS), "l.csv", "--as=me", status=1).stderr
