"""`assay list`, `assay show`, help and exit statuses."""

import json

import pytest

BRIDGE = {
    "id": "o1",
    "question": "When did it open?",
    "source": "The bridge opened in 1932.",
    "output": "It opened in 1923.",
    "meta": {"model": "m1", "size": 10},
    "verdicts": [
        {
            "rater": "gold",
            "task": "spans",
            "spans": [{"start": 13, "end": 17, "label": "conflict", "evidence": [{"start": 21, "end": 25}]}],
        },
        {"rater": "mine", "task": "spans", "score": 0.2, "spans": [{"start": 3, "end": 9}]},
    ],
}
OTHERS = [
    {
        "id": "o2",
        "output": "Ärger\nand more",
        "meta": {"model": "m2", "size": 9},
        "verdicts": [{"rater": "mine", "task": "spans", "score": 0.9, "spans": []}],
    },
    {"id": "o3", "output": "\x1b[2J\u202eevil\x00", "meta": {"model": "m1"}},
]


@pytest.fixture
def study(assay):
    return assay.study([BRIDGE, *OTHERS])


def ids(assay, *arguments):
    return [line.split("\t")[0] for line in assay.run("list", *arguments).stdout.splitlines()]


def test_a_line_for_each_item(assay, study):
    assert assay.run("list", study).stdout.splitlines()[:2] == [
        "o1\tIt opened in 1923.",
        "o2\tÄrger and more",
    ]
    assert ids(assay, study, "--where", "model:m1", "--where", "bridge OR more") == ["o1"]


def test_sorting_is_numeric_and_puts_the_absent_last(assay, study):
    assert ids(assay, study, "--sort", "size") == ["o2", "o1", "o3"]
    assert ids(assay, study, "--sort", "-size") == ["o1", "o2", "o3"]
    assert ids(assay, study, "--sort", "-score:mine") == ["o2", "o1", "o3"]
    assert '"size"' in assay.run("list", study, "--sort", "szie", status=1).stderr


def test_counts_by_a_field(assay, study):
    rows = json.loads(assay.run("list", study, "--by", "model", "--format", "json").stdout)["rows"]
    assert [(row["group"], row["n"]) for row in rows] == [("all", 3), ("m1", 2), ("m2", 1)]


def test_show_marks_spans_and_evidence_without_colour(assay, study):
    shown = assay.run("show", study, "o1").stdout
    assert "It opened in [1923]¹." in shown and "The bridge opened in [1932]¹." in shown
    assert "It [opened]¹ in 1923." in assay.run("show", study, "o1", "--rater", "mine").stdout


def test_data_cannot_drive_the_terminal(assay, study):
    for arguments in (["list", study], ["show", study, "o3"], ["list", study, "--format", "table"]):
        printed = assay.run(*arguments).stdout
        assert "evil" in printed and not set(printed) & set("\x1b\u202e\x00")


def test_an_id_in_two_sets_is_named_with_its_set(assay, study):
    assay.run("import", study, assay.write("b.jsonl", [{"id": "o1", "output": "Other."}]), "--set", "b")
    assert ids(assay, study) == ["rows/o1", "o2", "o3", "b/o1"]
    assert "rows/o1 or b/o1" in assay.run("show", study, "o1", status=1).stderr
    assert "Other." in assay.run("show", study, "b/o1").stdout


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        (["lsit"], 2, 'did you mean "list"'),
        (["list"], 2, "needs STUDY"),
        (["list", "s.assay", "--wher", "x"], 2, 'did you mean "--where"'),
        (["list", "s.assay", "--sort"], 2, "needs a value"),
        (["list", "s.assay", "extra"], 2, "too many"),
        (["list", "absent.assay"], 1, "no study at absent.assay"),
        (["list", "rows.jsonl"], 1, "not a study"),
        (["list", "s"], 1, "no study at s; did you mean s.assay?"),
        (["list", "s.csv"], 1, "did you mean s.assay?"),
        (["plan", "spans", "s.assay"], 2, "the study comes first: assay plan s.assay spans"),
        (["corpus", "add", "s.assay", "notes"], 2, "first: assay corpus s.assay add notes"),
        (["import", "rows.jsonl", "new.assay"], 2, "first: assay import new.assay rows.jsonl"),
        (["export", "s.assay", "out.jsonl"], 2, "-o FILE"),
        (["progress", "s.assay"], 2, "assay report STUDY progress"),
        (["adjudicate", "s.assay"], 2, "--as NAME --adjudicate"),
        (["plan", "s.assay", "fluency"], 2, 'unknown task "fluency" (known: spans'),
        (["show", "s.assay", "o9"], 1, "no item o9"),
    ],
)
def test_mistakes_get_a_message_and_a_status(assay, study, arguments, status, words):
    result = assay.run(*arguments, status=status)
    assert words in result.stderr and result.stdout == ""


def test_every_command_and_topic_has_help(assay):
    overview = assay.run("--help").stdout
    commands = [line.split()[1] for line in overview.splitlines() if line.startswith("  assay ")][1:]
    assert {"import", "list", "plan"} <= set(commands)
    for command in commands:
        assert assay.run(command, "--help").stdout.startswith(f"assay {command}")
    assert "missed:" in assay.run("help", "queries").stdout
