#!/bin/bash
# What `make test-aarch64` does. An emulated ARM machine sets itself up as a user's would. It is then
# given two libraries from this one, the cross-compiled and the x86-64, and runs the tests.
set -euo pipefail
cd "$(dirname "$0")/../.."

if [ -z "${KEEP_ROOT:-}" ]; then
    KEEP_ROOT=$(mktemp -d -p "${TMPDIR:-/var/tmp}" oilproof-root.XXXXXX)
    trap 'rm -rf --one-file-system "$KEEP_ROOT"' EXIT
fi
export KEEP_ROOT
on_arm() { tests/platforms/clean_root.sh bookworm arm64 root "$@"; }

on_arm 'make setup-sage'
make -s -j"$JOBS" -C impl PYTHON=../.venv/bin/python CC="aarch64-linux-gnu-gcc --sysroot=$KEEP_ROOT" \
    BUILD="$KEEP_ROOT/srv/cross" LIB="$KEEP_ROOT/srv/aarch64.so"
cp impl/lib/liboilproof.so "$KEEP_ROOT/srv/x86_64.so"

# qemu ignores the advice to wipe on a fork, so the tests that look for its effect are left out.
on_arm ".venv/bin/pytest --numprocesses $JOBS --dist worksteal -m '' \
    -k 'not (wiping or child_has_nothing or wiped_when_spent)' \
    tests/platforms tests/native/test_failures.py tests/native/test_pool.py \
    tests/native/test_programs.py::test_memory_is_wiped_and_the_fast_paths_take_none"
