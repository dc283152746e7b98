"""Oil-and-vinegar signatures, as readable mathematics and as proved AVX2 code."""

from oilproof import sage_folder

__version__ = "0.1.0"

sage_folder.provide()
