"""The binary prover on whole operations: the exported functions equal the schemes' Cryptol.

docs/whole.md explains the method, and docs/soundness.md what it trusts.
"""

OPERATIONS = ("keygen", "sign", "verify", "verify_many", "pool_fill", "pool_sign")
