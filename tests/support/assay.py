"""Runs the built program as a user would, in a folder and a home of its own."""

import json
import os
import shutil
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("ASSAY_BUILD", ROOT / "build"))
BINARY = BUILD / "assay"
DATA = Path(os.environ.get("ASSAY_DATA", ROOT.parent / "shared/data"))
SAMPLES = ROOT / "sample-data"

# A sanitizer's finding must not pass for the exit status of bad input.
SANITIZER_STATUS = 99
IS_SANITIZED = BINARY.exists() and b"__asan_init" in BINARY.read_bytes()


class Assay:
    def __init__(self, folder):
        self.folder = Path(folder)
        self.program = BINARY
        self.env = {
            "PATH": os.environ["PATH"],
            "HOME": str(self.folder / "home"),
            "USER": "tester",
            "LANG": "C.UTF-8",
            "ASAN_OPTIONS": f"exitcode={SANITIZER_STATUS}",
            "UBSAN_OPTIONS": f"exitcode={SANITIZER_STATUS}:print_stacktrace=1",
        }

    def run(self, *arguments, status=0, stdin=""):
        """Runs a command, checks its exit status and returns the finished process."""
        result = subprocess.run(
            [self.program, *map(str, arguments)],
            cwd=self.folder,
            env=self.env,
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            timeout=600,
        )
        assert result.returncode == status, (
            f"exit {result.returncode}\n{result.stdout[-2000:]}{result.stderr}"
        )
        return result

    def start(self, *arguments, **options):
        """Starts a command and returns at once."""
        return subprocess.Popen(
            [self.program, *map(str, arguments)], cwd=self.folder, env=self.env, **options
        )

    def forget_places(self):
        """Makes every study open at the top of its list again."""
        shutil.rmtree(Path(self.env["HOME"]) / ".local/share/assay/bookmarks", ignore_errors=True)

    def write(self, name, rows):
        """Writes rows as JSON Lines and returns the file's name."""
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows), encoding="utf-8")
        return name

    def study(self, rows, name="s.assay"):
        """Imports rows in the native format and returns the study's name."""
        self.run("import", name, self.write("rows.jsonl", rows))
        return name

    def export(self, study, *arguments):
        """The exported lines, records included."""
        return [json.loads(line) for line in self.run("export", study, *arguments).stdout.split("\n") if line]

    def items(self, study, *arguments):
        return [line for line in self.export(study, *arguments) if "record" not in line]

    def verdicts(self, study, rater):
        """One rater's current verdicts."""
        return [v for item in self.items(study) for v in item.get("verdicts", []) if v["rater"] == rater]

    def count(self, study, where=""):
        return int(self.run("list", study, "--count", "--where", where).stdout)

    def report(self, study, name, *arguments):
        return json.loads(self.run("report", study, name, "--format", "json", *arguments).stdout)
