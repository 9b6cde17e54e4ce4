"""However a program stores a column in Parquet, it is read as the same cells."""

from uuid import UUID

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import icu_patterns
from icu_patterns.errors import InputError

IDS = [UUID(int=2**127 + number) for number in (1, 1, 2, 2)]
COLUMNS = {
    "patient": list(map(str, IDS)),
    "hours": ["1", "13", "1", "13"],
    "variable": ["lactate"] * 4,
    "value": ["1.25", "2.5", "3", "4"],
    "note": ["1", "2", None, "4"],
}
TEXTS = pa.string_view(), pa.json_(), pa.large_string()
STORED = [(name, kind) for name in COLUMNS for kind in TEXTS]
STORED += [(name, own(6, 2)) for name in ("hours", "value") for own in (pa.decimal32, pa.decimal64)]
STORED += [("note", pa.binary_view()), ("note", pa.binary(1)), ("patient", pa.uuid())]


def table_of(columns, path):
    pq.write_table(pa.table(columns), path)
    return icu_patterns.load(path).table().to_frame()


@pytest.mark.parametrize(("name", "kind"), STORED, ids=str)
def test_a_column_of_another_type_gives_the_same_table(name, kind, tmp_path):
    cells = [own.bytes for own in IDS] if kind == pa.uuid() else COLUMNS[name]
    expected = table_of(COLUMNS, tmp_path / "plain.parquet")
    found = table_of(COLUMNS | {name: pa.array(cells).cast(kind)}, tmp_path / "stored.parquet")
    assert found.equals(expected) and str(IDS[0]) in found.to_csv() and "1.25" in found.to_csv()


def test_lists_are_passed_over_whatever_type_wraps_them(tmp_path):
    waves = pa.FixedShapeTensorArray.from_numpy_ndarray(np.ones((4, 3)))
    found = table_of(COLUMNS | {"wave": waves}, tmp_path / "waves.parquet")
    assert found.equals(table_of(COLUMNS, tmp_path / "plain.parquet"))


def test_ids_of_raw_bytes_are_named_as_the_cause(tmp_path):
    ids = pa.array([own.bytes for own in IDS], pa.binary(16))
    with pytest.raises(InputError, match="raw bytes, which are not read: patient"):
        table_of(COLUMNS | {"patient": ids}, tmp_path / "bytes.parquet")
