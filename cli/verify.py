"""`oilproof verify`: whether a signature is valid."""

from pathlib import Path

import typer

from oilproof import files, parameters
from oilproof.cli import messages, options
from oilproof.cli.file_plan import FilePlan
from oilproof.errors import TooLarge
from oilproof.parameters import Scheme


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
    key = options.read_key(scheme, "public", pk)
    signature, reason = _read_signature(scheme, sig)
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


def _read_signature(scheme: Scheme, path: Path) -> tuple[bytes, str | None]:
    """The file's bytes, and what is wrong with their number."""
    size = f"a signature of {scheme.name} has {scheme.signature_bytes} bytes"
    try:
        data = files.read_bytes(path, options.key_limit())
    except TooLarge:
        return b"", f"{size}, and this file has more than {options.key_limit()}"
    if len(data) == scheme.signature_bytes:
        return data, None
    return data, f"{size}, not {len(data)}{options.mix_up(scheme, data, scheme.signature_bytes)}"
