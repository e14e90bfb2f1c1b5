"""What the command, screen and real-data tests and the benchmarks share."""
