"""A row of the table that is mistyped, or cannot work, is refused by its name."""

import json

import pytest

from oilproof import parameters
from oilproof.errors import BadInput

ROW = dict(name="mine", family="uov", field="gf256", vinegar=10, oil=[4], hash="shake256")
ROW |= dict(level=0, status="toy", attack="none")
CIRCULANT = dict(family="circulant", field="gf31")
RAINBOW = dict(family="rainbow", oil=[4, 4])


def text(**changes):
    pairs = ((key, value) for key, value in (ROW | changes).items() if value is not None)
    return "[[set]]\n" + "".join(f"{key} = {json.dumps(value)}\n" for key, value in pairs)


@pytest.fixture
def read(tmp_path, monkeypatch):
    monkeypatch.setattr(parameters, "TABLE", tmp_path / "table.toml")

    def sets(source, encoding="utf-8"):
        parameters.TABLE.write_text(source, encoding=encoding)
        return parameters._table.__wrapped__()

    return sets


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        (dict(hash="sha256"), "format uov needs the hash shake256"),
        (CIRCULANT | dict(hash="sha512"), "format circulant needs the hash shake256"),
        (dict(field="gf31"), "family uov cannot have the field gf31"),
        (RAINBOW | dict(field="gf31"), "family rainbow cannot have the field gf31"),
        (dict(family="circulant"), "family circulant cannot have the field gf256"),
        (RAINBOW | dict(format="uov"), "format uov cannot hold"),
        (RAINBOW | dict(format="mqsign"), "format mqsign cannot hold"),
        (CIRCULANT | dict(format="uov"), "format uov cannot hold"),
        (dict(format="circulant"), "format circulant cannot hold"),
        (dict(variants=["lr"]), "no variant lr"),
        (CIRCULANT | dict(variants=["pkc"]), "no variant pkc"),
        (dict(family="mqsign", variants=["pkc-skc"]), "no variant pkc-skc"),
        (dict(format="rainbow", variants=["compressed"]), "compressed needs two layers"),
        (dict(family="mqsign", variants=["rr"], hash="sha384"), "hash of 64 bytes"),
        (dict(format="mqsign", field="gf16"), "256 elements"),
        (dict(family="mqsign", oil=[3]), "oil must be even"),
        (dict(format="mqsign", variants=["lr"], oil=[12]), "as much vinegar as oil"),
        (dict(field="gf16", vinegar=9), "must be even"),
        (dict(oil=[4, 4]), "two layers"),
        (dict(minus=1), "minus is for the family circulant"),
        (CIRCULANT | dict(minus=4), "minus must be less than oil"),
        (CIRCULANT | dict(oil=[62]), "multiple of 31"),
        (dict(oil=[130]), "from 1 to 128"),
        (RAINBOW | dict(oil=[66, 64]), "at most 128 in all"),
        (RAINBOW | dict(oil=[4, 0]), "from 1 to 128"),
        (dict(vinegar=0), "vinegar must be"),
        (dict(vinegar=100_000), "from 1 to 1024"),
        (dict(vinegar="10"), "without quotes"),
        (dict(vinegar=10.5), "whole number"),
        (dict(level=True), "level must be"),
        (dict(oil=["4"]), "without quotes"),
        (dict(oil=4), "oil must be a list"),
        (dict(variants="pkc"), "variants must be a list"),
        (dict(variants=["tiny"]), "not 'tiny'"),
        (dict(variants=["pkc", "PKC"]), "already has the name mine-pkc"),
        (dict(family="mayo"), "family must be one of"),
        (dict(hash="md5"), "hash must be one of"),
        (dict(status="secure"), "status must be one of"),
        (dict(attack=128), "attack must be text"),
        (dict(vinager=10), "key vinager is not"),
        (dict(hash=None), "has no hash"),
        (dict(name='mine "2"'), "letters, digits and hyphens"),
        (dict(name="mine-{size}"), "letters, digits and hyphens"),
    ],
)
def test_a_bad_row_is_named_with_its_cause(read, changes, cause):
    with pytest.raises(BadInput, match=f"table.toml: row 2.*mine.*{cause}"):
        read(text(name="first") + text(**changes))


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (text() + text(name=None), "row 2: it has no name"),
        (text(name="a-b") + text(name="A_B"), "row 1 already has the name A_B"),
        (text().replace("[[set]]", "[set]"), r"start with \[\[set\]\]"),
        (text() + text(name="b").replace("[[set]]", "[[sets]]"), "nothing else"),
        ("", "must hold rows"),
        (text().replace('"uov"', "uov"), "not TOML.*line 3"),
    ],
)
def test_a_bad_table_is_named(read, source, cause):
    with pytest.raises(BadInput, match=cause):
        read(source)


def test_letter_case_and_encoding_change_nothing(read):
    loud = text(family="UOV", field="GF256", hash="SHAKE256", status="Toy", variants=["PKC"])
    assert read(loud.replace("oil", "Oil"), "utf-16") == read(text(variants=["pkc"]))


@pytest.mark.parametrize(
    "changes",
    [
        dict(field="gf16-tower", variants=["pkc-skc"]),
        dict(format="rainbow", hash="sha384"),
        dict(family="mqsign", variants=["rro"], hash="sha256"),
        dict(family="mqsign", variants=["rrm"], hash="sha512"),
        RAINBOW | dict(variants=["compressed"]),
        CIRCULANT | dict(minus=3),
    ],
)
def test_unusual_rows_that_work_are_taken(read, changes):
    from oilproof.drbg import Drbg
    from oilproof.spec import Specification

    (scheme,) = read(text(**changes))
    spec, rng = Specification(scheme), Drbg(bytes(48))
    pk, sk = spec.keygen(rng)
    assert (len(pk), len(sk)) == (scheme.public_key_bytes, scheme.secret_key_bytes)
    assert spec.verify(pk, b"m", spec.sign(sk, b"m", rng))
