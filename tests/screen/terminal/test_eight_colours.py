"""Text stays readable in eight colours, directly and behind tmux, which rounds 256 to them."""

import subprocess
import tempfile

import pytest
from support.assay import BINARY, SAMPLES

# xterm's own.
BLACK, WHITE = 0x000000, 0xFFFFFF
COLOURS = [BLACK, 0xCD0000, 0x00CD00, 0xCDCD00, 0x0000EE, 0xCD00CD, 0x00CDCD, 0xE5E5E5]
BACKGROUNDS = {"dark": [BLACK], "light": [WHITE], "auto": [BLACK, WHITE]}
LEAST_CONTRAST = 3  # WCAG's, for large text and interface components


def luminance(colour):
    shares = [(colour >> shift & 255) / 255 for shift in (16, 8, 0)]
    linear = [share / 12.92 if share <= 0.04045 else ((share + 0.055) / 1.055) ** 2.4 for share in shares]
    return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]


def contrast(cell, background):
    ink = background ^ WHITE if cell.fg is None else COLOURS[cell.fg]
    paper = background if cell.bg is None else COLOURS[cell.bg]
    darker, lighter = sorted([luminance(ink), luminance(paper)])
    return (lighter + 0.05) / (darker + 0.05)


def unreadable(screen, theme):
    cells = {cell for row in screen.cells for cell in row if cell.text.strip()}
    return {
        (c.fg, c.bg) for c in cells for paper in BACKGROUNDS[theme] if contrast(c, paper) < LEAST_CONTRAST
    }


@pytest.mark.parametrize("theme", BACKGROUNDS)
@pytest.mark.parametrize("in_tmux", [False, True])
def test_the_list_and_the_inspector_are_readable(assay, launch, theme, in_tmux):
    assay.run("import", "s.assay", SAMPLES / "outputs.jsonl")
    (assay.folder / "tmux.conf").write_text("set -g status off\nset -g default-terminal tmux-256color\n")
    with tempfile.TemporaryDirectory() as folder:
        tmux = ["tmux", "-u", "-S", f"{folder}/socket", "-f", "tmux.conf"]
        command = [*([*tmux, "new-session"] if in_tmux else []), BINARY, "open", "s.assay"]
        env = {"TERM": "xterm", "ASSAY_THEME": theme}
        screen = launch(*command[1:], program=command[0], env=env, background=None, rows=40)
        try:
            screen.wait_for("q quit")
            assert not unreadable(screen, theme)
            screen.press("Enter")
            screen.wait_for("¹1932")
            screen.press("]", "]", "v")
            screen.wait_for("unselect")
            assert not unreadable(screen, theme)
        finally:
            if in_tmux:
                subprocess.run([*tmux, "kill-server"], check=False)
