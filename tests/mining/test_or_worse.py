import numpy as np
import pytest

from mining.bands import Bands
from mining.control import Control
from mining.crisp.matching import patients_of
from mining.crisp.search import Rules, mine, search
from mining.events import encode
from mining.patterns import support_count
from tests.making import KINDS, as_dict
from tests.twins import crisp as twin


def random_case(random):
    """Values that are their own band, with few enough per patient for brute force."""
    variables, patients, slots = random.integers((1, 2, 1), (4, 9, 5))
    sizes = random.integers(2, 6, variables)
    bands = [
        Bands(tuple(np.arange(size - 1) + 0.5), random.integers(size), "normal", "clinical")
        if random.random() < 0.85
        else Bands.of_categories(tuple("abcde"[:size]), 0)
        for size in sizes
    ]
    values = np.array([random.integers(size, size=(patients, slots)) for size in sizes], float)
    for patient in range(patients):
        for variable, slot in random.permutation(list(np.ndindex(variables, slots)))[5:]:
            values[variable, patient, slot] = np.nan
    return values, bands


def milder_items(items, bands):
    def is_milder(other, item):
        own = bands[item[0]]
        return (
            other[0] == item[0]
            and not own.categories
            and (item[1] < other[1] < own.usual or own.usual < other[1] < item[1])
        )

    return [[at for at, other in enumerate(items) if is_milder(other, item)] for item in items]


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("seed", range(60))
def test_or_worse_patterns_equal_their_definition(kind, seed):
    random = np.random.default_rng(seed)
    values, bands = random_case(random)
    maxspan, max_length = random.choice([None, None, 1, 2], 2)
    database, items = encode(values, bands, abnormal_only=seed % 2 == 0, or_worse=True)
    stays = [
        {
            (slot, item)
            for item, (variable, band) in enumerate(items)
            for slot in np.flatnonzero(values[variable, patient] == band).tolist()
        }
        for patient in range(database.patients)
    ]
    milder = milder_items(items, bands)
    with Control(threads=1 + seed % 3).active():
        tree = search(database, 0.2, Rules(kind=kind, maxspan=maxspan, max_length=max_length))
    for support in (0.2, 0.5):
        min_count = support_count(support, database.patients)
        frequent = twin.frequent_or_worse(stays, min_count, kind, milder, maxspan, max_length)
        base = tree.base(min_count)
        assert as_dict(tree.base(min_count, maximal=False)) == frequent
        assert as_dict(base) == twin.maximal_or_worse(frequent, kind, milder)
        assert patients_of(database, base).sum(axis=1).tolist() == base.weights.tolist()


def test_a_patient_who_goes_from_low_to_very_low_has_stayed_low():
    gcs = Bands((9, 14), 2, "normal", "clinical")
    values = [np.array([[12.0, 12], [12, 5], [5, 12]])]
    database, items = encode(values, [gcs], abnormal_only=True, or_worse=True)
    low = items.index((0, 1))
    assert as_dict(mine(database, 1)) == {((0, low), (1, low)): 3}
