"""Runs each cmocka program under unit/, so that one command and one summary cover all tests."""

import subprocess

import pytest
from support.assay import BUILD, ROOT


@pytest.mark.parametrize("name", sorted(path.stem for path in (ROOT / "tests/unit").glob("*.c")))
def test_unit(name):
    result = subprocess.run(
        [BUILD / "tests/unit" / name], cwd=ROOT, capture_output=True, text=True, errors="replace"
    )
    assert result.returncode == 0, result.stdout + result.stderr
    assert "[  PASSED  ]" in result.stderr
