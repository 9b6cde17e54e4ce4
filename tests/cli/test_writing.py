"""Output in other locales, on full disks and in read-only folders."""

import errno
import io
import os
import resource
import stat
import subprocess
import sys
from contextlib import contextmanager, redirect_stdout
from pathlib import Path

import numpy as np
import pytest
from numba.core import caching

from icu_patterns.cli import main
from icu_patterns.errors import InputError
from icu_patterns.writing import would_replace, write_whole
from mining.kernels import compiled
from tests.cli.running import run


@contextmanager
def room_for(size):
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


def refusing(number):
    def refuse(*_, **__):
        raise OSError(number, os.strerror(number))

    return refuse


def test_a_full_disk_leaves_the_earlier_report_and_nothing_else(tmp_path):
    data, report = tmp_path / "ward.csv", tmp_path / "report.html"
    data.write_text("patient,day,pH\n" + "".join(f"{p},1,7.{p}\n" for p in range(20, 50)))
    assert run("report", data, "--quick", "-o", report)[0] == 0
    earlier = report.read_bytes()
    for target in (report, tmp_path / "new.html"):
        with room_for(len(earlier) // 2):
            status, _, err = run("report", data, "--quick", "-o", target)
        assert status == 2 and f"{target} cannot be written: File too large." in err
    assert report.read_bytes() == earlier
    assert sorted(tmp_path.iterdir()) == [report, data]


def test_a_link_is_followed_and_permissions_are_kept(tmp_path):
    real, link, plain = tmp_path / "real", tmp_path / "link", tmp_path / "plain"
    link.symlink_to("real")
    plain.touch()
    write_whole(link, b"first")
    assert real.stat().st_mode == plain.stat().st_mode
    real.chmod(0o640)
    os.utime(real, (0, 0))
    write_whole(link, b"second")
    assert link.is_symlink() and real.read_bytes() == b"second"
    assert stat.S_IMODE(real.stat().st_mode) == 0o640 and real.stat().st_mtime > 0


def test_a_loop_of_links_is_refused(tmp_path):
    (tmp_path / "loop").symlink_to("loop")
    with pytest.raises(InputError, match="cannot be written"):
        write_whole(tmp_path / "loop", b"x")


def test_a_file_that_cannot_be_replaced_is_overwritten_or_put_back(tmp_path, monkeypatch):
    file = tmp_path / "file"
    file.write_bytes(b"the earlier text")
    monkeypatch.setattr("icu_patterns.writing._replace", refusing(errno.EACCES))
    write_whole(file, b"shorter")
    with pytest.raises(InputError, match="too large"), room_for(1 << 22):
        write_whole(file, bytes(1 << 23))
    assert file.read_bytes() == b"shorter"


def test_an_open_file_and_a_pipe_are_written_to_and_not_replaced(tmp_path):
    log, pipe, stdout = tmp_path / "log", tmp_path / "pipe", tmp_path / "stdout"
    log.write_bytes(b"before ")
    with log.open("ab") as appending:
        stdout.symlink_to(f"/dev/fd/{appending.fileno()}")
        assert would_replace(log) and not would_replace(stdout)
        write_whole(stdout, b"report")
        appending.write(b" after")
    assert log.read_bytes() == b"before report after"
    os.mkfifo(pipe)
    with os.fdopen(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reading:
        write_whole(pipe, b"report")
        assert reading.read() == b"report"


@pytest.mark.parametrize(
    ("form", "expected"), [("csv", "−2".encode()), ("table", b"-2")], ids=["csv", "table"]
)
def test_a_minus_sign_survives_a_windows_locale(form, expected, tmp_path, monkeypatch):
    data = tmp_path / "ward.csv"
    data.write_text("patient,day,base excess\n1,1,-7\n2,1,-8\n3,1,-7\n")
    arguments = ["mine", str(data), "--cuts", "base excess=-2,2", "--format", form]
    monkeypatch.setattr(sys, "argv", ["icu-patterns", *arguments])
    out = io.TextIOWrapper(io.BytesIO(), "cp1252", write_through=True)
    with redirect_stdout(out), pytest.raises(SystemExit):
        main()
    assert expected in out.buffer.getvalue() and b"\\u" not in out.buffer.getvalue()


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="only Linux has a full device")
@pytest.mark.parametrize("arguments", [["mine", "demo", "--format", "csv"], ["--version"]])
def test_output_to_a_full_disk_is_a_plain_error(arguments):
    command = [sys.executable, "-c", "from icu_patterns.cli import main; main()", *arguments]
    with Path("/dev/full").open("w") as full:
        ended = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True)
    assert ended.returncode == 2 and "Traceback" not in ended.stderr
    assert ended.stderr.endswith("cannot be written: No space left on device. It is incomplete.\n")


@pytest.mark.parametrize(
    ("part", "name", "number"),
    [
        (caching._CacheLocator, "ensure_cache_path", errno.EROFS),
        (caching.IndexDataCacheFile, "save", errno.ENOSPC),
    ],
)
def test_kernels_run_where_they_cannot_be_cached(part, name, number, monkeypatch):
    def first(values):
        return values[0]

    monkeypatch.setattr(part, name, refusing(number))
    assert compiled(first)(np.array([7])) == 7
