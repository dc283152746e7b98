"""`oilproof vectors check`, on files as people save, cut and mistype them."""

import json
import re
import tracemalloc

import pytest

from oilproof.equivalence import implementation
from oilproof.vectors import check, published, rsp

RSP = (published.FOLDER / "toy-uov.rsp").read_text()


def suite(name):
    return (published.FOLDER / name).read_text()


@pytest.fixture
def run(cli, tmp_path):
    def checked(text, *options):
        path = tmp_path / "file"
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return cli("vectors", "check", path, *options)

    return checked


def flip(digits):
    return digits[:-1] + "10"[digits[-1] == "1"]


def known_answers(name, count=1):
    return "".join(rsp.response_file(implementation(name), count))


SAVED = {
    "as it is": lambda text: text,
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "CR": lambda text: text.replace("\n", "\r"),
    "BOM": lambda text: "\ufeff" + text,
    "lower case": lambda text: re.sub(r"\b[0-9A-F]{8,}\b", lambda m: m[0].lower(), text),
    "upper case": lambda text: re.sub(r"\b[0-9a-f]{8,}\b", lambda m: m[0].upper(), text),
    "loose words": lambda text: text.replace('"result": "valid"', '"result": " VALID "'),
    "spaces": lambda text: text.replace("\n", " \t\n  ").replace(" = ", "  =\t"),
    "blank lines": lambda text: "\n" + text.replace("\n", "\n\n"),
    "comments": lambda text: "# mine\n" + text.replace("\n", "\n// a note\n# more\n"),
    "no last newline": str.rstrip,
    "PowerShell's UTF-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "big-endian UTF-16": lambda text: ("\ufeff" + text).encode("utf-16-be"),
    "UTF-32": lambda text: text.encode("utf-32"),
    "a comment in Windows-1252": lambda text: f"# café\n{text}".encode("cp1252"),
    "a header in brackets": lambda text: "[toy-uov]\n" + text,
}


@pytest.mark.parametrize("save", SAVED.values(), ids=SAVED)
@pytest.mark.parametrize(("name", "count"), [("toy-uov.rsp", 10), ("toy-uov.verify.json", 26)])
def test_the_way_of_saving_changes_nothing(run, save, name, count):
    outcome = run(save(suite(name)))
    assert outcome.status == 0
    assert outcome.out == f"toy-uov: {count} records checked, with no difference\n"


@pytest.mark.parametrize("field", ["mlen", "pk", "sk", "smlen", "sm"])
def test_the_first_record_and_field_that_differ_are_named(run, field):
    records = RSP.split("\n\n")
    for index in (4, 7):
        records[index] = re.sub(
            rf"^{field} = \w+", lambda m: flip(m[0]), records[index], flags=re.M
        )
    outcome = run("\n\n".join(records), "--json")
    result = json.loads(outcome.out)
    assert (outcome.status, result["checked"]) == (1, 3)
    assert (result["difference"]["record"], result["difference"]["field"]) == ("count = 3", field)


def test_a_header_in_brackets_names_the_set_and_may_stand_between_records(run):
    records = RSP.partition("\n")[2].replace("count = 2", "[L = 99]  # more\ncount = 2")
    assert "10 records checked" in run(records).out
    assert "count = 0 differs in pk" in run("[toy-uov]" + records.replace("pk = ", "pk = 00")).out


def test_a_repeated_record_is_named(run):
    assert run(RSP).err == ""
    outcome = run(RSP + RSP.split("\n\n")[4], "--json")
    assert outcome.status == 0 and outcome.err.endswith("repeated records: count = 3\n")
    assert json.loads(outcome.out)["repeated"] == ["count = 3"]
    outcome = run(suite("toy-uov.verify.json").replace('"tcId": 5,', '"tcId": 4,'))
    assert outcome.status == 0 and outcome.err.endswith("repeated records: tcId = 4\n")


def test_no_cut_inside_a_record_passes(tmp_path):
    text, path = known_answers("toy-uov", 2).rstrip(), tmp_path / "cut.rsp"
    whole = range(text.index("\n\ncount = 1"), text.index("count = 1") + 1)
    impl = implementation("toy-uov")
    for end in {*range(0, len(text), 7), *range(len(text) - 4, len(text))} - {*whole}:
        path.write_text(text[:end])
        try:
            assert check.check(path, lambda _: impl).difference, end
        except check.BadInput as error:
            assert "cut.rsp" in str(error)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "no record"),
        ("# OV(16,10,4)-classic\n\n", "no record"),
        (suite("toy-uov.req"), ".req file"),
        (RSP.replace("sk =", "pk =", 1), "repeats pk"),
        (RSP.replace("mlen = 33", "mlen = x", 1), "decimal"),
        (RSP.replace("seed = 06", "seed = ", 1), "48 bytes"),
        (RSP.replace("pk = ", "pk = g", 1), "hex"),
        ("\x1b[2Jhello", r"\x1b[2Jhello"),
        (RSP.encode().replace(b"pk = ", b"pk = \xff", 1), "line 7: pk is not whole bytes"),
        ('{"formatVersion": 1, "testGroups": [' + "{}," * 2_100_000 + "{}]}", "4,000,000 values"),
        ('{"formatVersion": 1, "testGroups": [' + "7," * 1_000_000 + "7]}", "schema"),
        ("{}", "formatVersion"),
        ("[]", "formatVersion"),
        ('{"formatVersion": 2}', "formatVersion is 2"),
        ("[" * 100_000, "not JSON"),
        (suite("toy-uov.verify.json")[:-40], "cut short"),
        (suite("toy-uov.verify.json").replace('"tcId": 1,', '"tcId": 1, "tcId": 1,'), "repeated"),
        (suite("toy-uov.verify.json").replace('Tests": 26', 'Tests": 27'), "there are 26"),
        (suite("toy-uov.verify.json").replace('"sig"', '"gis"'), "schema"),
        (suite("toy-uov.verify.json").replace('"offset": 0', '"offset": 999'), "past a key"),
        (suite("toy-uov.verify.json").replace('"toy-uov"', '"toy"'), "nearest"),
    ],
    ids=lambda value: value if len(value) < 20 and isinstance(value, str) else "",
)
def test_what_is_no_vector_file_is_refused(run, text, words):
    assert run(text).refused(words)


def test_a_json_file_without_a_test_is_refused(run):
    vectors = json.loads(suite("toy-uov.verify.json"))
    vectors["testGroups"][0]["tests"], vectors["numberOfTests"] = [], 0
    assert run(json.dumps(vectors)).refused("schema")


def test_missing_files_and_long_lines_are_refused(cli, run, tmp_path, monkeypatch):
    assert cli("vectors", "check", tmp_path / "absent").refused("absent")
    assert cli("vectors", "check", tmp_path).refused("directory")
    monkeypatch.setattr(rsp, "MAX_LINE", 150)
    assert run(RSP).refused("longer than")


@pytest.mark.parametrize(
    "name", ["mqsign-rr-1", "mqsign-rrm-1", "mqsign-rro-1", "uov-r3-Ip-pkc", "rainbow-I-compressed"]
)
@pytest.mark.parametrize("header", [True, False])
def test_the_set_is_recognised(run, name, header):
    text = known_answers(name)
    outcome = run(text if header else text.partition("\n")[2])
    assert outcome.out == f"{name}: 1 record checked, with no difference\n"


def test_an_unknown_set_needs_the_option(run):
    text = RSP.partition("\n")[2].replace("pk = ", "pk = 00")
    assert run(text).refused("--scheme")
    outcome = run(text, "--scheme", "TOY-UOV")
    assert outcome.status == 1 and "count = 0 differs in pk" in outcome.out


def test_a_large_file_is_streamed(tmp_path):
    path = tmp_path / "large.rsp"
    path.write_text(known_answers("uov-r3-Ip-classic", 1) * 40)
    tracemalloc.start()
    result = check.check(path, implementation)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (result.checked, result.difference) == (40, None)
    assert peak < path.stat().st_size / 4


@pytest.mark.parametrize(
    ("name", "group", "route", "field"),
    [
        ("toy-uov.sign.json", 0, ["pkSha256"], "pkSha256"),
        ("toy-uov.sign.json", 1, ["sig"], "sig"),
        ("toy-circulant.verify.json", 0, ["msg"], "result"),
        ("toy-mqsign-lr.digest.json", 0, ["sha256"], "sha256"),
        ("toy-uov.trace.json", 0, ["tries", 0, "vinegar"], "tries[0].vinegar"),
        ("toy-uov.trace.json", 0, ["token", "inverse", 2], "token.inverse[2]"),
        (
            "toy-rainbow.trace.json",
            0,
            ["tries", 0, "layers", 1, "schurComplement", 1],
            "tries[0].layers[1].schurComplement[1]",
        ),
        ("gf16.kernel.json", 0, ["product"], "product"),
        ("gf31.kernel.json", 2, ["solution"], "solution"),
    ],
)
def test_a_changed_value_is_named(run, name, group, route, field):
    vectors = json.loads(suite(name))
    holder = test = vectors["testGroups"][group]["tests"][0]
    for key in route[:-1]:
        holder = holder[key]
    holder[route[-1]] = flip(holder[route[-1]])
    outcome = run(json.dumps(vectors))
    assert outcome.status == 1
    assert f"tcId {test['tcId']} ({test['comment']}) differs in {field}:" in outcome.out


@pytest.mark.parametrize("toy", ["toy-uov", "toy-rainbow", "toy-mqsign-lr", "toy-circulant"])
def test_traces_pass(run, toy):
    assert run(suite(f"{toy}.trace.json")).status == 0


def test_a_comment_cannot_drive_the_terminal(run):
    vectors = json.loads(suite("toy-uov.verify.json"))
    vectors["testGroups"][0]["tests"][0] |= {"comment": "\x1b[2J", "result": "invalid"}
    outcome = run(json.dumps(vectors))
    assert outcome.status == 1 and "\x1b" not in outcome.out
