"""Gives each fuzz target its seeds, and every input that once broke it."""

import subprocess

import pytest
from support.assay import BUILD

from fuzz.seeds import TARGETS, write_seeds


@pytest.mark.parametrize("target", TARGETS)
def test_nothing_breaks_and_only_what_is_called_bad_is_refused(target, tmp_path):
    names = write_seeds(target, tmp_path)
    command = [BUILD / "tests/fuzz/targets" / target, *names]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace")
    assert (result.returncode, result.stderr) == (0, ""), result.stdout[-200:]
    taken = [name for name in names if f"{name}: taken" in result.stdout.splitlines()]
    assert taken == [name for name in names if not name.startswith("bad-")], result.stdout
