"""NIST's .req and .rsp files: written from any implementation, and read as a stream.

>>> request = next(requests(1))
>>> request.seed[:4].hex(), len(request.msg)
('06155023', 33)
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from typing import TextIO

from oilproof.drbg import DRBG_SEED_BYTES, Drbg
from oilproof.errors import BadInput
from oilproof.vectors.interface import Implementation

FIELDS = ("count", "seed", "mlen", "msg", "pk", "sk", "smlen", "sm")
NUMBERS = ("count", "mlen", "smlen")
NIST_SEED = bytes(range(DRBG_SEED_BYTES))

# The largest key takes 6.5 million hex digits.
MAX_LINE = 32 * 2**20

# A comment, or a header in brackets such as NIST's [L = 32]. A JSON list is neither.
_REMARK = re.compile(r'#|//|\[[^][{}"]+\]\s*($|#|//)')

Line = tuple[int, str]


@dataclass(frozen=True)
class Request:
    """The inputs of one known answer."""

    count: int
    seed: bytes
    msg: bytes


@dataclass(frozen=True)
class Record:
    """One known answer. `sm` is the message and then the signature."""

    count: int
    seed: bytes
    mlen: int
    msg: bytes
    pk: bytes
    sk: bytes
    smlen: int
    sm: bytes

    def text(self) -> str:
        """The eight lines; the SHA-256 of those of record 0 is the usual `nistkat` digest."""
        return "".join(_line(name, getattr(self, name)) for name in FIELDS)


def _line(name: str, value: int | bytes) -> str:
    return f"{name} = {value.hex().upper() if isinstance(value, bytes) else value}\n"


def requests(count: int, seed: bytes = NIST_SEED) -> Iterator[Request]:
    """The seeds and messages that NIST's generator draws."""
    master = Drbg(seed)
    for index in range(count):
        yield Request(index, master(DRBG_SEED_BYTES), master(33 * (index + 1)))


def answer(impl: Implementation, request: Request) -> Record:
    """Make a key pair and sign, with one generator running through both."""
    rng, msg = Drbg(request.seed), request.msg
    pk, sk = impl.keygen(rng)
    sm = msg + impl.sign(sk, msg, rng)
    return Record(request.count, request.seed, len(msg), msg, pk, sk, len(sm), sm)


def request_file(count: int, seed: bytes = NIST_SEED) -> Iterator[str]:
    """The text of a .req file, a record at a time."""
    for request in requests(count, seed):
        given: list[int | bytes] = [request.count, request.seed, len(request.msg), request.msg]
        yield "".join(map(_line, FIELDS, given)) + "pk =\nsk =\nsmlen =\nsm =\n\n"


def response_file(impl: Implementation, count: int, seed: bytes = NIST_SEED) -> Iterator[str]:
    """The text of a .rsp file: the header, then a record at a time."""
    yield f"# {impl.scheme.algname}\n\n"
    for request in requests(count, seed):
        yield answer(impl, request).text() + "\n"


def is_remark(line: str) -> bool:
    """
    >>> [is_remark(line) for line in ("# a note", "[toy-uov]", "[]", '["a"]', "count = 0")]
    [True, True, False, False, False]
    """
    return _REMARK.match(line) is not None


def read(stream: TextIO) -> tuple[list[str], Iterator[Record]]:
    """The comments that open a .rsp file, and its records, which are read as they are needed."""
    numbered = lines(stream)
    header, first = opening(numbered)
    return header, records(chain([first], numbered))


def opening(numbered: Iterator[Line]) -> tuple[list[str], Line]:
    """The comments at the start, and the line that follows them."""
    header: list[str] = []
    for number, line in numbered:
        if not is_remark(line):
            return header, (number, line)
        if len(header) < 100:
            header.append(line.strip("#/[] \t")[:200])
    raise BadInput("the file holds no record")


def lines(stream: TextIO) -> Iterator[Line]:
    """The lines that are not blank, stripped and numbered."""
    for number, line in enumerate(iter(lambda: stream.readline(MAX_LINE + 1), ""), start=1):
        if len(line) > MAX_LINE:
            raise BadInput(f"line {number} is longer than the limit of {MAX_LINE} characters")
        # Joining two files that each start with a byte order mark leaves one inside.
        if line := line.lstrip("\ufeff").strip():
            yield number, line


def records(numbered: Iterable[Line]) -> Iterator[Record]:
    """Each record as soon as it has all eight fields, in any order."""
    texts: dict[str, Line] = {}
    for number, line in numbered:
        if is_remark(line):
            continue
        name, equals, value = line.partition("#")[0].partition("=")
        name = name.strip().lower()
        if not equals or name not in FIELDS:
            raise BadInput(
                f"line {number}: expected NAME = VALUE with a name among {', '.join(FIELDS)}, "
                f"but found {line[:40]!a}"
            )
        if name in texts:
            raise _incomplete(texts, f"line {number} repeats {name}")
        texts[name] = number, "".join(value.split())
        if len(texts) == len(FIELDS):
            yield _record(texts)
            texts = {}
    if texts:
        raise _incomplete(texts, "the file is cut")


def _incomplete(texts: dict[str, Line], cause: str) -> BadInput:
    start = min(number for number, _ in texts.values())
    missing = ", ".join(name for name in FIELDS if name not in texts)
    return BadInput(f"{cause} inside the record that starts on line {start}: it lacks {missing}")


def _record(texts: dict[str, Line]) -> Record:
    if not any(texts[name][1] for name in ("pk", "sk", "sm")):
        raise BadInput(f"line {texts['pk'][0]}: this is a .req file, which holds no answers")
    count, mlen, smlen = (_number(name, *texts[name]) for name in NUMBERS)
    seed, msg, pk, sk, sm = (_hex(name, *texts[name]) for name in FIELDS if name not in NUMBERS)
    if len(seed) != DRBG_SEED_BYTES:
        raise BadInput(
            f"line {texts['seed'][0]}: a seed has {DRBG_SEED_BYTES} bytes, not {len(seed)}"
        )
    # NIST's generator prints an empty string as 00.
    if mlen == 0 and msg == b"\0":
        msg = b""
    return Record(count, seed, mlen, msg, pk, sk, smlen, sm)


def _number(name: str, line: int, text: str) -> int:
    if not (text.isascii() and text.isdigit() and len(text) <= 18):
        raise BadInput(f"line {line}: {name} must be a decimal number, not {text[:20]!a}")
    return int(text)


def _hex(name: str, line: int, text: str) -> bytes:
    try:
        return bytes.fromhex(text)
    except ValueError:
        raise BadInput(f"line {line}: {name} is not whole bytes in hex; is it cut?") from None
