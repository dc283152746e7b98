"""A goal is proved only if its chain is whole, and the cache knows a proof by all that it read."""

import re
import shlex
import sys
from types import SimpleNamespace

import pytest

from oilproof import tools
from oilproof.proofs.contracts import contract
from oilproof.proofs.saw import chain, session
from oilproof.proofs.saw.script import BEGUN, ENDED, FINISHED, SCRIPT, Script
from oilproof.proofs.saw.steps import Step

# A step's name ends in the room that it takes, of 10, and nothing is ever freed. One that starts
# with x is false, and at one that starts with q the program leaves without a word.
STAND_IN = f"""\
print("@canary x\\n" * {session.CANARIES}, end="")
held = 0
for name in open("{SCRIPT}").read().split():
    print("{BEGUN}", name, flush=True)
    held += int(name[1:])
    if held > 10 or name[0] in "xq":
        raise SystemExit("heap overflow" if held > 10 else {{"x": "false", "q": 0}}[name[0]])
    print("{ENDED}", name)
print("{FINISHED} all")
"""


def step(name, *needs):
    return Step(name, name, "", "", granted="granted", needs=needs)


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Gives the verdicts on some goals, and the steps that each process was given."""
    program = tmp_path / "saw"
    program.write_text(f"#!/bin/sh\nexec {shlex.join([sys.executable, '-c', STAND_IN])}\n")
    program.chmod(0o755)
    monkeypatch.setattr(session, "program", lambda: str(program))

    def prove(*goals, provers="one"):
        jobs = []

        def write(steps):
            jobs.append(" ".join(each.name for each in steps))
            (tmp_path / SCRIPT).write_text(jobs[-1])

        script = SimpleNamespace(folder=tmp_path, write=write, key=lambda each: each.name)
        verdicts = dict(chain.prove(script, goals, provers, 60))
        return [verdicts[goal] for goal in goals], jobs

    return prove


def test_a_step_that_fits_alone_gets_a_new_process(run):
    (verdict,), jobs = run(step("c6", step("b6", step("a6"))))
    assert verdict.status == "proved" and jobs == ["a6 b6 c6", "b6 c6", "c6"]


def test_a_step_that_does_not_fit_alone_is_unknown(run):
    verdicts, _ = run(step("a6"), step("b11"), step("c6"))
    assert [each.status for each in verdicts] == ["proved", "unknown", "proved"]
    assert "out of memory" in verdicts[1].detail


@pytest.mark.parametrize("name", ["x1", "q1"])
def test_a_goal_is_not_proved_over_a_broken_link(run, name):
    run(step("b1"), step("c1"))
    for _ in range(2):
        (verdict,), jobs = run(step("c1", step("b1", step(name))))
        assert verdict.status == "unknown" and f"it needs {name}" in verdict.detail
        assert jobs == [name]


def test_a_run_resumes_unless_the_provers_differ(run):
    run(lemma := step("a1"))
    (verdict,), jobs = run(step("b1", lemma))
    assert jobs == ["b1"] and verdict.detail == "1 of its 2 steps from the cache"
    assert run(step("b1", lemma), provers="another")[1] == ["a1 b1"]


PRODUCT = contract("product", "avx2", {"outputs": 5, "count": 18, "width": 20}, "gf256")
PAIR = contract("pair", "avx2", {"width": 32, "high": 0}, "gf256")


def planned(folder, **options):
    if not tools.find("clang"):
        pytest.skip("clang is not installed")
    folder.mkdir()
    script = Script("avx2", "gf256", folder, **options)
    return script, script.claim(PAIR).closure(script.claim(PRODUCT).closure())


def keys(folder, emptied="", **options):
    script, steps = planned(folder, **options)
    if emptied:
        (folder / emptied).write_text("")
    return {name: script.key(each) for name, each in steps.items()}


@pytest.fixture(scope="module")
def right(tmp_path_factory):
    return keys(tmp_path_factory.mktemp("right") / "script")


@pytest.mark.parametrize(
    ("emptied", "kept"),
    [("gate.saw", 0), ("Intrinsics.cry", 0), ("model/parts/Rows.cry", 1), ("Fields.cry", 1)],
)
def test_a_key_covers_the_scripts_and_the_cryptol(right, emptied, kept, tmp_path):
    """The lemmas about sums need no field, so they outlive a change to it."""
    other = keys(tmp_path / "script", emptied)
    assert other["product_1_5_18_20"] != right["product_1_5_18_20"]
    assert (other["combine_18_20_20"] == right["combine_18_20_20"]) == kept


def test_an_edit_changes_the_keys_of_the_code_that_it_reaches(right, changed, tmp_path):
    sources = changed("avx2/pivot.c", "slli_epi16(high, 4)", "slli_epi16(high, 3)")
    other = keys(tmp_path / "script", sources=sources)
    assert [name for name in right if other[name] != right[name]] == ["pair_32_0"]


def test_what_one_process_is_granted_is_the_text_that_another_proves(tmp_path):
    script, steps = planned(tmp_path / "script")

    def claims(job, verbs):
        """By each step's name: the claim, and the Cryptol that it extracts."""
        script.write(job)
        cryptol = "".join(path.read_text() for path in script.folder.glob("Meanings1.cry"))
        text, found = (script.folder / SCRIPT).read_text(), {}
        start = rf"^(\w+) <- ((?:do {{\n(?:  \w+ <- .*\n)+  )?)(?:{verbs})_\w+ "
        pattern = start + r"(\{\{[^\0]*? }}|.*?);?$"
        for name, opening, claim in re.findall(pattern, text, re.MULTILINE):
            names = re.findall(r'"(\w+)"', opening)
            meanings = [re.search(rf"^{n} = (.*\n(?: .*\n)*)", cryptol, re.M)[1] for n in names]
            found[name] = opening, claim, meanings
        return found

    granted = claims([steps["product_1_5_18_20"]], "granted")
    granted |= claims([steps["combine_18_20_20"]], "granted")
    assert len(granted) > 6
    for alias, (opening, claim, meanings) in granted.items():
        name = alias.removesuffix("_routed")
        stated = opening, re.sub(r'_via\d+"', '"', claim), meanings
        assert claims([steps[name]], "proved")[name] == stated
