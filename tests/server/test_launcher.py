import os
import signal
import socket
import subprocess
import sys
from importlib.metadata import version

import pytest

from tests.browser.driving import COMMAND, free_port
from tests.waiting import until

pytestmark = pytest.mark.slow

PIPES = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}


def ended(*arguments, **options):
    return subprocess.run([COMMAND, *map(str, arguments)], timeout=90, **PIPES, **options)


def refusal(*arguments, **options):
    result = ended("--no-browser", *arguments, **options)
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (2, "", 1)
    return result.stderr


def test_version():
    assert ended("--version").stdout == f"icu-patterns {version('icu-patterns')}\n"


def test_a_busy_port():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"Port {port} is in use" in refusal("--port", port)


def test_beyond_loopback_without_sign_in():
    assert "without signing in" in refusal("--host", "0.0.0.0", "--port", free_port())


@pytest.mark.parametrize(
    ("text", "message"),
    [(None, "cannot be read"), ("[auth", "not valid TOML"), ("[other]", "[auth] section")],
)
def test_a_bad_sign_in_file_never_means_no_sign_in(tmp_path, text, message):
    path = tmp_path / "sign-in.toml"
    if text:
        path.write_text(text)
    assert message in refusal("--sign-in", path, "--port", free_port())


def test_the_server_opens_a_browser_and_stops_on_ctrl_c(tmp_path):
    opened, port = tmp_path / "opened", free_port()
    (tmp_path / "browser.py").write_text(
        f"import pathlib, sys; pathlib.Path({str(opened)!r}).write_text(sys.argv[1])"
    )
    browser = f"{sys.executable} {tmp_path / 'browser.py'} %s"
    environment = os.environ | {"BROWSER": browser, "STREAMLIT_SERVER_HEADLESS": "false"}
    environment["HOME"] = str(tmp_path)
    with subprocess.Popen([COMMAND, "--port", str(port)], env=environment, **PIPES) as server:
        try:
            until(lambda: opened.exists() and opened.read_text() == f"http://127.0.0.1:{port}")
        finally:
            server.send_signal(signal.SIGINT)
        out, err = server.communicate(timeout=30)
    assert f"http://127.0.0.1:{port}" in out
    assert err == ""


def test_ctrl_c_stops_a_command():
    # The table is more than a pipe holds, so the thread that prints it cannot end by itself.
    arguments = "table", "demo", "--format", "json"
    with subprocess.Popen([COMMAND, *arguments], **PIPES) as command:
        assert command.stdout.read(1)
        command.send_signal(signal.SIGINT)
        assert command.wait(timeout=30) == -signal.SIGINT
        assert command.stderr.read() == ended(*arguments).stderr


@pytest.mark.parametrize("arguments", [("inspect", "demo"), ("mine", "demo", "--format", "json")])
def test_a_closed_pipe_is_no_fault(arguments):
    with subprocess.Popen([COMMAND, *arguments], **PIPES) as command:
        command.stdout.close()
        assert "Error" not in command.stderr.read()


def test_a_terminal_without_unicode_loses_nothing():
    result = ended("compare", "demo", env=os.environ | {"PYTHONIOENCODING": "ascii"})
    assert result.returncode == 0
    assert "Mean +/- SD" in result.stdout
