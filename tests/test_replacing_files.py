import os
import resource
import stat
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import talweg
from talweg.core.files import replace_files


def on_a_full_disk(write):
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (2**19, limits[1]))
    try:
        write()
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


def test_a_failed_save_keeps_the_old_page(tmp_path):
    (page := tmp_path / "figure.html").write_text("old")
    with pytest.raises(OSError, match=r"too large.*figure\.html"):
        on_a_full_disk(lambda: talweg.save({"surface": "saddle", "runs": []}, page))
    assert {file: file.read_text() for file in tmp_path.iterdir()} == {page: "old"}


def test_a_site_is_replaced_whole_or_not_at_all(tmp_path):
    (index := tmp_path / "index.html").write_text("old")
    with pytest.raises(OSError, match=r"script\.js"):
        on_a_full_disk(lambda: replace_files({index: b"new", tmp_path / "script.js": bytes(2**20)}))
    assert {file: file.read_text() for file in tmp_path.iterdir()} == {index: "old"}


def test_links_and_permissions_stay(tmp_path):
    real, link, new, plain = (tmp_path / name for name in ("real", "link", "new", "plain"))
    real.write_text("old")
    real.chmod(0o640)
    link.symlink_to("real")
    plain.touch()
    replace_files({link: b"new", new: b""})
    assert (link.is_symlink(), real.read_text(), stat.S_IMODE(real.stat().st_mode)) == (True, "new", 0o640)
    assert new.stat().st_mode == plain.stat().st_mode


def test_standard_output_and_pipes_are_written_to(tmp_path, capfd):
    replace_files({Path("/dev/stdout"): b"page"})
    assert capfd.readouterr().out == "page"
    os.mkfifo(pipe := tmp_path / "pipe")
    with ThreadPoolExecutor() as pool:
        read = pool.submit(pipe.read_bytes)
        replace_files({pipe: b"page"})
        assert read.result() == b"page"
