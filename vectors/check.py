"""Checking a .rsp or JSON file from anywhere: find its set, then its first difference."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from typing import TextIO

from oilproof import files, parameters
from oilproof.errors import BadInput, SigningFailed, Unsupported, located
from oilproof.parameters import Scheme
from oilproof.vectors import document, rsp
from oilproof.vectors.difference import Differs, expect, expect_fields
from oilproof.vectors.document import Json
from oilproof.vectors.interface import Implementation
from oilproof.vectors.runner import OPERATIONS, Runner

MAX_JSON = 128 * 2**20

Factory = Callable[[Scheme], Implementation]


@dataclass(frozen=True)
class Difference:
    record: str
    field: str
    detail: str


@dataclass(frozen=True)
class Result:
    """`checked` records agreed; the difference, if any, is in the next one.

    `repeated` names each `count` or `tcId` that came more than once, as after a careless merge.
    """

    algorithm: str
    checked: int
    difference: Difference | None = None
    repeated: tuple[str, ...] = ()


def check(
    path: Path,
    factory: Factory,
    scheme: Scheme | None = None,
    step: Callable[[], None] = lambda: None,
) -> Result:
    """Check a file with the implementation that `factory` gives for its set."""
    with files.reading(path) as stream:
        try:
            lines = rsp.lines(text := files.decoded(stream))
            header, first = rsp.opening(lines)
            if first[1].startswith(("{", "[")):
                vectors = _rest_of_json(first, text)
                numbers = (t["tcId"] for group in vectors["testGroups"] for t in group["tests"])
                result = _check_json(vectors, factory, scheme, step)
                return replace(result, repeated=_repeated("tcId", numbers))
            return _check_rsp(header, rsp.records(chain([first], lines)), factory, scheme, step)
        except BadInput as error:
            raise BadInput(f"{path}: {error}") from None


def load(path: Path) -> Json:
    """The document in a JSON vector file."""
    source = files.read_text(path, MAX_JSON)
    with located(str(path)):
        return document.parse(source)


def _repeated(name: str, numbers: Iterable[int]) -> tuple[str, ...]:
    return tuple(f"{name} = {number}" for number, times in Counter(numbers).items() if times > 1)


def _rest_of_json(first: rsp.Line, text: TextIO) -> Json:
    rest = text.read(MAX_JSON + 1)
    if len(rest) > MAX_JSON:
        raise BadInput(f"a JSON file may have at most {MAX_JSON} characters")
    return document.parse("\n" * (first[0] - 1) + first[1] + "\n" + rest)


def _check_json(
    vectors: Json, factory: Factory, scheme: Scheme | None, step: Callable[[], None]
) -> Result:
    name, checked = vectors["algorithm"].strip().lower(), 0
    kinds = {group["type"] for group in vectors["testGroups"]}
    if not kinds & {*OPERATIONS, "Trace"}:
        return _check_kernels(vectors, scheme.field if scheme else name, step)
    if not kinds <= {*OPERATIONS, "Trace"}:
        raise BadInput("kernel vectors belong in a file of their own, whose algorithm is a field")
    scheme = scheme or parameters.find(name)
    for outcome in Runner(factory(scheme)).run(vectors):
        if outcome.status == "skipped":
            raise Unsupported(f"{document.place(outcome.test)}: {outcome.detail}")
        # Whatever another signer may do in an acceptable case, the file holds our signature.
        if outcome.status != "passed":
            difference = Difference(document.place(outcome.test), outcome.field, outcome.detail)
            return Result(scheme.name, checked, difference)
        checked += 1
        step()
    return Result(scheme.name, checked)


def _check_kernels(vectors: Json, field: str, step: Callable[[], None]) -> Result:
    from oilproof.vectors import kernels

    checked = 0
    for group in vectors["testGroups"]:
        for test in group["tests"]:
            try:
                expect_fields(test, kernels.recompute(field, group["type"], test))
            except Differs as error:
                return Result(
                    field, checked, Difference(document.place(test), error.field, error.detail)
                )
            checked += 1
            step()
    return Result(field, checked)


def _check_rsp(
    header: Sequence[str],
    records: Iterator[rsp.Record],
    factory: Factory,
    scheme: Scheme | None,
    step: Callable[[], None],
) -> Result:
    impl, difference, counts = None, None, []
    for record in records:
        impl = impl or (factory(scheme) if scheme else _recognise(header, record, factory))
        if found := _differences(impl, record):
            difference = Difference(f"count = {record.count}", found[0].field, found[0].detail)
            break
        counts.append(record.count)
        step()
    if impl is None:
        raise BadInput("the file holds no record")
    return Result(impl.scheme.name, len(counts), difference, _repeated("count", counts))


def _differences(impl: Implementation, record: rsp.Record) -> list[Differs]:
    try:
        ours = rsp.answer(impl, rsp.Request(record.count, record.seed, record.msg))
    except SigningFailed as error:
        return [Differs("sm", f"signing failed: {error}")]
    found = []
    for name in rsp.FIELDS:
        try:
            expect(name, getattr(record, name), getattr(ours, name))
        except Differs as error:
            found.append(error)
    if not found and not impl.verify(record.pk, record.msg, record.sm[record.mlen :]):
        found.append(Differs("sm", "the verifier rejects it"))
    return found


def _recognise(header: Sequence[str], first: rsp.Record, factory: Factory) -> Implementation:
    """By the header, then by the sizes, and among sets that share both, by the first record."""
    titles = {_squeezed(line) for line in header}
    sets = parameters.schemes()
    named = [s for s in sets if titles & {_squeezed(s.algname), _squeezed(s.name)}]
    sizes = len(first.pk), len(first.sk)
    fitting = [s for s in named or sets if (s.public_key_bytes, s.secret_key_bytes) == sizes]
    # Two names for the same bytes, such as UOV's Is in both rounds, count once.
    distinct = {replace(s, name="", status="", attack=""): s for s in reversed(fitting or named)}
    impls = [factory(s) for s in reversed(distinct.values())]
    if not impls:
        raise BadInput("neither the header nor the key sizes are those of a set: give --scheme")
    if len(impls) == 1:
        return impls[0]
    scores = [len(_differences(impl, first)) for impl in impls]
    if scores.count(min(scores)) > 1:
        names = " or ".join(impl.scheme.name for impl in impls)
        raise BadInput(f"this could be {names}, and its first record fits none: give --scheme")
    return impls[scores.index(min(scores))]


def _squeezed(name: str) -> str:
    return "".join(name.split()).lower()
