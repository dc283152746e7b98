"""`oilproof verify`: whether a signature is valid."""

import typer

from oilproof import parameters
from oilproof.cli import messages, options
from oilproof.cli.file_plan import FilePlan
from oilproof.key_files import read_key, read_signature


def command(
    name: options.SchemeName,
    pk: options.PublicKey,
    msg: options.Message,
    sig: options.Signature,
    impl: options.Impl = None,
    library: options.Library = None,
    own_sets: options.Parameters = None,
    as_json: options.Json = False,
) -> None:
    """Check the signature of a file: status 0 if it is valid, 1 if not."""
    from oilproof.equivalence import implementation

    scheme = parameters.find(name)
    FilePlan({"--pk": pk, "--msg": msg, "--sig": sig, "--parameters": own_sets})
    key = read_key(scheme, "public", pk)
    signature, reason = read_signature(scheme, sig)
    verifier = implementation(scheme, impl, library)
    with messages.opened(msg, verifier) as message:
        valid = verifier.verify(key, message, signature)
    if as_json:
        about = {"scheme": scheme.name, "status": scheme.status}
        options.print_json(about | {"valid": valid} | ({"reason": reason} if reason else {}))
    else:
        print("valid" if valid else f"invalid: {reason}" if reason else "invalid")
    if not valid:
        raise typer.Exit(1)
