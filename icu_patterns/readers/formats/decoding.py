"""The encoding of any text that is read, as charset-normalizer tells it."""

import math
from itertools import filterfalse, islice
from typing import IO

from icu_patterns.errors import choice

WESTERN = "cp1252"
_BLOCK_BYTES, _SAMPLE_BYTES = 2**16, 256

ENCODINGS = {
    "Western European": "windows-1252",
    "Central European": "windows-1250",
    "Cyrillic": "windows-1251",
    "Greek": "windows-1253",
    "Turkish": "windows-1254",
    "Hebrew": "windows-1255",
    "Arabic": "windows-1256",
    "Chinese, simplified": "gbk",
    "Chinese, traditional": "big5",
    "Japanese": "cp932",
    "Korean": "cp949",
    "Western, from a Mac": "mac-roman",
}
WHICH_ENCODING = choice("Set the encoding", "encoding", ENCODINGS)


def encoding_of(stream: IO[bytes], megabytes: int = 1) -> str:
    from charset_normalizer import from_bytes

    match = from_bytes(
        _sample(stream, megabytes),
        # Its measures are made for prose, and take most tables for Baltic, Arabic or Chinese. So it
        # is asked only in which of these the bytes are valid.
        cp_isolation=["utf_8", "utf_16", "utf_32", WESTERN],
        steps=1,
        chunk_size=1,
        threshold=math.inf,
        preemptive_behaviour=False,
    ).best()
    if match is None:
        raise UnicodeError("no known encoding fits")
    return "utf_8_sig" if match.encoding == "utf_8" else match.encoding


def _sample(stream: IO[bytes], megabytes: int) -> bytes:
    """Whole characters from the first that is not ASCII, since no earlier one can tell."""
    blocks = islice(iter(lambda: stream.read(_BLOCK_BYTES), b""), (megabytes << 20) // _BLOCK_BYTES)
    if block := next(filterfalse(bytes.isascii, blocks), b""):
        block = block.lstrip(bytes(range(128))) + stream.read(_BLOCK_BYTES)
    step = 4 if b"\0" in block else 1  # wide encodings have no single bytes
    ends = (end for end in range(_SAMPLE_BYTES, len(block), step) if block[end - 1] < 128)
    return block[: next(ends, None)]
