"""Holds the prover's reading of a library to the real loader, in a child process (probe.py).

Every byte, pointer and address that a proof can rest on must be the same there, once the library's
constructors have run. So a quirk of the loader that mapping.py does not know cannot pass unseen.
"""

import json
import os
import platform
import signal
import subprocess
import sys
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from oilproof import files
from oilproof.errors import BadInput
from oilproof.proofs.binary.image import Image
from oilproof.proofs.binary.libc import IMPORTS
from oilproof.proofs.binary.memory import WORD

_SECONDS = 60


def possible() -> bool:
    """Whether this machine's loader takes the libraries that the prover reads."""
    return (platform.system(), platform.machine()) == ("Linux", "x86_64")


def check(image: Image, imports: Collection[str] = IMPORTS) -> None:
    """Refuses a library that, once loaded, is not what the prover read.

    Each of the `imports` must be the function of the system's C library or libcrypto.
    """
    for mode in (os.RTLD_NOW, os.RTLD_LAZY):
        seen = _probe(image, mode, imports)
        if difference := next(_differences(image, seen, imports, mode == os.RTLD_LAZY), None):
            raise BadInput(f"{image.path} does not load as its file reads: {difference}")


def _probe(image: Image, mode: int, imports: Collection[str]) -> Any:
    request = {
        "library": str(image.path.absolute()),
        "mode": mode,
        "size": len(image.cells),
        "exports": list(image.symbols),
        "imports": list(imports),
    }
    command = [sys.executable, "-I", str(Path(__file__).with_name("probe.py"))]
    try:
        done = subprocess.run(
            command, input=json.dumps(request).encode(), capture_output=True, timeout=_SECONDS
        )
    except subprocess.TimeoutExpired:
        cause = f"it is still loading after {_SECONDS} s"
    else:
        if done.returncode == 0 and done.stdout:
            return json.loads(done.stdout)
        said = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        killed = signal.strsignal(-done.returncode) if done.returncode < 0 else ""
        cause = killed or files.printable(said, 300) or "it ends the process"
    raise BadInput(f"{image.path} cannot be loaded, to compare it with what is proved: {cause}")


def _differences(image: Image, seen: Any, imports: Collection[str], lazy: bool) -> Iterator[str]:
    for name, address in image.symbols.items():
        if seen["exports"].get(name) != address:
            yield f"the loader does not find {name[:80]} where the symbol table puts it"
    # Memory that cannot be read holds 256, which is no byte.
    memory = np.full(len(image.cells), 256)
    writable, executable = np.zeros((2, len(memory)), bool)
    for start, rights, digits in seen["areas"]:
        span = slice(start, start + len(digits) // 2)
        memory[span] = np.frombuffer(bytes.fromhex(digits), np.uint8)
        writable[span], executable[span] = "w" in rights, "x" in rights
    for segment in image.mapping.segments:
        span = slice(segment.start, segment.end)
        faults = {"cannot be read": memory[span] > 255}
        constant = image.cells[span] >= 0
        faults["differs"] = constant & (memory[span] != image.cells[span])
        faults["is writable"] = constant & writable[span]
        if not segment.writable:
            faults["is not executable"] = segment.executable & ~executable[span]
        for fault, places in faults.items():
            if places.any():
                yield f"the byte at {_place(image, segment.start + int(places.argmax()))} {fault}"
    for at, target in image.pointers.items():
        # A call of any other import stops the proof, wherever it leads.
        if isinstance(target, int) or target in imports:
            due = target if isinstance(target, int) else seen["imports"].get(target, 0)
            # Until its first call, a lazy slot leads to the stub that mapping.py has read.
            stub = [image.mapping.word(at)] if lazy and at in image.mapping.stubs else []
            allowed = ((seen["base"] + each & WORD).to_bytes(8, "little") for each in (due, *stub))
            if memory[at : at + 8].tolist() not in map(list, allowed):
                to = f"the system's {target}" if isinstance(target, str) else _place(image, due)
                yield f"the pointer at {at:#x} does not lead to {to}"
            if writable[at : at + 8].any() and at not in image.mapping.slots:
                yield f"the pointer at {at:#x} is writable"


def _place(image: Image, address: int) -> str:
    name, start = image.function(address)
    return f"{name[:80]}+{address - start:#x}" if name else f"{address:#x}"
