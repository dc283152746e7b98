"""`oilproof explain`: its numbers are a real signature, and its checks can fail."""

import json
import re
from dataclasses import replace
from functools import reduce
from itertools import product
from operator import xor
from xml.etree import ElementTree

import pytest

from oilproof.drbg import Drbg
from oilproof.parameters import find, schemes
from oilproof.spec import Specification, signing
from oilproof.spec.algebra import vector
from oilproof.teaching.page import KINDS

TOYS = [scheme.name for scheme in schemes() if scheme.status == "toy"]
QUICK = ("uov-r3-Ip-pkc", "circulant-80")
# The first set of each format and variant, and a set of the top level in each family.
LARGE = [scheme for scheme in schemes() if scheme.status != "toy"]
FIRST = {(s.family, s.format, s.variant): s.name for s in reversed(LARGE)}
LAST = {s.family: s.name for s in LARGE}
REAL = [
    pytest.param(name, marks=[] if name in QUICK else [pytest.mark.sweep])
    for name in sorted({*QUICK, *FIRST.values(), *LAST.values()})
]


def explained(cli, *arguments):
    outcome = cli("explain", *arguments, "--json")
    assert outcome.status == 0
    return json.loads(outcome.out)


def items(lesson, kind):
    return [item for step in lesson["steps"] for item in step["items"] if item["type"] == kind]


def grids(lesson):
    return [each for row in items(lesson, "matrices") for each in row["matrices"]]


def matrices(lesson):
    """By name. Of two with one name, the first: so `x1` is not that of a rejected try."""
    return {each["name"]: each for each in reversed(grids(lesson))}


@pytest.mark.parametrize("name", TOYS)
def test_a_toy_shows_every_step(cli, name):
    outcome = cli("explain", name)
    solving = "Inverting a polynomial" if "circulant" in name else "The Schur complement"
    titles = re.findall(r"^\d+\. (.*)\n-", outcome.out, re.M)
    assert {"The linear system", "A retry", solving, "The token", "Verification"} <= set(titles)
    assert outcome.status == 0 and "Try 1 is rejected" in outcome.out
    assert "[checked] The signature verifies" in outcome.out and "FAILED" not in outcome.out
    assert max(map(len, outcome.out.splitlines())) <= 80


@pytest.mark.parametrize("name", TOYS)
def test_the_numbers_shown_are_those_of_the_seeds_key_and_signature(cli, name):
    seed = bytes(range(48))
    lesson, spec = explained(cli, name, "--seed", seed.hex()), Specification(name)
    pk, _ = spec.keygen(Drbg(seed))
    values = {item["name"]: item["text"] for item in items(lesson, "value")}
    assert spec.verify(pk, values["Message"].encode(), bytes.fromhex(values["Signature"]))

    def shown(title):
        base = 10 if spec.scheme.q == 31 else 16
        rows = matrices(lesson)[title]["entries"]
        return spec.codec.matrix([[int(entry, base) for entry in row] for row in rows])

    w, P0 = shown("w = T⁻¹(z)"), shown("P0")
    assert spec.public_map(pk).forms[0] == P0
    assert (w * P0 * w.transpose())[0, 0] == shown("t")[0, 0]
    i = "2" if spec.scheme.family == "rainbow" else ""
    assert shown(f"x{i}") * shown(f"L{i}").transpose() == shown(f"y{i} − c{i}")


@pytest.mark.parametrize("name", REAL)
def test_a_real_set_shows_shapes_and_sizes(cli, name):
    lesson, scheme = explained(cli, name), find(name)
    assert lesson["holds"] and not any(each["entries"] for each in matrices(lesson).values())
    F0 = matrices(lesson)["F0"]
    assert F0["widths"] == [scheme.vinegar, *scheme.oil] and F0["kinds"][-1][-1] == "zero"
    values = {item["name"]: item["text"] for item in items(lesson, "value")}
    assert f"{scheme.public_key_bytes:,}" in values["Bytes"]
    assert values["Security status"].startswith(scheme.status)


@pytest.mark.parametrize("name, solver", [(n, s) for n in TOYS for s in find(n).solvers[1:]])
def test_every_solver(cli, name, solver):
    assert explained(cli, name, "--solver", solver)["holds"]


def test_a_wrong_signer_fails_the_checks(cli, monkeypatch):
    def off_by_one(key, z):
        return key.T_inverse(z) + vector(z.base_ring(), [1] * len(z))

    monkeypatch.setattr(signing, "final_map", off_by_one)
    outcome = cli("explain", "toy-uov")
    assert outcome.status == 1 and "[FAILED] The signature verifies" in outcome.out


def test_a_wrong_secret_key_fails_the_checks(cli, monkeypatch):
    true_key = Specification.secret_key

    def swapped(spec, sk):
        return replace(key := true_key(spec, sk), S_inverse=key.S)

    monkeypatch.setattr(Specification, "secret_key", swapped)
    outcome = cli("explain", "toy-circulant")
    assert outcome.status == 1 and "[FAILED] The public key's bytes hold" in outcome.out


def test_the_page_stands_alone_and_holds_the_same_numbers(cli, tmp_path):
    lesson = explained(cli, "toy-rainbow", "--html", tmp_path / "page.html")
    page = (tmp_path / "page.html").read_text(encoding="utf-8")
    assert not re.search(r'src=|href="[^#]|url\(|@import|<script', page)
    assert re.findall(r"<h2.*?\d+\. (.*)</h2>", page) == [s["title"] for s in lesson["steps"]]
    drawn = [ElementTree.fromstring(svg) for svg in re.findall(r"<svg.*?</svg>", page)]
    for svg, each in zip(drawn, grids(lesson), strict=True):
        labels = each["column_labels"] + each["row_labels"]
        assert [text.text for text in svg.iter("text")] == sum(each["entries"], []) + labels
        fills = [KINDS[kind][0] for row in each["kinds"] for kind in row]
        assert [rect.get("fill") for rect in svg.iter("rect")] == fills


@pytest.mark.parametrize("name", TOYS)
def test_a_reader_can_redo_it_with_the_printed_table_alone(cli, name):
    lesson = explained(cli, name)
    base = 10 if find(name).q == 31 else 16

    def cells(grid):
        rows = zip(grid["row_labels"] or [""], grid["entries"], strict=True)
        return {
            (down, across): int(entry, base)
            for down, row in rows
            for across, entry in zip(grid["column_labels"], row, strict=True)
        }

    table = {}
    for grid in (each for each in grids(lesson) if each["name"] == "Products"):
        table |= {(int(a, base), int(b, base)): c for (a, b), c in cells(grid).items()}

    def total(terms):
        return sum(terms) % 31 if base == 10 else reduce(xor, terms, 0)

    def times(a, b):
        digits = [[x] if base == 10 else [x & 0xF0, x & 15] for x in (a, b)]
        return total(table[pair] for pair in product(*digits) if all(pair))

    def entries(title):
        return {label: value for (_, label), value in cells(matrices(lesson)[title]).items()}

    def form(title, at):
        terms = cells(matrices(lesson)[title]).items()
        return total(times(c, times(at[i], at[j])) for (i, j), c in terms)

    def row(title, label, at):
        terms = cells(matrices(lesson)[title]).items() if title in matrices(lesson) else ()
        return [times(c, at[j]) for (i, j), c in terms if i == label]

    def constant(title, label):
        return [entries(title)[label]] if title in matrices(lesson) else []

    z, w = entries("z = (u, x)"), entries("w = T⁻¹(z)")
    for k, y in entries("y").items():
        affine = row("linear terms", k, z) + constant("constants", k)
        assert total([form(f"F{k[1:]}", z), *affine]) == y
    assert z == {i: total(row("T", i, w) + constant("shift of T", i)) for i in z}
    assert {k: form(f"P{k[1:]}", w) for k in entries("t")} == entries("t")
    bits = (find(name).q - 1).bit_length()
    values = {item["name"]: item["text"] for item in items(lesson, "value")}
    stored = int.from_bytes(bytes.fromhex(values["Bytes of w"]), "little")
    assert stored == sum(element << bits * i for i, element in enumerate(w.values()))
    assert any(title.startswith("Modulus") for title in values)


@pytest.mark.parametrize("name", TOYS)
def test_no_name_is_a_hex_digit_and_no_oil_meets_oil(cli, name):
    lesson = explained(cli, name)
    shown = matrices(lesson)
    words = " ".join([*shown, *(item["text"] for item in items(lesson, "text"))])
    assert not re.search(r"\b[B-E]\b|\bA\b(?! [a-z]{3})", words)
    central = [each for title, each in shown.items() if re.fullmatch(r"F\d+", title)]
    assert len(central) == find(name).o
    assert not [each["name"] for each in central if "oil" in sum(each["kinds"], [])]


def test_bad_arguments_are_refused(cli, tmp_path):
    assert cli("explain", "toy-uv").refused("toy-uov")
    assert cli("explain", "toy-uov", "--solver", "lu").refused("unknown solver")
    assert cli("explain", "toy-rainbow", "--solver", "bmi2").refused("multiple of 4")
    assert cli("explain", "toy-uov", "--seed", "00").refused("--seed")
    assert cli("explain", "toy-uov", "--html", tmp_path / "no" / "page").refused("cannot write")
