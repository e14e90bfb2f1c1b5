"""Fixtures for all tests."""

import pytest

pytest.register_assert_rewrite("support")

from support.assay import DATA, Assay  # noqa: E402
from support.server import Server  # noqa: E402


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
