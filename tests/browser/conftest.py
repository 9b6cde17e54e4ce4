from pathlib import Path

import pytest

from tests.browser.driving import CHROMIUM, Visitor, chromium, dashboard
from tests.shared_data import absent


@pytest.hookimpl(tryfirst=True)  # before -m selects
def pytest_collection_modifyitems(items):
    for item in items:  # those of every folder
        if item.path.is_relative_to(Path(__file__).parent):
            item.add_marker(pytest.mark.browser)


@pytest.fixture(scope="session")
def browser():
    if CHROMIUM is None:
        absent("Chromium is not on the PATH")
    with chromium() as launched:
        yield launched


@pytest.fixture(scope="session")
def address(browser):
    with dashboard() as served:
        yield served


@pytest.fixture
def visitor(browser, address):
    """A browser of its own, which must ask no other host for anything."""
    own = Visitor(browser, address)
    yield own
    own.page.context.close()
    assert own.outside_requests() == []
