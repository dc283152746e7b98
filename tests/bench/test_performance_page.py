"""The writer of docs/performance.md, on cycles that are made up."""

import doctest
import re
import shutil
from pathlib import Path

import pytest

from oilproof.bench import gains, operations, page, papers, tables, targets
from oilproof.bench.timing import Result
from oilproof.errors import BadInput
from oilproof.native import backends, library_path

PAGE = Path(__file__).parents[2] / "docs" / "performance.md"
BLOCK = re.compile(r"<!-- (\S+) -->(.*?)<!-- /\1 -->", re.DOTALL)
SUBJECTS = ("uov-slk-I", "rainbow-I-classic", "mqsign-rr-1", 46, "circulant-80")
PEER_CYCLES = {"keygen": 8000, "sign": 2000, "verify": 1000}

needs_avx2 = pytest.mark.skipif("avx2" not in backends(), reason="the page is about AVX2")


def made_up(cases, _seconds):
    def cycles(case):
        return PEER_CYCLES[case.operation] if case.impl == "peer" else 1000

    return [
        Result(c.scheme, c.impl, c.operation, cycles(c), (0, 0), 1, c.token_bytes) for c in cases
    ]


def timing(name, ratio, reading=1, **others):
    """Each of our operations takes 10 cycles. `others` has the ratios that differ."""
    sides = [("peer", each, 10 * others.get(each, ratio)) for each in tables.OPERATIONS]
    sides += [("avx2", each, reading if "read" in each else 10) for each in targets.JUDGED]
    return [Result(name, *side, (0, 0), 1) for side in sides]


def run(ratios):
    return tables.Run(timing(*each) for each in ratios.items())


@pytest.fixture
def copy(tmp_path, monkeypatch):
    """The page with its blocks emptied, beside peers that are our own library."""
    for module in (operations, papers):
        monkeypatch.setattr(module, "measure", made_up)
    monkeypatch.setattr(operations, "admit_library", lambda *_: None)
    few = [each for each in papers.experiments() if each.args[0] in SUBJECTS]
    monkeypatch.setattr(page, "experiments", lambda *_: few)
    (tmp_path / "avx2").mkdir()
    for name in ("uov-r3-Ip-classic", "uov-r3-Ip-pkc-skc"):
        (tmp_path / "avx2" / f"{name}.so").symlink_to(library_path())
    emptied = Path(shutil.copy(PAGE, tmp_path))
    emptied.write_text(BLOCK.sub(r"<!-- \1 --><!-- /\1 -->", PAGE.read_text()))
    return emptied


def test_doctests():
    assert not any(doctest.testmod(module).failed for module in (tables, gains))


@needs_avx2
def test_every_block_is_written_and_nothing_else(copy):
    assert page.main([str(copy), str(copy.parent)]) == 0
    assert BLOCK.sub("", copy.read_text()) == BLOCK.sub("", PAGE.read_text())
    found = dict(BLOCK.findall(copy.read_text()))
    assert all(found.values())
    assert "over 2 official sets" in found["headline"] and "**2.6 times**" in found["headline"]
    assert (
        "| `uov-r3-Ip-classic` | 1.00 (8.00) | 1.00 (2.00) | 1.00 (1.00) |"
        in found["like-for-like"]
    )
    assert "| Signing | 2.00. Met |" in found["targets"]
    assert "| Verification from a seeded key | 1.00. Met |" in found["targets"]
    assert "| 15 | 1.00 | Does not survive |" in found["gains"]
    assert "| uov-slk-I | 1.00 (29,077) | 1.00 (202) |" in found["papers"]
    assert "not timed" in found["shipped"]
    assert "uov-r3-Ip-pkc-skc" in copy.with_suffix(".svg").read_text()


def test_the_best_build_counts_in_each_operation():
    builds = timing("mqsign-lr-1", 2, verify=8), timing("mqsign-lr-1", 4, verify=1)
    assert [each.ratio for each in tables.Run(builds).fair_ratios()] == [2, 2, 1]


def test_signing_from_a_seed_is_not_in_the_mean():
    assert tables.Run([timing("uov-r3-Ip-pkc-skc", 2, sign=50)]).mean() == pytest.approx(2)


@pytest.mark.parametrize(
    "reading, row",
    [
        (7, "| Signing | 1.50. Met | 1.50. **Missed** by `mqsign-lr-1` |"),
        (8, "| Signing | 1.50. Met | 1.50. Met |"),
    ],
)
def test_each_back_end_has_its_target_unless_it_is_near_reading(reading, row):
    one = tables.Run([timing("mqsign-lr-1", 2.5, reading, sign=1.5)])
    table = targets.blocks({"avx2": one, "gfni": one, "avx512": one})["targets"]
    assert row in table and "| Geometric mean | 2.11. Met | 2.11. **Missed** |" in table


def test_rainbow_as_it_ships_replaces_only_its_own_sets():
    repaired = run({"uov-r3-Ip-pkc": 2, "rainbow-I-classic": 2})
    assert repaired.mean() == pytest.approx(2)
    assert repaired.mean(run({"rainbow-I-classic": 8})) == pytest.approx(4)


@needs_avx2
def test_a_refused_peer_leaves_the_page_and_the_chart(copy, monkeypatch, capsys):
    def refuse(*_):
        raise BadInput("wrong")

    before = copy.read_text()
    monkeypatch.setattr(operations, "admit_library", refuse)
    assert page.main([str(copy), str(copy.parent)]) == 2
    assert capsys.readouterr().err.endswith("oilproof: wrong\n")
    assert copy.read_text() == before and not copy.with_suffix(".svg").exists()


def test_a_folder_without_peers(copy, capsys):
    assert page.main([str(copy), str(copy.parent / "avx2")]) == 2
    assert "no set has a library at" in capsys.readouterr().err
