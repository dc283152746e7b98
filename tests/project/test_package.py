"""The package as a whole: its doctests, the direction of its imports, and its packaging."""

import ast
import doctest
import os
import re
import tomllib
from importlib import import_module
from importlib.util import resolve_name
from itertools import accumulate
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).resolve().parents[2]
PACKAGE = ROOT / "src" / "oilproof"
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())
LINKS = {path.name: path.resolve() for path in PACKAGE.iterdir() if path.is_symlink()}
PARTS = {name for name, path in LINKS.items() if path.is_dir()}

MAY_IMPORT = {
    "spec": set(),
    "cryptol": set(),
    "native": set(),
    "proofs": {"cryptol", "native"},
    "vectors": {"spec"},
    "attacks": {"spec", "vectors", "native"},
    "equivalence": {"spec", "cryptol", "native", "proofs", "vectors", "attacks"},
    "bench": {"native", "equivalence", "vectors"},
    "teaching": {"spec", "native", "attacks", "proofs"},
    "cli": PARTS,
}

SOURCES = sorted(
    Path(folder, name)
    for folder, _, names in os.walk(PACKAGE, followlinks=True)
    for name in names
    if name.endswith(".py")
)


def dotted(path):
    return ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts)


def imported_names(text, package):
    names = []
    for node in ast.walk(ast.parse(text)):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            base = resolve_name("." * node.level + (node.module or ""), package)
            names += [f"{base}.{alias.name}" for alias in node.names]
    return [name for name in names if name.startswith("oilproof.")]


def imported_parts(text, package):
    return {name.split(".")[1] for name in imported_names(text, package)} & PARTS


def reached(package):
    """The modules of a package, and all of ours that they import, however late or indirectly."""
    modules = {dotted(path).removesuffix(".__init__"): path for path in SOURCES}
    found = [name for name in modules if f"{name}.".startswith(f"{package}.")]
    for name in found:
        for imported in imported_names(modules[name].read_text(), dotted(modules[name].parent)):
            outer = accumulate(imported.split("."), "{}.{}".format)
            found += [each for each in outer if each in modules and each not in found]
    return found


@pytest.mark.parametrize(
    "name", [dotted(path) for path in SOURCES if re.search(r"^\s*>>> ", path.read_text(), re.M)]
)
def test_doctests(name):
    module = import_module(name.removesuffix(".__init__"))
    result = doctest.testmod(module, optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)
    assert result.attempted and not result.failed


@pytest.mark.parametrize(
    "line",
    [
        "import oilproof.native",
        "from oilproof import native",
        "from oilproof.native.binding import Native",
        "def late():\n    from ..native import Native",
    ],
)
def test_every_form_of_import_is_seen(line):
    assert imported_parts(line, "oilproof.spec") == {"native"}


def test_imports_run_one_way():
    assert set(MAY_IMPORT) == PARTS
    wrong = {}
    for path in SOURCES:
        part = dotted(path).split(".")[1]
        allowed = {"cli"} if part == "__main__" else MAY_IMPORT.get(part, set()) | {part}
        if extra := imported_parts(path.read_text(), dotted(path.parent)) - allowed:
            wrong[dotted(path)] = extra
    assert wrong == {}


def test_the_provers_import_the_contracts_and_not_the_reverse():
    for prover in ("oilproof.proofs.saw", "oilproof.proofs.binary"):
        assert "oilproof.proofs.contracts" in reached(prover)
        assert prover not in reached("oilproof.proofs.contracts")


def test_the_wheel_names_folders_as_the_checkout_does():
    wheel = PROJECT["tool"]["hatch"]["build"]["targets"]["wheel"]
    expected = {str(LINKS[part].relative_to(ROOT)): f"oilproof/{part}" for part in PARTS}
    assert wheel["sources"] == {"src/oilproof": "oilproof", **expected}
    assert set(wheel["only-include"]) == set(wheel["sources"])


@pytest.mark.parametrize("machine", ["x86_64", "aarch64"])
@pytest.mark.parametrize("python", ["3.11", "3.13"])
def test_each_dependency_is_pinned_once_to_a_version_that_it_allows(machine, python):
    def applying(lines):
        listed = [Requirement(line) for line in lines if line and not line.startswith("#")]
        system = {"platform_machine": machine, "python_version": python}
        return [each for each in listed if not each.marker or each.marker.evaluate(system)]

    pinned = applying((ROOT / "requirements.txt").read_text().splitlines())
    pins = {canonicalize_name(pin.name): str(pin.specifier).removeprefix("==") for pin in pinned}
    assert len(pins) == len(pinned)
    project = PROJECT["project"]
    for wanted in applying(project["dependencies"] + project["optional-dependencies"]["sage"]):
        assert pins[canonicalize_name(wanted.name)] in wanted.specifier
