"""How a session watches the memory of its processes."""

import os
import subprocess
from pathlib import Path

from oilproof.proofs.saw import session


def test_a_process_that_ends_during_the_count_is_passed_over(monkeypatch):
    def gone(call):
        def patched(path, *arguments, **options):
            if path == Path("/proc/1/stat"):
                raise ProcessLookupError
            return call(path, *arguments, **options)

        return patched

    for name in ("stat", "open"):
        monkeypatch.setattr(Path, name, gone(getattr(Path, name)))
    assert session._usage(os.getpgrp())[1] > 0


def test_a_process_whose_name_is_not_text_is_counted(tmp_path):
    (program := tmp_path / os.fsdecode(b"a) \xff")).symlink_to("/bin/sh")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([program, "-c", "echo; read _"], process_group=0, **pipes) as run:
        run.stdout.readline()
        assert session._usage(run.pid)[1] > 0
