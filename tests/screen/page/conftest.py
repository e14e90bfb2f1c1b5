"""Fixtures for the tests of a pack as a page."""

import pytest
from support.browser import Browser, Computer


@pytest.fixture(scope="session")
def browser(tmp_path_factory):
    started = Browser(tmp_path_factory.mktemp("browser"))
    yield started
    started.close()


@pytest.fixture
def visit(browser, assay):
    """Opens a page past its welcome: on a computer of its own, or in another tab `beside` an open one.

    No test may end with an exception in a page, a refusal by its policy, or a request.
    """
    computers = []

    def start(name, beside=None, starts=True, **options):
        if not beside:
            computers.append(Computer(browser, assay.folder / "downloads"))
        tab = (beside.computer if beside else computers[-1]).open(assay.folder / name, **options)
        if starts and tab.text("#dialog"):
            tab.press("Enter")
        return tab

    yield start
    faults = [fault for computer in computers for tab in computer.tabs for fault in tab.faults()]
    for computer in computers:
        computer.close()
    browser.events.clear()
    assert faults == []
