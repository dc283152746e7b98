"""`oilproof sign`: the signature of a file."""

from typing import Annotated

import typer

from oilproof import kinds, parameters
from oilproof.cli import messages, options
from oilproof.cli.file_plan import FilePlan
from oilproof.errors import BadInput
from oilproof.key_files import read_key
from oilproof.secret_keys import DamagedKey, secret_seed


def command(
    name: options.SchemeName,
    sk: options.SecretKey,
    msg: options.Message,
    sig: options.Signature,
    seed: options.Seed = None,
    solver: Annotated[
        str,
        typer.Option(
            "--solver",
            metavar="NAME",
            help="gauss, or block inversion of depth 1 or 2: bmi1, bmi2.",
        ),
    ] = "gauss",
    precompute: Annotated[
        bool, typer.Option("--precompute", help="Sign in an offline and an online phase.")
    ] = False,
    force: options.Force = False,
    impl: options.Impl = None,
    library: options.Library = None,
    own_sets: options.Parameters = None,
    as_json: options.Json = False,
) -> None:
    """Sign a file. The signature is written as raw bytes. A damaged key is refused."""
    from oilproof.equivalence import implementation

    scheme = parameters.find(name)
    solver = solver.lower()
    scheme.depth(solver)
    rng = options.randomness(seed)
    inputs = {"--sk": sk, "--msg": msg, "--library": library, "--parameters": own_sets}
    plan = FilePlan(inputs, force=force, as_json=as_json)
    signature_file = plan.output("--sig", sig, kinds.SIGNATURE)
    key = read_key(scheme, "secret", sk)
    if seed is not None and options.randomness(seed)(parameters.SEED_BYTES) == secret_seed(
        scheme, key
    ):
        raise BadInput(
            "this seed made the key, and signing with it can reveal the key: use another"
        )
    signer = implementation(scheme, impl, library)
    try:
        with messages.opened(msg, signer) as message:
            signature = signer.sign(key, message, rng, solver, precompute)
    except DamagedKey as error:
        raise BadInput(f"{sk}: {error}") from None
    signature_file.write(signature)
    if seed is not None:
        options.warn("--seed is for tests: signing twice with one seed can reveal the secret key")
    if as_json:
        options.print_json({"scheme": scheme.name, "status": scheme.status, "sig": str(sig)})
