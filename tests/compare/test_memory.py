"""With no option, `compare` finds each misuse of memory in sloppy.c, and names it."""

import json
import re
from pathlib import Path

import pytest

SOURCE = Path(__file__).with_name("sloppy.c")
FEW = "--examples", 3, "--signatures", 4

NAMED = {
    "adds-into-pk": "outputs that were not zeroed",
    "adds-into-sk": "outputs that were not zeroed",
    "adds-into-sm": "outputs that were not zeroed",
    "half-of-smlen": "does not set smlen",
    "zero-after-pk": "writes past the end of pk",
    "write-before-sk": "writes before the start of sk",
    "write-after-sm": "writes past the end of sm",
    "write-far-after-sm": "writes past the end of sm",
    "write-after-m": "writes past the end of m",
    "read-after-m": "past the end of m",
    "read-after-pk": "past the end of pk",
    "read-before-sk": "before the start of sk",
    "writes-to-sk": "writes to its input sk",
    "writes-to-sm": "writes to its input sm",
    "keeps-sk": "the pointer sk of a call that has returned",
    "needs-alignment": "odd addresses",
    "clears-sm-first": "m and sm in one buffer",
    "pk-cached-by-address": "new contents at the same addresses",
}


@pytest.fixture(scope="module")
def sloppy(over_ours):
    return over_ours(SOURCE.name)


def test_every_fault_is_tried():
    assert set(re.findall(r'has\("([\w-]+)"\)', SOURCE.read_text())) == set(NAMED)


def test_without_a_fault_there_is_no_finding(cli, sloppy):
    assert cli("compare", "toy-uov", "--with", sloppy, *FEW).status == 0


@pytest.mark.parametrize("fault", NAMED)
def test_a_misuse_is_found_and_named(cli, sloppy, fault, monkeypatch):
    monkeypatch.setenv("ZOO", fault)
    outcome = cli("compare", "toy-uov", "--with", sloppy, "--stage", "memory", "--json")
    summaries = [finding["summary"] for finding in json.loads(outcome.out)["findings"]]
    assert outcome.status == 1 and any(NAMED[fault] in each for each in summaries), summaries


def test_a_misuse_hides_no_other_stage_and_can_be_replayed(cli, sloppy, monkeypatch):
    monkeypatch.setenv("ZOO", "write-after-sm")
    report = json.loads(cli("compare", "toy-uov", "--with", sloppy, *FEW, "--json").out)
    assert {finding["stage"] for finding in report["findings"]} == {"memory"}
    assert all(stage["ran"] for stage in report["stages"])
    replay = ("compare", "toy-uov", "--with", sloppy, "--replay", report["findings"][0]["files"][0])
    assert cli(*replay).status == 1
    monkeypatch.delenv("ZOO")
    assert cli(*replay).status == 0


def test_a_verifiers_misuse_is_not_laid_to_the_signer(run, sloppy, monkeypatch):
    monkeypatch.setenv("ZOO", "read-after-pk")
    [finding] = run("toy-uov", sloppy, "--stage", "memory")["findings"]
    assert finding["names"] == ["memory: Verify, with buffers that end at a guard page"]


def test_one_stage_alone_still_uses_strict_buffers(cli, sloppy, monkeypatch):
    monkeypatch.setenv("ZOO", "adds-into-sm")
    assert cli("compare", "toy-uov", "--with", sloppy, "--stage", "suite").status == 1
