"""The arguments of `oilproof attack`."""

import re
from pathlib import Path
from typing import Annotated

import typer

from oilproof.attacks import counts, flaws, folder
from oilproof.errors import BadInput

MOST_TRIALS, MOST_LENGTHS = 1_000_000, 1000

Kind = Annotated[
    str,
    typer.Argument(
        metavar="|".join(counts.KINDS),
        help="What the attacker has: signatures with some of their vinegar, signatures with one "
        "vinegar, tokens, only a Circulant UOV public key, or signatures of weak vinegar.",
    ),
]
Count = Annotated[
    str | None,
    typer.Option(
        "--signatures",
        metavar="N",
        help="Use so many signatures or tokens. Default: as many as the method takes. "
        "With --trials, also a list such as 40-48,60.",
    ),
]
KeyForm = Annotated[
    str | None,
    typer.Option(
        "--key-form",
        metavar="equivalent|affine",
        help="The victim's key. Default: equivalent, but Circulant UOV's keys are affine.",
    ),
]
Method = Annotated[
    str,
    typer.Option(
        "--method",
        metavar="minimal|paper",
        help="The fewest signatures, or Theorems 3 to 6 of Shim, Lee and Koo.",
    ),
]
Elements = Annotated[
    int | None,
    typer.Option("--elements", metavar="K", help="So many vinegar elements leak, or are faulty."),
]
Bits = Annotated[
    int | None, typer.Option("--bits", metavar="B", help="Only so many bits of each element leak.")
]
Weights = Annotated[
    bool, typer.Option("--weights", help="Only the Hamming weight of each element leaks.")
]
Varying = Annotated[bool, typer.Option("--varying", help="Other elements leak in each signature.")]
Noise = Annotated[
    float, typer.Option("--noise", metavar="P", help="Each leaked bit is flipped with this chance.")
]
Wrong = Annotated[
    int, typer.Option("--wrong", metavar="N", help="So many of the records are wrong, or stray.")
]
Fault = Annotated[
    str | None,
    typer.Option("--fault", metavar="|".join(flaws.FAULTS), help="For weak. Default: stuck."),
]
Trials = Annotated[
    int | None,
    typer.Option(
        "--trials",
        metavar="N",
        min=1,
        max=MOST_TRIALS,
        help="Attack so many new victims, and count the forgeries.",
    ),
]
Table = Annotated[
    Path | None, typer.Option("--csv", metavar="FILE", help="Write the counts of --trials here.")
]
OwnKey = Annotated[
    Path | None,
    typer.Option("--pk", metavar="FILE", help="Attack this public key, not a new victim."),
]
OwnData = Annotated[
    Path | None, typer.Option("--transcript", metavar="FILE", help="The leaked data of --pk.")
]
Message = Annotated[
    Path | None,
    typer.Option("--msg", metavar="FILE", help="The message to forge. Default: a fresh one."),
]
Out = Annotated[
    Path | None, typer.Option("--out", metavar="DIR", help=f"Write {', '.join(folder.NAMES)} here.")
]


def lengths(text: str | None, kind: str) -> list[int]:
    """The numbers that --signatures names.

    >>> lengths("7, 2-4", "leak")
    [2, 3, 4, 7]
    """
    found, most = set[int](), counts.most_records(kind)
    for part in () if text is None else text.split(","):
        named = re.fullmatch(r"\s*(\d{1,9})\s*(?:(?:-|\.\.)\s*(\d{1,9})\s*)?", part, re.ASCII)
        if not named or not int(named[1]) <= int(named[2] or named[1]) <= most:
            raise BadInput(f"--signatures takes a number from 0 to {most}, or a list such as 2-5,9")
        found.update(range(int(named[1]), int(named[2] or named[1]) + 1))
        if len(found) > MOST_LENGTHS:
            raise BadInput(f"--signatures may name at most {MOST_LENGTHS} numbers")
    return sorted(found)
