"""SAW's proofs that the C kernels, as LLVM bitcode, equal their Cryptol. See docs/saw.md."""

from oilproof.proofs.saw.prover import plan

__all__ = ["plan"]
