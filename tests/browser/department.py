"""A department's set-up on loopback: a sign-in provider, and nginx with TLS as the docs give it."""

import json
import re
import shutil
import socket
import subprocess
from contextlib import contextmanager
from pathlib import Path

from tests.browser.driving import free_port
from tests.shared_data import absent
from tests.waiting import until

_PROVIDER = Path(__file__).with_name("provider")
_DOCS = Path(__file__).parents[2] / "docs" / "deployment.md"


def documented(language, **changes):
    """The first block of the deployment guide in a language, with this machine's names."""
    text = re.search(rf"```{language}\n(.*?)```", _DOCS.read_text("utf-8"), re.DOTALL)[1]
    for old, new in changes.values():
        assert old in text
        text = text.replace(old, str(new))
    return text


@contextmanager
def _running(command, port):
    process = subprocess.Popen(command, stderr=subprocess.DEVNULL)

    def listens():
        assert process.poll() is None, f"{command[0]} ended with status {process.returncode}"
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    try:
        until(listens, 60, f"{command[0]} to start")
        yield
    finally:
        process.terminate()
        process.wait()


def provider(port, callback, accounts):
    """Its page has a link per account. `accounts` gives each one's claims."""
    if not (shutil.which("node") and (_PROVIDER / "node_modules").exists()):
        absent("the sign-in provider needs Node.js, and `npm ci` in tests/browser/provider")
    given = json.dumps({"port": port, "callback": callback, "accounts": accounts})
    return _running(["node", _PROVIDER / "provider.js", given], port)


@contextmanager
def nginx(folder, dashboard_port):
    """The address at which browsers reach the dashboard."""
    if not (program := shutil.which("nginx") or shutil.which("/usr/sbin/nginx")):
        absent("nginx is not installed")
    port, key, certificate = free_port(), folder / "key.pem", folder / "certificate.pem"
    request = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=127.0.0.1"
    subprocess.run(
        [*request.split(), "-keyout", key, "-out", certificate], check=True, capture_output=True
    )
    server = documented(
        "nginx",
        listen=("listen 443", f"listen 127.0.0.1:{port}"),
        certificate=("/etc/ssl/icu/certificate.pem", certificate),
        key=("/etc/ssl/icu/key.pem", key),
        dashboard=("8501", dashboard_port),
    )
    kinds = "client_body", "proxy", "fastcgi", "uwsgi", "scgi"
    places = "".join(f"{kind}_temp_path {folder / kind};" for kind in kinds)
    (folder / "nginx.conf").write_text(
        f"daemon off; master_process off; pid {folder / 'pid'}; events {{}}"
        f"http {{ access_log off; {places} {server} }}"
    )
    with _running([program, "-c", folder / "nginx.conf", "-e", folder / "nginx.log"], port):
        yield f"https://127.0.0.1:{port}"
