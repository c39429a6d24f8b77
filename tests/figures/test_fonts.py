"""Fonts for users' text."""

from matplotlib import font_manager

from eigenreport.figures.layout.fonts import are_truetype, font_families


def test_a_font_is_found_for_other_scripts_or_one_warning_says_what_to_install(monkeypatch):
    spare = font_manager.findfont("STIXGeneral")  # comes with Matplotlib, and has characters that DejaVu lacks
    monkeypatch.setattr(font_manager, "findSystemFonts", lambda: [spare])
    assert font_families("DejaVu Sans", ["\u2316"]) == (["DejaVu Sans", "STIXGeneral"], [])
    (warning,) = font_families("DejaVu Sans", ["山鸢尾", "变色"])[1]
    assert "fonts-noto-cjk" in warning


def test_a_fonts_name_may_hold_a_hyphen(monkeypatch):
    entry = font_manager.FontEntry(font_manager.findfont("STIXGeneral"), name="Serif-Pro 12")
    monkeypatch.setattr(font_manager.fontManager, "ttflist", [entry, *font_manager.fontManager.ttflist])
    families, warnings = font_families("Serif-Pro 12", ["\u2316"])  # a character that only this font has
    assert (families, warnings, are_truetype(families)) == (["Serif-Pro 12", "DejaVu Sans"], [], True)
