"""JSON vector files in Wycheproof's shape: putting one together, and reading one back."""

import hashlib
import json
import re
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Any

from oilproof import files
from oilproof.errors import BadInput
from oilproof.vectors.flags import FLAGS

# A document, a group or a test: the schema says which keys each has.
Json = dict[str, Any]

FORMAT_VERSION = 1
SCHEMA = Path(__file__).with_name(f"oilproof_vectors_v{FORMAT_VERSION}.json")
MAX_MESSAGE = 2**24

# A key of at most this many bytes is always written out.
_SMALL_KEY = 1024
_MOST_PROBLEMS = 100
_PROSE = ("algorithm", "schema", "header", "notes", "type", "comment", "flags", "rejection")
_WORDS = ("result", "solver")


def test(comment: str, flags: Sequence[str], result: str = "valid", **values: object) -> Json:
    """One test, not yet numbered. Bytes become hex, and a value of None is left out."""
    given = {
        name: value.hex() if isinstance(value, bytes) else value
        for name, value in values.items()
        if value is not None
    }
    return {"tcId": 0, "comment": comment, "flags": list(flags), **given, "result": result}


def key(seed: bytes, pk: bytes, sk: bytes, full: bool = False) -> Json:
    """A key pair as its seed and digests; each key that is small, or wanted in full, as well."""
    entry = {"seed": seed.hex()}
    for name, data in (("pk", pk), ("sk", sk)):
        entry[f"{name}Sha256"] = hashlib.sha256(data).hexdigest()
        if full or len(data) <= _SMALL_KEY:
            entry[name] = data.hex()
    return entry


def options(solver: str, precompute: bool) -> Json:
    """The keys of a test that say how to sign. The defaults are left out."""
    return ({} if solver == "gauss" else {"solver": solver}) | (
        {"precompute": True} if precompute else {}
    )


def assemble(
    algorithm: str, header: Sequence[str], groups: Iterable[Json], seed: bytes | None = None
) -> Json:
    """A document of these groups, with its tests numbered and its flags explained."""
    numbered, count = [], 0
    for group in groups:
        tests = [{**test, "tcId": count + i} for i, test in enumerate(group["tests"], start=1)]
        numbered.append({**group, "tests": tests})
        count += len(tests)
    used = {flag for group in numbered for test in group["tests"] for flag in test["flags"]}
    return {
        "algorithm": algorithm,
        "schema": SCHEMA.name,
        "formatVersion": FORMAT_VERSION,
        **({"generatorSeed": seed.hex()} if seed else {}),
        "numberOfTests": count,
        "header": list(header),
        "notes": {
            flag: {"bugType": kind, "description": text}
            for flag, (kind, text) in FLAGS.items()
            if flag in used
        },
        "testGroups": numbered,
    }


def text(document: Json) -> str:
    """The file: indented, but with each test on one line unless it holds inner values."""
    return _indented(document, "") + "\n"


def _indented(value: Any, margin: str) -> str:
    inner = margin + " "
    if isinstance(value, list) and value:
        return "[\n" + ",\n".join(inner + _indented(v, inner) for v in value) + f"\n{margin}]"
    if isinstance(value, dict) and ("tcId" not in value or value.keys() & {"tries", "matrix"}):
        lines = (f"{inner}{json.dumps(k)}: {_indented(v, inner)}" for k, v in value.items())
        return "{\n" + ",\n".join(lines) + f"\n{margin}}}"
    return json.dumps(value)


def parse(source: str) -> Json:
    """The document in this text, checked against the schema, with its hex in lower case."""
    from jsonschema.exceptions import best_match

    # A JSON string holds no line break, so a line that starts a comment is outside every string.
    bare = re.sub(r"^[^\S\n]*(?:#|//).*", "", source, flags=re.MULTILINE)
    document = files.parse_json(bare, object_pairs_hook=_object)
    version = document.get("formatVersion") if isinstance(document, dict) else None
    if version is None:
        raise BadInput("not a vector file: it has no formatVersion")
    if version != FORMAT_VERSION:
        raise BadInput(f"formatVersion is {version!a:.20}, but this program reads {FORMAT_VERSION}")
    try:
        problem = best_match(islice(_validator().iter_errors(document), _MOST_PROBLEMS))
    except RecursionError:
        raise BadInput("the JSON is nested too deeply") from None
    if problem:
        reason = problem.message if len(problem.message) < 120 else f"bad {problem.validator}"
        raise BadInput(f"{problem.json_path} does not fit the schema: {reason}")
    count = sum(len(group["tests"]) for group in document["testGroups"])
    if count != document["numberOfTests"]:
        raise BadInput(f"numberOfTests is {document['numberOfTests']}, but there are {count}")
    cleaned: Json = _clean(document, "$")
    return cleaned


def place(test: Json) -> str:
    """How a report names a test."""
    return f"tcId {test['tcId']} ({test['comment'][:100]})"


def message(test: Json) -> bytes:
    """The message of a test."""
    unit, times = bytes.fromhex(test["msg"]), int(test.get("msgRepeat", 1))
    if len(unit) * times > MAX_MESSAGE:
        raise BadInput(f"the message exceeds {MAX_MESSAGE} bytes")
    return unit * times


def patch(old: bytes, new: bytes) -> list[Json]:
    """The parts to overwrite in one key to get another of the same length."""
    changed = (int.from_bytes(old, "big") ^ int.from_bytes(new, "big")).to_bytes(len(old), "big")
    return [
        {"offset": run.start(), "bytes": new[run.start() : run.end()].hex()}
        for run in re.finditer(rb"[^\0](?:\0{0,16}[^\0])*", changed)
    ]


def patched(data: bytes, patch: Sequence[Json]) -> bytes:
    """A key with some parts overwritten."""
    if not patch:
        return data
    changed = bytearray(data)
    for part in patch:
        start, length = part["offset"], part.get("zeros") or len(part["bytes"]) // 2
        if start + length > len(data):
            raise BadInput(f"a patch at offset {start} runs past a key of {len(data)} bytes")
        new = bytes.fromhex(part["bytes"]) if "bytes" in part else bytes(length)
        changed[start : start + length] = new
    return bytes(changed)


@cache
def _validator() -> Any:
    from jsonschema import Draft202012Validator

    return Draft202012Validator(json.loads(SCHEMA.read_bytes()))


def _object(pairs: list[tuple[str, Any]]) -> Json:
    """An object, with each of its fixed words in lower case.

    The last of two equal keys would hide the first from every check.
    """
    found: Json = {}
    for name, value in pairs:
        if name in found:
            raise ValueError(f"the key {name[:40]!a} is repeated")
        is_word = name in _WORDS and isinstance(value, str)
        found[name] = value.strip().lower() if is_word else value
    return found


def _clean(value: Any, path: str) -> Any:
    """Every string outside the prose is hex, and every number whole."""
    if isinstance(value, dict):
        return {
            name: item if name in _PROSE + _WORDS else _clean(item, f"{path}.{name}")
            for name, item in value.items()
        }
    if isinstance(value, list):
        return [_clean(item, f"{path}[{i}]") for i, item in enumerate(value)]
    if isinstance(value, str):
        try:
            return bytes.fromhex(value).hex()
        except ValueError:
            raise BadInput(f"{path} is not whole bytes in hex") from None
    return int(value) if isinstance(value, float) else value
