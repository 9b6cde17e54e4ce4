"""Start the dashboard on loopback and drive it in Chromium. Tests and benchmarks share this."""

import json
import shutil
import socket
import subprocess
import sys
import urllib.request
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from playwright.sync_api import TimeoutError as BrowserTimeoutError
from playwright.sync_api import expect, sync_playwright

from icu_patterns.features.registry import PAGES
from tests.shared_data import shared
from tests.waiting import until

COMMAND = str(Path(sys.executable).with_name("icu-patterns"))
CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("chrome")
_QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
expect.set_options(timeout=60_000)


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def dashboard(
    *arguments, command=(COMMAND, "--no-browser", "--port"), port=None, seconds=90, **options
):
    """The address of a fresh server, which has `seconds` to start.

    `command` ends with the option that takes the port.
    """
    port = port or free_port()
    server = subprocess.Popen([*command, str(port), *arguments], **options)

    def is_up():
        assert server.poll() is None, f"the dashboard ended with status {server.returncode}"
        return _answers(f"http://127.0.0.1:{port}/_stcore/health")

    try:
        until(is_up, seconds, "the dashboard to start")
        yield f"http://127.0.0.1:{port}"
    finally:
        server.kill()
        server.wait()


def _answers(address):
    try:
        urllib.request.build_opener(urllib.request.ProxyHandler({})).open(
            address, timeout=5
        ).close()
    except OSError:
        return False
    return True


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=_QUIET)
        yield browser
        browser.close()


@cache
def _activity_script():
    # Imported late, since `watched` imports this module before the launcher sets Streamlit up.
    from streamlit.proto.BackMsg_pb2 import BackMsg
    from streamlit.proto.ClientState_pb2 import ClientState
    from streamlit.proto.Common_pb2 import FileURLsRequest
    from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

    wire = dict(ForwardMsg.ScriptFinishedStatus.items())
    for message, names in (
        (BackMsg, ("rerun_script", "file_urls_request")),
        (FileURLsRequest, ("file_names",)),
        (ClientState, ("fragment_id", "is_auto_rerun")),
        (ForwardMsg, ("new_session", "script_finished")),
    ):
        wire |= {name: message.DESCRIPTOR.fields_by_name[name].number for name in names}
    return f"({Path(__file__).with_name('activity.js').read_text()})({json.dumps(wire)})"


class Visitor:
    """One browser at a projector's size. `page` is Playwright's."""

    def __init__(self, browser, address, theme="light", context=None):
        self.address, self.requests = address, []
        size = {"width": 1280, "height": 720}
        # Our own nginx has a certificate that nobody has signed.
        context = context or browser.new_context(
            viewport=size, color_scheme=theme, ignore_https_errors=True
        )
        self.page = context.new_page()
        self.page.set_default_timeout(90_000)
        self.page.add_init_script(_activity_script())
        self.page.on("request", lambda request: self.requests.append(request.url))

    @property
    def finding(self):
        """The sentence that the page starts with."""
        return self.page.get_by_test_id("stMain").locator("h3").first

    def in_another_tab(self):
        return Visitor(None, self.address, context=self.page.context)

    def visit(self, path=""):
        self.page.goto(f"{self.address}/{path}")
        expect(self.finding).to_be_visible()
        self.settle()

    def settle(self):
        """Wait until the runs that actions caused are drawn, and check that they met no fault.

        Work in the background, of which the page shows the progress, is not waited for.
        """
        self._wait()
        assert not self.page.get_by_text("met a fault in the program").count()
        assert not self.page.get_by_test_id("stException").count()

    def _wait(self, *stages):
        """Wait for some of the stages that activity.js names, or for all."""
        try:
            passed = "stages => activity.passed(stages ?? undefined)"
            self.page.wait_for_function(passed, arg=list(stages) or None)
        except BrowserTimeoutError:
            awaited = " and ".join(self.page.evaluate("activity.awaited()"))
            raise AssertionError(f"gave up waiting for {awaited or 'the page to rest'}") from None

    def link(self, title):
        """A page's link in the navigation, with its menu open if it is in one."""
        if menu := next(own.menu for own in PAGES if own.title == title):
            self.page.get_by_test_id("stTopNavSection").filter(has_text=menu, visible=True).click()
            return self.page.get_by_test_id("stTopNavPopover").get_by_text(title, exact=True)
        return self.page.get_by_test_id("stTopNav").get_by_role("link", name=title, exact=True)

    def go(self, title):
        self.link(title).click()
        self.settle()

    def click(self, text, nth=0):
        """Click a button, view or switch by its text."""
        self.page.get_by_text(text, exact=True).locator("visible=true").nth(nth).click()
        self.settle()

    def choose(self, label, option):
        """Pick an option of a select box or multiselect."""
        box = self.page.get_by_role("combobox", name=label).first
        box.click()
        box.fill(option)
        self.page.get_by_role("option", name=option, exact=True).click()
        self.settle()
        # A multiselect stays open. In a closed select box, Escape would clear the choice.
        if self.page.get_by_role("listbox").count():
            self.page.keyboard.press("Escape")
            self.settle()

    def slide(self, label, shown):
        """Move a slider up from its lowest value until it shows some text."""
        slider = self.page.get_by_role("slider", name=label).first
        slider.press("Home")
        for _ in range(200):
            if slider.get_attribute("aria-valuetext") == shown:
                return self.settle()
            # Runs do not say which request they answer, so only one may be on its way.
            self._wait("a widget to send its value", "a run to begin")
            slider.press("ArrowRight")
        raise AssertionError(f"{label} never shows {shown}")

    def upload(self, *paths):
        self.page.locator("input[type=file]").first.set_input_files([str(path) for path in paths])
        self.settle()

    def open_saved(self, path):
        """A study or settings file, from the Study menu."""
        self.click("Study")
        menu = self.page.get_by_test_id("stPopoverBody")
        menu.locator("input[type=file]").set_input_files(path)
        expect(menu).to_have_count(0)
        self.settle()

    def add_row(self):
        """Add a row to the page's editable table."""
        grid = self.page.get_by_test_id("stDataFrame")
        grid.hover()
        # The toolbar slides in. A click that misses it is tried again after a scroll, which takes
        # the table from under the pointer and so hides the toolbar for good.
        expect(grid.get_by_test_id("stElementToolbar")).to_have_css("opacity", "1")
        grid.get_by_role("button", name="Add row").click()
        self.settle()

    def load_set_a(self):
        self.visit("data")
        self.upload(shared("physionet2012/set-a.tar.gz"), shared("physionet2012/Outcomes-a.txt"))
        expect(self.finding).to_contain_text("died: 554")
        self.settle()

    def sees(self, text):
        expect(self.page.get_by_text(text).locator("visible=true").first).to_be_visible()

    def outside_requests(self):
        own = (self.address, "data:", "blob:")
        return [url for url in self.requests if not url.startswith(own)]
