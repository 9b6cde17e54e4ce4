import subprocess
import sys
from pathlib import Path

import httpx
import pytest

from icu_patterns.dashboard.shell.deployment import Deployment
from icu_patterns.errors import InputError
from tests.browser.driving import dashboard, free_port

APP = Path(__file__).parents[2] / "app.py"
AUTH = {
    "redirect_uri": "https://icu.hospital.example/oauth2callback",
    "server_metadata_url": "https://login.hospital.example/.well-known/openid-configuration",
    "client_id": "icu",
    "client_secret": "hush",
    "cookie_secret": "hush" * 8,
    "allowed_users": ["Kim@Visitors.example"],
    "allowed_domains": ["Hospital.example"],
}


def guarded(address, auth=None, **fields):
    deployment = Deployment(**fields)
    deployment.guard(address, {} if auth is None else {"auth": auth})
    return deployment


@pytest.mark.parametrize("address", ["0.0.0.0", "::", "", None, "192.0.2.1", "127.0.0.1.example"])
def test_beyond_loopback_needs_sign_in_or_a_proxy(address):
    with pytest.raises(InputError, match="without signing in"):
        guarded(address)
    assert "icu.hospital.example" in guarded(address, AUTH).host_names(address)
    assert "proxy.example" in guarded(address, proxy_name="proxy.example").host_names(address)


@pytest.mark.parametrize("address", ["127.0.0.1", "localhost", "::1"])
def test_loopback_needs_neither(address):
    assert not guarded(address).is_shared


@pytest.mark.parametrize("name", ["", "*", "https://proxy.example"])
def test_a_proxy_is_named_by_its_host(name):
    with pytest.raises(InputError, match="host name"):
        guarded("0.0.0.0", proxy_name=name)


def test_only_a_proxy_may_name_the_user():
    with pytest.raises(InputError, match="--user-header needs"):
        guarded("127.0.0.1", user_header="X-Forwarded-User")


@pytest.mark.parametrize(
    "change",
    [
        {"allowed_users": [], "allowed_domains": []},
        {"allowed_users": "kim@visitors.example"},
        {"allowed_domains": ["*"]},
        {"allowed_domains": [""]},
        {"cookie_secret": "hush"},
        {"client_id": None},
        {"redirect_uri": "https://icu.hospital.example"},
    ],
)
def test_unsound_sign_in_settings_are_refused_even_on_loopback(change):
    with pytest.raises(InputError, match=next(iter(change))) as refusal:
        guarded("127.0.0.1", AUTH | change)
    assert "hush" not in str(refusal.value)


@pytest.mark.parametrize(
    ("change", "admitted"),
    [
        ({}, True),
        ({"email": "KIM@visitors.example"}, True),
        ({"email_verified": None, "xms_edov": True}, True),
        ({"email": "other@visitors.example"}, False),
        ({"email": "\N{KELVIN SIGN}im@visitors.example"}, False),
        ({"email": "staff@not-hospital.example"}, False),
        ({"email": "staff@hospital.example.other.example"}, False),
        ({"email": "staff@hospital.example@other.example"}, False),
        ({"email": "hospital.example"}, False),
        ({"email": None}, False),
        ({"email_verified": None}, False),
        ({"email_verified": "false"}, False),
        ({"email_verified": "true"}, True),
        ({"email_verified": None, "xms_edov": "1"}, True),
        ({"email_verified": None, "xms_edov": "0"}, False),
    ],
)
def test_who_is_admitted(change, admitted):
    claims = {"email": "staff@hospital.example", "email_verified": True}
    assert guarded("0.0.0.0", AUTH).sign_in.admits(claims | change) is admitted


@pytest.mark.slow
def test_streamlit_run_is_no_way_round(tmp_path):
    flags = "--server.address=0.0.0.0", f"--server.port={free_port()}", "--server.headless=true"
    command = sys.executable, "-m", "streamlit", "run", APP, *flags
    ended = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=90)
    assert ended.returncode == 2
    assert "without signing in" in ended.stderr
    assert "Traceback" not in ended.stderr


@pytest.mark.slow
def test_a_stated_proxy_is_served_under_its_name_alone():
    with dashboard("--behind-authenticating-proxy", "Proxy.example") as address:
        for host, status in (("proxy.example", 200), ("other.example", 400)):
            headers = {"Host": host, "X-Forwarded-For": "192.0.2.1"}
            assert httpx.get(address, headers=headers, trust_env=False).status_code == status
