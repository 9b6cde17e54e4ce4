"""The public data sets that lie beside the checkout. They are not part of the project."""

import os
from pathlib import Path

import pytest

SHARED = Path(__file__).resolve().parents[2] / "shared" / "data"


def absent(reason):
    """Skip a test that lacks an input, or fail it in CI."""
    (pytest.fail if os.environ.get("REQUIRE_TEST_INPUTS") else pytest.skip)(reason)


def shared(name):
    """The path of a public data file."""
    if not (SHARED / name).exists():
        absent(f"../shared/data/{name} is absent")
    return SHARED / name


def case(name):
    """The path of a small file that once was misread."""
    return shared(f"../cases/files/{name}")
