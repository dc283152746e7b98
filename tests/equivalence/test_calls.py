"""The kernel calls that the library really makes are exactly the contracts listed for each set.

The scheme code reaches arithmetic through one table of pointers. Here a private copy of the library
gets a table whose entries note each call and pass it on.
"""

import ctypes
import mmap
import shutil
from contextlib import contextmanager

import pytest
from elftools.elf.elffile import ELFFile

from oilproof.drbg import Drbg
from oilproof.equivalence.kernel_native import protect
from oilproof.native import Native
from oilproof.parameters import find, schemes
from oilproof.proofs.contracts import KERNELS, calls, contract

# No kernel has more arguments than there are registers for them.
KERNEL = ctypes.CFUNCTYPE(ctypes.c_uint8, *[ctypes.c_void_p] * 6)


@pytest.fixture(scope="module")
def copy(library, tmp_path_factory):
    return shutil.copy(library, tmp_path_factory.mktemp("recorded") / "liboilproof.so")


@contextmanager
def recording(path, backend):
    """Yield the set of (kernel, sizes) that the scheme code calls."""
    loaded, seen, kept = ctypes.CDLL(str(path)), set(), []
    names = {
        ctypes.cast(getattr(loaded, symbol), ctypes.c_void_p).value: kernel
        for kernel in KERNELS
        if hasattr(loaded, symbol := f"oilproof_{backend}_{kernel}")
    }
    table = (ctypes.c_void_p * table_length(path, backend)).in_dll(
        loaded, f"oilproof_{backend}_kernels"
    )
    original = list(table)
    assert set(original) <= set(names), "the table holds a function that has no contract"

    def recorder(address):
        def call(sizes, *buffers):
            struct = ctypes.c_size_t * len(KERNELS[names[address]].members)
            seen.add((names[address], tuple(struct.from_address(sizes))))
            return KERNEL(address)(sizes, *buffers)

        kept.append(KERNEL(call))
        return ctypes.cast(kept[-1], ctypes.c_void_p).value

    protect(ctypes.addressof(table), ctypes.sizeof(table), mmap.PROT_READ | mmap.PROT_WRITE)
    table[:] = [recorder(address) for address in original]
    try:
        yield seen
    finally:
        table[:] = original


def table_length(path, backend):
    with open(path, "rb") as stream:
        symbols = ELFFile(stream).get_section_by_name(".dynsym")
        return symbols.get_symbol_by_name(f"oilproof_{backend}_kernels")[0]["st_size"] // 8


def use_everything(native):
    scheme, rng = native.scheme, Drbg(bytes(48))
    pk, sk = native.keygen(rng)
    native.check_secret_key(sk)
    signed = [
        (b"", native.sign(sk, b"", rng, solver, precompute))
        for solver in scheme.solvers
        for precompute in (False, True)
    ]
    assert native.verify(pk, *signed[0]) and all(native.verify_many(pk, signed))
    if scheme.prepared:
        native.prepare_public_key(pk), native.prepare_secret_key(sk)


@pytest.mark.parametrize("name", [scheme.name for scheme in schemes() if scheme.q % 2 == 0])
def test_the_calls_are_the_contracts(copy, backends, name):
    """The scheme code is compiled once, so above level I the fastest back end speaks for all."""
    for backend in backends if find(name).level <= 1 else backends[-1:]:
        with recording(copy, backend) as seen:
            use_everything(Native(name, backend, copy))
        made = {contract(k, backend, sizes, find(name).field).name for k, sizes in seen}
        assert made == {each.name for each in calls(name, [backend])}
