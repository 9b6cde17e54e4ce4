"""Settings as a TOML file, with a format version and a digest of the data."""

import hashlib
import io
import re
import tomllib
from typing import Any

import numpy as np
import tomli_w
from pydantic import NonNegativeInt, ValidationError

from icu_patterns.cohort.model import Cohort
from icu_patterns.errors import InputError
from icu_patterns.features.registry import parts
from icu_patterns.readers.formats.decoding import encoding_of
from icu_patterns.study.settings import Settings
from icu_patterns.study.settings.section import Section, explain
from icu_patterns.study.work.saved import SavedStudy

FORMAT_VERSION = 4
MAX_BYTES = 2**20
_HEADING = "# Settings of icu-patterns. Open them in the dashboard, or pass them with --settings.\n"
_ENDING = "# End of the settings.\n"
# Formats 1 and 2 have no such line. These keys are the last of the sections that can end them.
_LAST_KEYS = {"comparison": "resamples", "fuzzy": "max_patterns", "prediction": "confirm"}


def write_settings(settings: Settings, cohort: Cohort) -> str:
    """TOML has no null, so a field that may be None must have None as its default."""
    parts("settings")  # which defines their sections
    heading = {"format_version": FORMAT_VERSION, "data_digest": digest_of(cohort)}
    return _HEADING + tomli_w.dumps(heading | settings.in_full()) + f"\n{_ENDING}"


def read_settings(content: bytes, name: str) -> SavedStudy:
    if len(content) > MAX_BYTES:
        raise InputError(
            f"{name} is too large for a settings file. Check that it is the right one."
        )
    try:
        fields = tomllib.loads(text := content.decode(encoding_of(io.BytesIO(content))))
    except (ValueError, RecursionError) as error:
        line = "".join(f" at {own}" for own in re.findall(r"line \d+", str(error))[-1:])
        raise InputError(
            f"{name} is damaged{line}, or is not a settings file. Copy it again, or use an earlier "
            "copy."
        ) from None
    version, digest = fields.pop("format_version", None), fields.pop("data_digest", None)
    if type(version) is not int or version < 1:
        raise InputError(f"{name} must start with the line format_version = {FORMAT_VERSION}.")
    if version > FORMAT_VERSION:
        raise InputError(
            f"{name} has format {version}, and this program reads up to {FORMAT_VERSION}. "
            "Update icu-patterns."
        )
    if text.startswith(_HEADING.strip()) and not _is_whole(text, version, fields):
        raise InputError(
            f"{name} is cut short. Copy it again. If you shortened it yourself, delete its first "
            "line."
        )
    parts("settings")
    search, reading = fields.get("search"), fields.get("reading")
    if version < 4 and isinstance(reading, dict) and reading.get("encoding") == "utf-8":
        del reading["encoding"]  # it was the default, and nobody's choice
    span = search.pop("maxspan_slots", None) if version < 3 and isinstance(search, dict) else None
    try:
        slots = _Span(search={"maxspan_slots": span}).search["maxspan_slots"]
        return SavedStudy(name, Settings(**fields), digest, maxspan_slots=slots)
    except ValidationError as error:
        first, *rest = error.errors()[0]["loc"]  # the rest may name types and places in lists
        keys = (own for own in map(str, rest) if own.isidentifier() and own.islower())
        *sections, key = first, *keys
        where = f"“{key}” under [{'.'.join(map(str, sections))}]" if sections else f"“{key}”"
        raise InputError(f"{name} has a mistake at {where}. {explain(error)}") from None


class _Span(Section):
    search: dict[str, NonNegativeInt | None]


def _is_whole(text: str, version: int, fields: dict[str, Any]) -> bool:
    """TOML that is cut at the end of a line is still TOML."""
    if version >= 3:
        return _ENDING.strip() in text
    return all(key in str(fields.get(section)) for section, key in _LAST_KEYS.items())


def digest_of(cohort: Cohort) -> str:
    """A fingerprint of the readings, outcomes and traits."""
    arrays = [array for s in cohort.charted.values() for array in (s.patient, s.hours, s.value)]
    arrays += [outcome.codes for outcome in cohort.outcomes]
    arrays += [np.nan_to_num(trait.values) for trait in cohort.traits.values()]
    digest = hashlib.sha256(repr(list(cohort.charted)).encode())
    for array in arrays:
        digest.update(np.ascontiguousarray(array).data)
    return digest.hexdigest()[:16]


def data_notice(cohort: Cohort, digest: str | None) -> str:
    if digest is None or digest == digest_of(cohort):
        return ""
    return "These settings were saved with other data, so the numbers will differ."
