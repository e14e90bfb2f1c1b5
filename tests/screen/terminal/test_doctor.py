"""`assay doctor`, and the terminal's settings."""

import pytest

LANGUAGES = [
    "Hindi",
    "Marathi",
    "Gujarati",
    "Malayalam",
    "Urdu",
    "Chinese",
    "Japanese",
    "Korean",
    "Vietnamese",
]


@pytest.fixture
def config(assay):
    path = assay.folder / "home/.config/assay/config.ini"
    path.parent.mkdir(parents=True)
    return path


def choose_wide_spacing(screen):
    screen.wait_for("widths agree")
    screen.press("Down", "Right", "F2")


def test_without_a_terminal_it_prints_the_card(assay):
    assay.env["LANG"] = "C"
    report = assay.run("doctor").stdout
    assert all(language in report for language in LANGUAGES)
    assert "日本語のテスト" in report
    assert "not UTF-8" in report
    assert "\x1b" not in report


@pytest.mark.parametrize("locale", ["C", "xx_YY.ISO-8859-1"])
def test_a_locale_that_is_not_utf8_still_draws_and_reads_utf8(launch, locale):
    screen = launch("doctor", env={"LC_ALL": locale})
    screen.wait_for("日本語のテスト")
    screen.wait_for("so Assay uses C.UTF-8")
    screen.type(":寿司")
    screen.wait_for("寿司")


def test_widths_are_measured(launch):
    screen = launch(
        "doctor", rewrite=lambda data: data.replace("ि".encode(), b"").replace("中".encode(), b"xxx")
    )
    assert screen.wait_for("1 narrow")[0] == screen.find("Hindi")[0]
    assert screen.wait_for("1 too wide")[0] == screen.find("Chinese")[0]
    assert screen.text.count("widths agree") == 7


def test_a_terminal_that_does_not_read_utf8_is_told_so(launch):
    screen = launch(
        "doctor", rewrite=lambda data: data.replace("ắ".encode(), "ắ".encode().decode("latin-1").encode())
    )
    screen.wait_for("The terminal does not read UTF-8")


def test_wide_ambiguous_characters_are_found_and_mended(launch):
    screen = launch("doctor", rewrite=lambda data: data.replace("│\x1b[6n".encode(), "｜\x1b[6n".encode()))
    screen.wait_for("set ambiguous to wide")
    screen.press("Down", "Down", "Down", "Right")
    screen.wait_for("+ Test card --")
    assert all(row[0].text in "+|" and row[-1].text in "+|" for row in screen.cells[1:-1])
    assert not set("─│·←↑") & set(screen.text)


def test_a_value_shows_at_once_and_is_kept_only_on_request(launch, config):
    screen = launch("doctor")
    screen.wait_for("हिन्दी")
    screen.press("Down", "Right")
    screen.wait_for("हि न् दी  की  क क् षा")
    screen.press("Down", "Right", "Right")
    screen.wait_for("1 اردو کی کتاب 2")
    screen.press("q")
    assert screen.wait_exit() == 0
    assert screen.is_restored
    assert not config.exists()


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (
            "# mine\n[scorer x]\ncommand = a ; b",
            "# mine\n[scorer x]\ncommand = a ; b\n\n[terminal]\nspacing = wide\n",
        ),
        (
            "[terminal]\n; why\nspacing=normal\n[z]\nspacing = 1\n",
            "[terminal]\n; why\nspacing = wide\n[z]\nspacing = 1\n",
        ),
        ("[terminal]\r\ntheme = dark\r\n[z]\r\n", "[terminal]\r\ntheme = dark\r\nspacing = wide\r\n[z]\r\n"),
    ],
)
def test_saving_keeps_the_rest_of_the_config(launch, assay, config, before, after):
    real = assay.folder / "dotfile"
    real.write_bytes(before.encode())
    real.chmod(0o640)
    config.symlink_to(real)
    screen = launch("doctor", env={"ASSAY_BIDI": "terminal"})
    choose_wide_spacing(screen)
    screen.wait_for("Saved in")
    assert real.read_bytes() == after.encode()
    assert real.stat().st_mode & 0o777 == 0o640


def test_a_saved_setting_holds_until_a_variable_overrides_it(launch):
    screen = launch("doctor")
    choose_wide_spacing(screen)
    screen.wait_for("Saved in")
    launch("doctor").wait_for("हि न् दी")
    screen = launch("doctor", env={"ASSAY_SPACING": "normal"})
    screen.wait_for("हिन्दी")
    screen.press("F12")
    screen.wait_for("हि न् दी")


def test_a_broken_config_is_named_and_left_alone(launch, config):
    config.write_text("[terminal\n")
    screen = launch("doctor", cols=240)
    choose_wide_spacing(screen)
    screen.wait_until(lambda s: s.find("not saved") and s.find("config.ini:1"))
    assert config.read_text() == "[terminal\n"


def test_a_misspelt_value_is_named_and_the_others_hold(assay, config):
    config.write_text("[terminal]\ngraphics = sixle\ntheme = light\n")
    report = assay.run("doctor").stdout
    assert 'config.ini:2: unknown graphics "sixle"; did you mean "sixel"?' in report
    assert "theme       light" in report
