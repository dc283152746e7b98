"""A program that loads a library and prints what is then in memory, for loaded.py.

It reads the library's path, the mode, and the size, exports and imports to look at as JSON. It
imports nothing of the project. Addresses in the answer count from the library's base.
"""

import ctypes
import json
import os
import sys
from pathlib import Path

_RTLD_DI_LINKMAP = 2


def main() -> None:
    request = json.load(sys.stdin)
    # The library's constructors may print.
    answer = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    # ctypes itself always binds every import at once.
    loader, system = ctypes.CDLL(None), ctypes.CDLL("libcrypto.so.3")  # It brings the C library.
    dlopen, dlerror, link_map = loader.dlopen, loader.dlerror, ctypes.POINTER(ctypes.c_size_t)()
    dlopen.restype, dlerror.restype = ctypes.c_void_p, ctypes.c_char_p
    if not (handle := dlopen(os.fsencode(request["library"]), request["mode"])):
        sys.exit(os.fsdecode(dlerror()).removeprefix(f"{request['library']}: "))
    library = ctypes.CDLL(request["library"], handle=handle)
    loader.dlinfo(ctypes.c_void_p(handle), _RTLD_DI_LINKMAP, ctypes.byref(link_map))
    base = link_map[0]

    def addresses(source: ctypes.CDLL, names: list[str]) -> dict[str, int]:
        found = {name: getattr(source, name) for name in names if hasattr(source, name)}
        return {n: (ctypes.cast(f, ctypes.c_void_p).value or 0) - base for n, f in found.items()}

    areas = []
    for line in Path("/proc/self/maps").read_bytes().splitlines():
        span, rights = line.decode("latin-1").split()[:2]
        start, end = (int(each, 16) - base for each in span.split("-"))
        start, end = max(start, 0), min(end, request["size"])
        if start < end and rights[0] == "r":
            areas.append((start, rights, ctypes.string_at(base + start, end - start).hex()))
    exports, imports = addresses(library, request["exports"]), addresses(system, request["imports"])
    with answer:
        json.dump({"base": base, "areas": areas, "exports": exports, "imports": imports}, answer)
    os._exit(0)


if __name__ == "__main__":
    main()
