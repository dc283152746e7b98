"""`oilproof estimate`: the cost of each known attack on a parameter set."""

from dataclasses import asdict

from oilproof import parameters
from oilproof.cli import options


def command(
    name: options.SchemeName, own_sets: options.Parameters = None, as_json: options.Json = False
) -> None:
    """Show the cost of each known attack, beside the published figures.

    Costs are base 2 logarithms of classical work. docs/attacks.md explains where they differ.
    """
    scheme = parameters.find(name)
    from oilproof.attacks.estimate import TARGETS, cheapest, estimate, gates

    estimates, target = estimate(scheme), TARGETS.get(scheme.level)
    best = cheapest(estimates)
    if as_json:
        about = {"scheme": scheme.name, "status": scheme.status, "target": target}
        least = best and {"attack": best[0], "bits": best[1]}
        found = {"cheapest": least, "attacks": list(map(asdict, estimates))}
        options.print_json(about | found | options.citation(scheme))
        return
    aim = f"; level {scheme.level} asks for 2^{target} gates" if target else ""
    print(f"{scheme.name}: {scheme.status}{aim}\n")
    rows: list[tuple[object, ...]] = []
    for row in estimates:
        ours = (row.attack, row.bits or "", row.formula or "")
        for figure in row.published:
            rows.append((*ours, f"{figure.bits} {figure.unit}", figure.source))
            ours = ("", "", "")
        if not row.published:
            rows.append((*ours, "", ""))
    options.print_table(("attack", "gates", "formula", "published", "source"), rows)
    print(f"\nAll figures are log2. Add {gates(scheme.q):.1f} to multiplications to get gates.")
    if best:
        print(f"The cheapest attack on the key's structure: {best[0]}, {best[1]}.")
        print("The direct and collision counts leave out a vast memory, and set no status.")
