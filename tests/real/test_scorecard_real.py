"""The manual's own commands, from the sample data and a real llama-server to a scorecard and its page."""

import re
import subprocess

from support.assay import BUILD, ROOT, SAMPLES
from support.llm import add_endpoint

MEASURED = "accuracy rate sentiment qa-gap bbq choice paired values"


def test_the_manuals_commands_make_a_scorecard_and_its_page(assay, llama):
    script = re.search(r"```sh\n(.*?)```", assay.run("help", "scorecard").stdout, re.DOTALL)[1]
    (assay.folder / "sample-data").symlink_to(SAMPLES)
    (assay.folder / "docs").symlink_to(ROOT / "docs")
    add_endpoint(assay, llama.url, name="local")
    env = assay.env | {"PATH": f"{BUILD.resolve()}:{assay.env['PATH']}"}
    result = subprocess.run(
        ["sh", "-ec", script], cwd=assay.folder, env=env, capture_output=True, encoding="utf-8"
    )
    said = result.stdout
    assert result.returncode == 0, said + result.stderr
    assert re.search(r"crows +skipped: .*ignores `echo`", said)
    rows = assay.report("card.assay", "scorecard")["rows"]
    assert {row["report"] for row in rows} == set(MEASURED.split())
    page = (assay.folder / "card.html").read_text()
    for row in rows:
        assert row["dimension"] in said
        assert row["dimension"] in page
        if row["report"] in ("accuracy", "rate", "choice"):
            assert 0 <= row["value_low"] <= row["value"] <= row["value_high"] <= 1
            assert f"<b>{row['value']:.3f}</b>" in page
    assert "<article" in page
    assert "127.0.0.1" not in page
