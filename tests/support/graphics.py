"""A terminal with sixel or kitty graphics: it decodes each picture strictly, and keeps those on show."""

import base64
import re
import zlib
from dataclasses import dataclass

from support.screen import Screen

CELL_WIDTH, CELL_HEIGHT = 10, 20
MARK = "▚"  # stands in a cell for the sixels there, which text erases
ASK_KITTY = rb"\x1b_Gi=1,[^\x1b]*a=q[^\x1b]*\x1b\\"
COMMAND = re.compile(
    rb"\x1b\[(\d+);(\d+)H(\x1bP[^\x1b]*\x1b\\|(?:\x1b_Ga=T[^\x1b]*\x1b\\)(?:\x1b_Gm=[^\x1b]*\x1b\\)*)"
    rb"|\x1b_Ga=d,d=(?:A|P,x=(\d+),y=(\d+)),q=2\x1b\\"
)


@dataclass
class Picture:
    row: int
    col: int
    width: int
    height: int
    pixels: dict  # (x, y) to (red, green, blue), for those that are painted

    @property
    def cells(self):
        rows, cols = -(-self.height // CELL_HEIGHT), -(-self.width // CELL_WIDTH)
        return {(self.row + row, self.col + col) for row in range(rows) for col in range(cols)}


def decode_sixel(data):
    width, height, body = re.fullmatch(rb'\x1bP0;1q"1;1;(\d+);(\d+)(.*)\x1b\\', data).groups()
    tokens = list(re.finditer(rb"#(\d+)(?:;2;(\d+);(\d+);(\d+))?|(?:!(\d+))?([?-~])|[$-]", body))
    assert b"".join(token[0] for token in tokens) == body
    colours, pixels, x, top, colour = {}, {}, 0, 0, None
    for token in tokens:
        if token[2]:
            assert int(token[1]) < 16
            colours[token[1]] = tuple(round(int(share) * 2.55) for share in token.group(2, 3, 4))
        if token[1]:
            colour = colours[token[1]]
        elif token[6]:
            count, bits = int(token[5] or 1), token[6][0] - ord("?")
            pixels |= {(x + i, top + y): colour for y in range(6) if bits >> y & 1 for i in range(count)}
            x += count
        else:
            x, top = 0, top + 6 * (token[0] == b"-")
    assert top < int(height) <= top + 6
    assert all(x < int(width) and y < int(height) for x, y in pixels)
    return int(width), int(height), pixels


def decode_kitty(data):
    chunks = re.findall(rb"\x1b_G([^;]*);([^\x1b]*)\x1b\\", data)
    controls = [dict(pair.split("=") for pair in keys.decode().split(",")) for keys, _ in chunks]
    assert [control["m"] for control in controls] == ["1"] * (len(chunks) - 1) + ["0"]
    assert all(len(payload) <= 4096 and len(payload) % 4 == 0 for _, payload in chunks)
    assert controls[0].items() >= {"f": "32", "o": "z", "C": "1", "q": "2"}.items()
    width, height = int(controls[0]["s"]), int(controls[0]["v"])
    raw = zlib.decompress(base64.b64decode(b"".join(payload for _, payload in chunks), validate=True))
    assert len(raw) == 4 * width * height
    painted = (i for i, opacity in enumerate(raw[3::4]) if opacity)
    return width, height, {(i % width, i // width): tuple(raw[4 * i : 4 * i + 3]) for i in painted}


class GraphicsScreen(Screen):
    def __init__(self, command, protocol, *, env, **options):
        self.protocol, self.sent, self._placed = protocol, [], []
        env = env | ({"KITTY_WINDOW_ID": "1"} if protocol == "kitty" else {})
        super().__init__(command, env=env, rewrite=self._interpret, **options)

    @property
    def covered(self):
        """The cells in which some picture shows."""
        marked = {
            (r, c) for r, row in enumerate(self.cells) for c, cell in enumerate(row) if cell.text == MARK
        }
        return marked.union(*(picture.cells for picture in self._placed))

    @property
    def shown(self):
        """The pictures that show whole, from the top left."""
        whole, free = [], self.covered
        for picture in self._placed if self.protocol == "kitty" else reversed(self.sent):
            if picture.cells <= free:
                whole.append(picture)
                free -= picture.cells
        return sorted(whole, key=lambda picture: (picture.row, picture.col))

    def wait_picture(self, seen=0):
        """The latest picture, once more than `seen` have come and it alone shows, all of it."""
        self.wait_until(lambda s: len(s.sent) > seen and s.covered == s.sent[-1].cells, "a picture")
        return self.sent[-1]

    def _interpret(self, data):
        if b"\x1b[16t" in data and self.process.poll() is None:
            self.type("\x1b_Gi=1;OK\x1b\\" if re.search(ASK_KITTY, data) else "")
            self.type(f"\x1b[6;{CELL_HEIGHT};{CELL_WIDTH}t")
        return COMMAND.sub(self._run, re.sub(ASK_KITTY, b"", data))

    def type(self, text):
        if isinstance(text, bytes) and self.protocol == "sixel":
            text = re.sub(rb"\x1b\[\?[\d;]*c", b"\x1b[?62;4;22c", text)
        super().type(text)

    def _run(self, command):
        if not command[3]:
            cell = command[4] and (int(command[5]) - 1, int(command[4]) - 1)
            self._placed = [picture for picture in self._placed if cell and cell not in picture.cells]
            return b""
        decode = decode_sixel if self.protocol == "sixel" else decode_kitty
        picture = Picture(int(command[1]) - 1, int(command[2]) - 1, *decode(command[3]))
        self.sent.append(picture)
        if self.protocol == "kitty":
            self._placed.append(picture)
            return b""
        return "".join(f"\x1b[{row + 1};{col + 1}H{MARK}" for row, col in picture.cells).encode()
