"""Reads what the inspector highlights in an output, for comparing with a span's letters."""

import unicodedata


def letters(text):
    """The base letters and digits in no order, since a right-to-left line is drawn reversed and shaped."""
    return sorted(c for c in unicodedata.normalize("NFKD", text) if unicodedata.category(c)[0] in "LNM")


def open_item(launch, study, item_id, **options):
    screen = launch("open", study, "--where", f'id:"{item_id}"', **options)
    screen.wait_for(item_id)
    screen.press("Enter")
    screen.wait_for("Raters")
    screen.wait_gone("scoring…")
    return screen


def bold_output(screen):
    """The reference's spans in the output's pane: bold and, unlike Markdown's bold, on a colour."""
    top, _ = screen.find("Output")
    text = ""
    for row in screen.cells[top + 1 :]:
        if row[0].text != "│":
            break
        width = next(col for col, cell in enumerate(row) if col and cell.text == "│")
        text += "".join(cell.text for cell in row[1:width] if cell.bold and cell.bg is not None)
    return text
