"""Where data come from: files, folders, uploads and data frames. Archives open in memory."""

import io
import tarfile
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import IO, TYPE_CHECKING, cast

from icu_patterns.errors import InputError

from . import other_formats
from .files import DATA_SUFFIXES, MAX_UNPACKED_BYTES, File, Opener, check_unpacked, reading

if TYPE_CHECKING:
    import pandas as pd

MAX_FILES = 200_000

_TAR_SUFFIXES = (".tar", ".tgz", ".tar.gz", ".tar.bz2", ".tar.xz")
_NOT_DATA = ("license", "licence", "readme", "sha256sums", "changelog", ".", "~$")


@dataclass(frozen=True)
class Source:
    """A file or folder on disk, an upload, or a data frame."""

    name: str
    path: Path | None = None
    data: bytes = field(default=b"", repr=False)
    is_frame: bool = False

    @classmethod
    def from_path(cls, path: str | Path) -> "Source":
        path = Path(path)
        if not path.exists():
            raise InputError(f"{path} does not exist. Check the spelling and the folder.")
        return cls(path.name or path.resolve().name, path)

    @classmethod
    def from_bytes(cls, name: str, data: bytes) -> "Source":
        return cls(name, data=data)

    @classmethod
    def from_frame(cls, frame: "pd.DataFrame | pd.Series", name: str) -> "Source":
        """A copy of the table with its index, less any row numbers. Messages call it `name`."""
        from .frames import as_csv

        return cls(name, data=as_csv(frame, name), is_frame=True)

    def size(self) -> int:
        """In bytes, as stored."""
        if self.path is None:
            return len(self.data)
        paths = self.path.rglob("*") if self.path.is_dir() else [self.path]
        return sum(path.stat().st_size for path in paths if path.is_file())

    def files(self) -> list[File]:
        return [file for file in self.contents() if file.is_data]

    def contents(self) -> list[File]:
        """The files that it holds, sorted by name."""
        files = list(islice(self._files(), MAX_FILES + 1))
        _check_count(self.name, len(files))
        if not any(file.is_data for file in files):
            if self.path and self.path.is_dir():
                other_formats.refuse_by_name(sorted(path.name for path in self.path.iterdir()))
            raise InputError(
                f"{self.name} holds no data file. Give CSV, TSV, Excel, SPSS, Stata, SAS, Parquet "
                "or SPMF files."
            )
        return sorted(files, key=lambda file: file.name)

    def _files(self) -> Iterator[File]:
        if self.path is None:
            file = File(self.name, partial(io.BytesIO, self.data), True, False, self.is_frame)
            yield from [file] if self.is_frame else _unpack(file)
        elif not self.path.is_dir():
            yield from _unpack(File(self.name, _opener(self.path), True, True))
        else:
            for path in self.path.rglob("*"):
                name = f"{self.name}/{path.relative_to(self.path).as_posix()}"
                if (_is_data(name) or _is_archive(name)) and path.is_file():
                    yield from _unpack(File(name, _opener(path), False, True))
                elif path.is_file():
                    yield from _passed_over(name)


def _opener(path: Path) -> Opener:
    return lambda: path.open("rb")


def _check_count(name: str, count: int) -> None:
    if count > MAX_FILES:
        raise InputError(
            f"{name} holds more than the limit of {MAX_FILES:,} files. Join them into one table."
        )


def _is_archive(name: str) -> bool:
    return name.lower().endswith((".zip", *_TAR_SUFFIXES))


def _is_data(name: str) -> bool:
    base = name.rpartition("/")[2].lower()
    return base.removesuffix(".gz").endswith(DATA_SUFFIXES) and not base.startswith(_NOT_DATA)


def _passed_over(name: str) -> list[File]:
    is_hidden = any(part.startswith((".", "~$", "__MACOSX")) for part in name.split("/")[1:])
    return [] if is_hidden else [File(name, io.BytesIO, False, False, is_data=False)]


def _unpack(file: File) -> Iterator[File]:
    if not _is_archive(file.name):
        if file.named:
            other_formats.refuse_by_name([file.name])
        if not file.streamed and file.name.lower().endswith(".gz"):
            # A gzip file does not state its size; unpacking it is far quicker than parsing.
            with file.open() as stream:
                check_unpacked(file.name, stream.seek(MAX_UNPACKED_BYTES + 1))
        yield file
        return
    members = _zip_members if file.name.lower().endswith(".zip") else _tar_members
    with reading(file.name):
        yield from members(file)


def _zip_members(file: File) -> Iterator[File]:
    archive = zipfile.ZipFile(file.opener())
    _check_count(file.name, len(archive.infolist()))
    members = [member for member in archive.infolist() if _is_data(member.filename)]
    if file.named and not members:
        other_formats.refuse_by_name(f"{file.name}/{name}" for name in archive.namelist())
    if not file.streamed:
        check_unpacked(file.name, sum(member.file_size for member in members))
    for member in members:
        if member.flag_bits & 1 or member.compress_type == 9:
            raise InputError(
                f"{file.name} has a password or an unusual compression. Unpack it yourself, "
                "and give the files."
            )
        name = f"{file.name}/{PurePosixPath(member.filename)}"
        yield File(name, partial(archive.open, member), False, file.streamed)
    for member in archive.infolist():
        if not (member.is_dir() or _is_data(member.filename)):
            yield from _passed_over(f"{file.name}/{PurePosixPath(member.filename)}")


def _tar_members(file: File) -> Iterator[File]:
    size = 0
    with file.opener() as stream, tarfile.open(fileobj=stream) as archive:
        for count, member in enumerate(archive, 1):
            size += member.size
            check_unpacked(file.name, size)
            _check_count(file.name, count)
            if member.isfile() and _is_data(member.name):
                data = cast(IO[bytes], archive.extractfile(member)).read()
                yield File(f"{file.name}/{member.name}", partial(io.BytesIO, data), False, False)
            elif member.isfile():
                yield from _passed_over(f"{file.name}/{PurePosixPath(member.name)}")
        # tarfile takes a cut between members for the end; only the end mark and checksum tell.
        rest = cast(IO[bytes], archive.fileobj)
        if not rest.read(2**20):
            raise EOFError
