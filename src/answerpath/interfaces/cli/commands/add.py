"""Import graphs, tables and documents. Each file is one source, and adding it again replaces it.

The format, the encoding and what the rows mean are worked out from each file, and shown. The options override
those guesses. If any file cannot be read, nothing is changed.

examples:
  answerpath add products.xlsx suppliers.csv
  answerpath add notes/ --prune
  answerpath add orders.csv --dates dmy --link buyer=customers --dry-run
  answerpath add notes/ --extract --model openai:NAME
"""

import argparse
from collections.abc import Sequence
from dataclasses import fields

from answerpath.actions.change import Added
from answerpath.interfaces.cli import extracting, options
from answerpath.interfaces.cli.output import terminal
from answerpath.language.phrases import plural
from answerpath.runtime.progress import watching
from answerpath.sources.options import DATE_ORDERS, DECIMALS, FORMATS, SHAPES, ReadOptions

_ACCOUNTS_SHOWN = 20  # with more sources than this, a document gets its one line only


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", metavar="PATH", nargs="+", help="a file or folder; - for standard input")
    options.add_common(parser)
    options.add_cluster(parser)
    parser.add_argument("--name", help="identify the source by this name, and not by its path")
    parser.add_argument(
        "--dry-run", action="store_true", help="show how the files are read, and store nothing"
    )
    parser.add_argument("--prune", action="store_true", help="drop a folder's sources whose files are gone")
    parser.add_argument(
        "--skip-bad-rows", action="store_true", help="leave out and count rows that cannot be read"
    )

    add = parser.add_argument_group("the file").add_argument
    add("--format", choices=FORMATS, metavar="FORMAT", help=f"one of: {', '.join(FORMATS)}")
    add("--encoding", help="such as utf-8, utf-16, cp1252 or shift_jis")
    add("--delimiter", metavar="CHAR", help="one character, or tab, comma, semicolon or pipe")
    add("--header-row", metavar="N", type=int, help="the line that holds the header; 0 for none")
    add("--sheet", metavar="NAME", help="read only this sheet of a workbook")
    add("--skip-hidden", action="store_true", help="leave out a sheet's hidden or filtered rows and columns")
    add("--max-gigabytes", metavar="N", type=float, help="raise the limit on a file's unpacked size")

    add = parser.add_argument_group("its rows (a COLUMN is a heading, or a number from 1)").add_argument
    add("--read-as", choices=SHAPES, help="what each row is")
    add("--columns", metavar="S,R,O", default=(), help="the columns of a triple, or the two ends of an edge")
    add("--type", metavar="NAME", help="the type of a table's rows, or the relation of a list of edges")
    add("--id-column", metavar="COLUMN", help='the column that identifies a row; "" for none')
    add("--name-column", metavar="COLUMN", help='the column that names a row; "" for none')
    add("--text-column", metavar="COLUMN", help="read each row as a document with this text")
    add("--keep-totals", action="store_true", help="read rows of totals like any others")

    add = parser.add_argument_group("its cells").add_argument
    add(
        "--link",
        metavar="HEADING=TABLE",
        type=_link,
        action="append",
        default=[],
        help="what a column refers to",
    )
    add("--split", metavar="HEADING", action="append", default=[], help="a column whose cells are lists")
    add(
        "--keep-text",
        metavar="HEADING",
        action="append",
        default=[],
        help="never type, split or link a column",
    )
    add("--exact-numbers", action="store_true", help="read a sheet's numbers as stored, not rounded as shown")
    add("--decimal", choices=DECIMALS, help="the decimal mark, where numbers such as 1,234 leave it open")
    add(
        "--dates",
        choices=DATE_ORDERS,
        help="day or month first, where dates such as 01/02/2024 leave it open",
    )
    extracting.add_extracting(parser)


def _link(text: str) -> tuple[str, str]:
    column, _, table = text.partition("=")
    if not (column and table):
        raise argparse.ArgumentTypeError(f"{text!r} is not like buyer=customers")
    return column, table


def run(args: argparse.Namespace) -> int:
    chosen = {field.name: getattr(args, field.name) for field in fields(ReadOptions)}
    chosen["link"] = dict(args.link)
    paths = ["/dev/stdin" if path == "-" else path for path in args.paths]
    if "-" in args.paths:
        chosen["name"] = args.name or "stdin"
    with options.open_workspace(args) as workspace:
        how = extracting.extracting(workspace, args)
        with terminal.ProgressBar("") as bar, watching(bar.stage):
            results = workspace.add(
                *paths,
                dry_run=args.dry_run,
                prune=args.prune,
                progress=lambda name, done: bar.stage(f"reading {name}", done, None),
                waiting=terminal.say_waiting,
                **chosen,
            )
        _report(results, args)
        if how is not None and args.dry_run:
            with workspace.temporary(workspace.settings) as scratch:
                scratch.add(*paths, **chosen)
                extracting.estimate(scratch, None, how, args.json)
        elif how is not None:
            stored = [added.key for added in results if added.documents and added.status != "removed"]
            extracting.extract(workspace, stored, how, args.json)
    return 0


def _report(results: Sequence[Added], args: argparse.Namespace) -> None:
    unchanged = sum(added.status == "unchanged" for added in results)
    for added in results:
        if args.json:
            terminal.emit({**added.to_dict(), "dry_run": args.dry_run})
        elif added.status == "removed":
            terminal.say(f"removed {terminal.clean(added.name)}")
        elif added.status not in ("unchanged", "skipped"):
            counts = [
                plural(n, noun) for n, noun in ((added.facts, "fact"), (added.documents, "document")) if n
            ]
            terminal.say(
                f"{added.status} {terminal.clean(added.name)}: {', '.join(counts) or 'empty'}", bold=True
            )
            if added.facts or args.dry_run or len(results) <= _ACCOUNTS_SHOWN:
                for line in added.describe():
                    if added.status != "relinked" or line.startswith("link"):
                        terminal.say(f"  {terminal.clean(line)}")
        terminal.warn_about(added.name, added.warnings)
    if unchanged and not args.json:
        terminal.say(f"{plural(unchanged, 'file')} unchanged")
    if args.dry_run and not args.json:
        terminal.say("This was a dry run: nothing was stored.")
