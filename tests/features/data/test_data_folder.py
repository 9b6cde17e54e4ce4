import pytest
from streamlit.testing.v1 import AppTest

from icu_patterns.dashboard.shell.deployment import deployment
from icu_patterns.errors import InputError
from icu_patterns.features.data.view import data_folder
from icu_patterns.features.data.view.data_folder import listing, source_in
from icu_patterns.readers.loading import load

TABLE = "patient,hours,pH,lactate\n{0}1,1,7.3,2\n{0}1,30,7.2,3\n{0}2,1,7.4,1\n"


@pytest.fixture
def root(tmp_path):
    """A data folder, beside another whose name starts the same."""
    for name in ("data/ward/inside.csv", "data-private/outside.csv"):
        (tmp_path / name).parent.mkdir(parents=True)
        (tmp_path / name).write_text(TABLE.format((tmp_path / name).stem))
    (tmp_path / "data/alias.csv").symlink_to("ward/inside.csv")
    (tmp_path / "data/out.csv").symlink_to("../data-private/outside.csv")
    (tmp_path / "data/out").symlink_to("../data-private")
    (tmp_path / "data/loop").symlink_to("loop")
    return (tmp_path / "data").resolve()


@pytest.mark.parametrize("name", ["ward/", "ward/inside.csv", "alias.csv", "ward/../alias.csv"])
def test_what_lies_inside_is_read(root, name):
    assert load([source_in(root, name)]).ids == ("inside1", "inside2")


@pytest.mark.parametrize(
    "name",
    [
        *("..", "../data-private/outside.csv", "{root}-private/outside.csv", "out.csv", "out"),
        *("out/outside.csv", "out/../data-private", "loop", "missing.csv", "a\0b", "a" * 5000),
    ],
    ids=lambda name: repr(name[:30]),
)
def test_nothing_else_is(root, name):
    with pytest.raises(InputError, match="is not in the data folder"):
        source_in(root, name.format(root=root))


@pytest.mark.parametrize("target", ["out.csv", "out"])
def test_a_link_in_an_opened_folder_is_refused_even_if_made_later(root, target):
    source = source_in(root, "ward")
    (root / "ward/deep").mkdir()
    (root / "ward/deep" / target).symlink_to(root / target)
    with pytest.raises(InputError, match=f"ward/deep/{target} is a link that leads out"):
        load([source])


def test_a_file_that_became_a_link_is_refused(root):
    source = source_in(root, "ward/inside.csv")
    (root / "ward/inside.csv").unlink()
    (root / "ward/inside.csv").symlink_to(root / "out.csv")
    with pytest.raises(InputError, match="leads out"):
        load([source])


def test_the_list_names_nothing_outside_and_folds_large_folders(root):
    (root / "set").mkdir()
    for number in range(data_folder.MAX_IN_A_FOLDER + 1):
        (root / "set" / f"{number}.txt").touch()
    assert listing(root) == ["./", "alias.csv", "set/", "ward/", "ward/inside.csv"]


def test_saved_settings_come_as_bytes(root):
    (root / "settings.toml").write_text("seed = 1")
    assert source_in(root, "settings.toml").path.read_bytes() == b"seed = 1"


def picker():
    import streamlit as st

    from icu_patterns.features.data.view.data_folder import chosen_files
    from icu_patterns.readers.loading import load

    if files := chosen_files():
        part = {"variables": files.variables, "window_hours": files.window_hours}
        st.session_state["cohort"] = load(files.sources, **part)


def test_the_picker_draws_nothing_without_a_folder():
    page = AppTest.from_function(picker, default_timeout=90).run()
    assert not page.main.children


def test_the_picker_opens_the_chosen_part(root, monkeypatch):
    monkeypatch.setattr(deployment, "data_folder", root)
    page = AppTest.from_function(picker, default_timeout=90).run()
    page.multiselect[0].select("ward/")
    page.text_input[0].input("pH, ")
    page.number_input[0].set_value(24)
    page.button[0].click().run()
    series = page.session_state["cohort"].series
    assert {name: len(own.hours) for name, own in series.items()} == {"ph": 2}
    assert page.session_state["cohort"].loaded_hours == 24
