"""The `oilproof` program: loads the command asked for, and turns failures into exit statuses.

A command is the module of its name, with a typer function `command` or a typer group `app`.
It returns for status 0, raises `typer.Exit(1)` for "does not hold", and leaves the rest to `main`.
"""

import errno
import os
import re
import signal
import sys
import traceback
from collections.abc import Sequence
from contextlib import redirect_stderr, redirect_stdout
from importlib import import_module
from typing import Annotated

import typer
import typer.core

from oilproof import __version__, openssl
from oilproof.cli import process
from oilproof.errors import OilproofError
from oilproof.tools import notice

COMMANDS = (
    "schemes",
    "keygen",
    "sign",
    "verify",
    "kat",
    "prove",
    "vectors",
    "compare",
    "attack",
    "audit",
    "theorems",
    "estimate",
    "bench",
    "explain",
)

CANNOT_ASK = 2

# What a shell reports for a process that the signal ended.
SIGNALLED = 128
INTERRUPTED = SIGNALLED + signal.SIGINT
READER_LEFT = SIGNALLED + signal.SIGPIPE


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"oilproof {__version__}")
        raise typer.Exit


def _root(
    version: Annotated[
        bool,
        typer.Option("--version", help="Show the version.", callback=_show_version, is_eager=True),
    ] = False,
) -> None:
    """Oil-and-vinegar signatures, as readable mathematics and as proved AVX2 code.

    A reference for research and testing. Exit status: 0 holds or valid, 1 does not hold or
    invalid, 2 the question could not be asked.
    """


def _program(first: str) -> typer.Typer:
    """The program with the one command that `first` names, or else with all of them."""
    program = typer.Typer(
        add_completion=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )
    program.callback()(_root)
    for name in (first,) if first in COMMANDS else COMMANDS:
        module = import_module(f"oilproof.cli.{name}")
        if hasattr(module, "app"):
            program.add_typer(module.app, name=name)
        else:
            # Left to itself, typer cuts the summary short.
            summary = (module.command.__doc__ or "").partition("\n\n")[0]
            program.command(name, short_help=summary)(module.command)
    return program


def _run(arguments: list[str]) -> int:
    command = typer.main.get_command(_program(arguments[0]))
    # Typer would list the groups last.
    if isinstance(command, typer.core.TyperGroup):
        command.commands = {n: command.commands[n] for n in COMMANDS if n in command.commands}
    try:
        with command.make_context("oilproof", arguments) as context:
            command.invoke(context)
    except typer.Exit as stop:
        return stop.exit_code
    finally:
        sys.stdout.flush()
    return 0


def _cause(error: Exception) -> str:
    if isinstance(error, OilproofError):
        return str(error)
    if isinstance(error, typer.TyperException):
        context = getattr(error, "ctx", None)
        path = context.command_path if context else "oilproof"
        return f"{' '.join(error.format_message().split())} (see `{path} --help`)"
    if isinstance(error, ModuleNotFoundError):
        if (error.name or "").partition(".")[0] in ("sage", "cryptographic_estimators"):
            return 'this needs Sage: run `make setup-sage`, or `pip install ".[sage]"` in a clone'
        return f"the Python module {error.name} is not installed"
    if isinstance(error, OSError) and error.errno == errno.EBADF:
        return "cannot print the result: standard output is closed"
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    if isinstance(error, MemoryError):
        return "out of memory"
    if complaint := openssl.complaint():
        return complaint
    # Python's own status for a crash is 1, which a script would read as "invalid".
    return f"internal error, {type(error).__name__}: {error} (OILPROOF_DEBUG=1 shows where)"


def _spelled_out(argument: str) -> str:
    """A file named `./-` stays a file, though `Path` would shorten it to `-`."""
    dashed = re.fullmatch(r"(--[\w-]+=)?(\./+)+-/*", argument)
    return f"{dashed[1] or ''}{os.path.abspath('-')}" if dashed else argument


def main(arguments: Sequence[str] | None = None) -> int:
    """Run one command line, and return its exit status."""
    process.fill_closed_streams()
    given = sys.argv[1:] if arguments is None else arguments
    try:
        # A command may point these streams elsewhere, to keep its words out of an output.
        with process.unwinding_signals(), redirect_stdout(sys.stdout), redirect_stderr(sys.stderr):
            return _run([_spelled_out(argument) for argument in given] or ["--help"])
    except process.Terminated as signalled:
        return SIGNALLED + signalled.number
    except SystemExit as stop:
        # Once it is imported, Sage has SIGHUP, and answers it with a bare exit: status 0.
        if stop.code is not None:
            raise
        return SIGNALLED + signal.SIGHUP
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:
        return READER_LEFT
    except Exception as error:
        if os.environ.get("OILPROOF_DEBUG"):
            traceback.print_exc()
        notice(_cause(error))
        return CANNOT_ASK
    finally:
        process.abandon_unwritten_output()
