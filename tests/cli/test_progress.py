import sys
import time

import pytest

from icu_patterns.cli import progress
from icu_patterns.cli.progress import ProgressLine, with_progress
from mining.control import Control, current


def test_the_estimate_follows_the_pace_of_the_current_stage():
    line = ProgressLine(control := Control())
    assert line.at(1) == "[1 s] Working"
    control.begin("Resampling", 10)
    assert line.at(2) == "[2 s] Resampling 0%"
    control.advance()
    assert line.at(4) == "[4 s] Resampling 10%, about 18 s left"
    assert line.at(5) == "[5 s] Resampling 10%, about 18 s left"
    control.begin("Resampling", 4)
    assert line.at(10) == "[10 s] Resampling 0%"
    control.advance()
    assert line.at(70) == "[70 s] Resampling 25%, about 3 min left"


@pytest.mark.parametrize("terminal", [True, False])
def test_progress_is_drawn_only_on_a_terminal_and_then_rubbed_out(terminal, capsys, monkeypatch):
    monkeypatch.setattr(progress, "_PATIENCE", 1e-9)
    monkeypatch.setattr(progress, "_POLL", 0.001)
    asked = []
    monkeypatch.setattr(sys.stderr, "isatty", lambda: asked.append(1) or terminal)

    def work():
        current().begin("Reading", 2)
        asked.clear()
        while len(asked) < 2:
            time.sleep(0.001)
        return 7

    assert with_progress(work) == 7
    out, err = capsys.readouterr()
    assert out == ""
    assert ("Reading 0%" in err and err.split("\r")[-2].isspace()) if terminal else err == ""
