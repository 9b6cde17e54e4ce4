"""One data file, opened as bytes or as text."""

import gzip
import io
import lzma
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import IO, TextIO, cast

from icu_patterns.errors import Cure, InputError

from . import other_formats
from .decoding import WHICH_ENCODING, encoding_of

MAX_UNPACKED_BYTES = 4 * 2**30
TEXT_SUFFIXES = (".csv", ".tsv", ".psv", ".tab", ".txt", ".dat")
WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
PARQUET_SUFFIXES = (".parquet", ".pq")
STATISTICS_SUFFIXES = (".sav", ".zsav", ".por", ".dta", ".sas7bdat", ".sas7bcat", ".xpt")
BINARY_SUFFIXES = (*WORKBOOK_SUFFIXES, *PARQUET_SUFFIXES, *STATISTICS_SUFFIXES)
DATA_SUFFIXES = (*TEXT_SUFFIXES, *BINARY_SUFFIXES, ".spmf")
UNPACKING_ERRORS = (tarfile.TarError, zipfile.BadZipFile, zlib.error, lzma.LZMAError)
Opener = Callable[[], IO[bytes]]


@dataclass(frozen=True, eq=False)
class File:
    """One data file, wherever it lies."""

    name: str  # with its folders, if it was found in a folder or an archive
    opener: Opener
    named: bool  # the user gave this very file, so it must be read and never skipped
    streamed: bool  # it lies on disk, and may be larger than memory
    is_frame: bool = False  # so it is UTF-8 CSV, whatever its name and the options say
    is_data: bool = True  # by its name; others are only listed

    @property
    def _plain_name(self) -> str:
        name = self.name.rpartition("/")[2]
        return name[:-3] if name.lower().endswith(".gz") else name

    @cached_property
    def stem(self) -> str:
        return self._plain_name.rpartition(".")[0] or self._plain_name

    @property
    def path(self) -> str:
        """Its folders and its stem."""
        folders, slash, _ = self.name.rpartition("/")
        return folders + slash + self.stem

    @cached_property
    def suffix(self) -> str:
        return ".csv" if self.is_frame else self._plain_name[len(self.stem) :].lower()

    @property
    def _is_zipped(self) -> bool:
        return self.name.lower().endswith(".gz") and not self.is_frame

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        """The file's bytes, unzipped."""
        with reading(self.name), self.opener() as stream:
            yield cast(IO[bytes], gzip.GzipFile(fileobj=stream)) if self._is_zipped else stream

    @cached_property
    def encoding(self) -> str:
        try:
            with self.open() as stream:
                # Unzipping twice is slow, and Excel zips nothing.
                return encoding_of(stream, 1 if self._is_zipped else 256)
        except UnicodeError as error:
            raise self.not_text("auto") from error

    @contextmanager
    def open_text(self, encoding: str) -> Iterator[TextIO]:
        is_utf8 = self.is_frame or encoding.lower() in ("utf-8", "utf8")
        codec = "utf-8-sig" if is_utf8 else self.encoding if encoding == "auto" else encoding
        with self.open() as stream:
            try:
                text = io.TextIOWrapper(stream, codec)
            except (LookupError, ValueError) as error:
                raise InputError(
                    f"There is no encoding “{encoding}”.",
                    Cure("Try utf-8, windows-1252 or utf-16", "encoding"),
                ) from error
            try:
                yield text
            except UnicodeError as error:
                raise self.not_text(encoding) from error

    def not_text(self, encoding: str, sign: str = "") -> InputError:
        self.refuse_other_formats()
        other_formats.refuse_misnamed(self.name, self.start(other_formats.START_BYTES))
        cause = f"{self.name} is not {encoding} text."
        if encoding == "auto":
            cause = f"{self.name} is not text in one of the usual encodings."
        return InputError(
            cause + (sign or " In which alphabet was it saved?"),
            Cure("If it is a text table, set the encoding", "encoding") if sign else WHICH_ENCODING,
            Cure("Or save it again as CSV UTF-8"),
        )

    def refuse_other_formats(self) -> None:
        """If its first bytes show one, whatever its name says."""
        other_formats.refuse_by_content(self.name, self.start(other_formats.START_BYTES))

    def start(self, size: int) -> bytes:
        with self.open() as stream:
            return stream.read(size)

    def read(self) -> bytes:
        data = io.BytesIO()
        with self.open() as stream:
            while data.write(stream.read(2**24)):
                check_unpacked(self.name, data.tell())
        return data.getvalue()


def check_unpacked(name: str, size: int, limit: int = MAX_UNPACKED_BYTES) -> None:
    if size > limit:
        raise InputError(
            f"{name} unpacks to more than the limit of {limit // 2**30} GB. Unpack it yourself, "
            "save it as CSV or Parquet, and give the folder on the command line."
        )


@contextmanager
def reading(name: str) -> Iterator[None]:
    try:
        yield
    except PermissionError as error:
        raise InputError(f"{name} cannot be opened. Check that you may read it.") from error
    except (EOFError, OSError, *UNPACKING_ERRORS) as error:
        raise InputError(
            f"{name} is damaged or incomplete. Download or export it again."
        ) from error
