"""`python -m oilproof.vectors [SCHEME...]` writes the published suite again."""

import sys

from oilproof import files, parameters
from oilproof.outputs import make_folder
from oilproof.vectors import make, published
from oilproof.vectors.source import signer_of

if __name__ == "__main__":
    chosen = [parameters.find(name) for name in sys.argv[1:]] or parameters.schemes()
    signers = list(map(signer_of, chosen))
    make_folder(published.FOLDER)
    # Sets that sign alike follow one another, and so share their work.
    for scheme in sorted(chosen, key=lambda scheme: signers.index(signer_of(scheme))):
        for name, pieces in make.contents(scheme, count=published.records(scheme)):
            files.write(published.FOLDER / name, "".join(pieces))
        print(scheme.name, flush=True)
