"""`oilproof theorems`: each verdict is the documented one, and is computed."""

import json
import re
from dataclasses import replace
from xml.etree import ElementTree

import pytest

from oilproof.attacks import forgery
from oilproof.attacks.claims import catalogue, inversion, plot, sizes, trade_off
from oilproof.attacks.claims.evidence import Share, control, corrected, stated, verdict
from oilproof.attacks.claims.lab import Lab
from oilproof.attacks.flaws import Flaw
from oilproof.attacks.knowledge import Knowledge
from oilproof.proofs.coq.catalogue import for_claim, theorems

each_claim = pytest.mark.parametrize("claim", catalogue.claims(), ids=lambda claim: claim.id)

# What a paper gets right is not marked wrong, and what it does not say is not judged.
AS_PRINTED = {
    "slk-3": {"(1 - 1/q)": {False}},
    "slk-4": {"(1 - 1/q)": set(), "last system": {False}},
    "slk-6": {"(1 - 1/q)": {True}, "high probability": {True}, "last system": {False}},
    "slk-token-size": {"uov-slk": {True}, "rainbow-V-classic: 7,892": {False}},
    "slk-only-vinegar": {"SLK": {True}, "MQ-Sign": {False}},
}


@pytest.fixture(scope="module")
def thorough():
    return Lab(thorough=True)


@each_claim
def test_the_verdict_is_the_documented_one(lab, claim):
    result = catalogue.check(claim, lab)
    assert result.verdict == claim.documented, result.observations
    for words, agrees in AS_PRINTED.get(claim.id, {}).items():
        seen = {o.agrees for o in result.observations if o.role == "stated" and words in o.text}
        assert seen == agrees, words


@each_claim
def test_the_source_names_a_section(claim):
    assert all(re.search(r"section \d", part) for part in claim.source.split(";"))


@pytest.mark.sweep
@each_claim
def test_at_every_level(thorough, claim):
    result = catalogue.check(claim, thorough)
    assert result.verdict == claim.documented, result.observations


@pytest.mark.parametrize(
    ("observed", "expected"),
    [
        ([(stated, 1), (control, 1)], "holds"),
        ([(stated, 1), (stated, 0), (corrected, 1)], "holds with a correction"),
        ([(stated, 0)], "fails"),
        ([(stated, 0), (corrected, 1), (corrected, 0)], "fails"),
        ([(stated, 0), (control, 0)], "inconclusive"),
        ([(stated, 1), (corrected, 0)], "inconclusive"),
        ([], "inconclusive"),
    ],
)
def test_the_rule(observed, expected):
    assert verdict([role("", agrees) for role, agrees in observed]) == expected


def test_intervals():
    assert Share(5, 10).interval(0.95) == pytest.approx((0.18709, 0.81291), abs=1e-5)
    assert Share(0, 10).interval(0.95) == pytest.approx((0, 1 - 0.025**0.1))
    assert not Share(0, 0).all


@pytest.mark.parametrize(
    ("claim", "module", "name", "wrong"),
    [
        ("slk-1", inversion, "block_inverse", lambda L, corner: L.inverse().transpose()),
        ("circulant-security", forgery, "accepted", lambda *_: False),
        ("leak-wrong-records", Knowledge, "contradicted", lambda *_: ()),
        ("mqsign-token-size", sizes, "MQSIGN_TOKENS", {"mqsign-lr-1": 2267}),
    ],
)
def test_a_planted_fault_changes_the_verdict(lab, monkeypatch, claim, module, name, wrong):
    monkeypatch.setattr(module, name, wrong)
    assert not catalogue.check(*catalogue.select([claim]), lab).as_documented


def test_the_command_names_the_coq_theorems(cli):
    outcome = cli("theorems", "MQSIGN-BMI", "circulant-key-size", "--json")
    first, second = json.loads(outcome.out)["claims"]
    assert outcome.status == 0 and first["verdict"] == "holds with a correction"
    assert first["coq"] == [theorem.name for theorem in for_claim("mqsign-bmi")] != []
    assert (second["id"], second["verdict"], second["coq"]) == ("circulant-key-size", "holds", [])
    assert first["coq"][0] in cli("theorems", "mqsign-bmi").out


def test_coq_cites_only_claims_that_exist():
    cited = {claim for theorem in theorems() for claim in theorem.claims}
    assert cited and cited <= {claim.id for claim in catalogue.claims()}


def test_a_verdict_that_is_not_documented_is_status_one(cli, monkeypatch):
    wrong = replace(*catalogue.select(["circulant-signature-size"]), documented="holds")
    monkeypatch.setattr(catalogue, "claims", lambda: (wrong,))
    outcome = cli("theorems")
    assert outcome.status == 1 and "NOT AS DOCUMENTED: circulant-signature-size" in outcome.out


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("slk-7", "nearest: slk-"),
        ("--plot x.gif", ".svg"),
        ("--plot no/such/x.svg", "cannot write"),
        ("--plot-scheme toy-uov", "needs --plot"),
        ("--plot x.svg --plot-scheme uov-r2-Ip-pkc", "grows from a seed"),
        ("--seed 00", "96"),
    ],
)
def test_bad_usage(cli, line, cause):
    assert cli("theorems", *line.split()).refused(cause)


def test_the_plot_replaces_no_other_file(cli, tmp_path):
    path = tmp_path / "drawing.svg"
    path.write_text("<svg/>")
    assert cli("theorems", "rainbow-sizes", "--plot", path).refused("--force")
    assert path.read_text() == "<svg/>"
    assert cli("theorems", "--plot", "-", "--json").refused("standard output")


def test_the_curves_step_up_at_the_bounds(lab):
    panel = plot.measure(lab, "toy-mqsign-lr", "reuse", "equivalent", lambda: None)
    assert panel.bounds == {"minimal": 2, "paper": 5}
    for method, curve in panel.curves.items():
        assert all(share.all == (k >= panel.bounds[method]) for k, share in curve.items())


def test_fewer_leaked_bits_take_more_signatures(lab):
    few, many = (trade_off.measure(lab, "toy-mqsign-lr", Flaw(3, bits)) for bits in (1, 4))
    assert (few.bits, few.predicted, many.bits, many.predicted) == (3, 33, 12, 9)
    assert 32 <= few.measured < 45 and 8 <= many.measured < 14


def test_the_plot_marks_both_bounds(cli, tmp_path, monkeypatch):
    monkeypatch.setattr(plot, "trials", lambda lab: range(1))
    monkeypatch.setattr(plot.circulant, "FIGURE_SIZES", range(30, 33))
    path = tmp_path / "plot.svg"
    assert cli("theorems", "rainbow-sizes", "--plot", path, "--plot-scheme", "toy-uov").status == 0
    assert {"ours: 2", "the paper's: 11", "30/31", "signatures needed"} <= set(
        ElementTree.parse(path).getroot().itertext()
    )
