"""Saving, opening and downloading, in Chromium."""

import io
import re
import zipfile
from html import escape
from pathlib import Path

from PIL import Image
from playwright.sync_api import expect
from python_calamine import CalamineWorkbook

from icu_patterns.features.report.files import report_html
from tests.browser.driving import Visitor, dashboard
from tests.cli.running import run, run_json
from tests.features.report.studies import MARKUP, QUICK, awkward_study, report_of

QUICKLY = "With resamples and outcome patterns"


def save(page, button, nth=0):
    with page.expect_download() as started:
        page.get_by_role("button", name=button).locator("visible=true").nth(nth).click()
    return started.value


def take(page, button, nth=0):
    """From the buttons that appear when the pointer is on a chart or a table."""
    offers = page.get_by_role("button", name=button)
    page.locator("[class*=st-key-offered-]").filter(has=offers).nth(nth).hover()
    return save(page, button, nth)


def content(download):
    return Path(download.path()).read_bytes()


def results(html):
    """A report less the day on which it was made."""
    return html[html.index("<section") :]


def test_save_restart_and_load_give_the_same_numbers(visitor, browser, tmp_path):
    visitor.visit("patterns")
    visitor.choose("Discretization", "Percentiles")
    visitor.choose("Window", "3 days")
    visitor.choose("Timing", "In order, any gaps")
    finding = visitor.finding.inner_text()
    visitor.go("Report")
    visitor.click(QUICKLY)
    saved = tmp_path / "thursday.toml"
    save(visitor.page, "Save settings").save_as(saved)
    report = results(content(save(visitor.page, "Report")).decode())

    with dashboard() as restarted:
        later = Visitor(browser, restarted)
        later.visit("report")
        later.click(QUICKLY)
        later.open_saved(saved)
        later.sees("Opened thursday.toml.")
        assert results(content(save(later.page, "Report")).decode()) == report
        later.go("Patterns")
        expect(later.finding).to_have_text(finding)
        later.sees(f"{run_json('mine', 'demo', '--settings', saved)['maximal']:,} maximal")
        later.page.context.close()

    run("report", "demo", "--settings", saved, "--quick", "-o", tmp_path / "report.html")
    assert results((tmp_path / "report.html").read_text("utf-8")) == report


def test_settings_wait_for_their_data_and_name_what_does_not_fit(visitor, tmp_path):
    export, saved = tmp_path / "export.csv", tmp_path / "monthly.toml"
    rows = [f"p{p},{12 * t},{1 + p * t % 5},{80 + p * t}" for p in range(9) for t in range(4)]
    export.write_text("\n".join(["c1,c2,c3,c4", *rows]))
    saved.write_text("format_version = 1\n[scope")
    visitor.visit("data")
    visitor.open_saved(saved)
    visitor.sees("monthly.toml is damaged")
    saved.write_text(
        'format_version = 1\n[scope]\nvariables = ["lactate"]\nslot_hours = 12\nwindow_hours = 48\n'
        '[reading]\nlayout = "wide"\npatient_column = "c1"\ntime_column = "c2"\n'
        'time_unit = "hours"\nvariables = [{name = "c3", entry = "lactate"}]'
    )
    visitor.open_saved(saved)
    visitor.sees("monthly.toml is waiting for its data")
    visitor.sees("in 5 slots of 1 day")
    visitor.upload(export)
    visitor.sees("Opened monthly.toml.")
    expect(visitor.finding).to_contain_text("9 patients")
    visitor.sees("in 4 slots of 12 h")

    saved.write_text(saved.read_text().replace('"c3"', '"c9"').replace("= 12", "= 24"))
    visitor.open_saved(saved)
    visitor.sees("Had to change")
    visitor.click("Undo")
    visitor.sees("in 4 slots of 12 h")
    saved.write_text(
        saved.read_text().replace(
            '"c9", entry = "lactate"}', '"c3", entry = "lactate"}, {name = "c4", role = "ignore"}'
        )
    )
    visitor.open_saved(saved)
    expect(visitor.finding).to_contain_text("36 readings of 1 variable")
    visitor.sees("in 2 slots of 1 day")


def test_every_download_has_an_address_of_its_own(visitor, browser, address, tmp_path):
    (saved := tmp_path / "few.toml").write_text("format_version = 1\ncomparison.resamples = 20")
    visitor.visit("data")
    visitor.open_saved(saved)
    visitor.go("Report")
    visitor.sees("of 20 resamples")
    visitor.settle()
    assert not any(url.startswith(f"{address}/media/") for url in visitor.requests)
    assert b"Confirmed outcome" in zipfile.ZipFile(save(visitor.page, "Tables (xlsx)").path()).read(
        "xl/workbook.xml"
    )
    assert Image.open(io.BytesIO(content(take(visitor.page, "PNG", 1)))).width == 2040
    drawing = content(take(visitor.page, "SVG", 2)).decode()
    assert "Adjusted risk ratio" in drawing and "Synthetic data" in drawing
    mine = save(visitor.page, "Save settings")
    visitor.click("More files")
    assert content(save(visitor.page, "pattern matrix")).count(b"\n") == 364
    for button, member in (("Tables (CSV)", "table-1.csv"), ("for SPMF", "cohort.timed.spmf")):
        assert member in zipfile.ZipFile(save(visitor.page, button).path()).namelist()

    other = Visitor(browser, address)
    other.visit("data")
    other.open_saved(saved)
    other.go("Report")
    theirs = save(other.page, "Save settings")
    assert content(theirs) == content(mine) and theirs.url != mine.url
    assert mine.suggested_filename == "icu-patterns-synthetic-settings.toml"
    other.page.context.close()


def test_a_pages_own_figures_and_tables_download_without_small_groups(visitor):
    visitor.visit("overview")
    expect(visitor.page.locator(".js-plotly-plot").first).to_contain_text("1% died")
    visitor.settle()
    drawing = content(take(visitor.page, "SVG")).decode()
    assert "75 patients" in drawing and "outcome withheld" in drawing and "fewer than 5" in drawing
    visitor.go("Data")
    visitor.click("Table 1")
    table = take(visitor.page, "Spreadsheet")
    assert table.suggested_filename == "icu-patterns-synthetic-table-1-the-patients-by-outcome.xlsx"
    assert b"Died (n = 69)" in zipfile.ZipFile(table.path()).read("xl/sharedStrings.xml")


def spreadsheet(visitor):
    """The file's name, its rows, and what it says about them."""
    download = take(visitor.page, "Spreadsheet")
    book = CalamineWorkbook.from_path(download.path())
    (head, *rows), said = (
        book.get_sheet_by_index(at, load_merged_cells=False).to_python() for at in (0, 1)
    )
    about = " ".join(own for (own,) in said)
    return download.suggested_filename, [dict(zip(head, own, strict=True)) for own in rows], about


def test_a_list_of_cards_downloads_whole_as_it_is_searched_and_sorted(visitor):
    visitor.visit("patterns")
    visitor.choose("Sort", "Highest risk ratio")
    visitor.choose("Search", "pH")
    found = visitor.page.get_by_text(re.compile(r"^\d+ patterns found")).inner_text()
    name, rows, about = spreadsheet(visitor)
    assert name == "icu-patterns-synthetic-maximal-patterns.xlsx"
    assert len(rows) == int(found.split()[0]) > 10 and all("pH" in own["Pattern"] for own in rows)
    cards = visitor.page.locator(".card-row").all_inner_texts()
    withheld = [own["Pattern"][1:] for own in rows if own["Risk ratio"] == "withheld"]
    cards = [card for card in cards if not any(f"{own}\n" in card for own in withheld)]
    assert len(cards) > 5
    for card, row in zip(cards, rows, strict=False):
        assert row["Pattern"][1:] in card and f"{row['Patients']:.0f} patients" in card
        assert f"died: {row['With it: rate (%)']:.0f}% with" in card
    for words in ("Only those with pH", "Timing: exact gaps", "Clinical ranges", "need not cause"):
        assert words in about
    visitor.go("Fuzzy patterns")
    visitor.click("Rules")
    first = spreadsheet(visitor)[1][0]
    expect(visitor.page.locator(".card-row").first).to_contain_text(f"lift {first['Lift']:.2f}")


def test_a_spreadsheet_keeps_the_warnings_of_its_page(visitor):
    visitor.visit("outcome_patterns")
    visitor.sees("lead a family")
    for words in ("More", "Confirm by shuffling", "More"):
        visitor.click(words)
    visitor.sees("are not findings")
    name, rows, about = spreadsheet(visitor)
    assert name.endswith("outcome-patterns-not-checked.xlsx") and "are not findings" in about
    assert {own["Caveat"] for own in rows} == {"Not checked"}
    visitor.go("Risk score")
    _, rows, about = spreadsheet(visitor)
    expect(visitor.page.locator(".score-card")).to_contain_text(rows[0]["Item"])
    assert "research" in about and "the risk of death is" in about


def test_the_report_opens_offline_and_prints(browser, tmp_path):
    file = tmp_path / "report.html"
    file.write_text(report_html(report_of(awkward_study(), QUICK, True)), "utf-8")
    context = browser.new_context(offline=True, viewport={"width": 690, "height": 900})
    page, requests, errors = context.new_page(), [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("pageerror", errors.append)
    page.on("console", lambda message: errors.append(message.text))
    page.goto(file.as_uri())
    assert [own for own in requests if not own.startswith("data:")] == [file.as_uri()]
    assert errors == [] and page.locator("img").count() == page.locator("figure").count()
    assert content(save(page, "Save as PNG")).startswith(b"\x89PNG")
    page.emulate_media(media="print")
    assert page.evaluate("document.documentElement.scrollWidth") <= 690
    assert len(re.findall(rb"/Type /Page\b", page.pdf(format="A4"))) > 2
    context.close()

    context = browser.new_context(offline=True, java_script_enabled=False)
    page = context.new_page()
    page.goto(file.as_uri())
    assert page.get_by_role("img", name="E against J").bounding_box()["height"] > 400
    for link, expected in (
        ("Save as SVG", escape(MARKUP, False)),
        ("Save as a spreadsheet", "Loaded"),
    ):
        with page.expect_download() as started:
            page.get_by_role("link", name=link).first.click()
        assert expected in content(started.value).decode()
    context.close()


def test_a_saved_figure_reaches_the_word_file_and_the_slides(visitor):
    visitor.visit("discretization")
    visitor.click("Over time")
    visitor.click("☆ Save")
    visitor.go("Report")
    visitor.click(QUICKLY)
    visitor.sees("1 finding was saved")
    for button, part in (("Word", "word/document.xml"), ("Slides", "ppt/slides/slide5.xml")):
        assert b": over time" in zipfile.ZipFile(save(visitor.page, button).path()).read(part)
    visitor.click("More files")
    names = zipfile.ZipFile(save(visitor.page, "Figures (SVG").path()).namelist()
    assert {"03-bands-over-time.svg", "03-bands-over-time.png"} <= set(names)


def test_a_download_holds_what_was_typed_just_before_however_long_the_press(visitor):
    page, downloads = visitor.page, []
    page.on("download", lambda own: downloads.append(own))
    visitor.visit("discretization")
    visitor.click("☆ Save")
    visitor.go("Report")
    visitor.click(QUICKLY)
    slides = page.get_by_role("button", name="Slides")
    for held in (0, 90, 1500):
        expect(slides).to_be_enabled()
        page.get_by_placeholder("Your note").fill(note := f"Pressed for {held} ms")
        with page.expect_download() as started:
            slides.click(delay=held)
        deck = zipfile.ZipFile(started.value.path())
        assert any(note.encode() in deck.read(name) for name in deck.namelist())
        visitor.settle()
    page.get_by_role("spinbutton", name="Smallest group to describe").fill("11")
    assert "min_group = 11" in Path(save(page, "Save settings").path()).read_text()
    assert len(downloads) == 4
