"""`oilproof schemes`: the parameter sets, their sizes and their security status."""

from dataclasses import asdict

from oilproof import parameters
from oilproof.cli import options

_DERIVED = ("q", "n", "m", "solvers", "public_key_bytes", "secret_key_bytes", "signature_bytes")


def command(
    names: options.SchemeNames = None,
    own_sets: options.Parameters = None,
    as_json: options.Json = False,
) -> None:
    """List the parameter sets, with their sizes and security status.

    Sizes are in bytes. An attack's cost is the base 2 logarithm of its classical work.
    """
    sets = [parameters.find(name) for name in names] if names else parameters.schemes()
    if as_json:
        rows = [asdict(s) | {key: getattr(s, key) for key in _DERIVED} for s in sets]
        options.print_json({"schemes": rows})
        return
    options.print_table(
        ("name", "q", "n", "m", "pk", "sk", "sig", "status", "best known attack"),
        (
            (s.name, s.q, s.n, s.m)
            + (s.public_key_bytes, s.secret_key_bytes, s.signature_bytes, s.status, s.attack)
            for s in sets
        ),
    )
