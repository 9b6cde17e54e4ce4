"""Whatever is public in `mining` and `evaluation` says how to use it."""

import importlib
import inspect
import pkgutil
import re

import pytest


def public(package):
    found = pkgutil.walk_packages(importlib.import_module(package).__path__, f"{package}.")
    for module in (importlib.import_module(one.name) for one in found if "._" not in one.name):
        own = [
            name
            for name, value in vars(module).items()
            if getattr(value, "__module__", None) == module.__name__ and not name.startswith("_")
        ]
        yield from (getattr(module, name) for name in getattr(module, "__all__", own))


PUBLIC = [*public("mining"), *public("evaluation")]
FUNCTIONS = [one for one in PUBLIC if inspect.isfunction(inspect.unwrap(one))]
CLASSES = [one for one in PUBLIC if inspect.isclass(one) and not issubclass(one, Exception)]
METHODS = [
    (owner, method)
    for owner in CLASSES
    for name in vars(owner)
    if not name.startswith("_")
    and inspect.isfunction(getattr(method := getattr(owner, name), "__func__", method))
    and set(inspect.signature(method).parameters) - {"self"}
]


def full_name(one):
    return f"{one.__module__}.{one.__qualname__}"


def sections(one):
    _, *parts = re.split(r"^(\w+)\n-+$", inspect.getdoc(one) or "", flags=re.MULTILINE)
    return dict(zip(parts[::2], parts[1::2], strict=True))


def assert_describes_its_signature(one, section="Parameters"):
    entries = re.findall(r"^\w+(?:, \w+)*", sections(one).get(section, ""), flags=re.MULTILINE)
    described = [name for entry in entries for name in entry.split(", ")]
    signature = inspect.signature(one)
    assert described == [name for name in signature.parameters if name != "self"]
    if not inspect.isclass(one) and signature.return_annotation is not None:
        assert {"Returns", "Yields"} & set(sections(one))


def test_the_search_finds_what_is_public_and_no_kernel():
    names = {one.__name__ for one in FUNCTIONS + CLASSES}
    assert {"mine", "edited", "risks", "Sample", "PatternTree"} <= names
    assert not {"grow", "pack", "log_odds"} & names


@pytest.mark.parametrize("function", FUNCTIONS, ids=full_name)
def test_a_function_has_its_parameters_its_result_and_an_example(function):
    assert_describes_its_signature(function)
    assert ">>>" in sections(function).get("Examples", "")


@pytest.mark.parametrize("owner", CLASSES, ids=full_name)
def test_a_class_has_its_fields_and_an_example(owner):
    section = "Attributes" if "Attributes" in sections(owner) else "Parameters"
    assert_describes_its_signature(owner, section)
    assert ">>>" in sections(owner).get("Examples", "")


@pytest.mark.parametrize(("owner", "method"), METHODS, ids=full_name)
def test_a_method_with_parameters_describes_them_and_is_shown_in_an_example(owner, method):
    assert_describes_its_signature(method)
    examples = (sections(one).get("Examples", "") for one in (owner, method))
    assert any(f".{method.__name__}(" in example for example in examples)
