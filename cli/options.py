"""What the commands share: their common options, and their ways of showing results."""

import json
import os
import re
import secrets
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from oilproof import __version__, files, parameters
from oilproof.backends import BACKENDS
from oilproof.drbg import DRBG_SEED_BYTES, Drbg, Random
from oilproof.errors import BadInput
from oilproof.parameters import Scheme
from oilproof.tools import notice

SchemeName = Annotated[
    str, typer.Argument(metavar="SCHEME", help="A parameter set: `oilproof schemes` lists them.")
]
SchemeNames = Annotated[
    list[str] | None,
    typer.Argument(metavar="[SCHEME]...", help="Parameter sets: `oilproof schemes` lists them."),
]
Impl = Annotated[
    str | None,
    typer.Option(
        "--impl",
        metavar="NAME",
        help=f"sage, cryptol, {', '.join(BACKENDS)}. Default: the fastest that this CPU runs.",
    ),
]
Library = Annotated[
    Path | None,
    typer.Option("--library", metavar="FILE", help="Use this build of the C library."),
]
Seed = Annotated[
    str | None,
    typer.Option(
        "--seed",
        metavar="HEX",
        help=f"Draw from the NIST generator with this {DRBG_SEED_BYTES}-byte seed.",
    ),
]
ExperimentSeed = Annotated[
    str | None,
    typer.Option(
        "--seed",
        metavar="N",
        help=f"Repeat this seed's run: a number such as 42, or {DRBG_SEED_BYTES} bytes in hex.",
    ),
]


def _extend(context: typer.Context, path: Path | None) -> Path | None:
    if path:
        context.with_resource(parameters.extended(path))
    return path


Parameters = Annotated[
    Path | None,
    typer.Option(
        "--parameters",
        metavar="FILE",
        help="More parameter sets, as in spec/parameters.toml.",
        callback=_extend,
    ),
]
Json = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]
Force = Annotated[
    bool, typer.Option("--force", help="Overwrite an output that exists, whatever it holds.")
]
PublicKey = Annotated[
    Path, typer.Option("--pk", metavar="FILE", help="The public key: raw, hex, base64, DER or PEM.")
]
SecretKey = Annotated[
    Path, typer.Option("--sk", metavar="FILE", help="The secret key: raw, hex, base64, DER or PEM.")
]
Message = Annotated[Path, typer.Option("--msg", metavar="FILE", help="The message.")]
Signature = Annotated[Path, typer.Option("--sig", metavar="FILE", help="The signature.")]

MOST_SHOWN = 50

_SECONDS_BETWEEN_LINES = 5


def seed_bytes(seed: str) -> bytes:
    """The bytes of a --seed. An error never repeats the seed, which may be a secret."""
    digits = "".join(seed.split()).lower().removeprefix("0x")
    if len(digits) != 2 * DRBG_SEED_BYTES:
        raise BadInput(
            f"--seed needs {2 * DRBG_SEED_BYTES} hexadecimal digits ({DRBG_SEED_BYTES} bytes), "
            f"not {len(digits)}"
        )
    try:
        return bytes.fromhex(digits)
    except ValueError:
        raise BadInput("--seed holds a character that is not a hexadecimal digit") from None


def randomness(seed: str | None) -> Random:
    """The generator that a --seed asks for, or the operating system's."""
    return os.urandom if seed is None else Drbg(seed_bytes(seed))


def experiment_seed(seed: str | None, default: int | None = None) -> tuple[bytes, int | str]:
    """The bytes of an experiment's --seed, and the way to cite it. Its keys guard nothing.

    With no seed and no default, a fresh number is drawn, so that the run can still be repeated.
    """
    if seed is None:
        number = secrets.randbits(48) if default is None else default
    elif re.fullmatch(r"0|[1-9]\d{0,19}", seed.strip(), re.ASCII):
        number = int(seed)
    else:
        try:
            whole = seed_bytes(seed)
        except BadInput as error:
            raise BadInput(f"{error}; or give a number of up to 20 digits, such as 42") from None
        return whole, whole.hex()
    return number.to_bytes(DRBG_SEED_BYTES, "big"), number


def citation(scheme: Scheme | None = None, seed: int | str | None = None) -> dict[str, object]:
    """What a JSON report holds so that it can be cited and repeated."""
    known = {"oilproof_version": __version__, "seed": seed, "sizes": scheme and scheme.sizes}
    return {key: value for key, value in known.items() if value is not None}


def warn(text: str) -> None:
    """One line on standard error."""
    notice(f"warning: {text}")


def some(numbers: Sequence[int]) -> str:
    """The first numbers of a list, for text. JSON has them all."""
    more = f" and {len(numbers) - MOST_SHOWN:,} more" if len(numbers) > MOST_SHOWN else ""
    return ", ".join(map(str, numbers[:MOST_SHOWN])) + more


def print_json(value: object) -> None:
    print(json.dumps(value, indent=2))


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Aligned columns, one line for each row however narrow the terminal. Numbers go right."""
    body = list(rows)
    lines = [[files.printable(cell) for cell in row] for row in (header, *body)]
    for column in range(len(header)):
        width = max(len(line[column]) for line in lines)
        numeric = any(isinstance(row[column], int | float) for row in body)
        for line in lines:
            line[column] = line[column].rjust(width) if numeric else line[column].ljust(width)
    for line in lines:
        print("  ".join(line).rstrip())


@contextmanager
def progress(title: str, total: int | None = None) -> Iterator[Callable[..., None]]:
    """Yield `step(note="")`, to be called after each unit of work.

    Standard error gets a bar on a terminal, and elsewhere a plain line every few seconds.
    """
    if not sys.stderr.isatty():
        done, shown = 0, time.monotonic()

        def line(note: str = "") -> None:
            nonlocal done, shown
            done += 1
            if time.monotonic() - shown >= _SECONDS_BETWEEN_LINES:
                shown = time.monotonic()
                notice(f"{title}: {done}{f'/{total}' if total else ''} {note}".rstrip())

        yield line
        return

    from rich import progress as bars
    from rich.console import Console

    with bars.Progress(
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(),
        bars.MofNCompleteColumn(),
        bars.TimeElapsedColumn(),
        bars.TextColumn("{task.fields[note]}", markup=False),
        console=Console(stderr=True, soft_wrap=True),
        transient=True,
        # Rich would otherwise send results that are meant for a file to the terminal.
        redirect_stdout=sys.stdout.isatty(),
    ) as bar:
        task = bar.add_task(files.printable(title), total=total, note="")
        yield lambda note="": bar.update(task, advance=1, note=files.printable(note))
