"""Writing a file whole or not at all."""

import errno
import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from icu_patterns.errors import InputError

_MAX_LINKS = 40
_NOT_REPLACEABLE = (errno.EACCES, errno.EPERM, errno.EROFS, errno.EBUSY)


def write_whole(file: Path, content: bytes) -> None:
    """Write `content`, or raise InputError and leave what was there.

    A symbolic link is followed, and an earlier file keeps its permissions. A device, a pipe or
    /dev/stdout cannot take anything back, so it is simply written to.
    """
    with writing(file):
        if (descriptor := _descriptor(file)) is not None:
            with open(descriptor, "wb", closefd=False) as stream:
                stream.write(content)
        elif file.exists() and not file.is_file():
            file.write_bytes(content)
        else:
            _write_regular(Path(os.path.realpath(file)), content)


def would_replace(file: Path) -> bool:
    """Whether writing to it would lose something that is there."""
    return _descriptor(file) is None and file.is_file() and file.stat().st_size > 0


@contextmanager
def writing(file: Path) -> Iterator[None]:
    """Words the system's refusals."""
    try:
        yield
    except OSError as error:
        raise InputError(f"{file} cannot be written: {error.strerror}.") from None


def _descriptor(file: Path) -> int | None:
    """The open file that a name such as /dev/stdout stands for."""
    for _ in range(_MAX_LINKS):
        if file.name.isdecimal() and os.path.realpath(file.parent) == os.path.realpath("/dev/fd"):
            return int(file.name)
        if not file.is_symlink():
            return None
        file = file.parent / file.readlink()
    raise OSError(errno.ELOOP, os.strerror(errno.ELOOP))


def _write_regular(file: Path, content: bytes) -> None:
    if file.exists():
        os.close(os.open(file, os.O_WRONLY))  # a rename would pass over a read-only file
    try:
        _replace(file, content)
    except OSError as error:
        if error.errno not in _NOT_REPLACEABLE or not file.exists():
            raise
        _overwrite(file, content)


def _replace(file: Path, content: bytes) -> None:
    draft = file.with_name(f".icu-patterns-{secrets.token_hex(8)}.part")
    earlier = file.stat() if file.exists() else None
    mode = 0o600 if earlier else 0o666
    try:
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as stream:
            if earlier:
                owner, own = (earlier.st_uid, earlier.st_gid), draft.stat()
                if owner != (own.st_uid, own.st_gid):
                    os.chown(draft, *owner)
                shutil.copystat(file, draft)
            stream.write(content)
            stream.flush()
            os.fsync(stream.fileno())
        draft.replace(file)
    finally:
        with suppress(OSError):
            draft.unlink()


def _overwrite(file: Path, content: bytes) -> None:
    """For a file that may be changed but not replaced, such as one in a read-only folder."""

    def put(data: bytes) -> None:
        with file.open("r+b") as stream:  # not emptied first, so the earlier content keeps its room
            stream.write(data)
            stream.truncate()
            os.fsync(stream.fileno())

    earlier = file.read_bytes()
    try:
        put(content)
    except OSError:
        put(earlier)
        raise
