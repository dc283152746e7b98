"""The table of back ends: what its readers accept, and what is written from it."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from oilproof.backends import BACKENDS, TABLE, read
from oilproof.errors import BadInput
from oilproof.native import generate
from oilproof.native.binding import load

IMPL = Path(__file__).parents[2] / "impl"
TEXT = TABLE.read_text()
BARE = "".join(line for line in TEXT.splitlines(keepends=True) if not line.startswith("#"))

SAVED = {
    "as it is": TEXT,
    "a byte order mark before a row": "\ufeff" + BARE,
    "CRLF": TEXT.replace("\n", "\r\n"),
    "CR": TEXT.replace("\n", "\r"),
    "tabs, indentation and empty lines": BARE.replace("  ", "\t").replace("\n", " \n\n  "),
    "a comment after each row": BARE.replace("\n", "# für Ann\n"),
    "no last newline": TEXT.rstrip(),
}


def test_the_public_header_is_up_to_date():
    assert generate.HEADER.read_text() == generate.public_header(), "run make backends"


def test_a_published_number_never_changes():
    library = load()
    assert (library.OILPROOF_PORTABLE, library.OILPROOF_AVX2, library.OILPROOF_GFNI) == (1, 2, 3)
    assert library.OILPROOF_AVX512 == 4
    for row in BACKENDS.values():
        assert getattr(library, f"OILPROOF_{row.name.upper()}") == row.number


@pytest.mark.parametrize("form", SAVED)
def test_python_and_make_read_the_same_rows(form, tmp_path):
    (tmp_path / TABLE.name).write_bytes(SAVED[form].encode())
    assert read(tmp_path / TABLE.name) == BACKENDS
    command = ["make", "-s", "-f", IMPL / "Makefile", "--eval=rows: ; @echo $(ROWS)", "rows"]
    rows = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout.split()
    assert rows == [
        f"{row.name}:{','.join(row.features) or '-'}:{''.join(row.folders[1:]) or '-'}"
        for row in BACKENDS.values()
    ]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("wide nibbles avx2", "a row is"),
        ("Wide nibbles avx2 avx2", "lower case"),
        ("wide bytes avx2 avx2", "bits, nibbles, matrix"),
        ("wide nibbles avx2, gfni avx2", "commas"),
        ("wide nibbles avx2,,gfni avx2", "commas"),
        ("wide\N{NO-BREAK SPACE}nibbles avx2 avx2", "a row is"),
        ("avx2 nibbles avx2 -", "avx2 is taken"),
        ("sage nibbles avx2 -", "sage is taken"),
        ("kernels nibbles avx2 -", "kernels is taken"),
        ("wide nibbles avx2 avx", "avx is not an earlier"),
        ("wide matrix avx2,gfni gfni", "all of its own code"),
    ],
)
def test_a_wrong_row_is_refused_with_its_line(row, cause, tmp_path):
    (table := tmp_path / TABLE.name).write_text(f"{TEXT}{row}\n", encoding="utf-8")
    with pytest.raises(BadInput, match=f"line {len(TEXT.splitlines()) + 1}: .*{cause}"):
        read(table)


def test_a_table_with_no_row_is_refused(tmp_path):
    (table := tmp_path / TABLE.name).write_text("# name multiplier features borrows\n")
    with pytest.raises(BadInput, match="no row"):
        read(table)


@pytest.mark.parametrize(
    ("row", "cause"), [("wide nibbles", "backends.txt, line"), ("wide bits - -", "no folder wide")]
)
def test_the_build_names_a_wrong_row(row, cause, tmp_path):
    copy = shutil.copytree(IMPL, tmp_path / "impl", ignore=shutil.ignore_patterns("build", "lib"))
    (copy / TABLE.name).write_text(f"{TEXT}{row}\n")
    command = ["make", "-s", "-C", copy, f"PYTHON={sys.executable}"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode and cause in done.stderr and "Traceback" not in done.stderr
