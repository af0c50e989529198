"""Run a plan as written. `ask` prints its plans in the same form, so you can correct one and run it.

examples:
  answerpath query 'from("Heat") | follow(directed_by)'
  answerpath query 'all(Film) | where(release_year > 2000) | count'
  answerpath query --from films.csv 'from("Al Pacino") | follow(^starring) | table(self, release_year)'
"""

import argparse

from answerpath.core.plan.syntax import SYNTAX
from answerpath.interfaces.cli import options
from answerpath.interfaces.cli.output.answers import report


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = f"{parser.epilog}\n{SYNTAX}"
    parser.add_argument("plan", metavar="PLAN", help="the plan, in single quotes")
    options.add_from(parser)
    options.add_sources(parser)
    options.add_evidence(parser)
    options.add_limits(parser)
    options.add_common(parser)


def run(args: argparse.Namespace) -> int:
    with options.open_workspace(args) as workspace:
        return report(
            workspace.query(args.plan, sources=args.sources, evidence=options.evidence_limit(args)), args
        )
