"""Fonts that draw signs in the place of letters: in Symbol, `m` is μ."""

UNKNOWN = "\ufffd"
_PRIVATE = 0xF000  # such a font's characters may also be stored this far up


def _from(start: int, signs: str) -> dict[int, str]:
    return dict(enumerate(signs, start))


_SYMBOL = (
    _from(0x20, " !∀#∃%&∋()∗+,−./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_")
    | _from(0x61, "αβχδεφγηιϕκλμνοπθρστυϖωξψζ{|}∼")
    | _from(0xA0, "€ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…")
    | _from(0xBF, "↵ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓◊〈®©™∑")
    | _from(0xF1, "〉∫")
)
_WINGDINGS = (
    {0x20: " ", 0x28: "☎", 0x2A: "✉", 0x6C: "●", 0x9F: "•", 0xA7: "▪", 0xA8: "☐", 0xAB: "★", 0xD8: "➢"}
    | _from(0x4A, "☺😐☹")
    | _from(0x6E, "■☐☐☐☐")
    | _from(0x75, "◆❖")
    | _from(0x78, "☒")
    | _from(0x81, "①②③④⑤⑥⑦⑧⑨⑩")
    | _from(0xDF, "←→↑↓")
    | _from(0xE7, "←→↑↓")
    | _from(0xFB, "✗✓☒☑")
)
_FONTS = {
    "symbol": _SYMBOL,
    "wingdings": _WINGDINGS,
    "wingdings 2": _from(0x4F, "✗✓☒☑☒☒") | {0x20: " ", 0xA3: "☐"},
    "wingdings 3": {0x20: " "},
    "webdings": {0x20: " ", 0x61: "✓", 0x72: "✗"},
}


def is_symbol_font(font: str) -> bool:
    return font.lower() in _FONTS


def as_drawn(text: str, font: str) -> str:
    """A sign that is not known becomes `UNKNOWN`, and never the letter that it is stored as."""
    signs = _FONTS.get(font.lower())
    if signs is None:
        return text
    codes = (code - _PRIVATE if _PRIVATE <= code <= _PRIVATE + 0xFF else code for code in map(ord, text))
    return "".join(signs.get(code, UNKNOWN) if 0x20 <= code <= 0xFF else chr(code) for code in codes)
