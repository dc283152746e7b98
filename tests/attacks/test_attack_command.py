"""`oilproof attack`, and the files that it reads and writes."""

import json
import tracemalloc

import pytest

from oilproof.attacks.forgery import judged_forgery
from oilproof.attacks.key import EquivalentKey
from oilproof.attacks.transcript import Transcript
from oilproof.errors import BadInput

BLANK = {"signature": "00" * 21, "vinegar": "00" * 3}


@pytest.fixture
def loot(cli, tmp_path, seed):
    assert cli("attack", "leak", "toy-uov", "--out", tmp_path, *seed).status == 0
    return tmp_path


def again(cli, folder, *more, kind="leak", name="toy-uov"):
    return cli(
        "attack", kind, name, "--pk", folder / "pk", "--transcript", folder / "transcript", *more
    )


@pytest.mark.parametrize(
    ("kind", "name"),
    [
        ("reuse", "toy-rainbow"),
        ("tokens", "toy-rainbow"),
        ("leak", "toy-mqsign-lr"),
        ("public", "toy-circulant"),
    ],
)
def test_the_folder_holds_a_forgery_and_enough_to_repeat_it(cli, tmp_path, seed, rng, kind, name):
    first, second = tmp_path / "new" / "first", tmp_path / "second"
    assert "C verifier accepts" in cli("attack", kind, name, "--out", first, *seed).out
    names = {path.name for path in first.iterdir()}
    assert names == {"pk", "transcript", "recovered-key", "msg", "sig"}
    assert (first / "recovered-key").stat().st_mode & 0o777 == 0o600
    (tmp_path / "mine").write_text("pay me")
    chosen = ("--out", second, "--msg", tmp_path / "mine")
    assert again(cli, first, *chosen, kind=kind, name=name).status == 0
    assert (second / "msg").read_text() == "pay me"
    for folder in (first, second):
        given = [x for option in ("pk", "msg", "sig") for x in (f"--{option}", folder / option)]
        assert cli("verify", name, *given).status == 0
    key = EquivalentKey.load(first / "recovered-key")
    assert key == EquivalentKey.load(second / "recovered-key")
    assert judged_forgery(key, (first / "pk").read_bytes(), b"more", rng)


def test_too_little_data_is_status_one(cli, tmp_path, seed):
    outcome = cli("attack", "reuse", "toy-uov", "--signatures", 1, "--out", tmp_path, *seed)
    assert outcome.status == 1 and "Not enough data: 1 signature, where" in outcome.out
    assert {path.name for path in tmp_path.iterdir()} == {"pk", "transcript"}
    outcome = cli("attack", "leak", "toy-uov", "--method", "paper", "--signatures", 10, "--json")
    result = json.loads(outcome.out)
    assert (outcome.status, result["forged"], result["needed"]) == (1, False, 11)


def test_a_failure_leaves_an_earlier_result_whole(cli, loot):
    before = {path: path.read_bytes() for path in loot.iterdir()}
    outcome = cli("attack", "leak", "toy-uov", "--signatures", 0, "--out", loot)
    assert outcome.status == 1 and "nothing is written" in outcome.err
    assert before == {path: path.read_bytes() for path in loot.iterdir()}


def test_inputs_are_never_overwritten(cli, loot):
    text = "\ufeff" + (loot / "transcript").read_text().replace("\n", "\r\n")
    (loot / "transcript").write_bytes(text.encode())
    assert again(cli, loot, "--out", loot).status == 0
    assert (loot / "transcript").read_bytes() == text.encode()
    assert again(cli, loot, "--out", loot, "--msg", loot / "sig").refused("same file")


def held(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def unlisted(path):
    """The file as version 0.1.0 wrote it, or as `dumps` does."""
    document = json.loads(path.read_text())
    del document["written_with"]
    path.write_text(json.dumps(document, indent=1) + "\n")


@pytest.mark.parametrize("name", ["pk", "transcript", "recovered-key", "msg", "sig"])
@pytest.mark.parametrize("beside_ours", [False, True])
def test_one_file_of_the_user_stops_the_whole_folder(cli, loot, seed, name, beside_ours):
    folder = loot if beside_ours else loot / "mine"
    folder.mkdir(exist_ok=True)
    (folder / name).write_bytes((loot / name).read_bytes()[::-1])
    before, line = held(folder), ("attack", "reuse", "toy-uov", "--out", folder, *seed)
    assert cli(*line).refused(f"{name} exists", "--force") and held(folder) == before
    assert cli(*line, "--force").status == 0 and held(folder)[name] != before[name]


@pytest.mark.parametrize("listed", [True, False])
@pytest.mark.parametrize("count", [1, 2])
def test_an_earlier_result_is_replaced(cli, tmp_path, seed, listed, count):
    cli("attack", "reuse", "toy-uov", "--signatures", count, "--out", tmp_path, *seed)
    for name in () if listed else ("transcript", "recovered-key")[:count]:
        unlisted(tmp_path / name)
    before = held(tmp_path)
    assert cli("attack", "leak", "toy-rainbow", "--out", tmp_path, *seed).status == 0
    assert all(held(tmp_path)[name] != data for name, data in before.items())


def test_an_input_that_lies_in_the_folder_stays_the_users(cli, loot, seed):
    for name in ("recovered-key", "msg", "sig"):
        (loot / name).unlink()
    unlisted(loot / "transcript")
    assert again(cli, loot, "--out", loot).status == again(cli, loot, "--out", loot).status == 0
    assert cli("attack", "leak", "toy-uov", "--out", loot, *seed).refused("pk exists")
    mine, line = loot / "mine", ("attack", "leak", "toy-uov", "--out", loot / "mine", *seed)
    mine.mkdir()
    (mine / "msg").write_text("pay me")
    assert cli(*line, "--msg", mine / "msg").status == 0
    assert cli(*line).refused("msg exists") and (mine / "msg").read_text() == "pay me"


def test_attacking_our_own_folder_leaves_it_ours(cli, loot, seed):
    assert again(cli, loot, "--out", loot).status == 0
    assert cli("attack", "reuse", "toy-uov", "--out", loot, *seed).status == 0


@pytest.mark.parametrize(
    ("kind", "count", "most"),
    [("reuse", 1001, 1000), ("leak", 100_001, 100_000), ("leak", 5_000_000, 100_000)],
)
def test_too_many_records_are_refused_before_they_are_built(loot, kind, count, most):
    path = loot / "transcript"
    path.write_text(path.read_text().replace('"leak"', f'"{kind}"'))
    path.write_text(path.read_text().replace('"records": [', '"records": [' + "{}," * count))
    tracemalloc.start()
    with pytest.raises(BadInput, match=f"at most {most} records"):
        Transcript.load(path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 100 << 20


def test_only_circulant_keys_fall_to_the_public_attack(cli, seed):
    assert "(broken)" in cli("attack", "public", "circulant-80", "--signatures", 0, *seed).out
    outcome = cli("attack", "public", "toy-uov", *seed)
    assert outcome.status == 1 and "No key" in outcome.out


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("guess toy-uov", "leak, reuse, tokens, public"),
        ("leak toy-uov --method best", "minimal, paper"),
        ("leak toy-uov --key-form dense", "equivalent, affine"),
        ("tokens toy-uov --method paper", "the paper has no attack"),
        ("tokens toy-circulant", "no precomputation"),
        ("leak uov-r2-Ip-pkc --key-form affine", "grows from a seed"),
        ("leak toy-uov --signatures -1", "--signatures"),
        ("reuse toy-uov --signatures 1001", "1000"),
        ("leak toy-uov --signatures 100001", "100000"),
        ("leak toy-uov --signatures 1-3", "needs --trials"),
        ("leak toy-uov --signatures 1-5000 --trials 1", "at most 1000"),
        ("leak toy-uov --trials 2 --out o", "take no --pk"),
        ("leak toy-uov --elements 7", "from 1 to 6"),
        ("leak toy-uov --bits 0", "from 1 to 4"),
        ("leak toy-uov --bits 1 --weights", "choose one"),
        ("leak toy-uov --noise nan", "from 0 to 0.5"),
        ("leak toy-uov --wrong 3 --signatures 2", "--wrong is 3"),
        ("leak toy-uov --bits 1 --method paper", "whole and right"),
        ("leak toy-circulant --weights", "not linear"),
        ("reuse toy-uov --bits 1", "for the attack leak"),
        ("weak toy-uov --fault sticky", "stuck, zeroed"),
        ("weak toy-uov --fault zeroed --elements 6", "must leave one"),
        ("leak toy-uov --pk pk --transcript t --wrong 1", "a new victim"),
        ("leak toy-uov --seed -1", "such as 42"),
        ("leak toy-uov --pk pk", "needs --transcript"),
        ("leak toy-uov --transcript t", "needs --pk"),
        ("leak toy-uov --out /dev/null", "not a folder"),
    ],
)
def test_bad_usage(cli, line, cause):
    assert cli("attack", *line.split()).refused(cause)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"format": "other"}, "oilproof-transcript"),
        ({"version": 2}, "reads 1"),
        ({"scheme": 7}, "must name"),
        ({"kind": "reuse"}, "for the attack reuse"),
        ({"kind": []}, "must be one of"),
        ({"records": {}}, "must be a list"),
        ({"records": [7]}, "record 1 must be"),
        ({"records": [{"vinegar": "000000"}]}, 'record 1 lacks "signature"'),
        ({"records": [{"signature": "00", "vinegar": "00"}]}, "has 1 bytes, not 21"),
        ({"records": [{"signature": "\x1b[2J"}]}, "\\x1b[2J"),
        ({"records": [{"message": "", "signature": "00" * 21, "vinegar": "00" * 3}]}, "not valid"),
        ({"records": [{"signature": "00" * 21, "vinegar_mask": "00" * 3}]}, 'lacks "vinegar"'),
        ({"records": [{**BLANK, "vinegar_mask": "ff"}]}, '"vinegar_mask" has 1 bytes, not 3'),
        ({"records": [{**BLANK, "vinegar_weights": "00"}]}, "has 1 bytes, not 6"),
        ({"records": [{**BLANK, "vinegar_weights": "05" * 6}]}, "only 0 to 4"),
    ],
)
def test_a_bad_transcript(cli, loot, change, cause):
    path = loot / "transcript"
    path.write_text(json.dumps(json.loads(path.read_text()) | change))
    assert again(cli, loot).refused(cause)


def test_a_transcript_as_people_write_it(cli, loot):
    path = loot / "transcript"
    document = json.loads(path.read_text())
    (record,) = document["records"]
    spaced = bytes.fromhex(record["signature"]).hex(" ").upper()
    document["records"] = [{"signature": spaced, "vinegar": "0x" + record["vinegar"], "note": 1}]
    path.write_text(json.dumps(document | {"scheme": "TOY-UOV"}))
    assert again(cli, loot).status == 0
    path.write_text(path.read_text(), encoding="utf-16")
    assert again(cli, loot).status == 0
    assert again(cli, loot, "--signatures", 2).refused("holds 1 records")
    path.write_text("")
    assert again(cli, loot).refused("not JSON")


def test_a_bad_key_file(loot):
    path = loot / "recovered-key"
    path.write_text(json.dumps(json.loads(path.read_text()) | {"oil": ["00"] * 4}))
    with pytest.raises(BadInput, match='a row of "oil"'):
        EquivalentKey.load(path)
