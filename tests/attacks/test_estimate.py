"""`oilproof estimate`: our formulas reproduce the published figures, or differ as documented."""

import json
import re
import tomllib
from fnmatch import filter as matching
from pathlib import Path

import pytest
from cryptographic_estimators.UOVEstimator import IntersectionAttack, UOVProblem

from oilproof.attacks import estimate as module
from oilproof.attacks.estimate import GENERIC, PUBLISHED, TARGETS, cheapest, estimate, gates
from oilproof.parameters import find, schemes

# docs/attacks.md explains these.
DIFFERENT = {("uov-slk-V", "intersection")}

PAGE = (Path(__file__).parents[2] / "docs" / "security.md").read_text()
REAL = [scheme for scheme in schemes() if scheme.status != "toy"]
ROWS = {(s.q, s.vinegar, s.oil, s.status, s.attack): s.name for s in REAL}.values()

# The names that parameters.toml gives to the attacks.
NAMES = {"truncated ring": "truncated-ring", "periodic forgery": "forgery of any message"}


def agrees_with_the_papers(name):
    scheme, compared = find(name), 0
    for row in estimate(name):
        for figure in row.published:
            if row.bits is None or row.attack in ("direct", "Kipnis-Shamir"):
                continue
            if scheme.family == "mqsign" and row.attack == "direct, XL":
                continue
            in_gates = figure.unit == "gates" and row.attack != "MinRank"
            gap = row.bits - figure.bits - (0 if in_gates else gates(scheme.q))
            assert (abs(gap) < 1.5) != ((name, row.attack) in DIFFERENT), (row, figure)
            compared += 1
    assert compared


@pytest.mark.parametrize("name", ["uov-slk-I", "rainbow-I-classic"])
def test_level_one(name):
    agrees_with_the_papers(name)


@pytest.mark.sweep
@pytest.mark.parametrize(
    "name",
    [
        "uov-slk-III",
        "uov-slk-V",
        "rainbow-III-classic",
        "rainbow-V-classic",
        "uov-r2-Ip-pkc",
        "uov-r2-III-pkc",
        "uov-r2-V-pkc",
        "mqsign-rr-1",
        "mqsign-rr-3",
        "mqsign-rr-5",
    ],
)
def test_other_sets(name):
    agrees_with_the_papers(name)


@pytest.mark.parametrize("name", ["toy-uov", pytest.param("uov-slk-I", marks=pytest.mark.sweep)])
def test_the_shorter_search_finds_the_package_s_cost(name):
    scheme = find(name)
    whole = IntersectionAttack(UOVProblem(n=scheme.n, m=scheme.m, q=scheme.q, theta=None))
    (ours,) = (row.bits for row in estimate(name) if row.attack == "intersection")
    assert ours == pytest.approx(whole.time_complexity(), abs=0.06)


def check_status(name):
    scheme, rows = find(name), estimate(name)
    attack, bits = cheapest(rows)
    # Circulant UOV claims the bits in its name.
    target = TARGETS.get(scheme.level) or int(name.rpartition("-")[2])
    assert scheme.status in (("candidate",) if bits >= target else ("below-target", "broken"))
    if scheme.status == "broken" or "not confirmed" in scheme.attack:
        return rows
    printed = [part.rsplit(", ", 1) for part in scheme.attack.split("; ")]
    assert printed[0][0].startswith(NAMES.get(attack, attack))
    for words, figure in printed:
        [row] = (row for row in rows if words.startswith(NAMES.get(row.attack, row.attack)))
        rounding = 0.01 if "." in figure else 0.5
        assert float(figure) == pytest.approx(cheapest([row])[1], abs=rounding)
        assert figure in PAGE
    return rows


@pytest.mark.parametrize("name", ROWS)
def test_the_status_and_its_figure_follow_from_the_estimate(name, monkeypatch):
    """Without the two slow searches, which the sweep puts back."""
    if find(name).family != "rainbow":
        monkeypatch.setattr(module, "_solving", lambda *_: float("inf"))
    monkeypatch.setattr(module, "DirectAttack", module.CollisionAttack)
    check_status(name)


@pytest.mark.sweep
@pytest.mark.parametrize("name", ROWS)
def test_the_status_with_every_attack(name):
    scheme, rows = find(name), check_status(name)
    cheap = [r for r in rows if r.attack in GENERIC and r.bits < TARGETS.get(scheme.level, 0)]
    for row in cheap if scheme.status == "candidate" else ():
        assert re.search(
            rf"`{name.removesuffix('-pkc-skc')}`.*\| {row.attack} \| {row.bits} ", PAGE
        )


def test_the_command_names_the_cheapest_attack(cli):
    result = json.loads(cli("estimate", "mqsign-rr-1", "--json").out)
    assert result["cheapest"] == {"attack": "truncated ring", "bits": 136.8}
    assert (result["status"], result["target"]) == ("below-target", 143)


def test_each_published_figure_names_a_set():
    names = [scheme.name for scheme in schemes()]
    for row in tomllib.loads(PUBLISHED.read_text())["figure"]:
        assert all(matching(names, pattern) for pattern in row["bits"]), row


def test_the_command(cli):
    result = json.loads(cli("estimate", "toy-circulant", "--json").out)
    assert {"direct", "HighRank", "commutators"} <= {row["attack"] for row in result["attacks"]}
    assert "band separation" in cli("estimate", "toy-rainbow").out
    assert cli("estimate", "uov").refused("nearest")


@pytest.mark.sweep
@pytest.mark.parametrize(
    "name", {(s.family, s.q, s.vinegar, s.oil): s.name for s in schemes()}.values()
)
def test_every_size_has_an_estimate(cli, name):
    assert cli("estimate", name).status == 0
