"""Standard output and standard error, whatever their encoding and wherever they lead."""

import codecs
import errno
import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from icu_patterns.errors import InputError

_PLAIN = {"−": "-", "–": "-", "—": "-", "≥": ">=", "≤": "<=", "⇒": "=>", "±": "+/-", "×": "x"}
_PLAIN |= {"“": '"', "”": '"', "’": "'", "µ": "u", "μ": "u", "∞": "inf", "ε": "epsilon"}
_UNWRITABLE = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EBADF)


def _plainer(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeEncodeError)
    signs = error.object[error.start : error.end]
    return "".join(_PLAIN.get(sign) or ascii(sign)[1:-1] for sign in signs), error.end


@contextmanager
def standard_streams() -> Iterator[None]:
    """A sign that the locale lacks gets a plainer one, and output that fails is an InputError."""
    codecs.register_error("icu_patterns.plainer", _plainer)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="icu_patterns.plainer")
    try:
        try:
            yield
        finally:
            with suppress(BrokenPipeError):
                print(end="", flush=True)
    except OSError as error:
        if error.filename or error.errno not in _UNWRITABLE:
            raise
        # Python would try again as it ends, and print its own error.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        raise InputError(
            f"The output cannot be written: {error.strerror}. It is incomplete."
        ) from None


def use_utf8() -> None:
    """What programs read is the same in every locale."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
