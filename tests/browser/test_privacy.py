import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx
import psutil
import pytest
from playwright.sync_api import expect
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from tests.browser.driving import Visitor
from tests.browser.watched import watched, write_cohort
from tests.waiting import until

PAGES = "Discretization", "Patterns", "Fuzzy patterns", "Outcome patterns", "Compare", "What if"


@pytest.fixture(scope="module")
def server(browser, tmp_path_factory):
    with watched(tmp_path_factory.mktemp("privacy"), STREAMLIT_SERVER_MAX_UPLOAD_SIZE="8") as own:
        yield own
    assert own.noted("outside") == []


@pytest.fixture
def guest(browser, server, tmp_path):
    own = Visitor(browser, server.address)
    own.visit("data")
    own.upload(write_cohort(tmp_path / "Confidential.csv", 80))
    expect(own.finding).to_contain_text("80")
    own.click("This is right")  # which folds away the first rows of the file
    own.settle()
    yield own
    own.page.context.close()


def get(server, **headers):
    return httpx.get(server.address, headers=headers, trust_env=False)


def test_a_tour_asks_no_other_host_logs_no_data_and_breaks_no_policy(guest, server):
    blocked = []
    guest.page.on("console", lambda line: "Security Policy" in line.text and blocked.append(line))
    for title in (*PAGES, "Report", "Compare"):
        guest.go(title)
    guest.page.get_by_role("figure").first.hover()
    with guest.page.expect_download() as picture:
        guest.page.get_by_role("button", name="PNG").first.click()
    assert picture.value.path().read_bytes().startswith(b"\x89PNG")
    assert (guest.outside_requests(), blocked, server.noted("outside")) == ([], [], [])
    assert "Confidential" not in server.log.read_text().replace("[freed] Confidential", "")


def test_the_browser_refuses_to_ask_another_site(browser, server):
    asked = []

    class Recorder(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_error(404)

    with ThreadingHTTPServer(("127.0.0.1", 0), Recorder) as site:
        threading.Thread(target=site.serve_forever, daemon=True).start()
        other = f"http://127.0.0.1:{site.server_port}"
        guest = Visitor(browser, server.address)
        guest.visit(f"data?other={other}")
        expect(guest.page.frame_locator("iframe").locator("body")).to_have_text("no")
        guest.page.wait_for_function("document.querySelector('img[alt=picture]').complete")
        guest.page.context.close()
        site.shutdown()
    assert asked == []


def test_a_large_upload_is_never_written_to_disk(guest, server, tmp_path):
    path = write_cohort(tmp_path / "large.csv", 2000, days=60)
    process = psutil.Process(int(server.noted("process")[0]))
    before = process.io_counters().write_chars
    guest.upload(path)
    guest.click("Add to the cohort (2,080 patients)")
    expect(guest.finding).to_contain_text("2,080")
    assert path.stat().st_size > 3 * 2**20
    assert process.io_counters().write_chars - before < 2**20
    assert list(server.folder.iterdir()) == []


@pytest.mark.parametrize(
    ("sizes", "named"), [((1, 9), "1.csv."), ((6, 6, 6), "0.csv, 1.csv and 2.csv")]
)
def test_a_drop_that_is_too_large_is_refused_by_name(guest, tmp_path, sizes, named):
    for number, size in enumerate(sizes):
        (tmp_path / f"{number}.csv").write_bytes(b"a" * size * 2**20)
    guest.upload(*(tmp_path / f"{number}.csv" for number in range(len(sizes))))
    guest.sees(f"Too large to drop in: {named}")
    guest.sees("80 patients")


def test_a_browser_cannot_upload_without_end(guest, tmp_path):
    with guest.page.expect_request(lambda request: request.method == "PUT") as upload:
        guest.upload(write_cohort(tmp_path / "more.csv", 5))
    token = {"X-Xsrftoken": upload.value.headers["x-xsrftoken"]}
    file = {"file": {"name": "a.csv", "mimeType": "text/csv", "buffer": b"a" * 6 * 2**20}}
    answers = (
        guest.page.request.put(f"{upload.value.url}{n}", headers=token, multipart=file)
        for n in range(3)
    )
    assert [own.status for own in answers] == [204, 204, 413]


@pytest.mark.parametrize("button", ["Fail on the page", "Fail in a callback", "Fail in a download"])
def test_a_fault_shows_no_traceback_and_logs_no_data(guest, server, button):
    before = len(server.log.read_text())
    guest.page.get_by_role("button", name=button).click()
    until(lambda: "ValueError" in server.log.read_text()[before:])
    guest.sees("Failed to generate" if "download" in button else "met a fault in the program")
    shown, logged = guest.page.locator("body").inner_text(), server.log.read_text()[before:]
    assert not any(text in shown for text in ("Traceback", "ValueError", ".py", "Confidential-0"))
    assert "watched.py" in logged
    assert "Confidential-0" not in logged


def test_a_foreign_host_name_is_refused(server):
    assert get(server).status_code == get(server, Host="localhost").status_code == 200
    assert get(server, Host="elsewhere.example").status_code == 400


def test_a_foreign_page_cannot_open_a_session(server):
    stream = server.address.replace("http", "ws") + "/_stcore/stream"
    with connect(stream, origin=server.address, proxy=None) as own:
        assert own.response.status_code == 101
    foreign = {"origin": "http://elsewhere.example", "proxy": None}
    with pytest.raises(InvalidStatus), connect(stream, **foreign):
        pass
    assert server.noted("outside") == []


def test_a_proxy_that_was_not_stated_gets_nothing(server):
    assert get(server, **{"X-Forwarded-For": "192.0.2.1"}).status_code == 403
