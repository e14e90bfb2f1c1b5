"""Runs the benchmarks that are named, or all the quick ones, each in a temporary folder."""

import importlib
import os
import pkgutil
import sys
import tempfile
from pathlib import Path

from support.assay import Assay

modules = {
    found.name: importlib.import_module(f"bench.{found.name}")
    for found in pkgutil.iter_modules([str(Path(__file__).parent)])
    if not found.name.startswith("_")
}
known = [name for name, module in modules.items() if hasattr(module, "run")]
if unknown := set(sys.argv[1:]) - set(known):
    sys.exit(f"no benchmark is called {', '.join(unknown)}; there are {', '.join(known)}")

facts = Path("/proc/cpuinfo").read_text().splitlines()
processor = next((line.split(":")[1].strip() for line in facts if "model name" in line), "?")
print(f"{os.cpu_count()} cores of {processor}")
usual = [name for name in known if not getattr(modules[name], "ONLY_WHEN_NAMED", False)]
for name in sys.argv[1:] or usual:
    print(f"\n{name}: {modules[name].__doc__.splitlines()[0]}", flush=True)
    with tempfile.TemporaryDirectory(prefix="assay-bench-") as folder:
        modules[name].run(Assay(folder))
