"""Dividing a variable by another column, such as its specimen."""

from collections.abc import Collection, Mapping
from dataclasses import replace

import numpy as np

from ...formats.table import Batch
from ...parsing import names
from ...parsing.cells import Labels, groups, is_missing
from ...parsing.specimens import SPECIMENS, belongs_apart, specimen_in, specimen_under
from .routing import Router


def _with_kinds(variables: Labels, kinds: Labels, divided: Collection[str]) -> Labels:
    """The names, with the kind after those that are divided: "sodium (dialysate)"."""
    codes, texts = variables.code.astype(np.int32), list(variables.texts)
    for (name, kind), rows in groups(variables, kinds):
        if name in divided and not is_missing(kind):
            codes[rows] = len(texts)
            texts.append(f"{name} ({kind})")
    return Labels(codes, texts)


def by_specimen(variables: Labels, specimens: Labels, router: Router) -> Labels:
    """The names, with the specimen in front of those that it sets apart: "venous pH"."""
    kinds = [specimen_under(router.layout.specimen, text) or text for text in specimens.texts]
    codes, texts = variables.code.astype(np.int32), list(variables.texts)
    for (name, specimen), rows in groups(variables, replace(specimens, texts=kinds)):
        mapping = router.mapping(name)
        is_other = not name or mapping.role == "ignore" or names.is_fixed(name)
        is_named = specimen_in(name) == specimen or mapping.is_amount
        if specimen in SPECIMENS:
            is_apart = belongs_apart(specimen, name, mapping.entry)
        else:
            is_other |= is_missing(specimen)
            is_apart = router.layout.names_arterial and router.is_blood_gas(name)
        if is_apart and not (is_other or is_named):
            codes[rows] = len(texts)
            texts.append(f"{specimen} {name}")
    return Labels(codes, texts)


def told_apart(
    variables: Labels, split: Mapping[str, str], batch: Batch, rows: np.ndarray | None = None
) -> Labels:
    for column in dict.fromkeys(split.values()):
        kinds = Labels.of(batch[column])
        names = [name for name in split if split[name] == column]
        variables = _with_kinds(variables, kinds if rows is None else kinds[rows], names)
    return variables
