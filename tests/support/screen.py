"""Runs a program on a pseudo-terminal, and reads its screen as a terminal shows it.

The emulator gets whole frames only, so a test never sees a half-painted screen. Rows and columns count
cells from 0.
"""

import ctypes
import fcntl
import os
import re
import select
import signal
import struct
import subprocess
import termios
import time
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

from support.assay import SANITIZER_STATUS

PATIENCE_SECONDS = float(os.environ.get("ASSAY_PATIENCE", 30))
FRAME_BEGIN, FRAME_END = b"\x1b[?2026h", b"\x1b[?2026l"
ASK_BACKGROUND = b"\x1b]11;?\x1b\\"
BACKGROUNDS = {"dark": "rgb:1c1c/1c1c/1c1c", "light": "rgb:ffff/ffff/ffff"}

# As xterm sends them: a final letter, or the number before a tilde.
LETTER_KEYS = dict(
    zip(["Up", "Down", "Right", "Left", "Home", "End", "F1", "F2", "F3", "F4"], "ABCDHFPQRS", strict=True)
)
NUMBER_KEYS = {"Insert": 2, "Delete": 3, "PgUp": 5, "PgDn": 6}
NUMBER_KEYS |= {f"F{5 + i}": number for i, number in enumerate([15, 17, 18, 19, 20, 21, 23, 24])}
PLAIN_KEYS = {
    "Enter": "\r",
    "Tab": "\t",
    "Esc": "\x1b",
    "Space": " ",
    "Backspace": "\x7f",
    "Shift-Tab": "\x1b[Z",
}
MODIFIERS = {"Shift": 1, "Alt": 2, "Ctrl": 4}


def key_sequence(name):
    """What a key sends, by its name in a table of actions."""
    if len(name) == 1:
        return name
    if name in PLAIN_KEYS:
        return PLAIN_KEYS[name]
    *held, key = name.split("-")
    if held == ["Ctrl"] and len(key) == 1:
        return chr(ord(key) & 0x1F)
    modifier = f";{1 + sum(MODIFIERS[m] for m in held)}" if held else ""
    if key in LETTER_KEYS:
        return f"\x1b[1{modifier}{LETTER_KEYS[key]}" if held else f"\x1bO{LETTER_KEYS[key]}"
    return f"\x1b[{NUMBER_KEYS[key]}{modifier}~"


class _Position(ctypes.Structure):
    _fields_ = [("row", ctypes.c_int), ("col", ctypes.c_int)]


class _Cell(ctypes.Structure):
    _fields_ = [
        ("chars", ctypes.c_uint32 * 6),
        ("width", ctypes.c_byte),
        ("attributes", ctypes.c_uint32),
        ("fg", ctypes.c_uint8 * 4),
        ("bg", ctypes.c_uint8 * 4),
    ]


def _load_vterm():
    library = ctypes.CDLL("libvterm.so.0")
    pointer, integer, size = ctypes.c_void_p, ctypes.c_int, ctypes.c_size_t
    for name, result, arguments in [
        ("new", pointer, [integer, integer]),
        ("free", None, [pointer]),
        ("set_utf8", None, [pointer, integer]),
        ("set_size", None, [pointer, integer, integer]),
        ("input_write", size, [pointer, ctypes.c_char_p, size]),
        ("output_read", size, [pointer, ctypes.c_char_p, size]),
        ("obtain_screen", pointer, [pointer]),
        ("obtain_state", pointer, [pointer]),
        ("state_get_cursorpos", None, [pointer, pointer]),
        ("screen_reset", None, [pointer, integer]),
        ("screen_enable_altscreen", None, [pointer, integer]),
        ("screen_get_cell", integer, [pointer, _Position, pointer]),
    ]:
        function = getattr(library, f"vterm_{name}")
        function.restype, function.argtypes = result, arguments
    return library


VTERM = _load_vterm()


@dataclass(frozen=True, slots=True)
class Cell:
    text: str  # empty in the second half of a wide character
    bold: bool
    underline: bool
    italic: bool
    reverse: bool
    fg: int | None  # a colour's number, or None for the terminal's own
    bg: int | None


def _read_cell(raw):
    def colour(value):
        return None if value[0] & 6 else value[1]

    text = ""
    for char in raw.chars:
        if char in (0, 0xFFFFFFFF):
            break
        text += chr(char)
    bits = raw.attributes
    text = text if raw.chars[0] else " "
    return Cell(
        text, bool(bits & 1), bool(bits & 6), bool(bits & 8), bool(bits & 32), colour(raw.fg), colour(raw.bg)
    )


class Screen:
    """`background` is "dark", "light", or None for a terminal that does not say. `rewrite` changes the
    output on its way to the emulator, to imitate another terminal. A None in `env` unsets a variable."""

    def __init__(self, command, *, cwd=None, env=None, rows=24, cols=80, background="dark", rewrite=None):
        self.rows, self.cols, self.background, self.rewrite = rows, cols, background, rewrite
        self.output = b""  # all that the program wrote
        self.answers = True  # whether the terminal's questions are answered
        self._pending, self._cells = b"", None
        self._vterm = VTERM.vterm_new(rows, cols)
        VTERM.vterm_set_utf8(self._vterm, 1)
        self._screen = VTERM.vterm_obtain_screen(self._vterm)
        VTERM.vterm_screen_enable_altscreen(self._screen, 1)
        VTERM.vterm_screen_reset(self._screen, 1)
        self._master, self._slave = os.openpty()
        os.set_blocking(self._master, False)
        self._set_size()
        self._first_modes = termios.tcgetattr(self._slave)
        env = {"TERM": "xterm-256color", "LANG": "C.UTF-8", "PATH": os.environ["PATH"], **(env or {})}
        self.process = subprocess.Popen(
            # A test run that was started in the background has some signals ignored.
            ["env", "--default-signal", "setsid", "--ctty", *map(str, command)],
            cwd=cwd,
            env={key: value for key, value in env.items() if value is not None},
            stdin=self._slave,
            stdout=self._slave,
            stderr=self._slave,
        )

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.close()

    def close(self):
        """Ends the program if it still runs, and fails on a sanitizer's finding."""
        if self._vterm is None:
            return
        try:
            if self.process.poll() is None:
                is_stopped = Path(f"/proc/{self.process.pid}/stat").read_text().rpartition(") ")[2][0] == "T"
                self.process.terminate()
                # To a program that is ending, SIGCONT would cancel the stop that the leak check waits for.
                if is_stopped:
                    self.process.send_signal(signal.SIGCONT)
            assert self.wait_exit() != SANITIZER_STATUS, self.output[-6000:].decode(errors="replace")
        finally:
            self.process.kill()
            self.process.wait()
            os.close(self._master)
            os.close(self._slave)
            VTERM.vterm_free(self._vterm)
            self._vterm = None

    # What the user does.

    def type(self, text):
        """Sends text or bytes as they are."""
        data = text.encode() if isinstance(text, str) else text
        deadline = time.monotonic() + PATIENCE_SECONDS
        while data:
            try:
                data = data[os.write(self._master, data) :]
            except BlockingIOError:
                assert time.monotonic() < deadline, "the program does not read its input"
                self._pump(0.01)

    def press(self, *keys):
        self.type("".join(map(key_sequence, keys)))

    def paste(self, text):
        self.type(f"\x1b[200~{text}\x1b[201~")

    def _mouse(self, button, row, col, final="M"):
        return f"\x1b[<{button};{col + 1};{row + 1}{final}"

    def click(self, row, col, times=1):
        self.type((self._mouse(0, row, col) + self._mouse(0, row, col, "m")) * times)

    def drag(self, start, end):
        """From one (row, col) to another."""
        self.type(self._mouse(0, *start) + self._mouse(32, *end) + self._mouse(0, *end, "m"))

    def wheel(self, row, col, notches):
        """Below 0 is up."""
        self.type(self._mouse(64 if notches < 0 else 65, row, col) * abs(notches))

    def resize(self, rows, cols, wait=True):
        """Returns once the program has drawn the screen anew; tmux marks no frames to wait for."""
        self.wait_until(lambda s: not wait or (FRAME_END in s.output and not s._pending), "a first frame")
        seen = len(self.output)
        self.rows, self.cols, self._cells = rows, cols, None
        VTERM.vterm_set_size(self._vterm, rows, cols)
        self._set_size()
        if wait:
            self.wait_until(
                lambda s: b"\x1b[2J" in s.output[seen:] and not s._pending, "a frame of the new size"
            )

    def kill(self, number=signal.SIGKILL):
        self.process.send_signal(number)
        return self.wait_exit()

    def hang_up(self):
        """Takes the terminal away, as a dropped connection does. A pipe that stays silent takes its place."""
        reader, writer = os.pipe()
        for end, descriptor in (reader, self._master), (writer, self._slave):
            os.dup2(end, descriptor, inheritable=False)
            os.close(end)

    # Waiting.

    def wait_until(self, predicate, what="the condition"):
        """Reads frames until predicate(screen) is true, and returns its value."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        self._pump(0)
        while True:
            ended = self.process.poll() is not None
            if ended:
                self._drain()
            if value := predicate(self):
                return value
            if ended or time.monotonic() > deadline:
                why = f"the program ended with {self.process.returncode}" if ended else "gave up"
                raise AssertionError(f"{why} while waiting for {what}; the screen is:\n{self.text}")
            self._pump(0.02)

    def wait_for(self, text):
        """Waits for the text, and returns its (row, col)."""
        return self.wait_until(lambda s: s.find(text), repr(text))

    def wait_gone(self, text):
        self.wait_until(lambda s: not s.find(text), f"{text!r} to go")

    def wait_runs(self, expected, **attributes):
        """Waits until `runs` gives this list."""
        try:
            self.wait_until(lambda s: s.runs(**attributes) == expected, f"{expected} with {attributes}")
        except AssertionError as error:
            raise AssertionError(f"{error}\nthe runs are {self.runs(**attributes)}") from None

    def wait_exit(self):
        """The exit status, or minus the signal."""
        self.wait_until(lambda s: s.process.poll() is not None, "the program to end")
        self._drain()
        return self.process.returncode

    # What the user sees, as of the last wait.

    @property
    def cells(self):
        if self._cells is None:
            raw, known = _Cell(), {}

            def read(row, col):
                VTERM.vterm_screen_get_cell(self._screen, _Position(row, col), ctypes.byref(raw))
                key = bytes(raw)
                return known.get(key) or known.setdefault(key, _read_cell(raw))

            self._cells = [[read(row, col) for col in range(self.cols)] for row in range(self.rows)]
        return self._cells

    @property
    def lines(self):
        return ["".join(cell.text for cell in row).rstrip() for row in self.cells]

    @property
    def text(self):
        return "\n".join(self.lines)

    @property
    def cursor(self):
        position = _Position()
        VTERM.vterm_state_get_cursorpos(VTERM.vterm_obtain_state(self._vterm), ctypes.byref(position))
        return position.row, position.col

    def find(self, text):
        """The (row, col) where the text first shows, or None."""
        for number, row in enumerate(self.cells):
            index = "".join(cell.text for cell in row).find(text)
            if index >= 0:
                return number, [col for col, cell in enumerate(row) for _ in cell.text][index]
        return None

    def cell_of(self, text):
        row, col = self.wait_for(text)
        return self.cells[row][col]

    def runs(self, test=None, **attributes):
        """The text of each run of cells in a row that have these attributes: runs(underline=True)."""

        def matches(cell):
            return all(getattr(cell, k) == v for k, v in attributes.items()) and (not test or test(cell))

        found = []
        for row in self.cells:
            # The second half of a wide character has no attributes of its own.
            for matched, run in groupby((cell for cell in row if cell.text), matches):
                if matched:
                    found.append("".join(cell.text for cell in run))
        return found

    @property
    def is_restored(self):
        """Whether the line discipline, the cursor and every mode are as a shell expects them."""
        modes = {mode: state for mode, state in re.findall(rb"\x1b\[(\??\d+)([hl])", self.output)}
        wanted = dict.fromkeys([b"?1", b"?1000", b"?1002", b"?1006", b"?1049", b"?2004", b"?2026"], b"l")
        wanted |= dict.fromkeys([b"?7", b"?25", b"8"], b"h")
        same_modes = all(modes.get(mode, state) == state for mode, state in wanted.items())
        return same_modes and termios.tcgetattr(self._slave) == self._first_modes

    def _set_size(self):
        fcntl.ioctl(self._master, termios.TIOCSWINSZ, struct.pack("HHHH", self.rows, self.cols, 0, 0))

    def _pump(self, seconds):
        if not select.select([self._master], [], [], seconds)[0]:
            return False
        data = os.read(self._master, 1 << 16)
        self.output += data
        self._pending += data
        # Holds back an open frame, and what may be the start of one or of a question.
        end = self._pending.rfind(FRAME_BEGIN)
        if end <= self._pending.rfind(FRAME_END):
            end = len(self._pending)
            for mark in FRAME_BEGIN, ASK_BACKGROUND:
                for size in range(1, len(mark)):
                    if self._pending.endswith(mark[:size]):
                        end = min(end, len(self._pending) - size)
        ready, self._pending = self._pending[:end], self._pending[end:]
        self._feed(ready)
        return True

    def _drain(self):
        while self._pump(0):
            pass
        ready, self._pending = self._pending, b""
        self._feed(ready)

    def _feed(self, data):
        if not data:
            return
        shown = self.rewrite(data) if self.rewrite else data
        self._cells = None
        answer, buffer = b"", ctypes.create_string_buffer(256)
        # libvterm has room for few answers, so they are taken after each question about the cursor.
        for part in re.split(rb"(?<=\x1b\[6n)", shown):
            VTERM.vterm_input_write(self._vterm, part, len(part))
            size = VTERM.vterm_output_read(self._vterm, buffer, len(buffer))
            answer += buffer.raw[:size]
        if ASK_BACKGROUND in data and self.background:
            answer = f"\x1b]11;{BACKGROUNDS[self.background]}\x1b\\".encode() + answer
        if self.answers and self.process.poll() is None:
            self.type(answer)
