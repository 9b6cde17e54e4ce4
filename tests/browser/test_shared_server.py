import pytest
from playwright.sync_api import expect

from tests.browser.driving import Visitor
from tests.browser.watched import watched, write_cohort
from tests.waiting import until

PAGES = "Discretization", "Patterns", "Outcome patterns", "Compare", "Report"


@pytest.fixture(scope="module")
def server(browser, tmp_path_factory):
    folder = tmp_path_factory.mktemp("shared")
    with watched(folder) as own:
        yield own


def searches(server):
    noted = server.noted("search")
    return noted.count("began") - noted.count("ended")


def start_search(guest, server):
    guest.page.get_by_text("Search until cancelled").click()
    until(lambda: searches(server) == 1)


def test_ten_browsers_each_see_their_own_cohort(browser, server, tmp_path):
    guests = {f"unit{letter}": Visitor(browser, server.address) for letter in "ABCDEFGHIJ"}
    received = {name: [] for name in guests}
    for name, guest in guests.items():
        frames = received[name]
        guest.page.on("websocket", lambda socket, to=frames: socket.on("framereceived", to.append))
        guest.page.goto(f"{server.address}/data")
    for number, (name, guest) in enumerate(guests.items()):
        # The same file name for all, so that nothing keyed on it could pass.
        path = write_cohort(tmp_path / f"{name}.csv", 100 + number, seed=number)
        file = {"name": "cohort.csv", "mimeType": "text/csv", "buffer": path.read_bytes()}
        guest.page.locator("input[type=file]").first.set_input_files(file)
    for number, guest in enumerate(guests.values()):
        expect(guest.finding).to_contain_text(f"{100 + number} patients")
    for guest in guests.values():
        guest.page.get_by_role("link", name="Patterns", exact=True).click()
    for number, (name, guest) in enumerate(guests.items()):
        guest.sees("in at least")
        guest.settle()
        guest.sees(f"{100 + number} patients")
        guest.page.context.close()
        everything = b"".join(received[name])
        assert [unit for unit in guests if unit.encode() in everything] == [name]


def test_a_long_search_holds_up_nobody_else_and_can_be_cancelled(browser, server):
    searcher, other = Visitor(browser, server.address), Visitor(browser, server.address)
    searcher.visit("data")
    start_search(searcher, server)
    other.visit("patterns")
    other.click("Hide normal states")
    assert searches(server) == 1
    searcher.page.get_by_role("button", name="Cancel").click()
    until(lambda: searches(server) == 0)
    for guest in (searcher, other):
        guest.page.context.close()


def test_closing_a_study_frees_its_cohorts_and_stops_its_search(browser, server, tmp_path):
    guest = Visitor(browser, server.address)
    guest.visit("data")
    guest.upload(write_cohort(tmp_path / "leaver.csv", 60))
    guest.sees("60 patients")
    for title in (*PAGES, "Data"):
        guest.go(title)
    guest.upload(write_cohort(tmp_path / "next.csv", 40))
    guest.click("Replace the cohort (40 patients)")
    guest.go("Patterns")
    start_search(guest, server)
    assert "leaver.csv" not in server.noted("freed")
    for text in ("Study", "Close study", "Close it"):
        guest.click(text)
    until(
        lambda: {"leaver.csv", "next.csv"} <= {*server.noted("freed")} and not searches(server), 30
    )
    guest.page.context.close()


def test_an_abandoned_study_is_freed_when_memory_runs_out_and_says_so(browser, tmp_path):
    with watched(tmp_path, "--memory", "0.01") as server:
        leaver, stayer = Visitor(browser, server.address), Visitor(browser, server.address)
        leaver.visit("data")
        leaver.upload(write_cohort(tmp_path / "abandoned.csv", 1500, days=40))
        leaver.go("Patterns")
        later = leaver.in_another_tab()
        leaver.page.close()
        stayer.visit("data")
        stayer.upload(write_cohort(tmp_path / "present.csv", 1600, days=40))
        until(lambda: "abandoned.csv" in server.noted("freed"), 30)
        later.visit()
        later.sees("The server needed its memory")
        stayer.go("Patterns")
        stayer.sees("1,600 patients")
        for guest in (later, stayer):
            guest.page.context.close()
