"""SPSS, Stata and SAS files, with their value labels, dates and declared missing values."""

import io
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from types import SimpleNamespace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from icu_patterns.errors import Cure, InputError

from ..options import ReadOptions
from ..parsing import names
from ..parsing.cells import as_text, is_missing
from ..parsing.variable_mapping import guess_mapping
from .decoding import encoding_of
from .files import File
from .readstat_process import ReadstatJob, read_all
from .table import MAX_CELLS, Table, in_memory

_LABELS = ".sas7bcat"  # SAS keeps value labels in a file of their own
_READERS = {
    ".sav": ("SPSS", "read_sav"),
    ".zsav": ("SPSS", "read_sav"),
    ".por": ("SPSS", "read_por"),
    ".dta": ("Stata", "read_dta"),
    ".sas7bdat": ("SAS", "read_sas7bdat"),
    ".xpt": ("SAS", "read_xport"),
    _LABELS: ("SAS", "read_sas7bcat"),
}
# Display formats, the seconds that one unit counts, and the day from which it counts, if any.
# The library knows only some of these, and would turn a duration of 30:00 into 06:00.
_TIME_FORMATS = {
    "SPSS": ((r"[AEJS]?DATE|YMDHMS", 1, "1582-10-14"), (r"[DM]?TIME", 1, "")),
    "Stata": (
        (r"%-?t[cC](?!.*(YY|yy|DD|dd|NN|nn)).*[Hh][Hh]", 1e-3, ""),
        (r"%-?t[cC]", 1e-3, "1960-01-01"),
        (r"%-?t?d", 86400, "1960-01-01"),
    ),
    "SAS": (
        (r"DATETIME|DATEAMPM|MDYAMPM|DT[A-Z]|NLDATM|...DFDT|\w+8601(D[NTXZ]|LX)", 1, "1960-01-01"),
        (r"(NL)?TIM|HHMM|HOUR|MMSS|TOD|\w+8601(T[MXZ]|LZ)", 1, ""),
        (r"(NL)?DATE|DDMMYY|MMDDYY|YYMMDD|W(EEK|ORD)DAT|...DF(D[DE]|W[DK]X)|JULIAN|\w+8601DA",
         86400, "1960-01-01"),
    ),
}  # fmt: skip
_LONGEST_SECONDS = 2e11  # thousands of years, so no time at all


def open_tables(files: Sequence[File], options: ReadOptions) -> list[Table]:
    if all(file.suffix == _LABELS for file in files):
        raise InputError(f"{files[0].name} holds only SAS value labels. Add the .sas7bdat file.")
    read = list(read_all([_job(file, options) for file in files]))
    if len(read) < len(files):
        raise _unreadable(files[len(read)])
    labels: dict[str, dict] = {}
    for file, (_, about) in zip(files, read, strict=True):
        labels |= about["value_labels"] if file.suffix == _LABELS else {}
    return [
        _table(file, cells, SimpleNamespace(**about), labels, options)
        for file, (cells, about) in zip(files, read, strict=True)
        if file.suffix != _LABELS
    ]


def _job(file: File, options: ReadOptions) -> ReadstatJob:
    how = {}
    if file.suffix == ".xpt":  # it names no encoding, so its text is decoded like any other
        how["encoding"] = "ISO-8859-1"
    elif options.encoding != "auto" and file.suffix != ".por":
        how["encoding"] = options.encoding
    return _READERS[file.suffix][1], file.read(), how, MAX_CELLS


def _unreadable(file: File) -> InputError:
    if b"ENCRYPTED" in file.start(20):
        return InputError(f"{file.name} has a password. Save a copy without one, and load that.")
    file.refuse_other_formats()
    program = _READERS[file.suffix][0]
    return InputError(
        f"{file.name} is damaged, or is not from {program}. Save it again, or as CSV.",
        Cure(f"If {program} opens it, set the encoding", "encoding"),
    )


def _table(
    file: File,
    cells: dict[str, list],
    about: SimpleNamespace,
    labels: Mapping[str, dict],
    options: ReadOptions,
) -> Table:
    if sum(map(len, cells.values())) > MAX_CELLS:
        raise InputError(
            f"{file.name} has more than the limit of {MAX_CELLS:,} cells. Export it as CSV."
        )
    if not all(cells) or len(set(map(len, cells.values()))) > 1:
        raise _unreadable(file)
    titles = {name: about.column_names_to_labels.get(name) or "" for name in cells}
    if file.suffix == ".xpt":
        cells = {name: _decoded(file, column, options) for name, column in cells.items()}
        titles = dict(zip(titles, _decoded(file, list(titles.values()), options), strict=True))
    uses = Counter([*titles, *titles.values()])
    labels = {**labels, **about.value_labels}
    columns = {}
    for name, column in cells.items():
        header = (
            titles[name] if uses[titles[name]] == 1 and _says_more(titles[name], name) else name
        )
        array = _array(column, about.readstat_variable_types[name])
        shown_as = about.original_variable_types.get(name) or ""
        array = _labelled(array, labels.get(about.variable_to_label.get(name), {}), header)
        columns[header] = _timed(array, shown_as, _READERS[file.suffix][0])
    table = in_memory(file.name, file.path, pa.table(columns), options.decimal)
    return replace(table, named=file.named)


def _decoded(file: File, cells: list, options: ReadOptions) -> list:
    accented = (cell for cell in set(cells) if isinstance(cell, str) and not cell.isascii())
    try:
        stored = {cell: cell.encode("latin-1") for cell in accented}
        found = options.encoding == "auto" and encoding_of(io.BytesIO(b"\n".join(stored.values())))
        texts = {cell: data.decode(found or options.encoding) for cell, data in stored.items()}
    except (UnicodeError, LookupError) as error:
        raise file.not_text(options.encoding) from error
    return [texts.get(cell, cell) for cell in cells] if texts else cells


def _says_more(label: str, name: str) -> bool:
    """Whether a variable's label tells us what its short name does not, or else its unit."""
    named, labelled = guess_mapping(name), guess_mapping(label)
    if named.entry:
        return labelled.entry is named.entry and bool(labelled.unit) and not named.unit
    if names.match(name, (*names.TIME, *names.PERHAPS_TIME)):
        return bool(names.match(label, names.TIME) and names.time_unit(label))
    return not names.is_familiar(name) and bool(labelled.entry or names.is_familiar(label))


def _array(cells: list, stored_as: str) -> pa.Array:
    if stored_as == "string":
        return pa.array([cell or None for cell in cells], pa.string())
    # As single precision, Stata's 7.33 is later read as 7.33 and not as 7.3299999.
    return pa.array(cells, pa.float32() if stored_as == "float" else pa.float64(), from_pandas=True)


def _labelled(column: pa.Array, labels: Mapping[Any, str], header: str) -> pa.Array:
    """Codes become their labels. A measurement or score keeps its numbers, whatever they mean."""
    if not labels:
        return column
    unknown = [code for code in column.unique().to_pylist() if is_missing(labels.get(code, "0"))]
    column = pc.if_else(pc.is_in(column, pa.array(unknown, column.type)), None, column)
    coded = column.dictionary_encode()
    codes = coded.dictionary.to_pylist()
    entry = guess_mapping(header).entry
    is_scale = len(codes) > 2 and names.match(header, (names.VARYING, names.SEVERITY))
    is_measured = is_scale or (entry and entry.variable.kind != "flag")
    if is_measured or sum(code in labels for code in codes) <= len(codes) / 2:
        return column
    texts = [labels.get(code) or as_text(code) for code in codes]
    return pa.array(texts, pa.string()).take(coded.indices)


def _timed(column: pa.Array, shown_as: str, program: str) -> pa.Array:
    """These programs store a time as a number, and only its display format tells."""
    found = next((own for own in _TIME_FORMATS[program] if re.match(own[0], shown_as)), None)
    if not found or not pa.types.is_floating(column.type):
        return column
    _, scale, since = found
    seconds = np.rint(column.cast(pa.float64()).to_numpy(zero_copy_only=False) * scale)
    unknown = ~(np.abs(seconds) < _LONGEST_SECONDS)
    whole = np.where(unknown, 0, seconds).astype(np.int64)
    if since:
        return pa.array(np.datetime64(since, "s") + whole, mask=unknown)
    coded = pa.array(whole, mask=unknown).dictionary_encode()
    clocks = [
        f"{'-' * (own < 0)}{abs(own) // 3600:02}:{abs(own) // 60 % 60:02}:{abs(own) % 60:02}"
        for own in coded.dictionary.to_pylist()
    ]
    return pa.array(clocks, pa.string()).take(coded.indices)
