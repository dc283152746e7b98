"""One key, one signature and its verification, as a lesson.

For a toy set it shows all that a reader needs to redo each step by hand, except the hash. It names
each thing before it uses it.
"""

from oilproof.drbg import Random
from oilproof.parameters import Scheme
from oilproof.spec import Specification
from oilproof.teaching import field_steps, key_steps, signing_steps
from oilproof.teaching.lesson import Lesson, Step
from oilproof.teaching.story import Story


def explain(scheme: str | Scheme, rng: Random, solver: str = "gauss") -> Lesson:
    """Make a key and a signature, and tell how."""
    story = Story(Specification(scheme), rng, solver)
    steps = {
        "The parameter set": key_steps.parameters,
        "The field": field_steps.arithmetic,
        "The central map and its zero block": key_steps.central_map,
        "The public key hides it": key_steps.public_key,
        "The target": signing_steps.target,
        "The linear system": signing_steps.systems,
        **(
            {"Inverting a polynomial": signing_steps.polynomial}
            if story.scheme.family == "circulant"
            else {"The Schur complement": signing_steps.schur_complement}
        ),
        "A retry": signing_steps.retries,
        "The token": signing_steps.token,
        "The signature": signing_steps.signature,
        "Verification": signing_steps.verification,
    }
    told = (Step(title, tuple(tell(story))) for title, tell in steps.items())
    return Lesson(f"{story.scheme.name}, step by step", tuple(told))
