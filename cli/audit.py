"""`oilproof audit`: which real signatures share their vinegar."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from oilproof import files, kinds, parameters
from oilproof.cli import messages, options
from oilproof.cli.file_plan import FilePlan
from oilproof.errors import BadInput
from oilproof.tools import notice

if TYPE_CHECKING:
    from oilproof.attacks.audit import Report
    from oilproof.attacks.signature_file import Batch

# Text shows so many groups, and so many lines of each. JSON has them all.
MOST_SHOWN = 50

LONG_SEARCH = 1000

UNCHECKED_KEY = (
    "the file has no messages, so nothing shows that --pk is the key of these signatures, "
    "and under a wrong key no reuse is found"
)

Signatures = Annotated[
    Path,
    typer.Option(
        "--sigs", metavar="FILE", help="One signature in hex on each line, or a .rsp file."
    ),
]
Key = Annotated[
    Path | None,
    typer.Option(
        "--pk", metavar="FILE", help="The public key. Default: each key of a .rsp file in turn."
    ),
]
Forge = Annotated[
    Path | None,
    typer.Option("--forge", metavar="FILE", help="If vinegar is reused, forge this message."),
]
Forgery = Annotated[
    Path | None, typer.Option("--sig", metavar="FILE", help="Where --forge writes its signature.")
]


def command(
    name: options.SchemeName,
    sigs: Signatures,
    pk: Key = None,
    forge: Forge = None,
    sig: Forgery = None,
    seed: options.Seed = None,
    force: options.Force = False,
    as_json: options.Json = False,
) -> None:
    """Look for reused vinegar in real signatures: status 1 if it is found, 0 if not.

    For Rainbow the search is partial, and the report says what it covered.
    """
    scheme, rng = parameters.find(name), options.randomness(seed)
    if (forge is None) != (sig is None):
        raise BadInput("--forge and --sig go together: the message, and where its signature goes")
    plan = FilePlan({"--pk": pk, "--sigs": sigs, "--forge": forge}, force=force, as_json=as_json)
    forgery_file = sig and plan.output("--sig", sig, kinds.SIGNATURE)
    message = files.read_bytes(forge, messages.WHOLE_MESSAGE_LIMIT) if forge else b""
    public_key = options.read_key(scheme, "public", pk) if pk else None

    from oilproof.attacks import signature_file
    from oilproof.attacks.audit import audit
    from oilproof.attacks.forgery import judged_forgery

    batches, left_out = signature_file.read(sigs, scheme, public_key)
    results, forged = [], None
    for batch in batches:
        if len(batch.entries) >= LONG_SEARCH:
            notice(f"searching {len(batch.entries):,} signatures")
        report = audit(scheme, batch.pk, [e.signature for e in batch.entries], options.progress)
        results.append(_result(batch, report))
        if forgery_file and report.key and forged is None:
            forgery_file.write(judged_forgery(report.key, batch.pk, message, rng))
            forged = {"sig": str(sig), "key_line": batch.entries[0].line}
    summary = {
        "scheme": scheme.name,
        "status": scheme.status,
        "reuse_found": any(result["groups"] for result in results),
        "complete": all(result["complete"] for result in results),
        "reason": next((result["reason"] for result in results if result["reason"]), None),
        "groups": [group for result in results for group in result["groups"]],
        "keys": results,
        "verified": batches[0].entries[0].message is not None,
        "left_out": left_out,
        "forged": forged,
    }
    (options.print_json if as_json else _print_text)(summary)
    if sig and not forged:
        options.warn(f"no key was recovered, so {sig} is not written")
    if summary["reuse_found"]:
        raise typer.Exit(1)


def _result(batch: "Batch", report: "Report") -> dict[str, Any]:
    lines = [entry.line for entry in batch.entries]
    reason = None if report.complete else f"the search covered {report.searched}"
    # Only a message, or the recovery of its secret, shows that the key is these signatures' own.
    if batch.entries[0].message is None and report.key is None and report.distinct > 1:
        reason = f"{reason}; {UNCHECKED_KEY}" if reason else UNCHECKED_KEY
    return {
        "line": lines[0],
        "signatures": len(lines),
        "distinct": report.distinct,
        "searched": report.searched,
        "complete": reason is None,
        "reason": reason,
        "groups": [[lines[index] for index in group] for group in report.groups],
    }


def _print_text(summary: Any) -> None:
    keys = summary["keys"]
    total, distinct = (sum(key[name] for key in keys) for name in ("signatures", "distinct"))
    print(
        f"{summary['scheme']} ({summary['status']}): signatures: {total:,}; "
        f"different: {distinct:,}; public keys: {len(keys):,}"
    )
    if summary["left_out"]:
        print(f"Left out, as they are under other keys: {summary['left_out']:,} records.")
    for searched in dict.fromkeys(key["searched"] for key in keys):
        print(f"Searched {searched}.")
    for group in summary["groups"][:MOST_SHOWN]:
        more = f" and {len(group) - MOST_SHOWN:,} more" if len(group) > MOST_SHOWN else ""
        print(f"Lines {', '.join(map(str, group[:MOST_SHOWN]))}{more} share their vinegar.")
    if len(summary["groups"]) > MOST_SHOWN:
        print(f"There are {len(summary['groups']):,} groups in all: --json lists them.")
    if summary["reuse_found"]:
        print("REUSE FOUND: anyone who has these signatures can sign with the key. Retire it.")
    elif summary["complete"]:
        print("No reuse: no two different signatures under one key share their vinegar.")
    elif summary["reason"] == UNCHECKED_KEY:
        print("No reuse: if --pk is their key, no two different signatures share their vinegar.")
    else:
        print("No reuse found in what was searched. That does not rule it out.")
    if UNCHECKED_KEY in (summary["reason"] or ""):
        print("This takes the signatures to be under --pk. With no messages, that is not checked.")
    if forged := summary["forged"]:
        print(
            f"Forged a signature under the key of line {forged['key_line']}, and the C verifier "
            f"accepts it: {files.printable(forged['sig'])}"
        )
