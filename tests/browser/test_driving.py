"""The other tests rely on `settle`. These read the page once after it, with no second try."""

import sys
from pathlib import Path

import pytest

from tests.browser.driving import dashboard

STAGES = Path(__file__).with_name("stages.py")


@pytest.fixture(scope="module")
def address(browser):
    flags = "--server.address=127.0.0.1", "--server.headless=true", "--server.port"
    command = sys.executable, "-m", "streamlit", "run", STAGES, *flags
    with dashboard(command=command, cwd=STAGES.parents[2]) as served:
        yield served


@pytest.fixture
def visitor(visitor):
    visitor.visit()
    return visitor


def shown(visitor):
    return " ".join(visitor.page.get_by_test_id("stText").all_inner_texts())


def test_a_chain_of_runs_is_followed_to_its_end(visitor):
    visitor.click("Rerun thrice")
    assert "reruns 3" in shown(visitor)
    visitor.click("Switch")
    assert shown(visitor) == "Second page"


def test_an_action_that_causes_no_run_waits_for_none(visitor):
    visitor.click("Popover")
    assert "Inside" in shown(visitor)
    assert visitor.finding.inner_text() == "Run 1"


def test_values_that_are_sent_late_are_waited_for(visitor):
    visitor.slide("Level", "7")
    assert "level 7" in shown(visitor)
    visitor.add_row()
    assert "rows 2" in shown(visitor)


def test_a_slow_upload_is_waited_for(visitor):
    network = visitor.page.context.new_cdp_session(visitor.page)
    network.send("Network.enable")
    slow = {"offline": False, "latency": 1000, "downloadThroughput": -1, "uploadThroughput": -1}
    network.send("Network.emulateNetworkConditions", slow)
    visitor.upload(STAGES, __file__)
    assert "files 2" in shown(visitor)


def test_a_fragment_on_a_timer_neither_holds_up_nor_ends_the_wait(visitor):
    visitor.click("Tick")
    for level in "132":
        visitor.slide("Level", level)
        assert f"level {level}" in shown(visitor)
    visitor.click("Leave the fragment")
    assert shown(visitor) == "Second page"


def test_a_run_without_end_fails_and_says_so(visitor):
    visitor.page.get_by_role("button", name="Never end").click()
    visitor.page.set_default_timeout(1000)
    with pytest.raises(AssertionError, match=r"gave up waiting for .*a run to end"):
        visitor.settle()


@pytest.mark.parametrize(
    ("program", "seconds", "message"),
    [
        ("import threading; threading.Event().wait()", 0.2, "waiting for the dashboard to start"),
        ("raise SystemExit(3)", 90, "ended with status 3"),
    ],
)
def test_a_server_that_does_not_start_fails_and_says_so(program, seconds, message):
    command = sys.executable, "-c", program
    with pytest.raises(AssertionError, match=message), dashboard(command=command, seconds=seconds):
        pass
