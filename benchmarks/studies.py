"""Fifty abandoned studies of set A: the server's memory, and the clicks of the next user."""

import statistics
import subprocess
import time

import psutil

from benchmarks.clicks import STOPWATCH
from benchmarks.timing import report
from tests.browser.driving import Visitor, chromium, dashboard

STUDIES = 50


def on_patterns(browser, address):
    visitor = Visitor(browser, address)
    visitor.load_set_a()
    for page in ("Overview", "Patterns"):
        visitor.go(page)
    return visitor


def click_seconds(visitor):
    visitor.page.evaluate(STOPWATCH)
    times = []
    for method in ("Mean ± SD", "Percentiles", "Equal width", "Clinical ranges"):
        visitor.choose("Discretization", method)
        times.append(visitor.page.evaluate("(window.drawn - window.acted) / 1000"))
    visitor.page.context.close()
    return statistics.median(times)


def abandon(browser, gigabytes):
    with dashboard("--memory", str(gigabytes), stdout=subprocess.DEVNULL) as address:
        (server,) = (own for own in psutil.Process().children() if "--no-browser" in own.cmdline())
        first = click_seconds(on_patterns(browser, address))
        alone, sizes = server.memory_info().rss / 2**20, []
        for _ in range(STUDIES - 1):
            on_patterns(browser, address).page.context.close()
            sizes.append(server.memory_info().rss / 2**20)
        time.sleep(3)
        name, more = f"bound of {gigabytes} GB", server.memory_info().rss / 2**20 - alone
        report(f"{name}: the server with one study", alone, "MB")
        report(f"{name}: added by {STUDIES - 1} more", more, "MB", at_most=gigabytes * 1024)
        report(f"{name}: the most that they added", max(sizes) - alone, "MB")
        report(f"{name}: a changed discretization, first study", first, "s")
        last = click_seconds(on_patterns(browser, address))
        report(f"{name}: a changed discretization, after {STUDIES}", last, "s", at_most=0.3)


def run():
    with chromium() as browser:
        for gigabytes in (4, 1):
            abandon(browser, gigabytes)
