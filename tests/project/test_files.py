"""Reads are bounded, writes are whole or absent, and downloads match their digest."""

import hashlib
import os
import threading

import pytest

from oilproof import files, kinds, tools
from oilproof.errors import BadInput, MissingTool
from oilproof.outputs import Output


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    path = tmp_path / "out"
    path.write_text("old")
    with pytest.raises(KeyboardInterrupt), files.writing(path) as stream:
        stream.write(b"half")
        raise KeyboardInterrupt
    assert path.read_text() == "old"
    assert os.listdir(tmp_path) == ["out"]


def test_a_secret_is_private_even_as_a_draft(tmp_path):
    path = tmp_path / "key"
    path.touch(0o644)
    with files.writing(path, secret=True) as stream:
        assert os.fstat(stream.fileno()).st_mode & 0o777 == 0o600
    assert path.stat().st_mode & 0o777 == 0o600


def test_a_file_that_appears_meanwhile_is_not_overwritten(tmp_path):
    path = tmp_path / "key"
    with pytest.raises(BadInput, match="exists"), Output(path, kinds.SECRET_KEY).writing():
        path.write_text("theirs")
    assert path.read_text() == "theirs"


def test_a_symbolic_link_is_written_through(tmp_path):
    (tmp_path / "link").symlink_to("real")
    files.write(tmp_path / "link", "text")
    assert (tmp_path / "link").is_symlink() and (tmp_path / "real").read_text() == "text"


def test_a_pipe_is_written_into_and_read_from(tmp_path):
    pipe = tmp_path / "pipe"
    os.mkfifo(pipe)
    writer = threading.Thread(target=files.write, args=(pipe, b"through"))
    writer.start()
    assert files.read_bytes(pipe, 7) == b"through"
    writer.join()
    assert pipe.is_fifo()


def test_an_open_descriptor_is_appended_to(tmp_path):
    with open(tmp_path / "log", "ab", buffering=0) as log:
        log.write(b"first ")
        files.write(f"/dev/fd/{log.fileno()}", b"second")
    assert (tmp_path / "log").read_bytes() == b"first second"


def test_reads_stop_at_the_limit(tmp_path):
    (tmp_path / "four").write_bytes(b"1234")
    assert files.read_bytes(tmp_path / "four", 4) == b"1234"
    for path in (tmp_path / "four", "/dev/zero"):
        with pytest.raises(BadInput, match="limit of 3 bytes"):
            files.read_bytes(path, 3)


def test_a_byte_order_mark_is_not_content(tmp_path):
    path = tmp_path / "saved"
    path.write_bytes(b"\xef\xbb\xbf[1]\r\n")
    assert files.read_text(path, 99).splitlines() == ["[1]"]
    assert files.read_json(path, 99) == [1]


@pytest.mark.parametrize("content", [b"{", b"\xff", b"[" * 100_000])
def test_bad_json_is_named(tmp_path, content):
    (tmp_path / "bad").write_bytes(content)
    with pytest.raises(BadInput, match="bad is not JSON"):
        files.read_json(tmp_path / "bad", 1 << 20)


def test_a_download_lands_only_with_its_digest(tmp_path):
    source, target = tmp_path / "source", tmp_path / "cache" / "tool"
    source.write_bytes(b"tool")
    digest = hashlib.sha256(b"tool").hexdigest()
    with pytest.raises(MissingTool, match="not the pinned"):
        tools.download(source.as_uri(), "0" * 64, target)
    with pytest.raises(MissingTool, match="cannot download"):
        tools.download((tmp_path / "absent").as_uri(), digest, target)
    assert os.listdir(target.parent) == []
    target.write_bytes(b"damaged")
    assert tools.download(source.as_uri(), digest, target).read_bytes() == b"tool"


def test_a_program_is_found_in_the_tools_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("OILPROOF_TOOLS", str(tmp_path))
    with pytest.raises(MissingTool, match="oilproof-example is not installed: get it"):
        tools.require("oilproof-example", "get it")
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin" / "oilproof-example").touch(0o755)
    assert tools.require("oilproof-example", "get it").parent == tmp_path / "bin"
