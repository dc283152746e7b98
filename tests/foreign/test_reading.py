"""A bad contract file gets one line, which names the entry and the cause."""

import pytest

from oilproof.parameters import find
from oilproof.proofs.foreign import reading

SET = "uov-r2-Ip-classic"
GOOD = """[[function]]
name = "sum"
call = "add(y, a, b, 0)"
reads = { a = "Vector(16)", b = "Vector(16)" }
writes.y = "Vector(16)"
equals.y = "a +. b"
"""
EQUALS = 'equals.y = "a +. b"'

FAULTS = [
    ("equals.y", "equal.y", "unknown key 'equal': choose equals"),
    ("equals.y", "equals.z", "equals: unknown key 'z'"),
    (EQUALS, "", "equals is missing"),
    (EQUALS, "equals.y = 3", "equals: y must be text"),
    ("a +. b", "a +. c", "equals.y: Cryptol refuses it: Value not in scope: c"),
    ("a +. b", "a # b", "equals.y: Cryptol refuses it"),
    ("a +. b", "(a +. b", "equals.y: Cryptol refuses it: Parse error"),
    ("a +. b", "a\\u001b[2J", "plain ASCII"),
    ("y, a, b, 0", "y, a, c, 0", "call: c is no buffer"),
    ("y, a, b, 0", "y, a, a, 0", "the buffer b is no argument"),
    ("y, a, b, 0", "y, a, b, 2 ** 99", "is no size"),
    ("y, a, b, 0", "y, a, b, v / 0", "divides by 0"),
    ("y, a, b, 0", "y, a, b" + ", 0" * 20, "at most 16 arguments"),
    ("add(y, a, b, 0)", "add", "not a symbol with its arguments"),
    ('a = "Vector(16)"', 'a = "Vec(16)"', "reads.a: Vec(16) is none of Vector(n)"),
    ('a = "Vector(16)"', 'a = "Col(16)"', "reads.a: Col(16) is none of"),
    ('a = "Vector(16)"', 'a = "Vector(k)"', "reads.a: k is none of the sizes v, m"),
    ('a = "Vector(16)"', 'a = "Vector(m - v)"', "reads.a: m - v is not from 0"),
    ('a = "Vector(16)"', 'a = "Vector(0)"', "a size of 0"),
    ('a = "Vector(16)"', 'a = "Rect(999, 999, 999)"', "more than 8 MB"),
    ('a = "Vector(16)"', "a = 16", "reads.a: layout must be text"),
    ('a = "Vector(16)"', 'm = "Vector(16)"', "'m' cannot name a matrix"),
    ('a = "Vector(16)"', 'a = { layout = "Col(4, 4)", stride = 3 }', "stride is less"),
    ('a = "Vector(16)"', 'a = { layout = "Vector(16)", at = true }', "at must be a number or text"),
    (EQUALS, f"{EQUALS}\nbuffers.a.align = 24", "buffers.a: align is a power of 2"),
    (EQUALS, f"{EQUALS}\nbuffers.a.bytes = 15", "buffers.a: bytes must be at least 16"),
    (EQUALS, f'{EQUALS}\nbuffers.y.tables = "[s]"', "can only be read"),
    (EQUALS, f'{EQUALS}\nbuffers.a.tables = "s"', "buffers.a: tables: Cryptol refuses it"),
    (EQUALS, f'{EQUALS}\nbuffers.a.tables = "[s * s]"', "it may use only mul"),
    (EQUALS, f"{EQUALS}\nbuffers.a.public = 1", "public must be true or false"),
    (
        EQUALS,
        f'{EQUALS}\nequals.z = "0"\nwrites.z = {{ layout = "Vector(1)", in = "y", at = 15 }}',
        "two of its results overlap",
    ),
    (EQUALS, 'solves = "a * y = b"', "solves: a must be a square Col or Row"),
    (EQUALS, 'solves = "y = 1 / a"', 'solves must be "L * x = y"'),
    (EQUALS, f"{EQUALS}\n{GOOD}", "an earlier function has this name"),
]


@pytest.fixture
def prove(cases, cli, tmp_path):
    def run(text):
        (path := tmp_path / "bad.toml").write_text(text)
        return cli("prove", SET, "--library", cases, "--contracts", path)

    return run


@pytest.mark.parametrize("old, new, cause", FAULTS, ids=[cause for *_, cause in FAULTS])
def test_a_bad_entry_is_named(old, new, cause, prove):
    outcome = prove(GOOD.replace(old, new))
    assert outcome.refused("bad.toml: function sum: ", cause), outcome.err


@pytest.mark.parametrize(
    "text, cause",
    [
        ("", "it has no [[function]]"),
        ("name = ", "is not TOML"),
        (GOOD.replace("[[function]]", "[function]"), "function must be a list"),
        ("function = [1]", "function 1: it must start with [[function]]"),
        (GOOD.replace('name = "sum"', ""), "function 1: name is missing"),
        (GOOD.replace('"sum"', '"sign"'), "not that of a whole operation"),
        (f'{GOOD}[[product]]\ncall = "f(out, matrix)"', "product 1: call must have the arguments"),
        (f"[[where]]\nx = 1\n{GOOD}", "where 1: x must be text"),
        (GOOD + "#" * (1 << 18), "bad.toml"),
    ],
    ids=range(9),
)
def test_a_bad_file_is_refused(text, cause, prove):
    outcome = prove(text)
    assert outcome.refused(cause), outcome.err


def test_a_second_line_is_no_command_for_cryptol(prove, tmp_path):
    mark = tmp_path / "ran"
    assert prove(GOOD.replace("a +. b", f"a\\n:! touch {mark}\\n")).refused("Cryptol refuses it")
    assert not mark.exists()


def test_words_conditions_and_places(tmp_path):
    (path := tmp_path / "words.toml").write_bytes(
        """\ufeff[[where]]
kind = "plain"
[[where]]
if_symbol = "fast_gf$q"
kind = "fast"
[[where]]
sets = "*-Is-*"
kind = "small"
[[function]]
name = "first"
call = "${kind}_gf$q(key, Tri(v, m) / 2)"
reads.A = { layout = "Col(v, 2)", in = "key", at = "32 + m" }
reads.B = { layout = "Row(2, 3)", in = "key", stride = 5 }
writes.A = { layout = "Vector(n)", in = "key" }
equals.A = "zero"
""".replace("\n", "\r\n").encode()
    )
    (contract,) = reading.read(path, find(SET), ["fast_gf256"]).functions
    assert (contract.calls[0].symbol, contract.calls[0].arguments) == ("fast_gf256", ("key", 51612))
    assert contract.reads["B"].part.starts() == [212, 217]
    assert [(b.length, b.written) for b in contract.buffers] == [(220, True)]
    assert reading.read(path, find(SET), []).functions[0].calls[0].symbol == "plain_gf256"
