"""A small study whose failure cases and figures can be worked out by eye."""

OUTPUT = "The mill opened in 1923 near Ashby."
YEAR, PLACE = {"start": 19, "end": 23, "label": "conflict"}, {"start": 29, "end": 34, "label": "baseless"}


def mill(name, model, **spans):
    return {
        "id": name,
        "source": f"The mill opened in 1932, says the {name} register.",
        "output": f"{OUTPUT} ({name})",
        "meta": {"model": model},
        "verdicts": [{"rater": rater, "task": "spans", "spans": marks} for rater, marks in spans.items()],
    }


MILLS = [
    mill("agreed", "m1", gold=[YEAR], det=[YEAR]),
    mill("overlooked", "m2", gold=[YEAR, PLACE], det=[]),
    mill("invented", "m1", gold=[], det=[PLACE]),
    mill("clean", "m1", gold=[], det=[]),
    mill("unrated", "m2", gold=[YEAR]),
]
NAMES = [item["id"] for item in MILLS]


def listed(screen):
    """The first word of each row of the list."""
    words = [line.strip("│┃▸ ").split(" ")[0] for line in screen.lines[3:] if OUTPUT[:15] in line]
    return [word for word in words if word != "The"]


def wait_listed(screen, names):
    screen.wait_until(lambda s: listed(s) == names, f"the list to be {names}")


def row_of(screen, word):
    """The words of the first line that has this one."""
    row = screen.wait_for(word)[0]
    return screen.lines[row].strip("│┃▸ ").split()
