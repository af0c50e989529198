"""Equations on one line, as they would be typed: (a+b)/2, x², √2. Word's own markup, and MathML."""

import re

from lxml import etree

from answerpath.sources.documents.scripts import lowered, raised

Element = etree._Element


def tag_of(element: Element) -> str:
    """Its name, whichever namespace or prefix the file gives it."""
    return str(element.tag).rpartition("}")[2].rpartition(":")[2]


def after(before: str, equation: str) -> str:
    """With a space where it would join a number: 2 and a half is not 21/2."""
    return " " * (before[-1:].isdigit() and equation[:1].isdigit()) + equation


def _group(text: str) -> str:
    return text if re.fullmatch(r"[\w.,]*|\([^()]*\)", text) else f"({text})"


def _fraction(top: str, bottom: str) -> str:
    is_product = re.match(r"[\d.,]+[^\d.,]", bottom) and bottom == _group(bottom)  # 1/2a could be half of a
    return f"{_group(top)}/{f'({bottom})' if is_product else _group(bottom)}"


def _scripts(below: str, above: str) -> str:
    low, high = lowered(below), raised(above)
    low = f"_{_group(below)}" if below and low == below else low
    return low + (f"^{_group(above)}" if high.startswith("[") else high)


def _root(degree: str, inside: str) -> str:
    return f"{raised(degree) if degree != '2' else ''}√{_group(inside)}"


def _joined(parts: list[tuple[str, bool]]) -> str:
    """Each part comes with whether it is a fraction, which stands apart from a number or letter beside it."""
    text, apart = "", False
    for part, is_fraction in parts:
        text += " " * ((apart or is_fraction) and text[-1:].isalnum() and part[:1].isalnum()) + part
        apart = is_fraction if part else apart
    return text


def from_word(element: Element) -> str:
    name = tag_of(element)

    def part(child: str) -> str:
        return "".join(map(from_word, element.iterfind(f"{{*}}{child}")))

    def setting(child: str, default: str) -> str:
        found = element.find(f"{{*}}{name}Pr/{{*}}{child}")
        return default if found is None else str(next(iter(found.values()), ""))

    match name:
        case "t":
            return element.text or ""
        case "f":
            return _fraction(part("num"), part("den"))
        case "sSup" | "sSub" | "sSubSup":
            return _group(part("e")) + _scripts(part("sub"), part("sup"))
        case "sPre":
            return _scripts(part("sub"), part("sup")) + part("e")
        case "limLow" | "limUpp":
            return part("e") + (_scripts(part("lim"), "") if name == "limLow" else _scripts("", part("lim")))
        case "rad":
            return _root(part("deg"), part("e"))
        case "nary":
            return f"{setting('chr', '∫')}{_scripts(part('sub'), part('sup'))} {part('e')}"
        case "d":
            inside = setting("sepChr", "|").join(map(from_word, element.iterfind("{*}e")))
            return setting("begChr", "(") + inside + setting("endChr", ")")
        case "func":
            return f"{part('fName')} {part('e')}"
        case "acc" | "bar":
            return part("e") + setting("chr", "\u0302" if name == "acc" else "\u0305")
        case "m" | "eqArr" | "mr" | "oMathPara":
            return (", " if name == "mr" else "; ").join(filter(None, map(from_word, element)))
    return "" if name.endswith("Pr") else _joined([(from_word(c), tag_of(c) == "f") for c in element])


def from_mathml(element: Element) -> str:
    name = tag_of(element)
    if name in ("annotation", "annotation-xml", "mphantom"):
        return ""
    parts = list(map(from_mathml, element))
    first, second, third, *_ = *parts, "", "", ""
    match name:
        case "mfrac":
            return _fraction(first, second)
        case "msup" | "msub" | "msubsup" | "munder" | "mover" | "munderover":
            below, above = ("", second) if name in ("msup", "mover") else (second, third)
            return (first if len(first) == 1 else _group(first)) + _scripts(below, above)
        case "msqrt":
            return _root("", "".join(parts))
        case "mroot":
            return _root(second, first)
        case "mfenced":
            return element.get("open", "(") + ", ".join(parts) + element.get("close", ")")
        case "mtable" | "mtr":
            return ("; " if name == "mtable" else ", ").join(parts)
    own = re.sub("[\u2061-\u2064]", "", element.text or "")  # operators that are not drawn
    fractions = (tag_of(child) == "mfrac" for child in element)
    return (own if name == "mtext" else own.strip()) + _joined(list(zip(parts, fractions, strict=True)))
