"""Upkeep of the SAW proofs: `python -m oilproof.proofs.saw install|script`."""

import argparse
import sys
from pathlib import Path

from oilproof import tools
from oilproof.backends import BACKENDS
from oilproof.errors import BadInput
from oilproof.proofs.contracts import KERNELS, contracts
from oilproof.proofs.saw import install
from oilproof.proofs.saw.gf31 import has_script, script_for
from oilproof.proofs.saw.script import SCRIPT
from oilproof.proofs.saw.steps import Step


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="python -m oilproof.proofs.saw")
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser("install", help="download the pinned SAW, unless there is one")
    script = commands.add_parser("script", help="write one set's proofs, to read or run by hand")
    script.add_argument("sets", nargs=1, metavar="SET")
    script.add_argument("--out", type=Path, required=True, metavar="FOLDER")
    script.add_argument("--backend", choices=BACKENDS, default="avx2")
    script.add_argument("--kernel", choices=KERNELS, action="append", metavar="KERNEL")
    return parser


def _script(options: argparse.Namespace) -> None:
    listed = contracts(options.sets, [options.backend])
    chosen = [each for each in listed if not options.kernel or each.kernel in options.kernel]
    if not (chosen := [each for each in chosen if each.field != "gf31" or has_script(each)]):
        raise BadInput("SAW has a script for none of those contracts")
    if options.out.exists() and any(options.out.iterdir()):
        raise BadInput(f"{options.out} is not empty")
    script = script_for(options.backend, chosen[0].field, options.out)
    steps: dict[str, Step] = {}
    for each in chosen:
        script.claim(each).closure(steps)
    script.write(list(steps.values()))
    print(options.out / SCRIPT)


def _run(options: argparse.Namespace) -> None:
    if options.command == "install":
        print(install.install())
    else:
        _script(options)


def main(arguments: list[str] | None = None) -> int:
    options = _parser().parse_args(arguments)
    return tools.exit_status(lambda: _run(options))


if __name__ == "__main__":
    sys.exit(main())
