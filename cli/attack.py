"""`oilproof attack`: recover a key from leaked data, and forge."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from oilproof import files, parameters
from oilproof.attacks import counts, folder
from oilproof.cli import messages, options
from oilproof.cli.file_plan import FilePlan
from oilproof.errors import BadInput
from oilproof.parameters import Scheme

if TYPE_CHECKING:
    from oilproof.attacks.demonstration import Outcome
    from oilproof.attacks.transcript import Transcript

# What one record of each attack is.
RECORDS = {"leak": "leak", "reuse": "signature", "tokens": "token", "public": "signature"}

Kind = Annotated[
    str,
    typer.Argument(
        metavar="leak|reuse|tokens|public",
        help="What the attacker has: signatures with their vinegar, signatures with one vinegar, "
        "precomputed tokens, or only a Circulant UOV public key.",
    ),
]
Count = Annotated[
    int | None,
    typer.Option(
        "--signatures",
        metavar="N",
        min=0,
        max=counts.MOST_RECORDS,
        help="Use so many signatures or tokens. Default: as many as the method takes.",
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


def command(
    kind: Kind,
    name: options.SchemeName,
    signatures: Count = None,
    key_form: KeyForm = None,
    method: Method = "minimal",
    pk: OwnKey = None,
    transcript: OwnData = None,
    msg: Message = None,
    out: Out = None,
    seed: options.Seed = None,
    force: options.Force = False,
    as_json: options.Json = False,
) -> None:
    """Recover a key and forge: status 0 if the C verifier accepts the forgery, 1 if there is none.

    Without --pk, first make a victim and its transcript. docs/attacks.md defines the files.
    """
    scheme, rng = parameters.find(name), options.randomness(seed)
    kind, method, key_form = kind.lower(), method.lower(), key_form and key_form.lower()
    needed = counts.needed(scheme, kind, method, key_form)
    if transcript and not pk:
        raise BadInput("--transcript needs --pk, the public key that it belongs to")
    if pk and not transcript and kind != "public":
        raise BadInput(f"with --pk, the attack {kind} needs --transcript")
    inputs = {"--pk": pk, "--transcript": transcript, "--msg": msg}
    plan = FilePlan(inputs, as_json=as_json)
    results = out and _folder(out, inputs, plan, force)
    message = files.read_bytes(msg, messages.WHOLE_MESSAGE_LIMIT) if msg else None
    public_key = options.read_key(scheme, "public", pk) if pk else None

    from oilproof.attacks.demonstration import attack, demonstrate
    from oilproof.attacks.victim import Victim
    from oilproof.native import Native

    if public_key is None and kind == "public" and key_form in (None, counts.own_form(scheme)):
        # This victim never signs, and Sage would take far longer to make its key than to break it.
        public_key, _ = Native(scheme).keygen(rng)
    if public_key is None:
        victim = Victim(scheme, rng, key_form)
        key_form = victim.key_form
        outcome = demonstrate(victim, kind, method, rng, signatures, message)
    else:
        seen = _transcript(scheme, kind, public_key, transcript, signatures)
        outcome = attack(public_key, seen, method, rng, message)
    if results and outcome.failure and results.holds_success():
        options.warn(f"nothing is written: {out} holds the result of an attack that succeeded")
    elif results:
        results.write(outcome)
    (_print_json if as_json else _print_text)(outcome, method, key_form, needed)
    if outcome.failure:
        raise typer.Exit(1)


def _transcript(
    scheme: Scheme, kind: str, pk: bytes, path: Path | None, count: int | None
) -> "Transcript":
    from oilproof.attacks.recovery import check_signatures
    from oilproof.attacks.transcript import Transcript

    if path is None:
        return Transcript(scheme, kind)
    seen = Transcript.load(path)
    if seen.scheme != scheme:
        raise BadInput(f"{path} is a transcript of {seen.scheme.name}, not of {scheme.name}")
    if seen.kind != kind:
        raise BadInput(f"{path} is a transcript for the attack {seen.kind}, not for {kind}")
    if count is not None and count > len(seen.records):
        raise BadInput(f"--signatures is {count}, but {path} holds {len(seen.records)} records")
    seen = seen if count is None else seen.first(count)
    check_signatures(pk, seen)
    return seen


def _folder(
    out: Path, inputs: dict[str, Path | None], plan: FilePlan, force: bool
) -> folder.Folder:
    """An input may be the folder's own file of the same name, which is then left as it is."""
    kept = []
    for name in folder.NAMES:
        given = inputs.get(f"--{name}")
        if given and given.resolve() == (out / name).resolve():
            kept.append(name)
        else:
            plan.reserve("--out", out / name)
    return folder.Folder(out, kept, force)


def _print_json(outcome: "Outcome", method: str, key_form: str | None, needed: int) -> None:
    seen = outcome.transcript
    options.print_json(
        {
            "scheme": seen.scheme.name,
            "status": seen.scheme.status,
            "attack": seen.kind,
            "method": method,
            "key_form": key_form,
            "signatures": len(seen.records),
            "needed": needed,
            "transcripts": outcome.transcripts,
            "seconds": round(outcome.seconds, 3),
            "forged": outcome.failure is None,
            "failure": outcome.failure,
        }
    )


def _print_text(outcome: "Outcome", method: str, key_form: str | None, needed: int) -> None:
    seen = outcome.transcript
    scheme, count = seen.scheme, len(seen.records)
    form = f", {key_form} key" if key_form else ""
    print(f"{scheme.name} ({scheme.status}): attack {seen.kind}, {method} method{form}")
    data = f"{count or 'no'} {RECORDS[seen.kind]}{'' if count == 1 else 's'}"
    if outcome.transcripts > 1:
        print(f"This is transcript {outcome.transcripts}: the earlier ones did not give the key.")
    if outcome.failure is None:
        print(f"Recovered an equivalent key from the public key and {data}", end=" ")
        print(f"in {outcome.seconds:.2f} s.\nForged a signature, and the C verifier accepts it.")
    elif count < needed:
        print(f"Not enough data: {data}, where this method takes {needed} ({outcome.failure}).")
    else:
        print(f"No key from the public key and {data}: {outcome.failure}.")
