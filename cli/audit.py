"""`oilproof audit`: whether the vinegar of real signatures is weak, or reused."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from oilproof import files, kinds, parameters
from oilproof.attacks import reach, weak_tests
from oilproof.cli import messages, options
from oilproof.cli.file_plan import FilePlan
from oilproof.cli.options import MOST_SHOWN
from oilproof.drbg import Drbg
from oilproof.errors import BadInput
from oilproof.key_files import read_key
from oilproof.parameters import Scheme
from oilproof.tools import notice

if TYPE_CHECKING:
    from oilproof.attacks.audit import Report
    from oilproof.attacks.signature_file import Batch

LONG_SEARCH = 1000

UNCHECKED_KEY = (
    "the file has no messages, so nothing shows that --pk is the key of these signatures, "
    "and under a wrong key no reuse is found"
)

Signatures = Annotated[
    Path,
    typer.Option(
        "--sigs", metavar="FILE", help="A signature in hex or base64 on each line, or a .rsp file."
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
    typer.Option("--forge", metavar="FILE", help="If the key falls, forge this message."),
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
    own_sets: options.Parameters = None,
    seed: options.ExperimentSeed = None,
    force: options.Force = False,
    as_json: options.Json = False,
) -> None:
    """Look for weak or reused vinegar in real signatures: status 1 if it is found, 0 if not.

    The report says what was tested, and what needs more signatures.
    """
    scheme, (start, cited) = parameters.find(name), options.experiment_seed(seed, 0)
    if (forge is None) != (sig is None):
        raise BadInput("--forge and --sig go together: the message, and where its signature goes")
    inputs = {"--pk": pk, "--sigs": sigs, "--forge": forge, "--parameters": own_sets}
    plan = FilePlan(inputs, force=force, as_json=as_json)
    forgery_file = sig and plan.output("--sig", sig, kinds.SIGNATURE)
    message = files.read_bytes(forge, messages.WHOLE_MESSAGE_LIMIT) if forge else b""
    public_key = read_key(scheme, "public", pk) if pk else None

    from oilproof.attacks import signature_file
    from oilproof.attacks.audit import audit
    from oilproof.attacks.forgery import judge, judged_forgery

    batches, left_out = signature_file.read(sigs, scheme, public_key)
    results, forged = [], None
    for batch in batches:
        if len(batch.entries) >= LONG_SEARCH:
            notice(f"searching {len(batch.entries):,} signatures")
        report = audit(scheme, batch.pk, [e.signature for e in batch.entries], options.progress)
        results.append(_result(scheme, batch, report))
        if forgery_file and report.key and forged is None:
            forgery_file.write(judged_forgery(report.key, batch.pk, message, Drbg(start)))
            forged = {"sig": str(sig), "key_line": batch.entries[0].line, "judge": judge(scheme)}
    summary = {
        "scheme": scheme.name,
        "status": scheme.status,
        "reuse_found": any(result["groups"] for result in results),
        "weak_found": any(result["weak"] for result in results),
        "complete": all(result["complete"] for result in results),
        "reason": next((result["reason"] for result in results if result["reason"]), None),
        "groups": [group for result in results for group in result["groups"]],
        "keys": results,
        "verified": batches[0].entries[0].message is not None,
        "left_out": left_out,
        "forged": forged,
    } | options.citation(scheme, cited)
    (options.print_json if as_json else _print_text)(summary)
    if sig and not forged:
        options.warn(f"no key was recovered, so {sig} is not written")
    if summary["reuse_found"] or summary["weak_found"]:
        raise typer.Exit(1)


def _result(scheme: Scheme, batch: "Batch", report: "Report") -> dict[str, Any]:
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
        "key_recovered": report.key is not None,
        "weak": _weakness(scheme, report, lines) if report.weak_found else None,
        "tests": [
            {"test": test.subject, "needs": test.needs, "lacks": test.lacks(report.distinct)}
            for test in weak_tests.tests(scheme)
        ],
    }


def _weakness(scheme: Scheme, report: "Report", lines: list[int]) -> dict[str, Any]:
    from oilproof.attacks.estimate import weakened

    found = report.weak
    before, after = (weakened(scheme, forms) for forms in (0, 0 if report.key else found.forms))
    return {
        "patterns": [asdict(pattern) for pattern in found.patterns],
        "lines": [lines[index] for index in found.seen],
        "forms": found.forms,
        "forms_to_fall": reach.enough(scheme),
        "bits_before": before[1],
        "bits_after": 0 if report.key else after[1],
        "attack": None if report.key else after[0],
        "failure": None if report.key else found.failure,
    }


def _print_weakness(key: dict[str, Any]) -> None:
    found = key["weak"]
    lines, forms = found["lines"], found["forms"]
    print(f"Seen in {len(lines):,} signatures, from line {lines[0]} to line {lines[-1]}:")
    for pattern in found["patterns"]:
        print(f"  {pattern['text']}")
    print(
        f"That gives away {forms} linear form{'s' * (forms > 1)} on the oil space, and the key "
        f"falls here to {found['forms_to_fall']}."
    )
    now = "nothing: it is recovered"
    if not key["key_recovered"]:
        now = f"at most 2^{found['bits_after']}, by the {found['attack']} attack"
    print(f"The key's security goes from 2^{found['bits_before']} gates to {now}.")
    if not key["key_recovered"] and forms >= found["forms_to_fall"]:
        print(f"Yet it did not fall ({found['failure']}). Is --pk the key of these signatures?")


def _print_tests(tests: list[dict[str, Any]]) -> None:
    print("No weak vinegar found. Tested for:")
    for test in tests:
        lacking = f": needs {test['lacks']:,} more signatures" if test["lacks"] else ""
        print(f"  {test['test']}{lacking}")
    if any(test["lacks"] for test in tests):
        print("A test that needs more signatures may have missed a fault.")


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
        print(f"Lines {options.some(group)} share their vinegar.")
    if len(summary["groups"]) > MOST_SHOWN:
        print(f"There are {len(summary['groups']):,} groups in all: --json lists them.")
    for key in [key for key in keys if key["weak"]][:MOST_SHOWN]:
        _print_weakness(key)
    advice = "mend the signer, and retire the key."
    if any(key["key_recovered"] for key in keys):
        advice = "anyone who has these signatures can sign with the key. Retire it."
    for name, words in (("reuse_found", "REUSE"), ("weak_found", "WEAK VINEGAR")):
        if summary[name]:
            print(f"{words} FOUND: {advice}")
    if not (summary["reuse_found"] or summary["weak_found"]):
        _print_clean(summary)
    if forged := summary["forged"]:
        print(
            f"Forged a signature under the key of line {forged['key_line']}, and "
            f"{forged['judge']} accepts it: {files.printable(forged['sig'])}"
        )


def _print_clean(summary: Any) -> None:
    if summary["complete"]:
        print("No reuse: no two different signatures under one key share their vinegar.")
    elif summary["reason"] == UNCHECKED_KEY:
        print("No reuse: if --pk is their key, no two different signatures share their vinegar.")
    else:
        print("No reuse found in what was searched. That does not rule it out.")
    if UNCHECKED_KEY in (summary["reason"] or ""):
        print("This takes the signatures to be under --pk. With no messages, that is not checked.")
    _print_tests(min(summary["keys"], key=lambda key: key["distinct"])["tests"])
