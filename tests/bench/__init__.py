"""Benchmarks. Each module here with a `run(assay)` is one, and `make bench ONLY=name` runs it alone."""
