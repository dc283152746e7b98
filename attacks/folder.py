"""The folder that `oilproof attack` writes, and how it tells its own files from a user's.

`pk`, `msg` and `sig` are everyday names, and their contents have no header. So the two JSON files
list the digests of what was written with them.
"""

import json
from collections.abc import Collection
from contextlib import suppress
from hashlib import file_digest, sha256
from pathlib import Path
from typing import TYPE_CHECKING, Any

from oilproof import files, outputs
from oilproof.attacks import documents
from oilproof.errors import BadInput, OilproofError
from oilproof.kinds import Kind
from oilproof.parameters import find
from oilproof.streams import is_stream

if TYPE_CHECKING:
    from oilproof.attacks.demonstration import Outcome

NAMES = ("pk", "transcript", "recovered-key", "msg", "sig")

# A transcript that gives the key is as secret as the key.
_SECRETS = {"transcript": documents.TRANSCRIPT, "recovered-key": documents.KEY}
_DIGESTS = "written_with"


class Folder:
    """Making one checks every file that would be replaced. Those in `kept` are left as they are."""

    def __init__(self, path: Path, kept: Collection[str] = (), force: bool = False) -> None:
        outputs.check_folder(path)
        self.path = path
        self._outputs = {
            name: outputs.Output(
                path / name, Kind("result of an attack", _is_ours, name in _SECRETS), force
            )
            for name in NAMES
            if name not in kept
        }

    def holds_success(self) -> bool:
        return any((self.path / name).exists() for name in ("recovered-key", "sig"))

    def write(self, outcome: "Outcome") -> None:
        """All five files after a success, and else the first two."""
        raw, texts = {"pk": outcome.pk}, {"transcript": outcome.transcript.dumps()}
        if outcome.key and outcome.signature:
            raw |= {"msg": outcome.message, "sig": outcome.signature}
            texts["recovered-key"] = outcome.key.dumps()
        digests = {name: sha256(raw[name]).hexdigest() for name in raw if name in self._outputs}
        contents = raw | {
            name: (json.dumps(json.loads(text) | {_DIGESTS: digests}, indent=1) + "\n").encode()
            for name, text in texts.items()
        }
        outputs.make_folder(self.path)
        outputs.write_together(
            {output: contents[name] for name, output in self._outputs.items() if name in contents}
        )


def _is_ours(path: Path) -> bool:
    found = {name: _document(path.with_name(name)) for name in _SECRETS}
    listing = {name: d[_DIGESTS] for name, d in found.items() if isinstance(d.get(_DIGESTS), dict)}
    if path.name in _SECRETS:
        # Only an attack makes a recovered key, but a transcript may be someone's measurements.
        plain = path.name in listing or path.name == "recovered-key"
        return bool(found[path.name]) and (plain or _belong_together(path.parent, found))
    if not any(path.name in digests for digests in listing.values()):
        return "transcript" not in listing and _belong_together(path.parent, found)
    with files.reading(path) as stream:
        digest = file_digest(stream, sha256).hexdigest()
    return any(digests.get(path.name) == digest for digests in listing.values())


def _document(path: Path) -> dict[str, Any]:
    if not is_stream(path):
        with suppress(OilproofError):
            return documents.read(path, _SECRETS[path.name])[1]
    return {}


def _belong_together(folder: Path, found: dict[str, dict[str, Any]]) -> bool:
    """A folder without digests is known by the layout of its JSON, and by a valid signature."""
    from oilproof.attacks.forgery import accepted

    transcript, key = found["transcript"], found["recovered-key"]

    def read(name: str) -> bytes:
        if is_stream(folder / name):
            raise BadInput(f"{name} is not a file")
        return files.read_bytes(folder / name, documents.MOST_BYTES)

    with suppress(OilproofError, LookupError, TypeError):
        scheme = find(transcript["scheme"])
        if read("transcript") != (json.dumps(transcript, indent=1) + "\n").encode():
            return False
        if key:
            return _DIGESTS not in key and accepted(scheme, read("pk"), read("msg"), read("sig"))
        signature = documents.unhex(transcript["records"][0]["signature"], "record 1")
        alone = not any((folder / name).exists() for name in ("msg", "sig"))
        return alone and accepted(scheme, read("pk"), b"message 0", signature)
    return False
