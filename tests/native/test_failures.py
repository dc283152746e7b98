"""The C library when something is wrong: a NULL, a failed call, a fork, a missing provider."""

import os
import resource
import subprocess

import pytest
from elftools.elf.elffile import ELFFile

from oilproof.native import Native, backends
from oilproof.parameters import schemes

TOYS = [scheme.name for scheme in schemes() if scheme.status == "toy"]
UNGUARDED = "this system cannot keep a pool from a fork or a core dump"


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout.splitlines()


def test_each_null_is_an_error_and_each_failure_leaves_zeros_and_the_message(program):
    names = [*TOYS, "uov-r2-Ip-pkc-skc", "rainbow-I-compressed"]
    assert len(run(program("failures"), *names)) == len(names) * len(backends())


@pytest.mark.parametrize("way", ["wiping", "number", "handler"])
def test_each_sign_of_a_fork_suffices(program, way):
    assert run(program("forks"), way) == []


def test_with_no_sign_of_a_fork_a_child_is_seen_to_sign(program):
    done = subprocess.run([program("forks"), "none"], capture_output=True, text=True)
    assert "OILPROOF_POOL_FORKED" in done.stderr


def test_a_pool_that_cannot_count_forks_needs_the_wiping(program):
    path, no_handlers = program("forks"), os.environ | {"NO_HANDLERS": "1"}
    assert run(path, "wiping", env=no_handlers) == []
    assert run(path, "number", env=no_handlers) == [UNGUARDED]


def test_the_calls_that_stand_in_for_those_of_linux(build, program):
    library = build(redo=["schemes/*.o"], CPPFLAGS="-U__linux__")
    with library.open("rb") as stream:
        names = {s.name for s in ELFFile(stream).get_section_by_name(".dynsym").iter_symbols()}
    assert names & {"getentropy", "getrandom", "madvise"} == {"getentropy"}
    keys = {Native("toy-uov", library=library).keygen() for _ in range(2)}
    assert len(keys) == 2
    path = program("forks", library)
    limited = ("sh", "-c", 'ulimit -S -c "$0" && exec "$@"')
    assert run(*limited, "0", path, "number") == run(*limited, "0", path, "handler") == []
    assert run(*limited, "0", path, "wiping", env=os.environ | {"NO_HANDLERS": "1"}) == [UNGUARDED]
    if resource.getrlimit(resource.RLIMIT_CORE)[1] == 0:
        pytest.skip("this machine allows no core dump, so the refusal for one cannot be seen")
    assert run(*limited, "1", path, "handler") == [UNGUARDED]


def test_a_provider_may_come_late(program):
    run(program("providers"), env=os.environ | {"OPENSSL_CONF": os.devnull})
