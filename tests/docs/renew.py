"""Write the manual's workbooks and pictures again: `python -m tests.docs.renew`.

It needs Chromium, and LibreOffice and pdftoppm for the picture of the slides.
"""

import io
import subprocess
import tempfile
from pathlib import Path

from PIL import Image

from tests.browser.driving import Visitor, chromium, dashboard
from tests.docs.synthetic_unit import UNITS, write_unit
from tests.docs.tutorial import DOCS, follow


def keep(image, name):
    small = image.convert("RGB").quantize(256, Image.Quantize.FASTOCTREE)
    small.save(DOCS / f"pictures/{name}.png", optimize=True)


def photograph_pages(folder):
    with chromium() as browser, dashboard() as address:
        visitor = Visitor(browser, address)

        def picture(name, height=720):
            visitor.page.set_viewport_size({"width": 1280, "height": height})
            visitor.page.mouse.move(0, 0)
            visitor.page.get_by_test_id("stMain").evaluate("main => main.scrollTo(0, 0)")
            visitor.settle()
            keep(Image.open(io.BytesIO(visitor.page.screenshot(animations="disabled"))), name)
            visitor.page.set_viewport_size({"width": 1280, "height": 720})

        follow(visitor, folder, picture)


def photograph_slides(folder):
    profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
    subprocess.check_call(["soffice", profile, "--convert-to", "pdf", "slides.pptx"], cwd=folder)
    pages = ["-f", "4", "-l", "7", "-scale-to", "630"]
    subprocess.check_call(["pdftoppm", "-png", *pages, "slides.pdf", "slide"], cwd=folder)
    sheet = Image.new("RGB", (1278, 728), "lightgrey")
    for at, file in enumerate(sorted(folder.glob("slide-*.png"))):
        sheet.paste(Image.open(file), (6 + 636 * (at % 2), 6 + 361 * (at // 2)))
    keep(sheet, "slides")


if __name__ == "__main__":
    for name, (patients, seed) in UNITS.items():
        write_unit(DOCS / "data" / name, patients, seed)
    with tempfile.TemporaryDirectory() as scratch:
        photograph_pages(Path(scratch))
        photograph_slides(Path(scratch))
