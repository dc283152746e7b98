"""The Cryptol that a script loads: its libraries, and modules with what its steps define.

SAW's cost to load a module grows much faster than its length: 957 definitions take 12 GB in one
module, and 0.7 GB in ten. So a step names the one module `Meanings`, and here that becomes the
numbered module in which each definition stands.
"""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from oilproof.proofs.saw.steps import MEANINGS, Step

_DEFINITIONS = 40


def qualifiers(texts: Iterable[str]) -> set[str]:
    """The modules that some Cryptol or SAWScript names."""
    return set(re.findall(r"\b(\w+)::", " ".join(texts))) - {MEANINGS}


class Meanings:
    """`libraries` gives the module for each qualifier. A step's definitions stay together."""

    def __init__(self, steps: Iterable[Step], libraries: Mapping[str, str]) -> None:
        self._libraries = libraries
        self._modules: dict[str, dict[str, str]] = {}
        self._home: dict[str, str] = {}
        for step in steps:
            module = f"{MEANINGS}{len(self._home) // _DEFINITIONS + 1}"
            for name, text in step.defines:
                if name not in self._home:
                    self._home[name] = module
                    self._modules.setdefault(module, {})[name] = text

    def write(self, folder: Path) -> None:
        for module, named in self._modules.items():
            words = set(re.findall(r"\w+", " ".join(named.values())))
            others = {self._home[word] for word in words & self._home.keys()} - {module}
            imports = [f"{self._libraries[q]} as {q}" for q in qualifiers(named.values())]
            head = "".join(f"import {each}\n" for each in sorted([*imports, *others]))
            definitions = "".join(f"\n{name} = {text}\n" for name, text in named.items())
            (folder / f"{module}.cry").write_text(f"module {module} where\n\n{head}{definitions}")

    @property
    def loading(self) -> str:
        return "".join(f'{each} <- cryptol_load "{each}.cry";\n' for each in self._modules)

    def resolved(self, step: Step, statement: str) -> str:
        """Without a name after it, `Meanings` holds the step's last definition."""

        def home(found: re.Match[str]) -> str:
            name = found[1]
            return f"{self._home[name]}::{name}" if name else self._home[step.defines[-1][0]]

        return re.sub(rf"\b{MEANINGS}\b(?:::(\w+))?", home, statement)
