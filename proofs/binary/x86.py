"""The machine with every model of this folder, and the instructions that a back end may use."""

from collections.abc import Iterable, Mapping

from iced_x86 import CpuidFeature

from oilproof.backends import BACKENDS
from oilproof.proofs.binary import aes, control, evex, scalar, vector
from oilproof.proofs.binary.image import Image
from oilproof.proofs.binary.libc import IMPORTS
from oilproof.proofs.binary.machine import Machine, Model
from oilproof.proofs.binary.values import Domain, Stop

# What every machine has. AES and AVX-512 are only in the one for our own vector code.
MODELS = {**scalar.MODELS, **control.MODELS, **vector.MODELS}

_FEATURES = {v: name for name, v in vars(CpuidFeature).items() if isinstance(v, int)}

# What every CPU has that runs the library. Without CET, `endbr64` does nothing.
_BASE = {"INTEL8086", "INTEL186", "INTEL386", "X64", "CMOV", "MULTIBYTENOP", "CET_IBT"}
_BASE |= {"SSE", "SSE2"}
_IMPLIED = {"avx2": {"SSE3", "SSSE3", "SSE4_1", "SSE4_2", "AVX"}}


def machine(image: Image, domain: Domain, more: Mapping[str, Model] | None = None) -> Machine:
    """`more` adds or replaces models, for a domain that can follow other instructions."""
    return Machine(image, domain, {**MODELS, **aes.MODELS, **evex.MODELS, **(more or {})}, IMPORTS)


def check_features(machine: Machine, backend: str, more: Iterable[str] = ()) -> None:
    """The last call must not have used an instruction that faults on some CPU of its back end.

    Its caller has looked for any `more` features.
    """
    needed = (*BACKENDS[backend].features, *more)
    allowed = _BASE.union(*({each.upper(), *_IMPLIED.get(each, ())} for each in needed))
    for feature, address in machine.features().items():
        if (name := _FEATURES[feature]) not in allowed:
            place = machine.image.describe(address)
            raise Stop(f"an instruction of {name}, which {backend} may not assume, in {place}")
