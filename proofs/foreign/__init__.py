"""Proofs about other people's libraries, against the specification, by a file of contracts.

docs/your-library.md explains the file and the method, and docs/soundness.md what it trusts.
"""
