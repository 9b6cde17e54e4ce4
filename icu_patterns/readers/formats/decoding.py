"""Bytes to text, for every kind of file. charset-normalizer says which encoding it is.

`AUTO` is the name of a codec, so it serves `bytes.decode` and streams alike.
"""

import codecs
import re
from contextlib import suppress
from typing import Any

from icu_patterns.errors import Cure, InputError, Notice, choice

AUTO = "icu_patterns_auto"
_WESTERN = "cp1252"
# Left to choose among all that it knows, the library takes most short Western tables for Baltic,
# Arabic or Chinese. So it is given these, and the first in which the bytes are valid wins.
_CANDIDATES = ["utf_8", "utf_16", "utf_32", _WESTERN]
# Its score for noise: near 0 for Western words, and mostly over 1 for other alphabets read so.
_MAX_CHAOS = 0.9
_SAMPLE_BYTES = 256
START_BYTES = 2**14  # where an example of its letters is looked for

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


def _encoding_of(sample: bytes) -> tuple[str, float]:
    """With the library's score for how much of the text is then noise."""
    from charset_normalizer import from_bytes

    matches = from_bytes(
        sample, threshold=float("inf"), cp_isolation=_CANDIDATES, preemptive_behaviour=False
    )
    valid = {name: match.chaos for match in matches for name in match.could_be_from_charset}
    if not (found := next((name for name in _CANDIDATES if name in valid), "")):
        raise UnicodeError("no known encoding fits")
    return "utf_8_sig" if found == "utf_8" else found, valid[found]


def doubts(name: str, start: bytes) -> tuple[Notice, ...]:
    """Nearly any bytes are valid Western text, so the user is shown a word of a table read so."""
    decoder = _Decoder("replace")
    with suppress(UnicodeError):  # which reading the table reports
        text = decoder.decode(start, final=len(start) < START_BYTES)
    if decoder.encoding != _WESTERN:
        return ()
    word = next(word for word in re.split(r"[ \t\r\n,;|\"]", text) if not word.isascii())
    cause = f"{name} does not state its encoding. Read as Western European, it has “{word[:40]}”."
    if decoder.chaos > _MAX_CHAOS:
        raise InputError(f"{cause} In which alphabet was it saved?", WHICH_ENCODING)
    return (Notice(cause, (Cure("If those letters are wrong, set the encoding", "encoding"),)),)


class _Decoder(codecs.IncrementalDecoder):
    """Asks at the first byte that is not ASCII, however late it comes. No earlier one can tell."""

    encoding, chaos = "", 0.0
    _held = b""
    _chosen: codecs.IncrementalDecoder | None = None

    def reset(self) -> None:
        self._held, self._chosen = b"", None

    def decode(self, input: Any, final: bool = False) -> str:
        if self._chosen:
            return self._chosen.decode(input, final)
        data = self._held + bytes(input)
        if data.isascii():
            return data.decode("ascii")
        plain = re.split(rb"[\x80-\xff]", data, maxsplit=1)[0]
        self._held = data[len(plain) :]
        sample = self._held[:_SAMPLE_BYTES]
        if len(sample) == _SAMPLE_BYTES:
            while not sample[-1:].isascii():  # so that it does not end within a character
                sample = sample[:-4]
        elif not final:
            return plain.decode("ascii")
        self.encoding, self.chaos = _encoding_of(sample)
        self._chosen = codecs.getincrementaldecoder(self.encoding)(self.errors)
        return plain.decode("ascii") + self._chosen.decode(self._held, final)


def _decode(data: Any, errors: str = "strict") -> tuple[str, int]:
    return _Decoder(errors).decode(data, final=True), len(data)


_CODEC = codecs.CodecInfo(
    codecs.utf_8_encode,
    _decode,
    incrementalencoder=codecs.getincrementalencoder("utf-8"),  # streams ask for one
    incrementaldecoder=_Decoder,
    name=AUTO,
)
codecs.register({AUTO: _CODEC}.get)
