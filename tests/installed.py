"""Install from a built wheel and from a git URL, away from the checkout, and use each.

This takes minutes and needs the package index, so it is not among the tests that pytest collects.
"""

import json
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

from playwright.sync_api import expect

from tests.browser.driving import Visitor, chromium, dashboard

CHECKOUT = Path(__file__).resolve().parents[1]


def use(command, folder):
    def run(*arguments):
        return subprocess.check_output([command, *arguments], cwd=folder)

    assert len(json.loads(run("compare", "demo", "--format", "json"))["bases"]) == 9
    for name in ("inspect", "mine", "fuzzy", "predict"):
        assert json.loads(run(name, "demo", "--format", "json"))
    run("report", "demo", "-o", "report.html")
    assert "synthetic" in (folder / "report.html").read_text(encoding="utf-8")
    (folder / "report.html").unlink()

    theme = tomllib.loads((CHECKOUT / ".streamlit/config.toml").read_text())["theme"]
    launch = command, "--no-browser", "--port"
    with dashboard(command=launch, cwd=folder) as address, chromium() as browser:
        visitor = Visitor(browser, address)
        visitor.visit("patterns")
        visitor.sees("maximal patterns")
        visitor.click("Open")
        visitor.go("Compare")
        colour = tuple(bytes.fromhex(theme["light"]["primaryColor"][1:]))
        primary = visitor.page.get_by_role("button", name="How sure is the winner?")
        expect(primary).to_have_css("background-color", f"rgb{colour}")
        assert visitor.outside_requests() == []


with tempfile.TemporaryDirectory() as scratch:
    folder = Path(scratch)
    subprocess.check_call([sys.executable, "-m", "build", "--outdir", folder, CHECKOUT])
    subprocess.check_call([sys.executable, "-m", "venv", folder / "venv"])
    pip = folder / "venv/bin/pip"
    for source in (*folder.glob("*.whl"), f"git+{CHECKOUT.as_uri()}"):
        subprocess.check_call([pip, "install", "--quiet", source], cwd=folder)
        use(str(folder / "venv/bin/icu-patterns"), folder)
        subprocess.check_call([pip, "uninstall", "--quiet", "--yes", "icu-patterns"])
        print(f"Installed and used: {source}")
