"""Runs pyreadstat in a process of its own, since a damaged file can crash its C code.

The files go there and back through pipes, so they never touch the disk.
"""

import io
import pickle
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

# A reader's name in pyreadstat, the file, the reader's options, and the most cells to read.
ReadstatJob = tuple[str, bytes, dict[str, Any], int]
_SECONDS, _BYTES_A_SECOND = 120, 10**5  # far more time than a whole file needs


def read_all(jobs: Sequence[ReadstatJob]) -> Iterator[tuple[dict[str, list], dict[str, Any]]]:
    """Each file's columns and metadata. It ends early, at the first file that cannot be read."""
    patience = _SECONDS + sum(len(job[1]) for job in jobs) / _BYTES_A_SECOND
    command = [sys.executable, "-P", __file__]  # -P: our modules must not hide Python's own
    try:
        done = subprocess.run(
            command, input=pickle.dumps(jobs), capture_output=True, timeout=patience, check=False
        )
        answers = io.BytesIO(done.stdout)
    except subprocess.TimeoutExpired as stopped:
        answers = io.BytesIO(stopped.stdout or b"")
    with suppress(EOFError, pickle.UnpicklingError):
        while True:
            yield pickle.load(answers)


def _serve() -> None:
    import pyreadstat

    if sys.platform != "win32":  # a core dump would put the data on disk
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    for name, data, options, most_cells in pickle.load(sys.stdin.buffer):
        read = getattr(pyreadstat, name)
        options |= {"output_format": "dict"}
        if name != "read_sas7bcat":
            width = len(read(io.BytesIO(data), metadataonly=True, **options)[1].column_names)
            options |= {"disable_datetime_conversion": True}
            options |= {"row_limit": most_cells // max(width, 1) + 1}
        columns, about = read(io.BytesIO(data), **options)
        pickle.dump((columns, vars(about)), sys.stdout.buffer)
        sys.stdout.buffer.flush()


if __name__ == "__main__":
    _serve()
