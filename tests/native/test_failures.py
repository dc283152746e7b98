"""The C library when something is wrong: a NULL, a failed call, a fork, a missing provider."""

import os
import subprocess

from oilproof.native import backends
from oilproof.parameters import schemes

TOYS = [scheme.name for scheme in schemes() if scheme.status == "toy"]


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout.splitlines()


def test_each_null_is_an_error_and_each_failure_leaves_zeros_and_the_message(program):
    names = [*TOYS, "uov-r2-Ip-pkc-skc", "rainbow-I-compressed"]
    assert len(run(program("failures"), *names)) == len(names) * len(backends())


def test_each_sign_of_a_fork_suffices(program):
    path = program("forks")
    for way in ("wiping", "number", "handler"):
        run(path, way)
    assert (
        "OILPROOF_POOL_FORKED"
        in subprocess.run([path, "none"], capture_output=True, text=True).stderr
    )


def test_a_provider_may_come_late(program):
    run(program("providers"), env=os.environ | {"OPENSSL_CONF": os.devnull})
