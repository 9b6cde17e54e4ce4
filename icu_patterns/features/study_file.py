"""A study as one file: a zip of its settings, its findings and, if asked for, its cleaned data."""

import io
import json
import zipfile
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import IO, Literal

from pydantic import Field

from icu_patterns.errors import Cure, InputError
from icu_patterns.features.registry import parts
from icu_patterns.features.settings_file import read_settings, write_settings
from icu_patterns.readers.formats.files import MAX_UNPACKED_BYTES, UNPACKING_ERRORS
from icu_patterns.readers.formats.sources import Source
from icu_patterns.study.settings.section import Section
from icu_patterns.study.work.saved import MAX_FINDINGS, SavedFinding, SavedStudy
from icu_patterns.study.work.state import StudyState

SUFFIX = ".icustudy"
FORMAT_VERSION = 2
_INDEX, _SETTINGS = "study.json", "settings.toml"
_MAX_TEXT_BYTES = 2**24


class _Contents(Section):
    format_version: int
    cohorts: tuple[Literal["cohort", "second-cohort"], ...] = ()  # the folders that it holds
    findings: tuple[SavedFinding, ...] = Field((), max_length=MAX_FINDINGS)


def is_study_file(name: str) -> bool:
    return name.lower().endswith(SUFFIX)


def is_saved_file(name: str) -> bool:
    return is_study_file(name) or name.lower().endswith(".toml")


def write_study(state: StudyState, *, with_data: bool) -> bytes:
    from icu_patterns.features.cohort_file import cohort_members

    cohorts = {"cohort": state.first, "second-cohort": state.second} if with_data else {}
    kept = {folder: loaded.cohort for folder, loaded in cohorts.items() if loaded}
    index = _Contents(format_version=FORMAT_VERSION, cohorts=tuple(kept), findings=state.findings)
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr(_INDEX, index.model_dump_json(indent=1))
        archive.writestr(_SETTINGS, write_settings(state.settings, state.first.cohort))
        for folder, cohort in kept.items():
            for name, member in cohort_members(cohort).items():
                archive.writestr(f"{folder}/{name}", member)
    return content.getvalue()


def study_named(data: object, outcomes: object = None) -> SavedStudy | None:
    """The study file that was given in place of data, if one was."""
    given = data if isinstance(data, list | tuple) else [data]
    paths = [own for own in given if isinstance(own, str | PathLike) and is_study_file(str(own))]
    if not paths:
        return None
    if (saved := open_saved(paths[0])).cohort is None:
        cure = Cure("Name the data, and give this file as the settings", "settings")
        raise InputError(f"{saved.name} was saved without its patient data.", cure)
    if len(given) > 1 or outcomes is not None:
        raise InputError(f"{saved.name} holds its own data. Give it without other files.")
    return saved


def open_saved(path: str | PathLike[str], *, with_data: bool = True) -> SavedStudy:
    """A study file, or a settings file under any other name."""
    file = Path(str(path)).expanduser()
    return read_saved(Source(file.name, file), with_data=with_data)


def read_saved(source: Source, *, with_data: bool = True) -> SavedStudy:
    try:
        with source.path.open("rb") if source.path else io.BytesIO(source.data) as stream:
            if is_study_file(source.name):
                return _read_study(stream, source.name, with_data)
            return read_settings(stream.read(_MAX_TEXT_BYTES), source.name)
    except OSError as error:
        raise InputError(f"{source.name} cannot be read: {error.strerror}.") from None


def _read_study(stream: IO[bytes], name: str, with_data: bool) -> SavedStudy:
    try:
        with zipfile.ZipFile(stream) as archive:
            _check_size(archive, name)
            index = _index(archive.read(_INDEX), name)
            saved = replace(read_settings(archive.read(_SETTINGS), name), findings=index.findings)
            if not (with_data and index.cohorts):
                return saved
            from icu_patterns.features.cohort_file import read_cohort_members

            first, *second = (read_cohort_members(archive, folder) for folder in index.cohorts)
    # A zip with a password raises RuntimeError, and one packed in a rare way NotImplementedError.
    except (*UNPACKING_ERRORS, EOFError, KeyError, OSError, RuntimeError, ValueError):
        raise InputError(
            f"{name} is damaged, cut short, or not a study file. Copy it again, or use an earlier "
            "copy."
        ) from None
    return replace(saved, cohort=first, second=next(iter(second), None))


def _check_size(archive: zipfile.ZipFile, name: str) -> None:
    sizes = {member.filename: member.file_size for member in archive.infolist()}
    text = max(sizes.get(own, 0) for own in (_INDEX, _SETTINGS))
    if sum(sizes.values()) > MAX_UNPACKED_BYTES or text > _MAX_TEXT_BYTES:
        raise InputError(
            f"{name} is too large. A study file unpacks to at most {MAX_UNPACKED_BYTES >> 30} GB, "
            f"with {_MAX_TEXT_BYTES >> 20} MB of findings and notes."
        )


def _index(content: bytes, name: str) -> _Contents:
    fields = json.loads(content)
    version = fields.get("format_version") if isinstance(fields, dict) else None
    if type(version) is int and version > FORMAT_VERSION:
        raise InputError(
            f"{name} was saved by a newer version of this program, in format {version}. This one "
            f"reads up to format {FORMAT_VERSION}. Update icu-patterns."
        )
    parts("settings")
    parts("meaning")
    return _Contents.model_validate(fields)
