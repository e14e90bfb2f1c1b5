"""Fixtures for the screen tests."""

from contextlib import ExitStack

import pytest
from support.assay import BINARY
from support.screen import Screen


@pytest.fixture
def launch(assay):
    """Starts Assay on a terminal, in the `assay` fixture's folder: launch("open", study, cols=120)."""
    with ExitStack() as screens:

        def start(*arguments, program=BINARY, env=None, **options):
            screen = Screen([program, *arguments], cwd=assay.folder, env=assay.env | (env or {}), **options)
            return screens.enter_context(screen)

        yield start
