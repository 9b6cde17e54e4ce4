"""Signing in and out through nginx with TLS, against a provider that others wrote."""

import re
from contextlib import ExitStack
from types import SimpleNamespace
from uuid import uuid4

import httpx
import pytest
from playwright.sync_api import expect

from tests.browser.department import documented, nginx, provider
from tests.browser.driving import Visitor, free_port
from tests.browser.watched import watched, write_cohort

GROUPS = [str(uuid4()) for _ in range(30)]
ACCOUNTS = {
    "listed": {
        "email": "Visitor@university.example",
        "email_verified": True,
        "only_in": "userinfo",
    },
    "staff": {"email": "staff@hospital.example", "email_verified": "true", "groups": GROUPS},
    "colleague": {"email": "colleague@hospital.example", "xms_edov": "1"},
    "stranger": {"email": "stranger@university.example", "email_verified": True},
    "unverified": {"email": "staff@hospital.example", "email_verified": False},
}
SIGN_IN = "Sign in to ICU patterns"


@pytest.fixture(scope="module")
def department(browser, tmp_path_factory):
    folder, port, provider_port = tmp_path_factory.mktemp("sign-in"), free_port(), free_port()
    with ExitStack() as stack:
        address = stack.enter_context(nginx(folder, port))
        settings = documented(
            "toml",
            dashboard=("https://icu.hospital.example", address),
            provider=("https://login.hospital.example", f"http://127.0.0.1:{provider_port}"),
            client=('client_id = "…"', 'client_id = "icu-patterns"'),
            secret=('client_secret = "…"', 'client_secret = "for-tests"'),
            cookie=('cookie_secret = "…"', f'cookie_secret = "{uuid4()}"'),
        )
        (folder / "sign-in.toml").write_text(settings, "utf-8")
        server = stack.enter_context(
            watched(folder, "--sign-in", folder / "sign-in.toml", port=port)
        )
        yield SimpleNamespace(
            address=address,
            provider=lambda: provider(provider_port, f"{address}/oauth2callback", ACCOUNTS),
        )
    assert server.noted("outside") == []


@pytest.fixture
def guests(browser, department):
    made = []
    yield lambda: made.append(Visitor(browser, department.address)) or made[-1]
    for guest in made:
        guest.page.context.close()


@pytest.fixture
def running_provider(department):
    with department.provider():
        yield


def sign_in(guest, account, path="data"):
    if path is not None:
        guest.visit(path)
    guest.page.get_by_role("button", name="Sign in").click()
    guest.page.get_by_role("link", name=account, exact=True).click()
    expect(guest.finding).to_be_visible()
    guest.settle()


def shows_nothing(guest):
    page = guest.page
    return not (
        page.get_by_role("link", name="Compare").count() or page.get_by_test_id("stSidebar").count()
    )


def fetch(url, cookies):
    with httpx.Client(trust_env=False, verify=False, cookies=cookies) as client:
        return client.get(url)


def cookies_of(guest):
    return {own["name"]: own["value"] for own in guest.page.context.cookies()}


def test_a_deep_link_asks_for_sign_in_and_a_provider_that_is_down_gets_a_message(guests):
    guest, received = guests(), []
    guest.page.on("websocket", lambda socket: socket.on("framereceived", received.append))
    for path in ("", "data", "compare"):
        guest.visit(path)
        expect(guest.finding).to_have_text(SIGN_IN)
        assert shows_nothing(guest)
    assert b"Sign in" in b"".join(received) and b"ynthetic" not in b"".join(received)
    guest.page.get_by_role("button", name="Sign in").click()
    guest.sees("The sign-in service does not answer")
    assert guest.outside_requests() == []


def test_a_refusal_gets_a_message_and_the_deep_link_is_kept(guests, running_provider):
    sign_in(guest := guests(), "refuse", "compare")
    guest.sees("was cancelled, refused")
    sign_in(guest, "listed", None)
    expect(guest.page).to_have_url(re.compile(r"/compare\?study=\w+$"))
    guest.sees("Synthetic burn cohort")


@pytest.mark.parametrize("account", ["stranger", "unverified"])
def test_others_are_turned_away(guests, running_provider, account):
    sign_in(guest := guests(), account)
    expect(guest.finding).to_have_text("You do not have access")
    assert shows_nothing(guest)
    assert fetch(f"{guest.address}/_stcore/metrics", cookies_of(guest)).status_code == 403


def test_a_study_is_its_owners_and_signing_out_ends_access_everywhere(
    guests, running_provider, tmp_path
):
    owner, elsewhere, colleague = guests(), guests(), guests()
    sign_in(owner, "staff")
    sign_in(colleague, "colleague")
    with owner.page.expect_request(lambda request: request.method == "PUT") as upload:
        owner.upload(write_cohort(tmp_path / "ward.csv", 30))
    owner.sees("30 patients")
    study, old_cookies = owner.page.url.removeprefix(f"{owner.address}/"), cookies_of(owner)
    (cookie,) = (own for own in owner.page.context.cookies() if own["name"].endswith("sign_in"))
    assert cookie["secure"] and cookie["httpOnly"]

    colleague.visit(study)
    colleague.sees("It belongs to another browser or user")
    sign_in(elsewhere, "staff", study)
    elsewhere.sees("30 patients")
    second_tab = owner.in_another_tab()
    second_tab.visit(study)
    second_tab.sees("30 patients")

    with owner.page.expect_download() as download:
        owner.click("Download an id")
    url = download.value.url
    answers = [fetch(url, own) for own in (old_cookies, cookies_of(colleague), {})]
    assert [own.status_code for own in answers] == [200, 403, 403]
    assert (answers[0].text, answers[0].headers["cache-control"]) == ("ward-0", "no-store")
    assert httpx.put(upload.value.url, verify=False, trust_env=False).text == "Sign in first."

    owner.page.get_by_role("button", name="Sign out").locator("visible=true").click()
    owner.page.get_by_role("button", name="Leave the provider").click()
    for guest in (owner, second_tab, elsewhere):
        expect(guest.finding).to_have_text(SIGN_IN)
        expect(guest.page.get_by_text("30 patients")).to_have_count(0)
    assert fetch(url, old_cookies).text == "Sign in first."
    owner.page.context.add_cookies([cookie])
    owner.visit(study)
    expect(owner.finding).to_have_text(SIGN_IN)

    sign_in(second_tab, "staff", None)
    second_tab.sees("30 patients")
