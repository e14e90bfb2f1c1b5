"""Every text of Camellia in a grid of cells."""

import json
import subprocess

from support.assay import BUILD


def test_each_cluster_is_placed_once_and_no_line_is_too_wide(assay, data):
    assay.run("import", "s.assay", data("camellia"))
    items = assay.items("s.assay")
    lines = "".join(
        json.dumps({key: item.get(key) for key in ("lang", "text", "english")}) + "\n" for item in items
    )
    result = subprocess.run([BUILD / "tests/drivers/layout"], input=lines, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    assert int(result.stdout) == sum(("text" in item) + ("english" in item) for item in items) > 50000
