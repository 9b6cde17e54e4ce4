"""SPMF's sequence format, plain and timed."""

import re
from collections import Counter
from collections.abc import Collection, Sequence

import numpy as np

from icu_patterns.cohort.model import Cohort, LeftOut, Series, Variable
from icu_patterns.errors import InputError

from .files import BINARY_SUFFIXES, File, check_unpacked

MAX_CHARACTERS = 2**30
MAX_ITEMS = 100_000
MAX_SLOT = 100_000
_COMMENT = ("#", "%", "@")
_SEQUENCE = re.compile(r"^(?:(?:<\d+> +)?(?:\d+ +)+-1 |@CONVERTED_FROM_|@ITEM=\d)", re.MULTILINE)
_ITEM_NAME = re.compile(r"^[ \t]*@ITEM=(\d+)=(.*\S)", re.MULTILINE)
_SLOT = re.compile(r"<(\d{1,18})>")


def recognises(files: Sequence[File], encoding: str) -> bool:
    if len(files) > 1 and all(file.suffix == ".spmf" for file in files):
        raise InputError(f"{files[0].name} comes with other SPMF files. Give one at a time.")
    if len(files) > 1 or files[0].suffix in BINARY_SUFFIXES:
        return False
    with files[0].open_text(encoding) as text:
        return files[0].suffix == ".spmf" or bool(_SEQUENCE.search(text.read(2**16)))


def read(file: File, encoding: str) -> Cohort:
    """One patient per line; each item is a variable, and its readings are the slots it is in."""
    with file.open_text(encoding) as stream:
        text = stream.read(MAX_CHARACTERS + 1)
    check_unpacked(file.name, len(text), MAX_CHARACTERS)
    events: dict[str, list[int]] = {}
    patients = 0
    for number, line in enumerate(text.splitlines(), 1):
        tokens = line.split()
        if tokens and not tokens[0].startswith(_COMMENT):
            _add_sequence(tokens, patients, events, f"{file.name}, line {number}")
            patients += 1
    if not events:
        raise InputError(f"{file.name} holds no sequence. Write one per line, as 1 2 -1 3 -1 -2.")
    if len(events) > MAX_ITEMS:
        raise InputError(f"{file.name} has more than the limit of {MAX_ITEMS:,} different items.")

    series, repeats, labels = {}, [], _labels(text, events)
    for item in sorted(events, key=lambda item: (len(item), item)):
        patient, slot = np.divmod(np.unique(np.array(events[item])), MAX_SLOT)
        name = labels[item]
        variable = Variable(name, name, kind="item", source_names=(item,), categories=("",))
        series[name] = Series(
            variable, patient.astype(np.int32), slot.astype(np.float64), np.zeros(len(slot))
        )
        if len(slot) < len(events[item]):
            repeats.append(LeftOut("repeated in its slot", name, len(events[item]) - len(slot)))
    return Cohort(
        name=file.name,
        ids=tuple(str(patient + 1) for patient in range(patients)),
        series=series,
        left_out=tuple(repeats),
        readings_read=sum(map(len, events.values())),
        time_zero="the first slot",
        complete=True,
        preslotted=True,
    )


def _labels(text: str, items: Collection[str]) -> dict[str, str]:
    """Each item's name from its @ITEM line. A name that is not its own alone gets the number."""
    given = dict(_ITEM_NAME.findall(text)) if "@ITEM=" in text else {}
    labels = {item: given.get(item, item).strip() for item in items}
    uses = Counter(labels.values())
    return {
        item: f"{label} (item {item})" if uses[label] > 1 else label
        for item, label in labels.items()
    }


def _add_sequence(tokens: list[str], patient: int, events: dict[str, list[int]], at: str) -> None:
    if tokens.pop() != "-2":
        raise InputError(f"{at} does not end with -2. Is the file incomplete?")
    first, slot = patient * MAX_SLOT, 0
    for token in tokens:
        if token == "-1":
            slot += 1
        elif token[0] == "<" and (timed := _SLOT.fullmatch(token)) and int(timed[1]) >= slot:
            slot = int(timed[1])
        elif token[0] in "<-":
            raise InputError(
                f"{at}: {token[:30]} is out of place. Slots rise, as in <0> 1 -1 <2> 3 -1 -2."
            )
        elif slot < MAX_SLOT:
            events.setdefault(token, []).append(first + slot)
        else:
            raise InputError(f"{at} passes the limit of {MAX_SLOT:,} slots. Use wider slots.")
