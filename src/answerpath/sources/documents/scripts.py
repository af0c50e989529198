"""Raised and lowered text, written so that it never joins the number before it."""

_PLAIN = "0123456789+-\u2212\u2013=()"
_RAISED = str.maketrans(_PLAIN + "ni", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁼⁽⁾ⁿⁱ")
_LOWERED = str.maketrans(_PLAIN, "₀₁₂₃₄₅₆₇₈₉₊₋₋₋₌₍₎")
_ORDINALS = frozenset(["st", "nd", "rd", "th", "er", "re", "ère", "e", "ème", "o", "º", "ª"])


def raised(text: str, before: str = "") -> str:
    """`text` in raised characters, such as ¹ or ⁻³, or else in brackets. `before` is the text it follows."""
    core = text.strip()
    if not any(map(str.isalnum, core)) and core.strip("+-\u2212"):  # *, † and ® need no raising
        return text
    if core in _ORDINALS and before[-1:].isdigit():
        return text
    if core in ("TM", "SM"):
        return text.replace(core, "™" if core == "TM" else "℠")
    if all(character in _PLAIN + "ni" for character in core):
        return text.translate(_RAISED)
    return text if core.startswith("[") else text.replace(core, f"[{core}]")


def lowered(text: str, before: str = "") -> str:
    """H₂O and 101₂. Lowered letters stay as they are, as in Vmax."""
    return text.translate(_LOWERED) if text.strip().strip(_PLAIN) == "" or before[-1:].isdigit() else text
