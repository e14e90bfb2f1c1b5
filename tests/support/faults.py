"""Work that is cut short, by tests/shims/faults.c or by a kill, and what must be true afterwards."""

import contextlib
import gzip
import random
import re
import shutil
import signal
import sqlite3
import subprocess
import time

from support import packs
from support.assay import BINARY, BUILD, ROOT, Assay
from support.screen import FRAME_END, Screen

STUDY, UNITS, LABELS = "s.assay", 12, ["warm", "flat", "cold"]
RENAMED, OTHER = "renamed.assay", "other.assay"
MISHAPS = ["rename", "replace", "hangup"]
FIXTURES = ROOT / "tests/fixtures/studies"


def shimmed(assay, **settings):
    """Assay in the same folder, with the shim and these of its variables."""
    faulty = Assay(assay.folder)
    faulty.env["LD_PRELOAD"] = str(BUILD / "tests/shims/faults.so")
    faulty.env["ASAN_OPTIONS"] += ":verify_asan_link_order=0"
    faulty.env |= {name: str(value) for name, value in settings.items()}
    return faulty


def mishap_settings(kind, place):
    """The shim's variables for a rename, a replacement or a hang-up before that write."""
    if kind == "hangup":
        return {"FAULT_HANG": place}
    names = (STUDY, RENAMED) if kind == "rename" else (OTHER, STUDY)
    return {"FAULT_MOVE": place, "FAULT_FROM": names[0], "FAULT_TO": names[1]}


def side_files(assay):
    return sorted(path.name for path in assay.folder.glob("*.assay-*"))


def for_import(assay):
    assay.study([packs.question(n) for n in range(3)])
    return ["import", STUDY, assay.write("more.jsonl", [packs.output(n) for n in range(12)])]


def for_sweep(assay):
    """The same import, after one that was killed with some slices written."""
    arguments = for_import(assay)
    for place in range(20, 1000, 20):
        shimmed(assay, FAULT=f"kill:{place}", FAULT_HURRY=1).run(*arguments, status=-signal.SIGKILL)
        if "cut short" in assay.run("check", STUDY).stdout:
            return arguments
    raise AssertionError("no kill left a slice behind")


def for_merge(assay):
    assay.study([packs.question(n) for n in range(8)])
    assay.run("plan", STUDY, "rank", "--annotators", "a1")
    name = packs.pack(assay, STUDY)
    packs.work(assay, name, "a1", "rank", *[{"ranks": [2, 1, 3]}] * 8)
    return ["merge", STUDY, name]


def for_migration(assay):
    (assay.folder / STUDY).write_bytes(gzip.decompress((FIXTURES / "1.assay.gz").read_bytes()))
    return ["import", STUDY, FIXTURES / "rows.jsonl"]


def for_saving(assay):
    assay.study([{"id": f"u{n}", "kind": "unit", "text": f"Sentence {n}."} for n in range(UNITS)])
    assay.run("plan", STUDY, "tone", "--option", f"labels={','.join(LABELS)}")
    return ["open", STUDY, "--as", "a1", "--task", "tone"]


def for_saving_in_a_pack(assay):
    """The same work under a rollback journal."""
    arguments = for_saving(assay)
    name = packs.pack(assay, STUDY)
    (assay.folder / STUDY).rename(assay.folder / "lead.assay")
    (assay.folder / name).rename(assay.folder / STUDY)
    return arguments


def for_import_with_a_journal(assay):
    """As on a network file system."""
    arguments = for_import(assay)
    with contextlib.closing(sqlite3.connect(assay.folder / STUDY)) as study:
        assert study.execute("PRAGMA journal_mode = DELETE").fetchone() == ("delete",)
    return arguments


class Job:
    """A command that is run many times from one start. `writes` and `seconds` are what a whole run takes."""

    def __init__(self, folder, prepare):
        self.start = folder / "start"
        self.start.mkdir(parents=True)
        self.arguments = prepare(Assay(self.start))
        self.before = packs.text(Assay(self.start), STUDY)
        self.other = packs.text(Assay(self.start), Assay(self.start).study([packs.output(99)], OTHER))
        assay, tally = self.copy("whole"), folder / "tally"
        began = time.monotonic()
        self.run_whole(shimmed(assay, FAULT_TALLY=tally, FAULT_HURRY=1))
        self.seconds, self.writes = time.monotonic() - began, tally.stat().st_size
        self.after = packs.text(assay, STUDY)

    def copy(self, name):
        return Assay(shutil.copytree(self.start, self.start.with_name(name)))

    def run_whole(self, assay):
        assay.run(*self.arguments)

    def attempt(self, name, *, fault=None, delay=None, again=True):
        """Runs with that FAULT, or with a kill after that many seconds, and holds the study to its promises.
        Returns the exit status, and how many verdicts a screen had acknowledged."""
        assay = self.copy(name)
        faulty = shimmed(assay, FAULT_HURRY=1, **({"FAULT": fault} if fault else {}))
        with faulty.start(
            *self.arguments, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
        ) as process:
            if delay is not None:
                time.sleep(delay)
                process.kill()
            message, status = process.communicate()[1], process.returncode
        is_kill = delay is not None or fault.startswith("kill")
        assert status in (0, -signal.SIGKILL if is_kill else 1), (fault, status, message)
        assert status != 1 or ("disk" in message and "damaged" not in message), (fault, message)
        assay.run("check", STUDY)
        allowed = [self.after] if status == 0 else [self.before]
        if status == -signal.SIGKILL or "may stand" in message:
            allowed = [self.before, self.after]
        assert packs.text(assay, STUDY) in allowed, (fault, delay, status)
        if again:
            shimmed(assay).run(*self.arguments)
            assert "cut short" not in assay.run("check", STUDY).stdout
            assert packs.text(assay, STUDY) == self.after, (fault, delay)
        shutil.rmtree(assay.folder)
        return status, 0

    def find_work(self, assay, status):
        """The study that has the work after a mishap. It is sound, and so is one that took its name."""
        assert status == -signal.SIGKILL or not side_files(assay), (status, side_files(assay))
        names = [RENAMED if (assay.folder / RENAMED).exists() else STUDY]
        if not (assay.folder / OTHER).exists():
            assert packs.text(assay, STUDY) == self.other
            assay.run("check", STUDY)
            names = [path.name for path in assay.folder.glob("s.rescued-*.assay")]
        if names == [RENAMED]:
            # Whether it makes a study or is refused, it must spare the renamed one's log.
            assay.start(
                "import", STUDY, "rows.jsonl", stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
            ).wait()
        assert len(names) <= 1, names
        for name in names:
            assay.run("check", name)
        return names[0] if names else None

    def suffer(self, name, kind, place, fault=None):
        """Runs with one of the MISHAPS before that write, and perhaps a FAULT. Returns as `attempt`."""
        assay = self.copy(name)
        settings = mishap_settings(kind, place) | ({"FAULT": fault} if fault else {})
        pipes = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE, "text": True}
        with shimmed(assay, FAULT_HURRY=1, **settings).start(*self.arguments, **pipes) as process:
            message, status = process.communicate()[1], process.returncode
        assert status in (0, 1) or (fault and status == -signal.SIGKILL), (settings, status, message)
        study = self.find_work(assay, status)
        if study:
            allowed = [self.after] if status == 0 else [self.before, self.after]
            assert packs.text(assay, study) in allowed, (settings, status, message)
            assert "rescued" not in study or study in message, (settings, message)
        else:
            # It was replaced before the command had opened it, or after it had closed it.
            assert kind == "replace" and (status == 0 or "replaced" in message), (settings, status, message)
        shutil.rmtree(assay.folder)
        return status, 0


def position(screen):
    """How many items the screen has left behind, and so has called saved."""
    shown = re.search(r"item (\d+) of", screen.lines[0])
    return UNITS if "All done" in screen.text else int(shown[1]) - 1 if shown else 0


def saved_labels(assay, study=STUDY):
    """In the order of the plan."""
    lines = assay.export(study)
    labels = {line["id"]: [v["label"] for v in line["verdicts"]] for line in lines if line.get("verdicts")}
    (plan,) = [line for line in lines if line.get("record") == "plan"]
    return [label for entry in plan["entries"] for label in labels.get(entry["id"], [])]


class ScreenJob(Job):
    """A person who labels one item after another."""

    def open(self, assay):
        env = {name: value for name, value in assay.env.items() if name != "FAULT_HURRY"}
        return Screen([BINARY, *self.arguments], cwd=assay.folder, env=env, rows=12, cols=70)

    @staticmethod
    def press(screen, keys):
        """One key for each frame, for as long as the program lives."""
        screen.wait_until(lambda s: FRAME_END in s.output or s.process.poll() is not None)
        for key in keys:
            seen = len(screen.output)
            if screen.process.poll() is None:
                screen.press(key)
                screen.wait_until(
                    lambda s, seen=seen: FRAME_END in s.output[seen:] or s.process.poll() is not None
                )

    def answer(self, screen, key, done, *, may_fail):
        """The next frame may be one that was drawn before the key, so this waits for the outcome."""
        self.press(screen, key)
        screen.wait_until(
            lambda s: position(s) > done or (may_fail and "disk" in s.text) or s.process.poll() is not None
        )

    def run_whole(self, assay):
        with self.open(assay) as screen:
            self.press(screen, "1" * UNITS)
            screen.wait_for("All done")

    def attempt(self, name, *, fault=None, delay=None, again=False):
        """With `delay` the kill comes after some key, at up to the time that one key takes."""
        if fault and not fault.startswith("kill"):
            return self.persist(name, fault)
        assay, rng = self.copy(name), random.Random(f"{fault} {delay}")
        keys = rng.choices("123", k=UNITS if fault else rng.randint(1, UNITS))
        with self.open(shimmed(assay, FAULT=fault) if fault else assay) as screen:
            self.press(screen, keys if fault else keys[:-1])
            if not fault:
                screen.press(keys[-1])
                time.sleep(delay / UNITS)
            # A fault that is still to come is among the writes of closing the study.
            status = screen.kill(signal.SIGTERM if fault else signal.SIGKILL)
            acknowledged = position(screen)
        assay.run("check", STUDY)
        saved = saved_labels(assay)
        assert len(saved) >= acknowledged, (fault, delay, acknowledged, saved)
        assert saved == [LABELS[int(key) - 1] for key in keys[: len(saved)]], (fault, delay, keys, saved)
        if again:
            with self.open(assay) as screen:
                screen.wait_for("All done" if len(saved) == UNITS else f"item {len(saved) + 1} of")
        shutil.rmtree(assay.folder)
        return status, acknowledged

    def suffer(self, name, kind, place, fault=None):
        assay, keys = self.copy(name), random.Random(f"{kind} {place}").choices("123", k=UNITS)
        settings = mishap_settings(kind, place) | ({"FAULT": fault} if fault else {})
        with self.open(shimmed(assay, **settings)) as screen:
            acknowledged = 0
            for key in keys:
                self.press(screen, key)
                screen.wait_until(
                    lambda s, done=acknowledged: (
                        position(s) > done or "NOT saved" in s.text or s.process.poll() is not None
                    )
                )
                if position(screen) <= acknowledged:
                    break
                acknowledged += 1
            status = screen.kill(signal.SIGHUP)
        study = self.find_work(assay, status)
        # A study that is replaced as it is closed is like one that is replaced afterwards.
        assert study or (kind == "replace" and acknowledged in (0, UNITS)), (settings, acknowledged)
        saved = saved_labels(assay, study) if study else []
        assert not study or len(saved) >= acknowledged, (settings, acknowledged, saved)
        assert saved == [LABELS[int(key) - 1] for key in keys[: len(saved)]], (settings, keys, saved)
        shutil.rmtree(assay.folder)
        return status, acknowledged if study else 0

    def persist(self, name, fault):
        """The person presses a key again when its save fails, unless the disk stays full.
        Returns 1 if they were told of a failure, and how many verdicts were acknowledged."""
        assay, keys, was_told = self.copy(name), random.Random(fault).choices("123", k=UNITS), False
        with self.open(shimmed(assay, FAULT=fault)) as screen:
            for done, key in enumerate(keys):
                self.answer(screen, key, done, may_fail=True)
                was_told |= "disk" in screen.text
                if position(screen) == done and fault.startswith("once"):
                    self.answer(screen, key, done, may_fail=False)
                if position(screen) == done:
                    break
            acknowledged, has_opened = position(screen), screen.process.poll() is None
            assert acknowledged == UNITS or was_told, (fault, screen.text)
            assert acknowledged == UNITS or fault.startswith("full") or not has_opened, (fault, screen.text)
            screen.kill(signal.SIGTERM)
        assay.run("check", STUDY)
        assert saved_labels(assay) == [LABELS[int(key) - 1] for key in keys[:acknowledged]], fault
        shutil.rmtree(assay.folder)
        return int(was_told), acknowledged


COMMANDS = {
    "import": for_import,
    "journal": for_import_with_a_journal,
    "sweep": for_sweep,
    "merge": for_merge,
    "migration": for_migration,
}
SCREENS = {"saving": for_saving, "pack": for_saving_in_a_pack}


def job_of(name, folder):
    return Job(folder, COMMANDS[name]) if name in COMMANDS else ScreenJob(folder, SCREENS[name])
