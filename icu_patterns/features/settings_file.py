"""Settings as a TOML file, with a format version and a digest of the data."""

import hashlib
import tomllib
from os import PathLike
from pathlib import Path

import numpy as np
import tomli_w
from pydantic import ValidationError

from icu_patterns.cohort.model import Cohort
from icu_patterns.errors import InputError
from icu_patterns.features.registry import parts
from icu_patterns.study.settings import Settings
from icu_patterns.study.settings.section import explain

FORMAT_VERSION = 2  # it only adds keys, whose defaults mean what format 1 did
MAX_BYTES = 2**20
_HEADING = "# Settings of icu-patterns. Open them in the dashboard, or pass them with --settings.\n"


def write_settings(settings: Settings, cohort: Cohort) -> str:
    """TOML has no null, so a field that may be None must have None as its default."""
    parts("settings")  # which defines their sections
    heading = {"format_version": FORMAT_VERSION, "data_digest": digest_of(cohort)}
    return _HEADING + tomli_w.dumps(heading | settings.in_full())


def open_settings_file(path: str | PathLike[str]) -> tuple[Settings, str | None]:
    try:
        file = Path(str(path)).expanduser()
        return read_settings(file.read_bytes(), file.name)
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from None


def read_settings(content: bytes, name: str) -> tuple[Settings, str | None]:
    """The settings, and the digest of the data that they were saved with."""
    if len(content) > MAX_BYTES:
        raise InputError(
            f"{name} is too large for a settings file. Check that it is the right one."
        )
    try:
        fields = tomllib.loads(content.decode("utf-8-sig"))
    except (ValueError, RecursionError) as error:
        raise InputError(
            f"{name} is damaged, or not a settings file: {error}. "
            "Save it again from the Report page."
        ) from None
    version, digest = fields.pop("format_version", None), fields.pop("data_digest", None)
    if type(version) is not int or version < 1:
        raise InputError(f"{name} must start with the line format_version = {FORMAT_VERSION}.")
    if version > FORMAT_VERSION:
        raise InputError(
            f"{name} has format {version}, and this program reads up to {FORMAT_VERSION}. "
            "Update icu-patterns."
        )
    parts("settings")
    try:
        return Settings(**fields), digest
    except ValidationError as error:
        raise InputError(f"{name} does not fit at {explain(error)}") from None


def digest_of(cohort: Cohort) -> str:
    """A fingerprint of the readings, outcomes and traits."""
    arrays = [array for s in cohort.series.values() for array in (s.patient, s.hours, s.value)]
    arrays += [outcome.codes for outcome in cohort.outcomes]
    arrays += [np.nan_to_num(trait.values) for trait in cohort.traits.values()]
    digest = hashlib.sha256(repr(list(cohort.series)).encode())
    for array in arrays:
        digest.update(np.ascontiguousarray(array).data)
    return digest.hexdigest()[:16]


def data_notice(cohort: Cohort, digest: str | None) -> str:
    if digest is None or digest == digest_of(cohort):
        return ""
    return "These settings were saved with other data, so the numbers will differ."
