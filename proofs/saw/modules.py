"""The Cryptol modules that hold what the steps of a script define.

SAW's cost to load a module grows much faster than its length: 957 definitions take 12 GB in one
module, and 0.7 GB in ten. So a step names the one module `Meanings`, and here that becomes the
numbered module in which each definition stands.
"""

import re
from collections.abc import Sequence
from pathlib import Path

from oilproof.proofs.saw.steps import MEANINGS, Step

_DEFINITIONS = 100


class Meanings:
    def __init__(self, steps: Sequence[Step]) -> None:
        self._modules: dict[str, dict[str, str]] = {}
        self._home: dict[str, str] = {}
        for step in steps:
            module = f"{MEANINGS}{len(self._home) // _DEFINITIONS + 1}"
            for name, text in step.defines:
                if name not in self._home:
                    self._home[name] = module
                    self._modules.setdefault(module, {})[name] = text

    def write(self, folder: Path, imports: str) -> None:
        for module, named in self._modules.items():
            words = set(re.findall(r"\w+", " ".join(named.values())))
            others = {self._home[word] for word in words & self._home.keys()} - {module}
            own = "".join(f"import {other}\n" for other in sorted(others))
            definitions = "".join(f"\n{name} = {text}\n" for name, text in named.items())
            text = f"module {module} where\n\n{imports}{own}{definitions}"
            (folder / f"{module}.cry").write_text(text)

    @property
    def loading(self) -> str:
        return "\n" + "".join(f'{each} <- cryptol_load "{each}.cry";\n' for each in self._modules)

    def resolved(self, step: Step) -> str:
        """Its statement. Without a name after it, `Meanings` holds the step's last definition."""

        def home(found: re.Match[str]) -> str:
            name = found[1]
            return f"{self._home[name]}::{name}" if name else self._home[step.defines[-1][0]]

        return re.sub(rf"\b{MEANINGS}\b(?:::(\w+))?", home, step.statement)
