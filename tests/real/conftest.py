"""Fixtures for the tests on real models."""

import fcntl
import functools
import os
import subprocess
from pathlib import Path

import pytest
from support.assay import BINARY, SANITIZER_STATUS, Assay
from support.llama import MODEL, LlamaServer, find_program, make_weights

PASSED_ON = {"HOME", "XDG_CACHE_HOME", "HUGGINGFACE_HUB_CACHE"}
PASSED_ON |= {"CURL_CA_BUNDLE", "REQUESTS_CA_BUNDLE", "SSL_CERT_FILE", "SSL_CERT_DIR"}


@pytest.fixture(scope="session")
def model(tmp_path_factory):
    """Gives a model's folder in the user's own cache, getting it if need be, or skips the test."""
    env = Assay(tmp_path_factory.mktemp("models")).env | {
        name: value
        for name, value in os.environ.items()
        if name in PASSED_ON or name.startswith("HF_") or name.lower().endswith("_proxy")
    }

    def get(name, **more):
        command = [BINARY, "model", "get", name]
        return subprocess.run(command, env=env | more, capture_output=True, encoding="utf-8", timeout=900)

    @functools.cache
    def look_up(name):
        cached = get(name, HF_HUB_OFFLINE="1")
        return cached if cached.returncode == 0 else get(name)

    def find(name):
        result = look_up(name)
        assert 0 <= result.returncode < SANITIZER_STATUS, result.stderr
        if result.returncode:
            pytest.skip(f"the model cannot be had: {result.stderr.strip()}")
        return Path(result.stdout.splitlines()[-1])

    return find


@pytest.fixture(scope="session")
def llama(model, tmp_path_factory):
    """A running llama-server, or the test is skipped."""
    if not find_program():
        pytest.skip("there is no llama-server on PATH, and no micromamba to install it")
    folder = tmp_path_factory.mktemp("llama")
    # Under xdist each worker's folder lies in the run's, where the first to come converts for them all.
    base = tmp_path_factory.getbasetemp()
    weights = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "model.gguf"
    with weights.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not weights.exists():
            make_weights(model(MODEL), folder / "model.gguf")
            (folder / "model.gguf").rename(weights)
    server = LlamaServer(weights, folder / "log")
    yield server
    server.close()
