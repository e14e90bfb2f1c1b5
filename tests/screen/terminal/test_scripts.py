"""Borders and highlights stay in place, whatever the script and however a terminal measures it."""

import subprocess
import tempfile
import unicodedata
from contextlib import ExitStack

import pytest
from support.assay import BINARY
from support.screen import FRAME_END, Screen

SENTENCES = {
    "hi": "स्त्रियों ने हिन्दी की किताबें खरीदीं ",
    "ml": "കുട്ടികൾ സ്കൂളിൽ പുസ്തകങ്ങൾ വായിച്ചു ",
    "gu": "વિદ્યાર્થીઓ ગુજરાતી પુસ્તકો વાંચે છે ",
    "ur": "بچوں نے اُردو کی نئی کتابیں پڑھیں ",
    "ja": "子どもたちは図書館で本を読んだ。",
}
BORDERS = set("│┃┌┐└┘├┤┬┴┼")
KEYS = {"list": [], "inspector": ["Enter"], "culture": []}


def strip_spacing_marks(data):
    """kitty gives them no cell of their own."""
    return "".join(c for c in data.decode(errors="ignore") if unicodedata.category(c) != "Mc").encode()


def landmarks(screen):
    """Where the borders and the mask are. Under tmux a border may carry a left-to-right override."""
    cells = ((r, c, cell) for r, row in enumerate(screen.cells[1:-1]) for c, cell in enumerate(row))
    return {
        (r, c, cell.text[0], cell.fg, cell.bg)
        for r, c, cell in cells
        if cell.text[:1] in BORDERS | set("MASK")
    }


def lit(screen):
    """The cells that are highlighted and hold ASCII, which every terminal measures alike."""
    return {
        (r, c, cell.text)
        for r, row in enumerate(screen.cells[1:-1])
        for c, cell in enumerate(row)
        if cell.text in set("[MASK]") and (cell.bg or cell.reverse or cell.underline or cell.bold)
    }


def is_framed(screen):
    return all(row[0].text in BORDERS and row[-1].text in BORDERS for row in screen.cells[1:-1])


@pytest.fixture
def tmux(assay):
    with ExitStack() as stack:
        socket = stack.enter_context(tempfile.TemporaryDirectory()) + "/socket"
        (assay.folder / "tmux.conf").write_text(
            "set -g status off\nset -s escape-time 0\nset -g default-terminal tmux-256color\n"
        )
        command = ["tmux", "-u", "-S", socket, "-f", "tmux.conf"]

        def start(*arguments):
            screen = stack.enter_context(
                Screen(
                    [*command, "new-session", BINARY, *arguments],
                    cwd=assay.folder,
                    env=assay.env | {"ASSAY_THEME": "dark", "COLORTERM": "truecolor"},
                )
            )
            stack.callback(subprocess.run, [*command, "kill-server"], check=False)
            return screen

        yield start


@pytest.mark.parametrize("lang", SENTENCES)
@pytest.mark.parametrize("view", KEYS)
def test_borders_and_highlights_stay_in_place(assay, launch, tmux, view, lang):
    sentence = SENTENCES[lang]
    start = len(sentence)
    span = {"start": start, "end": start + 6, "label": "conflict"}
    item = {"id": "x1", "lang": lang}
    if view == "culture":
        item |= {"kind": "context", "text": f"{sentence}[MASK] {sentence * 3}"}
    else:
        item |= {
            "source": sentence * 5,
            "output": f"{sentence}[MASK] {sentence * 3}",
            "verdicts": [{"rater": "gold", "task": "spans", "spans": [span]}],
        }
    arguments = [
        "open",
        assay.study([item]),
        *(["--as", "a1", "--task", "culture"] if view == "culture" else []),
    ]
    plain = launch(*arguments)
    others = [launch(*arguments, rewrite=strip_spacing_marks), tmux(*arguments)]

    def compare():
        for screen in others:
            screen.wait_until(
                lambda s: (
                    plain.wait_until(bool) and landmarks(s) == landmarks(plain) and lit(s) == lit(plain)
                ),
                f"the landmarks of\n{plain.text}",
            )

    for screen in plain, *others:
        screen.wait_for("MASK")
        screen.press(*KEYS[view])
        screen.wait_for("Raters" if view == "inspector" else "MASK")
    assert "".join(text for *_, text in sorted(lit(plain))).count("MASK")
    assert is_framed(plain)
    compare()
    for screen in plain, *others:
        screen.press("Ctrl-p")
        screen.wait_for("Esc close")
    compare()
    for screen in plain, *others:
        screen.resize(30, 101, wait=FRAME_END in screen.output)
        screen.wait_until(lambda s: s.cells[-2][-1].text in BORDERS, "a frame of the new size")
    compare()
    for screen in plain, *others:
        screen.press("Esc")
        screen.wait_gone("Esc close")
    assert is_framed(plain)
    compare()
