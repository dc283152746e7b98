"""`oilproof keygen`: a key pair, written to two files."""

from oilproof import kinds, outputs, parameters
from oilproof.cli import options
from oilproof.cli.file_plan import FilePlan

_CAUTIONS = {
    "broken": "is broken",
    "below-target": "is below its security target",
    "toy": "is a toy",
}


def command(
    name: options.SchemeName,
    pk: options.PublicKey,
    sk: options.SecretKey,
    seed: options.Seed = None,
    force: options.Force = False,
    impl: options.Impl = None,
    library: options.Library = None,
    own_sets: options.Parameters = None,
    as_json: options.Json = False,
) -> None:
    """Make a key pair. The secret key gets mode 0600. Only --force overwrites a key."""
    from oilproof.equivalence import implementation

    scheme = parameters.find(name)
    rng = options.randomness(seed)
    plan = FilePlan({"--library": library, "--parameters": own_sets}, force=force, as_json=as_json)
    secret_file = plan.output("--sk", sk, kinds.SECRET_KEY)
    public_file = plan.output("--pk", pk, kinds.PUBLIC_KEY)
    public, secret = implementation(scheme, impl, library).keygen(rng)
    outputs.write_together({secret_file: secret, public_file: public})
    if scheme.status in _CAUTIONS:
        options.warn(f"{scheme.name} {_CAUTIONS[scheme.status]} ({scheme.attack})")
    if as_json:
        options.print_json(
            {"scheme": scheme.name, "status": scheme.status, "pk": str(pk), "sk": str(sk)}
        )
