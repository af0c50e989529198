"""Where evidence stands, in words."""

from answerpath.core.answer import Quote
from answerpath.core.terms import Fact


def fact_place(fact: Fact) -> str:
    line = "" if fact.line is None else f":{fact.line}"
    return fact.source + line + (f" ({fact.locator})" if fact.locator else "")


def quote_place(quote: Quote) -> str:
    """Where a quote stands: its source, its document if the source has several, and its place in that."""
    document = "" if quote.document.replace("\\", "/").endswith(quote.source) else quote.document
    parts = (quote.source, document, quote.locator, f"characters {quote.start}-{quote.end}")
    return ", ".join(filter(None, parts))
