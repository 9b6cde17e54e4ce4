from pptx import Presentation

from tests.cli.running import run_json
from tests.docs.tutorial import DOCS, NOTE, follow


def test_the_tutorial_leads_from_a_spreadsheet_to_slides(visitor, tmp_path):
    words = follow(visitor, tmp_path)
    text = " ".join((DOCS / "tutorial.md").read_text("utf-8").split())
    assert [own for own in words if own not in text] == []

    shapes = (
        own for slide in Presentation(tmp_path / "slides.pptx").slides for own in slide.shapes
    )
    said = " ".join(own.text_frame.text for own in shapes if own.has_text_frame)
    assert all(own in said for own in ("58% died", "Both findings replicate", "is 0.79", NOTE))
    assert len(run_json("saved", tmp_path / "study.icustudy")["findings"]) == 2
