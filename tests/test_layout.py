"""Rules of the layout that the import check cannot see."""

import ast
from collections import Counter
from pathlib import Path

from icu_patterns.features.registry import FEATURES, PAGES

CHECKOUT = Path(__file__).parents[1]
MODULES = [
    file
    for package in ("icu_patterns", "mining", "evaluation")
    for file in (CHECKOUT / package).rglob("*.py")
    if file.name != "__init__.py"
]


def test_no_folder_holds_more_than_15_modules():
    assert [
        folder for folder, n in Counter(file.parent for file in MODULES).items() if n > 15
    ] == []


def test_a_types_name_is_used_once():
    names = Counter(
        node.name.lstrip("_")
        for file in MODULES
        for node in ast.parse(file.read_text("utf-8")).body
        if isinstance(node, ast.ClassDef)
    )
    # Both are imports that the docs show: mining.crisp.search and mining.recent.rules.
    assert {name: n for name, n in names.items() if n > 1} == {"Rules": 2}


def test_each_feature_has_a_folder_and_a_page():
    names = {feature.name for feature in FEATURES}
    assert {page.stem for page in (CHECKOUT / "pages").glob("*.py")} == {own.name for own in PAGES}
    assert all((CHECKOUT / "icu_patterns/features" / name).is_dir() for name in names)
