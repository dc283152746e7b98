"""A whole adapter for a library that only verifies. Put your own code in place of `mine`."""

import json
import sys

from oilproof.native import Native

held = json.loads(input())
mine = Native(held["scheme"])
print(json.dumps({"protocol": 1, "operations": ["verify"]}), flush=True)
for line in sys.stdin:
    held |= json.loads(line)  # A request leaves out a key that has not changed.
    pk, msg, sig = (bytes.fromhex(held[name]) for name in ("pk", "msg", "sig"))
    print(json.dumps({"valid": mine.verify(pk, msg, sig)}), flush=True)
