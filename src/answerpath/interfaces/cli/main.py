"""The entry point: choose a command, run it, and turn failures into messages and exit statuses."""

import argparse
import atexit
import gc
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from answerpath.core.errors import AnswerpathError, InputError
from answerpath.core.version import __version__
from answerpath.interfaces.cli.commands import COMMANDS
from answerpath.interfaces.cli.output import terminal
from answerpath.runtime.workers import collect_less_often

DONE, FAILED, BAD_INPUT = 0, 1, 2
INTERRUPTED = 130

_HELP = """\
usage: answerpath COMMAND [options]

Ask a knowledge graph or documents a question, and get the answer with its proof.

commands:
{commands}

examples:
  answerpath ask --from films.csv "Who directed Heat?"
  answerpath add products.xlsx suppliers.csv
  answerpath ask "Which supplier in France makes the cheapest pump?"

`answerpath COMMAND --help` describes a command, and `answerpath --version` gives the version.
Exit status: 0 done (an honest "no answer" too), 2 bad input or usage, 1 any other failure."""


def main(arguments: Sequence[str] | None = None) -> int:
    terminal.prepare_streams()
    if arguments is None:
        _tune_process()
    try:
        status = _dispatch(list(sys.argv[1:] if arguments is None else arguments))
        sys.stdout.flush()
    except SystemExit as stop:  # argparse, after help or a usage message
        return stop.code if isinstance(stop.code, int) else FAILED
    except KeyboardInterrupt:
        terminal.note("interrupted")
        return INTERRUPTED
    except BrokenPipeError:  # the reader has seen enough, as with `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return DONE
    except Exception as error:
        if os.environ.get("ANSWERPATH_DEBUG"):
            raise
        if isinstance(error, AnswerpathError | OSError):
            terminal.note(f"error: {error}")
        else:
            terminal.note(f"error: {type(error).__name__}: {error}")
            terminal.note("This is a fault in answerpath. Set ANSWERPATH_DEBUG=1 to see where it arose.")
        return BAD_INPUT if isinstance(error, InputError) else FAILED
    return status


def _tune_process() -> None:
    """What would be rude in another program's process, and saves time in our own."""
    collect_less_often()
    atexit.register(gc.freeze)  # the collection at exit frees nothing that matters
    # Our matrices are small: more threads take longer to start than they save, and fight the batch's workers.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if sys.argv[1:2] in (["add"], ["ask"], ["query"], ["search"]) and not any(
        a.startswith("--cluster") for a in sys.argv
    ):
        sys.meta_path.insert(0, _WithoutPandas())


class _WithoutPandas:
    """Arrow imports pandas, where it is installed, only to ask whether a list is a series."""

    def find_spec(self, name: str, *_: object) -> None:
        if name == "pandas":
            raise ModuleNotFoundError("this command does not load pandas", name=name)


def parser_for(command: str) -> argparse.ArgumentParser:
    module = import_module(f"{__package__}.commands.{command}")
    description, heading, examples = (module.__doc__ or "").partition("examples:")
    parser = argparse.ArgumentParser(
        prog=f"answerpath {command}",
        description=description,
        epilog=heading + examples,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,  # an abbreviation would break when an option is added
    )
    module.configure(parser)
    parser.set_defaults(_run=module.run)
    return parser


def _dispatch(arguments: list[str]) -> int:
    if len(arguments) == 2 and arguments[0] == "help":
        arguments = [arguments[1], "--help"]
    command = arguments[0] if arguments else ""
    if command in COMMANDS:
        parser = parser_for(command)
        # Options may stand between file names, which argparse allows only where there are no subcommands.
        nested = parser._subparsers is not None or "--" in arguments
        args = (parser.parse_args if nested else parser.parse_intermixed_args)(arguments[1:])
        return int(args._run(args))
    if command == "--version":
        terminal.say(f"answerpath {__version__}")
        return DONE
    overview = _HELP.format(commands="\n".join(f"  {name:8}  {does}" for name, does in COMMANDS.items()))
    if command in ("-h", "--help", "help"):
        terminal.say(overview)
        return DONE
    if not arguments:
        terminal.note(overview)
        return BAD_INPUT
    raise InputError(_unknown(command))


def _unknown(command: str) -> str:
    from difflib import get_close_matches

    if command.startswith("-"):
        return f"options follow the command, as in `answerpath ask {command} ...`"
    if " " in command:
        return f'to ask a question, write: answerpath ask "{command}"'
    near = get_close_matches(command, COMMANDS, 1)
    hint = f"did you mean {near[0]}?" if near else f"the commands are {', '.join(COMMANDS)}"
    return f"there is no command {command}; {hint}"
