"""Finding things in a Word file's XML, whichever of its two namespaces it uses."""

from collections.abc import Iterator

from lxml import etree

from answerpath.sources.documents.equations import tag_of

Element = etree._Element


def attribute(element: Element | None, name: str = "val") -> str:
    items = element.items() if element is not None else []
    return next((str(value) for key, value in items if str(key).rpartition("}")[2] == name), "")


def find(element: Element | None, path: str) -> Element | None:
    return None if element is None else element.find("{*}" + path.replace("/", "/{*}"))


def value(element: Element | None, path: str) -> str:
    return attribute(find(element, path))


def is_on(switch: Element | None) -> bool:
    return switch is not None and attribute(switch) not in ("0", "false", "off", "none")


def integer(text: str, default: int = 0) -> int:
    return int(text) if text.removeprefix("-").isdecimal() and len(text) < 10 else default


def nearest(element: Element, *names: str) -> Iterator[Element]:
    """The outermost descendants with these names, whatever content controls wrap them."""
    for child in element:
        if tag_of(child) in names:
            yield child
        else:
            yield from nearest(child, *names)
