"""Schemas made by hand, for tests that need no data."""

from answerpath.core.plan import Edge
from answerpath.planner.network.schema import ColumnInfo, TableInfo
from answerpath.planner.network.sketch import Item
from answerpath.sources.vocabulary import relation_for


def table(id, *headings):
    """A link is written `column>table`."""
    parts = (heading.partition(">") for heading in headings)
    columns = (ColumnInfo(Item(id, c), c, Edge(c), "link" if to else "text", to) for c, _, to in parts)
    return TableInfo(id, id, 1, tuple(columns))


def schema_of(data):
    """That of an invented data set."""

    def heading(id, column):
        return f"{column}>{data.links.get(Item(id, column), '')}"

    return [
        table(id, *(heading(id, relation_for(h)) for h in one.headings)) for id, one in data.tables.items()
    ]
