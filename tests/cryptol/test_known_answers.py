"""The schemes' Cryptol, with its own hashes and AES, gives the official bytes of real sets."""

import hashlib
import json
from pathlib import Path

import pytest

from oilproof.equivalence import implementation
from oilproof.vectors.rsp import answer, requests

KNOWN = json.loads((Path(__file__).parents[1] / "known_answers.json").read_text())["schemes"]

MORE = ["uov-r2-Ip-pkc-skc", "uov-r3-Is-classic", "uov-slk-I"]
MORE += ["rainbow-I-classic", "rainbow-I-compressed", "mqsign-rr-1"]


@pytest.mark.parametrize(
    "name", ["mqsign-lr-1", *(pytest.param(name, marks=pytest.mark.sweep) for name in MORE)]
)
def test_first_record(name):
    cryptol, request = implementation(name, "cryptol"), next(requests(1))
    record = answer(cryptol, request)
    if name in KNOWN:
        assert hashlib.sha256(record.text().encode()).hexdigest() == KNOWN[name]["nistkat_sha256"]
    else:
        assert name == "uov-slk-I", "only the paper's sets have no official answers"
        assert record == answer(implementation(name), request)
    assert cryptol.verify(record.pk, record.msg, record.sm[record.mlen :])
