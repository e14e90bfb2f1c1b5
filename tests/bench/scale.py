"""The first screen and a save, at a thousand outputs and at a million, and beside an import."""

import os
import pty
import statistics
import subprocess
import termios
import time

from support.assay import BUILD
from support.generated import write_outputs

SIZES = (1000, int(os.environ.get("ASSAY_BENCH_ITEMS", 1_000_000)))


def first_screen_ms(assay, study):
    """From starting the process until a terminal that answers no questions has the list's tenth row."""
    leader, follower = pty.openpty()
    termios.tcsetwinsize(follower, (24, 80))
    started = time.perf_counter()
    process = assay.start("open", study, stdin=follower, stdout=follower, stderr=follower)
    os.close(follower)
    received = b""
    while b"o9" not in received:
        received += os.read(leader, 65536)
    elapsed = time.perf_counter() - started
    process.kill()
    process.wait()
    os.close(leader)
    return 1000 * elapsed


def save_ms(assay, study, person, meanwhile):
    """The times of the saves that one person makes, twenty a second, while `meanwhile` runs."""
    log = assay.folder / "saves.txt"
    with open(log, "w") as file:
        saver = subprocess.Popen(
            [BUILD / "tests/drivers/saver", study, person, "0.05"], cwd=assay.folder, stdout=file
        )
        meanwhile()
        saver.terminate()
        assert saver.wait() == 0
    return [1000 * float(line.split()[1]) for line in log.read_text().splitlines()]


def run(assay):
    assay.env["TERM"] = "xterm-256color"
    screens, saves = [], []
    for size in SIZES:
        study = f"{size}.assay"
        rows = write_outputs(assay.folder / "rows.jsonl", size)
        started = time.perf_counter()
        assay.run("import", study, rows)
        seconds = time.perf_counter() - started
        times = [first_screen_ms(assay, study) for _ in range(15)]
        screens.append(statistics.median(times))
        saves.append(statistics.median(save_ms(assay, study, "a1", lambda: time.sleep(3))))
        print(
            f"  {size:>9,} outputs: import {seconds:.1f} s, first screen {screens[-1]:.0f} ms "
            f"(slowest {max(times):.0f}), save {saves[-1]:.2f} ms",
            flush=True,
        )
    print(f"  large over small: first screen {screens[1] / screens[0]:.2f}x, save {saves[1] / saves[0]:.2f}x")

    rows = write_outputs(assay.folder / "rows.jsonl", SIZES[1] // 4, prefix="p", seed=2)
    beside = save_ms(assay, study, "a2", lambda: assay.run("import", study, rows))
    print(
        f"  {len(beside)} saves beside an import of {rows.stat().st_size / 1e6:.0f} MB: "
        f"median {statistics.median(beside):.0f} ms, slowest {max(beside):.0f} ms"
    )
