"""Fixtures for all tests."""

import pytest

pytest.register_assert_rewrite("support")

from support.assay import DATA, Assay  # noqa: E402
from support.server import Server  # noqa: E402

# Every case of these feeds the readers something else, which is where the sanitizers find most.
READERS = ("test_unit.py", "fuzz/", "cli/importing/")
# These test what is learnt, the packaging and the page's script; shorter tests run the same C.
SLOW = ("cli/scorers/test_verifier_learning.py", "cli/studies/test_install.py", "screen/page/")


def pytest_addoption(parser):
    parser.addoption(
        "--brief", action="store_true", help="run one case of each test, but all of the readers'"
    )


def pytest_collection_modifyitems(config, items):
    if not config.getoption("--brief"):
        return
    kept, left, seen = [], [], set()
    for item in items:
        test = item.nodeid.partition("[")[0]
        is_kept = test.startswith(READERS) or not (test in seen or test.startswith(SLOW))
        (kept if is_kept else left).append(item)
        seen.add(test)
    config.hook.pytest_deselected(items=left)
    items[:] = kept


@pytest.fixture
def assay(tmp_path):
    return Assay(tmp_path)


@pytest.fixture(scope="session")
def data():
    """Gives the folder of a real data set, or skips the test and says which set is missing."""

    def find(name):
        if not (DATA / name).exists():
            pytest.skip(f"{DATA / name} is missing; docs/benchmarks.md says where it is published")
        return DATA / name

    return find


@pytest.fixture
def serve():
    """Starts mock servers, which stop when the test ends."""
    servers = []

    def start(*replies, **options):
        servers.append(Server(*replies, **options))
        return servers[-1]

    yield start
    for server in servers:
        server.close()
