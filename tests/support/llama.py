"""A real llama-server on the loopback interface, with a small instruct model."""

import os
import shutil
import socket
import subprocess
import time
import urllib.request
from pathlib import Path

from support.assay import BUILD
from support.gguf import write_gguf

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


def find_program():
    """The one on PATH, else the one that `make test-real` installs; or None."""
    folders = os.pathsep.join([os.environ["PATH"], str(BUILD / "reference/llama/bin")])
    return shutil.which("llama-server", path=folders)


def make_weights(checkpoint, path):
    """Eight-bit weights, which generate several times as fast as the published ones."""
    whole = path.with_suffix(".bf16")
    write_gguf(checkpoint, whole)
    quantize = Path(find_program()).with_name("llama-quantize")
    subprocess.run([quantize, whole, path, "Q8_0", "1"], check=True, capture_output=True)
    whole.unlink()


class LlamaServer:
    def __init__(self, weights, log):
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        self.url = f"http://127.0.0.1:{port}/v1"
        options = f"--host 127.0.0.1 --port {port} --ctx-size 8192 --parallel 2 --threads 1 --no-webui"
        with log.open("wb") as file:
            self.process = subprocess.Popen(
                [find_program(), "--model", weights, *options.split()], stdout=file, stderr=file
            )
        while not self.is_ready():
            assert self.process.poll() is None, log.read_text(errors="replace")[-2000:]
            time.sleep(0.1)

    def is_ready(self):
        try:
            urllib.request.build_opener(urllib.request.ProxyHandler({})).open(f"{self.url}/health").close()
        except OSError:
            return False
        return True

    def close(self):
        self.process.kill()
        self.process.wait()
