"""A program that makes the calls of one contract on the real CPU, for evidence.py.

It reads the library, the calls and the buffers as JSON, and prints what the first call returns and
the buffers afterwards. Each buffer lies in pages of its own, between two that cannot be touched. It
imports nothing of the project.
"""

import ctypes
import json
import mmap
import os
import resource
import sys


def main() -> None:
    request, answer = json.load(sys.stdin), os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    # A handle of the loader is its link map, which starts with the library's base.
    base = ctypes.c_size_t.from_address(ctypes.CDLL(request["library"])._handle).value
    areas, places = [], {}
    for name, (digits, offset, room) in request["buffers"].items():
        areas.append(area := mmap.mmap(-1, room + 2 * mmap.PAGESIZE))
        start, data = ctypes.addressof(ctypes.c_char.from_buffer(area)), bytes.fromhex(digits)
        for guard in (start, start + mmap.PAGESIZE + room):
            ctypes.CDLL(None).mprotect(ctypes.c_void_p(guard), mmap.PAGESIZE, 0)
        places[name] = start + mmap.PAGESIZE + offset, len(data)
        ctypes.memmove(places[name][0], data, len(data))
    returned = []
    for address, arguments in request["calls"]:
        function = ctypes.CFUNCTYPE(ctypes.c_uint64, *[ctypes.c_uint64] * len(arguments))
        values = [places[each][0] if isinstance(each, str) else each for each in arguments]
        returned.append(function(base + address)(*values))
    with answer:
        json.dump([returned[0], {n: ctypes.string_at(*p).hex() for n, p in places.items()}], answer)
    os._exit(0)


if __name__ == "__main__":
    main()
