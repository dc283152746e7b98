"""--parameters, --trials, --csv and --seed: a researcher's own sets and tables."""

import csv
import json
import tomllib
from pathlib import Path

import numpy as np
import pytest

from oilproof import __version__, parameters
from oilproof.attacks import chances
from oilproof.attacks.arithmetic import arithmetic
from oilproof.attacks.audit import audit
from oilproof.attacks.claims.evidence import Share
from oilproof.attacks.flaws import Flaw
from oilproof.spec.formats.fields import codec

ROWS = {
    "two": ("uov", 2, 24, [16]),
    "seven": ("uov", 7, 15, [10]),
    "nine": ("uov", 9, 11, [8]),
    "odd-sizes": ("uov", 16, 15, [9]),
    "bytes": ("uov", 256, 9, [6]),
    "large": ("uov", 65521, 9, [6]),
    "balanced": ("uov", 31, 8, [8]),
    "much-vinegar": ("uov", 31, 25, [7]),
    "layers": ("rainbow", 31, 12, [8, 8]),
    "halves": ("mqsign", 512, 9, [6]),
    "rotating": ("circulant", 256, 10, [7]),
}


def row(name, family="uov", q=7, vinegar=15, oil=(10,)):
    sizes = f"vinegar = {vinegar}\noil = {list(oil)}"
    return f'[[set]]\nname = "{name}"\nfamily = "{family}"\nfield = "gf{q}"\n{sizes}\n'


@pytest.fixture
def mine(tmp_path):
    path = tmp_path / "mine.toml"
    path.write_text("".join(row(name, *sizes) for name, sizes in ROWS.items()))
    return "--parameters", path


@pytest.mark.parametrize("name", ROWS)
def test_each_command_takes_each_set(cli, mine, name):
    (listed,) = json.loads(cli("schemes", name, *mine, "--json").out)["schemes"]
    assert (listed["q"], listed["status"]) == (ROWS[name][1], "unassessed")
    assert cli("explain", name, *mine).status == 0
    for line in (["reuse", name, "--wrong", 1], ["leak", name], ["weak", name]):
        outcome = cli("attack", *line, *mine, "--seed", 1)
        assert outcome.status == 0 and "the Sage verifier accepts" in outcome.out
    assert name == "two" or json.loads(cli("estimate", name, *mine, "--json").out)["cheapest"]
    assert cli("schemes", name).refused("no parameter set")


def test_files_of_an_own_set_open_again(cli, mine, tmp_path):
    assert cli("attack", "weak", "seven", *mine, "--out", tmp_path, "--seed", 1).status == 0
    given = ("seven", *mine, "--pk", tmp_path / "pk")
    assert cli("attack", "weak", *given, "--transcript", tmp_path / "transcript").status == 0
    records = json.loads((tmp_path / "transcript").read_text())["records"]
    (tmp_path / "sigs").write_text(
        "".join(f"sm = {r['message']}{r['signature']}\n" for r in records)
    )
    outcome = cli(
        "audit", *given, "--sigs", tmp_path / "sigs", "--forge", mine[1], "--sig", tmp_path / "new"
    )
    assert outcome.status == 1 and "stuck at one value: 6 of the 15" in outcome.out
    assert "the Sage verifier accepts" in outcome.out


def test_an_own_set_signs_and_verifies(cli, mine, tmp_path):
    pk, sk, sig = ((f"--{name}", tmp_path / name) for name in ("pk", "sk", "sig"))
    assert cli("keygen", "layers", *mine, *pk, *sk).status == 0
    assert cli("sign", "layers", *mine, *sk, "--msg", mine[1], *sig).status == 0
    assert cli("verify", "layers", *mine, *pk, "--msg", mine[1], *sig).status == 0
    assert cli("verify", "layers", *mine, *pk, "--msg", pk[1], *sig).status == 1


@pytest.mark.parametrize(("q", "groups"), [(251, [[0, 4]]), (7, [])])
def test_one_pair_is_too_few_for_a_key_with_much_vinegar(lab, q, groups):
    scheme = parameters.Scheme("a", "uov", "plain", f"gf{q}", 20, (10,), "shake256", 0, "toy", "")
    victim = lab.victim(scheme)
    honest, reused = (
        [r.signature for r in victim.transcript(k, 3).records] for k in ("leak", "reuse")
    )
    report = audit(scheme, victim.pk, [reused[0], *honest, reused[1]])
    assert (report.groups, report.complete, report.key) == (groups, bool(groups), None)
    assert audit(scheme, victim.pk, honest).complete
    assert audit(scheme, victim.pk, [reused[0], *honest, *reused[1:]]).key


def test_the_claims_run_on_own_sets(cli, tmp_path):
    path = tmp_path / "mine.toml"
    path.write_text(row("seven"))
    result = json.loads(cli("theorems", "weak-forms", "--parameters", path, "--json").out)
    numbers = [each["numbers"] for each in result["claims"][0]["observations"]]
    assert {"scheme": "seven", "q": 7, "n": 25, "forms": 6}.items() <= numbers[1].items()
    assert (result["seed"], result["oilproof_version"]) == (0, __version__)


@pytest.mark.parametrize(
    ("text", "command", "cause"),
    [
        (row("a", q=6), "schemes", "prime power"),
        (row("a", q=2**33), "schemes", "prime power"),
        (row("-1"), "schemes", "no hyphen first"),
        (row("toy-uov"), "schemes", "already has the name"),
        (row("a", "rainbow"), "schemes", "two layers"),
        (row("a").replace("vinegar = 15", ""), "schemes", "has no vinegar"),
        (row("a") + 'variants = ["pkc"]', "schemes", "cannot have the field gf7"),
        (row("a", q=2**31 - 1), "explain a", "up to 65,536"),
        (row("a", vinegar=1000, oil=[128]), "attack leak a", "limit"),
    ],
)
def test_a_bad_file(cli, tmp_path, text, command, cause):
    (tmp_path / "bad").write_text(text)
    assert cli(*command.split(), "--parameters", tmp_path / "bad").refused(cause)


@pytest.mark.parametrize(
    "sizes", [("rainbow", 31, 1, [1, 1]), ("rainbow", 256, 30, [2, 2]), ("uov", 2, 4, [2])]
)
def test_extreme_sizes_have_an_estimate(cli, tmp_path, sizes):
    (tmp_path / "sets").write_text(row("a", *sizes))
    assert "cheapest attack" in cli("estimate", "a", "--parameters", tmp_path / "sets").out


def test_a_copy_of_the_table_may_gain_rows(tmp_path):
    path = tmp_path / "copy.toml"
    path.write_text(parameters.TABLE.read_text() + row("more"))
    with parameters.extended(path) as new:
        assert [scheme.name for scheme in new] == ["more"] and parameters.find("MORE") == new[0]


@pytest.mark.parametrize("q", [2, 8, 9, 251, 256, 257, 512])
def test_arrays_agree_with_sage(q):
    own, draw = codec(f"gf{q}"), np.random.default_rng(q)
    field = arithmetic(own)
    A, B = draw.integers(q, size=(2, 7, 7)).astype(own.dtype)
    a, b = own.matrix(A), own.matrix(B)
    assert own.matrix(field.product(A, B)) == a * b and own.matrix(field.subtract(A, B)) == a - b
    assert own.row(field.dot(A, B[0])) == a * b.row(0)
    assert (own.decode(own.encode(A), 49) == A.ravel()).all()


def test_trials_agree_with_the_prediction(cli, mine, tmp_path):
    table = tmp_path / "counts.csv"
    line = ("attack", "reuse", "seven", "--method", "paper", "--signatures", "10-11,13", *mine)
    result = json.loads(cli(*line, "--trials", 40, "--seed", 42, "--csv", table, "--json").out)
    assert [row["predicted"] for row in result["rows"]] == pytest.approx(
        [0, 0.8368, 0.9966], abs=1e-4
    )
    for each in result["rows"]:
        assert Share(each["successes"], each["trials"]).allows(each["predicted"])
    assert 0 == result["rows"][0]["successes"] < result["rows"][1]["successes"] < 40
    rows = list(csv.DictReader(table.read_text().splitlines()))
    assert [int(row["successes"]) for row in rows] == [row["successes"] for row in result["rows"]]
    assert {(row["seed"], row["q"], row["oilproof_version"]) for row in rows} == {
        ("42", "7", __version__)
    }
    assert cli(*line, "--csv", table, "--seed", 1).status == 0
    assert cli(*line, "--csv", mine[1]).refused("same file")
    table.write_text("mine,yours\n")
    assert cli(*line, "--csv", table).refused("--force")


def test_a_report_repeats_from_its_own_seed(cli, tmp_path):
    line = ("attack", "leak", "toy-mqsign-lr", "--json", "--out")
    first = json.loads(cli(*line, tmp_path / "a").out)
    assert first["sizes"] == {"q": 256, "n": 10, "m": 4, "vinegar": 6, "oil": [4]}
    for folder, seed in (("b", first["seed"]), ("c", first["seed"] + 1)):
        assert json.loads(cli(*line, tmp_path / folder, "--seed", seed).out)["seed"] == seed
    a, b, c = ((tmp_path / folder / "sig").read_bytes() for folder in "abc")
    assert a == b != c


def test_a_real_key_takes_no_short_seed(cli, tmp_path):
    files = ("--pk", tmp_path / "pk", "--sk", tmp_path / "sk")
    assert cli("keygen", "uov-r3-Ip-pkc", *files, "--seed", 42).refused("96")


def test_noise_has_no_prediction():
    assert chances.predicted(parameters.find("toy-uov"), "leak", 9, flaw=Flaw(noise=0.1)) is None


def test_the_citation_has_our_version():
    root = Path(__file__).parents[2]
    licence = tomllib.loads((root / "pyproject.toml").read_text())["project"]["license"]
    lines = (root / "CITATION.cff").read_text().splitlines()
    assert {f"version: {__version__}", f"license: {licence}"} <= set(lines)
