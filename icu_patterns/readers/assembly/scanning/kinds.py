"""Dividing a variable by another column, such as its specimen."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial

import numpy as np

from ...formats.table import Batch
from ...parsing import names
from ...parsing.cells import Labels, groups, is_missing
from ...parsing.specimens import SPECIMENS, belongs_apart, specimen_in, specimen_under
from .routing import Router

_ALL = slice(None)


def by_specimen(variables: Labels, specimens: Labels, router: Router) -> Labels:
    """The names, with the specimen in front of those that it sets apart: "venous pH"."""

    def name_of(name: str, specimen: str) -> str:
        mapping = router.mapping(name)
        is_other = not name or mapping.role == "ignore" or names.is_fixed(name)
        is_named = specimen_in(name) == specimen or mapping.is_amount
        if specimen in SPECIMENS:
            is_apart = belongs_apart(specimen, name, mapping.entry)
        else:
            is_other |= is_missing(specimen)
            is_apart = router.layout.names_arterial and mapping.is_blood_gas
        return f"{specimen} {name}" if is_apart and not (is_other or is_named) else name

    kinds = [specimen_under(router.layout.specimen, text) or text for text in specimens.texts]
    return _renamed(variables, replace(specimens, texts=kinds), name_of)


def told_apart(
    variables: Labels, split: Mapping[str, str], batch: Batch, rows: np.ndarray | slice = _ALL
) -> Labels:
    """The names, with the kind after those that are divided: "sodium (dialysate)"."""

    def name_of(column: str, name: str, kind: str) -> str:
        return f"{name} ({kind})" if split.get(name) == column and not is_missing(kind) else name

    for column in dict.fromkeys(split.values()):
        variables = _renamed(variables, Labels.of(batch[column])[rows], partial(name_of, column))
    return variables


def _renamed(variables: Labels, kinds: Labels, name_of: Callable[[str, str], str]) -> Labels:
    codes, texts = variables.code.astype(np.int32), list(variables.texts)
    for (name, kind), rows in groups(variables, kinds):
        if (new := name_of(name, kind)) != name:
            codes[rows] = len(texts)
            texts.append(new)
    return Labels(codes, texts)
