"""Bytes to text, for every kind of file. charset-normalizer says which encoding it is.

`AUTO` is the name of a codec, so it serves `bytes.decode` and streams alike.
"""

import codecs
import re
from typing import Any

AUTO = "icu_patterns_auto"
# Left to choose among all that it knows, the library takes most short Western tables for Baltic,
# Arabic or Chinese. It tries these in turn, and so the first in which the bytes are valid wins.
_CANDIDATES = ["utf_8", "utf_16", "utf_32", "cp1252"]
_SAMPLE_BYTES = 256


def _encoding_of(sample: bytes) -> str:
    from charset_normalizer import from_bytes

    # Its score for plausible prose is wrong for figures and units, so it gets one letter to score.
    found = from_bytes(
        sample,
        steps=1,
        chunk_size=1,
        threshold=float("inf"),
        cp_isolation=_CANDIDATES,
        preemptive_behaviour=False,
    ).best()
    if found is None:
        raise UnicodeError("no known encoding fits")
    return "utf_8_sig" if found.encoding == "utf_8" else found.encoding


class _Decoder(codecs.IncrementalDecoder):
    """Asks at the first byte that is not ASCII, however late it comes. No earlier one can tell."""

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
        self._chosen = codecs.getincrementaldecoder(_encoding_of(sample))(self.errors)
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
