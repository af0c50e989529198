"""What a paragraph or run inherits from its style."""

from answerpath.sources.documents.docx.markup import Element, attribute, find, value


class Styles:
    def __init__(self, root: Element) -> None:
        self._styles = {attribute(style, "styleId"): style for style in root.iter("{*}style")}
        self._found: dict[tuple[str, str], Element | None] = {}

    def of_style(self, id: str, path: str) -> Element | None:
        """A style's own setting, else that of the styles that it is based on."""
        if (id, path) not in self._found:
            found, style = None, id
            for _ in self._styles:  # bounded, as styles may be based on each other in a ring
                if found is not None or style not in self._styles:
                    break
                found, style = find(self._styles[style], path), value(self._styles[style], "basedOn")
            self._found[id, path] = found
        return self._found[id, path]

    def of_paragraph(self, paragraph: Element, path: str) -> str:
        own = value(paragraph, path)
        return own or attribute(self.of_style(value(paragraph, "pPr/pStyle"), path))

    def of_run(self, own: dict[str, Element], paragraph_style: str, name: str) -> Element | None:
        """`own` are the run's own settings, by name."""
        if name in own:
            return own[name]
        found = self.of_style(attribute(own["rStyle"]), f"rPr/{name}") if "rStyle" in own else None
        return self.of_style(paragraph_style, f"rPr/{name}") if found is None else found
