"""The links hold, they reach all the arithmetic, and a wrong text on either side breaks one."""

import json
import re
from collections import defaultdict
from dataclasses import replace

import pytest

from oilproof import cryptol
from oilproof.cli.main import main
from oilproof.parameters import find, schemes
from oilproof.proofs import model, runner
from oilproof.proofs.contracts import calls, contracts
from oilproof.proofs.model import linking, tasks

# The sizes of a toy, with the format and variant of a real set.
SMALL = {
    "toy-uov": find("toy-uov"),
    "toy-rainbow": find("toy-rainbow"),
    "toy-mqsign-lr": find("toy-mqsign-lr"),
}
for name, toy in {
    "uov-r2-Is-pkc-skc": "toy-uov",
    "uov-slk-I": "toy-mqsign-lr",
    "rainbow-I-compressed": "toy-rainbow",
    "mqsign-rr-1": "toy-mqsign-lr",
}.items():
    SMALL[name] = replace(find(name), vinegar=find(toy).vinegar, oil=find(toy).oil)


def verdicts(name, root=model.ROOT, kernel=None):
    """The statuses of each kernel's links: those that the set has, at a toy's sizes."""
    small = SMALL[name]
    used = {each.kernel for each in contracts([name]) if kernel in (None, each.kernel)}
    found = defaultdict(set)
    for result in tasks.prove({link: [small] for link in linking.links(small, used)}, root):
        found[result.kernel].add(result.status)
    return found


# A seeded Rainbow has every link that the classic toy has.
@pytest.mark.parametrize("name", [name for name in SMALL if name != "toy-rainbow"])
def test_every_link_holds_at_a_small_size(name):
    found = verdicts(name)
    assert len(found) >= 4 and all(statuses == {"proved"} for statuses in found.values())


@pytest.mark.parametrize("scheme", [s for s in schemes() if s.family != "circulant"], ids=str)
def test_each_kernel_that_a_set_calls_is_in_a_link(scheme):
    """But for the two that only walk through a key a band at a time."""
    stated = {}
    for file in linking.files(scheme):
        text = (model.ROOT / file).read_text()
        stated |= re.findall(r"^(\w+) :((?:.*\n)(?:(?:\1 | ).*\n)*)", text, re.M)
    names = [re.match(r"\w+", link.claim)[0] for _, link in linking.listed(contracts([scheme]))]
    for name in names:
        names += set(re.findall(r"\w+", stated[name])) & stated.keys() - set(names)
    linked = set(re.findall(r"K::(op_\w+)", " ".join(stated[name] for name in names)))
    called = {re.search(r"op_\w+", each.body)[0] for each in calls(scheme, ["portable"])}
    assert called - linked <= {"op_unpack", "op_evaluate_band", "op_evaluate_band_triangular"}


UOV, RAINBOW = "UOV/Specification.cry", "Rainbow/Specification.cry"
MQSIGN, TWINS = "MQSign/Specification.cry", "model/links/RainbowKeys.cry"
SEEDED = "rainbow-I-compressed"

# The set, the link that must fail, and the edit: a file, its text, and the new text.
MUTANTS = [
    ("toy-uov", "complete", "contracts/Signing.cry", "layer_flags r.1 True", "0xff"),
    ("toy-rainbow", "derive_layers", RAINBOW, "times T1 T3 -. T2", "T2"),
    (SEEDED, "derive", TWINS, "R9 +. times S' G9", "R9"),
]
MORE = [
    ("toy-uov", "public_map", UOV, "(triangular P1 P2 P3) s", "(triangular P1 zero P3) s"),
    ("toy-uov", "derive", UOV, "(P1 +. transpose P1) :* O", "P1 :* O"),
    ("toy-uov", "complete", UOV, "Solve L (t -. y)", "Solve L t"),
    ("toy-mqsign-lr", "expand_rotations", MQSIGN, "Upper (transpose [", "Upper (map reverse ["),
    ("toy-uov", "solve", "model/parts/Solving.cry", "(a ^ times g x2) # x2", "a # x2"),
    ("toy-uov", "derive", UOV, "Upper (zero -. tr O *: P1 :* O", "(zero -. tr O *: P1 :* O"),
    (
        "toy-uov",
        "derive",
        "common/Algebra.cry",
        "if j == i then a else",
        "if j == i then zero else",
    ),
    ("toy-uov", "online", "common/Precomputation.cry", "(h -. token.c_V)", "h"),
    ("toy-uov", "solve", "common/Solving.cry", "(alpha2 -. C *. beta)", "(alpha2 -. B *. beta)"),
    ("toy-uov", "solve", "common/Solving.cry", "times Schur' (times C A')", "times C A'"),
    ("toy-uov", "public_map", "contracts/Maps.cry", "} p1 p2 p3 x", "} p1 p2 zero x"),
    ("toy-uov", "public_map", "Sequences.cry", "(4 : Integer)", "(5 : Integer)"),
    ("uov-r2-Is-pkc-skc", "substitute_public", UOV, "transpose P1) :* O +. P2", "P1) :* O +. P2"),
    ("uov-slk-I", "complete", "UOV/Paper.cry", "(shear`{v, o} T *. (y # oil)", "((y # oil)"),
    ("uov-slk-I", "derive", "common/Algebra.cry", "(tr T *: Q :* T)", "(Q :* T)"),
    ("toy-rainbow", "complete", RAINBOW, "(S_of inverses *. h)", "h"),
    ("toy-rainbow", "complete", RAINBOW, "y2), t1, t2)", "y2), t1, True)"),
    ("toy-rainbow", "online", "Rainbow/Precomputed.cry", " -. evaluate G5 delta", ""),
    ("toy-rainbow", "derive_layers", RAINBOW, "(mix`{n, m} (S_of maps) F)", "F"),
    ("toy-rainbow", "derive_layers", TWINS, "(mixed S' given) (T1", "(mixed zero given) (T1"),
    (SEEDED, "derive", RAINBOW, "(Compose (Inverses maps) B)", "(Compose maps B)"),
    (SEEDED, "derive", RAINBOW, "B = (Compose maps F, F)", "B = (Compose maps B, F)"),
    (SEEDED, "derive", TWINS, "zero) (T1, T2, T3)", "zero) (T1, T4, T3)"),
    (SEEDED, "derive", TWINS, "M2 zero F1 T1", "B2 zero F1 T1"),
    (SEEDED, "derive", TWINS, "(G1, G2, G5, G3, G6, G9)", "(G1, G2, Q5, G3, G6, G9)"),
    ("toy-mqsign-lr", "complete", MQSIGN, "(s_V +. T *. s_O)", "s_V"),
    ("mqsign-rr-1", "derive", MQSIGN, " +. tr T *: F2", ""),
]


def changed(tmp_path, file, old, new):
    root = model.copy(tmp_path)
    text = (root / file).read_text()
    assert old in text
    (root / file).write_text(text.replace(old, new))
    return root


@pytest.mark.parametrize(
    "mutant",
    [*MUTANTS, *(pytest.param(each, marks=pytest.mark.sweep) for each in MORE)],
    ids=lambda mutant: f"{mutant[0]}: {mutant[3]}",
)
def test_a_wrong_text_is_not_proved(mutant, tmp_path):
    name, kernel, *edit = mutant
    found = verdicts(name, changed(tmp_path, *edit), kernel)[kernel]
    # A few seeded inputs need not hold a singular system.
    about_flags = "True" in "".join(edit)
    assert "refuted" in found or about_flags and found == {"unknown"}


@pytest.mark.parametrize(
    "edit",
    [
        ("model/GF16.cry", "nibblewise gf16", "nibblewise gf16_tower"),
        ("Fields.cry", "pmod (pmult a b) <| x^^4 + x + 1 |>", "a * b"),
    ],
    ids=["two fields", "no field"],
)
def test_the_markers_must_stand_for_one_field(edit, tmp_path):
    assert "proved" not in verdicts("toy-uov", changed(tmp_path, *edit), "derive")["derive"]


def test_the_twins_stand_alone_and_take_only_free_blocks(monkeypatch):
    monkeypatch.setattr(linking, "files", lambda _: [TWINS])
    claims = [rf"\(maps, Q) -> kernels_{name} maps Q == zero" for name in ("Compose", "Seeded")]
    links = [linking.Link("derive", claim) for claim in claims]
    with tasks._goals(SMALL["toy-rainbow"], links, model.ROOT, False) as session:
        for index in range(len(links)):
            assert "takes only free blocks" in session.ask(f"goal{index} (random 1)")


@pytest.mark.parametrize("family", ["uov", "rainbow", "mqsign-lr"])
def test_the_committed_instances_are_those_of_the_toys(family):
    folder = cryptol.instances.specification(find(f"toy-{family}"))[0].partition("::")[0]
    text = (cryptol.FOLDER / folder / "Toy.cry").read_text()
    assert text.partition("\n")[2] == cryptol.instance(f"toy-{family}", f"{folder}::Toy")


def test_the_command_counts_links_apart_from_contracts(capsys):
    both = ["--prover", "model", "--prover", "binary"]
    assert main(["prove", "toy-uov", *both, "--kernel", "public_map"]) == 0
    last = capsys.readouterr().out.splitlines()[-1]
    assert re.fullmatch(
        r"proved for all inputs: \d+ contracts and 1 link; "
        r"left out: \d+ of other kernels or back ends",
        last,
    )


def test_a_link_does_not_pass_for_a_back_end(capsys):
    both = ["--prover", "model", "--prover", "binary"]
    assert main(["prove", "toy-uov", *both, "--backend", "portable", "--kernel", "public_map"]) == 0
    assert "proved for all inputs: 1 contract; " in capsys.readouterr().out


def test_a_link_that_is_not_tried_is_reported():
    report = runner.prepare(["rainbow-V-classic"], ["model"], kernels=["derive_layers"]).report()
    assert not report.holds and report.left_out["not covered"] == 1
    assert "Coq" in json.dumps(report.json()["not_covered"])
