"""The work is there after whatever happens to the connection, or the page says why not."""

import os
import socket
import threading
import time
from contextlib import contextmanager, suppress

import pytest
from playwright.sync_api import expect

from tests.browser.driving import Visitor, dashboard, free_port
from tests.browser.watched import write_cohort
from tests.shared_data import shared

GONE = "This study is no longer open"
NOTE = "**Ask** <img src=x> [the lab](http://127.0.0.1:1) =1+1"


@contextmanager
def relay(port, to):
    """A network between browser and server. Leaving the block cuts every connection."""
    sockets = [socket.create_server(("127.0.0.1", port))]

    def pass_on(source, target):
        with suppress(OSError):
            while data := source.recv(2**16):
                target.sendall(data)
            target.shutdown(socket.SHUT_WR)

    def accept():
        with suppress(OSError):
            while True:
                pair = sockets[0].accept()[0], socket.create_connection(("127.0.0.1", to))
                sockets.extend(pair)
                for ends in (pair, pair[::-1]):
                    threading.Thread(target=pass_on, args=ends, daemon=True).start()

    threading.Thread(target=accept, daemon=True).start()
    yield
    for own in sockets:
        with own, suppress(OSError):
            own.shutdown(socket.SHUT_RDWR)


def work(visitor, folder):
    visitor.visit("data")
    visitor.upload(write_cohort(folder / "ward.csv", 60))
    visitor.sees("60 patients")
    visitor.choose("Discretization", "Percentiles")


def has_the_work(visitor):
    expect(visitor.page.get_by_test_id("stSidebar")).to_contain_text("ward.csv 60 patients")
    expect(visitor.page.get_by_role("combobox", name="Discretization")).to_have_value("Percentiles")
    visitor.settle()


def test_reload_back_a_closed_tab_and_other_tabs_and_browsers(visitor, browser, address, tmp_path):
    work(visitor, tmp_path)
    visitor.go("Patterns")
    for move in (visitor.page.reload, visitor.page.go_back):
        move()
        has_the_work(visitor)
    assert "/data?study=" in visitor.page.url
    study = visitor.page.url.removeprefix(f"{address}/")

    stranger = Visitor(browser, address)
    stranger.visit(study)
    expect(stranger.finding).to_have_text(GONE)
    assert "ward" not in stranger.page.content()
    stranger.click("Start a new study")
    stranger.sees("Synthetic burn cohort")
    stranger.page.context.close()

    second = visitor.in_another_tab()
    second.visit("data")
    second.upload(write_cohort(tmp_path / "other.csv", 20))
    second.sees("20 patients")
    visitor.go("Patterns")
    has_the_work(visitor)
    visitor.page.close()
    second.go("Patterns")
    again = second.in_another_tab()
    again.visit("data")
    has_the_work(again)
    again.click("Undo")
    again.sees("Undid changing the discretization.")


def test_a_cut_connection_and_a_restart(browser, tmp_path):
    port, outer = free_port(), free_port()
    visitor, short = (
        Visitor(browser, f"http://127.0.0.1:{outer}"),
        {"STREAMLIT_SERVER_DISCONNECTED_SESSION_TTL": "1"},
    )
    with dashboard(port=port, env=os.environ | short):
        with relay(outer, port):
            work(visitor, tmp_path)
        time.sleep(3)
        with relay(outer, port):
            expect(visitor.page.get_by_test_id("stApp")).to_have_attribute(
                "data-test-connection-state", "CONNECTED"
            )
            visitor.settle()
            visitor.choose("Window", "2 days")
            visitor.sees("The window is the first 2 days")
            has_the_work(visitor)
    with dashboard(port=port), relay(outer, port):
        expect(visitor.finding).to_have_text(GONE)
        visitor.sees("The server was restarted")
        visitor.settle()
        assert "ynthetic" not in visitor.page.locator("body").inner_text()
    visitor.page.context.close()


def test_a_finding_with_its_note_is_saved_closed_and_opened_again(visitor, tmp_path):
    work(visitor, tmp_path)
    visitor.go("Patterns")
    card = visitor.page.locator(".pattern").first.inner_text().partition("corrected p")[0]
    visitor.click("☆ Save")
    visitor.choose("Window", "2 days")
    visitor.go("Report")
    visitor.page.get_by_role("textbox", name="Note").fill(NOTE)
    expect(visitor.page.get_by_role("button", name="Tables (xlsx)").first).to_be_enabled()
    visitor.settle()  # so the page was drawn again while the note was being typed
    visitor.page.keyboard.press("Control+Enter")
    visitor.settle()
    visitor.click("Study")
    with visitor.page.expect_download() as download:
        visitor.click("Save study with patient data")
    download.value.save_as(saved := tmp_path / download.value.suggested_filename)
    visitor.click("Close study")
    visitor.click("Close it")
    visitor.sees("It was closed.")
    assert visitor.page.request.get(download.value.url).status == 403

    visitor.click("Start a new study")
    visitor.open_saved(saved)
    has_the_work(visitor)
    expect(visitor.page.get_by_role("textbox", name="Note")).to_have_value(NOTE)
    assert visitor.page.locator(".pattern").first.inner_text().startswith(card)
    assert not visitor.page.locator("img[src=x]").count()


def test_another_cohort_is_asked_about_and_can_be_undone(visitor, tmp_path):
    work(visitor, tmp_path)
    visitor.upload(write_cohort(tmp_path / "other.csv", 20))
    visitor.sees("What is to be done with other.csv?")
    visitor.page.reload()
    has_the_work(visitor)
    visitor.click("Replace the cohort (20 patients)")
    expect(visitor.finding).to_contain_text("20 patients")
    visitor.click("Undo")
    has_the_work(visitor)


def test_an_emptied_limit_is_no_limit_and_a_question_about_a_volume_can_be_answered(
    visitor, tmp_path
):
    rows = [f"1,{hour},80,{40 * hour}" for hour in range(1, 25)]
    (path := tmp_path / "totals.csv").write_text("\n".join(["patient,hours,HR,Urine (mL)", *rows]))
    visitor.visit("data")
    visitor.upload(path)
    visitor.choose("Use as", "running total")
    expect(visitor.finding).to_contain_text("48 readings of 2 variables")
    for text, variables in (("10", "1 variable"), ("", "2 variables")):
        visitor.choose("Correct a variable", "HR")
        visitor.page.get_by_role("spinbutton", name="up to").fill(text)
        visitor.page.keyboard.press("Enter")
        expect(visitor.finding).to_contain_text(variables)
        visitor.settle()


def test_the_list_keeps_its_page_place_and_search_and_the_builder_its_pattern(visitor):
    visitor.visit("patterns")
    page, main = visitor.page, visitor.page.get_by_test_id("stMain")
    page.get_by_test_id("stPagination").get_by_text("3", exact=True).click()
    visitor.settle()
    last = page.locator(".pattern").last.inner_text()
    visitor.click("Open", nth=9)
    expect(visitor.finding).to_be_in_viewport()
    visitor.click("Close")
    expect(page.locator(".pattern").last).to_have_text(last, use_inner_text=True)
    expect(page.locator(".pattern").last).to_be_in_viewport()

    visitor.choose("Search", "pH")
    visitor.slide("Support", "50%")
    visitor.sees("0 patterns found")
    visitor.click("Build your own")
    visitor.choose("First", "pH low")
    visitor.choose("Then", "pH normal")
    expect(page.locator(".pattern")).to_contain_text("1 day later")
    expect(page.locator(".pattern")).to_contain_text("adjusted ratio")
    visitor.choose("Slot", "12 h")
    expect(page.locator(".pattern")).to_contain_text("1 day later")
    visitor.choose("Discretization", "Percentiles")
    expect(page.locator(".pattern")).to_contain_text("1 day later pH typical")
    visitor.choose("Slot", "2 days")
    expect(main).to_contain_text("Step 2 does not fall on a slot")


def test_scrolling_right_after_close_is_not_undone(visitor):
    visitor.visit("patterns")
    visitor.click("Open", nth=9)
    visitor.page.get_by_text("Close", exact=True).click()
    place = visitor.page.get_by_test_id("stMain").evaluate("""async main => {
        const frame = () => new Promise(requestAnimationFrame)
        for (let still = 0, height; still < 5; await frame()) {
            const isBack = main.scrollTop && main.querySelectorAll('.pattern').length == 10
            still = isBack && height == (height = main.scrollHeight) ? still + 1 : 0
        }
        const height = main.scrollHeight
        main.scrollTop = 0
        await frame(), await frame()
        return main.scrollHeight == height ? main.scrollTop : 0
    }""")
    assert place == 0


def test_the_sidebar_shows_what_the_page_uses(visitor):
    visitor.load_set_a()
    slot = visitor.page.get_by_role("combobox", name="Slot")
    expect(slot).to_have_value("12 h")
    visitor.page.goto(visitor.page.url.replace("/data", "/outcome_patterns"))
    expect(slot).to_have_value("4 h")
    expect(visitor.page.get_by_placeholder("All 34 variables")).to_be_visible()


@pytest.mark.parametrize("named", [True, False])
def test_behind_a_proxy_a_study_is_the_named_users_or_else_the_browsers(browser, tmp_path, named):
    options = ["--user-header", "X-Forwarded-User"] * named
    with dashboard("--behind-authenticating-proxy", "proxy.example", *options) as address:
        owner, same, other = (Visitor(browser, address) for _ in range(3))
        for guest, user in ((owner, "kim"), (same, "kim"), (other, "lee")):
            guest.page.context.set_extra_http_headers({"X-Forwarded-User": user})
        work(owner, tmp_path)
        for guest, has_access in ((same, named), (other, False)):
            guest.visit(owner.page.url.removeprefix(f"{address}/"))
            expect(guest.finding).to_contain_text("60 patients" if has_access else GONE)
        for guest in (owner, same, other):
            guest.page.context.close()


def test_outcomes_that_are_dropped_in_while_the_readings_are_read_are_added(visitor):
    visitor.visit("data")
    box = visitor.page.locator("input[type=file]").first
    box.set_input_files(shared("physionet2012/set-a.tar.gz"))
    expect(visitor.page.get_by_role("button", name="Cancel")).to_be_visible()
    box.set_input_files(shared("physionet2012/Outcomes-a.txt"))
    expect(visitor.finding).to_contain_text("died: 554")
    visitor.settle()


def test_a_tab_that_is_out_of_date_does_not_act_on_what_it_shows(visitor, address):
    visitor.visit("data")
    visitor.click("Filters")
    visitor.choose("Add a filter", "Age")
    other = visitor.in_another_tab()
    other.visit(visitor.page.url.removeprefix(f"{address}/"))
    other.click("Remove")
    visitor.page.get_by_role("spinbutton", name="at least").fill("65")
    visitor.page.keyboard.press("Enter")
    visitor.sees("This page was out of date")
    visitor.settle()
    visitor.choose("Add a filter", "Age")
    expect(visitor.page.get_by_role("spinbutton", name="at least")).to_be_empty()


def test_a_click_on_a_page_that_lags_does_not_bring_back_an_old_setting(visitor, tmp_path):
    held, is_lagging = [], False

    def connect(socket):
        def pass_on(message):
            held.append(lambda: socket.send(message)) if is_lagging else socket.send(message)

        socket.connect_to_server().on_message(pass_on)

    visitor.page.route_web_socket("**/_stcore/stream", connect)
    work(visitor, tmp_path)
    visitor.choose("Discretization", "Mean ± SD")
    is_lagging = True
    for button in (("button", "Undo"), ("radio", "Table 1")):
        before = len(held)
        visitor.page.get_by_role(button[0], name=button[1]).click()
        while len(held) < before + 30:  # a page is far more, and has the sidebar first
            visitor.page.wait_for_timeout(50)
    is_lagging = False
    for send in held:
        send()
    expect(visitor.page.get_by_role("table", name="Table 1")).to_be_visible()
    has_the_work(visitor)


def test_a_control_keeps_the_focus_when_its_value_changes_from_elsewhere(visitor):
    visitor.visit("patterns")
    support = visitor.page.get_by_role("slider", name="Support")
    before = support.input_value()
    support.press("ArrowRight")
    visitor.settle()
    expect(support).not_to_have_value(before)
    visitor.page.get_by_role("button", name="Undo").dispatch_event("click")
    visitor.settle()
    expect(support).to_have_value(before)
    expect(support).to_be_focused()
