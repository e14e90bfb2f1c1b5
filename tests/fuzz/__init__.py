"""Fuzzing of the parsers with libFuzzer, and the replay of what it found."""
