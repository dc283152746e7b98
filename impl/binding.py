"""Loads the library through its own header, and turns Python values into its arguments."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any, BinaryIO

from cffi import FFI

from oilproof import tools
from oilproof.backends import BACKENDS
from oilproof.drbg import Random
from oilproof.errors import BadInput, MissingTool, OilproofError, SigningFailed, Unsupported
from oilproof.libraries import check_loadable
from oilproof.secret_keys import DamagedKey

FOLDER = Path(__file__).resolve().parent

# A file object is read to its end in pieces, so a message may be of any length.
Message = bytes | bytearray | memoryview | BinaryIO
_PIECE_BYTES = 1 << 20


class NativeError(OilproofError):
    """The library failed for a cause that has no class of its own. `status` is its name in C."""

    status = ""


_ERRORS: dict[str, type[OilproofError]] = {
    "OILPROOF_BAD_ARGUMENT": BadInput,
    "OILPROOF_BAD_KEY_LENGTH": BadInput,
    "OILPROOF_BAD_KEY": DamagedKey,
    "OILPROOF_UNSUPPORTED_BACKEND": Unsupported,
    "OILPROOF_UNSUPPORTED_SOLVER": Unsupported,
    "OILPROOF_UNSUPPORTED_OPERATION": Unsupported,
    "OILPROOF_SIGNING_FAILED": SigningFailed,
}


def _declarations() -> str:
    header = (FOLDER / "include" / "oilproof.h").read_text()
    wanted = header.split("from here ... */")[1].split("/* ... to here.")[0]
    return wanted.replace("OILPROOF_CHECKED", "")


ffi: Any = FFI()
ffi.cdef(_declarations())


def library_path() -> Path:
    """The installed build of the library."""
    return FOLDER / "lib" / "liboilproof.so"


def is_built() -> bool:
    """Whether the installed build exists. An installation with no C compiler has none."""
    return library_path().exists()


def require_built() -> Path:
    """The installed build, or an error that says how to get one."""
    if is_built():
        return library_path()
    remedy = "install gcc, make and OpenSSL's headers, and then install oilproof again"
    if tools.checkout():
        remedy = "run `make setup`"
    raise MissingTool(f"this needs the C library, which is not built: {remedy}")


def load(library: str | Path | None = None) -> Any:
    """This build of the library, or the installed one."""
    return _load(Path(library or require_built()).absolute())


@cache
def _load(path: Path) -> Any:
    if path != library_path():
        check_loadable(path)
    try:
        lib = ffi.dlopen(str(path), os.RTLD_NOW | os.RTLD_LOCAL)
    except OSError as error:
        cause = str(error).split(".  Additionally")[0].rsplit(": ", 1)[-1]
        raise BadInput(f"cannot load {path}: {cause}") from None
    if not hasattr(lib, "oilproof_find"):
        raise BadInput(f"{path} is not a build of oilproof's library")
    return lib


def backends(library: str | Path | None = None) -> tuple[str, ...]:
    """The back ends that this CPU can run, the fastest last."""
    lib = load(library)
    return tuple(row.name for row in BACKENDS.values() if lib.oilproof_has_backend(row.number))


def check(lib: Any, status: int) -> None:
    """Raise the error of a status other than success."""
    if status == lib.OILPROOF_OK:
        return
    name = ffi.string(ffi.cast("oilproof_status", status))
    error = _ERRORS.get(name, NativeError)(ffi.string(lib.oilproof_describe(status)).decode())
    if isinstance(error, NativeError):
        error.status = name
    raise error


def borrowed(data: bytes | bytearray | memoryview) -> Any:
    """A pointer to these bytes, with no copy. Its `len` is their number."""
    return ffi.from_buffer("uint8_t[]", data)


@contextmanager
def output(lib: Any, length: int) -> Iterator[Any]:
    """Room for a result, which is wiped afterwards."""
    room = ffi.new("uint8_t[]", length)
    try:
        yield room
    finally:
        lib.oilproof_wipe(room, length)


@contextmanager
def generator(rng: Random | None) -> Iterator[Any]:
    """`rng` as an oilproof_random. What it raises stops the operation, and is raised here."""
    if rng is None:
        yield ffi.NULL
        return
    raised: list[BaseException] = []

    def draw(_state: Any, out: Any, length: int) -> int:
        try:
            drawn = rng(length)
            if len(drawn) != length:
                raise BadInput(f"the generator gave {len(drawn)} bytes when asked for {length}")
            ffi.memmove(out, drawn, length)
        except BaseException as error:
            raised.append(error)
            return 1
        return 0

    callback = ffi.callback("int(void *, uint8_t *, size_t)", draw, error=1)
    try:
        yield ffi.new("oilproof_random *", {"draw": callback})
    except NativeError:
        if raised:
            raise raised[0] from None
        raise


@contextmanager
def absorbed(lib: Any, scheme: Any, message: Message) -> Iterator[Any]:
    """`message` as an oilproof_message."""
    if isinstance(message, bytes | bytearray | memoryview):
        data = borrowed(message)
        yield ffi.new("oilproof_message *", {"bytes": data, "length": len(data)})
        return
    if not hasattr(message, "read"):
        raise BadInput(f"a message is bytes or a binary file, not {type(message).__name__}")
    streamed = ffi.new("oilproof_message *")
    check(lib, lib.oilproof_message_start(streamed, scheme))
    try:
        while (piece := message.read(_PIECE_BYTES)) != b"":
            if not isinstance(piece, bytes):
                raise BadInput("a message file must be open in binary, blocking mode")
            check(lib, lib.oilproof_message_add(streamed, piece, len(piece)))
        yield streamed
    finally:
        lib.oilproof_message_end(streamed)
