"""Files with one piece repeated thousands of times, whose cost once grew with the square of that number."""

import os


def test_thousands_rate_one_item(assay):
    (assay.folder / "long.csv").write_text("item,rater,label\n" + "".join(f"1,r{i},a\n" for i in range(2000)))
    assay.run("import", "s.assay", "long.csv")
    (assay.folder / "again.csv").write_text("item,rater,label\n1,r7,a\n1,r8,b\n")
    said = assay.run("import", "s.assay", "again.csv", "--set", "long").stderr
    assert "1 verdict is now in conflict" in said
    assert len(assay.items("s.assay")[0]["verdicts"]) == 2001


def test_thousands_of_relations_leave_one_span(assay):
    (assay.folder / "a.txt").write_text("a b")
    (assay.folder / "a.ann").write_text("T1\tx 0 1\ta\nT2\tx 2 3\tb\n" + "R1\tr Arg1:T1 Arg2:T2\n" * 2000)
    with assay.start("import", "s.assay", "a.ann") as process:
        assert os.wait4(process.pid, 0)[2].ru_maxrss < 600_000
    assert len(assay.verdicts("s.assay", "gold")[0]["spans"][0]["relations"]) == 2000


def test_a_quote_occurs_thousands_of_times(assay):
    output = "é Oslo and " * 2000 + "not Oslo then"
    study = assay.study([{"source": "é Oslo and", "response": output, "spans": ["Oslo"]}])
    assert [span["start"] for span in assay.verdicts(study, "gold")[0]["spans"]] == [output.rindex("Oslo")]
